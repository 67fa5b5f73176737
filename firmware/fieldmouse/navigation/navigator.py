"""One step of a navigator: ranges and goal, to a message, to a rule, to wheel speeds."""

from .. import ONE
from ..fixed import clamp, whole_number
from ..lcs import Classifiers
from ..lcs.cycle import abandon, best, end, step
from ..lcs.structs import Episode, Model, SharedRule
from ..native import kernel, words
from .course import ACTIONS, BITS, perceive_course, take_course
from .motion import act, embody
from .view import COLLIDED, MAX_ROBOTS, UNDER_WAY, View, perceive

FRAMES = ("course", "goal", "heading")  # what sectors and steering count from
COLLISION_Q12 = -4 * ONE
COARSE_BITS = 5  # that the link drops from the figures of a rule with a long message


def message_bits(frame: str) -> int:
    return (BITS, 16, 20)[FRAMES.index(frame)]


@kernel
def observe(view: View) -> int:
    return perceive_course(view) if view.actions == ACTIONS else perceive(view)


@kernel
def obey(view: View, action: int) -> None:
    if view.actions == ACTIONS:
        take_course(view, action)
    else:
        act(view, action)


@kernel
def _coarsen(rule: SharedRule) -> None:
    """To what the link can carry, so that a rule is the same however it travels."""
    rule.worth_q12 = clamp(rule.worth_q12 >> COARSE_BITS, -512, 511) << COARSE_BITS
    rule.error_q12 = min(rule.error_q12 >> COARSE_BITS, 1023) << COARSE_BITS


@kernel
def navigate(view: View, model: Model, episode: Episode) -> None:
    message = observe(view)
    if view.status != UNDER_WAY:
        view.left_mm_s = view.right_mm_s = view.turning = 0
        if view.status == COLLIDED:
            if view.actions != ACTIONS:  # whose reward has counted it
                view.reward_q12 = COLLISION_Q12
            end(model, episode, view.reward_q12)
        # Arriving is no end: the message cannot tell that it is near, so it would mislead.
        abandon(episode)
    else:
        if not view.turning:
            if view.learning:
                view.action = step(model, episode, message, view.reward_q12)
            else:
                view.action = best(model, episode, message)
        obey(view, view.action)
    if view.actions == ACTIONS:
        _coarsen(episode.mail.offered)


class Navigator:
    """`view` is a View. Fill in what is sensed, and then call `navigate`.

    The model's shape says what its bits and actions mean. `body` is for `motion.embody`.
    """

    def __init__(
        self, lcs: Classifiers, number: int = 0, *, learning: bool = True, **body: int
    ) -> None:
        if (lcs.bits, lcs.actions) not in ((BITS, ACTIONS), (16, 64), (20, 64), (20, 8)):
            raise ValueError(
                f"navigation needs a model with {BITS} bits and {ACTIONS} actions, 16 bits and 64, "
                f"or 20 bits and 64 or 8, not {lcs.bits} and {lcs.actions}"
            )
        self.lcs = lcs
        self.number = whole_number("number", number, 0, MAX_ROBOTS - 1)
        self.view = words(View.WORDS)
        self.view[View.from_goal] = int(lcs.bits == message_bits("goal"))
        self.view[View.actions] = lcs.actions
        self.view[View.learning] = int(learning)
        embody(self.view, **body)

    def navigate(self) -> None:
        """Leave the action and wheel speeds for these readings in `view`. Allocates nothing."""
        navigate(self.view, self.lcs.model, self.lcs.episode)
