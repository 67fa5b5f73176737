"""The two ways that skills move: to a place, and through the ball. Both set a course and speed."""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from ..plane import bearing, length, sine_q14, wrap

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_NUMBER = const(5)
_COURSE = const(9)
_SPEED_MM_S = const(10)
_SPIN = const(11)
_SPIN_TO_FREE = const(12)
_HALF_LENGTH = const(15)
_HALF_WIDTH = const(16)
_SEEN = const(27)
_BALL_VX = const(30)
_BALL_VY = const(31)
_POSES = const(32)
_BALL_SEEN = const(1 << 10)
_BALL_RADIUS = const(21)

_QUARTER_TURN = const(1024)
_HALF_TURN = const(2048)
_TOUCH_MM = const(59)  # between centres, with the ball on the robot's face

# Gains, searched for success in the drills, goal difference, and a ball that keeps moving.
_LEAD_Q4 = const(14)
_MAX_LEAD_MM = const(608)
_ORBIT_MM = const(220)
_SWING_Q4 = const(13)
_CLOSE_MM = const(107)
_CLOSE_SWING_Q4 = const(1)
_ORBIT_MM_S = const(385)
_ORBIT_GAIN_Q4 = const(134)
_LINED_UP = const(159)
_WALL_GAP_MM = const(35)
_WALL_SWING = const(7)
_WHIRL_MM = const(69)
_WHIRL_SIDE_MM = const(62)
_WHIRL_END_MM = const(92)
_WHIRL_BELOW_MM_S = const(310)
_WHIRL_FROM = const(560)
_WHIRL_TO = const(1800)
_AVOID_MM = const(340)
_AVOID_LANE_MM = const(85)
_BRAKE_PER_S = const(6)


@micropython.viper
def _avoid(scene: ptr32, course: int, reach: int) -> int:
    """Bend a course round the nearest robot on it within `reach`, and along any wall it meets."""
    cosine = int(sine_q14(course + _QUARTER_TURN))
    sine = int(sine_q14(course))
    if reach > _AVOID_MM:
        reach = _AVOID_MM
    beside = 0
    blocked = 0
    others = scene[_SEEN] & (_BALL_SEEN - 1 - (1 << scene[_NUMBER]))
    pose = _POSES
    while others:
        if others & 1:
            dx = scene[pose] - scene[_X]
            dy = scene[pose + 1] - scene[_Y]
            ahead = (dx * cosine + dy * sine) >> 14  # each product is under 2**27
            if 0 < ahead < reach:
                left = (dy * cosine - dx * sine) >> 14
                if -_AVOID_LANE_MM < left < _AVOID_LANE_MM:
                    reach = ahead
                    beside = left
                    blocked = 1
        others >>= 1
        pose += 3
    if blocked:
        clear = beside - _AVOID_LANE_MM if beside > 0 else beside + _AVOID_LANE_MM
        course += int(bearing(reach + 30, clear))

    # Nearer to a side wall, less of the course may lead into it; at the wall, it leads away.
    side = 1 if scene[_Y] > 0 else -1
    inward = (scene[_HALF_WIDTH] - side * scene[_Y] - 36) * 12
    course = int(wrap(side * course))
    if inward < course < _HALF_TURN - inward:
        course = inward if course < _QUARTER_TURN else _HALF_TURN - inward
    return side * course


@micropython.viper
def go_to(buffer: object, x: int, y: int, speed: int) -> object:
    """Drive to a place and stop there, with an end towards the ball."""
    scene = ptr32(buffer)
    distance = int(length(x - scene[_X], y - scene[_Y]))
    if distance < 30:
        scene[_COURSE] = int(bearing(scene[_BALL_X] - scene[_X], scene[_BALL_Y] - scene[_Y]))
        scene[_SPEED_MM_S] = 0
    else:
        scene[_COURSE] = int(_avoid(buffer, bearing(x - scene[_X], y - scene[_Y]), distance))
        scene[_SPEED_MM_S] = int(clamp(distance * _BRAKE_PER_S, 0, speed))


