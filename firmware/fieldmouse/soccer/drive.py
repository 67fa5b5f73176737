"""From a course and speed to two wheel speeds, allowing for the camera's delay and for jams."""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from ..plane import length, sine_q14, wrap, wrap_axis

# From scene.py.
_X = const(0)
_Y = const(1)
_HEADING = const(2)
_NUMBER = const(5)
_COURSE = const(9)
_SPEED_MM_S = const(10)
_SPIN = const(11)
_SPIN_TO_FREE = const(12)
_LEFT_MM_S = const(13)
_RIGHT_MM_S = const(14)
_DELAY_FRAMES = const(26)
_SEEN_BALL_X = const(28)
_SEEN_BALL_Y = const(29)
_POSES = const(32)

_QUARTER_TURN = const(1024)
_HALF_TURN = const(2048)

# The motion buffer.
TOP_MM_S = const(0)  # at most 4000
TRACK_MM = const(1)  # 20 to 500
_REVERSED = const(2)
_MODEL_LEFT_MM_S = const(3)  # what the wheels are thought to be doing
_MODEL_RIGHT_MM_S = const(4)
_ANCHOR = const(5)  # the pose that a stuck robot has not left
_STILL_FRAMES = const(8)
_ESCAPE_FRAMES = const(9)
_ESCAPES = const(10)
_DETOUR_FRAMES = const(11)
_LATEST = const(12)
GAINS_Q12 = const(13)  # the share of its command that each wheel gives; one of them is 1
_LAST_POSE = const(15)  # this and the next three are balance.py's
_VEER_SUM = const(18)
_SPEED_SUM = const(19)
_BALANCE_Q12 = const(20)
_HISTORY = const(21)  # modelled left and right speeds of the last 16 frames
MOTION_WORDS = const(53)

_LAG_Q4 = const(5)  # a wheel closes this much of the gap to its command in a frame
_GRIP_MM_S = const(120)  # but gains at most this much speed
_TURN_GAIN_Q4 = const(19)
_TURN_DAMPING_Q4 = const(5)
_DRIVE_WITHIN = const(508)  # the error of course at which the robot only turns
_WHIRL_FOR_FRAMES = const(16)
_WHIRL_WITHIN_MM = const(80)
_STUCK_FRAMES = const(16)
_ESCAPE_FOR_FRAMES = const(9)
_DETOUR_FOR_FRAMES = const(24)
_DETOUR = const(750)


