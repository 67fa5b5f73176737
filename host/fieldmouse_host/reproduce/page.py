"""The report of the experiments."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fieldmouse_sim.online.held_out import HELD_OUT
from fieldmouse_sim.online.task import Task
from fieldmouse_sim.online.tasks import TASKS

from ..pages import plots
from ..report import write_report
from ..report.markup import definitions, folded, heading, opening, paragraph, table
from ..report.words import MINUS, listed, quoted
from .design import Size
from .figures import SHARES, Figure
from .jobs import EXPERIMENTS
from .online import EARLY_CHECKS, TUNE_RATE, TUNING_CHECKS
from .soccer import STAGE_STEPS
from .tables import TABLES
from .wording import JUDGED_BY, MEASURES, change, curve, estimate, pick, verdict


def _defined(measures: Sequence[str]) -> str:
    return definitions({MEASURES[name].title: MEASURES[name].definition for name in measures})


def _results(name: str, figures: list[Figure]) -> str:
    results = TABLES[name](figures)
    findings = "".join(map(paragraph, results.findings))
    return findings + table(results.table, name) + _defined(results.measures)


def _curves(
    figures: list[Figure],
    experiment: str,
    variants: Sequence[str],
    measures: Sequence[str],
    x_label: str,
    log_x: bool = False,
) -> str:
    def series(variant: str, measure: str) -> plots.Series:
        points = curve(figures, experiment, variant, measure)
        points = {at: figure for at, figure in points.items() if at or not log_x}
        ends = np.array([(figure.mean, figure.low, figure.high) for figure in points.values()])
        name = EXPERIMENTS[experiment].variants[variant].title if variants[1:] else ""
        mean, low, high = ends.T * (100 if measure in SHARES else 1)
        return plots.Series(name, list(points), mean, low, high, style="marked")

    return plots.figures(
        *(
            plots.Plot(
                title=MEASURES[measure].title + ", %" * (measure in SHARES),
                x_label=x_label,
                series=[series(variant, measure) for variant in variants],
                log_x=log_x,
            )
            for measure in measures
        )
    )


def _soccer(figures: list[Figure], size: Size) -> str:
    stages, x_label = TABLES["soccer_stages"](figures), f"stages of {STAGE_STEPS:,} decisions"
    return "".join(
        [
            heading("Soccer: fuzzy wavelet Q-learning"),
            paragraph(
                "After Duan, Li and Xu. Teams of five always play against one with fixed roles.",
                "Tests are on seeds that are never trained on, with no exploring or learning.",
            ),
            heading("Learning by stage", 3),
            paragraph(
                f"A stage is {STAGE_STEPS:,} decisions, counted over the whole team. Each seed's",
                f"team stops for {size.stage_tests} test matches after the stages that are marked.",
                *stages.findings,
            ),
            _curves(figures, "soccer", ["learned"], stages.measures, x_label, log_x=True),
            _defined(stages.measures),
            folded("The same as a table, from stage 0", table(stages.table, "soccer_stages")),
            heading("Table 1, beside the paper's", 3),
            paragraph(
                f"Each seed's team trains for {size.matches} matches, and the figures are its",
                f"means over {size.table_tests} test matches. The paper's simulator, skills",
                "and definitions are not ours, so ratios to fixed roles compare best.",
            ),
            _results("table_1", figures),
            heading("What each part is worth", 3),
            paragraph(
                f"Each variant changes one thing. Each seed trains for {size.part_matches}",
                f"matches, and each of the last {size.part_tests} is followed by a test match.",
            ),
            _results("soccer_parts", figures),
        ]
    )


def _navigation(figures: list[Figure], size: Size) -> str:
    learning, trials = (
        pick(figures, "navigation", f"seeding_{name}")["seeded"].mean
        for name in ("episodes", "trial_episodes")
    )
    measures = "arrived", "reward", "fitness"
    return "".join(
        [
            heading("Navigation: classifiers seeded by an LS-SVM"),
            paragraph(
                "After Shao, Du and Lin, who find that learning converges sooner and more steadily",
                "if a least-squares support vector machine (LS-SVM) makes the first rules. Three",
                "robots cross random rooms of every kind, and an episode is one such crossing.",
            ),
            heading("Seeded and not", 3),
            paragraph(
                f"Seeding is not free: before these curves start it has spent {learning:,.0f}",
                f"episodes on learning, and a mean of {trials:,.0f} on trials of its rules.",
            ),
            _curves(figures, "navigation", ["seeded", "unseeded"], measures, "episodes"),
            _defined(measures),
            heading("What each part is worth", 3),
            paragraph(
                f"Each variant changes one thing. After {size.episodes} episodes, each seed's best",
                f"rules cross {size.rooms} new rooms.",
            ),
            _results("navigation", figures),
            heading("Fixed point against float", 3),
            paragraph(
                "Both get the same unchanging rules, with their worths wiped, and learn those from",
                f"the same {size.episodes // 2} episodes, in which the firmware steers. This is",
                f"called credit. Then each steers in {size.rooms} new rooms.",
            ),
            _results("navigation_credit", figures),
        ]
    )


def _learners(
    figures: list[Figure], experiment: str, title: str, tasks: Sequence[type[Task]]
) -> str:
    return (
        heading(title, 3)
        + paragraph(f"They are {listed(quoted(task.name) for task in tasks)}.")
        + _curves(figures, experiment, list(EXPERIMENTS[experiment].variants), ["score"], "steps")
        + _results(experiment, figures)
    )


def _online(figures: list[Figure], size: Size) -> str:
    return "".join(
        [
            heading("Small robots: learning in one life"),
            paragraph(
                "Each learner starts from nothing, with one set of settings for all robots. It is",
                f"checked {EARLY_CHECKS} times in its first {size.early_steps:,} steps.",
            ),
            _learners(figures, "online", "Robots on which the settings were chosen", TASKS),
            _learners(figures, "online_held_out", "Robots that nothing was tuned on", HELD_OUT),
            heading("Whether tuning the wavelets pays", 3),
            paragraph(
                f"FuzzyQ is checked {TUNING_CHECKS} times in {size.life_steps:,} steps on the",
                f"first robots, with its fuzzy terms fixed, or tuned at a rate of {TUNE_RATE}.",
                "Terms are badly placed when the readings cover only a third of their range.",
            ),
            _results("tuning", figures),
        ]
    )


def _summary(figures: list[Figure]) -> list[str]:
    def final(experiment: str, variant: str, measure: str) -> str:
        return estimate(pick(figures, experiment, measure)[variant])[0]

    def by_floats(experiment: str, unit: str) -> str:
        figure = pick(figures, experiment, JUDGED_BY[experiment][1])["float"]
        mean, interval = change(figure)
        return f"{mean} {unit} ({interval}, {verdict(figure)})".replace("-", MINUS)

    untrained = estimate(curve(figures, "soccer", "learned", "won")[0])[0]
    return [
        paragraph(
            f"A soccer team that learns by the first paper's method wins {untrained} of its",
            "matches against a team with fixed roles before training, and",
            f"{final('soccer', 'learned', 'won')} afterwards. The team that comes with Fieldmouse",
            f"wins {final('soccer', 'shipped', 'won')}.",
        ),
        paragraph(
            f"Of robots that learn to cross rooms, {final('navigation', 'seeded', 'arrived')}",
            "arrive if their first rules are seeded as in the second paper, and",
            f"{final('navigation', 'unseeded', 'arrived')} if they start from nothing.",
        ),
        paragraph(
            "Early in the lives of small robots that nothing was tuned on, FuzzyDyna scores",
            f"{final('online_held_out', 'dyna', 'score')} of what is possible, FuzzyQ",
            f"{final('online_held_out', 'q', 'score')}, and the textbook method, tile coding,",
            f"{final('online_held_out', 'tiles', 'score')}.",
        ),
        paragraph(
            "Floating point in place of the firmware's fixed point changes soccer by",
            f"{by_floats('soccer_parts', 'goals a match')}, and the share of robots that arrive by",
            f"{by_floats('navigation_credit', 'points')}.",
        ),
    ]


def write_page(
    path: Path,
    figures: list[Figure],
    size: Size,
    quick: bool,
    command: str,
    versions: dict[str, str],
) -> None:
    caution = paragraph(
        "This is a quick run, with short training and few seeds. It shows that the experiments",
        "work, and only the largest effects.",
        style="caution",
    )
    method = paragraph(
        "Everything is simulated. Under each mean, and around each curve, is its 95% interval over",
        "seeds, by Student's t. A change is taken seed by seed, and is called better or worse only",
        "if its interval leaves out zero.",
        style="dim",
    )
    made_with = ", ".join(f"{name} {version}" for name, version in versions.items())
    write_report(
        path,
        "Both papers' experiments",
        opening(*_summary(figures)) + caution * quick + method,
        *(section(figures, size) for section in (_soccer, _navigation, _online)),
        heading("To repeat this"),
        paragraph(command, style="command"),
        paragraph(
            f"Seeds count up from {min(figures[0].seeds)}. {path.with_suffix('.csv').name} has",
            f"every figure, with each seed's value. Made with {made_with}.",
        ),
    )
