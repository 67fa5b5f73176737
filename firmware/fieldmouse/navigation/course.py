"""The message, the actions and the reward of a navigator that counts from its own last course.

Its *detour* is the sum of its turns, in sectors from the goal's bearing. That can pass a whole
turn, so it still knows which way round the goal is when a wall has led it out of a dead end. On a
detour to the right everything is mirrored, so that one rule serves both sides: a turn above 0 is
always away from the goal.
"""

from .. import ONE
from ..fixed import clamp
from ..native import kernel
from ..plane import wrap
from .motion import STEP_HZ, pursue
from .view import COLLIDED, SECTOR, SONARS, UNDER_WAY, Memory, View

# Actions. Those before TURN_BACK are turns of so many sectors beyond LEAST_TURN.
ACTIONS = 16
LEAST_TURN = -4
TURN_BACK = 15

# The message's bits.
BLOCKED = 0  # one for each turn
TIGHT = 15  # one for each turn of at most TIGHT_TURN either way
DETOUR = 22  # as many are set as the detour has sectors, up to -LEAST_TURN
GAINING = 26
ASTRAY = 27
RIGHT = 28
BITS = 29
TIGHT_TURN = 3

REACH_MM = 370
GAINING_REACH_MM = 550  # for tight courses. Along a wall, looking so far would hide its doors
BLOCKED_MM = 45  # between its skin and an echo, as it passes
TIGHT_MM = 140
_SPARSE_MM = 35  # more, since it is less sure where things are

# These count the way that it could have driven at full speed, and so suit a robot of any speed.
_PATIENCE_MM = 3750
_MOST_IDLE_MM = 1 << 20
_NEARER_MM = 16
_FIRST_LEEWAY_MM = 2000
_MOST_LEEWAY_MM = 1 << 18
_NEW_GOAL_MM = 400  # a change in the goal's distance that no step can make
_MOST_DETOUR = 40

_SECTOR_Q12 = ONE // 10  # what a sector of detour costs
_CLOSE_MM = 100
# No more, since the last step is seldom the one to blame, and its rules serve in many places.
_COLLISION_Q12 = ONE // 2


