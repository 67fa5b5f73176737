import hashlib
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import Player
from fieldmouse_sim.soccer.briefing import pitch_words
from fieldmouse_sim.soccer.evaluation import Side, field, summarise
from fieldmouse_sim.soccer.leagues import FRAME_HZ, LEAGUES, League
from fieldmouse_sim.soccer.match import Match, Team
from fieldmouse_sim.soccer.teams import own_copies
from fieldmouse_sim.soccer.training import Plan, untrained

from .. import matchplay
from ..emulator import emulated_robots
from ..errors import UserError
from ..report import sections, write_report
from ..sides import league_name, read_side
from ..squad import Squad, open_port
from ..terminal import describe_score, progress, show

SIMULATED, EMULATED = "sim://", "arm://"


@dataclass(frozen=True)
class Fixture:
    team: str | None
    against: str
    robots: list[str]
    league: str | None
    minutes: float
    learn: bool
    real_time: bool
    seed: int

    @property
    def on_boards(self) -> bool:
        return self.robots[0] not in (SIMULATED, EMULATED)


def _check(fixture: Fixture, ours: Side, kept: list[Path]) -> None:
    if len(fixture.robots) > 1 and {SIMULATED, EMULATED} & {*fixture.robots}:
        raise UserError(f"{SIMULATED} and {EMULATED} each stand for the whole team.")
    if fixture.on_boards and (fixture.team or kept or not fixture.learn):
        raise UserError(
            "Robots on a serial port play the models that they hold, as they were set up. "
            "Leave out the team, --keep and --no-learn."
        )
    if isinstance(ours, str) and (fixture.robots != [SIMULATED] or kept):
        raise UserError(f"{ours} is built into the simulator, and has no model for a robot.")
    for path in kept:
        if path.exists():
            raise UserError(f"{path} exists. Choose another folder for --keep.")


def _field_ours(
    fixture: Fixture, ours: Side, nets: list[FuzzyQ], league: League, stack: ExitStack
) -> tuple[Team, Squad | None]:
    if isinstance(ours, str):
        return ours, None
    if fixture.robots == [SIMULATED]:
        return [Player(net, i, learning=fixture.learn) for i, net in enumerate(nets)], None
    if fixture.on_boards:
        ports = [stack.enter_context(open_port(url)) for url in fixture.robots]
    else:
        ports = stack.enter_context(emulated_robots(nets, fixture.learn))
    return None, stack.enter_context(Squad(ports, league.robots, pitch_words(league)))


def play_match(fixture: Fixture, keep: Path | None, report: Path | None, as_json: bool) -> None:
    ours = read_side(fixture.team) if fixture.team else untrained(Plan())
    theirs = read_side(fixture.against)
    league = LEAGUES[league_name(ours, theirs, named=fixture.league)]
    league = replace(league, half_s=30 * fixture.minutes)
    kept = [keep / f"robot-{number}.fm" for number in range(league.robots)] if keep else []
    _check(fixture, ours, kept)
    if report and report.suffix.lower() not in (".html", ".htm"):  # so it replaces no model
        raise UserError(f"The report's name must end in .html, and {report} does not.")
    for path in filter(None, (*kept, report)):
        path.parent.mkdir(parents=True, exist_ok=True)
    nets = []
    if isinstance(ours, FuzzyQ) and not fixture.on_boards:
        nets = own_copies(ours, league, fixture.seed)

    record = matchplay.Record()
    try:
        with ExitStack() as stack, progress() as bar:
            team, squad = _field_ours(fixture, ours, nets, league, stack)
            match = Match(league, (team, field(theirs, league)), fixture.seed)
            clock = bar.add_task("Playing", total=round(60 * fixture.minutes))

            def show_clock() -> None:
                seconds = match.game.referee.played_frames // FRAME_HZ
                bar.update(clock, completed=seconds)

            matchplay.play(match, record, squad, fixture.real_time or fixture.on_boards, show_clock)
            show_clock()
    finally:  # what was learned is kept even if the match is cut short
        for path, net in zip(kept if record.frames else [], nets, strict=False):
            net.save(path)

    name = fixture.team or ("our robots" if fixture.on_boards else "an untrained team")
    result = match.result()
    score = summarise([result])
    headline = f"{name} {result.goals_for}, {fixture.against} {result.goals_against}"
    if report:
        replay = sections.replay(league, (name, fixture.against), record.snapshots)
        write_report(report, headline, replay, sections.scores(fixture.against, {name: score}))
    facts = {
        **asdict(result),
        "frames": record.frames,
        "missed_reports": record.missed_reports,
        "wheels_sha256": record.wheels.hexdigest(),
        "models_sha256": [hashlib.sha256(b"".join(net.buffers[:3])).hexdigest() for net in nets],
    }
    lines = [headline, describe_score(name, fixture.against, score)]
    if record.missed_reports:
        lines.append(f"{record.missed_reports} of the robots' reports were late or lost.")
    show(as_json, facts, *lines)