@micropython.viper
def foresee_self(motion: ptr32, scene: ptr32, elapsed_frames: int) -> object:
    """Replay the wheel commands that the camera has not seen yet, to find where we are now."""
    for _ in range(int(clamp(elapsed_frames, 1, 16))):
        motion[_LATEST] = (motion[_LATEST] + 2) & 31
        for wheel in range(2):
            speed = motion[_MODEL_LEFT_MM_S + wheel]
            given = (scene[_LEFT_MM_S + wheel] * motion[GAINS_Q12 + wheel]) >> 12  # under 2**24
            gain = ((given - speed) * _LAG_Q4 + 8) >> 4
            speed += int(clamp(gain, -_GRIP_MM_S, _GRIP_MM_S))
            motion[_MODEL_LEFT_MM_S + wheel] = motion[_HISTORY + motion[_LATEST] + wheel] = speed
    left = right = 0
    for back in range(scene[_DELAY_FRAMES]):
        at = _HISTORY + ((motion[_LATEST] - 2 * back) & 31)
        left += motion[at]  # under 2**16
        right += motion[at + 1]
    # A frame is 1/60 s and a radian is 652, which makes 10.87, or 174 / 16.
    turned = ((right - left) * 174 // motion[TRACK_MM] + 8) >> 4
    travelled = ((left + right) * 546 + 0x8000) >> 16  # 1/120
    pose = _POSES + 3 * scene[_NUMBER]
    midway = scene[pose + 2] + (turned >> 1)
    scene[_X] = scene[pose] + ((travelled * int(sine_q14(midway + _QUARTER_TURN)) + 8192) >> 14)
    scene[_Y] = scene[pose + 1] + ((travelled * int(sine_q14(midway)) + 8192) >> 14)
    scene[_HEADING] = int(wrap(scene[pose + 2] + turned))


@micropython.viper
def stand(motion: ptr32, scene: ptr32) -> object:
    scene[_LEFT_MM_S] = scene[_RIGHT_MM_S] = 0
    motion[_STILL_FRAMES] = motion[_ESCAPE_FRAMES] = motion[_DETOUR_FRAMES] = 0


@micropython.viper
def _escaping(motion: ptr32, scene: ptr32, elapsed_frames: int) -> int:
    """Notice wheels that turn without moving us, and take them over for a moment."""
    if motion[_ESCAPE_FRAMES] > 0:
        motion[_ESCAPE_FRAMES] = motion[_ESCAPE_FRAMES] - elapsed_frames
        return 1
    pose = _POSES + 3 * scene[_NUMBER]
    dx = scene[pose] - motion[_ANCHOR]
    dy = scene[pose + 1] - motion[_ANCHOR + 1]
    turned = int(wrap(scene[pose + 2] - motion[_ANCHOR + 2]))
    left = scene[_LEFT_MM_S]
    right = scene[_RIGHT_MM_S]
    top = motion[TOP_MM_S]
    # Stuck is asking for a quarter of top speed, and getting under 40 ms of it and 42 degrees.
    # Each square is under 2**25.
    moving = dx * dx + dy * dy > (top * top) >> 9 or turned * turned > 480 * 480
    if moving or left * left + right * right < (top * top) >> 3:
        for i in range(3):
            motion[_ANCHOR + i] = scene[pose + i]
        motion[_STILL_FRAMES] = 0
        return 0
    motion[_STILL_FRAMES] = motion[_STILL_FRAMES] + elapsed_frames
    # Team-mates wait for different times, or two that are locked together would mirror each other.
    if motion[_STILL_FRAMES] < _STUCK_FRAMES + 2 * scene[_NUMBER]:
        return 0

    motion[_STILL_FRAMES] = 0
    motion[_ESCAPE_FRAMES] = _ESCAPE_FOR_FRAMES
    motion[_ESCAPES] = (motion[_ESCAPES] + 1) & 3
    to_ball = int(length(scene[_SEEN_BALL_X] - scene[pose], scene[_SEEN_BALL_Y] - scene[pose + 1]))
    if to_ball < _WHIRL_WITHIN_MM and (motion[_ESCAPES] or not scene[_NUMBER]):
        motion[_ESCAPE_FRAMES] = _WHIRL_FOR_FRAMES
        scene[_RIGHT_MM_S] = top * scene[_SPIN_TO_FREE]
        scene[_LEFT_MM_S] = -scene[_RIGHT_MM_S]
    else:
        scene[_LEFT_MM_S] = scene[_RIGHT_MM_S] = top >> 1 if left + right < 0 else -(top >> 1)
        motion[_DETOUR_FRAMES] = _DETOUR_FOR_FRAMES if scene[_NUMBER] else 0
    return 1


@micropython.viper
def steer(motion_words: object, buffer: object, elapsed_frames: int) -> object:
    """Set the wheels for the scene's course, leading with whichever end is nearer to it."""
    motion = ptr32(motion_words)
    scene = ptr32(buffer)
    if int(_escaping(motion_words, buffer, elapsed_frames)):
        return None
    weaker_q12 = motion[GAINS_Q12] + motion[GAINS_Q12 + 1] - 4096
    top = (motion[TOP_MM_S] * weaker_q12) >> 12
    forward = 0
    turn = top * scene[_SPIN]
    if not turn:
        course = scene[_COURSE]
        if motion[_DETOUR_FRAMES] > 0:  # having backed out, do not run into the same thing again
            motion[_DETOUR_FRAMES] = motion[_DETOUR_FRAMES] - elapsed_frames
            course += _DETOUR if motion[_ESCAPES] & 1 else -_DETOUR
        error = int(wrap(course - scene[_HEADING] + _HALF_TURN * motion[_REVERSED]))
        if error > 1200 or error < -1200:  # a little past square on, so that it does not dither
            motion[_REVERSED] = 1 - motion[_REVERSED]
            error = int(wrap_axis(error))
        # The gain is for a 68 mm track; the product is under 2**25.
        turn = (error * _TURN_GAIN_Q4 * motion[TRACK_MM] * 15) >> 14
        turn -= ((motion[_MODEL_RIGHT_MM_S] - motion[_MODEL_LEFT_MM_S]) * _TURN_DAMPING_Q4) >> 4
        turn = int(clamp(turn, -top, top))
        size = -error if error < 0 else error
        if size < _DRIVE_WITHIN:
            forward = int(clamp(scene[_SPEED_MM_S], 0, top))
            forward -= forward * size // _DRIVE_WITHIN * size // _DRIVE_WITHIN
            forward = int(clamp(forward, 0, top - (-turn if turn < 0 else turn)))
        if motion[_REVERSED]:
            forward = -forward
    scene[_LEFT_MM_S] = forward - turn
    scene[_RIGHT_MM_S] = forward + turn
    if weaker_q12 < 4096:
        wheel = _LEFT_MM_S if motion[GAINS_Q12] < 4096 else _RIGHT_MM_S
        scene[wheel] = (scene[wheel] << 12) // weaker_q12
    return None
