"""Driving to the place that the host has given for a restart."""

from ..native import const, micropython, object, ptr32
from .drive import steer
from .steering import go_to

# From scene.py.
_NUMBER = const(5)
_COURSE = const(9)
_SPEED_MM_S = const(10)
_SPIN = const(11)
_POSES = const(32)
_TEAM_POSES = const(5)

_WALK_MM_S = const(500)  # there may be a hand on the pitch


@micropython.viper
def take_place(motion: object, buffer: object, elapsed_frames: int) -> object:
    scene = ptr32(buffer)
    place = _POSES + 3 * (_TEAM_POSES + scene[_NUMBER])
    scene[_SPIN] = 0
    go_to(buffer, scene[place], scene[place + 1], _WALK_MM_S)
    if not scene[_SPEED_MM_S]:
        scene[_COURSE] = scene[place + 2]
    steer(motion, buffer, elapsed_frames)
