"""Where the sonars have lately heard something, and in which directions they have listened.

Sonars fire in turn, and a robot may have few. So each echo is kept as a point on the floor, which
stays where it is as the robot turns and drives on. There is room for one in each of sixteen
sectors, which are counted from the floor's x axis and so do not turn with the robot.
"""

from ...layout import Struct, array, word
from ...native import kernel
from ...plane import bearing, cosine_q14, length, sine_q14
from ..view import FAR_MM, SECTOR, SONARS, Ring, View, sector_of
from .alignment import Alignment, learn_alignment, turn_of_sonar
from .messages import Goal, Pose

_REACH_MM = 800  # from the robot's skin
_ECHO_MS = 4000  # what was heard may since have moved away
_KNOWN_MS = 1000  # sixteen sonars that hear nothing take 640 ms
# A sonar can miss a corner that is in its sector, so for a while silence does not undo an echo.
_TRUSTED_MS = 500
_SPARSE_TRUSTED_MS = 1500
_SAME_THING_MM = 100


class Echo(Struct):
    x_mm = word()
    y_mm = word()
    left_ms = word(0, _ECHO_MS, "Until it is forgotten; 0 for an empty place")
    range_mm = word(0, FAR_MM, "When it was last heard or recalled")
    sector = word(0, SONARS - 1, "Likewise")


class Echoes(Struct):
    known_ms = array(int, SONARS, 0, _KNOWN_MS, "How much longer each sector is known")
    points = array(Echo, SONARS)


@kernel
def _put(echo: Echo, x_mm: int, y_mm: int, direction: int, distance_mm: int) -> None:
    echo.x_mm = x_mm + ((distance_mm * cosine_q14(direction) + 8192) >> 14)  # under 2**26
    echo.y_mm = y_mm + ((distance_mm * sine_q14(direction) + 8192) >> 14)


@kernel
def hear(echoes: Echoes, pose: Pose, view: View, sonar: int, range_mm: int, turn: int) -> None:
    """A reading of the sonar in that sector of the robot takes the place of what was there.

    `turn` is how far askew that sonar points. The robot then weaves to sweep the gap.
    """
    direction = pose.heading + sonar * SECTOR
    echoes.known_ms[sector_of(direction)] = _KNOWN_MS
    if turn:
        out_mm = view.radius_mm + (min(range_mm, _REACH_MM) * cosine_q14(turn) >> 14)  # under 2**24
        aside_mm = min(range_mm, _REACH_MM) * sine_q14(turn) >> 14
        direction += bearing(out_mm, aside_mm)
        if range_mm < _REACH_MM:
            range_mm = max(length(out_mm, aside_mm) - view.radius_mm, 0)
    sector = sector_of(direction)
    echo, trusted_ms = echoes.points[sector], _SPARSE_TRUSTED_MS if view.sparse else _TRUSTED_MS
    if echo.left_ms > _ECHO_MS - trusted_ms and range_mm > echo.range_mm + _SAME_THING_MM:
        return
    echo.left_ms = 0
    if range_mm < _REACH_MM:
        _put(echo, pose.x_mm, pose.y_mm, direction, view.radius_mm + range_mm)
        echo.left_ms, echo.range_mm, echo.sector = _ECHO_MS, range_mm, sector


@kernel
def age(echoes: Echoes, elapsed_ms: int) -> None:
    for sector in range(SONARS):
        echoes.known_ms[sector] = max(echoes.known_ms[sector] - elapsed_ms, 0)
    for echo in echoes.points:
        echo.left_ms = max(echo.left_ms - elapsed_ms, 0)


@kernel
def listen(echoes: Echoes, alignment: Alignment, pose: Pose, view: View, ring: Ring) -> None:
    """Take in the ring's new readings."""
    pose.fitted = ring.fitted
    sonar = 0
    while ring.fresh >> sonar:
        if ring.fresh >> sonar & 1:
            range_mm = pose.ranges_mm[sonar] = ring.ranges_mm[sonar]
            if view.learning:
                learn_alignment(alignment, pose, view, sonar, range_mm)
            hear(echoes, pose, view, sonar, range_mm, turn_of_sonar(alignment, sonar))
        sonar += 1
    ring.fresh = 0


@kernel
def _is_near(echo: Echo, pose: Pose) -> bool:
    far_mm = max(abs(echo.x_mm - pose.x_mm), abs(echo.y_mm - pose.y_mm))
    return echo.left_ms > 0 and far_mm < 2 * _REACH_MM


@kernel
def carry(echoes: Echoes, pose: Pose, goal: Goal) -> None:
    """Move the echoes as a fix is about to move the robot."""
    to_x_mm, to_y_mm = pose.x_mm + goal.shift_x_mm, pose.y_mm + goal.shift_y_mm
    for echo in echoes.points:
        if _is_near(echo, pose):
            x_mm, y_mm = echo.x_mm - pose.x_mm, echo.y_mm - pose.y_mm
            _put(echo, to_x_mm, to_y_mm, bearing(x_mm, y_mm) + goal.turn, length(x_mm, y_mm))
        else:
            echo.left_ms = 0


@kernel
def _rehouse(echoes: Echoes) -> None:
    """Move each echo to the sector that it is now in, unless a nearer one is at home there."""
    for sector, echo in enumerate(echoes.points):
        if echo.left_ms and echo.sector != sector:
            other = echoes.points[echo.sector]
            if other.left_ms and other.sector == echo.sector and other.range_mm <= echo.range_mm:
                echo.left_ms = 0
            else:
                for k in range(Echo.WORDS):
                    echo.words[k], other.words[k] = other.words[k], echo.words[k]


@kernel
def recall(echoes: Echoes, pose: Pose, view: View) -> None:
    """Give the view the range of the nearest echo in each sector of the robot."""
    for sector in range(SONARS):
        view.ranges_mm[sector] = FAR_MM
    for echo in echoes.points:
        if echo.left_ms and _is_near(echo, pose):
            x_mm, y_mm = echo.x_mm - pose.x_mm, echo.y_mm - pose.y_mm
            direction = bearing(x_mm, y_mm)
            echo.range_mm = max(length(x_mm, y_mm) - view.radius_mm, 0)
            echo.sector, own = sector_of(direction), sector_of(direction - pose.heading)
            view.ranges_mm[own] = min(view.ranges_mm[own], echo.range_mm)
        else:
            echo.left_ms = 0
    _rehouse(echoes)


@kernel
def is_known(echoes: Echoes, direction: int) -> bool:
    """Whether a sonar has just listened that way."""
    return echoes.known_ms[sector_of(direction)] > 0
