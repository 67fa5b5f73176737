"""From a course and speed to two wheel speeds, allowing for the motors, the tyres and jams."""

from ..fixed import clamp
from ..native import kernel
from ..plane import HALF_TURN, wrap, wrap_axis
from .drive import FRAME_MS, HALF_FRAME_MS, Drive
from .scene import KEEPER, SELF, Scene, ball_distance_mm

_TURN_GAIN = 200
_TURN_LAG_MS = 266  # the motors' lag that would halve that gain
# The share of its error that each speed is asked to make up in a frame, and the most change.
_TURN_CLOSING_Q8 = 111
_FORWARD_CLOSING_Q8 = 46
_TURN_GRIP_MM_S = 116
_FORWARD_GRIP_MM_S = 222
_GRIP_SHARED_Q8 = 312  # how much a change of turn takes from the latter
_DRIVE_WITHIN = 1042  # the error of course at which the robot only turns
_CORNERING_MM_S = 1012  # its speed at half of that error
_REVERSE_BEYOND = 1240  # a little past square on, so that it does not dither

_KICK_FRAMES = 6
_STUCK_Q8 = 130  # with less traction than this for so long, it is in a jam
_STUCK_FRAMES = 16
_SCRUM_MM = 200
_SPIN_WITHIN_MM = 101
_SPIN_FRAMES = 14
_BACKING_FRAMES = 7
_DETOUR_FRAMES = 19
_DETOUR = 595

_GUARD_MM_S = 90  # the wheels are overruled only this far beyond the safe speed
_GUARD_Q4 = 11  # and the harder, the faster we are already closing
_ASKEW_Q8 = 40  # a robot that is nearly parallel to the edge is left alone


@kernel
def stand(drive: Drive, scene: Scene) -> None:
    scene.left_mm_s = scene.right_mm_s = drive.wanted.left_mm_s = drive.wanted.right_mm_s = 0
    drive.still_frames = drive.escape_frames = drive.detour_frames = 0


@kernel
def _want(drive: Drive, forward_mm_s: int, turn_mm_s: int, frames: int) -> None:
    """Set the wheels' speeds, and hold them for so many more frames."""
    drive.wanted.left_mm_s = forward_mm_s - turn_mm_s
    drive.wanted.right_mm_s = forward_mm_s + turn_mm_s
    drive.escape_frames = frames


@kernel
def _begin_escape(drive: Drive, scene: Scene) -> None:
    """Spin if the ball is in the way, and otherwise back out."""
    drive.escapes = (drive.escapes + 1) & 3
    if drive.escapes and ball_distance_mm(scene, SELF) < _SPIN_WITHIN_MM:
        _want(drive, 0, scene.top_mm_s * scene.spin_to_free, _SPIN_FRAMES)
    else:
        drive.detour_frames = _DETOUR_FRAMES
        pushing = drive.wanted.left_mm_s + drive.wanted.right_mm_s > 0
        _want(drive, -scene.top_mm_s if pushing else scene.top_mm_s, 0, _BACKING_FRAMES)


@kernel
def _course_error(drive: Drive, scene: Scene, elapsed_frames: int) -> int:
    """How far the leading end must turn. The ends change places if that is too far."""
    course = scene.course
    if drive.detour_frames > 0:  # having backed out, do not run into the same thing again
        drive.detour_frames -= elapsed_frames
        course += _DETOUR if drive.escapes & 1 else -_DETOUR
    error = wrap(course - scene.heading + HALF_TURN * drive.reversing)
    if abs(error) <= _REVERSE_BEYOND:
        return error
    drive.reversing = 1 - drive.reversing
    return wrap_axis(error)


@kernel
def _aim_for(drive: Drive, top_mm_s: int, forward_aim_mm_s: int, turn_aim_mm_s: int) -> None:
    """Ask each speed to change by what the tyres can give in a frame, the turn first. The motors
    are then overdriven by as much as their lag needs to make that change."""
    speeds = drive.history[drive.latest]
    forward_mm_s = (speeds.left_mm_s + speeds.right_mm_s) >> 1
    turn_mm_s = speeds.right_mm_s - forward_mm_s
    turn_change_mm_s = (
        clamp(turn_aim_mm_s, -top_mm_s, top_mm_s) - turn_mm_s
    ) * _TURN_CLOSING_Q8 >> 8
    turn_change_mm_s = clamp(turn_change_mm_s, -_TURN_GRIP_MM_S, _TURN_GRIP_MM_S)
    grip_mm_s = max(_FORWARD_GRIP_MM_S - (abs(turn_change_mm_s) * _GRIP_SHARED_Q8 >> 8), 0)
    change_mm_s = (forward_aim_mm_s - forward_mm_s) * _FORWARD_CLOSING_Q8 >> 8
    change_mm_s = clamp(change_mm_s, -grip_mm_s, grip_mm_s)

    overdrive_q4 = ((drive.motor_lag_ms + HALF_FRAME_MS) << 4) // FRAME_MS  # under 2**9
    turn_mm_s = clamp(turn_mm_s + (turn_change_mm_s * overdrive_q4 >> 4), -top_mm_s, top_mm_s)
    top_mm_s -= abs(turn_mm_s)
    forward_mm_s = clamp(forward_mm_s + (change_mm_s * overdrive_q4 >> 4), -top_mm_s, top_mm_s)
    _want(drive, forward_mm_s, turn_mm_s, 0)


