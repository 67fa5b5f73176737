"""The tables of results, each with what it shows. The report and the manual both have them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..report.markup import Cell, Table
from ..report.words import MINUS, counted, listed, quoted
from .figures import PAPER, SHARES, Figure
from .jobs import EXPERIMENTS
from .online import FEW_TERMS
from .wording import JUDGED_BY, MEASURES, change, curve, estimate, number, pick, title, verdict

TERMS = {
    "tuning_usual": "The default terms",
    "tuning_few": f"Only {FEW_TERMS} terms for each input",
    "tuning_misplaced": "Badly placed terms",
}
VERDICTS = "better", "worse", "no clear difference"


class Results(NamedTuple):
    table: Table
    measures: Sequence[str]  # that its columns have
    findings: Sequence[str]  # in sentences


def _cell(text: str, below: str = "") -> Cell:
    return Cell(text.replace("-", MINUS), below.replace("-", MINUS))


def _seeds(figure: Figure) -> str:
    return counted(len(figure.seeds), "seed")


def _variant(figure: Figure) -> Cell:
    about = EXPERIMENTS[figure.experiment].variants[figure.variant].about
    return Cell(title(figure), f"{about} {_seeds(figure)}.".strip())


def _titles(measures: Sequence[str]) -> list[str]:
    return [MEASURES[measure].title for measure in measures]


def _changes(figures: Sequence[Figure]) -> list[tuple[Cell, Cell]]:
    """Each one's change from the baseline, and its verdict under a drawing of its interval."""
    reach = max(abs(end) for figure in figures for end in figure.change or (0,)) or 1

    def cells(figure: Figure) -> tuple[Cell, Cell]:
        if not figure.change:
            return Cell(""), Cell("", "the baseline", "words wide")
        mean, low, high = (f"{50 + 47 * value / reach:.1f}%" for value in figure.change)
        drawing = (
            '<svg class="interval" aria-hidden="true"><line class="zero" x1="50%" x2="50%" '
            f'y2="100%"/><line x1="{low}" x2="{high}" y1="50%" y2="50%"/>'
            f'<circle cx="{mean}" cy="50%" r="4"/></svg>'
        )
        style = f"words wide {verdict(figure).split()[0]}"
        return _cell(*change(figure)), Cell("", verdict(figure), style, drawing)

    return list(map(cells, figures))


def _change_heads(measure: str) -> list[str]:
    return [f"Change, {'points' if measure in SHARES else 'goals'}", "Verdict"]


def soccer_stages(figures: list[Figure]) -> Results:
    measures = "goal_difference", "possession"
    columns = [curve(figures, "soccer", "learned", measure) for measure in measures]
    rows = [
        [Cell(f"{stage:,}"), *(_cell(*estimate(column[stage])) for column in columns)]
        for stage in columns[0]
    ]
    ahead = [stage for stage, figure in columns[0].items() if figure.low > 0]
    first, *_, last = (_cell(estimate(figure)[0]).text for figure in columns[0].values())
    finding = f"The goal difference goes from {first} to {last} a match. " + (
        f"The team is first clearly ahead at stage {ahead[0]:,}."
        if ahead
        else "At no stage is the team clearly ahead."
    )
    return Results(Table(["Stage", *_titles(measures)], rows), measures, [finding])


def _claim(figures: list[Figure], measure: str) -> str:
    """Whether a change from fixed roles to the learned team goes the paper's way."""
    found = pick(figures, "soccer", measure)
    theirs = PAPER["learned"][measure] / PAPER["fixed"][measure]
    gap = found["learned"].change
    assert gap
    way = 1 if gap[1] > 0 else -1 if gap[2] < 0 else 0
    outcome = "is not shown" if not way else f"is {'not ' * ((way > 0) != (theirs > 1))}reproduced"
    base = found["fixed"].mean
    ours = f"{found['learned'].mean / base:.2f} times" if base else "no multiple of"
    return (
        f"The paper's {'rise' if theirs > 1 else 'fall'} in {quoted(MEASURES[measure].title)} "
        f"{outcome}: the learned team has {ours} the figure of fixed roles, where the paper has "
        f"{theirs:.2f}."
    )


def table_1(figures: list[Figure]) -> Results:
    measures = (*PAPER["fixed"], "penalties_conceded", "goal_difference", "won")
    columns = [pick(figures, "soccer", measure) for measure in measures]
    rows = []
    for name, figure in columns[0].items():
        rows.append([_variant(figure), *(_cell(*estimate(column[name])) for column in columns)])
        if printed := PAPER.get(name):
            texts = [number(one, printed[one]) if one in printed else "" for one in measures]
            texts = [f"{title(figure).split()[0]}, in the paper", *texts]
            rows.append([Cell(text.removesuffix(".0"), style="quoted") for text in texts])
    claims = [_claim(figures, measure) for measure in PAPER["fixed"]]
    return Results(Table(["Team", *_titles(measures)], rows), measures, claims)


def comparison(experiment: str, others: Sequence[str], figures: list[Figure]) -> Results:
    measures = (JUDGED_BY[experiment][1], *others)
    columns = [pick(figures, experiment, measure) for measure in measures]
    judged = list(columns[0].values())
    rows = []
    for figure, (changed, decided) in zip(judged, _changes(judged), strict=True):
        first, *rest = (_cell(*estimate(column[figure.variant])) for column in columns)
        rows.append([_variant(figure), first, changed, decided, *rest])
    first, *rest = _titles(measures)
    heads = ["Variant", first, *_change_heads(measures[0]), *rest]
    baseline = quoted(title(columns[0][EXPERIMENTS[experiment].baseline]))
    effects = "is clearly better", "is clearly worse", "shows no clear change"
    clauses = [
        f"{effect} with {listed(names)}"
        for effect, wanted in zip(effects, VERDICTS, strict=True)
        if (names := [quoted(title(f)) for f in judged if f.change and verdict(f) == wanted])
    ]
    finding = f"Compared with {baseline}, {quoted(first)} {'. It '.join(clauses)}."
    return Results(Table(heads, rows), measures, [finding])


def tuning(figures: list[Figure]) -> Results:
    pairs = [pick(figures, experiment, "score") for experiment in TERMS]
    tuned = [pair["tuned"] for pair in pairs]
    rows = [
        [Cell(terms, _seeds(pair["tuned"])), *(_cell(*estimate(f)) for f in pair.values()), *cells]
        for terms, pair, cells in zip(TERMS.values(), pairs, _changes(tuned), strict=True)
    ]
    sentences = []
    for effect, wanted in zip(
        ("pays", "does harm", "shows no clear effect"), VERDICTS, strict=True
    ):
        if cases := [TERMS[f.experiment].lower() for f in tuned if verdict(f) == wanted]:
            sentences.append(f"Tuning {effect} with {listed(cases)}.")
    heads = ["Case", *map(title, pairs[0].values()), *_change_heads("score")]
    return Results(Table(heads, rows), ["score"], [" ".join(sentences)])


TABLES: dict[str, Callable[[list[Figure]], Results]] = {
    "soccer_stages": soccer_stages,
    "table_1": table_1,
    "soccer_parts": partial(comparison, "soccer_parts", ["won"]),
    "navigation": partial(comparison, "navigation", ["collided", "swing"]),
    "navigation_credit": partial(comparison, "navigation_credit", ["collided"]),
    "online": partial(comparison, "online", ["last_score"]),
    "online_held_out": partial(comparison, "online_held_out", ["last_score"]),
    "tuning": tuning,
}
