"""Five flashed robots on ARM MicroPython, on a radio that does its worst."""

import os
from contextlib import suppress
from itertools import pairwise

from fieldmouse.link.codec import Link
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_host.link.connecting import connect
from fieldmouse_host.link.team_link import TeamLink
from fieldmouse_host.match import loop, synchroniser
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.team_view import pitch_words
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from support.board import EXAMPLES, PLAYED
from support.waiting import until

WHOLE_MATCH = bool(os.environ.get("FIELDMOUSE_WHOLE_MATCH"))
# Each world state that a robot acts on is logged, by its counter and frame number.
PRELUDE = f"""
from fieldmouse.link import session
from fieldmouse.motors.supervisor import Supervisor
def open_codec(*arguments, original=session.open_codec):
    global link
    codec = original(*arguments)
    link = codec.state
    return codec
def drive(self, left, right, now_ms, original=Supervisor.drive):
    machine.log({PLAYED}, link[{Link.counter}] << 7 | link[{Link.frame}])
    original(self, left, right, now_ms)
def stop(self, original=Supervisor.stop):
    Supervisor.drive = plain_drive  # stopping is not acting on a world state
    original(self)
    Supervisor.drive = drive
plain_drive = Supervisor.drive
session.open_codec, Supervisor.drive, Supervisor.stop = open_codec, drive, stop
"""


class Enough(Exception):
    pass


def test_play_goes_on_and_no_command_is_acted_on_twice(table, model, monkeypatch):
    monkeypatch.setattr(synchroniser, "GIVE_UP_S", 120)
    base = table.add(EXAMPLES / "base-espnow.toml", board="esp32")
    robots = [
        table.add(EXAMPLES / "esp32-espnow.toml", model, settings={"id": n}, prelude=PRELUDE)
        for n in range(5)
    ]
    until(lambda: all(robot.low for robot in robots))
    table.loss, table.repeats, table.delays, table.damage = 0.2, 0.1, 0.1, 0.05
    mishaps, marks, recoveries = [base.cable.unplug, robots[3].boot], [0] * 5, []

    def each_second():
        """The next mishap comes once every robot has played on after the last."""
        played = [len(robot.events(PLAYED)) for robot in robots]
        if not base.cable.ends:
            base.cable.plug()
            marks[:] = played
        elif len(recoveries) < 3 and all(a > b + 30 for a, b in zip(played, marks, strict=True)):
            recoveries.append(record.frames)
            if mishaps:
                mishaps.pop(0)()
                marks[:] = [len(robot.events(PLAYED)) for robot in robots]
            elif not WHOLE_MATCH:
                raise Enough

    league = LEAGUES["mirosot"]
    match, record = Match(league, (None, "fixed"), 0), loop.MatchRecord()
    with connect([f"espnow://{base.cable.path}"], None, LAYOUTS) as session, suppress(Enough):
        loop.play(
            match,
            record,
            TeamLink(session, range(5), "soccer", pitch_words(league), motors=True),
            True,
            each_second,
        )

    assert len(recoveries) == 3
    print(record.frames, "frames;", match.result())
    for robot in robots:
        played = [value for _, _, value in robot.events(PLAYED)]
        print(len(played), "played")
        assert all(b >> 7 > a >> 7 for a, b in pairwise(played))
        assert all(a & 127 != b & 127 or b - a >= 128 << 7 for a, b in pairwise(played))
        assert (robot.process.poll(), robot.complaints) == (None, "")
        until(lambda robot=robot: robot.low)
    until(lambda: len(robots[4].slots()) == 2)
