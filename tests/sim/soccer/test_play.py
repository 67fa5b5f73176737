"""What whole matches and drills show of the firmware's control, on many bodies."""

from statistics import fmean, median

import pytest

from fieldmouse.soccer.player import PlayerState
from fieldmouse_sim.soccer import drills
from fieldmouse_sim.soccer.evaluation import play_matches
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.world.body import Body
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from fieldmouse_sim.soccer.world.physics import put

SEEDS = range(5000, 5100)


def mean_seconds_to_score(body):
    return fmean(drills.seconds_to_score(seed, Conditions(bodies=(body, body))) for seed in SEEDS)


def test_an_open_goal_takes_about_a_second_and_a_half():
    seconds = [drills.seconds_to_score(seed) for seed in range(5000, 5300)]
    assert median(seconds) < 1.5
    assert fmean(seconds) < 1.8


@pytest.mark.parametrize(
    "body",
    [
        Body(mass_g=150, track_mm=55),
        Body(motor_lag_ms=120),
        Body(dead_band_mm_s=300),
        Body(frames_per_second=30, delay_ms=120),
    ],
    ids=["light", "sluggish", "sticky", "late"],
)
def test_other_bodies_score_nearly_as_fast(body):
    assert mean_seconds_to_score(body) < 2


@pytest.mark.parametrize("figure", [{"motor_lag_ms": 200}, {"dead_band_mm_s": 300}])
def test_a_robot_does_worse_if_it_is_not_told_of_its_body(monkeypatch, figure):
    told = mean_seconds_to_score(Body(**figure))
    monkeypatch.setattr("fieldmouse_sim.soccer.match.set_body", lambda player, body: None)
    assert mean_seconds_to_score(Body(**figure)) > told + 0.2


def test_a_robot_that_pushes_at_something_fixed_does_not_believe_that_it_moves():
    drill = drills.Drill("clear", 0)
    put(drill.ball, 0.8, 0.0, 0.0)
    robot = drill.add(drills.PLAYER, -0.3, 0.0, 0.0)
    block = drill.add(drills.OPPONENT, -0.225, 0.0, 0.0, still=True)
    block.per_kg = block.per_kg_m2 = 1e-9
    drill.match.game.camera.blind_to = 1 << drills.OPPONENT
    list(drill.play(0.3))
    scene = PlayerState(drill.match.players[drills.PLAYER].state).scene
    assert scene.left_mm_s > 800
    assert scene.x_mm == pytest.approx(1000 * robot.x, abs=15)


def test_three_a_side_gives_away_few_penalties():
    results = list(play_matches("expert", "expert", LEAGUES["vsss"], 10))
    assert fmean(result.penalties_conceded for result in results) < 1.5


def test_five_a_side_is_mostly_played_away_from_the_walls():
    match = Match(LEAGUES["mirosot"], ("expert", "fixed"), 0)
    match.run()
    assert match.result().by_wall < 0.5
