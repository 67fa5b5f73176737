"""What the learners share: settings, the exploring schedule, saving and loading."""

from typing import Any, Self

from . import ONE, modelfile
from .fixed import ONE_Q15, first_random, to_q15, whole_number
from .native import words
from .progress import MAX_STEPS, Progress

MAX_REWARD = 4 * ONE
REFUSED = -1  # in place of an action, from a kernel that was given an impossible state


def choice(name: str, value: str, options: tuple[str, str]) -> int:
    if value not in options:
        raise ValueError(f'{name} must be "{options[0]}" or "{options[1]}", not {value!r}')
    return options.index(value)


def refuse(state: Any, inputs: int) -> None:
    raise ValueError(f"expected {inputs} numbers, not {len(state)}")


class Learner:
    """The base class of `FuzzyDyna`, `FuzzyQ` and `Classifiers`.

    `label` is up to 4,096 bytes of your own, which are saved and loaded with the model.

    `model` is the words of its model file, which start with a header of shape and settings.
    `episode` is the words that it works in, which are not saved.
    """

    KIND: int  # in a model file
    PROGRESS: int  # where that part of the header starts
    FRACTIONS: dict[str, int]  # where each setting from 0 to 1 is
    BOUNDS: tuple[tuple[int, ...], tuple[int, ...]]  # the lowest and highest of each header word
    SHAPE: str  # in words, with places for the header's first three
    model: Any
    episode: Any
    label = b""

    @property
    def steps(self) -> int:
        """How many learning steps the model has taken. The count is saved with it."""
        return int(self.model[self.PROGRESS + Progress.steps])

    def settings(self) -> dict[str, float]:
        """Return the settings that run from 0 to 1, by name, rounded as they are stored.

        "explore" is the present chance of a random action, which falls as the learner steps.
        """
        model = self.model
        held = {name: int(model[place]) / ONE_Q15 for name, place in self.FRACTIONS.items()}
        held["explore"] = int(model[self.PROGRESS + Progress.explore_q29]) / (1 << 29)
        held["explore_final"] = int(model[self.PROGRESS + Progress.explore_final_q15]) / ONE_Q15
        return held

    def configure(self, **settings: float) -> None:
        """Change settings that run from 0 to 1, as in `configure(rate=0.05, gamma=0.95)`.

        The names are the constructor's. Use `schedule` to change exploration. A wrong name or
        value raises ValueError, and nothing is changed.
        """
        for name in settings:
            if name not in self.FRACTIONS:
                raise ValueError(f"{name} is not one of {', '.join(sorted(self.FRACTIONS))}")
        for name, value_q15 in [(name, to_q15(name, settings[name])) for name in settings]:
            self.model[self.FRACTIONS[name]] = value_q15

    def schedule(self, explore: float, explore_final: float = 0, explore_steps: int = 1) -> None:
        """Set how often `step` explores, which means taking a random action.

        From now on, the chance falls linearly from `explore` to `explore_final` over
        `explore_steps` steps, and then stays there. `schedule(0.1, 0.1)` keeps it at 10%, and
        `schedule(0)` turns exploration off.
        """
        first_q15 = to_q15("explore", explore)
        final_q15 = min(to_q15("explore_final", explore_final), first_q15)
        steps = whole_number("explore_steps", explore_steps, 1, MAX_STEPS)
        model, at = self.model, self.PROGRESS
        model[at + Progress.explore_q29] = first_q15 << 14
        model[at + Progress.explore_final_q15] = final_q15
        model[at + Progress.explore_fall_q29] = -((final_q15 - first_q15 << 14) // steps)

    def reseed(self, seed: int) -> None:
        """Restart the learner's random numbers. A seed gives the same ones on every machine."""
        self.model[self.PROGRESS + Progress.random] = first_random(int(seed))

    def save(self, path: Any) -> None:
        """Write the model, with its settings and its label, to the file at `path`.

        A file that is already there is replaced. An episode that is under way is not saved.
        """
        modelfile.write(path, self.KIND, self.label, self.model)

    @classmethod
    def load(cls, path: Any) -> Self:
        """Return the learner that was saved at `path`, ready to start a new episode.

        If the file is damaged, or holds another kind of model, this raises ModelError, which is a
        ValueError that says what is wrong.
        """
        lowest, highest = cls.BOUNDS
        made = object.__new__(cls)
        with open(path, "rb") as file:
            reader = modelfile.Reader(file, path, cls.KIND)
            header = words(len(lowest))
            reader.fill(header)
            possible = all(lowest[i] <= header[i] <= highest[i] for i in range(len(header)))
            if not possible or reader.word_bytes != 4 * cls._sizes(header)[0]:
                raise reader.error("is damaged: its shape or settings are impossible")
            made._allocate(header)
            made.label = reader.label
            reader.fill(memoryview(made.model)[len(header) :])
        if flaw := made._inspect():
            raise reader.error(f"is damaged: its {flaw} are impossible")
        return made

    def _set(self, header: Any, place: int, name: str, value: int) -> None:
        header[place] = whole_number(name, value, self.BOUNDS[0][place], self.BOUNDS[1][place])

    def _allocate(self, header: Any) -> None:
        sizes = self._sizes(header)
        try:
            model, episode = words(sizes[0]), words(sizes[1])  # the larger first
        except MemoryError:
            shape = self.SHAPE.format(*header[:3])
            fault = f"{shape} need {4 * sum(sizes)} bytes, which is more than is free"
            raise MemoryError(fault)  # noqa: B904 (a board cannot chain exceptions)
        model[: len(header)] = header
        self._adopt(model, episode)

    # What each learner supplies.

    @staticmethod
    def _sizes(header: Any) -> tuple[int, int]:
        """The words of the model, and of an episode."""
        raise NotImplementedError

    def _adopt(self, model: Any, episode: Any) -> None:
        """Take a model whose header is filled in, and an episode that is all zeros."""
        raise NotImplementedError

    def _inspect(self) -> str:
        """What is impossible in a model that has just been read; or else "", and it is ready."""
        raise NotImplementedError
