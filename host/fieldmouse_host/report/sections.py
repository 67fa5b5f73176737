"""The parts of a soccer report, each as HTML. Every name that passes through here is escaped."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from fieldmouse_sim.soccer.match import Result

from ..models.rules import Rule
from .plots import BLUE, as_image, new_figure

SCORE_COLUMNS = (
    ("wins", "Won", "d"),
    ("draws", "Drawn", "d"),
    ("losses", "Lost", "d"),
    ("goals_for", "Goals for", ".1f"),
    ("goals_against", "Goals against", ".1f"),
    ("box_entries", "Penalty-area entries", ".1f"),
    ("possession", "Possession", ".0%"),
    ("opponent_half", "Ball in their half", ".0%"),
    ("action_errors", "Action errors", ".0%"),
)
MATCH_COLUMNS = (
    ("goals_for", "Goals for", ".0f"),
    ("goals_against", "Goals against", ".0f"),
    ("box_entries", "Penalty-area entries", ".0f"),
    *SCORE_COLUMNS[-3:],
)


def _table(columns: Sequence[tuple[str, str, str]], teams: dict[str, dict[str, Any]]) -> str:
    head = "".join(f"<th>{title}" for _, title, _ in columns)
    rows = "".join(
        f"<tr><th>{escape(name)}" + "".join(f"<td>{score[key]:{form}}" for key, _, form in columns)
        for name, score in teams.items()
    )
    return f'<div class="wide"><table><tr><th>Team{head}{rows}</table></div>'


def scores(against: str, teams: dict[str, dict[str, Any]]) -> str:
    return (
        f"<h2>Result against {escape(against)}</h2>"
        "<p>Simulated matches on seeds that are never trained on. Figures are means for a match."
        + _table(SCORE_COLUMNS, teams)
    )


def one_match(name: str, against: str, score: dict[str, Any], account: str) -> str:
    """`account` says in plain text where it was played, and how it ended."""
    table = _table(MATCH_COLUMNS, {name: score})
    return f"<h2>Against {escape(against)}</h2><p>{escape(account)}{table}"


def learning_curves(stages: dict[int, list[Result]]) -> str:
    curves = {
        "Goal difference": lambda result: result.goal_difference,
        "Possession, %": lambda result: 100 * result.possession,
        "Ball in their half, %": lambda result: 100 * result.opponent_half,
    }
    figure = new_figure(2.8)
    for axes, (title, measure) in zip(figure.subplots(1, 3), curves.items(), strict=True):
        figures = np.array([list(map(measure, results)) for results in stages.values()])
        axes.axhline(50 if "%" in title else 0, color="0.75", linewidth=1)
        axes.plot(list(stages), figures, ".", color=BLUE, alpha=0.2)
        axes.plot(list(stages), figures.mean(axis=1), color=BLUE)
        axes.set(title=title, xlabel="training matches")
        axes.spines[["top", "right"]].set_visible(False)
    return (
        "<h2>Learning</h2><p>Test matches after each stage of training, and their mean."
        + as_image(figure, "; ".join(curves))
    )


def rules(most_used: list[Rule]) -> str:
    rows = "".join(
        f"<tr><td>{rule.use:.1%}<td class=words>{escape(', '.join(rule.conditions))}"
        f"<th>{escape(rule.action)}"
        for rule in most_used
    )
    return f"<h2>The most used rules</h2><table><tr><th>Use<th class=words>If<th>Then{rows}</table>"
