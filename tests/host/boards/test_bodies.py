"""A robot's figures reach the simulator, and the firmware, from its settings."""

import json
from pathlib import Path

import pytest

from fieldmouse_host.boards.bodies import read_bodies, read_body
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.models import shipped
from fieldmouse_sim.soccer.world.body import USUAL, Body
from support.board import EXAMPLES
from support.command import run

PICO = (EXAMPLES / "pico-hc12.toml").read_text()
FIGURES = """
[body]
mass_g = 180
motor_lag_ms = 110
dead_band_mm_s = 70.4

[camera]
frames_per_second = 30
delay_ms = 100
"""
SLOW = "[motors]\nfull_speed_mm_s = 300\n"


def written(text, name="robot.toml"):
    (path := Path(name)).write_text(text)
    return path


def flashed_options(text):
    run("flash", written(text), "--to", "board")
    return json.loads(Path("board/fieldmouse.json").read_text())["options"]


def test_the_two_tables_are_enough_and_released_files_describe_the_usual_body():
    assert read_body(written(FIGURES)) == Body(180, 110, 70.4, 1200, 68, 30, 100)
    assert read_body(EXAMPLES.parent / "tests/support/pyboard.toml") == USUAL
    slow = Body(top_speed_mm_s=300)
    assert read_bodies(written(SLOW), None) == (slow, slow)
    assert read_bodies(None, written(SLOW)) == (USUAL, slow)


def test_the_firmware_is_flashed_with_the_figures_that_the_simulator_has():
    text = PICO.replace("track_mm = 68", "top_speed_mm_s = 1400\ntrack_mm = 61") + FIGURES
    options = {"top_speed_mm_s": 1400, "track_mm": 61, "motor_lag_ms": 110, "dead_band_mm_s": 70}
    assert flashed_options(text) == options
    assert read_body(written(text)) == Body(180, 110, 70.4, 1400, 61, 30, 100)


def test_a_navigator_is_told_that_it_does_not_use_them():
    path = written((EXAMPLES / "pico-nrf24-navigator.toml").read_text() + FIGURES)
    assert "Only soccer robots use mass_g" in run("flash", path, "--to", "board")
    assert "motor_lag_ms" not in Path("board/fieldmouse.json").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[body]\nmass = 180", r"body: unknown key mass \(did you mean mass_g\?\)"),
        ("[body]\nmass_g = 0.18", "body mass_g: input should be greater than or equal to 50"),
        ("[camera]\ndelay_ms = nan", "camera delay_ms: input should be a finite number"),
        ("[motors]\ntrackmm = 60", "did you mean track_mm"),
        ("[motors]\ntrack_mm = 150", "to be simulated, track_mm must be from 20 to 100"),
        (SLOW + "top_speed_mm_s = 400", "top_speed_mm_s must be at most full_speed_mm_s"),
        (SLOW + "[body]\ndead_band_mm_s = 200", "at most half of the top speed"),
        ("body = 3", "body: input should be"),
        ('role = "navigator"', "is not for a soccer robot"),
        ("id = 1", "has no figures"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(UserError, match=message):
        run("evaluate", "fixed", "--robot", written(text))


def test_flash_refuses_what_the_firmware_could_not_use():
    with pytest.raises(UserError, match="at most half of the top speed, 600"):
        flashed_options(PICO.replace("= 1500", "= 600") + "[body]\ndead_band_mm_s = 301")


def test_the_options_are_for_soccer_and_for_files():
    with pytest.raises(UserError, match="--their-robot is not for navigation"):
        run("evaluate", "potential", "--their-robot", written(FIGURES))
    with pytest.raises(UserError, match="There is no file COM3"):
        run("match", "--robot", "COM3")


@pytest.mark.parametrize(("option", "sign"), [("--robot", -1), ("--their-robot", 1)])
def test_the_team_with_the_slow_body_loses(option, sign):
    other = {"--robot": "--their-robot", "--their-robot": "--robot"}[option]
    bodies = option, written(SLOW), other, written("[body]\nmass_g = 300", "usual.toml")
    sides = "expert", "--against", "expert", "--league", "vsss"
    for command in (("evaluate", *sides, "--matches", 2), ("match", *sides)):
        score = run(*command, *bodies, "--json")
        assert sign * (score["goals_for"] - score["goals_against"]) >= 5


def test_emulated_robots_play_as_simulated_ones_do_with_the_same_figures():
    def wheels(*options):
        command = "match", shipped.path("vsss"), "--minutes", 0.05, "--json"
        return run(*command, *options)["wheels_sha256"]

    robot = "--robot", written(FIGURES)
    assert wheels() != wheels(*robot) == wheels(*robot, "--robots", "1=arm://")


def test_the_rendered_camera_has_the_files_rate_and_delay():
    command = "match", "expert", "--league", "vsss", "--vision", "rendered://", "--minutes", 0.03
    facts = run(*command, "--robot", written(FIGURES), "--json")
    assert facts["sightings"] == pytest.approx(facts["frames"] / 2, abs=2)
    assert facts["delay_frames"] in (5, 6, 7)


def test_a_team_is_trained_on_the_bodies_that_are_named():
    def trained(name, *options):
        facts = run("train", "soccer", "--method=q", "--matches=1", "-o", name, *options, "--json")
        return facts, Path(name).read_bytes()[-20_000:]

    facts, values = trained("own.fm", "--robot", written(FIGURES))
    assert (facts["robot"]["mass_g"], facts["their_robot"]) == (180, None)
    assert values != trained("usual.fm")[1]
