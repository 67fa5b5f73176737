"""Measuring simulated robots, of whose bodies `identify` is told nothing."""

from contextlib import suppress
from dataclasses import replace
from math import pi

import pytest

from benchmarks.harness.hidden_robot import HiddenRobot, Setup, random_setup
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.identification.trials import LOST_S
from fieldmouse_sim.soccer.world.body import USUAL, Body
from fieldmouse_sim.soccer.world.contacts import ROBOT_REACH_M

AWKWARD = {
    "far faster than its file says": Setup(Body(top_speed_mm_s=3500), flashed_mm_s=400),
    "far slower": Setup(Body(top_speed_mm_s=400), flashed_mm_s=3000),
    "a wide dead band": Setup(Body(top_speed_mm_s=1100, dead_band_mm_s=450)),
    "a weak wheel": Setup(Body(top_speed_mm_s=2000), wheels=(0.6, 1)),
    "slow all round": Setup(Body(motor_lag_ms=250, frames_per_second=15, delay_ms=240)),
    "far from the middle": Setup(Body(top_speed_mm_s=2500), start=(0.43, 0.33, 0.6)),
    "a poor radio": Setup(Body(top_speed_mm_s=2000), loss=0.15),
}


def assert_right(robot, names=None):
    figures = robot.measured().figures
    for name in names or robot.setup.figures:
        least = 10 if name == "dead_band_mm_s" else 0  # since a tenth of none is nothing
        assert figures[name] == pytest.approx(robot.setup.figures[name], rel=0.1, abs=least), name
    assert robot.least_clearance_m > ROBOT_REACH_M + 0.05
    assert robot.now_s < 70
    return figures


@pytest.mark.parametrize("seed", range(100, 104))
def test_each_figure_is_right_to_a_tenth(seed):
    assert_right(HiddenRobot(random_setup(seed), seed))


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_robot_is_measured_too_and_touches_no_wall(name):
    assert_right(HiddenRobot(AWKWARD[name]), ("full_speed_mm_s", "track_mm", "dead_band_mm_s"))


@pytest.mark.parametrize("seed", [212, 215])
def test_a_fast_robots_slipping_is_not_taken_for_lag_or_for_its_limit(seed):
    robot = HiddenRobot(replace(random_setup(seed), encoders=(1, 1)), seed)
    measured = robot.measured()
    assert measured.figures | measured.uncontrolled == pytest.approx(robot.setup.figures, rel=0.05)


def test_a_lost_command_is_not_taken_for_delay():
    assert_right(HiddenRobot(random_setup(7006), 7006))


def test_trims_that_give_full_power_early_do_not_raise_the_full_speed():
    robot = HiddenRobot(Setup(Body(top_speed_mm_s=1000), 1000))
    for name, *_, words, at in robot.wheels.parameters():
        if name.endswith("_trim"):
            words[at] = 1400
    assert_right(robot, ["full_speed_mm_s"])


def test_with_encoders_the_figures_are_those_under_speed_control():
    body = Body(motor_lag_ms=100, dead_band_mm_s=150, top_speed_mm_s=900, track_mm=55)
    robot = HiddenRobot(Setup(body, 1000, encoders=(1, 1)))
    figures = assert_right(robot, ("full_speed_mm_s", "track_mm", "delay_ms"))
    assert figures["dead_band_mm_s"] < 60
    assert 50 < figures["motor_lag_ms"] < 100


@pytest.mark.parametrize(
    "name",
    ["too fast for the field", "far faster than its file says", "far slower", "a wide dead band"],
)
def test_with_encoders_the_full_speed_is_found_too(name):
    setup = AWKWARD.get(name, Setup(Body(top_speed_mm_s=3000), 3000))
    assert_right(HiddenRobot(replace(setup, encoders=(1, 1))), ("full_speed_mm_s", "track_mm"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"wheels": (-1, 1)}, r"yet\. The motor that is now called left turns backwards[^.]*\.$"),
        ({"wheels": (1, -1)}, r"yet\. The motor that is now called right turns backwards[^.]*\.$"),
        ({"wheels": (-1, -1)}, "called left turns backwards.*called right turns backwards"),
        ({"swapped": True}, r"motors are swapped[^.]*\.$"),
        ({"swapped": True, "wheels": (1, -1)}, "are swapped.*now called left turns backwards"),
        ({"patch_rad": pi}, "drives back to front"),
        ({"patch_rad": pi / 2}, "move sideways"),
        ({"patch_rad": pi / 5}, "does not go the way that its patch points"),
        ({"encoders": (1, -1)}, "right encoder does not count forwards"),
        ({"encoders": (0, 1)}, "left encoder does not count forwards"),
        ({"wheels": (0, 1)}, "left wheel hardly turns"),
        ({"wheels": (0, 0)}, "does not see the robot move"),
        ({"start": (0.5, 0, 0)}, "too near a wall"),
    ],
)
def test_a_robot_that_is_put_together_wrongly_is_told_how_and_touches_no_wall(fault, message):
    setup = replace(Setup(Body(top_speed_mm_s=2500), start=(0.43, 0.33, 0.6)), **fault)
    robot = HiddenRobot(setup)
    with pytest.raises(UserError, match=message):
        robot.measured()
    assert robot.least_clearance_m > ROBOT_REACH_M + 0.05


@pytest.mark.parametrize("seconds", [3, 14.3, 19, 40])
def test_a_robot_that_is_lost_from_sight_is_told_to_move_no_more(seconds):
    robot = HiddenRobot(Setup(Body(top_speed_mm_s=2500)))
    robot.hidden_from_s = seconds
    with pytest.raises(UserError, match="lost from sight"):
        robot.measured()
    assert robot.commanded_s <= seconds + LOST_S


def test_a_robot_that_is_never_seen_never_moves():
    robot = HiddenRobot(Setup(USUAL))
    robot.hidden_from_s = 0
    with pytest.raises(UserError, match="does not see blue robot 1"):
        robot.measured()
    assert robot.commanded_s < 0


def test_it_keeps_off_the_walls_though_no_command_to_stand_ever_arrives(monkeypatch):
    robot = HiddenRobot(Setup(Body(top_speed_mm_s=3000), 3000))
    drive = robot.drive
    monkeypatch.setattr(robot, "drive", lambda *speeds: not any(speeds) or drive(*speeds))
    with suppress(UserError):
        robot.measured()
    assert robot.now_s > 20
    assert robot.least_clearance_m > ROBOT_REACH_M
