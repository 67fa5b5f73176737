"""Training a soccer team by either method, and scoring one."""

from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

from fieldmouse.fwnn import SELECTIONS, FuzzyQ
from fieldmouse.soccer import INPUT_SETS, REWARDS
from fieldmouse_sim.soccer.evaluation import intervals, play_matches, summarise
from fieldmouse_sim.soccer.opponents.strategies import STRATEGIES
from fieldmouse_sim.soccer.programs.names import PROGRAMS, program_of
from fieldmouse_sim.soccer.programs.python import PythonReward
from fieldmouse_sim.soccer.training.coach import ROUND_MATCHES, SELF, Coach, CoachPlan
from fieldmouse_sim.soccer.training.q_learning import (
    AveragedPlan,
    Plan,
    averaged,
    played,
    resumed,
    train,
    untrained,
)
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from fieldmouse_sim.storage.user_code import is_user_code

from ..boards.bodies import read_bodies, read_body
from ..common.errors import UserError
from ..common.names import one_of
from ..common.outputs import resumable
from ..common.terminal import tracked
from ..models.loading import league_name, read_side
from ..report.soccer_reports import Series, write_evaluation, write_training
from ..report.words import counted
from .monitoring import Monitor

Method = TypeVar("Method", Plan, CoachPlan)
AfterMatches = Callable[[int, Callable[[], FuzzyQ]], None]  # as `Monitor.after`
METHODS = {"coach": CoachPlan, "q": AveragedPlan}
CHOICES = {"league": LEAGUES, "reward": REWARDS, "inputs": INPUT_SETS, "selection": SELECTIONS}


def make_plan(method: type[Method], **options: Any) -> Method:
    """A checked plan. Options that are None keep their defaults."""
    options = {name: value for name, value in options.items() if value is not None}
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if name not in (field.name for field in fields(method)):
            raise UserError(
                f"{flag} is only for --method {'q' if method is CoachPlan else 'coach'}."
            )
        if name == "reward" and is_user_code(value):
            PythonReward(value)
        elif name in CHOICES:
            options[name] = one_of(f"choice for {flag}", value, CHOICES[name])
        elif name in ("robot", "their_robot"):
            options[name] = read_body(value)
        elif name == "against":
            known = (*STRATEGIES, *PROGRAMS, *[SELF] * (method is CoachPlan))
            options[name] = tuple(
                one if program_of(one) else one_of("strategy", one, known) for one in value
            )
        elif isinstance(value, float) and not 0 <= value <= 1:
            raise UserError(f"{flag} must be from 0 to 1, not {value}.")
    return method(**options)


def q_learned(plan: Plan, partial: Path, after: AfterMatches) -> FuzzyQ:
    net = resumed(plan, partial)
    for _ in tracked(train(net, plan), "Training", plan.matches, played(net)):
        net.save(partial)
        after(played(net), lambda: net)
    for more, _ in enumerate(tracked(averaged(net, plan), "Averaging", plan.matches), 1):
        after(plan.matches + more, lambda: net)
    return net


def _coached(plan: CoachPlan, partial: Path, after: AfterMatches) -> FuzzyQ:
    coach = Coach(plan)
    coach.resume(partial)
    for _ in tracked(coach.rounds(), "Coaching", plan.rounds, coach.done):
        coach.save(partial)
        after(min(coach.done * ROUND_MATCHES, plan.matches), coach.model)
    return coach.model()


def monitor_for(plan: Plan | CoachPlan, is_resumed: bool) -> Monitor:
    if isinstance(plan, CoachPlan):
        return Monitor(plan, Coach(plan).model(), plan.matches, is_resumed)
    return Monitor(plan, untrained(plan), 2 * plan.matches, is_resumed)


def account(plan: Plan | CoachPlan, frozen: bool) -> tuple[str, str]:
    """How the team was trained, and how the saved one comes from the last that was tested."""
    if isinstance(plan, CoachPlan):
        course = f"was coached on a computer for {counted(plan.matches, 'match')}"
        saved = "The saved team is the one at the end of the curve"
    else:
        course = f"learned from nothing by Q-learning, in {counted(2 * plan.matches, 'match')}"
        saved = "The saved team has the mean of the values over the curve's second half"
    return course, saved + ", with only each rule's best action kept" * frozen + "."


def train_soccer(
    output: Path,
    method: str = "coach",
    freeze: bool = False,
    force: bool = False,
    report: Path | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The options are the fields of the method's plan."""
    method = one_of("method", method, METHODS)
    plan = make_plan(METHODS[method], **options)
    with resumable(output, force) as partial:
        monitor = report and monitor_for(plan, partial.exists())
        after = monitor.after if monitor else lambda *_: None
        if isinstance(plan, CoachPlan):
            net = _coached(plan, partial, after)
        else:
            net = q_learned(plan, partial, after)
        steps = net.steps
        if freeze:
            net.freeze()
        net.save(output)
    if report and monitor:
        write_training(report, monitor.finish(output.name, net, *account(plan, freeze)))
    return {"model": str(output), "method": method, "steps": steps, **asdict(plan)}


def evaluate_soccer(
    team: str,
    against: str,
    matches: int = 100,
    league: str | None = None,
    seed: int = 0,
    robot: Path | None = None,
    their_robot: Path | None = None,
    report: Path | None = None,
) -> dict[str, Any]:
    ours, theirs = read_side(team), read_side(against)
    league = league_name(ours, theirs, named=league)
    bodies = read_bodies(robot, their_robot)
    results = play_matches(ours, theirs, LEAGUES[league], matches, seed, bodies=bodies)
    results = list(tracked(results, "Playing", matches))
    if report:
        series = Series(against, theirs, LEAGUES[league], seed, bodies)
        write_evaluation(report, team, ours, results, series)
    facts = {"league": league, **summarise(results)}
    return facts | {"intervals": intervals(results)} if matches > 1 else facts
