"""The match loop. A frame goes one way: world source, tracker, referee, robots, log and page."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import scene
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.world.leagues import FRAME_HZ

from ..link.mixed_team_link import AnyTeamLink
from ..live.explanation import Explainer
from ..logs.snapshot import SNAPSHOT_EVERY_FRAMES, Snapshot
from .control import MatchControl
from .dispatcher import Dispatcher
from .snapshots import take_snapshot
from .world_sources import WorldSource


@dataclass
class MatchRecord:
    """What happened, as far as the match got."""

    frames: int = 0
    missed_reports: int = 0
    wheels: "hashlib._Hash" = field(default_factory=hashlib.sha256)  # our commands, frame by frame
    last: Snapshot | None = None  # that was published


def play(
    match: Match,
    record: MatchRecord,
    team_link: AnyTeamLink | None = None,
    real_time: bool = False,
    each_second: Callable[[], object] = lambda: None,
    control: MatchControl | None = None,
    subscribers: Sequence[Callable[[Snapshot], object]] = (),
    model: FuzzyQ | None = None,
) -> None:
    """Play until full time, or until vision ends. The team link, if any, moves robots of team 0.

    By default the match is in our simulator, under our referee. `model` is the one that the robots
    behind the link probably hold.
    """
    control = control or MatchControl(WorldSource(match))
    source = control.source
    dispatcher = Dispatcher(match, source, team_link, real_time)
    explainers = {n: Explainer(model) for n in team_link.numbers} if team_link and model else {}
    ours = match.game.bodies[: match.league.robots]
    left, right = ours["left"], ours["right"]
    # Publishing every frame would make a match that waits for nothing several times slower.
    every = 1 if source.tracked or real_time else SNAPSHOT_EVERY_FRAMES
    with closing(source.frames) as frames:
        for sightings in frames:
            source.track(sightings)  # the tracker updates the world state
            control.step()  # the operator and the referee decide on it
            dispatcher.step(control.stopped)  # the robots answer with their wheel speeds
            source.move(dispatcher.stale_frames)
            over = match.game.referee.phase == scene.FULL_TIME
            if subscribers and (over or record.frames % every == 0):
                record.last = take_snapshot(control, dispatcher, record.frames, explainers)
                for publish in subscribers:  # the log and the page
                    publish(record.last)
            record.missed_reports = dispatcher.missed_reports
            record.wheels.update(left.tobytes() + right.tobytes())
            record.frames += 1
            if record.frames % FRAME_HZ == 0:
                each_second()
            if over:
                return
