import json
import re
from pathlib import Path

import pytest

from fieldmouse.lcs import Classifiers
from fieldmouse_host.boards.bodies import read_navigator_body
from fieldmouse_host.common.errors import UserError
from fieldmouse_sim.navigation.body import Body, Sonar, sonars_at
from support.command import run

ROOT = Path(__file__).parents[3]
MANUAL = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/rooms.md").read_text(), re.S)[-1]
THREE = ROOT / "examples/pico-nrf24-navigator.toml"


def written(text):
    (path := Path("robot.toml")).write_text(text)
    return path


def test_a_file_gives_the_body():
    sonars = Sonar(0, (90, 0)), Sonar(45), Sonar(-45)
    assert read_navigator_body(written(MANUAL)) == Body(sonars, 200, motor_lag_ms=120)
    three = read_navigator_body(THREE)
    assert (three.sonars, three.top_speed_mm_s, three.track_mm) == (sonars_at(45, 0, -45), 800, 150)


@pytest.mark.parametrize("command", ["evaluate", "match"])
def test_the_commands_use_it(command):
    trip = "[[robot]]\nstart = [1, 1]\ngoal = [3, 1]"
    walls = "".join(f"[[wall]]\nfrom = [2, {y}]\nto = [2, {y + 0.88}]\n" for y in (0, 1.12))
    Path("gap.toml").write_text(f"size = [4, 2]\n{walls}{trip}")
    crossing = command, "straight", "--map", "gap.toml", "--episodes", 5, "--json"
    assert run(*crossing, "--robot", written("[body]\ndiameter_mm = 120"))["arrived"] == 1
    with pytest.raises(UserError, match="no way through"):
        run(*crossing)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[body]\ndiameter_mm = 0.3", "diameter_mm: input should be greater than or equal to 100"),
        (MANUAL.replace("90, 0", "90, 60"), "sonar 1's place_mm is outside the robot"),
        (MANUAL.replace("= 45", "= 5"), "sonar 2 is in the same 22.5 degree sector as sonar 1"),
        (MANUAL.replace("= 45", "= 90"), "would drive blind"),
        ('role = "navigator"', "would drive blind"),
        ("id = 1\n[body]\nmass_g = 200", "is not for a navigator"),
        ("", "has no figures"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(UserError, match=message):
        run("evaluate", "potential", "--robot", written(text))


def model(**label):
    lcs = Classifiers(16, 64)
    lcs.label = json.dumps({"task": "navigation", **label})
    lcs.save("rover.fm")
    return "--model", "rover.fm"


def test_flash_refuses_a_model_that_needs_sonars_which_the_robot_lacks():
    advice = re.escape(f"fieldmouse train navigation --robot {THREE} -o")
    with pytest.raises(UserError, match=rf"at these degrees: -90, 180\. .*{advice}"):
        run("flash", THREE, "--to", "board", *model(sonars=[0, 2, 8, 12]))
    with pytest.raises(UserError, match=r"degrees: -157\.5, "):
        run("flash", THREE, "--to", "board", *model())
    assert not [*Path("board").glob("**/*.*")]
    run("flash", THREE, "--to", "board", *model(sonars=[0, 2, 14]))
    with pytest.raises(UserError, match=r"degrees: 45\. "):
        run("flash", written(THREE.read_text().replace("= 45", "= 22.5")), "--to", "board")
    run("flash", written('role = "navigator"\nid = 0\nboard = "pico"'), "--to", "bare", *model())


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*navigator.toml")))
def test_each_example_takes_the_shipped_model_and_gets_somewhere_with_it(example):
    assert "shipped:navigation" in run("flash", example, "--to", "board")
    score = run("evaluate", "shipped:navigation", "--robot", example, "--episodes", 50, "--json")
    assert score["arrived"] > 0.85
    assert score["collided"] < 0.05
