"""Learning a Gymnasium task, and scoring the model."""

# ruff: noqa: E402

import ast
import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from fieldmouse_sim.learners.arrays import heap_bytes_of

from ..common.errors import UserError
from ..common.extras import need

need("gym", "gymnasium")

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.scaling import PARTS, VERSIONS, read_label
from fieldmouse_sim.gym.attempt import STAGES
from fieldmouse_sim.gym.evaluation import Net, Outcome, at_random, greedy, outcomes, summarise
from fieldmouse_sim.gym.spaces import UnfitError
from fieldmouse_sim.gym.task import Task
from fieldmouse_sim.gym.training import LEARNERS, Training, plan_for
from fieldmouse_sim.storage.checkpoints import load_model

from ..common.names import one_of
from ..common.outputs import resumable
from ..common.terminal import tracked
from ..report.gym import Test, write_evaluation, write_training

TEST_EPISODES = 100


def _value(text: str) -> Any:
    """As JSON or Python writes it, or else the text itself."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError):
            return parse(text)
    return text


def _keywords(arguments: list[str] | None) -> dict[str, Any]:
    """Each `NAME=VALUE`, as it will be when it has been stored in a label."""
    keywords = {}
    for argument in arguments or ():
        name, equals, text = argument.partition("=")
        if not (equals and name.isidentifier()):
            raise UserError(f"--env-arg takes NAME=VALUE, not {argument!r}.")
        if name in keywords:
            raise UserError(f"--env-arg gives {name} twice.")
        try:
            keywords[name] = json.loads(json.dumps(_value(text), allow_nan=False))
        except (TypeError, ValueError):
            raise UserError(f"--env-arg {argument} cannot be stored in a model as JSON.") from None
    return keywords


@contextmanager
def _opened(name: str, env_args: dict[str, Any], levels: int | None) -> Iterator[Task]:
    """What an environment prints goes to standard error, since standard output is for results."""
    if ":" in name:  # Gymnasium imports the module before it, which may be the user's own
        sys.path.append(str(Path.cwd()))
    try:
        with redirect_stdout(sys.stderr), closing(Task(name, env_args, levels)) as task:
            yield task
    except UnfitError as fault:
        raise UserError(str(fault)) from None


def _played(net: Net, task: Task, episodes: int, seed: int) -> list[Outcome]:
    return list(tracked(outcomes(greedy(net), task, episodes, seed), "Playing", episodes))


def _beside_random(name: str, net: Net, task: Task, played: list[Outcome], seed: int) -> Test:
    chance = outcomes(at_random(task, seed), task, len(played), seed)
    chance = list(tracked(chance, "Acting at random", len(played)))
    return Test(name, net, task.name, task.env_args, task.threshold, played, chance)


def train_gym(
    output: Path,
    force: bool,
    env: str,
    env_arg: list[str] | None = None,
    levels: int | None = None,
    learner: str | None = None,
    report: Path | None = None,
    **options: Any,
) -> tuple[dict[str, Any], Net, float | None]:
    """The options are the plan's fields. Returns the facts, the model and the task's threshold."""
    env_args = _keywords(env_arg)
    learner = None if learner is None else one_of("learner", learner, LEARNERS)
    with _opened(env, env_args, levels) as task, resumable(output, force) as partial:
        plan = plan_for(task, learner=learner, env_args=env_args, levels=levels, **options)
        kept = load_model(partial, lambda net: read_label(net.label).get("plan") == asdict(plan))
        training = Training(task, plan, kept)
        saved = training.attempted
        for _ in tracked(training.run(), "Training", plan.attempts * STAGES, saved * STAGES):
            if training.kept and training.attempted > saved:
                training.kept.save(partial)
                saved = training.attempted
        net = training.kept
        assert net
        net.save(output)
        if report:
            played = _played(net, task, TEST_EPISODES, plan.seed)
            test = _beside_random(output.name, net, task, played, plan.seed)
            write_training(report, test, training)
    label: Any = read_label(net.label)
    facts = {"model": str(output), **asdict(plan), "hold": label["hold"]}
    facts |= {"terms": net.terms} if isinstance(net, FuzzyQ) else {}
    facts |= {"input_names": label["input_names"], "heap_bytes": heap_bytes_of(net)}
    for key in ("ranges", "actions"):
        facts[key] = [[parts / PARTS for parts in row] for row in label[key]]
    return facts | {"trial_mean": fmean(training.scores)}, net, task.threshold


def _check_fit(model: str, net: Net, task: Task) -> None:
    label: Any = read_label(net.label)
    inputs = len(label["ranges"]) if "table" in label else net.inputs
    if (task.inputs, task.actions) != (inputs, net.actions):
        raise UserError(
            f"{model} has {inputs} inputs and {net.actions} actions, "
            f"and {task.name} has {task.inputs} and {task.actions}."
        )
    if "table" in label:
        for reading, (low, high) in zip(task.readings, label["ranges"], strict=True):
            if not (
                reading.discrete and low <= reading.low * PARTS <= reading.high * PARTS <= high
            ):
                raise UserError(
                    f"{model} knows {reading.name} as a whole number from {low // PARTS} to "
                    f"{high // PARTS}, and {task.name} has other values."
                )


def evaluate_gym(
    model: str,
    net: Net,
    seed: int = 0,
    episodes: int = TEST_EPISODES,
    env: str | None = None,
    env_arg: list[str] | None = None,
    report: Path | None = None,
) -> dict[str, Any]:
    """`model` is what messages call the network. Its own environment gets its own arguments."""
    label: Any = read_label(net.label)
    if label.get("version") not in VERSIONS:
        raise UserError(f"{model} is from a newer Fieldmouse: its input scaling cannot be read.")
    plan = label.get("plan", {})
    if not (name := env or plan.get("env")):
        raise UserError(f"{model} does not say what it was trained on. Add --env gym:ID.")
    if not env and ":" in name:
        raise UserError(
            f"{model} names an environment that imports a module, and a model file may not run "
            f"code. If you trust that module, add: --env gym:{name}"
        )
    name = name.removeprefix("gym:")
    env_args = (plan.get("env_args", {}) if name == plan.get("env") else {}) | _keywords(env_arg)
    with _opened(name, env_args, plan.get("levels")) as task:
        _check_fit(model, net, task)
        played = _played(net, task, episodes, seed)
        if report:
            write_evaluation(report, _beside_random(model, net, task, played, seed))
        return summarise((one.total for one in played), task) | {"env_args": env_args}
