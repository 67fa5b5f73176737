"""One step of a navigator: ranges and goal, to a message, to a rule, to wheel speeds."""

from ..fixed import whole_number
from ..lcs import Classifiers
from ..lcs.cycle import best, end, forget, step
from ..native import const, micropython, object, ptr32, words
from .motion import act
from .view import perceive

# From view.py.
_STATUS = const(1)
_REWARD_Q12 = const(21)
_ACTION = const(24)
_LEFT_MM_S = const(25)
_RIGHT_MM_S = const(26)
_FROM_GOAL = const(27)
_ACTIONS = const(28)
_LEARNING = const(29)
_TURNING = const(30)
_VIEW_WORDS = const(31)
_UNDER_WAY = const(0)
_COLLIDED = const(2)

FRAMES = ("heading", "goal")  # what sectors and steering count from
MAX_ROBOTS = const(20)
COLLISION_Q12 = const(-4 * 4096)


def message_bits(frame: str) -> int:
    return 16 if frame == "goal" else 20


@micropython.viper
def navigate(buffer: object, lcs: object) -> object:
    view = ptr32(buffer)
    message = int(perceive(buffer))
    if view[_STATUS] == _UNDER_WAY:
        if view[_TURNING]:
            act(buffer, view[_ACTION])
        elif view[_LEARNING]:
            act(buffer, step(lcs, message, view[_REWARD_Q12]))
        else:
            act(buffer, best(lcs, message))
        return None
    view[_LEFT_MM_S] = view[_RIGHT_MM_S] = view[_TURNING] = 0
    if view[_STATUS] == _COLLIDED:
        view[_REWARD_Q12] = COLLISION_Q12
        end(lcs, COLLISION_Q12)
    forget(lcs)  # arriving is no end: the message cannot tell that it is near, so it would mislead
    return None


class Navigator:
    """Fill in `view`, then `navigate`. The model's shape says what its bits and actions mean."""

    def __init__(self, lcs: Classifiers, number: int = 0, *, learning: bool = True) -> None:
        if (lcs.bits, lcs.actions) not in ((16, 64), (20, 64), (20, 8)):
            raise ValueError(
                "navigation needs a model with 16 bits and 64 actions, or 20 bits and 64 or 8, "
                f"not {lcs.bits} and {lcs.actions}"
            )
        self.lcs = lcs
        self.number = whole_number("number", number, 0, MAX_ROBOTS - 1)
        self.view = words(_VIEW_WORDS)
        self.view[_FROM_GOAL] = int(lcs.bits == message_bits("goal"))
        self.view[_ACTIONS] = lcs.actions
        self.view[_LEARNING] = int(learning)

    def navigate(self) -> None:
        """Leave the action and wheel speeds for these readings in `view`. Allocates nothing."""
        navigate(self.view, self.lcs.buffers)
