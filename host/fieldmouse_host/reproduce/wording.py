"""Figures as plain text."""

from collections.abc import Iterator

from ..report import soccer
from ..report.soccer import Measure
from .figures import SHARES, Figure
from .jobs import EXPERIMENTS

MEASURES = soccer.MEASURES | {
    "goal_difference": Measure("Goal difference", "Our goals less theirs, in a match."),
    "won": Measure("Won", "The share of matches that were won."),
    "arrived": Measure("Arrived", "The share of robots that reached their goals in time."),
    "collided": Measure("Collided", "The share that touched an obstacle, a wall or another robot."),
    "swing": Measure(
        "Swing",
        "How unsteady learning is: the standard deviation of the share that arrive in trials, over "
        "the second half of training.",
    ),
    "reward": Measure("Reward for a step", "The mean while learning, with exploring."),
    "fitness": Measure(
        "Fitness", "The paper's: the discounted return times the rules' mean worth."
    ),
    "score": Measure(
        "Score",
        "How well the greedy policy does on a copy of the robot, as the share of its best speed or "
        "of the time that it is where it should be. It is the mean over the robots and the checks.",
    ),
    "last_score": Measure("Last score", "The same, at the last check."),
}
# Each experiment's heading, and the measure that its variants are judged by. More is better.
JUDGED_BY = {
    "soccer": ("Soccer, against fixed roles", "goal_difference"),
    "soccer_parts": ("The parts of the soccer learner", "goal_difference"),
    "navigation": ("Navigation", "arrived"),
    "navigation_credit": ("The classifiers' arithmetic", "arrived"),
    "online": ("Learning in one life", "score"),
    "online_held_out": ("Learning in one life, on robots that nothing was tuned on", "score"),
    "tuning_usual": ("Tuning the default terms", "score"),
    "tuning_few": ("Tuning three terms", "score"),
    "tuning_misplaced": ("Tuning badly placed terms", "score"),
}


def number(measure: str, value: float, change: bool = False) -> str:
    """A share is in per cent, and a change in one is in points."""
    sign = "+" if change or measure == "goal_difference" else ""
    text = f"{value * (100 if measure in SHARES else 1):{sign}z.1f}"
    return text + "%" * (measure in SHARES and not change)


def estimate(figure: Figure) -> tuple[str, str]:
    """The mean, and its interval."""
    mean, low, high = (number(figure.measure, n) for n in (figure.mean, figure.low, figure.high))
    return mean, f"{low.rstrip('%')} to {high}"


def change(figure: Figure) -> tuple[str, str]:
    assert figure.change
    mean, low, high = (number(figure.measure, value, change=True) for value in figure.change)
    return mean, f"{low} to {high}"


def verdict(figure: Figure) -> str:
    assert figure.change
    _, low, high = figure.change
    return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


def title(figure: Figure) -> str:
    return EXPERIMENTS[figure.experiment].variants[figure.variant].title


def pick(figures: list[Figure], experiment: str, measure: str) -> dict[str, Figure]:
    """The final figure of each variant."""
    wanted = experiment, measure, None
    return {f.variant: f for f in figures if (f.experiment, f.measure, f.stage) == wanted}


def curve(figures: list[Figure], experiment: str, variant: str, measure: str) -> dict[int, Figure]:
    """By stage."""
    wanted = experiment, variant, measure
    own = (f for f in figures if (f.experiment, f.variant, f.measure) == wanted)
    return {figure.stage: figure for figure in own if figure.stage is not None}


def findings(figures: list[Figure]) -> Iterator[str]:
    for experiment, (heading, measure) in JUDGED_BY.items():
        yield f"{heading}: {MEASURES[measure].title.lower()}, with 95% intervals"
        for figure in pick(figures, experiment, measure).values():
            mean, interval = estimate(figure)
            judged = verdict(figure) if figure.change else "the baseline"
            yield f"  {title(figure):42} {mean:>6} {f'({interval})':17} {judged}"
