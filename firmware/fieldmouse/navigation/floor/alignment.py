"""Learning, from how its ranges change as the robot moves, that a sonar has been knocked askew.

A sonar that moves along its axis gets nearer to what it hears by just that much, and one that
moves across it does not. So any change of range that goes with moving across shows a turn.
"""

from ...fixed import clamp
from ...layout import Struct, array, word
from ...native import kernel
from ...plane import HALF_TURN, QUARTER_TURN, cosine_q14, length, sine_q14, wrap
from ..view import FAR_MM, MOST_SWING, SECTOR, SONARS, View
from .messages import Pose

_FURTHEST_MM = 3000
_LONGEST_MM = 255  # that it moves between two readings that are compared
_NOISE_MM = 12
_BATCH_MM2 = 1 << 13  # of moving across, for each correction
_RADIAN = 652
# Echoes come from anywhere in its cone, so even a sound sonar can seem this far out.
_IN_LINE = 140  # 12 degrees
_PLAINLY_ASKEW = 340  # 30 degrees, which the host is told of


class Mount(Struct):
    """A least-squares fit of the unexplained change of range to the way moved across the axis."""

    x_mm = word(doc="Where the sonar was at its last reading")
    y_mm = word()
    heading = word(-HALF_TURN, HALF_TURN - 1, "The robot's, likewise")
    range_mm = word(0, FAR_MM)
    product_mm2 = word()
    square_mm2 = word(0, 1 << 18)
    turn = word(-QUARTER_TURN, QUARTER_TURN, "From where the robot was told that it points")


class Alignment(Struct):
    mounts = array(Mount, SONARS)


@kernel
def _compare(mount: Mount, axis: int, x_mm: int, y_mm: int, closer_mm: int) -> bool:
    """The sonar has moved by (x, y), and its range has fallen so much. Says if it is corrected."""
    if abs(closer_mm) > length(x_mm, y_mm) + _NOISE_MM:  # it has heard something else
        return False
    along_mm = x_mm * cosine_q14(axis) + y_mm * sine_q14(axis) + 8192 >> 14  # under 2**24
    across_mm = y_mm * cosine_q14(axis) - x_mm * sine_q14(axis) + 8192 >> 14
    mount.product_mm2 = clamp(
        mount.product_mm2 + (closer_mm - along_mm) * across_mm, -1 << 20, 1 << 20
    )
    mount.square_mm2 += across_mm * across_mm
    if mount.square_mm2 < _BATCH_MM2:
        return False
    found = clamp(mount.product_mm2 * _RADIAN // mount.square_mm2, -SECTOR, SECTOR)  # under 2**30
    mount.turn = clamp(mount.turn + (found + 4 >> 3), -QUARTER_TURN, QUARTER_TURN)
    mount.product_mm2 = mount.square_mm2 = 0
    return True


@kernel
def _review(alignment: Alignment, pose: Pose, view: View) -> None:
    """A sonar that has turned leaves a gap, which the robot must weave further to sweep."""
    most = pose.askew = 0
    for sonar, mount in enumerate(alignment.mounts):
        most = max(most, abs(mount.turn))
        pose.askew |= int(abs(mount.turn) > _PLAINLY_ASKEW) << sonar
    view.swing = clamp(4 * (most - _IN_LINE), 0, MOST_SWING)


@kernel
def learn_alignment(
    alignment: Alignment, pose: Pose, view: View, sonar: int, range_mm: int
) -> None:
    """Take in a reading. A whole ring has no need, since each sonar's neighbours cover for it."""
    if not view.sparse:
        return
    mount, outwards = alignment.mounts[sonar], pose.heading + sonar * SECTOR
    x_mm = pose.x_mm + (view.radius_mm * cosine_q14(outwards) >> 14)  # under 2**23
    y_mm = pose.y_mm + (view.radius_mm * sine_q14(outwards) >> 14)
    dx_mm, dy_mm, turned = x_mm - mount.x_mm, y_mm - mount.y_mm, wrap(pose.heading - mount.heading)
    heard = min(range_mm, mount.range_mm) > 0 and max(range_mm, mount.range_mm) < _FURTHEST_MM
    if heard and max(abs(dx_mm), abs(dy_mm)) <= _LONGEST_MM and abs(turned) < SECTOR:
        axis = outwards - (turned >> 1) + mount.turn
        if _compare(mount, axis, dx_mm, dy_mm, mount.range_mm - range_mm):
            _review(alignment, pose, view)
    mount.x_mm, mount.y_mm, mount.heading, mount.range_mm = x_mm, y_mm, pose.heading, range_mm


@kernel
def turn_of_sonar(alignment: Alignment, sonar: int) -> int:
    turn = alignment.mounts[sonar].turn
    return turn if abs(turn) > _IN_LINE else 0
