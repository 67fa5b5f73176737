"""`fieldmouse train gym:ID`."""

from typing import Annotated

import typer
from typer import Option

from ..common.outputs import prepare_report
from ..common.terminal import describe_threshold, show
from .options import Force, Json, Output, Report, Seed

EnvArgs = Annotated[
    list[str] | None,
    Option(help="NAME=VALUE, a keyword argument for a Gymnasium environment. Repeat it for more."),
]


def gym(
    context: typer.Context,
    output: Output,
    learner: Annotated[
        str | None, Option(help="dyna or q. By default q for discrete observations, else dyna.")
    ] = None,
    env_arg: EnvArgs = None,
    levels: Annotated[
        int | None,
        Option(min=2, max=16, help="How many to cut each dimension of a continuous action into."),
    ] = None,
    attempts: Annotated[
        int | None, Option(min=1, max=1000, help="Each starts from nothing.")
    ] = None,
    steps: Annotated[int | None, Option(min=100, max=10_000_000, help="Of each attempt.")] = None,
    trials: Annotated[
        int | None, Option(min=1, max=10_000, help="Episodes on which the best model is chosen.")
    ] = None,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Learn a Gymnasium task: gym:CartPole-v1. If interrupted, the same command carries on."""
    from ..models.names import are_numbers, describe_levels
    from ..training.gym import train_gym

    prepare_report(report, force)
    facts, net, threshold = train_gym(
        *(output, force, str(context.info_name).removeprefix("gym:"), env_arg, levels),
        learner=learner,
        report=report,
        attempts=attempts,
        steps=steps,
        trials=trials,
        seed=seed,
    )
    ranges = zip(facts["input_names"], facts["ranges"], strict=True)
    show(
        as_json,
        facts,
        f"Wrote {output}: a {type(net).__name__}, in {facts['heap_bytes']:,} bytes of heap.",
        *(f"  {name} runs from {low:.4g} to {high:.4g}" for name, (low, high) in ranges),
        *(
            f"  action {number} is {describe_levels(action)}"
            for number, action in enumerate(facts["actions"])
            if not are_numbers(facts["actions"])
        ),
        f"It earned {facts['trial_mean']:.5g} an episode in the trials that chose it."
        + describe_threshold(threshold),
        f"For a fair figure, type: fieldmouse evaluate {output}"
        + f" --env {context.info_name}" * (str(context.info_name).count(":") > 1),
    )
