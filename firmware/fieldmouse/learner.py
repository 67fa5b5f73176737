"""What both learners share: settings, the exploring schedule, saving and loading.

A learner's `buffers` start with its head, which has these words in the same places for both.
"""

from . import modelfile
from .fixed import first_random, to_q15, whole_number
from .native import const, micropython, object, ptr32, words

EXPLORE_FINAL_Q15 = const(11)
EXPLORE_Q29 = const(12)
EXPLORE_FALL_Q29 = const(13)  # by each step
STEPS = const(14)
RANDOM = const(15)

MAX_STEPS = const(0x3FFFFFFF)
# The bounds of those five words, for checking a file.
LOWEST = (0, 0, 0, 0, 1)
HIGHEST = (1 << 15, 1 << 29, 1 << 29, MAX_STEPS, MAX_STEPS)


@micropython.viper
def count_step(head: ptr32) -> object:
    if head[STEPS] < MAX_STEPS:
        head[STEPS] = head[STEPS] + 1
    head[EXPLORE_Q29] = head[EXPLORE_Q29] - head[EXPLORE_FALL_Q29]
    if head[EXPLORE_Q29] < head[EXPLORE_FINAL_Q15] << 14:
        head[EXPLORE_Q29] = head[EXPLORE_FINAL_Q15] << 14


def choice(name: str, value: str, options: tuple[str, str]) -> int:
    if value not in options:
        raise ValueError(f'{name} must be "{options[0]}" or "{options[1]}", not {value!r}')
    return options.index(value)


class Learner:
    KIND: int  # in a model file
    STORED: int  # how many of the buffers a model file holds
    FRACTIONS: dict[str, int]  # the head's word for each setting from 0 to 1
    BOUNDS: tuple[tuple[int, ...], tuple[int, ...]]  # the lowest and highest of each head word
    SHAPE: str  # in words, with places for the head's first three
    buffers: object
    label: bytes

    @property
    def steps(self) -> int:
        return int(self.buffers[0][STEPS])

    def settings(self) -> dict[str, float]:
        """The settings as they are held, and the present chance of exploring."""
        head = self.buffers[0]
        held = {name: int(head[place]) / (1 << 15) for name, place in self.FRACTIONS.items()}
        held["explore"] = int(head[EXPLORE_Q29]) / (1 << 29)
        held["explore_final"] = int(head[EXPLORE_FINAL_Q15]) / (1 << 15)
        return held

    def configure(self, **settings: float) -> None:
        """Change any of the settings that run from 0 to 1, other than exploring."""
        for name in settings:
            if name not in self.FRACTIONS:
                raise ValueError(f"{name} is not one of {', '.join(sorted(self.FRACTIONS))}")
        for name, value_q15 in [(name, to_q15(name, settings[name])) for name in settings]:
            self.buffers[0][self.FRACTIONS[name]] = value_q15

    def schedule(self, explore: float, explore_final: float = 0, explore_steps: int = 1) -> None:
        """Explore by a chance that falls evenly from `explore` to `explore_final`, and stays."""
        first_q15 = to_q15("explore", explore)
        final_q15 = min(to_q15("explore_final", explore_final), first_q15)
        steps = whole_number("explore_steps", explore_steps, 1, MAX_STEPS)
        head = self.buffers[0]
        head[EXPLORE_Q29] = first_q15 << 14
        head[EXPLORE_FINAL_Q15] = final_q15
        head[EXPLORE_FALL_Q29] = -((final_q15 - first_q15 << 14) // steps)

    def reseed(self, seed: int) -> None:
        self.buffers[0][RANDOM] = first_random(int(seed))

    def save(self, path: object) -> None:
        """Write the model and its label. An episode under way is not part of it."""
        modelfile.write(path, self.KIND, self.label, self.buffers[: self.STORED])

    @classmethod
    def load(cls, path: object):  # noqa: ANN206 (a board has no `Self`)
        """Read a model. Raises ModelError, a ValueError, saying what is wrong with a bad file."""
        lowest, highest = cls.BOUNDS
        with open(path, "rb") as file:
            reader = modelfile.Reader(file, path, cls.KIND)
            head = words(len(lowest))
            reader.fill(head)
            possible = all(lowest[i] <= head[i] <= highest[i] for i in range(len(head)))
            if not possible or reader.word_bytes != 4 * sum(
                cls._sizes(head)[: cls.STORED - 1], len(head)
            ):
                raise reader.error("is damaged: its shape or settings are impossible")
            made = cls(1, 1, 2)  # the least of either kind  # pyright: ignore[reportCallIssue]
            made._adopt(cls._allocate(head), reader.label)
            for buffer in made.buffers[1 : cls.STORED]:
                reader.fill(buffer)
        if flaw := made._inspect():
            raise reader.error(f"is damaged: its {flaw} are impossible")
        return made

    @classmethod
    def _allocate(cls, head: object) -> object:
        sizes = cls._sizes(head)
        try:
            largest = words(sizes[cls.STORED - 2])  # first, while the heap is least broken up
            before, after = sizes[: cls.STORED - 2], sizes[cls.STORED - 1 :]
            return (head,) + tuple(map(words, before)) + (largest,) + tuple(map(words, after))
        except MemoryError:
            needed = 4 * (len(head) + sum(sizes))
        shape = cls.SHAPE.format(*head[:3])
        raise MemoryError(f"{shape} need {needed} bytes, which is more than is free")

    # What each learner supplies.

    @staticmethod
    def _sizes(head: object) -> tuple[int, ...]:
        """The length of each buffer after the head. The last one that is stored is the largest."""
        raise NotImplementedError

    def _adopt(self, buffers: object, label: bytes) -> None:
        raise NotImplementedError

    def _inspect(self) -> str:
        """What is impossible in a model that has just been read; or else "", and it is ready."""
        raise NotImplementedError
