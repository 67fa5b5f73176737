import os
import signal
import subprocess
import time
from dataclasses import replace

import pytest

from fieldmouse import robot as link
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.link import Codec
from fieldmouse.soccer import Player
from fieldmouse.soccer.robot import LAYOUTS, Robot
from fieldmouse_host import matchplay, relay
from fieldmouse_host.errors import UserError
from fieldmouse_host.squad import Squad
from fieldmouse_sim.soccer.briefing import pitch_words
from fieldmouse_sim.soccer.leagues import LEAGUES
from fieldmouse_sim.soccer.match import Match
from support.command import COMMAND, complaint, facts


def test_five_micropython_robots_play_and_learn_exactly_as_in_process(model, tmp_path):
    def play(robots):
        folder = tmp_path / robots
        options = (
            "--robots",
            f"{robots}://",
            "--against",
            "random",
            "--minutes",
            3,
            "--keep",
            folder,
        )
        return facts("match", model, *options), [
            path.read_bytes() for path in sorted(folder.iterdir())
        ]

    result, models = play("arm")
    assert (result, models) == play("sim")
    assert result["goals_for"] + result["goals_against"] > 0
    assert len(set(models)) == 5
    start = FuzzyQ.load(model)
    for number in range(1, 5):
        learned = FuzzyQ.load(tmp_path / f"arm/robot-{number}.fm")
        assert learned.steps > start.steps + 200
        assert all(bytes(learned.buffers[i]) != bytes(start.buffers[i]) for i in (1, 2))


def test_ctrl_c_keeps_what_the_robots_learned(model, tmp_path):
    arguments = ["match", model, "--robots", "arm://", "--league", "vsss", "--keep", tmp_path]
    environment = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    host = subprocess.Popen([COMMAND, *arguments], stderr=subprocess.PIPE, env=environment)
    shown = b""
    while b" 1%" not in shown:
        assert host.poll() is None
        shown += os.read(host.stderr.fileno(), 4096)
    host.send_signal(signal.SIGINT)
    assert b"Traceback" not in host.communicate()[1]
    assert FuzzyQ.load(tmp_path / "robot-1.fm").steps > FuzzyQ.load(model).steps


def test_a_missing_interpreter_says_how_to_get_one(tmp_path):
    environment = os.environ | {"FIELDMOUSE_ARM": str(tmp_path)}
    assert "make arm" in complaint("match", "--robots", "arm://", env=environment)


class Radio:
    """One port that three robots share. Each hears everything, including the others' replies."""

    class End:
        def __init__(self, radio):
            self.radio, self.heard = radio, bytearray()

        def readinto(self, chunk):
            size = min(len(chunk), len(self.heard))
            chunk[:size], self.heard = self.heard[:size], self.heard[size:]
            return size

        def write(self, frame):
            self.radio.replies += frame
            self.radio.broadcast(frame)

    def __init__(self):
        self.replies, self.ends, self.robots, self.wheels = bytearray(), {}, {}, {}
        for number in range(3):
            self.boot(number)

    def boot(self, number):
        def motors(*speeds):
            self.wheels[number] = speeds

        self.ends[number] = self.End(self)
        player = Player(FuzzyQ(7, 3, 5), number, learning=False)
        self.robots[number] = Robot(player, self.ends[number], motors)

    def broadcast(self, frame):
        for end in self.ends.values():
            end.heard += frame

    def write(self, frame):
        self.broadcast(frame)
        for number, robot in self.robots.items():
            while self.ends[number].heard:
                robot.poll(0)

    def read(self, _):
        replies, self.replies = bytes(self.replies), bytearray()
        return replies


def play_on(radio, seconds, real_time, each_second):
    league = replace(LEAGUES["vsss"], half_s=seconds / 2)
    match, record = Match(league, (None, "fixed"), 0), matchplay.Record()
    with Squad([radio], 3, LAYOUTS, pitch_words(league)) as squad:
        matchplay.play(match, record, squad, real_time, lambda: each_second(match))
    return record


def test_robots_that_share_a_port_are_armed_again_after_a_reboot():
    radio = Radio()
    assert play_on(radio, 4, False, lambda _: radio.boot(2)).missed_reports == 0


def test_a_failing_host_stops_and_disarms_the_robots():
    def fail(_):
        assert radio.wheels[2] != (0, 0)
        raise KeyboardInterrupt

    radio = Radio()
    with pytest.raises(KeyboardInterrupt):
        play_on(radio, 4, False, fail)
    assert set(radio.wheels.values()) == {(0, 0)}
    assert not any(robot.armed for robot in radio.robots.values())


def test_in_real_time_play_goes_on_and_a_silent_robots_body_stops():
    speeds = []

    def unplug(match):
        speeds.append(abs(match.game.bodies[2].left) + abs(match.game.bodies[2].right))
        radio.robots.pop(2, None)

    radio, started = Radio(), time.monotonic()
    record = play_on(radio, 1.5, True, unplug)
    assert time.monotonic() - started > 2.4
    assert speeds[0] > speeds[1] == 0
    assert record.missed_reports >= record.frames - 60


def test_a_port_with_no_robot_on_it_is_given_up(monkeypatch):
    monkeypatch.setattr(relay, "GIVE_UP_S", 0.3)
    radio = Radio()
    radio.robots.clear()
    radio.replies += Codec(LAYOUTS).encode(link.STOP, 0, Player(FuzzyQ(7, 1, 5), 0).scene)
    with pytest.raises(UserError, match="No robot answers"):
        play_on(radio, 4, True, print)
