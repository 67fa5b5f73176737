"""Testing a soccer team before, during and after its training, for a report."""

from collections.abc import Callable, Iterator, Sequence

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_sim.numerics.rng import EVALUATION, MONITORING
from fieldmouse_sim.soccer.evaluation import Side, play_matches
from fieldmouse_sim.soccer.match import Result
from fieldmouse_sim.soccer.training.coach import SELF, CoachPlan
from fieldmouse_sim.soccer.training.q_learning import Plan
from fieldmouse_sim.soccer.world.conditions import chosen_bodies
from fieldmouse_sim.soccer.world.leagues import LEAGUES

from ..common.terminal import progress, tracked
from ..models.loading import read_side
from ..report.soccer import Record
from ..report.soccer_reports import Series, Training
from ..report.teams import Team, team_of

TEST_MATCHES = 100
STAGES = 10
STAGE_MATCHES = 10
UNTRAINED = Team("untrained", "the same model before its first training match")


class Monitor:
    """Its tests are against the plan's first opponent. Training takes `matches` in all."""

    def __init__(
        self, plan: Plan | CoachPlan, untrained: FuzzyQ, matches: int, is_resumed: bool
    ) -> None:
        opponent = next((name for name in plan.against if name != SELF), "fixed")
        bodies = chosen_bodies(plan.robot, plan.their_robot)
        self._series = Series(opponent, opponent, LEAGUES[plan.league], plan.seed, bodies)
        self._untrained, self._matches, self._is_resumed = untrained, matches, is_resumed
        with progress() as bar:
            bar.add_task("Starting (the first run compiles)", total=None)
            self._stages = {0: list(self._play(untrained, STAGE_MATCHES, MONITORING))}

    def _play(self, side: Side, matches: int, stream: int) -> Iterator[Result]:
        tests = self._series
        return play_matches(
            side, tests.opponent, tests.league, matches, tests.seed, stream, tests.bodies
        )

    def after(self, matches: int, model: Callable[[], FuzzyQ]) -> None:
        """Test the model, if so many matches end a stage."""
        if matches * STAGES // self._matches > max(self._stages) * STAGES // self._matches:
            self._stages[matches] = list(self._play(model(), STAGE_MATCHES, MONITORING))

    def _record(self, team: Team, side: Side) -> Record:
        results = self._play(side, TEST_MATCHES, EVALUATION)
        return Record(team, list(tracked(results, f"Testing {team.name}", TEST_MATCHES)))

    def finish(
        self, name: str, net: FuzzyQ, course: str, how_saved: str, others: Sequence[str] = ()
    ) -> Training:
        """`others` name the teams to compare it with."""
        sides = {other: read_side(other) for other in others}
        how_saved += (
            " Training was resumed, so the stages before that are missing." * self._is_resumed
        )
        return Training(
            *(net, course, how_saved, self._series, self._stages),
            before=self._record(UNTRAINED, self._untrained),
            after=self._record(team_of(name, net), net),
            others=[self._record(team_of(other, side), side) for other, side in sides.items()],
        )
