"""Where the sonars have lately heard something, and in which directions they have listened.

Sonars fire in turn, and a robot may have few. So each echo is kept as a point on the floor, which
stays where it is as the robot turns and drives on, until a sonar listens that way again.
"""

from ...layout import Struct, array, word
from ...native import kernel
from ...plane import bearing, cosine_q14, length, sine_q14
from ..view import FAR_MM, SECTOR, SONARS, Ring, View, sector_of
from .messages import Goal, Pose

RADIUS_MM = 150  # of the robots that navigators are trained on
_ECHOES = 48
_REACH_MM = 1000  # from the robot's middle
_ECHO_MS = 8000  # what was heard may since have moved away
_DOUBTED_MS = 1500  # a sonar can miss a corner that is in its sector
_KNOWN_MS = 1000  # sixteen sonars that hear nothing take 640 ms
_MARGIN_MM = 50


class Echo(Struct):
    x_mm = word()
    y_mm = word()
    left_ms = word(0, _ECHO_MS, "Until it is forgotten; 0 for an empty place")


class Echoes(Struct):
    known_ms = array(int, SONARS, 0, _KNOWN_MS, "How much longer each sector of the floor is known")
    points = array(Echo, _ECHOES)


@kernel
def _put(echo: Echo, x_mm: int, y_mm: int, direction: int, distance_mm: int) -> None:
    echo.x_mm = x_mm + ((distance_mm * cosine_q14(direction) + 8192) >> 14)  # under 2**25
    echo.y_mm = y_mm + ((distance_mm * sine_q14(direction) + 8192) >> 14)


@kernel
def _direction(echo: Echo, pose: Pose) -> int:
    return bearing(echo.x_mm - pose.x_mm, echo.y_mm - pose.y_mm)


@kernel
def _distance_mm(echo: Echo, pose: Pose) -> int:
    return length(echo.x_mm - pose.x_mm, echo.y_mm - pose.y_mm)


@kernel
def _hear(echoes: Echoes, pose: Pose, sector: int) -> None:
    """A reading takes the place of the oldest echo, and those in its sector soon go too."""
    direction = pose.heading + sector * SECTOR
    echoes.known_ms[sector_of(direction)] = _KNOWN_MS
    oldest = 0
    for i, echo in enumerate(echoes.points):
        if echo.left_ms and sector_of(_direction(echo, pose) - pose.heading) == sector:
            echo.left_ms = min(echo.left_ms, _DOUBTED_MS)
        if echo.left_ms < echoes.points[oldest].left_ms:
            oldest = i
    distance_mm = RADIUS_MM + pose.ranges_mm[sector]
    if distance_mm < _REACH_MM:
        _put(echoes.points[oldest], pose.x_mm, pose.y_mm, direction, distance_mm)
        echoes.points[oldest].left_ms = _ECHO_MS


@kernel
def listen(echoes: Echoes, pose: Pose, ring: Ring, elapsed_ms: int) -> None:
    """Forget what is old or far, and take in the new readings."""
    for echo in echoes.points:
        near = max(abs(echo.x_mm - pose.x_mm), abs(echo.y_mm - pose.y_mm)) < _REACH_MM
        echo.left_ms = max(echo.left_ms - elapsed_ms, 0) if near else 0
    for sector in range(SONARS):
        echoes.known_ms[sector] = max(echoes.known_ms[sector] - elapsed_ms, 0)
    pose.fitted = ring.fitted
    sector = 0
    while ring.fresh >> sector:
        if ring.fresh >> sector & 1:
            pose.ranges_mm[sector] = ring.ranges_mm[sector]
            _hear(echoes, pose, sector)
        sector += 1
    ring.fresh = 0


@kernel
def carry(echoes: Echoes, pose: Pose, goal: Goal) -> None:
    """Move the echoes as a fix is about to move the robot."""
    x_mm, y_mm = pose.x_mm + goal.shift_x_mm, pose.y_mm + goal.shift_y_mm
    for echo in echoes.points:
        if echo.left_ms:
            _put(echo, x_mm, y_mm, _direction(echo, pose) + goal.turn, _distance_mm(echo, pose))


@kernel
def recall(echoes: Echoes, pose: Pose, view: View) -> None:
    """Give the view the range of the nearest echo in each sector."""
    for sector in range(SONARS):
        view.ranges_mm[sector] = FAR_MM
    for echo in echoes.points:
        if echo.left_ms:
            sector = sector_of(_direction(echo, pose) - pose.heading)
            range_mm = max(_distance_mm(echo, pose) - RADIUS_MM, 0)
            view.ranges_mm[sector] = min(view.ranges_mm[sector], range_mm)


@kernel
def clear_mm(echoes: Echoes, pose: Pose, direction: int) -> int:
    """How far the robot is known to be able to go that way: 0 if no sonar has just listened."""
    if not echoes.known_ms[sector_of(direction)]:
        return 0
    least_mm, cos_q14, sin_q14 = _REACH_MM, cosine_q14(direction), sine_q14(direction)
    for echo in echoes.points:
        if echo.left_ms:
            x_mm, y_mm = echo.x_mm - pose.x_mm, echo.y_mm - pose.y_mm
            ahead_mm = (x_mm * cos_q14 + y_mm * sin_q14) >> 14  # under 2**26
            aside_mm = (y_mm * cos_q14 - x_mm * sin_q14) >> 14
            if ahead_mm > 0 and abs(aside_mm) < RADIUS_MM + _MARGIN_MM:
                least_mm = min(least_mm, length(ahead_mm, aside_mm) - RADIUS_MM - _MARGIN_MM)
    return max(least_mm, 0)
