"""Navigation through the commands, from training to ARM MicroPython and another simulator."""

import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from benchmarks import irsim_world
from benchmarks.harness.pico_learners import spans_us
from benchmarks.harness.workloads import navigating
from fieldmouse.lcs import Classifiers
from fieldmouse.lcs.structs import Model, Rule
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.models import shipped
from fieldmouse_host.training.mapfile import read_map
from fieldmouse_sim.learners.arrays import as_rules, pool_of
from support.command import COMMAND, complaint, facts

MANUAL = (Path(__file__).parents[3] / "docs/rooms.md").read_text()
MAP = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)[0]


def test_a_trained_navigator_does_its_job_everywhere(tmp_path):
    model, report = tmp_path / "rover.fm", tmp_path / "rover.html"
    trained = facts("train", "navigation", "-o", model, "--report", report)
    assert trained["seeding"]["as_good"] > 0.7
    assert report.read_text().count(" data-plot=") == 3

    # Seeding is in floats, so another machine may train what another seed would here.
    score = facts("evaluate", model, "--episodes", 200)
    assert score["arrived"] >= 0.99
    assert score["collided"] < 0.005
    assert score["path_ratio"] <= 1.15
    assert irsim_world.score(Classifiers.load(model), 8)["arrived"] >= 0.8
    assert np.mean(spans_us(navigating(Classifiers.load(model), 150))) <= 200
    assert any("in degrees away from" in one["text"] for one in facts("rules", model)["rules"])
    (tmp_path / "room.toml").write_text(MAP)
    assert facts("match", model, "--map", tmp_path / "room.toml", "--episodes", 5)["arrived"] > 0.5


def test_three_micropython_robots_learn_and_share_exactly_as_in_process(tmp_path):
    start = Classifiers(16, 64, adaptive=False, explore=0.1, discover_every=100)
    start.configure(gamma=0.5, novelty=0.2, rate=0.05, tolerance=0.01)
    start.add("00" + "#" * 11 + "000", 0, 4096)
    start.save(tmp_path / "start.fm")

    def cross(robots):
        options = ("--robots", f"{robots}://", "--episodes", 12, "--keep", tmp_path / robots)
        return facts("match", tmp_path / "start.fm", *options)

    emulated, simulated = cross("arm"), cross("sim")
    assert emulated["rules_passed_on"] > 0
    assert emulated | {"rules_passed_on": None} == simulated
    first, second = (Classifiers.load(tmp_path / f"arm/robot-{number}.fm") for number in (0, 1))
    conditions = [{rule.condition for rule in as_rules(lcs).values()} for lcs in (first, second)]
    assert conditions[0] != conditions[1]
    assert min(map(len, conditions)) > 20


def test_interrupted_training_carries_on_to_the_same_bits(tmp_path):
    def train(name, *more):
        options = ["--no-seeded", "--credit", "strength", "--frame", "heading", "--actions", "8"]
        return ["train", "navigation", "-o", str(tmp_path / name), *options, "--count", "1", *more]

    first_try = subprocess.Popen([COMMAND, *train("cut.fm")], stderr=subprocess.DEVNULL)
    while not (tmp_path / "cut.fm.partial").exists():
        assert first_try.poll() is None
        time.sleep(0.01)
    first_try.send_signal(signal.SIGINT)
    assert first_try.wait()
    assert "other options" in complaint(*train("cut.fm", "--seed", "1"))
    assert facts(*train("cut.fm"))["stages"] == facts(*train("whole.fm"))["stages"]
    assert (tmp_path / "cut.fm").read_bytes() == (tmp_path / "whole.fm").read_bytes()


def test_a_map_saved_on_windows_is_the_same_map(tmp_path):
    (tmp_path / "plain.toml").write_text(MAP)
    (tmp_path / "windows.toml").write_text(MAP, encoding="utf-8-sig", newline="\r\n")
    plain, windows = (read_map(tmp_path / f"{name}.toml") for name in ("plain", "windows"))
    assert plain.obstacles.tolist() == windows.obstacles.tolist()
    assert plain.shortest_paths == windows.shortest_paths == pytest.approx([5.2, 5.2], abs=0.3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("diameter", "radius", "round 1: unknown key radius"),
        ("diameter", "diametre", "did you mean diameter"),
        ("start = [0.5, 1.5]", "start = [2, 1.5]", "at its start, robot 1 would be in round 1"),
        ("goal = [0.5, 2.5]", "goal = [4, 2.5]", "at its goal, robot 2 would be in square 1"),
        ("goal = [0.5, 2.5]", "goal = [0.1, 2.5]", "robot 2's goal is outside the room"),
        ("start = [5.5, 2.5]", "start = [0.6, 1.5]", "robots 1 and 2 would overlap"),
        ("side = 0.8", "side = -1", "square 1 side: input should be greater than 0"),
        ("side = 0.8", "side = 0,8", "is not valid TOML"),
        ("[2, 1.5]\ndiameter = 0.8", "[2.7, 2]\ndiameter = 3.8", "robot 1 has no way through"),
        ("version = 1", "version = 2", "version"),
    ],
)
def test_a_bad_map_names_the_entry(tmp_path, old, new, message):
    assert old in MAP
    (tmp_path / "room.toml").write_text(MAP.replace(old, new))
    with pytest.raises(UserError, match=message):
        read_map(tmp_path / "room.toml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate straight --against fixed", "--against is not for navigation"),
        ("evaluate fixed --map room.toml", "--map is not for soccer"),
        ("train navigation -o x.fm --actions 8", "--frame heading"),
        ("train navigation -o x.fm --actions 64 --frame course", "for the paper"),
        ("match potential --robots arm://", "has no model"),
    ],
)
def test_a_mistake_gets_a_message(tmp_path, arguments, message):
    assert message in complaint(*arguments.split(), cwd=tmp_path)


def test_the_usual_navigators_long_rules_cross_the_link_whole(tmp_path):
    start = Classifiers.load(shipped.path("navigation"))
    start.schedule(0.2, 0.2)
    start.model[Model.discover_every] = 0  # which leaves it more steps in which to offer rules
    pool_of(start)[list(as_rules(start)), Rule.tag] += 100 << 20  # the experience to be offered
    start.save(tmp_path / "start.fm")
    (tmp_path / "robot.toml").write_text(
        "sonar = [{degrees = 0}, {degrees = 45}, {degrees = -45}]\nbody = {diameter_mm = 200}"
    )
    command = ("match", tmp_path / "start.fm", "--episodes", 4, "--robot", tmp_path / "robot.toml")
    emulated = facts(*command, "--robots", "arm://")
    assert emulated["rules_passed_on"] > 0
    assert emulated | {"rules_passed_on": None} == facts(*command)
