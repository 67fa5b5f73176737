"""Finding robots of whose patches only the team's colour is known.

Such a patch is a square that holds the team's colour and any others, with little colour just
outside it. Its heading is that of the side nearest the team's colour.
"""

import math

import numpy as np
from numba import njit

from .blobs import Blob
from .colours import PLAIN, TAKEN
from .layout import grid
from .patches import Match, rotation

CELL_M = 0.0025
HALF = 14  # cells: the coloured part of a patch is about 70 mm square
RIM = 2  # cells
TURNS = 12  # in a quarter of a circle
MIN_TEAM_M2 = 0.0005
MAX_SPILL = 0.4  # of the team's colour round the square: more, and it is something larger
SURROUND = np.array([p for p in grid(0.048, 12) if abs(p).max() > 0.04])


@njit(cache=True, nogil=True)
def _best_square(
    labels: np.ndarray, team: int, x: float, y: float, axes: np.ndarray, turn: float, reach: int
) -> tuple[float, float, float, float, float, float]:
    """Of the squares at this turn whose middles are within `reach` cells of a pixel: the best's
    score, its middle, and the amount and the moments of the team's colour in it, all in cells."""
    height, width = labels.shape
    cos, sin = CELL_M * math.cos(turn), CELL_M * math.sin(turn)
    xu, xv = axes[0, 0] * cos + axes[0, 1] * sin, axes[0, 1] * cos - axes[0, 0] * sin
    yu, yv = axes[1, 0] * cos + axes[1, 1] * sin, axes[1, 1] * cos - axes[1, 0] * sin
    half = reach + HALF + RIM
    cells = np.empty((2 * half, 2 * half), np.uint8)
    sums = np.zeros((2 * half + 1, 2 * half + 1), np.int32)
    for row in range(2 * half):
        running = 0
        for column in range(2 * half):
            u, v = column + 0.5 - half, row + 0.5 - half
            px, py = int(x + xu * u + xv * v + 0.5), int(y + yu * u + yv * v + 0.5)
            label = labels[py, px] if 0 <= px < width and 0 <= py < height else PLAIN
            cells[row, column] = label
            running += label != PLAIN and label != TAKEN
            sums[row + 1, column + 1] = sums[row, column + 1] + running
    best, top, left = -1e9, 0, 0
    for row in range(half - reach, half + reach + 1):
        for column in range(half - reach, half + reach + 1):
            score = 0
            for size, weight in ((HALF, 3), (HALF + RIM, -2)):
                a, b, c, d = row - size, row + size, column - size, column + size
                score += weight * (sums[b, d] - sums[a, d] - sums[b, c] + sums[a, c])
            if score > best:
                best, top, left = score, row, column
    # Colours that do not fill the square are taken to lie in the middle of it.
    across, down = np.zeros(2 * HALF), np.zeros(2 * HALF)
    amount = team_u = team_v = 0.0
    for row in range(2 * HALF):
        for column in range(2 * HALF):
            label = cells[top - HALF + row, left - HALF + column]
            if label != PLAIN and label != TAKEN:
                across[column] += 0.125
                down[row] += 0.125
            if label == team:
                amount += 1
                team_u, team_v = team_u + column + 0.5 - HALF, team_v + row + 0.5 - HALF
    u = v = span_u = span_v = 1e-9
    for index in range(2 * HALF):
        weight_u, weight_v = min(across[index], 1), min(down[index], 1)
        u, span_u = u + weight_u * (index + 0.5 - HALF), span_u + weight_u
        v, span_v = v + weight_v * (index + 0.5 - HALF), span_v + weight_v
    u, v = u / span_u, v / span_v
    team_u, team_v = team_u - amount * u, team_v - amount * v
    u, v = u + left - half, v + top - half
    return best, x + xu * u + xv * v, y + yu * u + yv * v, amount, team_u, team_v


def find_square(labels: np.ndarray, blob: Blob) -> Match | None:
    """The robot that best explains the blob, or a part of it where robots touch."""
    team, axes = blob.label, blob.axes
    reach = 11 + int(max(0, blob.length - 0.085) / 2 / CELL_M)
    step = math.pi / 2 / TURNS
    (_, x, y, *_), turn = max(
        (_best_square(labels, team, *blob.middle, axes, index * step, reach), index * step)
        for index in range(TURNS)
    )
    (_, x, y, amount, u, v), turn = max(
        (_best_square(labels, team, x, y, axes, turn + nudge * step, 2), turn + nudge * step)
        for nudge in (-0.5, -0.25, 0, 0.25, 0.5)
    )
    pixel = np.array([x, y])
    around = (pixel + SURROUND @ (axes @ rotation(turn)).T + 0.5).astype(int)
    spill = (labels.take(around[:, 0] + around[:, 1] * labels.shape[1], mode="clip") == team).mean()
    if amount * CELL_M**2 < MIN_TEAM_M2 or spill > MAX_SPILL:
        return None
    return Match(
        1 - spill, None, pixel, turn + round(math.atan2(v, u) / (math.pi / 2)) * math.pi / 2
    )
