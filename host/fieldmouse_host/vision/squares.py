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
from .patches import SURROUND, Match, rotation

HALF_M = 0.035  # of the coloured part of a patch
RIM_M = 0.015
COARSE_M, FINE_M = 0.005, 0.0025
OVERFLOW = 2  # fine cells
TURNS = 12  # in a quarter of a circle
MIN_TEAM_M2 = 0.0005
MAX_SPILL = 0.4  # of the team's colour round the square: more, and it is something larger
MAX_OVERLAP = 0.2  # with a robot already found: more, and it is a scrap of that one
INSIDE = grid(HALF_M, 5)


@njit(cache=True, nogil=True)
def _cells(labels: np.ndarray, x: float, y: float, steps: np.ndarray, half: int) -> np.ndarray:
    """The labels on a grid about a pixel. `steps` turns cells into pixels."""
    height, width = labels.shape
    cells = np.empty((2 * half, 2 * half), np.uint8)
    for row in range(2 * half):
        for column in range(2 * half):
            u, v = column + 0.5 - half, row + 0.5 - half
            px = int(x + steps[0, 0] * u + steps[0, 1] * v + 0.5)
            py = int(y + steps[1, 0] * u + steps[1, 1] * v + 0.5)
            label = labels[py, px] if 0 <= px < width and 0 <= py < height else PLAIN
            cells[row, column] = PLAIN if label == TAKEN else label
    return cells


@njit(inline="always")
def _within(sums: np.ndarray, row: int, column: int, half: int) -> int:
    top, bottom, left, right = row - half, row + half, column - half, column + half
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]


@njit(cache=True, nogil=True)
def _best_square(
    labels: np.ndarray, team: int, x: float, y: float, steps: np.ndarray, cell: float, reach: float
) -> tuple[float, float, float]:
    """The score and the middle of the best square on the grid, within `reach` of a pixel."""
    inner, outer = int(HALF_M / cell + 0.5), int((HALF_M + RIM_M) / cell + 0.5)
    half = outer + int(reach / cell + 0.5)
    cells = _cells(labels, x, y, steps, half)
    coloured = np.zeros((2 * half + 1, 2 * half + 1), np.int32)  # above and to the left
    own = np.zeros_like(coloured)
    for row in range(2 * half):
        running = running_own = 0
        for column in range(2 * half):
            running += cells[row, column] != PLAIN
            running_own += cells[row, column] == team
            coloured[row + 1, column + 1] = coloured[row, column + 1] + running
            own[row + 1, column + 1] = own[row, column + 1] + running_own
    best = u = v = 0
    for row in range(outer, 2 * half - outer + 1):
        for column in range(outer, 2 * half - outer + 1):
            inside = _within(coloured, row, column, inner)
            score = 2 * inside - _within(coloured, row, column, outer)
            if score > best and _within(own, row, column, inner) * cell**2 >= MIN_TEAM_M2:
                best, u, v = score, column - half, row - half
    x, y = x + steps[0, 0] * u + steps[0, 1] * v, y + steps[1, 0] * u + steps[1, 1] * v
    return best / (2 * inner) ** 2, x, y


@njit(cache=True, nogil=True)
def _middles(cells: np.ndarray, team: int) -> np.ndarray:
    """Along each axis: the middle of the extent of all colours, and the team colour's mean."""
    side = len(cells)
    counts = np.zeros((2, 2, side))
    for row in range(side):
        for column in range(side):
            for axis, index in ((0, column), (1, row)):
                if cells[row, column] != PLAIN:
                    counts[0, axis, index] = min(side / 3, counts[0, axis, index] + 1)
                counts[1, axis, index] += cells[row, column] == team
    middles = np.empty((2, 2))
    for kind in range(2):
        for axis in range(2):
            total = moment = 1e-9
            for index in range(side):
                total += counts[kind, axis, index]
                moment += counts[kind, axis, index] * (index + 0.5 - side / 2)
            middles[kind, axis] = moment / total
    return middles


def find_square(labels: np.ndarray, blob: Blob) -> Match | None:
    """The robot that best explains the blob, or a part of it where robots touch."""

    def best(
        x: float, y: float, turns: list[float], cell: float, reach: float
    ) -> tuple[tuple[float, float, float], float]:
        grids = [(cell * blob.axes @ rotation(turn), turn) for turn in turns]
        return max((_best_square(labels, blob.label, x, y, s, cell, reach), t) for s, t in grids)

    step = math.pi / 2 / TURNS
    reach = max(HALF_M + COARSE_M, blob.length / 2)
    (_, x, y), turn = best(*blob.middle, [n * step for n in range(TURNS)], COARSE_M, reach)
    turns = [turn + n * step / 3 for n in range(-2, 3)]
    (score, x, y), turn = best(x, y, turns, FINE_M, COARSE_M)

    # Colours may fall short of the square, or overflow it. Either way they are in its middle.
    axes = blob.axes @ rotation(turn)
    cells = _cells(labels, x, y, FINE_M * axes, round(HALF_M / FINE_M) + OVERFLOW)
    middle, team_middle = FINE_M * _middles(cells, blob.label)
    pixel = (x, y) + axes @ middle

    def share(points: np.ndarray, label: int) -> float:
        x, y = (pixel + points @ axes.T + 0.5).astype(int).T
        found = labels.take(x + y * labels.shape[1], mode="clip")
        return int(np.count_nonzero(found == label)) / len(points)

    if not score or share(SURROUND, blob.label) > MAX_SPILL or share(INSIDE, TAKEN) > MAX_OVERLAP:
        return None
    # Leaning the choice keeps it steady whether the colour lies along a side or in a corner.
    u, v = team_middle - middle
    side = round(math.atan2(v, u) / (math.pi / 2) - 0.25)
    return Match(score - 1, None, pixel, turn + side * math.pi / 2)
