"""What an HC-SR04 hears, and when. docs/rooms.md gives the sources of these figures.

Ultrasound reflects from walls and furniture as light does from a mirror. So an echo comes back only
from where a surface is square on to the sonar, or from a corner.
"""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled

from ..numerics.records import Record
from .grid import F4, LANES, REACH_M, ZERO, blocks_line, nearest_point

SURFACE_DEGREES = 23.5  # either side of its axis, for a face or a round thing
CORNER_DEGREES = 15.0
MOUTH_M = 0.015  # how far to each side the cone reaches where it starts, for a corner
NOISE_M = 0.003
LEAST_M = 0.02
SOUND_M_S = 343.0
BURST_MS = 0.5  # from its trigger until its echo pin rises
NO_ECHO_MS = 38.0  # for which that pin stays high if it hears nothing
# The driver on a board waits so long from one sonar to the next, and between one sonar's pings.
SOONEST_MS, CYCLE_MS = 10, 61

_SURFACE_TAN, _CORNER_TAN = np.tan(np.radians([SURFACE_DEGREES, CORNER_DEGREES]), dtype=F4)
_PER_METRE = 10_000
_NO_KEY = int(REACH_M * _PER_METRE) * LANES


@compiled
def _next_echo(block: Record, x: F4, y: F4, cos: F4, sin: F4, after: int, before: int) -> int:
    """The least key between those two, or else `before`. A key is a range and then a lane."""
    least = np.int32(before)
    for k in range(block.count):
        dx, dy, square = nearest_point(block, k, x, y)
        ahead, aside = dx * cos + dy * sin, abs(dy * cos - dx * sin)
        corner = block.half[k] + block.radius[k] == ZERO
        widest = ahead * _CORNER_TAN + F4(MOUTH_M) if corner else ahead * _SURFACE_TAN
        range_m = min(max(np.sqrt(dx * dx + dy * dy) - block.radius[k], ZERO), F4(REACH_M))
        key = np.int32(np.int32(range_m * F4(_PER_METRE)) * LANES + k)
        heard = square & (ahead > ZERO) & (aside < widest) & (key > np.int32(after))
        least = min(least, key if heard else np.int32(before))
    return int(least)


@compiled
def _hidden(blocks: np.ndarray, cell: int, crowd: Record, x: F4, y: F4, to: Record, k: int) -> bool:
    dx, dy, _ = nearest_point(to, k, x, y)
    far = np.sqrt(dx * dx + dy * dy)
    way_x, way_y, length = dx / far, dy / far, far - to.radius[k] - F4(0.001)
    while blocks[cell].gap < length:
        if blocks_line(blocks[cell], x, y, way_x, way_y, length, ZERO):
            return True
        cell = blocks[cell].next
    return blocks_line(crowd, x, y, way_x, way_y, length, ZERO)


@compiled
def echo_m(blocks: np.ndarray, cell: int, crowd: Record, x: F4, y: F4, cos: F4, sin: F4) -> float:
    """The range of the first echo, or infinity. `crowd` is a block of the other robots."""
    first, key, block, following = _NO_KEY, -1, crowd, cell
    while True:
        key = _next_echo(block, x, y, cos, sin, key, first)
        if key < first and _hidden(blocks, cell, crowd, x, y, block, key % LANES):
            continue
        first, key, block = key, -1, blocks[following]
        if block.gap * (_PER_METRE * LANES) > first:
            return first // LANES / _PER_METRE if first < _NO_KEY else math.inf
        following = block.next


@compiled
def busy_ms(range_m: float) -> int:
    """From a ping until the board's driver has read it, and may fire the next sonar."""
    return max(SOONEST_MS, math.ceil(BURST_MS + min(range_m * (2000 / SOUND_M_S), NO_ECHO_MS)))
