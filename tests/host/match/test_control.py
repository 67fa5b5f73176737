"""The referee and the operator, on a simulated table that the host sees only as sightings."""

import math
from dataclasses import replace
from itertools import groupby, pairwise

import pytest

from fieldmouse.soccer import scene
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.link.health import Health
from fieldmouse_host.link.team_link import Report
from fieldmouse_host.live.commands import Foul, Halt, Score, Start, Stop
from fieldmouse_host.match import control
from fieldmouse_host.match.settings import MatchSettings
from fieldmouse_sim.soccer.game import run_controllers, update_team_views
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.rules.referee import KICK_OFF
from fieldmouse_sim.soccer.rules.restarts import robot_spot
from fieldmouse_sim.soccer.world.leagues import BALL, BALL_RADIUS_M
from support.tables import TrackedMatch


def phases(snapshots):
    return [phase for phase, _ in groupby(snapshot.phase for snapshot in snapshots)]


def between(table, start, end):
    return [snapshot for snapshot in table.snapshots if start <= snapshot.time < end]


def standing(snapshots):
    ours = [robot for snapshot in snapshots for robot in snapshot.robots if robot.team == "blue"]
    return {(robot.left_mm_s, robot.right_mm_s) for robot in ours} == {(0, 0)}


def script(**commands):
    """An operator who gives each command at a whole second, as in at_3=Halt()."""
    timed = {60 * int(name[3:]): [command] for name, command in commands.items()}
    return lambda snapshot: timed.get(round(60 * snapshot.time), [])


@pytest.mark.parametrize(("league", "swapped"), [("vsss", True), ("mirosot", False)])
def test_robots_drive_to_their_places_and_ends_change(league, swapped):
    table, halves, steps = TrackedMatch(12, league, swapped=swapped), {}, []
    game, bodies = table.match.game, table.backend.world.game.bodies[: table.match.league.robots]

    def look(snapshot):
        steps.append(bodies["x"] + 1j * bodies["y"])
        if (
            snapshot.phase == "playing"
            and game.referee.call == KICK_OFF
            and snapshot.half not in halves
        ):
            spots = [robot_spot(game.referee, game.rules, i) for i in range(len(bodies))]
            astray = max(
                abs(at - complex(x, y)) for at, (x, y, _) in zip(steps[-1], spots, strict=True)
            )
            halves[snapshot.half] = (
                snapshot.blue_attacks,
                math.copysign(1, bodies[0].x),
                astray < 0.06,
            )

    table.play(look)
    first = -1 if swapped else 1
    assert halves == {1: (first, -first, True), 2: (-first, first, True)}
    assert max(abs(after - before).max() for before, after in pairwise(steps)) < 0.08
    assert (table.snapshots[-1].phase, table.snapshots[-1].clock) == ("full time", 12)


@pytest.mark.parametrize(("delay", "every"), [(1, 1), (9, 1), (6, 2)])
def test_the_delay_is_measured_and_the_robots_are_told(delay, every):
    table = TrackedMatch(10, delay=delay, every=every).play()
    assert table.source.facts()["delay_frames"] == delay
    assert delay <= table.match.game.state.delay_frames < delay + every


class SlowRadio:
    """Real robots turn their wheels at once. Here they take turns to report, a frame late."""

    numbers = (0, 1, 2)

    def __init__(self, table):
        self.twin = Match(table.match.league, ("expert", None), 0)  # which owns the players
        self.brains = self.twin.game
        self.bodies, self.said, self.frame = table.match.game.bodies, {}, 0
        self.drive, table.backend.drive = table.backend.drive, self.turn_wheels

    def exchange(self, states, *_):
        self.brains.team_views[0] = states[0]
        run_controllers(self.brains)
        self.frame += 1
        speaker = self.brains.bodies[self.frame % 3]
        report = Report(0, round(1000 * speaker.left), round(1000 * speaker.right), 1)
        heard, self.said = self.said, {self.frame % 3: report}
        return heard

    def turn_wheels(self):
        reported, self.bodies[:] = self.bodies.copy(), self.brains.bodies
        self.drive()
        self.bodies[:] = reported

    def health(self, _):
        return Health(battery_mv=7400, answered=1, answering=True)


def test_reports_that_are_late_and_few_do_not_shorten_the_delay():
    table = TrackedMatch(20, delay=6, ours=None)
    table.source.live = True
    table.play(team_link=SlowRadio(table))
    assert table.source.facts()["delay_frames"] == 6
    assert table.snapshots[-1].robots[2].battery_mv == 7400


def blind(start, end, **nothing):
    nothing = nothing or {"balls": (), "robots": ()}
    return lambda seen: (replace(s, **nothing) if start <= s.time < end else s for s in seen)


@pytest.mark.parametrize(("blind_s", "saves"), [(1, 0), (8, 1)])
def test_robots_are_told_to_save_once_in_a_long_halt(blind_s, saves):
    table = TrackedMatch(6, ours=None, spoil=blind(3, 3 + blind_s))
    table.source.live = True
    radio, stops = SlowRadio(table), []
    radio.stop = lambda: stops.append(table.snapshots[-1].phase)
    table.play(team_link=radio)
    assert stops == ["halted"] * saves


@pytest.mark.parametrize(
    ("vision", "real"),
    [("camera://0", True), ("ssl-vision://127.0.0.1:1", True)]
    + [(url, False) for url in ("sim://", "rendered://", "firasim://127.0.0.1:1")],
)
def test_real_wheels_turn_only_where_vision_shows_real_robots(vision, real):
    assert MatchSettings(vision).is_table == real


