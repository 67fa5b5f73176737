"""What a simulated room does to a board's encoders and sonars."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fieldmouse.navigation.view import SONARS
from fieldmouse_sim.navigation.sonar import NO_ECHO_MS, SOUND_M_S

NO_ECHO_S = NO_ECHO_MS / 1000


class Sensed(NamedTuple):
    rolled_mm: Sequence[float] = (0, 0)  # by each wheel, in all
    ranges_mm: Sequence[float] = (math.inf,) * SONARS


def echo_s(range_mm: float) -> float:
    return min(2 * max(range_mm, 1) / (1000 * SOUND_M_S), NO_ECHO_S)
