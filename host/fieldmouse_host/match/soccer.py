"""One soccer match, from setting it up to its result, its log and its report."""

import sys
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from fieldmouse.soccer import Player, scene
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.soccer.evaluation import make_team, summarise
from fieldmouse_sim.soccer.match import Match, Result
from fieldmouse_sim.soccer.team_view import pitch_words, player_options
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import FRAME_HZ, LEAGUES

from ..boards.bodies import read_bodies
from ..common.errors import UserError
from ..common.outputs import check_ending
from ..common.terminal import describe_play, progress
from ..link.stopping import Stopped, StopWatch
from ..live.page import LivePage
from ..logs.outcome import ending
from ..logs.snapshot import Setup
from ..logs.writer import LOG_FOLDER, MatchLog, new_log_path
from ..models import shipped
from ..models.loading import league_name, read_side
from ..report.soccer import Record
from ..report.soccer_reports import write_match
from ..report.teams import Team, team_of
from . import loop
from .control import MatchControl
from .deployment import BOARD, SIMULATED, Deployment
from .review import Review
from .settings import MatchSettings


@dataclass(frozen=True)
class MatchOutputs:
    log: Path | None = None
    live: bool | None = None  # by default, if vision is live
    port: int = 0
    browser: bool = True


def play_match(
    team: str | None,
    deployment: Deployment,
    settings: MatchSettings,
    outputs: MatchOutputs,
    report: Path | None,
    seed: int,
    announce: Callable[..., None],
    against: str | None = None,
    league: str | None = None,
    minutes: float | None = None,
    robot: Path | None = None,
    their_robot: Path | None = None,
) -> None:
    """`announce` is given the facts, and then lines of text, before the report is written."""
    if minutes and settings.referee:
        raise UserError("The league's referee keeps the time. Leave out --minutes.")
    minutes = minutes or 10
    opponents = against or settings.usual_opponents
    if their_robot and not (opponents or settings.is_ours):
        raise UserError("--their-robot is for opponents that we run, in a simulator.")
    bodies = read_bodies(robot, their_robot, settings.usual_body)
    theirs = [read_side(opponents)] if opponents else []
    league = league or settings.league
    ours = read_side(team or shipped.PREFIX + league_name(*theirs, named=league))
    named = league_name(ours, *theirs, named=league)
    rules = replace(LEAGUES[named], half_s=30 * minutes)
    kinds = deployment.kinds(rules.robots)
    if team and set(kinds) == {BOARD}:
        raise UserError("Robots on a serial port play the models that they hold. Name no team.")
    settings.check(rules, deployment.on_boards, against)
    if deployment.on_picos and settings.is_live:
        raise UserError("Emulated Picos cannot keep up with live vision. Use arm:// robots.")
    deployment = replace(
        deployment,
        motors=deployment.motors or settings.is_table,
        named_model=bool(team),
        options=player_options(bodies[0]),
    )
    log_path = outputs.log or new_log_path(LOG_FOLDER)
    check_ending(log_path, ".mcap")
    if settings.is_live and not deployment.keep and deployment.learn and not isinstance(ours, str):
        deployment = replace(deployment, keep=log_path.with_name(f"{log_path.stem}-models"))
    if isinstance(ours, str):
        deployment.refuse_for(ours)
        nets, players = [], ours
    else:
        nets = independent_copies(ours, rules.robots, seed)
        players = [
            Player(net, i, learning=deployment.learn) if kinds[i] == SIMULATED else None
            for i, net in enumerate(nets)
        ]
    rivals = make_team(theirs[0], rules) if theirs else None
    name = team or (
        "our robots" if deployment.on_boards or deployment.on_picos else "the shipped team"
    )
    against = opponents or "the opponents"
    setup = Setup(rules, **dict(zip(settings.colours, (name, against), strict=True)))
    live = settings.is_live if outputs.live is None else outputs.live

    record, stop_watch = loop.MatchRecord(), StopWatch()
    with ExitStack() as after_play, ExitStack() as stack:
        page = None
        if live:
            page = after_play.enter_context(LivePage(setup, outputs.port, not settings.referee))
        team_link = stack.enter_context(
            deployment.running(nets, LAYOUTS, pitch_words(rules), named)
        )
        here = rivals if settings.is_direct or settings.bodies else None
        match = Match(
            rules,
            (players, here),
            seed,
            conditions=Conditions(bodies=bodies),
            swapped=settings.swapped,
        )
        show = page and page.show_camera
        source, referee = stack.enter_context(settings.opened(match, rivals, seed, show))
        control = MatchControl(source, referee, settings.colours, page and page.commands)
        if not outputs.log and log_path.exists():  # another match took it while this one waited
            log_path = new_log_path(LOG_FOLDER)
        log = (after_play if page else stack).enter_context(MatchLog(log_path, setup))
        print(f"Recording to {log.path}", file=sys.stderr)
        if page:
            print(f"Watch and control the match at {page.url}", file=sys.stderr)
            if outputs.browser:
                webbrowser.open(page.url)
        bar = stack.enter_context(progress())
        clock = bar.add_task("Playing", total=None if settings.referee else round(60 * minutes))

        def each_second() -> None:
            if stop_watch.asked():  # a link notices sooner, but there may be none
                raise Stopped
            seconds = match.game.referee.played_frames // FRAME_HZ
            bar.update(clock, completed=seconds, description=control.notice or "Playing")

        subscribers = [log.write]
        if page:
            subscribers.append(page.publish)
            review = after_play.enter_context(Review(page, control, record, log.write))
            stack.callback(review.begin)  # before the models are pulled, which takes a while
        real_time, model = deployment.real_time or live, None if isinstance(ours, str) else ours
        try:
            loop.play(match, record, team_link, real_time, each_second, control, subscribers, model)
        except KeyboardInterrupt:
            if not settings.ends_by_hand:
                raise
        each_second()

    goals_for, goals_against = control.goals
    result = replace(match.result(), goals_for=goals_for, goals_against=goals_against)
    score = summarise([result])
    unfinished = ending(record.last, whole=True) if record.last else "The match never began."
    headline = f"{name} {goals_for}, {against} {goals_against}"
    facts, remarks = _outcome(result, control, record)
    lines = [headline, unfinished or "Full time.", describe_play(score), *remarks]
    lines += [f"The models are in {deployment.keep}."] * bool(
        deployment.keep and not deployment.unsaved
    )
    # The result comes first, so that it is not lost with a report for which there is no room.
    announce(facts | {"models_sha256": deployment.digests(nets)}, *lines)
    if report:
        us = team_of(name, ours)
        if deployment.on_boards or (deployment.on_picos and not team):
            us = Team(name, "a team whose robots play the models that they hold")
        them = team_of(against, theirs[0]) if theirs else Team(against, "a team that others run")
        them = replace(them, has_skills=them.has_skills and here is not None)
        their_result = replace(match.result(1), goals_for=goals_against, goals_against=goals_for)
        records = Record(us, [result]), Record(them, [their_result])
        write_match(report, log.path, rules, *records, settings.description, unfinished)
    deployment.check_kept()


def _outcome(
    result: Result, control: MatchControl, record: loop.MatchRecord
) -> tuple[dict[str, Any], list[str]]:
    """The facts, and what the user should know of the link and of vision."""
    facts = {
        **asdict(result),
        "frames": record.frames,
        "missed_reports": record.missed_reports,
        "wheels_sha256": record.wheels.hexdigest(),
    }
    lines = control.source.remarks()
    if record.missed_reports:
        lines.append(f"{record.missed_reports} of the robots' reports were late or lost.")
    if control.source.tracked:
        facts |= control.source.facts()
        facts["full_time"] = bool(control.source.game.referee.phase == scene.FULL_TIME)
    return facts, lines
