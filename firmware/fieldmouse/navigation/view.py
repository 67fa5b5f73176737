"""The view: what a navigator senses and wants at this moment, and the paper's message from it.

Angles count 4096 to a turn, anticlockwise from the robot's heading. Sonar k points at 256 * k.
"""

from .. import ONE
from ..layout import Struct, array, part, word
from ..native import kernel
from ..plane import HALF_TURN, TURN

MAX_ROBOTS = 20
SONARS = 16
SECTOR = TURN // SONARS
BLOCKED_MM = 350
FAR_MM = 4095
MOST_SWING = 400

# Statuses.
UNDER_WAY = 0
ARRIVED = 1
COLLIDED = 2
HALTED = 3

_PAST_GOAL_MM = 100  # what lies further beyond the goal than this is not in the way
_CLOSE_MM = 200
_STEP_MM = 64  # at full speed
_NEARING_Q12 = 32  # this and the next two are for each mm
_CLOSING_Q12 = 96
_CLOSENESS_Q12 = 20


class Sensed(Struct):
    """The host sends this eight times a second."""

    number = word(0, MAX_ROBOTS - 1, "Of the robot that it is for")
    status = word(UNDER_WAY, HALTED)
    goal_mm = word(0, (1 << 17) - 1)
    goal_bearing = word(-HALF_TURN, HALF_TURN - 1)
    ranges_mm = array(int, SONARS, 0, FAR_MM, "From the robot's skin")


class Ring(Struct):
    """What a robot's own sonars have read."""

    ranges_mm = array(int, SONARS, 0, FAR_MM)
    fitted = word(0, (1 << SONARS) - 1, "A bit for each sector that has a sonar")
    fresh = word(0, (1 << SONARS) - 1, "Likewise for each new reading, until its user clears it")


class Memory(Struct):
    """What a navigator that counts from its course keeps of its trip."""

    detour = word(0, 63, "The sectors from the goal's bearing round to its course")
    right = word(0, 1, "1 if that is clockwise")
    least_goal_mm = word(0, (1 << 17) - 1)
    idle_mm = word(0, 1 << 20, "How far it could have driven since it was that near")
    leeway_mm = word(0, 1 << 18, "How far it may stray; 0 before a trip")
    due_q12 = word(-8 * ONE, 2 * ONE, "What its last choice has earned")
    x_mm = word(doc="Of the goal, on the floor")
    y_mm = word()


class View(Sensed):
    message = word(0, (1 << 29) - 1)
    reward_q12 = word(-11 * ONE, 2 * ONE, "For the last step")
    last_goal_mm = word(0, (1 << 17) - 1)
    last_nearest_mm = word(0, BLOCKED_MM)
    action = word(0, 63)
    left_mm_s = word(-4096, 4095)
    right_mm_s = word(-4096, 4095)

    from_goal = word(0, 1, "1 if sectors and steering count from the goal's bearing")
    actions = word(8, 64)
    learning = word(0, 1)
    # It then keeps to its action: turning changes what the sonars say, and it could otherwise turn
    # to and fro for ever.
    turning = word(0, 1, "1 while it turns on the spot to a course from the goal")
    memory = part(Memory)

    radius_mm = word(20, 500)
    top_mm_s = word(1, 500, "The most that it asks for")
    lag_ms = word(0, 5000, "Of its wheels' speeds")
    front_only = word(0, 1, "1 if it lacks the sonars to lead with its rear")
    sparse = word(0, 1, "1 if some sector has no sonar")
    sweep = word(0, 5, "The step that it has reached in looking to each side")
    swing = word(0, MOST_SWING, "How much further it then looks, for a sonar that is askew")


@kernel
def sector_of(angle: int) -> int:
    return (angle + SECTOR // 2) // SECTOR % SONARS


@kernel
def _reward_q12(view: View, nearest_mm: int, reach_mm: int) -> int:
    """A step at full speed earns a half for nearing the goal, and loses 1.5 for closing on the
    nearest thing. Being close costs up to 1."""
    gain_mm = view.last_goal_mm - view.goal_mm
    # More than two steps is a new goal, or a gap in the readings.
    reward_q12 = gain_mm * _NEARING_Q12 if abs(gain_mm) <= 2 * _STEP_MM else 0
    was_blocked = view.message & ((1 << SONARS) - 1) != 0
    if was_blocked and nearest_mm < min(view.last_nearest_mm, reach_mm):
        reward_q12 -= (view.last_nearest_mm - nearest_mm) * _CLOSING_Q12
    return reward_q12 - max(_CLOSE_MM - nearest_mm, 0) * _CLOSENESS_Q12


@kernel
def perceive(view: View) -> int:
    """Work out the message and the last step's reward, and return the message.

    Bit k is set if sector k has something near that is not beyond the goal. Counting from the
    heading, four more bits give the goal's sector.
    """
    goal_sector = sector_of(view.goal_bearing)
    first = goal_sector if view.from_goal else 0
    message = 0 if view.from_goal else goal_sector << SONARS
    reach_mm = nearest_mm = min(view.goal_mm + _PAST_GOAL_MM, BLOCKED_MM)
    for sector in range(SONARS):
        range_mm = view.ranges_mm[(first + sector) % SONARS]
        if range_mm < reach_mm:
            message |= 1 << sector
            nearest_mm = min(nearest_mm, range_mm)
    view.reward_q12 = _reward_q12(view, nearest_mm, reach_mm)
    view.last_nearest_mm = nearest_mm
    view.last_goal_mm = view.goal_mm
    view.message = message
    return message
