"""What both learners share: settings, the exploring schedule, and saving.

A learner's `buffers` start with its head, which has these words in the same places for both.
"""

from . import modelfile
from .fixed import first_random, to_q15, whole_number
from .native import const, micropython, object, ptr32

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


def within(head: object, lowest: object, highest: object) -> bool:
    return all(lowest[i] <= head[i] <= highest[i] for i in range(len(head)))


def choice(name: str, value: str, options: tuple[str, str]) -> int:
    if value not in options:
        raise ValueError(f'{name} must be "{options[0]}" or "{options[1]}", not {value!r}')
    return options.index(value)


class Learner:
    KIND: int  # in a model file
    STORED: int  # how many of the buffers a model file holds
    FRACTIONS: dict[str, int]  # the head's word for each setting from 0 to 1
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
