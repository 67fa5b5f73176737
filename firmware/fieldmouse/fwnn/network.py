"""`FuzzyQ`, which owns the buffers that the kernels work on."""

from collections.abc import Sequence
from typing import Any

from ..learner import REFUSED, Learner, choice, refuse
from ..native import words
from . import conclusions, qlambda, rulebase, structs, wavelets
from .shaping import end_with, step_in
from .structs import FROZEN, SHAPED, Episode, Model, Rewards

SELECTIONS = ("value", "rule")


def _given(setting: float | None, default: float) -> Any:
    return default if setting is None else setting


class FuzzyQ(Learner):
    """Learns which of a few actions is best for a state of up to eight numbers.

    This is Q-learning over fuzzy rules. Call `step` once for each decision, and `end` or `abandon`
    when an episode is over. Call `best` to use what has been learned. None of those four allocates
    memory. States and rewards are integers, in which `fieldmouse.ONE` (4096) stands for 1.0.

    Args:
        inputs: How many numbers a state has, from 1 to 8.
        terms: How many fuzzy sets, such as low, middle and high, cover each input, from 1 to 7.
            There are terms ** inputs rules, and each takes 4 bytes for each action. By default 7
            for up to three inputs, 4 for four, and 3 for more.
        actions: How many actions there are, from 1 to 16. They are numbered from 0.
        shaping: Whether to hope for more from untried actions than the rewards have been, which
            explores in far fewer steps than acting at random. By default True, unless you give
            one of the three settings of `explore`, or `selection="rule"`.
        gamma: The discount factor, which is what a reward counts for if it comes one step later.
            By default 0.92, or 0.9 without shaping.
        rate: The learning rate of the rules' values. By default (terms / 8) ** 2 for up to four
            inputs, or (1 + inputs ** 2) / 50 without shaping.
        trace_decay: The lambda of Q(lambda). The higher it is, the more of a reward's credit goes
            to the actions before the last one. By default 0.8, or 0.7 without shaping.
        trace_steps: How many earlier steps can share that credit, from 1 to 32. By default 32 with
            up to four inputs, and half as many for each further input.
        tune_rate: The learning rate of the terms' positions and widths, or 0 to keep them fixed.
            By default (1 - gamma) ** 2 / 100.
        residual: How the terms are tuned, from 0 for the direct gradient to 1 for Baird's residual
            gradient.
        explore: The chance of a random action at first. By default the same as in the end, or 1
            without shaping.
        explore_final: The chance of a random action in the end. By default 0.02, or 0.05 without
            shaping.
        explore_steps: The number of steps over which the first chance falls to the second. By
            default 20,000.
        selection: "value" takes the action with the highest value. "rule" lets each rule choose an
            action and averages their numbers, which suits only actions that form a scale.
        seed: The start of the learner's random numbers.

    Raises:
        ValueError: A setting is out of range. Those that are fractions run from 0 to 1.
        MemoryError: The model does not fit. The message says how many bytes it needs.
    """

    KIND = 1
    PROGRESS = Model.progress
    BOUNDS = (Model.LOWEST, Model.HIGHEST)
    SHAPE = "{} inputs, {} terms and {} actions"
    FRACTIONS = {
        "gamma": Model.gamma_q15,
        "trace_decay": Model.lambda_q15,
        "rate": Model.rate_q15,
        "tune_rate": Model.tune_rate_q15,
        "residual": Model.residual_q15,
    }

    def __init__(
        self,
        inputs: int,
        terms: int | None = None,
        actions: int = 2,
        *,
        shaping: bool | None = None,
        gamma: float | None = None,
        rate: float | None = None,
        trace_decay: float | None = None,
        trace_steps: int | None = None,
        tune_rate: float | None = None,
        residual: float = 1,
        explore: float | None = None,
        explore_final: float | None = None,
        explore_steps: int | None = None,
        selection: str = "value",
        seed: int = 0,
    ) -> None:
        header = words(Model.WORDS)
        self._set(header, Model.inputs, "inputs", inputs)
        inputs = int(inputs)
        usual_terms = 7 if inputs < 4 else 4 if inputs == 4 else 3
        self._set(header, Model.terms, "terms", _given(terms, usual_terms))
        self._set(header, Model.actions, "actions", actions)
        usual_steps = 512 >> max(inputs, 4)  # as many as keep 512 rules traced
        self._set(header, Model.trace_steps, "trace_steps", _given(trace_steps, usual_steps))
        header[Model.by_rule] = choice("selection", selection, SELECTIONS)
        if shaping is None:
            shaping = (
                selection == "value" and (explore, explore_final, explore_steps) == (None,) * 3
            )
        if shaping and selection != "value":
            raise ValueError('shaping needs selection="value"')
        header[Model.form] = SHAPED if shaping else 0
        self._allocate(header)
        wavelets.spread(self.model)

        # More inputs share a step among more rules. Fewer terms let it disturb more states.
        usual_rate = (self.terms * max(inputs, 4) / 32) ** 2 if shaping else (1 + inputs**2) / 50
        discount = _given(gamma, 0.92 if shaping else 0.9)
        self.configure(
            gamma=discount,
            rate=_given(rate, min(usual_rate, 1)),
            trace_decay=_given(trace_decay, 0.8 if shaping else 0.7),
            # A tuning step is a product of two differences of values.
            tune_rate=_given(tune_rate, 0 if shaping else (1 - discount) ** 2 / 100),
            residual=residual,
        )
        final = _given(explore_final, 0.02 if shaping else 0.05)
        self.schedule(
            _given(explore, final if shaping else 1), final, _given(explore_steps, 20_000)
        )
        self.reseed(seed)

    def step(self, state: Sequence[int] | Any, reward: int) -> int:
        """Learn from the last action's reward, and return the action to take in `state`.

        `state` has one integer from 0 to ONE for each input. `reward` is what the previous action
        earned, from -4 * ONE to 4 * ONE, and is ignored at the first step of an episode. Numbers
        outside those ranges are clamped. The action is sometimes random, in order to explore.
        """
        action = step_in(self.model, self.episode, state, reward)
        if action == REFUSED:
            refuse(state, self.inputs)
        return action

    def end(self, reward: int) -> None:
        """Finish an episode that has reached its end, and learn from its last `reward`.

        The learner takes it that nothing more can be earned. The next `step` starts a new episode.
        """
        end_with(self.model, self.episode, reward)

    def abandon(self) -> None:
        """Leave an episode that was cut short, for example by a time limit.

        Nothing is learned from its last action. The next `step` starts a new episode.
        """
        qlambda.abandon(self.model, self.episode)

    def best(self, state: Sequence[int] | Any) -> int:
        """Return the best action known for `state`, without exploring or learning."""
        action = qlambda.best_in(self.model, self.episode, state)
        if action == REFUSED:
            refuse(state, self.inputs)
        return action

    def values(self, state: Sequence[int] | Any, out: Any) -> None:
        """Write each action's value in `state` to `out`, which is a list or an array("i").

        A value is the discounted sum of the rewards that are expected, in the same units. A frozen
        model has no values, so it gives each action's share of the vote, from 0 to ONE. Like
        `best`, this learns nothing and allocates nothing, and can be called at any time.
        """
        self.best(state)
        qlambda.appraise_each(self.model, self.episode)
        baseline = self._baseline_q12()
        for action in range(self.actions):
            out[action] = (int(self.episode[Episode.values_q20 + action]) >> 8) + baseline

    def partner(self) -> "FuzzyQ":
        """Return a second learner that shares this one's model, but has its own episode.

        Use one for each of several agents that act at the same time. What one learns, all know.
        """
        other = object.__new__(FuzzyQ)
        other._adopt(self.model, words(len(self.episode)))
        other.label = self.label
        return other

    def freeze(self) -> None:
        """Shrink the model to one byte a rule, by keeping only each rule's best action.

        This cannot be undone. The model learns no more, and its rules vote on the action, so it
        may choose differently than before. Partners keep the model as it was.
        """
        if self.frozen:
            return
        model, episode = self.model, self.episode  # partners go on with these
        header = words(Model.WORDS)
        header[:] = model[: Model.WORDS]
        header[Model.form], header[Model.trace_steps] = FROZEN, 1
        self._allocate(header)
        conclusions.keep_best(self.model, model, episode)

    def _baseline_q12(self) -> int:
        shaped = self.model[Model.form] == SHAPED
        return int(self.model[Rewards.baseline_q12 - Rewards.WORDS]) if shaped else 0

    @staticmethod
    def _sizes(header: Any) -> tuple[int, int]:
        inputs, terms = int(header[Model.inputs]), int(header[Model.terms])
        rules, form = terms**inputs, header[Model.form]
        table = (rules + 3) // 4 if form == FROZEN else rules * int(header[Model.actions]) + 1
        table += Rewards.WORDS if form == SHAPED else 0
        episode = structs.prepare(header, words(Episode.WORDS))
        return Model.WORDS + 2 * terms * inputs + table, episode

    def _adopt(self, model: Any, episode: Any) -> None:
        self.model, self.episode = model, episode
        self.inputs, self.terms = int(model[Model.inputs]), int(model[Model.terms])
        self.actions, self.trace_steps = int(model[Model.actions]), int(model[Model.trace_steps])
        self.selection = SELECTIONS[model[Model.by_rule]]
        self.frozen = bool(model[Model.form] == FROZEN)
        structs.prepare(model, episode)

    def _inspect(self) -> str:
        sound = conclusions.actions_exist if self.frozen else rulebase.in_range
        possible = sound(self.model, self.episode) and wavelets.in_order(self.model)
        if self.model[Model.form] == SHAPED:
            for at, word in enumerate(self.model[-Rewards.WORDS :]):
                possible = possible and Rewards.LOWEST[at] <= word <= Rewards.HIGHEST[at]
            possible = possible and not self.model[Model.by_rule]
        return "" if possible else "wavelets or values"
