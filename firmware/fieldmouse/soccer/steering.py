"""The two ways that skills move: to a place, and through the ball. Both set a course and speed."""

from ..fixed import clamp
from ..native import kernel
from ..plane import QUARTER_TURN, bearing, cosine_q14, length, sine_q14, wrap
from .avoidance import set_course
from .ball import rebounded_mm
from .scene import BALL_RADIUS_MM, SELF, TOUCH_MM, Pitch, Scene, ball_distance_mm

# The gains of the scripted skills were searched together, by an evolution strategy, in matches
# and drills over a wide range of bodies.
_ARRIVED_MM = 30
_BRAKE_PER_S_Q4 = 56

# We close on a ball at shares of our top speed and of our present one, less a share of its own.
_PACE_Q8 = 125
_PACE_NOW_Q8 = 139
_AWAY_Q8 = 88
_SLOWEST_MM_S = 478
_MAX_LEAD_MS = 662

# Aiming. The nearer a ball is to a wall, the nearer to along the wall it must be sent.
_DRIFT_Q8 = 148
_DRIFT_MM_S = 509
_WALL_GAP_MM = 41
_WALL_SWING_Q4 = 109
_END_GAP_MM = 31
_END_SWING_Q4 = 150

# The field steers wide of the ball by our angle off the line, times swing / (distance + near).
_SWING_MM = 424
_HASTY_SWING_MM = 261
_SWING_NEAR_MM = 217
_WIDEST = 1001
_OPEN_SIDE_MM = 152
_SETBACK_MM = 23
_BEYOND_MM = 477
_FACE_MM = 63
_IGNORE_MM = 40  # a robot that is this near to the ball is not steered round
_PRESSED_MM = 400

# The speed on the curve, which grows with distance and as we come onto the line.
_ORBIT_MM_S = 418
_HASTY_MM_S = 1036
_ORBIT_PER_S = 3
_LINED_UP = 298
_HASTY_LINED_UP = 747
_LINED_GAIN = 7
_HURRY_MM = 327  # from further than this, even a gentle strike is approached fast
_HURRY_PER_S = 6

_SPIN_BESIDE_MM = 92
_SPIN_BESIDE = 906
_SPIN_WALL_MM = 91
_SPIN_OFF_WALL_MM = 82
_SPIN_OFF_WALL = 161


@kernel
def go_to(scene: Scene, x_mm: int, y_mm: int, speed_mm_s: int) -> None:
    """Drive to a place and stop there, with an end towards the ball."""
    dx_mm, dy_mm = x_mm - scene.next_x_mm, y_mm - scene.next_y_mm
    distance_mm = length(dx_mm, dy_mm)
    if distance_mm < _ARRIVED_MM:
        scene.course = bearing(scene.ball_x_mm - scene.x_mm, scene.ball_y_mm - scene.y_mm)
        scene.speed_mm_s = 0
    else:
        speed_mm_s = min(distance_mm * _BRAKE_PER_S_Q4 >> 4, speed_mm_s)
        set_course(scene, bearing(dx_mm, dy_mm), speed_mm_s, distance_mm)


@kernel
def _playable(pitch: Pitch, aim: int, x_mm: int, y_mm: int) -> int:
    """The nearest aim for which there is room behind a ball at this place."""
    side = 1 if y_mm > 0 else -1
    side_gap_mm = pitch.half_width_mm - abs(y_mm)
    home_gap_mm = pitch.half_length_mm + x_mm
    outward = wrap(side * aim)  # as if the ball were on the +y side
    if home_gap_mm < side_gap_mm:
        # By our own end wall the ball goes away from the goal, and round the corner.
        least = QUARTER_TURN - ((home_gap_mm - _END_GAP_MM) * _END_SWING_Q4 >> 4)
        if least > 0:
            outward = max(outward, least)
    elif pitch.half_length_mm - x_mm > side_gap_mm:
        outward = max(outward, (_WALL_GAP_MM - side_gap_mm) * _WALL_SWING_Q4 >> 4)
    return side * outward


