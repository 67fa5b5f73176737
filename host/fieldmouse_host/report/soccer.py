"""What soccer reports say of teams' results, actions, learning and rules."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fieldmouse_sim.numerics.confidence import mean_interval
from fieldmouse_sim.soccer.evaluation import intervals, summarise
from fieldmouse_sim.soccer.match import Result
from fieldmouse_sim.soccer.opponents import descriptions
from fieldmouse_sim.soccer.world.leagues import League

from ..models.rules import Rule
from ..pages.plots import Mark, Plot, Series, figures
from .markup import Cell, Table, definitions, heading, paragraph, share_bar, table
from .settling import settling
from .teams import Team, glossary
from .words import Form, between, capitalised, counted, listed, percent, quoted, signed

UNKNOWN = "not known"


class Measure(NamedTuple):
    title: str
    definition: str
    is_share: bool = False


MEASURES = {
    "goals_for": Measure("Goals for", ""),
    "goals_against": Measure("Goals against", ""),
    "goal_difference": Measure("Goal difference", "Goals for, less goals against."),
    "box_entries": Measure(
        "Penalty-area entries", "Times that the ball entered the opponents' penalty area."
    ),
    "penalties_conceded": Measure(
        "Penalties given away", "Awarded to the opponents, as for crowding the goal area."
    ),
    "possession": Measure(
        "Possession", "The share of play in which this team had touched the ball last.", True
    ),
    "opponent_half": Measure(
        "Ball in their half", "The share of play with the ball in the opponents' half.", True
    ),
    "action_errors": Measure(
        "Action errors",
        "The share of dribbles, passes, clearances and markings that had failed a second later. "
        "Shots are not counted.",
        True,
    ),
}


@dataclass(frozen=True)
class Record:
    """A team's results. Those that are compared come from the same matches' seeds."""

    team: Team
    results: Sequence[Result]

    @cached_property
    def score(self) -> dict[str, Any]:
        score = summarise(self.results)
        return score | {"goal_difference": score["goals_for"] - score["goals_against"]}

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return intervals(self.results) if len(self.results) > 1 else {}

    @property
    def outcome(self) -> str:
        """It follows the team's name."""
        score = self.score
        return (
            f"won {score['wins']:,}, drew {score['draws']:,} and lost {score['losses']:,}, with a "
            f"mean score of {score['goals_for']:.1f} to {score['goals_against']:.1f}"
        )


def a_side(league: League) -> str:
    return f"{ {3: 'three', 5: 'five'}.get(league.robots, league.robots) } a side"


def _lead(gaps: Sequence[float], ahead: str, behind: str, level: str) -> str:
    """One of three claims, by the 95% interval of a gap in goals a match."""
    if len(gaps) == 1:
        return "One match is too few to show a difference."
    mean, low, high = mean_interval(gaps)
    if low <= 0 <= high:
        return f"{level}: the gap is {signed(mean)} goals a match, give or take {high - mean:.1f}."
    claim = ahead if mean > 0 else behind
    return f"{claim}, by {abs(mean):.1f} goals a match, give or take {high - mean:.1f}."


def _gaps(record: Record, other: Record) -> list[float]:
    pairs = zip(record.results, other.results, strict=True)
    return [ours.goal_difference - theirs.goal_difference for ours, theirs in pairs]


def stronger(record: Record) -> str:
    return _lead(
        [result.goal_difference for result in record.results],
        "It is the stronger team",
        "It is the weaker team",
        "Neither team is clearly the stronger",
    )


def improvement(after: Record, before: Record) -> str:
    claims = "Training made it better", "Training made it worse", "Training made no clear change"
    return _lead(_gaps(after, before), *claims)


def comparison(record: Record, other: Record) -> str:
    ways = "better than", "worse than", "about as well as"
    lead = _lead(_gaps(record, other), *(f"The trained team does {how} that" for how in ways))
    return f"{other.team.introduced}, won {other.score['wins']:,}. {lead}"


def habits(record: Record, subject: str = "Its players") -> str:
    """What the team does with its time, or nothing if that is not known."""
    ranked = [pair for pair in Counter(record.score["actions"]).most_common() if pair[1] > 0]
    if not (record.team.has_skills and ranked):
        return ""
    (first, share), *others = ranked
    if not others:
        return f"{subject} only {first}."
    rest = listed(f"{skill} for {share:.0%}" for skill, share in others[:2])
    if share > 0.5:
        return f"{subject} mostly {first}, for {share:.0%} of their time, and {rest}."
    shares = listed(f"{skill} for {share:.0%}" for skill, share in ranked[:3])
    return f"{subject} mix their actions: they {shares} of their time."


def _measure(name: str, record: Record) -> Cell:
    if name == "action_errors" and not record.team.has_skills:
        return Cell(UNKNOWN)
    form: Form = "{:.1f}".format if record.intervals else "{:.0f}".format
    if MEASURES[name].is_share:
        form = percent
    elif name == "goal_difference":
        form = signed if record.intervals else lambda goals: signed(goals).removesuffix(".0")
    if not record.intervals:
        return Cell(form(record.score[name]))
    low, high = record.intervals[name]
    if name != "goal_difference":
        low, high = max(low, 0), min(high, 1 if MEASURES[name].is_share else high)
    return Cell(form(record.score[name]), between(low, high, form))


