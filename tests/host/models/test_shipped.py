import json
from dataclasses import asdict

import pytest

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.goto.simulating import USUAL_ROBOT
from fieldmouse_host.models import shipped
from fieldmouse_sim.soccer import models
from fieldmouse_sim.soccer.training.coach import CoachPlan
from support.command import facts


@pytest.mark.parametrize("league", ["mirosot", "vsss"])
def test_a_shipped_team_has_the_manuals_training_and_beats_the_expert(league):
    label = json.loads(FuzzyQ.load(shipped.path(league)).label)
    plan = CoachPlan(league=league, matches=12_000)
    assert label.items() >= json.loads(models.label(**asdict(plan))).items()
    score = facts("evaluate", f"shipped:{league}", "--against", "expert", "--matches", 60)
    assert score["league"] == league
    assert score["wins"] > 2.5 * score["losses"]


def test_the_shipped_navigator_arrives():
    assert facts("evaluate", "shipped:navigation", "--episodes", 100)["arrived"] > 0.95


def test_twenty_robots_like_the_example_navigator_do_not_brush_each_other():
    options = ("--robot", USUAL_ROBOT, "--count", 20, "--episodes", 20)
    assert facts("evaluate", "shipped:navigation", *options)["collided"] < 0.01
