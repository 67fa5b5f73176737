"""One step towards a place. The rules choose the course, and a reflex only holds the robot back.

The rules learn nothing, since a robot on the floor cannot tell that it has collided.
"""

from ...fixed import clamp
from ...lcs.cycle import best
from ...lcs.structs import Episode, Model
from ...native import kernel
from ...plane import bearing, length, wrap
from ..motion import BEHIND, fit_sonars, may_lead, turn_of
from ..navigator import obey, observe
from ..view import FAR_MM, SECTOR, SONARS, View
from .echoes import Echoes, is_known, recall
from .messages import Goal, Pose

ARRIVED_MM = 50
_STOP_SHORT_MM = 30
_HEADWAY_MS = 490  # a reading may be nearly that old
_APPROACH_HZ = 3  # its speed is at most this many times the way that is left, each second


@kernel
def aim(view: View, pose: Pose, goal: Goal) -> bool:
    """Give the view the goal, and say whether to go. For another place, it starts afresh."""
    if goal.x_mm != view.memory.x_mm or goal.y_mm != view.memory.y_mm:
        view.memory.x_mm, view.memory.y_mm, view.memory.leeway_mm = goal.x_mm, goal.y_mm, 0
    x_mm, y_mm = goal.x_mm - pose.x_mm, goal.y_mm - pose.y_mm
    halved = int(max(abs(x_mm), abs(y_mm)) >= 1 << 15)
    view.goal_mm = min(length(x_mm >> halved, y_mm >> halved) << halved, (1 << 17) - 1)
    view.goal_bearing = wrap(bearing(x_mm >> halved, y_mm >> halved) - pose.heading)
    if goal.top_mm_s and goal.fix == pose.fix and view.goal_mm > ARRIVED_MM:
        return True
    view.left_mm_s = view.right_mm_s = view.turning = view.memory.leeway_mm = 0
    return False


@kernel
def choose(view: View, echoes: Echoes, pose: Pose, model: Model, episode: Episode) -> None:
    fit_sonars(view, pose.fitted)
    recall(echoes, pose, view)
    message = observe(view)
    obey(view, view.action if view.turning else best(model, episode, message))


@kernel
def _way_mm(view: View, end: int) -> int:
    """To the nearest echo round the end at that sector. One to the side counts for less."""
    way_mm = FAR_MM
    for k in range(-3, 4):
        gap_mm = view.ranges_mm[(end + k) % SONARS] - _STOP_SHORT_MM
        way_mm = min(way_mm, gap_mm + (gap_mm >> 2 if abs(k) > 1 else 0))
    abreast_mm = min(view.ranges_mm[SONARS // 4], view.ranges_mm[3 * SONARS // 4])
    return max(min(way_mm, 3 * abreast_mm - _STOP_SHORT_MM), 0)


@kernel
def hold_back(view: View, echoes: Echoes, pose: Pose, goal: Goal) -> None:
    """Slow down for what is near, and never drive where no sonar has just listened."""
    speed_mm_s = (view.left_mm_s + view.right_mm_s) >> 1
    most_mm_s = 0
    end = BEHIND if speed_mm_s < 0 else 0
    now = pose.heading + end * SECTOR
    known = is_known(echoes, now) and is_known(echoes, now + turn_of(view))
    if known and may_lead(pose.fitted, end):
        most_mm_s = _way_mm(view, end) * 1000 // (_HEADWAY_MS + 2 * view.lag_ms)
        most_mm_s = min(min(most_mm_s, _APPROACH_HZ * view.goal_mm), goal.top_mm_s)
    excess_mm_s = speed_mm_s - clamp(speed_mm_s, -most_mm_s, most_mm_s)
    view.left_mm_s -= excess_mm_s
    view.right_mm_s -= excess_mm_s