@kernel
def _remember(view: View, memory: Memory) -> None:
    """Note whether it is nearer to its goal than it has ever been."""
    new_goal = abs(view.goal_mm - view.last_goal_mm) > _NEW_GOAL_MM
    view.last_goal_mm = view.goal_mm
    if view.status != UNDER_WAY:
        memory.leeway_mm = 0
    elif new_goal or not memory.leeway_mm:
        memory.detour = memory.right = memory.idle_mm = memory.due_q12 = 0
        memory.least_goal_mm, memory.leeway_mm = view.goal_mm, _FIRST_LEEWAY_MM
    elif view.goal_mm < memory.least_goal_mm - _NEARER_MM:
        memory.least_goal_mm, memory.idle_mm = view.goal_mm, 0
    else:
        memory.idle_mm = min(memory.idle_mm + view.top_mm_s // STEP_HZ + 1, _MOST_IDLE_MM)
    if memory.idle_mm < _PATIENCE_MM and memory.detour > SONARS // 2:
        _turn(memory, -SONARS)  # it is getting nearer, so a whole turn has led round nothing


@kernel
def _turn(memory: Memory, sectors: int) -> None:
    detour = memory.detour + sectors
    memory.right ^= int(detour < 0)
    memory.detour = abs(detour) - (SONARS if detour > _MOST_DETOUR else 0)


@kernel
def _course(view: View, memory: Memory) -> int:
    return view.goal_bearing + memory.detour * (-SECTOR if memory.right else SECTOR)


@kernel
def _passing_within(direction: int, distance_mm: int, width_mm: int) -> int:
    """A bit for each turn whose course passes within `width_mm` of an echo, and from bit 16 on for
    those that have come full circle. If it is nearer than that now, only moving away is clear."""
    sine_q10 = min((width_mm << 10) // distance_mm, 1423)
    # The arcsine as x + x**3 / 3, which goes on to 132 degrees. No product passes 2**22.
    spread = ((sine_q10 + ((sine_q10 * sine_q10 >> 10) * sine_q10 >> 10) // 3) * 652) >> 10
    first, last = (direction - spread + SECTOR - 1) // SECTOR, (direction + spread) // SECTOR
    return ((1 << last + 1 - first) - 1) << (first - LEAST_TURN) % SONARS  # under 2**28


@kernel
def perceive_course(view: View) -> int:
    """Work out the message and the last step's reward, and return the message."""
    memory = view.memory
    _remember(view, memory)
    course, width_mm = _course(view, memory), view.radius_mm + view.sparse * _SPARSE_MM
    gaining = memory.idle_mm < _PATIENCE_MM
    reach_mm = min(view.goal_mm, GAINING_REACH_MM if gaining else REACH_MM)
    nearest_mm, blocked, tight = _CLOSE_MM, 0, 0
    for sector, range_mm in enumerate(view.ranges_mm):
        if range_mm < reach_mm:
            direction = wrap(sector * SECTOR - course) * (-1 if memory.right else 1)
            distance_mm = view.radius_mm + range_mm
            tight |= _passing_within(direction, distance_mm, width_mm + TIGHT_MM)
            if range_mm < REACH_MM:
                blocked |= _passing_within(direction, distance_mm, width_mm + BLOCKED_MM)
            nearest_mm = min(nearest_mm, range_mm)
    closing_mm = clamp(view.last_nearest_mm - nearest_mm, 0, _CLOSE_MM // 2)
    view.reward_q12 = memory.due_q12 - closing_mm * _SECTOR_Q12 * 2 // _CLOSE_MM
    view.reward_q12 -= int(view.status == COLLIDED) * _COLLISION_Q12
    view.last_nearest_mm = nearest_mm

    tight = (tight | tight >> SONARS) >> -LEAST_TURN - TIGHT_TURN
    strayed_mm = view.goal_mm - memory.least_goal_mm + memory.idle_mm // 10
    view.message = (
        (blocked | blocked >> SONARS) & (1 << TIGHT) - 1
        | (tight & (1 << DETOUR - TIGHT) - 1) << TIGHT
        | (1 << min(memory.detour, -LEAST_TURN)) - 1 << DETOUR
        | int(gaining) << GAINING
        | int(strayed_mm > memory.leeway_mm) << ASTRAY
        | memory.right << RIGHT
    )
    return view.message


@kernel
def _earned_q12(message: int, detour: int, action: int) -> int:
    """A shorter detour pays. While it is gaining, it costs little to wait for a way to clear, or to
    try the other side. Once it is not, either would leave it where it is for ever."""
    if action == TURN_BACK:
        return 3 * ONE // 2 if message >> ASTRAY & 1 else -ONE
    turn, gaining = action + LEAST_TURN, message >> GAINING & 1
    quarters = 4 * (abs(detour + turn) - detour)  # of what a sector costs
    if message >> BLOCKED + action & 1:
        quarters += 20 if gaining else 80
    if abs(turn) > TIGHT_TURN or message >> TIGHT + TIGHT_TURN + turn & 1:
        quarters += 14
    if detour + turn < 0:
        quarters += 1 if gaining else 80
    return ONE // 2 - (quarters * _SECTOR_Q12 >> 2)


@kernel
def take_course(view: View, action: int) -> None:
    """To turn back is to make for the goal, and then keep to the other side for twice as far. It
    does nothing unless the robot is astray, so that exploring does not undo a long detour."""
    memory = view.memory
    view.action, memory.due_q12 = action, _earned_q12(view.message, memory.detour, action)
    if action != TURN_BACK:
        _turn(memory, action + LEAST_TURN)
    elif view.message >> ASTRAY & 1:
        memory.detour, memory.right = 0, 1 - memory.right
        memory.idle_mm = min(memory.idle_mm, _PATIENCE_MM)
        memory.leeway_mm = min(2 * memory.leeway_mm, _MOST_LEEWAY_MM)
    pursue(view, _course(view, memory), view.top_mm_s)
