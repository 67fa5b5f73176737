"""A spatial index. Each square cell lists the surfaces that a sonar in it could reach, nearest
first, so that nothing further away costs any time.

The lists are chains of blocks of 32-bit floats. The loops over a block have no branches, so that
the processor takes several surfaces at a time.
"""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled

from ..numerics.records import Record, record_type
from .geometry import SURFACE_FIELDS, surfaces_of

F4 = np.float32
ZERO = F4(0)
CELL_M = 2.0
REACH_M = 4.0  # an HC-SR04's, by its datasheet
LANES = 32
BLOCK = record_type(
    **dict.fromkeys(SURFACE_FIELDS, ("f4", LANES)),
    count="i8",
    gap="f8",  # nothing in this block or a later one is nearer to the cell
    next="i8",  # the last in a chain leads to an empty block with an infinite gap
)
# The cells' first blocks come first, row by row.
CELLS = record_type(left="f8", bottom="f8", columns="i8", rows="i8")
_PAIR = record_type(cell="i8", surface="i8", gap="f8")
# An arc is taken as sixteen chords to a turn, which come this near to its centre.
CHORD = F4(0.98)


@compiled
def _offset(surface: Record, x: float, y: float) -> tuple[float, float]:
    """How far a point is from the surface, and how far in front of it."""
    dx, dy = x - surface.x, y - surface.y
    along = dy * surface.normal_x - dx * surface.normal_y
    along = max(-surface.half, min(along, surface.half))
    far = math.sqrt((dx + along * surface.normal_y) ** 2 + (dy - along * surface.normal_x) ** 2)
    return far - surface.radius, dx * surface.normal_x + dy * surface.normal_y


@compiled
def _pair(cells: Record, surfaces: np.ndarray, pairs: np.ndarray) -> int:
    """Count each cell's surfaces, and write those for which there is room."""
    count = 0
    for cell in range(cells.columns * cells.rows):
        x = cells.left + (cell % cells.columns + 0.5) * CELL_M
        y = cells.bottom + (cell // cells.columns + 0.5) * CELL_M
        for i in range(len(surfaces)):
            far, ahead = _offset(surfaces[i], x, y)
            gap = far - CELL_M / math.sqrt(2)
            span = (abs(surfaces[i].normal_x) + abs(surfaces[i].normal_y)) * CELL_M / 2
            if gap < REACH_M and ahead >= -span:
                if count < len(pairs):
                    pairs[count].cell, pairs[count].surface, pairs[count].gap = cell, i, gap
                count += 1
    return count


@compiled
def _fill(blocks: np.ndarray, spare: int, surfaces: np.ndarray, pairs: np.ndarray) -> int:
    """`spare` is the first block that is free. Returns how many are used in the end."""
    at = 0
    for i in range(len(pairs)):
        if i == 0 or pairs[i].cell != pairs[i - 1].cell:
            at = pairs[i].cell
        elif blocks[at].count == LANES:
            blocks[at].next = spare
            at, spare = spare, spare + 1
            blocks[at].gap = pairs[i].gap
        block, new = blocks[at], surfaces[int(pairs[i].surface)]
        k = block.count
        block.x[k], block.y[k], block.half[k], block.radius[k] = new.x, new.y, new.half, new.radius
        block.normal_x[k], block.normal_y[k], block.count = new.normal_x, new.normal_y, k + 1
    return spare


class Grid:
    def __init__(
        self, solids: np.ndarray, corner: tuple[float, float], size: tuple[float, float]
    ) -> None:
        columns, rows = (math.ceil(side / CELL_M) for side in size)
        self.solids, self.corner, self.size = solids, corner, size
        self.surfaces = surfaces = surfaces_of(solids)
        self.cells = np.array([(*corner, columns, rows)], CELLS)[0]
        pairs = np.zeros(4 * LANES * columns * rows, _PAIR)
        while (count := _pair(self.cells, surfaces, pairs)) > len(pairs):
            pairs = np.zeros(count, _PAIR)
        pairs = pairs[np.lexsort((pairs["gap"][:count], pairs["cell"][:count]))]
        end = columns * rows
        blocks = np.zeros(end + 1 + count // LANES, BLOCK)
        blocks["next"], blocks["gap"][end] = end, math.inf
        self.blocks = blocks[: _fill(blocks, end + 1, surfaces, pairs)]


@compiled
def cell_of(cells: Record, x: float, y: float) -> int:
    column = max(0, min(int((x - cells.left) / CELL_M), cells.columns - 1))
    return column + cells.columns * max(0, min(int((y - cells.bottom) / CELL_M), cells.rows - 1))


@compiled
def nearest_point(block: Record, k: int, x: F4, y: F4) -> tuple[F4, F4, bool]:
    """From (x, y) to the nearest point of a face, or to a centre or a corner; and whether the
    surface is square on to that line, and faces it."""
    dx, dy, half = block.x[k] - x, block.y[k] - y, block.half[k]
    normal_x, normal_y = block.normal_x[k], block.normal_y[k]
    along = dy * normal_x - dx * normal_y
    square = (abs(along) <= half) & (dx * normal_x + dy * normal_y <= ZERO)
    along = max(-half, min(along, half))
    return dx + along * normal_y, dy - along * normal_x, square


@compiled
def room_around(blocks: np.ndarray, cell: int, x: float, y: float) -> float:
    """From a point in the cell, and outside every obstacle, to the nearest surface in reach."""
    least_um = np.int32(1e6 * REACH_M)
    while blocks[cell].gap * 1e6 < least_um:
        block = blocks[cell]
        for k in range(block.count):
            dx, dy, _ = nearest_point(block, k, F4(x), F4(y))
            far = min(np.sqrt(dx * dx + dy * dy) - block.radius[k], F4(REACH_M))
            least_um = min(least_um, np.int32(far * F4(1e6)))
        cell = block.next
    return least_um / 1e6


@compiled
def blocks_line(block: Record, x: F4, y: F4, way_x: F4, way_y: F4, length: F4, wide: F4) -> bool:
    """Whether a line from (x, y), along a unit vector, goes in through a face of the block, or
    passes within `wide` of a circle or a corner."""
    met = np.int32(0)
    for k in range(block.count):
        dx, dy = block.x[k] - x, block.y[k] - y
        normal_x, normal_y = block.normal_x[k], block.normal_y[k]
        ahead, aside = dx * way_x + dy * way_y, abs(dy * way_x - dx * way_y)
        pace, depth = -(way_x * normal_x + way_y * normal_y), -(dx * normal_x + dy * normal_y)
        crosses = (depth > ZERO) & (depth < pace * length) & (aside <= pace * block.half[k])
        beside = (ahead > ZERO) & (ahead < length) & (aside < (block.radius[k] + wide) * CHORD)
        met = np.int32(met | crosses | (beside & (block.half[k] == ZERO)))
    return met != 0
