"""The host's end of the link, with robots in this process."""

import time
from dataclasses import replace

import pytest

from benchmarks.harness.scripted import KEY
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.link.line import Line
from fieldmouse_host.link.session import HostSession
from fieldmouse_host.link.stopping import Stopped, ask_all_to_stop
from fieldmouse_host.link.team_link import TeamLink
from fieldmouse_host.match import loop, synchroniser
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.team_view import pitch_words
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from support.bench import Bench, Clock, Radio

LEAGUE = LEAGUES["vsss"]


def play_on(radio, seconds, real_time, each_second, subscribers=()):
    league = replace(LEAGUE, half_s=seconds / 2)
    match, record = Match(league, (None, "fixed"), 0), loop.MatchRecord()
    with HostSession([radio], KEY, LAYOUTS) as session:
        radio.team_link = TeamLink(session, range(3), "soccer", pitch_words(league), motors=True)
        loop.play(
            match,
            record,
            radio.team_link,
            real_time,
            lambda: each_second(match),
            subscribers=subscribers,
        )
    return record


def test_robots_that_share_a_port_are_armed_again_after_a_reboot():
    def reboot(_):
        radio.robots[2] = Bench(2, learning=False)

    radio = Radio()
    assert play_on(radio, 4, False, reboot).missed_reports == 0
    health = radio.team_link.health(1)
    assert (health.battery_mv, sorted(health.gauges)) == (8000, [*range(12), 14])
    assert all(0 <= health.gauges[i] <= 2 * 2048 for i in range(5, 12))
    assert health.answered > 0.95


@pytest.mark.parametrize("ending", [KeyboardInterrupt, Stopped])
def test_a_host_that_fails_or_is_told_to_stop_disarms_the_robots(ending):
    def end(_):
        assert radio.robots[2].moving
        if ending is KeyboardInterrupt:
            raise KeyboardInterrupt
        ask_all_to_stop()

    radio = Radio()
    with pytest.raises(ending):
        play_on(radio, 4, False, end)
    assert not any(bench.moving or bench.robot.armed for bench in radio.robots.values())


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
    assert radio.team_link.health(2).answered < 0.2


def test_a_robot_that_waits_for_its_turn_has_missed_no_report():
    record = play_on(Radio("hc12://loop://"), 0.5, True, print)
    assert record.missed_reports < record.frames / 2


def test_a_keeper_shows_no_values_from_the_doctors_benchmark():
    radio, snapshots = Radio(), []
    for number in range(9):
        radio.robots[0].robot.exercise(number)
    play_on(radio, 0.5, False, print, [snapshots.append])
    assert any(radio.team_link.health(0).gauges.values())
    assert (snapshots[-1].robots[0].values, snapshots[-1].robots[0].battery_mv) == ((), 8000)


def test_a_team_that_has_run_flat_is_not_said_to_be_silent(monkeypatch):
    monkeypatch.setattr(synchroniser, "GIVE_UP_S", 1)
    radio = Radio()
    for bench in radio.robots.values():
        bench.battery_mv = 5200
        bench.wait(600)
    with pytest.raises(UserError, match="Every robot's battery is flat"):
        play_on(radio, 4, True, print)


def test_robots_replies_played_back_to_a_new_host_count_for_nothing(monkeypatch):
    monkeypatch.setattr(synchroniser, "GIVE_UP_S", 0.3)
    radio = Radio()
    play_on(radio, 1, False, print)
    radio.robots.clear()
    radio.replies = radio.tape
    with pytest.raises(UserError, match="No robot answers"):
        play_on(radio, 4, True, print)
    assert radio.team_link.health(1).gauges == {}


def frames_through(radio, frames=120, task="soccer"):
    """At exactly 60 a second. Returns who reported."""
    world = Match(LEAGUE, (None, "fixed"), 0).game.team_views[0]
    team = TeamLink(HostSession([radio], KEY, LAYOUTS), range(3), task, pitch_words(LEAGUE))
    reported = []
    for _ in range(frames):
        reported += team.exchange([world], 0)
        radio.clock.sleep(1 / 60)
    return reported


@pytest.mark.parametrize("medium", ["hc12", "xbee", "nrf24"])
def test_on_half_duplex_radios_robots_take_turns(medium, capsys):
    radio = Radio(f"{medium}://loop://", unlimited=False, clock=Clock())
    reported = frames_through(radio)
    assert max(radio.speakers) == 1
    assert min(reported.count(number) for number in range(3)) >= 37  # of 40, less the greeting
    assert not capsys.readouterr().err


def test_a_slow_line_is_named_and_given_fewer_frames(capsys):
    radio = Radio("hc12://loop://?baud=38400", unlimited=False, clock=Clock())
    assert set(frames_through(radio)) == {0, 1, 2}
    assert 50 < len(radio.speakers) < 70
    assert capsys.readouterr().err.count("baud=38400 is too slow for the frame rate") == 1


def test_a_line_too_slow_to_keep_robots_moving_is_refused():
    with pytest.raises(UserError, match=r"is too slow: a frame takes it 1[0-9][0-9] ms"):
        frames_through(Radio("hc12://loop://?baud=9600", unlimited=False, clock=Clock()))


def test_robots_of_another_task_are_named():
    with pytest.raises(UserError, match="Robot 0 is flashed for soccer, not navigation"):
        frames_through(Radio(clock=Clock()), task="navigation")


@pytest.mark.parametrize("system", ["posix", "nt"])
def test_rts_is_never_on_without_dtr_which_would_reset_an_esp32(system, monkeypatch):
    class Port:
        is_open = False

        def __setattr__(self, name, value):
            vars(self)[name] = value
            if self.is_open:
                seen.append((self.dtr, self.rts))

        def open(self):
            seen.extend([(True, True)] if system == "posix" else [(False, self.rts)])
            self.is_open = True

        def close(self):
            seen.append((False, self.rts))

    seen = []
    monkeypatch.setattr("serial.serial_for_url", lambda *_, **options: Port())
    monkeypatch.setattr("fieldmouse_host.link.line.os", type("os", (), {"name": system}))
    line = Line("COM3")
    assert seen[-1] == (True, True)  # DTR alone would hold it in its bootloader at a reboot
    line.close()
    assert (False, True) not in seen