@micropython.viper
def _playable(scene: ptr32, aim: int, x: int, y: int) -> int:
    """The nearest aim for which there is room behind a ball at (x, y)."""
    side = 1 if y > 0 else -1
    side_gap = scene[_HALF_WIDTH] - side * y
    end_gap = scene[_HALF_LENGTH] + x
    aim = int(wrap(side * aim))  # as if the ball were on the +y side
    if end_gap < side_gap:
        # By our own end wall the ball goes away from the goal, and round the corner.
        least = _QUARTER_TURN - (end_gap - _WALL_GAP_MM) * _WALL_SWING
        if least > 0 and aim < least:
            aim = least
    elif scene[_HALF_LENGTH] - x > side_gap:
        least = (_WALL_GAP_MM - side_gap) * _WALL_SWING
        if aim < least:
            aim = least
    return side * aim


@micropython.viper
def strike(buffer: object, target_x: int, target_y: int, speed: int) -> object:
    """Swing round behind the ball, and drive through it at `speed` towards a target."""
    scene = ptr32(buffer)
    distance = int(length(scene[_BALL_X] - scene[_X], scene[_BALL_Y] - scene[_Y]))
    # Meet a rolling ball where it will be: a millimetre away is about a millisecond away.
    lead_s_q10 = (int(clamp(distance - _TOUCH_MM, 0, _MAX_LEAD_MM)) * _LEAD_Q4) >> 4
    reach = scene[_HALF_LENGTH] - _BALL_RADIUS
    x = int(clamp(scene[_BALL_X] + ((scene[_BALL_VX] * lead_s_q10) >> 10), -reach, reach))
    reach = scene[_HALF_WIDTH] - _BALL_RADIUS
    y = int(clamp(scene[_BALL_Y] + ((scene[_BALL_VY] * lead_s_q10) >> 10), -reach, reach))

    aim = int(_playable(buffer, bearing(target_x - x, target_y - y), x, y))
    toward = int(bearing(x - scene[_X], y - scene[_Y]))
    distance = int(length(x - scene[_X], y - scene[_Y]))
    off = int(wrap(toward - aim))  # 0 when right behind the ball
    size = -off if off < 0 else off
    scene[_SPIN_TO_FREE] = -1 if off > 0 else 1
    # By a wall there is no room to get round a ball that is beside us: whirl it forward.
    side_gap = reach - (-y if y < 0 else y)
    end_gap = scene[_HALF_LENGTH] - (-x if x < 0 else x)
    if distance < _WHIRL_MM and (side_gap < _WHIRL_SIDE_MM or end_gap < _WHIRL_END_MM):
        slow = int(length(scene[_BALL_VX], scene[_BALL_VY])) < _WHIRL_BELOW_MM_S
        if slow and _WHIRL_FROM < size < _WHIRL_TO:
            scene[_SPIN] = scene[_SPIN_TO_FREE]
    if size > _QUARTER_TURN and side_gap < _ORBIT_MM:
        off = size if y > 0 else -size  # come back past the ball on its open side

    # Steering wide of the ball by more than we are off the line brings us onto the line before
    # we arrive. The limit turns that curve into a circle round the ball when we are in front.
    widest = 2 * int(bearing(distance, _ORBIT_MM))
    swing_q4 = _CLOSE_SWING_Q4 if distance < _CLOSE_MM and size < 512 else _SWING_Q4
    course = toward + int(clamp((off * swing_q4) >> 4, -widest, widest))
    scene[_COURSE] = int(_avoid(buffer, course, distance - 100))

    approach = _ORBIT_MM_S + ((distance * _ORBIT_GAIN_Q4) >> 4)
    if size < _LINED_UP:
        speed += 2 * int(clamp(distance - 150, 0, 1000))
        approach += (_LINED_UP - size) << 2
        scene[_SPEED_MM_S] = speed if speed < approach else approach
    else:
        scene[_SPEED_MM_S] = approach
