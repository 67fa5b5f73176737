"""A navigator on the link, which sends it its own readings and the rules that others offer."""

from typing import Any

from ..fixed import clamp
from ..layout import Bytes, Words, word
from ..lcs import Classifiers
from ..lcs.sharing import receive
from ..lcs.structs import Episode, Mail, Model, SharedRule
from ..link.codec import Link, unpack
from ..link.messages import ARM, OFFER, REPORT, RULE, WORLD, Report
from ..link.robot import LinkedRobot, Turn, gauge_battery, is_new
from ..link.session import Session, SessionState, answer
from ..motors.supervisor import Safety, Supervisor
from ..native import kernel, words
from .course import ACTIONS
from .motion import TRACK_MM
from .navigator import COARSE_BITS, Navigator, navigate
from .view import MAX_ROBOTS, SONARS, Ring, Sensed, View

# The symbols of a longer condition travel below a coarser worth and error.
_MESSAGE_BITS = 20
_MORE_BITS = 9
_MOST_MM_S = Report.HIGHEST[Report.left_mm_s]


class PassedRule(SharedRule):
    sender = word(0, MAX_ROBOTS - 1, "The robot that offered it")


LAYOUTS = {
    ARM: (),
    WORLD: Sensed.BITS,
    REPORT: Report.BITS,
    OFFER: (_MESSAGE_BITS, _MESSAGE_BITS) + SharedRule.BITS[SharedRule.action :],
    RULE: (_MESSAGE_BITS, _MESSAGE_BITS) + PassedRule.BITS[SharedRule.action :],
}


@kernel
def _queue_rule(
    rule: PassedRule, own: SessionState, link: Link, frame: Bytes, model: Model, episode: Episode
) -> None:
    unpack(link, frame, rule.words)
    if model.message_bits > _MESSAGE_BITS:
        rule.care |= (rule.worth_q12 & (1 << _MORE_BITS) - 1) << _MESSAGE_BITS
        rule.value |= (rule.error_q12 & (1 << _MORE_BITS) - 1) << _MESSAGE_BITS
        rule.worth_q12 = rule.worth_q12 >> _MORE_BITS << COARSE_BITS
        rule.error_q12 = rule.error_q12 >> _MORE_BITS << COARSE_BITS
    if rule.sender != own.number:
        receive(model, episode, SharedRule(rule.words))


@kernel
def _copy_offer(rule: SharedRule, model: Model, episode: Episode) -> None:
    for i in range(SharedRule.WORDS):
        rule.words[i] = episode.mail.offered.words[i]
    if model.message_bits > _MESSAGE_BITS:
        rule.worth_q12 = rule.worth_q12 >> COARSE_BITS << _MORE_BITS | rule.care >> _MESSAGE_BITS
        rule.error_q12 = rule.error_q12 >> COARSE_BITS << _MORE_BITS | rule.value >> _MESSAGE_BITS
        rule.care &= (1 << _MESSAGE_BITS) - 1
        rule.value &= (1 << _MESSAGE_BITS) - 1


@kernel
def _heed(view: View, ranges_mm: Words) -> None:
    for k in range(SONARS):
        view.ranges_mm[k] = min(view.ranges_mm[k], ranges_mm[k])


@kernel
def steer(turn: Turn, view: View, track_mm: int) -> None:
    """The navigator's wheel speeds are for a track of TRACK_MM."""
    rim_mm_s = (view.right_mm_s - view.left_mm_s) >> 1
    speed_mm_s = view.left_mm_s + rim_mm_s
    rim_mm_s = rim_mm_s * track_mm // TRACK_MM  # under 2**22
    turn.action = view.action
    turn.left_mm_s = clamp(speed_mm_s - rim_mm_s, -_MOST_MM_S, _MOST_MM_S)
    turn.right_mm_s = clamp(speed_mm_s + rim_mm_s, -_MOST_MM_S, _MOST_MM_S)


@kernel
def report(turn: Turn, own: SessionState, link: Link, frame: Bytes, safety: Safety) -> int:
    gauge_battery(turn, safety)
    return answer(own, link, frame, REPORT, turn.words)


class Robot(LinkedRobot):
    """`ranges_mm`, if any, is what its own sonars measure. It heeds the nearer of those and the
    host's. `body` is for `motion.embody`."""

    def __init__(
        self,
        lcs: Classifiers,
        session: Session,
        supervisor: Supervisor,
        learning: bool = True,
        track_mm: int = TRACK_MM,
        ranges_mm: Any = None,
        **body: int,
    ) -> None:
        super().__init__(lcs, session, supervisor)
        if ranges_mm is not None and lcs.actions == ACTIONS:  # the paper's lead with either end
            body["fitted"] = int(ranges_mm[Ring.fitted])
        self.navigator = Navigator(lcs, session.number, learning=learning, **body)
        self._track_mm = track_mm
        self._ranges_mm = ranges_mm
        self._offers = lcs.episode[Episode.mail + Mail.offers]  # that have been sent
        self._rule = words(PassedRule.WORDS)

    def parameters(self) -> tuple[Any, ...]:
        return (("learning", "", 0, 1, self.navigator.view, View.learning),)

    def exercise(self, number: int) -> None:
        """A step of learning on a made-up message, for timing."""
        self.learner.step(number * 1597 & 4095, number)

    def _take(self, kind: int) -> None:
        if kind == RULE:
            lcs = self.learner
            _queue_rule(self._rule, self._own, self._link, self._incoming, lcs.model, lcs.episode)

    def _respond(self) -> int:
        self._turn[Turn.elapsed_frames] = 0
        unpack(self._link, self._incoming, self.navigator.view)
        if self.navigator.view[View.number] != self.session.number:
            return 0
        if is_new(self._turn, self._own, self._link):
            self._navigate(self.navigator.view)
        if not self._own[SessionState.invited]:
            return 0
        self._offer(self.learner.episode)
        return report(self._turn, self._own, self._link, self._outgoing, self._safety)

    def _navigate(self, view: Any) -> None:
        if self._turn[Turn.elapsed_frames] > 1:  # what has happened is not all its action's doing
            self.learner.abandon()
        if self._ranges_mm is not None:
            _heed(view, self._ranges_mm)
        navigate(view, self.learner.model, self.learner.episode)
        steer(self._turn, view, self._track_mm)

    def _offer(self, episode: Any) -> None:
        if episode[Episode.mail + Mail.offers] != self._offers:
            self._offers = episode[Episode.mail + Mail.offers]
            _copy_offer(self._rule, self.learner.model, episode)
            self.session.send(OFFER, self._rule)
