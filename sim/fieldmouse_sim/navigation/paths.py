"""The shortest ways for a round robot, by a visibility graph of points round the obstacles."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled

from ..numerics.records import Record, record_type
from .geometry import free_space
from .grid import CHORD, F4, Grid, blocks_line, cell_of, room_around

_AROUND = np.exp(1j * np.arange(16) * math.tau / 16)
_SLANT = math.sin(math.tau / 32) + 1e-6  # the most by which a chord differs from a tangent
_STRIDE_M = 1.0
# `out` is the direction from what a waypoint goes round.
_POINT = record_type(at="c16", out="c16")
_EDGE = record_type(one="i8", other="i8", length="f8")


@compiled
def _line_m(cells: Record, blocks: np.ndarray, start: complex, end: complex, wide: float) -> float:
    """Its length if a robot of that radius fits along it, and otherwise infinity."""
    length = abs(end - start)
    way = (end - start) / (length + 1e-12)
    line = F4(start.real), F4(start.imag), F4(way.real), F4(way.imag), F4(length), F4(wide)
    for stride in range(int(length / _STRIDE_M) + 1):
        here = start + way * stride * _STRIDE_M
        at = cell_of(cells, here.real, here.imag)
        while blocks[at].gap < _STRIDE_M + wide:
            if blocks_line(blocks[at], *line):
                return math.inf
            at = blocks[at].next
    return length


@compiled
def _is_tangent(point: Record, to: complex) -> bool:
    way = to - point.at
    return (way * point.out.conjugate()).real ** 2 <= _SLANT**2 * (way.real**2 + way.imag**2)


@compiled
def _keep_free(
    cells: Record, blocks: np.ndarray, points: np.ndarray, radius: float, solids: np.ndarray
) -> int:
    count = 0
    for i in range(len(points)):
        x, y = points[i].at.real, points[i].at.imag
        apart = room_around(blocks, cell_of(cells, x, y), x, y) >= radius * CHORD
        if apart and free_space(solids, x, y) > 0:
            points[count] = points[i]
            count += 1
    return count


@compiled
def _join(
    cells: Record, blocks: np.ndarray, points: np.ndarray, radius: float, edges: np.ndarray
) -> int:
    """Count the edges, and write those for which there is room."""
    count = 0
    for i in range(len(points)):
        for j in range(i):
            if _is_tangent(points[i], points[j].at) and _is_tangent(points[j], points[i].at):
                length = _line_m(cells, blocks, points[i].at, points[j].at, radius)
                if length < math.inf and count < len(edges):
                    edges[count].one, edges[count].other, edges[count].length = i, j, length
                count += length < math.inf
    return count


@compiled
def _lines_from(
    cells: Record, blocks: np.ndarray, points: np.ndarray, radius: float, at: complex, m: np.ndarray
) -> None:
    for i in range(len(points)):
        tangent = _is_tangent(points[i], at)
        m[i] = _line_m(cells, blocks, at, points[i].at, radius) if tangent else math.inf


@compiled
def _relax(edges: np.ndarray, metres: np.ndarray) -> None:
    """Bellman and Ford's method."""
    changed = True
    while changed:
        changed = False
        for edge in edges:
            for here, there in ((edge.one, edge.other), (edge.other, edge.one)):
                if metres[here] + edge.length < metres[there]:
                    metres[there], changed = metres[here] + edge.length, True


class Roadmap:
    def __init__(self, grid: Grid, radius_m: float) -> None:
        self._grid, self._radius_m = (grid.cells, grid.blocks), radius_m
        centres = grid.surfaces[grid.surfaces["half"] == 0][:, None]
        points = np.zeros((len(centres), len(_AROUND)), _POINT)
        points["at"] = centres["x"] + 1j * centres["y"] + (centres["radius"] + radius_m) * _AROUND
        points["out"] = _AROUND
        at = points["at"] - complex(*grid.corner)
        points = points[
            (at.real > 0) & (at.imag > 0) & (at.real < grid.size[0]) & (at.imag < grid.size[1])
        ]
        self._points = points = points[: _keep_free(*self._grid, points, radius_m, grid.solids)]
        edges = np.zeros(32 * len(points), _EDGE)
        while (count := _join(*self._grid, points, radius_m, edges)) > len(edges):
            edges = np.zeros(count, _EDGE)
        self._edges = edges[:count]

    def length_m(self, start: np.ndarray, goal: np.ndarray) -> float:
        """For a robot alone. It is never too long, at most 1% short, and infinite for no way."""
        ends = complex(*start[:2]), complex(*goal)
        if (straight := _line_m(*self._grid, *ends, self._radius_m)) < math.inf:
            return straight
        metres = np.zeros((2, len(self._points)))
        for end, row in zip(ends, metres, strict=True):
            _lines_from(*self._grid, self._points, self._radius_m, end, row)
        _relax(self._edges, metres[0])
        return float(metres.sum(axis=0).min(initial=math.inf))
