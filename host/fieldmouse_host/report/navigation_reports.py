"""The reports of a navigator's evaluation or match, and of its training."""

from collections.abc import Sequence
from pathlib import Path

from fieldmouse_sim.learners.arrays import as_rules
from fieldmouse_sim.navigation.baselines import DESCRIPTIONS
from fieldmouse_sim.navigation.evaluation import UNTRAINED, Policy
from fieldmouse_sim.navigation.training import Training

from ..models.ancestry import label_facts
from . import convergence, navigation, write_report
from .markup import opening, paragraph
from .navigation import Crossings
from .words import counted, quoted


def described(pilot: Policy) -> str:
    """It follows "is"."""
    if pilot == UNTRAINED:
        return "a navigator whose rules are made at random, and never improved"
    if isinstance(pilot, str):
        return f"the built-in strategy of {DESCRIPTIONS[pilot]}"
    words = f"a navigator of {counted(len(as_rules(pilot)), 'rule')}"
    label = label_facts(pilot) or {}
    if not isinstance(episodes := label.get("episodes"), int):
        return words
    seeding = "seeding on a computer, and then " if label.get("seeded") else ""
    learning = f"{counted(episodes, 'episode')} of learning on simulated robots"
    return f"{words}, whose training was {seeding}{learning}"


def write_crossings(path: Path, crossings: Crossings, learning: bool = False) -> None:
    learned = "They learned as they went." if learning else "They neither explored nor learned."
    who = f"{quoted(crossings.name)} is {crossings.about}."
    write_report(
        path,
        crossings.headline,
        opening(
            paragraph(who, navigation.setting(crossings), learned),
            paragraph(navigation.outcome(crossings), navigation.manner(crossings)),
        ),
        navigation.results([crossings]),
        navigation.paths(crossings),
    )


def write_training(
    path: Path, training: Training, usual: Sequence[Crossings], elsewhere: Sequence[Crossings]
) -> None:
    """Each has the navigator before training, then the saved one, and then the baselines.
    `elsewhere` is of other kinds of room, and may be empty."""
    before, after, *baselines = usual
    others = (
        f"With {quoted(one.name)}, {one.about}, {one.share('arrived')} arrive." for one in baselines
    )
    summary = [
        paragraph(
            f"{quoted(after.name)} is {after.about}. It was then tested.", navigation.setting(after)
        ),
        paragraph(navigation.outcome(after), navigation.manner(after)),
        paragraph(
            f"In the same rooms, {before.share('arrived')} arrived before training.", *others
        ),
    ]
    sections, everywhere = [navigation.results(usual)], after
    if elsewhere:
        outcome = navigation.outcome(elsewhere[1])
        summary.append(paragraph("It was also tested in other kinds of room.", outcome))
        sections.append(navigation.by_kind(elsewhere))
        everywhere = after.followed_by(elsewhere[1])
    summary.append(convergence.summary(training))
    sections += [navigation.paths(everywhere), convergence.section(training)]
    write_report(path, after.headline, opening(*summary), *sections)