def test_lost_vision_halts_play_and_the_clock_until_it_is_back():
    table = TrackedMatch(10, spoil=blind(3, 5)).play()
    lost = between(table, 3.3, 5)
    assert {(snapshot.phase, snapshot.clock) for snapshot in lost} == {("halted", lost[0].clock)}
    assert lost[0].notice.startswith("Vision is lost.")
    assert standing(lost)
    assert not standing(between(table, 5, 5.5))


def test_after_a_long_loss_it_is_the_operator_who_starts_play_again():
    def operator(snapshot):
        return [Start()] if snapshot.phase == "halted" and not 2 < snapshot.time < 7 else []

    table = TrackedMatch(10, spoil=blind(3, 5), operator=operator).play()
    assert standing(between(table, 3.3, 7))
    assert between(table, 6, 7)[0].notice.endswith("Press Start.")
    assert phases(between(table, 6, 7.2)) == ["halted", "playing"]


def test_with_no_ball_and_no_operator_the_match_is_given_up(monkeypatch):
    monkeypatch.setattr(control, "GIVE_UP_FRAMES", 180)
    with pytest.raises(UserError, match="The ball is lost"):
        TrackedMatch(60, spoil=blind(2, math.inf, balls=())).play()


def test_the_operator_starts_halts_stops_corrects_and_awards():
    commands = script(
        at_1=Start(),
        at_3=Halt(),
        at_2=Score("blue", 2),
        at_4=Score("yellow", 17),
        at_5=Stop(),
        at_6=Foul("penalty", "yellow"),
        at_7=Start(),
        at_30=Start(),
    )
    table = TrackedMatch(4, operator=commands).play()
    assert phases(between(table, 0, 7.5)) == [
        *("halted", "restart", "playing"),
        *("halted", "stopped", "restart"),
    ]
    assert standing(between(table, 0, 1) + between(table, 3.1, 7) + between(table, 25, 30))
    assert between(table, 29, 30)[0].notice == "Half time. The teams change ends. Press Start."
    awarded = between(table, 6.5, 7)[0]
    assert awarded.notice.endswith("Play is stopped. A penalty for yellow is next. Press Start.")
    assert (awarded.mark_x, awarded.mark_y) == (-0.375, 0)
    assert {one.mark_x for one in table.snapshots if one.phase in ("playing", "full time")} == {
        None
    }
    penalty = next(snapshot for snapshot in between(table, 7, 30) if snapshot.phase == "playing")
    assert (penalty.call, penalty.awarded) == ("penalty", "yellow")
    assert (penalty.ball.x, penalty.ball.y) == pytest.approx((-0.375, 0), abs=0.01)
    assert (penalty.blue_goals, penalty.yellow_goals) == (2, 17)
    assert table.match.game.referee.goals.tolist() == table.backend.goals  # what the robots hear


def test_corrections_add_up_and_leave_no_score_below_nothing():
    taps = [Score("blue", 1)] * 3 + [Score("yellow", -1), Score("yellow", 1), Score("blue", -1)]
    table = TrackedMatch(
        0.2,
        operator=lambda snapshot: (
            taps * (snapshot.time == 0) + [Start()] * (snapshot.time % 1 == 0)
        ),
    ).play()
    last = table.snapshots[-1]
    assert (last.blue_goals, last.yellow_goals) == (2, 1)
    assert (last.blue_correction, last.yellow_correction) == (2, 1)


@pytest.mark.parametrize(
    ("award", "takers"),
    [
        (Foul("penalty", "blue"), ["blue", "yellow"]),
        (Foul("free ball"), ["blue", "yellow"]),
        (Foul("kick-off", "yellow"), ["yellow", "yellow"]),
    ],
)
def test_each_half_begins_with_a_kick_off_whatever_is_awarded_before_it(award, takers):
    def operator(snapshot):
        waiting = snapshot.notice.endswith("Press Start.")
        return {0: [award], 10: [Start(), award]}.get(round(60 * snapshot.time) % 20, []) * waiting

    snapshots = TrackedMatch(1, operator=operator).play().snapshots
    firsts = [
        next(m for m in snapshots if (m.half, m.phase) == (half, "playing")) for half in (1, 2)
    ]
    assert [(first.call, first.awarded) for first in firsts] == [("kick-off", t) for t in takers]
    refused = any(
        snapshot.notice.startswith("A half begins with a kick-off") for snapshot in snapshots
    )
    assert refused == (award.call != "kick-off")


def test_a_restart_waits_for_the_ball_unless_the_operator_takes_it_where_it_lies():
    def operator(snapshot):
        return (
            [Start()] * 2 if snapshot.time in (1, 12) or snapshot.notice.startswith("Half") else []
        )

    table = TrackedMatch(1, operator=operator)
    table.backend.world.game.bodies[BALL].y = 0.5
    put_back, table.backend.set_down = table.backend.set_down, lambda: None
    table.play(lambda snapshot: snapshot.half == 2 and put_back())
    assert phases(between(table, 1.1, 12)) == ["restart"]
    assert between(table, 11, 12)[0].notice == "Waiting for the ball on its mark."
    assert phases(between(table, 12, 12.8)) == ["restart", "playing"]


def test_the_simulator_counts_one_goal_for_a_ball_that_wobbles_on_the_line():
    table = TrackedMatch(10)
    table.match.game.referee.phase = scene.PLAYING
    update_team_views(table.match.game)
    ball, line = table.backend.world.game.bodies[BALL], table.match.league.half_length
    scores = []
    for beyond_m in (0.002, -0.002, 0.002, 0.01, -0.2, 0.01):
        ball.x, ball.y = line + BALL_RADIUS_M + beyond_m, 0.15
        table.backend.drive()
        scores.append(table.backend.goals[0])
    assert scores == [1, 1, 1, 1, 1, 2]  # it came back into play before the last
