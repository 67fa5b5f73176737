from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fieldmouse.fwnn import SELECTIONS, FuzzyQ
from fieldmouse.soccer import REWARDS
from fieldmouse_sim.soccer.leagues import LEAGUES
from fieldmouse_sim.soccer.match import Result
from fieldmouse_sim.soccer.strategies import STRATEGIES
from fieldmouse_sim.soccer.training import (
    Plan,
    best_of,
    finalists,
    follows,
    played,
    train,
    untrained,
)

from ..errors import UserError
from ..outputs import begun_otherwise, resumable
from ..sides import one_of
from ..terminal import show, tracked


def make_plan(**options: Any) -> Plan:
    """A checked plan. Options that are None keep their defaults."""
    plan = Plan(**{name: value for name, value in options.items() if value is not None})
    one_of("league", plan.league, LEAGUES)
    one_of("reward", plan.reward, REWARDS)
    one_of("selection", plan.selection, SELECTIONS)
    if not 0 <= plan.tune_rate <= 1:
        raise UserError(f"The tune rate must be from 0 to 1, not {plan.tune_rate}.")
    for opponent in plan.against:
        one_of("strategy", opponent, STRATEGIES)
    return plan


def training(net: FuzzyQ, plan: Plan) -> Iterator[Result]:
    return tracked(train(net, plan), "Training", plan.matches, played(net))


def chosen(net: FuzzyQ, plan: Plan) -> FuzzyQ:
    return best_of(tracked(finalists(net, plan), "Choosing", plan.finalists))


def train_soccer(plan: Plan, output: Path, freeze: bool, force: bool, as_json: bool) -> None:
    with resumable(output, force) as partial:
        net = FuzzyQ.load(partial) if partial.exists() else untrained(plan)
        if not follows(net, plan):
            raise begun_otherwise(partial, net.label.decode())
        for _ in training(net, plan):
            net.save(partial)
        net = chosen(net, plan)
        steps = net.steps
        if freeze:
            net.freeze()
        net.save(output)
    facts = {"model": str(output), "steps": steps, **asdict(plan)}
    show(as_json, facts, f"Wrote {output}, after {plan.matches} matches and {steps:,} decisions.")
