from dataclasses import asdict, replace
from pathlib import Path

from fieldmouse.soccer import Player
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_sim.copies import own_copies
from fieldmouse_sim.soccer.briefing import pitch_words
from fieldmouse_sim.soccer.evaluation import field, summarise
from fieldmouse_sim.soccer.leagues import FRAME_HZ, LEAGUES
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.training import Plan, untrained

from .. import matchplay
from ..errors import UserError
from ..fleet import Fleet
from ..report import sections, write_report
from ..sides import league_name, read_side
from ..terminal import describe_score, progress, show


def play_match(
    team: str | None,
    fleet: Fleet,
    report: Path | None,
    seed: int,
    as_json: bool,
    against: str = "fixed",
    league: str | None = None,
    minutes: float = 10,
) -> None:
    if team and fleet.on_boards:
        raise UserError("Robots on a serial port play the models that they hold. Name no team.")
    ours, theirs = read_side(team) if team else untrained(Plan()), read_side(against)
    rules = replace(LEAGUES[league_name(ours, theirs, named=league)], half_s=30 * minutes)
    if isinstance(ours, str):
        fleet.refuse_for(ours)
        nets, players = [], ours
    else:
        nets = own_copies(ours, rules.robots, seed)
        players = [Player(net, i, learning=fleet.learn) for i, net in enumerate(nets)]

    record = matchplay.Record()
    with (
        fleet.running(nets, LAYOUTS, pitch_words(rules)) as squad,
        progress() as bar,
    ):
        match = Match(rules, (None if squad else players, field(theirs, rules)), seed)
        clock = bar.add_task("Playing", total=round(60 * minutes))

        def show_clock() -> None:
            bar.update(clock, completed=match.game.referee.played_frames // FRAME_HZ)

        matchplay.play(match, record, squad, fleet.real_time, show_clock)
        show_clock()

    name = team or ("our robots" if fleet.on_boards else "an untrained team")
    result = match.result()
    score = summarise([result])
    headline = f"{name} {result.goals_for}, {against} {result.goals_against}"
    if report:
        replay = sections.replay(rules, (name, against), record.snapshots)
        write_report(report, headline, replay, sections.scores(against, {name: score}))
    facts = {
        **asdict(result),
        "frames": record.frames,
        "missed_reports": record.missed_reports,
        "wheels_sha256": record.wheels.hexdigest(),
        "models_sha256": fleet.digests(nets),
    }
    lines = [headline, describe_score(name, against, score)]
    if record.missed_reports:
        lines.append(f"{record.missed_reports} of the robots' reports were late or lost.")
    show(as_json, facts, *lines)
