"""What the armv6m build costs on emulated ARM MicroPython: instructions and memory."""

import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fieldmouse import ONE
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.fwnn.rulebase import VALUE_LIMIT_Q22
from fieldmouse.lcs import CREDITS, Classifiers
from fieldmouse.lcs.pool import MEAN_VOTE_Q6
from fieldmouse.navigation import Navigator, view
from fieldmouse_host.boards.build import build_firmware
from fieldmouse_sim.copies import own_copies
from fieldmouse_sim.floats import ternary
from fieldmouse_sim.navigation import training
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import generate
from fieldmouse_sim.soccer.training import Plan, train, untrained
from instructions import count_instructions
from scripted import record_match

# The table is read back before every step, so that what makes a step costly is not learned away.
STEPS = """
from array import array
from fieldmouse.fwnn import FuzzyQ
def run(net, table, mark):
    for numbers in {states}:
        state = array("h", numbers)
        table.seek(0)
        table.readinto(net.buffers[2])
        mark()
        net.{call}
        mark()
run(FuzzyQ.load("{folder}/net.fm"), open("{folder}/table", "rb"), mark)
"""


def count_calls(firmware: Path, net: FuzzyQ, states: np.ndarray, call: str) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        net.save(Path(folder, "net.fm"))
        net.buffers[2].tofile(Path(folder, "table"))
        script = STEPS.format(folder=folder, states=states.tolist(), call=call)
        return count_instructions(firmware, script)


def worst_step(firmware: Path, selection: str) -> int:
    """The most over steps built to take every long path at once.

    All 128 rules fire, every trace is live, every knot moves, the action is an exploring one, and
    every value that is updated saturates. Each action's values are above the one's before, or
    below, whichever is the longer search.
    """
    random = np.random.default_rng(0)
    worst = 0
    for sign in (1, -1):
        net = FuzzyQ(7, 3, 5, gamma=1, trace_decay=1, rate=1, tune_rate=0.01, selection=selection)
        net.schedule(1, 1)
        slack = random.integers(1, 1 << 15, (5, 3**7)) + (np.arange(5)[:, None] << 14)
        net.buffers[2][:-1] = sign * (VALUE_LIMIT_Q22 - slack.ravel())
        states = random.choice([ONE // 4, 3 * ONE // 4], (12, 7)) + random.integers(
            -99, 99, (12, 7)
        )
        counts = count_calls(firmware, net, states, f"step(state, {sign * 4 * ONE})")
        worst = max(worst, *counts)
    return worst


CLASSIFY = """
from fieldmouse.lcs import Classifiers
def run(lcs, mark):
    for message, reward in {steps}:
        mark()
        lcs.step(message, reward)
        mark()
run(Classifiers.load("{path}"), mark)
"""


def classifier_steps(firmware: Path, lcs: Classifiers, steps: list[tuple[int, int]]) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        lcs.save(Path(folder, "lcs.fm"))
        return count_instructions(firmware, CLASSIFY.format(steps=steps, path=f"{folder}/lcs.fm"))


def usual_classifier_steps(
    firmware: Path, credit: str, seed: int = 0, rules: int = 512
) -> list[int]:
    """With 16 bits and 64 actions, after enough learning to fill the pool."""
    lcs = Classifiers(16, 64, rules, credit=credit, explore=0.2)
    random = np.random.default_rng(seed)
    messages = (random.integers(0, 1 << 16, (2, 20_000)).T).tolist()
    steps, reward = [], 0
    for first, second in messages:
        steps.append((first & second, reward))
        reward = ONE * (lcs.step(first & second, reward) & 3 == first & second & 3)
    return classifier_steps(firmware, lcs, steps[-80:])


def navigating_steps(firmware: Path, lcs: Classifiers, episodes: int = 0) -> list[int]:
    """A navigator's steps on its way across rooms, after learning in so many others."""
    pools, steps = own_copies(lcs, 3, 0), []
    for number in range(episodes + 3):
        crew = [Navigator(own) for own in pools]
        episode, seen = Episode(generate(3, number), crew, number, share=True), crew[0].view
        while episode.run(1):
            if number >= episodes and seen[view.STATUS] == view.UNDER_WAY:
                steps.append(tuple(seen[[view.MESSAGE, view.REWARD_Q12]].tolist()))
    return classifier_steps(firmware, pools[0], steps[:150])


def worst_classifier_step(firmware: Path, credit: str) -> int:
    """The most over pools in which all or most of 512 rules match, breeding is always due, and
    culling looks at as many rules as it may."""
    random, worst = np.random.default_rng(0), 0
    for offered, matching in ((1, 512), (8, 512), (63, 512), (8, 384)):
        lcs = Classifiers(16, 64, 512, credit=credit, discover_every=1, repair=0.01, explore=0.5)
        for i, care in enumerate(random.choice(1 << 16, 512, replace=False).tolist()):
            worth, error = random.integers(ONE, 9 * ONE, 2).tolist()
            lcs.add(ternary(care, 0 if i < matching else care, 16), i % offered, worth, error)
        lcs.buffers[0][MEAN_VOTE_Q6] = 1 << 28
        worst = max(worst, *classifier_steps(firmware, lcs, [(0, ONE)] * 14))
    return worst


def soccer_frames(firmware: Path, net: FuzzyQ, frames: int) -> list[int]:
    """A field player's frames from just after the kick-off, from the first byte to the reply."""
    with tempfile.TemporaryDirectory() as folder:
        script, _, _ = record_match(net, 4, 30 + frames, Path(folder))
        loop = f"for _ in range({30 + frames}):\n    mark()\n    robot.poll(0)\n    mark()"
        return count_instructions(firmware, script + loop)[30:]


@dataclass(frozen=True)
class Cost:
    """In instructions."""

    mean: int
    worst: int

    @classmethod
    def of(cls, counts: list[int], built_worst: int = 0) -> "Cost":
        return cls(round(statistics.mean(counts)), max(built_worst, *counts))


def figures(firmware: Path, seed: int) -> dict[str, Cost]:
    """Every board figure, for the build in that folder."""
    plan = Plan(matches=20, seed=seed)
    net = untrained(plan)
    list(train(net, plan))
    states = np.random.default_rng(seed).integers(0, ONE, (40, 7))
    steps = count_calls(firmware, net, states, "step(state, 100)")[8:]
    costs = {
        "FuzzyQ.step": Cost.of(steps, worst_step(firmware, "value")),
        "FuzzyQ.best": Cost.of(count_calls(firmware, net, states, "best(state)")),
        "Soccer frame": Cost.of(soccer_frames(firmware, net, 600)),
    }
    for credit in CREDITS:
        steps = usual_classifier_steps(firmware, credit, seed)
        worst = worst_classifier_step(firmware, credit)
        costs[f"Classifiers.step, {credit}"] = Cost.of(steps, worst)
    seeding = training.Training(training.Plan())
    list(seeding.seed())
    steps = navigating_steps(firmware, seeding.model())
    costs["Classifiers.step, seeded navigator"] = Cost.of(steps)
    steps = navigating_steps(firmware, training.untrained(training.Plan(seeded=False)), 150)
    costs["Classifiers.step, unseeded navigator"] = Cost.of(steps)
    return costs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        build_firmware(Path(folder))
        for name, cost in figures(Path(folder), 7001).items():
            print(f"{name:44} mean {cost.mean:9,}  worst {cost.worst:9,}")


if __name__ == "__main__":
    main()
