from dataclasses import replace
from pathlib import Path

import pytest

from fieldmouse.desktop.sources import imported_files
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.programs import planner
from fieldmouse_sim.soccer.training.coach import CoachPlan
from fieldmouse_sim.soccer.training.q_learning import Plan
from fieldmouse_sim.soccer.world.body import USUAL, Body
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import LEAGUES

EXAMPLE = f"python:{Path(__file__).parents[4] / 'examples/chaser.py'}:Chaser"
SLUGGISH = Body(motor_lag_ms=100, dead_band_mm_s=80, frames_per_second=30, delay_ms=100)


@pytest.mark.parametrize(
    ("league", "half_s", "body"),
    [("vsss", 120, USUAL), ("vsss", 120, SLUGGISH), ("mirosot", 300, USUAL)],  # it has fewer goals
)
def test_it_outplays_the_example(league, half_s, body):
    rules, table = replace(LEAGUES[league], half_s=half_s), Conditions(bodies=(body, body))
    match = Match(rules, (EXAMPLE, "planner"), 0, conditions=table)
    match.run()
    result = match.result(1)
    assert result.goals_for > 4 + 2 * result.goals_against


def test_the_same_seed_plays_the_same_match():
    def play(seed):
        match = Match(LEAGUES["vsss"], ("planner", "planner"), seed)
        match.run(300)
        return match.snapshot().poses.tolist()

    assert play(1) == play(1) != play(2)


def test_it_is_held_out_of_training_and_has_none_of_our_skills():
    assert "planner" not in (*Plan().against, *CoachPlan().against)
    used = {file.stem for file in imported_files(Path(planner.__file__).with_name("team.py"))}
    assert "search" in used
    assert not used & {"skills", "steering", "policy", "player", "strategies", "physics"}
