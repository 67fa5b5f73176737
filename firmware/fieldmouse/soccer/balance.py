"""Learning, from how the camera sees the robot veer, that one wheel is weaker than the other.

The drive then asks more of that wheel, and goes no faster than it can.
"""

from ..native import const, micropython, object, ptr32

# From scene.py.
_NUMBER = const(5)
_DELAY_FRAMES = const(26)
_POSES = const(32)

# From drive.py.
_TOP_MM_S = const(0)
_TRACK_MM = const(1)
_LATEST = const(12)
_GAINS_Q12 = const(13)
_LAST_POSE = const(15)
_VEER_SUM = const(18)
_SPEED_SUM = const(19)
_BALANCE_Q12 = const(20)
_HISTORY = const(21)

_ONE = const(4096)
_MOST_Q12 = const(2458)  # a wheel may be as weak as 40%
_NOISE_Q12 = const(246)  # bumps alone make equal wheels seem this far apart


@micropython.viper
def learn_balance(motion: ptr32, scene: ptr32) -> object:
    """Compare the turn between the last two frames with what the wheels should have made."""
    pose = _POSES + 3 * scene[_NUMBER]
    dx = scene[pose] - motion[_LAST_POSE]
    dy = scene[pose + 1] - motion[_LAST_POSE + 1]
    turned = ((scene[pose + 2] - motion[_LAST_POSE + 2] + 2048) & 4095) - 2048
    motion[_LAST_POSE] = scene[pose]
    motion[_LAST_POSE + 1] = scene[pose + 1]
    motion[_LAST_POSE + 2] = scene[pose + 2]
    at = _HISTORY + ((motion[_LATEST] - 2 * scene[_DELAY_FRAMES]) & 31)
    both = motion[at] + motion[at + 1]  # under 2**13; a frame's travel is 1/120 of it
    top = motion[_TOP_MM_S]
    # 1/10.87 is 47/512, as in `foresee_self`. The product is under 2**26.
    veer = ((turned * motion[_TRACK_MM] * 47) >> 9) - motion[at + 1] + motion[at]
    # A robot that is held back, or spun round, has met something. Each square is under 2**26.
    if dx * dx + dy * dy < (both * both) >> 15 or veer > top >> 1 or -veer > top >> 1:
        return None
    motion[_VEER_SUM] = motion[_VEER_SUM] + ((veer * both + 32) >> 6)
    motion[_SPEED_SUM] = motion[_SPEED_SUM] + ((both * both) >> 6)
    if motion[_SPEED_SUM] < 2 * top * top + 8192:  # about two seconds of driving; under 2**26
        return None

    # A left wheel that is weaker by a share b makes a veer of b * both / 2.
    balance = motion[_GAINS_Q12 + 1] - motion[_GAINS_Q12]
    balance += motion[_VEER_SUM] // (motion[_SPEED_SUM] >> 13)
    balance = motion[_BALANCE_Q12] + ((balance - motion[_BALANCE_Q12]) >> 3)
    motion[_VEER_SUM] = motion[_SPEED_SUM] = 0
    if balance > _MOST_Q12 or balance < -_MOST_Q12:
        balance = _MOST_Q12 if balance > 0 else -_MOST_Q12
    motion[_BALANCE_Q12] = balance
    motion[_GAINS_Q12] = _ONE - balance if balance > _NOISE_Q12 else _ONE
    motion[_GAINS_Q12 + 1] = _ONE + balance if balance < -_NOISE_Q12 else _ONE
    return None