def statistics(records: Sequence[Record]) -> str:
    """A column for each team, and a row for each measure with its definition."""
    rows = []
    if records[0].intervals:
        totals = "{wins:,}, {draws:,}, {losses:,}"
        head = Cell("Won, drawn, lost", f"Of {counted(len(records[0].results), 'match')}.")
        rows.append([head, *(Cell(totals.format(**record.score)) for record in records)])
    for name, (title, definition, _) in MEASURES.items():
        rows.append([Cell(title, definition), *(_measure(name, record) for record in records)])
    return table(Table(["Measure", *(record.team.name for record in records)], rows), "statistics")


def teams(*known: Team) -> str:
    return definitions({name: f"{capitalised(about)}." for name, about in glossary(*known).items()})


def results(records: Sequence[Record], opponent: Team) -> str:
    matches = len(records[0].results)
    return (
        heading(f"Results against {quoted(opponent.name)}")
        + teams(*(record.team for record in records), opponent)
        + paragraph(
            f"{'Each' if records[1:] else 'The'} team played {counted(matches, 'simulated match')}",
            "without exploring or learning, on seeds that are never trained on.",
            "The first row has totals. The others are means for a match, with their 95% intervals."
            * (matches > 1),
        )
        + statistics(records)
    )


def margins(record: Record) -> str:
    """Every match's result, from the worst to the best."""
    ranked = sorted(result.goal_difference for result in record.results)
    ranks = range(1, len(ranked) + 1)
    plot = Plot(
        title="Goal difference of each match",
        x_label="matches, from the worst to the best",
        series=[Series("", ranks, ranked, style="dots")],
        y_range=(0, 0),
        levels=[Mark(0, "a draw")],
    )
    return figures(plot) if record.intervals else ""


def actions(records: Sequence[Record]) -> str:
    records = [record for record in records if habits(record)]
    if not records:
        return ""
    rows = []
    for skill in records[0].score["actions"]:
        about = descriptions.SKILLS.get(skill)
        shares = (record.score["actions"][skill] for record in records)
        cells = (Cell(f"{share:.0%}", drawing=share_bar(share)) for share in shares)
        rows.append([Cell(skill, f"{capitalised(about)}." if about else ""), *cells])
    return (
        heading("What the players do")
        + paragraph(
            "Every robot but the keeper chooses among these actions, and a skill then steers it.",
            "Those that are not going for the ball wait where their action will be useful.",
            "The figures are shares of the players' time.",
        )
        + table(Table(["Action", *(record.team.name for record in records)], rows), "actions")
    )


def _curve(name: str, stages: Mapping[int, Sequence[Result]], saved: Record) -> Plot:
    title, _, is_share = MEASURES[name]
    scale = 100 if is_share else 1
    points = (
        mean_interval(scale * getattr(one, name) for one in tests) for tests in stages.values()
    )
    means, lows, highs = np.transpose(list(points))
    if is_share:
        lows, highs = np.clip([lows, highs], 0, 100)
    even = 50 if is_share else 0
    return Plot(
        title=title + (", %" if is_share else ", goals a match"),
        x_label="training matches",
        series=[Series("", list(stages), means, lows, highs, style="marked")],
        y_range=(even, even),
        levels=[Mark(scale * saved.score[name], "saved team")],
    )


def learning(
    stages: Mapping[int, Sequence[Result]], saved: Record, reward: str, how_saved: str
) -> str:
    """`reward` is a sentence, and `how_saved` says how the saved team comes from the curve's."""
    goals = {at: [result.goal_difference for result in tests] for at, tests in stages.items()}
    last, low, high = mean_interval(goals[max(goals)])
    final, tests = saved.score["goal_difference"], len(goals[max(goals)])
    luck = "within" if low <= final <= high else "beyond"
    return (
        heading("Learning")
        + paragraph(
            reward,
            f"After each stage of training, the team played {counted(tests, 'test match')}.",
            "Each point is their mean, and the band is its 95% interval.",
            settling(goals, "the goal difference", signed),
        )
        + figures(*(_curve(name, stages, saved) for name in ("goal_difference", "opponent_half")))
        + paragraph(
            f"The curve ends at a goal difference of {signed(last)}, and the table has",
            f"{signed(final)} for the saved team, which is {luck} the last point's interval of",
            f"{between(low, high, signed)}.",
            how_saved,
            f"The table is also of other matches, and has {len(saved.results):,} of them.",
        )
    )


def rules(most_used: Sequence[Rule]) -> str:
    if not most_used:
        return ""
    rows = [
        [Cell(", ".join(rule.conditions)), Cell(rule.action), Cell(percent(rule.use or 0))]
        for rule in most_used
    ]
    return (
        heading("The most used rules")
        + paragraph(
            "Each decision blends every rule that fits the moment. A rule's use is its share of",
            f"that blend over one match, and these {len(rows)} have",
            f"{sum(rule.use or 0 for rule in most_used):.0%} between them.",
        )
        + table(Table(["If", "Then", "Use"], rows), "rules")
    )
