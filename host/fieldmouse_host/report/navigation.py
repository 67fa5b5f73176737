"""The parts of a navigation report."""

import math
from collections.abc import Sequence

import numpy as np

from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.training import Stage

from .plots import BLUE, as_image, new_figure

ENDINGS = {"arrived": "o", "collided": "x", "out of time": "s"}


def paths(crossings: Sequence[tuple[Episode, np.ndarray]]) -> str:
    """Each finished episode with its track: x and y by step and robot."""
    from matplotlib.patches import Circle, Rectangle

    columns = min(len(crossings), 3)
    rows = math.ceil(len(crossings) / columns)
    figure = new_figure(rows * min(10 / columns, 6))
    for place, (episode, track) in enumerate(crossings, 1):
        axes = figure.add_subplot(rows, columns, place, aspect=1)
        axes.set(xlim=(0, episode.map.size[0]), ylim=(0, episode.map.size[1]))
        for shape in episode.map.obstacles:
            degrees, centre = math.degrees(math.atan2(shape.sin, shape.cos)), (shape.x, shape.y)
            corner = shape.x - shape.half, shape.y - shape.half_width
            sides = 2 * shape.half, 2 * shape.half_width
            box = Rectangle(corner, *sides, angle=degrees, rotation_point="center", color="0.6")
            axes.add_patch(box if shape.half else Circle(centre, shape.radius, color="0.6"))
        for robot, trip in enumerate(episode.trips()):
            colour = f"C{robot % 10}"
            axes.plot(*track[:, robot].T, color=colour, marker=ENDINGS[trip.status], markevery=[-1])
            axes.add_patch(Circle(track[0, robot], episode.body.radius_m, color=colour, fill=False))
            axes.plot(*episode.map.goals[robot], "*", color=colour, markersize=13, alpha=0.5)
    return (
        "<h2>Paths</h2><p>In metres, from a ring to a star. A dot has arrived, a cross has "
        f"collided, and a square ran out of time.{as_image(figure, 'The paths of the robots')}"
    )


def convergence(stages: Sequence[Stage]) -> str:
    curves = {
        "Arrived in trials, %": [100 * stage.arrived for stage in stages],
        "Reward for a step": [stage.reward for stage in stages],
        "Fitness": [stage.fitness if stage.reward is not None else None for stage in stages],
    }
    figure = new_figure(2.8)
    for axes, (title, values) in zip(figure.subplots(1, 3), curves.items(), strict=True):
        axes.plot([stage.episodes for stage in stages], np.array(values, float), ".-", color=BLUE)
        axes.set(title=title, xlabel="on-robot episodes")
        axes.spines[["top", "right"]].set_visible(False)
    return f"<h2>Convergence</h2>{as_image(figure, '; '.join(curves))}"
