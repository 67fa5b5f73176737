"""Obstacles and their surfaces, in metres. An obstacle is a circle or a rectangle."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled

from ..numerics.records import Record, record_type

# `half` is half of its length, in the direction that `cos` and `sin` give.
OBSTACLE = record_type(x="f8", y="f8", cos="f8", sin="f8", half="f8", half_width="f8", radius="f8")
# A flat face has an outward normal, and half of a length. A circle has only a radius, and a corner
# has neither.
SURFACE_FIELDS = ("x", "y", "normal_x", "normal_y", "half", "radius")
SURFACE = record_type(**dict.fromkeys(SURFACE_FIELDS, "f8"))
_PROBES = np.exp(1j * (np.arange(16) + 0.5) * math.tau / 16) * 1e-4


@compiled
def clearance(obstacle: Record, x: float, y: float) -> float:
    """From a point to the obstacle's edge; not above 0 inside it."""
    dx, dy = x - obstacle.x, y - obstacle.y
    along = max(abs(dx * obstacle.cos + dy * obstacle.sin) - obstacle.half, 0.0)
    across = max(abs(dy * obstacle.cos - dx * obstacle.sin) - obstacle.half_width, 0.0)
    return math.sqrt(along * along + across * across) - obstacle.radius


@compiled
def free_space(obstacles: np.ndarray, x: float, y: float) -> float:
    """From a point to the nearest obstacle."""
    least = math.inf
    for i in range(len(obstacles)):
        least = min(least, clearance(obstacles[i], x, y))
    return least


@compiled
def _face(box: Record, side: int) -> tuple[complex, complex, float]:
    """The middle of one of a rectangle's four faces, its outward normal, and half its length."""
    normal = complex(box.cos, box.sin) * (1j if side & 1 else 1 + 0j) * (1 - (side & 2))
    out, half = (box.half_width, box.half) if side & 1 else (box.half, box.half_width)
    return complex(box.x, box.y) + out * normal, normal, half


@compiled
def _add(found: np.ndarray, count: int, at: complex, normal: complex, size: float) -> int:
    """Count a surface, and write it if there is room. `size` is a face's half, or a radius."""
    if count < len(found):
        new = found[count]
        new.x, new.y, new.normal_x, new.normal_y = at.real, at.imag, normal.real, normal.imag
        new.half, new.radius = (size, 0.0) if normal else (0.0, size)
    return count + 1


@compiled
def _add_corner(found: np.ndarray, count: int, at: complex, boxes: np.ndarray) -> int:
    """Unless the boxes bury it, or go straight on through it."""
    solid = 0
    for probe in _PROBES:
        solid += free_space(boxes, at.real + probe.real, at.imag + probe.imag) <= 0
    return count if solid % (len(_PROBES) // 2) == 0 else _add(found, count, at, 0j, 0.0)


@compiled
def _spans(box: Record) -> tuple[float, float]:
    """Half of the width and height of the upright box round it."""
    cos, sin = abs(box.cos), abs(box.sin)
    return cos * box.half + sin * box.half_width, sin * box.half + cos * box.half_width


@compiled
def _add_box(found: np.ndarray, count: int, box: Record, near: np.ndarray, earlier: int) -> int:
    """Its faces, its corners, and where it crosses the `earlier` first of the boxes near it."""
    for side in range(4):
        middle, normal, half = _face(box, side)
        count = _add(found, count, middle, normal, half)
        count = _add_corner(found, count, middle + 1j * normal * half, near)
        for other in range(4 * earlier):
            its_middle, its_normal, its_half = _face(near[other // 4], other % 4)
            pace = (1j * normal * its_normal.conjugate()).real
            along = ((its_middle - middle) * its_normal.conjugate()).real / pace
            at = middle + 1j * normal * along
            if abs(along) < half - 1e-6 and abs(at - its_middle) < its_half - 1e-6:
                count = _add_corner(found, count, at, near)
    return count


@compiled
def _outline(obstacles: np.ndarray, near: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for i in range(len(obstacles)):
        box = obstacles[i]
        if box.radius:
            count = _add(found, count, complex(box.x, box.y), 0j, box.radius)
            continue
        wide, high = _spans(box)
        touching = earlier = 0
        for j in range(len(obstacles)):
            its_wide, its_high = _spans(obstacles[j])
            gap_x = abs(obstacles[j].x - box.x) - wide - its_wide
            gap_y = abs(obstacles[j].y - box.y) - high - its_high
            if max(gap_x, gap_y) < 1e-3 and not obstacles[j].radius:
                near[touching] = obstacles[j]
                touching += 1
                earlier += j < i
        count = _add_box(found, count, box, near[:touching], earlier)
    return count


def surfaces_of(obstacles: np.ndarray) -> np.ndarray:
    """The faces and circles, and every corner that shows, whether it points in or out."""
    near, found = np.zeros_like(obstacles), np.zeros(12 * len(obstacles), SURFACE)
    while (count := _outline(obstacles, near, found)) > len(found):
        found = np.zeros(count, SURFACE)
    return found[:count]
