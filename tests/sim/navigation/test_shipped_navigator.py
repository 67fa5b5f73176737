"""What the shipped rules can do in rooms that they were not trained in."""

import numpy as np
import pytest

from benchmarks.damage import DAMAGE, arrivals
from fieldmouse.lcs import Classifiers
from fieldmouse_host.models import shipped
from fieldmouse_sim.navigation.body import USUAL, Body, ring, sonars_at
from fieldmouse_sim.navigation.evaluation import run_episodes, summarise
from fieldmouse_sim.navigation.maps import Map, join, wall

FRONT = Body(sonars_at(0, 45, -45))


def score(*arguments, **options):
    return summarise(
        run_episodes(Classifiers.load(shipped.path("navigation")), *arguments, **options)
    )


@pytest.mark.parametrize("body", [USUAL, FRONT])
def test_it_leaves_a_dead_end_that_points_at_its_goal(body):
    walls = wall((2, 2), (5, 2), 0.1), wall((5, 2), (5, 4), 0.1), wall((5, 4), (2, 4), 0.1)
    room = Map((8, 6), join(*walls), np.array([[3.0, 3.0, 0.0]]), np.array([[7.0, 3.0]]))
    assert score(20, 1, room_map=room, body=body)["arrived"] >= 0.9


@pytest.mark.parametrize(
    ("options", "arrived", "collided"),
    [
        ({"episodes": 20, "robots": 20}, 0.95, 0.01),
        ({"episodes": 200, "body": Body(ring(8))}, 0.97, 0.02),
        ({"episodes": 200, "body": FRONT}, 0.9, 0.02),
        ({"episodes": 60, "room_map": "doors"}, 0.9, 0.02),
        ({"episodes": 60, "room_map": "passing"}, 0.9, 0.04),
    ],
)
def test_it_manages_crowds_few_sonars_doors_and_oncoming_robots(options, arrived, collided):
    result = score(**options)
    assert result["arrived"] >= arrived
    assert result["collided"] < collided


@pytest.mark.parametrize("damage", [name for name in DAMAGE if "inwards" in name or "50%" in name])
def test_robots_that_calibrate_themselves_arrive_more_often_after_damage(damage):
    frozen, calibrating = (arrivals(damage, 31, learns, False, 150) for learns in (False, True))
    assert calibrating > max(frozen + 0.03, 0.93)
