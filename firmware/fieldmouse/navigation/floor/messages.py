"""What `fieldmouse goto` and a navigator tell each other. docs/formats.md explains it."""

from ...layout import Struct, array, word
from ...plane import HALF_TURN
from ..motion import FAST_MM_S
from ..view import FAR_MM, MAX_ROBOTS, SONARS

POSE = 13
GOAL = 15  # only names a layout: a Goal travels as a WORLD, since a host has no kind to spare
GOAL_MARK = 31  # where any other WORLD has a robot's number, so that other firmware ignores it

MOST_MM = (1 << 16) - 1  # from the origin, along either axis
LAST_FIX = 255


class Goal(Struct):
    """A fix is a correction of the robot's pose. It is repeated until the robot reports it."""

    mark = word(0, GOAL_MARK)
    number = word(0, MAX_ROBOTS - 1, "Of the robot that it is for")
    top_mm_s = word(0, FAST_MM_S, "0 to stand")
    x_mm = word(-MOST_MM, MOST_MM)
    y_mm = word(-MOST_MM, MOST_MM)
    last_fix = word(0, LAST_FIX, "The number of the fix that this one follows")
    fix = word(0, LAST_FIX, "The robot stands unless this is its latest")
    shift_x_mm = word(-2 * MOST_MM, 2 * MOST_MM)
    shift_y_mm = word(-2 * MOST_MM, 2 * MOST_MM)
    turn = word(-HALF_TURN, HALF_TURN - 1)
    padding = array(int, 7, 0, 0xFFFF, "To the size of any other WORLD")


class Pose(Struct):
    x_mm = word(-MOST_MM, MOST_MM)
    y_mm = word(-MOST_MM, MOST_MM)
    heading = word(-HALF_TURN, HALF_TURN - 1)
    fix = word(0, LAST_FIX, "The latest, or 0 if it has had none since it booted")
    fitted = word(0, (1 << SONARS) - 1, "A bit for each sector that has a sonar")
    askew = word(0, (1 << SONARS) - 1, "Likewise for each that plainly points another way")
    ranges_mm = array(int, SONARS, 0, FAR_MM, "What those last read")