@kernel
def _follow_course(drive: Drive, scene: Scene, elapsed_frames: int) -> None:
    """Turn in proportion to the error of course, and drive as fast as that turn allows."""
    error = _course_error(drive, scene, elapsed_frames)
    size = abs(error)
    # Slower motors cannot stop as fast a turn. The product is under 2**28.
    turn_mm_s = error * drive.track_mm * _TURN_GAIN // (drive.motor_lag_ms + _TURN_LAG_MS) >> 6
    most_mm_s = min(scene.speed_mm_s, _CORNERING_MM_S * max(_DRIVE_WITHIN - size, 0) // (size + 1))
    _aim_for(drive, scene.top_mm_s, -most_mm_s if drive.reversing else most_mm_s, turn_mm_s)


@kernel
def _is_jammed(drive: Drive, scene: Scene) -> bool:
    # Team-mates wait for different times, or two that are locked together would mirror each other.
    if drive.still_frames < _STUCK_FRAMES + scene.number:
        return False
    # The learned skills know when to go on pushing at the ball, or at whoever is before the goal.
    return not (
        scene.learned and (scene.number == KEEPER or ball_distance_mm(scene, SELF) < _SCRUM_MM)
    )


@kernel
def _keep_out(drive: Drive, scene: Scene) -> None:
    """Whatever else the wheels are doing, do not let them carry us into the barred area."""
    facing_q8 = (scene.front_x_q14 * scene.barred_x + scene.front_y_q14 * scene.barred_y) >> 6
    forward_mm_s = (drive.wanted.left_mm_s + drive.wanted.right_mm_s) >> 1
    turn_mm_s = drive.wanted.right_mm_s - forward_mm_s
    most_mm_s = scene.barred_mm_s + _GUARD_MM_S - (scene.forward_mm_s * facing_q8 * _GUARD_Q4 >> 12)
    if abs(facing_q8) > _ASKEW_Q8 and forward_mm_s * facing_q8 >> 8 > most_mm_s:
        room_mm_s = max(scene.top_mm_s - abs(turn_mm_s), 0)
        forward_mm_s = clamp((most_mm_s << 8) // facing_q8, -room_mm_s, room_mm_s)
        _want(drive, forward_mm_s, turn_mm_s, drive.escape_frames)


@kernel
def _command_mm_s(drive: Drive, wanted_mm_s: int, gain_q12: int) -> int:
    """What to ask of a wheel that is weak, or has a dead band, to get this speed from it."""
    size_mm_s, top_mm_s = abs(wanted_mm_s), drive.top_mm_s
    if size_mm_s:
        size_mm_s = min((size_mm_s << 12) // gain_q12, top_mm_s)
        size_mm_s += min(drive.dead_band_mm_s, top_mm_s) * (top_mm_s - size_mm_s) // top_mm_s
    return size_mm_s if wanted_mm_s > 0 else -size_mm_s


@kernel
def steer(drive: Drive, scene: Scene, elapsed_frames: int) -> None:
    """Set the wheels for what the scene asks, unless an earlier spin or a jam has them."""
    # A free frame only halves the count, since noise makes a few in any jam.
    held = drive.traction_q8 < _STUCK_Q8
    drive.still_frames = drive.still_frames + elapsed_frames if held else drive.still_frames >> 1
    if drive.escape_frames > 0:
        drive.escape_frames -= elapsed_frames
        drive.still_frames = 0
    elif _is_jammed(drive, scene):
        _begin_escape(drive, scene)
    elif scene.learned and drive.detour_frames <= 0:
        _aim_for(drive, scene.top_mm_s, scene.forward_aim_mm_s, scene.turn_aim_mm_s)
    elif scene.spin:
        _want(drive, 0, scene.top_mm_s * scene.spin, _KICK_FRAMES)
    else:
        _follow_course(drive, scene, elapsed_frames)
    _keep_out(drive, scene)
    scene.left_mm_s = _command_mm_s(drive, drive.wanted.left_mm_s, drive.left_gain_q12)
    scene.right_mm_s = _command_mm_s(drive, drive.wanted.right_mm_s, drive.right_gain_q12)
