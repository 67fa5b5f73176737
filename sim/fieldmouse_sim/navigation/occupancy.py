"""An occupancy grid as a map of rectangles."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from .geometry import OBSTACLE
from .maps import Map

MOST_RECTANGLES = 20_000
MOST_SIDE_M = 100


def _rectangles(solid: np.ndarray) -> Iterator[tuple[int, int, int, int]]:
    """Left, right, bottom and top. Each run of cells in a row grows up while it stays the same."""
    bottoms: dict[tuple[int, int], int] = {}
    for y, row in enumerate((*solid, np.zeros(0, bool))):
        ends = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
        runs = {run: bottoms.pop(run, y) for run in zip(ends[::2], ends[1::2], strict=True)}
        yield from ((*run, bottom, y) for run, bottom in bottoms.items())
        bottoms = runs


def map_of(free: np.ndarray, cell_m: float, origin: tuple[float, float, float]) -> Map:
    """Row 0 of `free` is the bottom, and `origin` is the pose of its bottom left corner. The map
    is only as large as its free cells need. Raises ValueError for one that is past the limits."""
    rows, columns = np.flatnonzero(free.any(axis=1)), np.flatnonzero(free.any(axis=0))
    if not len(rows):
        raise ValueError("it has no free cells")
    solid = ~free[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    high, wide = solid.shape
    if max(solid.shape) * cell_m > MOST_SIDE_M:
        raise ValueError(
            f"its free cells span {wide * cell_m:g} by {high * cell_m:g} m, and the limit is "
            f"{MOST_SIDE_M} m"
        )
    boxes = [*islice(_rectangles(solid), MOST_RECTANGLES + 1)]
    if len(boxes) > MOST_RECTANGLES:
        raise ValueError(
            f"its walls take over {MOST_RECTANGLES:,} rectangles, which is the limit. Crop it, or "
            "clean up its specks"
        )
    if origin[2]:  # the room is upright, so what is in its corners must be filled
        rim = max(solid.shape)
        boxes += [(x, x + rim, -rim, high + rim) for x in (-rim, wide)]
        boxes += [(0, wide, y, y + rim) for y in (-rim, high)]
    turn = complex(math.cos(origin[2]), math.sin(origin[2]))

    def placed(x: np.ndarray, y: np.ndarray) -> NDArray[np.complex128]:
        return complex(*origin[:2]) + turn * cell_m * (columns[0] + x + 1j * (rows[0] + y))

    left, right, bottom, top = np.reshape(boxes, (-1, 4)).T
    middles, obstacles = (
        placed((left + right) / 2, (bottom + top) / 2),
        np.zeros(len(top), OBSTACLE),
    )
    obstacles["x"], obstacles["y"] = middles.real, middles.imag
    obstacles["cos"], obstacles["sin"] = turn.real, turn.imag
    obstacles["half"], obstacles["half_width"] = cell_m / 2 * np.array([right - left, top - bottom])
    ends = placed(np.array([0, wide, 0, wide]), np.array([0, 0, high, high]))
    size = float(np.ptp(ends.real)), float(np.ptp(ends.imag))
    return Map(size, obstacles, corner=(float(ends.real.min()), float(ends.imag.min())))
