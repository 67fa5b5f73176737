"""A Gymnasium environment that a learner can be given, or the reason why it cannot."""

import inspect
import math
import operator
import reprlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

import gymnasium
import numpy as np

from .spaces import UnfitError, as_action, cut_actions, read_observations

DEFAULT_EPISODE_STEPS = 1000  # or a policy that never fails would never finish a trial
RESET_RESULT = "`observation, {}`"
STEP_RESULT = "five things: `observation, reward, terminated, truncated, {}`"
NAMING = "If heater.py registers an environment of your own, name it as gym:heater:Heater-v0."
LIBRARIES = {"fieldmouse_sim", "gymnasium", "numpy", *sys.stdlib_module_names}


@contextmanager
def _noting(faults: list[str]) -> Iterator[None]:
    """So that the user hears of every fault at once."""
    try:
        yield
    except UnfitError as fault:
        faults.append(str(fault))


def _reset_faults(env: gymnasium.Env) -> list[str]:
    try:
        inspect.signature(env.unwrapped.reset).bind(seed=0, options=None)
    except TypeError:
        return [f"Define `reset(self, *, seed=None, options=None)`, returning {RESET_RESULT}."]
    return []


def _located(fault: Exception) -> str:
    """An exception in one line, with the last place that it passed outside the libraries."""
    if isinstance(fault, SyntaxError):
        return f"{fault.filename}, line {fault.lineno}: {fault.msg}"
    words = " ".join(str(fault).split())
    for frame, line in reversed(list(traceback.walk_tb(fault.__traceback__))):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in LIBRARIES:
            return f"{frame.f_code.co_filename}, line {line}: {type(fault).__name__}: {words}"
    return words


class Task:
    """Observations are flat lists of finite numbers, actions count from 0, and episodes end.

    `env_args` are the environment's keyword arguments. `levels` is how many each dimension of a
    continuous action is cut into. `steps` counts every step that has been taken.
    """

    def __init__(
        self, name: str, env_args: dict[str, Any] | None = None, levels: int | None = None
    ) -> None:
        self.name, self.env_args = name, env_args or {}
        arguments = dict(self.env_args)
        limit = arguments.pop("max_episode_steps", None)
        if limit is not None and (type(limit) is not int or limit < 1):
            raise UnfitError(f"max_episode_steps must be a whole number from 1, not {limit!r}.")
        try:
            # Gymnasium's checker and time limit would fail on a wrong result before we see it.
            env: Any = gymnasium.make(name, -1, disable_env_checker=True, **arguments)
            observations, self._action_space = env.observation_space, env.action_space
        except Exception as fault:  # the user's module has run, and may raise anything
            misnamed = ".py:" in name or isinstance(fault, gymnasium.error.NameNotFound)
            advice = f" {NAMING}" * misnamed
            raise UnfitError(f"Gymnasium cannot make {name}: {_located(fault)}{advice}") from None
        faults: list[str] = []
        self.action_values: list[tuple[float, ...]] = [()]
        with _noting(faults):
            self.action_values = cut_actions(self._action_space, levels)
        with _noting(faults):
            self._parts, self.readings = read_observations(observations, len(self.action_values))
        if faults := faults + _reset_faults(env):
            env.close()
            raise UnfitError(" ".join([f"{name} does not fit.", *faults]))
        self.inputs, self.actions = len(self.readings), len(self.action_values)
        spec = gymnasium.spec(env.unwrapped.spec.id)
        self.threshold = spec.reward_threshold
        self._episode_steps = limit or spec.max_episode_steps or DEFAULT_EPISODE_STEPS
        self._discrete = [(i, one) for i, one in enumerate(self.readings) if one.discrete]
        self._env, self.steps, self._last_step = env, 0, 0

    def _observation(self, given: Any) -> list[float]:
        numbers = []
        for part in self._parts:
            what = "observation" + "".join(f"[{key!r}]" for key in part.keys)
            try:
                member = reduce(operator.getitem, part.keys, given)
            except (LookupError, TypeError):
                raise UnfitError(f"{self.name} gave no {what}, which its space has.") from None
            numbers += self._numbers(what, member, part.size)
        for i, reading in self._discrete:
            if not reading.low <= numbers[i] <= reading.high or numbers[i] % 1:
                raise UnfitError(
                    f"{self.name} gave {numbers[i]} as {reading.name}, which its space says is a "
                    f"whole number from {reading.low:d} to {reading.high:d}."
                )
        return numbers

    def _numbers(self, what: str, given: Any, count: int) -> list[float]:
        try:
            numbers = np.ravel(given).tolist()
            finite = math.isfinite(sum(numbers))
        except (TypeError, ValueError):
            numbers, finite = [], True
        if len(numbers) != count:
            wanted = "one number" if count == 1 else f"{count} numbers"
            shown = " ".join(reprlib.repr(given).split())
            raise UnfitError(f"{self.name} gave {shown} as its {what}, which must be {wanted}.")
        if not finite:
            raise UnfitError(f"{self.name} gave a number that is not finite: {what} {numbers}.")
        return numbers

    def reset(self, seed: int) -> list[float]:
        try:
            result = self._env.reset(seed=seed)
        except Exception as fault:
            raise UnfitError(f"{self.name} failed in `reset`: {_located(fault)}") from None
        if not (isinstance(result, tuple | list) and len(result) == 2) or np.isscalar(result[1]):
            raise UnfitError(f"The `reset` of {self.name} must return {RESET_RESULT}.")
        self._last_step = self.steps + self._episode_steps
        return self._observation(result[0])

    def step(self, action: int) -> tuple[list[float], float, bool, bool]:
        """The observation and the reward, and whether the episode ended or was cut short."""
        try:
            result = self._env.step(as_action(self._action_space, self.action_values[action]))
        except Exception as fault:
            raise UnfitError(f"{self.name} failed in `step`: {_located(fault)}") from None
        if not (isinstance(result, tuple | list) and len(result) == 5):
            raise UnfitError(f"The `step` of {self.name} must return {STEP_RESULT}.")
        observation, earned, terminated, truncated, _ = result
        self.steps += 1
        return (
            self._observation(observation),
            self._number("reward", earned),
            bool(self._number("`terminated`", terminated)),
            bool(self._number("`truncated`", truncated)) or self.steps >= self._last_step,
        )

    def _number(self, what: str, given: Any) -> float:
        is_plain = isinstance(given, float | int) and math.isfinite(given)  # which is quicker
        return float(given if is_plain else self._numbers(what, given, 1)[0])

    def close(self) -> None:
        self._env.close()
