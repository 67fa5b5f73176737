"""The view: what a navigator senses and wants at this moment, and the message made from it.

Angles count 4096 to a turn, anticlockwise from the robot's heading. Sonar k points at 256 * k.
"""

from ..native import const, micropython, ptr32

# Sensed, eight times a second.
SENSED = const(0)
NUMBER = const(0)
STATUS = const(1)
GOAL_MM = const(2)  # under 2**17
GOAL_BEARING = const(3)
RANGES_MM = const(4)  # from the robot's skin, under 2**12
SENSED_WORDS = const(20)

MESSAGE = const(20)
REWARD_Q12 = const(21)
LAST_GOAL_MM = const(22)
LAST_NEAREST_MM = const(23)
ACTION = const(24)
LEFT_MM_S = const(25)
RIGHT_MM_S = const(26)

FROM_GOAL = const(27)  # 1 if sectors and steering count from the goal's bearing
ACTIONS = const(28)
LEARNING = const(29)
# 1 while it turns on the spot to a course from the goal. It then keeps to its action: turning
# changes what the sonars say, and it could otherwise turn to and fro for ever.
TURNING = const(30)
VIEW_WORDS = const(31)

# Statuses.
UNDER_WAY = const(0)
ARRIVED = const(1)
COLLIDED = const(2)
HALTED = const(3)

SONARS = const(16)
BLOCKED_MM = const(350)
_CLOSE_MM = const(200)
_CLOSING_Q12 = const(96)  # for each mm
_CLOSENESS_Q12 = const(20)
_STEP_MM = const(64)  # at full speed


@micropython.viper
def perceive(view: ptr32) -> int:
    """Work out the message and the last step's reward, and return the message.

    Bit k is set if sector k has something near that is not beyond the goal. Counting from the
    heading, four more bits give the goal's sector.

    A step at full speed earns a half for nearing the goal, and loses 1.5 for closing on the nearest
    thing. Being close costs up to 1.
    """
    sector = ((view[GOAL_BEARING] + 128) >> 8) & 15
    first = sector if view[FROM_GOAL] else 0
    message = 0 if view[FROM_GOAL] else sector << SONARS
    reach_mm = view[GOAL_MM] + 100 if view[GOAL_MM] < BLOCKED_MM - 100 else BLOCKED_MM
    nearest_mm = reach_mm
    for k in range(SONARS):
        range_mm = view[RANGES_MM + ((first + k) & 15)]
        if range_mm < reach_mm:
            message |= 1 << k
        if range_mm < nearest_mm:
            nearest_mm = range_mm
    gain_mm = view[LAST_GOAL_MM] - view[GOAL_MM]
    if gain_mm > 2 * _STEP_MM or gain_mm < -2 * _STEP_MM:
        gain_mm = 0  # a new goal, or a gap in the readings
    reward_q12 = gain_mm << 5
    if view[MESSAGE] & 0xFFFF and nearest_mm < view[LAST_NEAREST_MM] and nearest_mm < reach_mm:
        reward_q12 -= (view[LAST_NEAREST_MM] - nearest_mm) * _CLOSING_Q12
    if nearest_mm < _CLOSE_MM:
        reward_q12 -= (_CLOSE_MM - nearest_mm) * _CLOSENESS_Q12
    view[REWARD_Q12] = reward_q12
    view[LAST_NEAREST_MM] = nearest_mm
    view[LAST_GOAL_MM] = view[GOAL_MM]
    view[MESSAGE] = message
    return message
