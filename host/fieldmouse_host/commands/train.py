import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fieldmouse.fwnn import SELECTIONS, FuzzyQ
from fieldmouse.soccer import REWARDS
from fieldmouse_sim.soccer.leagues import LEAGUES
from fieldmouse_sim.soccer.match import Result
from fieldmouse_sim.soccer.strategies import STRATEGIES
from fieldmouse_sim.soccer.training import Plan, follows, played, train, untrained

from ..errors import UserError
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


def train_soccer(plan: Plan, output: Path, freeze: bool, force: bool, as_json: bool) -> None:
    if output.is_dir():
        raise UserError(f"{output} is a folder. Name the model file to write.")
    if output.exists() and not force:
        raise UserError(f"{output} exists. Choose another name, or replace it with --force.")
    checkpoint = output.with_name(f"{output.name}.partial")
    net = FuzzyQ.load(checkpoint) if checkpoint.exists() else untrained(plan)
    if not follows(net, plan):
        raise UserError(
            f"{checkpoint} is unfinished training with other options: {net.label.decode()}\n"
            "Repeat those to carry on, or delete it to start afresh."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        for _ in training(net, plan):
            net.save(checkpoint)
    except KeyboardInterrupt:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        raise
    steps = net.steps
    if freeze:
        net.freeze()
    net.save(output)
    checkpoint.unlink()
    facts = {"model": str(output), "steps": steps, **asdict(plan)}
    show(as_json, facts, f"Wrote {output}, after {plan.matches} matches and {steps:,} decisions.")
