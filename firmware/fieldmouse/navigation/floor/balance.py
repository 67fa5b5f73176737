"""Learning, from how the robot veers, that one wheel is weaker than the other.

That wheel is then asked for more, and the other for as much less, so their mean never grows.
"""

from ... import ONE
from ...fixed import clamp
from ...layout import Struct, word
from ...native import kernel
from ...plane import HALF_TURN, wrap
from ..motion import STEP_HZ, rim_mm_s
from ..view import SECTOR, View
from .messages import Pose

MOST_Q12 = 2 * ONE // 5  # which is enough for a wheel that gives 43%
_NOISE_Q12 = ONE // 25  # lag alone makes equal wheels seem this far apart
_MOST_SUM = 1 << 16


class Balance(Struct):
    """Veer is the speed of turning that was not asked for. Plain sums are used, and not least
    squares, since what the wheels' lag adds to one step it then takes from the next."""

    heading = word(-HALF_TURN, HALF_TURN - 1, "At the last step")
    ahead_mm_s = word(-4096, 4095, "What was then asked for")
    rim_mm_s = word(-4096, 4095, "Likewise, of turning")
    backwards = word(0, 1, "1 if it was going backwards when it last drove")
    veer_sum = word(-_MOST_SUM, _MOST_SUM)
    speed_sum = word(0, _MOST_SUM)
    share_q12 = word(-MOST_Q12, MOST_Q12, "That the left wheel needs more, and the right less")


@kernel
def _share_q12(balance: Balance) -> int:
    return balance.share_q12 if abs(balance.share_q12) > _NOISE_Q12 else 0


@kernel
def learn_balance(balance: Balance, pose: Pose, view: View) -> None:
    """Once a step. Compare the turn since the last with what was asked for."""
    turned = wrap(pose.heading - balance.heading)
    if abs(turned) > 2 * SECTOR:  # its pose has been corrected
        return
    if balance.ahead_mm_s:
        balance.backwards = int(balance.ahead_mm_s < 0)
    veer_mm_s = (rim_mm_s(turned) - balance.rim_mm_s) * (1 - 2 * balance.backwards)
    balance.veer_sum = clamp(balance.veer_sum + veer_mm_s, -_MOST_SUM, _MOST_SUM)
    balance.speed_sum += abs(balance.ahead_mm_s)
    if balance.speed_sum >= STEP_HZ * view.top_mm_s // 2:  # half a second at its top speed
        found_q12 = _share_q12(balance) + (balance.veer_sum << 12) // balance.speed_sum  # 2**28
        step_q12 = clamp(found_q12 - balance.share_q12, -ONE, ONE) + 4 >> 3
        balance.share_q12 = clamp(balance.share_q12 + step_q12, -MOST_Q12, MOST_Q12)
        balance.veer_sum = balance.speed_sum = 0


@kernel
def even_out(balance: Balance, pose: Pose, view: View) -> None:
    """Note the view's wheel speeds, and then allow for the weaker wheel."""
    balance.heading = pose.heading
    balance.ahead_mm_s = view.left_mm_s + view.right_mm_s >> 1
    balance.rim_mm_s = view.right_mm_s - view.left_mm_s >> 1
    view.left_mm_s += view.left_mm_s * _share_q12(balance) >> 12  # under 2**23
    view.right_mm_s -= view.right_mm_s * _share_q12(balance) >> 12
