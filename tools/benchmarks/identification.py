"""How nearly `identify` finds the figures of simulated robots, and how far it keeps from walls."""

from dataclasses import replace

import numpy as np

from fieldmouse_sim.soccer.world.contacts import ROBOT_REACH_M

from .harness.hidden_robot import HiddenRobot, random_setup
from .tables import head, row

FIRST_SEED, ROBOTS = 8000, 50


def report(first_seed: str | int = FIRST_SEED, robots: str | int = ROBOTS) -> None:
    seeds = range(int(first_seed), int(first_seed) + int(robots))
    for encoders in ((), (1, 1)):
        errors: dict[str, list[float]] = {}
        clearances_m, seconds = [], []
        for seed in seeds:
            robot = HiddenRobot(replace(random_setup(seed), encoders=encoders), seed)
            measured = robot.measured()
            for name, value in (measured.figures | measured.uncontrolled).items():
                errors.setdefault(name, []).append(value / robot.setup.figures[name] - 1)
            clearances_m.append(robot.least_clearance_m - ROBOT_REACH_M)
            seconds.append(robot.now_s)
        print(f"\n{len(seconds)} robots {'with' if encoders else 'without'} encoders took at most")
        print(f"{max(seconds):.0f} s, and kept {1000 * min(clearances_m):.0f} mm from the walls.\n")
        head("Figure", "Mean error", "Median size", "Worst", "Within 10%")
        for name, own in errors.items():
            sizes = np.abs(own)
            shares = f"{np.mean(own):+.1%}", f"{np.median(sizes):.1%}", f"{sizes.max():.1%}"
            row(f"`{name}`", *shares, sum(sizes <= 0.1))
