"""Plane geometry in integers. Angles count 4096 to a turn, anticlockwise from +x."""

from .native import const, micropython

_QUARTER_TURN = const(1024)
_HALF_TURN = const(2048)


@micropython.viper
def wrap(angle: int) -> int:
    """The same direction, from -2048 to 2047."""
    return ((angle + _HALF_TURN) & 4095) - _HALF_TURN


@micropython.viper
def wrap_axis(angle: int) -> int:
    """The same line, whichever way along it is nearer to 0: from -1024 to 1023."""
    return ((angle + _QUARTER_TURN) & 2047) - _QUARTER_TURN


@micropython.viper
def sine_q14(angle: int) -> int:
    """Within 3e-4 of the true sine."""
    u_q10 = angle & 2047
    if u_q10 > _QUARTER_TURN:
        u_q10 = _HALF_TURN - u_q10
    uu_q14 = (u_q10 * u_q10) >> 6
    # An odd quintic over the first quadrant. No product passes 2**28.
    sine = 10530 - ((1185 * uu_q14) >> 14)
    sine = ((25729 - ((sine * uu_q14) >> 14)) * u_q10 + 512) >> 10
    return -sine if angle & _HALF_TURN else sine


@micropython.viper
def bearing(x: int, y: int) -> int:
    """The direction of (x, y), within 1.5 of the true angle; 0 for no length. |x|, |y| < 2**16."""
    across = -x if x < 0 else x
    up = -y if y < 0 else y
    if across + up == 0:
        return 0
    u_q14 = (across << 14) // up if across < up else (up << 14) // across
    uu_q14 = (u_q14 * u_q14) >> 14
    # An odd quintic over the first octant, in sixteenths. No product passes 2**28.
    angle = 3048 - ((862 * uu_q14) >> 14)
    angle = ((10388 - ((angle * uu_q14) >> 14)) * u_q14 + (1 << 17)) >> 18
    if across < up:
        angle = _QUARTER_TURN - angle
    if x < 0:
        angle = _HALF_TURN - angle
    return -angle if y < 0 else angle


@micropython.viper
def length(x: int, y: int) -> int:
    """The length of (x, y), within 0.03% plus rounding. |x|, |y| < 2**16."""
    long = -x if x < 0 else x
    short = -y if y < 0 else y
    if long < short:
        long, short = short, long
    if long == 0:
        return 0
    u_q14 = (short << 14) // long
    uu_q14 = (u_q14 * u_q14) >> 14
    # sqrt(1 + uu) - 1 as a cubic. No product passes 2**29.
    extra_q14 = 1781 - ((417 * uu_q14) >> 14)
    extra_q14 = ((8153 - ((extra_q14 * uu_q14) >> 14)) * uu_q14) >> 14
    return long + ((long * extra_q14 + 8192) >> 14)
