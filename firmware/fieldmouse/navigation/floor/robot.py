"""A navigator on the link that also takes goals, and answers each with its pose."""

from typing import Any

from ...layout import Bytes
from ...lcs import Classifiers
from ...link.codec import Link, unpack
from ...link.messages import WORLD
from ...link.robot import Turn, is_new
from ...link.session import Session, SessionState
from ...motors.supervisor import Supervisor
from ...native import kernel, words
from ...ticks import elapsed
from ..robot import LAYOUTS as SIMULATED_LAYOUTS
from ..robot import Robot as SimulatedRobot
from ..robot import report, steer
from ..view import Ring, View
from .alignment import Alignment
from .balance import MOST_Q12, Balance, even_out, learn_balance
from .echoes import Echoes, age, carry, listen
from .guidance import aim, choose, hold_back
from .messages import GOAL, GOAL_MARK, POSE, Goal, Pose
from .odometry import LEAST_TRIM, MOST_TRIM, Odometer, correct, roll

_SENSE_EVERY_MS = 10

LAYOUTS = {POSE: Pose.BITS, GOAL: Goal.BITS}
LAYOUTS.update(SIMULATED_LAYOUTS)


@kernel
def _is_goal(goal: Goal, link: Link, frame: Bytes) -> bool:
    """Read the WORLD just found as a Goal, and say whether it is one."""
    link.kind = GOAL
    unpack(link, frame, goal.words)
    link.kind = WORLD
    return goal.mark == GOAL_MARK


@kernel
def _listen(
    echoes: Echoes, alignment: Alignment, odometer: Odometer, view: View, ring: Ring, now_ms: int
) -> None:
    age(echoes, elapsed(now_ms, odometer.counted_ms))
    listen(echoes, alignment, Pose(odometer.words), view, ring)
    odometer.counted_ms = now_ms


@kernel
def _take_fix(echoes: Echoes, odometer: Odometer, goal: Goal) -> None:
    if odometer.fix == goal.last_fix and goal.fix != goal.last_fix:
        carry(echoes, Pose(odometer.words), goal)
        correct(odometer, goal)


class Robot(SimulatedRobot):
    """Its pose counts from where it booted, and follows the wheels whoever turns them.

    `ranges_mm` is the Ring of its sonars, if it has any.
    """

    def __init__(
        self,
        lcs: Classifiers,
        session: Session,
        supervisor: Supervisor,
        um_per_count: int,
        track_mm: int,
        ranges_mm: Any = None,
        **body: int,
    ) -> None:
        super().__init__(lcs, session, supervisor, True, track_mm, ranges_mm, **body)
        self._ring = words(Ring.WORDS) if ranges_mm is None else ranges_mm
        self._goal, self._echoes = words(Goal.WORDS), words(Echoes.WORDS)
        self._alignment, self._balance = words(Alignment.WORDS), words(Balance.WORDS)
        self._left, self._right = supervisor.wheels.counters
        self.odometer = odometer = words(Odometer.WORDS, Odometer.FIRST)
        odometer[Odometer.track_mm] = track_mm
        roll(odometer, self._left(), self._right())  # which counts as no distance yet
        odometer[Odometer.um_per_count] = um_per_count

    def parameters(self) -> tuple[Any, ...]:
        return super().parameters() + (
            ("track_trim", "per mille", LEAST_TRIM, MOST_TRIM, self.odometer, Odometer.track_trim),
            ("balance", "per 4096", -MOST_Q12, MOST_Q12, self._balance, Balance.share_q12),
        )

    def _work(self, now_ms: int) -> int:
        if elapsed(now_ms, self.odometer[Odometer.counted_ms]) >= _SENSE_EVERY_MS:
            roll(self.odometer, self._left(), self._right())
            view = self.navigator.view
            _listen(self._echoes, self._alignment, self.odometer, view, self._ring, now_ms)
        return super()._work(now_ms)

    def _respond(self) -> int:
        if not _is_goal(self._goal, self._link, self._incoming):
            return super()._respond()
        self._turn[Turn.elapsed_frames] = 0
        if self._goal[Goal.number] != self.session.number:
            return 0
        _take_fix(self._echoes, self.odometer, self._goal)
        if is_new(self._turn, self._own, self._link):
            self._go(self.navigator.view)
        if not self._own[SessionState.invited]:
            return 0
        self.session.send(POSE, self.odometer)
        return report(self._turn, self._own, self._link, self._outgoing, self._safety)

    def _go(self, view: Any) -> None:
        if aim(view, self.odometer, self._goal):
            choose(view, self._echoes, self.odometer, self.learner.model, self.learner.episode)
            hold_back(view, self._echoes, self.odometer, self._goal)
        if view[View.learning] and self._turn[Turn.elapsed_frames] == 1:
            learn_balance(self._balance, self.odometer, view)
        even_out(self._balance, self.odometer, view)
        steer(self._turn, view, self._track_mm)