@kernel
def _lead_ms(scene: Scene, dx_mm: int, dy_mm: int, distance_mm: int) -> int:
    """How long it will take to reach a rolling ball that is so far from us now."""
    ball = scene.world.ball
    away_mm_s = (ball.vx_mm_s * dx_mm + ball.vy_mm_s * dy_mm) // (distance_mm + 1)  # under 2**26
    closing_mm_s = scene.top_mm_s * _PACE_Q8 + abs(scene.forward_mm_s) * _PACE_NOW_Q8
    closing_mm_s = max(closing_mm_s - away_mm_s * _AWAY_Q8 >> 8, _SLOWEST_MM_S)
    return clamp(((distance_mm - TOUCH_MM) << 10) // closing_mm_s, 0, _MAX_LEAD_MS)


@kernel
def _approach(scene: Scene, x_mm: int, y_mm: int, aim: int, speed_mm_s: int, hasty: bool) -> None:
    """Follow a field of courses that curve round a ball at this place, and run through it along
    the aim. The field is read where the robot is about to be, so that it turns in time."""
    aim_x_q14, aim_y_q14 = cosine_q14(aim), sine_q14(aim)
    dx_mm, dy_mm = x_mm - scene.next_x_mm, y_mm - scene.next_y_mm
    behind_mm = (dx_mm * aim_x_q14 + dy_mm * aim_y_q14) >> 14  # each is under 2**27
    right_mm = (dy_mm * aim_x_q14 - dx_mm * aim_y_q14) >> 14
    distance_mm = length(behind_mm, right_mm)
    if (x_mm - scene.x_mm) * aim_x_q14 + (y_mm - scene.y_mm) * aim_y_q14 > 20 << 14:
        # The ball leaves a flat face squarely, wherever on it they meet. So once it is before the
        # face, our heading matters more than our line, and we steer for a place beyond it.
        behind_mm = max(behind_mm - _SETBACK_MM, 0)
        behind_mm += max(_BEYOND_MM - behind_mm, 0) * max(_FACE_MM - abs(right_mm), 0) // _FACE_MM
    off = bearing(behind_mm, right_mm)  # 0 when right behind the ball
    off_line, turn = abs(off), off
    if off_line > QUARTER_TURN and abs(y_mm) > scene.pitch.half_width_mm - _OPEN_SIDE_MM:
        turn = off_line if y_mm > 0 else -off_line  # come back past the ball on its open side
    swing_mm, curve_mm_s, lined_up = _SWING_MM, _ORBIT_MM_S, _LINED_UP
    if hasty:
        swing_mm, curve_mm_s, lined_up = _HASTY_SWING_MM, _HASTY_MM_S, _HASTY_LINED_UP
    swing = clamp(turn * swing_mm // (distance_mm + _SWING_NEAR_MM), -_WIDEST, _WIDEST)

    curve_mm_s += distance_mm * _ORBIT_PER_S + max(lined_up - off_line, 0) * _LINED_GAIN
    speed_mm_s += max(distance_mm - _HURRY_MM, 0) * _HURRY_PER_S
    set_course(scene, aim + off + swing, min(speed_mm_s, curve_mm_s), distance_mm - _IGNORE_MM)


@kernel
def strike(scene: Scene, x_mm: int, y_mm: int, speed_mm_s: int) -> None:
    """Swing round behind the ball, and drive through it at this speed towards a place."""
    pitch, ball = scene.pitch, scene.world.ball
    dx_mm, dy_mm = scene.ball_x_mm - scene.x_mm, scene.ball_y_mm - scene.y_mm
    distance_mm = length(dx_mm, dy_mm)
    lead_ms = _lead_ms(scene, dx_mm, dy_mm, distance_mm)
    most_mm = pitch.half_length_mm - BALL_RADIUS_MM
    meet_x_mm = clamp(scene.ball_x_mm + (ball.vx_mm_s * lead_ms >> 10), -most_mm, most_mm)
    meet_y_mm = rebounded_mm(pitch, scene.ball_y_mm + (ball.vy_mm_s * lead_ms >> 10))

    x_mm, y_mm = x_mm - meet_x_mm, y_mm - meet_y_mm
    # The ball keeps its sideways speed, so aim off by what it will drift on the way.
    drift_q8 = length(x_mm, y_mm) * _DRIFT_Q8 // (_DRIFT_MM_S + length(ball.vx_mm_s, ball.vy_mm_s))
    wanted = bearing(x_mm - (ball.vx_mm_s * drift_q8 >> 8), y_mm - (ball.vy_mm_s * drift_q8 >> 8))
    aim = _playable(pitch, wanted, meet_x_mm, meet_y_mm)
    # With an opponent closing in, the first touch matters more than the aim.
    pressed = (
        scene.rival != SELF and ball_distance_mm(scene, scene.rival) < distance_mm + _PRESSED_MM
    )
    _approach(scene, meet_x_mm, meet_y_mm, aim, speed_mm_s, pressed)

    # Where a wall leaves no room to get behind the ball, a spinning robot's corner kicks it out.
    off = wrap(bearing(dx_mm, dy_mm) - wanted)
    scene.spin_to_free = -1 if off > 0 else 1
    wall_gap_mm = min(pitch.half_width_mm - abs(meet_y_mm), pitch.half_length_mm - abs(meet_x_mm))
    beside = abs(off) > _SPIN_BESIDE and distance_mm < _SPIN_BESIDE_MM
    hemmed_in = abs(wrap(aim - wanted)) > _SPIN_OFF_WALL and distance_mm < _SPIN_OFF_WALL_MM
    if hemmed_in or (beside and wall_gap_mm < _SPIN_WALL_MM):
        scene.spin = scene.spin_to_free
