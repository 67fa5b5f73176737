"""The reports of a soccer match, an evaluation and a training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_sim.soccer.evaluation import Side, make_team
from fieldmouse_sim.soccer.match import Match, Result, match_seed
from fieldmouse_sim.soccer.world.body import Bodies
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import League

from ..logs.snapshot import SNAPSHOT_EVERY_FRAMES
from ..models.rules import read_rules
from . import replay, soccer, write_report
from .markup import heading, opening, paragraph
from .soccer import Record
from .teams import Team, opponents_of, paid_for, team_of
from .words import counted, percent, quoted

RULES = 10


@dataclass(frozen=True)
class Series:
    """The test matches that a report is of."""

    opponent_name: str
    opponent: Side
    league: League
    seed: int
    bodies: Bodies

    @property
    def team(self) -> Team:
        return team_of(self.opponent_name, self.opponent)

    def first_replay(self, name: str, side: Side) -> str:
        teams = make_team(side, self.league), make_team(self.opponent, self.league)
        table = Conditions(bodies=self.bodies)
        match, snapshots = Match(self.league, teams, match_seed(self.seed, 0), conditions=table), []
        while match.run(SNAPSHOT_EVERY_FRAMES):
            snapshots.append(match.snapshot())
        snapshots.append(match.snapshot())
        return replay.of_match(self.league, (name, self.opponent_name), snapshots)


def _headline(record: Record, series: Series) -> str:
    won = f"won {record.score['wins']:,} of {counted(len(record.results), 'match')}"
    return f"{record.team.name} {won} against {series.opponent_name}"


def _rules(side: Side) -> str:
    return soccer.rules(read_rules(side, RULES)) if isinstance(side, FuzzyQ) else ""


REPLAYED = paragraph("The replay is of the first test match, however it went.", style="dim")


def write_evaluation(
    path: Path, name: str, side: Side, results: Sequence[Result], series: Series
) -> None:
    record = Record(team_of(name, side), results)
    summary = (
        paragraph(
            f"{quoted(name)} is {record.team.about}.",
            f"It played {counted(len(results), 'simulated match')},",
            f"{soccer.a_side(series.league)}, against {series.team.introduced}.",
        ),
        paragraph(f"It {record.outcome}.", soccer.stronger(record)),
        paragraph(soccer.habits(record)),
    )
    write_report(
        path,
        _headline(record, series),
        opening(*summary, REPLAYED, beside=series.first_replay(name, side)),
        soccer.results([record], series.team),
        soccer.margins(record),
        soccer.actions([record]),
        _rules(side),
    )


@dataclass(frozen=True)
class Training:
    net: FuzzyQ  # as it was saved
    course: str  # how it was trained, which follows "a team"
    how_saved: str  # how the saved team comes from the one that was tested after each stage
    series: Series
    stages: Mapping[int, Sequence[Result]]  # by the matches of training before them
    before: Record
    after: Record
    others: Sequence[Record] = ()  # the first is compared with it in the summary

    def summary(self) -> list[str]:
        after, series = self.after, self.series
        return [
            paragraph(
                f"A simulated soccer team, {soccer.a_side(series.league)}, {self.course}",
                f"against {opponents_of(self.net)}.",
                f"It was then tested in {counted(len(after.results), 'new match')} against",
                f"{series.team.introduced}.",
            ),
            paragraph(
                f"Before training it {self.before.outcome}.",
                f"Afterwards it {after.outcome}.",
                soccer.improvement(after, self.before),
            ),
            paragraph(
                soccer.habits(self.before, "Untrained, its players"),
                soccer.habits(after, "Now they"),
                *(soccer.comparison(after, other) for other in self.others[:1]),
            ),
            REPLAYED,
        ]

    def replay(self) -> str:
        return self.series.first_replay(self.after.team.name, self.net)

    def details(self) -> list[str]:
        records = self.before, self.after, *self.others
        return [
            soccer.results(records, self.series.team),
            soccer.learning(self.stages, self.after, paid_for(self.net), self.how_saved),
            soccer.actions(records),
            _rules(self.net),
        ]


def write_training(path: Path, training: Training) -> None:
    summary = opening(*training.summary(), beside=training.replay())
    write_report(path, _headline(training.after, training.series), summary, *training.details())


def write_match(
    path: Path, log: Path, league: League, ours: Record, theirs: Record, place: str, unfinished: str
) -> None:
    """`place` says where it was. `unfinished` says how it ended, if that was before full time."""
    us, them, [result] = ours.team, theirs.team, ours.results
    goals, lead = f"{result.goals_for} to {result.goals_against}", result.goal_difference
    ways = ("led", "trailed", "was level") if unfinished else ("won", "lost", "drew")
    summary = (
        paragraph(
            f"This is one match, {soccer.a_side(league)}, {place}.",
            unfinished or "It was played to full time.",
            f"{quoted(us.name)} {ways[0 if lead > 0 else 1 if lead < 0 else 2]} by {goals}.",
        ),
        paragraph(*(f"{quoted(team.name)} is {team.about}." for team in (us, them))),
        paragraph(
            f"{quoted(us.name)} had the ball in the opponents' half for",
            f"{percent(result.opponent_half)} of the play, and gave away",
            f"{counted(result.penalties_conceded, 'penalty kick')}.",
            soccer.habits(ours),
        ),
    )
    write_report(
        path,
        f"{us.name} {result.goals_for}, {them.name} {result.goals_against}"
        + " (not played to full time)" * bool(unfinished),
        opening(*summary, beside=replay.of_log(log)),
        heading("Statistics"),
        paragraph("These are of this match alone. One match says little about which is stronger."),
        soccer.statistics([ours, theirs]),
        soccer.actions([ours, theirs]),
    )
