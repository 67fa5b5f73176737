"""The messages of a soccer match. scene.py says what their fields mean."""

from ..link import Codec
from ..native import const

STOP = const(0)  # host: disarm
ARM = const(1)  # host: the pitch; obey world states that come after this sequence number
WORLD = const(2)  # host: the world state; its sequence number counts frames of 1/60 s
REPORT = const(3)  # robot: the answer to a world state, under the same sequence number

# A report.
NUMBER = const(0)
ARMED = const(1)
ACTION = const(2)
LEFT_MM_S = const(3)
RIGHT_MM_S = const(4)
REPORT_WORDS = const(5)

LAYOUTS = {
    STOP: (),
    ARM: (11,) * 7,
    WORLD: (2, 4, 4, -2, 4, 11, -12, -12, -13, -13) + (-12,) * 30,
    REPORT: (3, 1, 3, -13, -13),
}


def codec() -> Codec:
    return Codec(LAYOUTS)
