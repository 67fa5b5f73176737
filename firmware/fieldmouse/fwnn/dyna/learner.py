"""`FuzzyDyna`, which owns the buffers that the kernels work on."""

from collections.abc import Sequence
from typing import Any

from ... import ONE
from ...fixed import whole_number
from ...learner import REFUSED, Learner, refuse
from ...native import words
from . import shape, steps
from .structs import MAX_READING, MAX_VOTES, Episode, Input, Model


def _place(number: int) -> int:
    return Model.each_input + number * Input.WORDS


class FuzzyDyna(Learner):
    """Learns which of a few actions is best for up to eight readings, in few real steps.

    It learns what each action does, and practises on that model in between steps. Call `step` once
    for each decision, `think` when there is time to spare, and `end` or `abandon` when an episode
    is over. Call `best` to use what has been learned. None of those allocates memory. Readings and
    rewards are integers, and rewards can be of any size.

    Args:
        inputs: How many readings a state has, from 1 to 8.
        actions: How many actions there are, from 1 to 16. They are numbered from 0.
        seed: The start of the learner's random numbers.
        ranges: The lowest and highest reading of each input, as a pair of integers. By default, or
            in place of None, they are 0 and `fieldmouse.ONE` (4096), or 0 and 1 for a switch.
        angles: The numbers of the inputs, counted from 0, whose range is one whole turn.
        switches: The numbers of the inputs that are only ever off or on.
        gamma: The discount factor, which is what a reward counts for if it comes one step later.
        explore: The chance of a random action.
        memory: How many real steps it keeps, from 16 to 32,768. Each takes 4 * (inputs + 2) bytes.
        think_us: How long each step plans for, in microseconds of a Pico's time, up to a second.
            Every machine does the same work, however long that takes it.
        detect_changes: Whether to learn the actions afresh when they suddenly do something else.

    Raises:
        ValueError: A setting is out of range. Those that are fractions run from 0 to 1.
        MemoryError: The model does not fit. The message says how many bytes it needs.
    """

    KIND = 3
    PROGRESS = Model.progress
    BOUNDS = (Model.LOWEST, Model.HIGHEST)
    SHAPE = "{} inputs, {} actions and a memory of {} steps"
    FRACTIONS = {"gamma": Model.gamma_q15}

    def __init__(
        self,
        inputs: int,
        actions: int = 2,
        seed: int = 0,
        *,
        ranges: Any = None,
        angles: Sequence[int] = (),
        switches: Sequence[int] = (),
        gamma: float = 0.99,
        explore: float = 0.04,
        memory: int = 384,
        think_us: int = 6600,
        detect_changes: bool = True,
    ) -> None:
        header = words(Model.WORDS, Model.FIRST)
        self._set(header, Model.inputs, "inputs", inputs)
        self._set(header, Model.actions, "actions", actions)
        self._set(header, Model.memory, "memory", memory)
        self._set(header, Model.think_us, "think_us", think_us)
        header[Model.detects_changes] = int(bool(detect_changes))
        inputs = int(inputs)
        for number in list(angles) + list(switches):
            at = _place(whole_number("an input's number", number, 0, inputs - 1))
            header[at + Input.declared] = 1
        ranges = [None] * inputs if ranges is None else ranges
        if len(ranges) != inputs:
            raise ValueError(f"expected {inputs} ranges, not {len(ranges)}")
        for number, ends in enumerate(ranges):
            at = _place(number)
            low, high = (0, 1 if number in switches else ONE) if ends is None else ends
            self._set(header, at + Input.low, "a range's low end", low)
            header[at + Input.high] = whole_number("a range's high end", high, low + 1, MAX_READING)
            if number in angles:
                if number in switches:
                    raise ValueError(f"input {number} cannot be both an angle and a switch")
                header[at + Input.gaps], header[at + Input.wraps] = 0, MAX_VOTES
        self._allocate(header)
        self.configure(gamma=gamma)
        self.schedule(explore, explore)
        self.reseed(seed)

    def step(self, state: Sequence[int] | Any, reward: int) -> int:
        """Learn from the last action's reward, plan, and return the action to take in `state`.

        `state` has one reading for each input. One that is outside its range is clamped, unless it
        is an angle. `reward` is what the previous action earned, and is ignored at the first step
        of an episode. The action is sometimes chosen in order to explore.
        """
        action = steps.step_in(self.model, self.episode, state, reward)
        if action == REFUSED:
            refuse(state, self.inputs)
        return action

    def override(self, action: int) -> None:
        """Say that the robot took this action, and not the one that `step` has just returned.

        Use it when a safety rule or a teacher has stepped in, so that the right action is learned.
        """
        if not steps.override(self.model, self.episode, action):
            raise ValueError(f"there is no action {action}")

    def think(self) -> None:
        """Plan for a little longer, which takes a Pico about 2 ms. Call it in spare time."""
        steps.think(self.model, self.episode)

    def end(self, reward: int) -> None:
        """Finish an episode that has reached its end, and learn from its last `reward`.

        The learner takes it that nothing more can be earned. The next `step` starts a new episode.
        """
        steps.end(self.model, self.episode, reward)

    def abandon(self) -> None:
        """Leave an episode that was cut short, for example by a time limit.

        Nothing is learned from its last action. The next `step` starts a new episode.
        """
        self.episode[Episode.length] = 0

    def best(self, state: Sequence[int] | Any) -> int:
        """Return the best action known for `state`, without exploring or learning."""
        action = steps.best_in(self.model, self.episode, state)
        if action == REFUSED:
            refuse(state, self.inputs)
        return action

    def values(self, state: Sequence[int] | Any, out: Any) -> None:
        """Write each action's value in `state` to `out`, which is a list or an array("i").

        A value is the discounted sum of the rewards that are expected, in the same units. Like
        `best`, this learns nothing and allocates nothing, and can be called at any time.
        """
        if steps.best_in(self.model, self.episode, state) == REFUSED:
            refuse(state, self.inputs)
        for action in range(self.actions):
            out[action] = steps.value_of(self.model, self.episode, action)

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The lowest and highest reading of each input."""
        return list(zip(self._each(Input.low), self._each(Input.high)))

    @property
    def angles(self) -> list[int]:
        """The inputs that are angles: those that were declared, and those that it has seen wrap."""
        return [number for number, votes in enumerate(self._each(Input.wraps)) if votes > 0]

    @property
    def switches(self) -> list[int]:
        """The inputs that are switches, or that have so far been only at their ranges' ends."""
        return [number for number, gaps in enumerate(self._each(Input.gaps)) if gaps == 1]

    def _each(self, field: int) -> list[int]:
        return [int(self.model[_place(number) + field]) for number in range(self.inputs)]

    @staticmethod
    def _sizes(header: Any) -> tuple[int, int]:
        return shape.prepare(header, words(Episode.WORDS)), Episode.WORDS

    def _adopt(self, model: Any, episode: Any) -> None:
        self.model, self.episode = model, episode
        self.inputs, self.actions = int(model[Model.inputs]), int(model[Model.actions])
        shape.prepare(model, episode)

    def _inspect(self) -> str:
        return "" if steps.is_sound(self.model, self.episode) else "rules or memories"
