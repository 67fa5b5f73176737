import math

import numpy as np
import pytest
from checked_fieldmouse.lcs import Classifiers as CheckedClassifiers
from checked_fieldmouse.navigation import Navigator as CheckedNavigator
from hypothesis import given
from hypothesis import strategies as st

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, view
from fieldmouse.navigation.view import Sensed, View
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.evaluation import run_episodes, summarise
from fieldmouse_sim.navigation.geometry import OBSTACLE
from fieldmouse_sim.navigation.maps import Map, generate, obstacle


def room(trips, *shapes):
    obstacles = np.concatenate([np.zeros(0, OBSTACLE), *shapes]).view(OBSTACLE)
    trips = np.array(trips, float)
    return Map((8.0, 8.0), obstacles, trips[:, :3], trips[:, 3:])


def test_sonars_see_walls_both_shapes_and_other_robots():
    trips = [(1, 4, math.pi / 2, 1, 7), (1, 3.2, 0, 7, 7)]
    episode = Episode(room(trips, obstacle(1, 5, radius=0.3), obstacle(2.5, 4, side=1)), None, 0)
    episode.sense()
    seen = episode.views[0]
    ahead, left, behind, right = episode.robots["readings_mm"][0][::4]
    assert (ahead, left, behind, right) == pytest.approx((550, 850, 500, 850), abs=11)
    assert (seen[View.goal_mm], seen[View.goal_bearing]) == (3000, 0)


def test_shortest_paths_round_a_circle_and_a_square():
    trip = [(1, 4, 0, 7, 4)]
    round_it = 2 * math.sqrt(9 - 1) + 2 * math.asin(1 / 3)
    assert 0.99 * round_it <= room(trip, obstacle(4, 4, radius=0.85)).shortest_paths[0] <= round_it
    corner = math.hypot(2, 1)
    arc = 0.15 * (math.atan2(1, 2) + math.asin(0.15 / corner))
    past_it = 2 * (math.sqrt(corner**2 - 0.15**2) + arc) + 2
    assert room(trip, obstacle(4, 4, side=2)).shortest_paths == pytest.approx([past_it], rel=0.002)
    assert room(
        trip, obstacle(4, 4, radius=2.8), obstacle(4, 0, side=3), obstacle(4, 8, side=3)
    ).shortest_paths == [math.inf]


def test_robots_arrive_and_collide_with_obstacles_and_each_other():
    trips = [(1, 1, 2, 7, 1), (1, 4, 0, 7, 4), (1, 7, 0, 7, 7), (6, 7, 0, 2, 7)]
    episode = Episode(room(trips, obstacle(4, 4, side=1)), "straight", 0)
    episode.run()
    assert [trip.status for trip in episode.trips()] == ["arrived", *["collided"] * 3]
    assert episode.trips()[0].metres == pytest.approx(6, rel=0.01)


@pytest.mark.parametrize("robots", [1, 20])
def test_generated_maps_are_seeded_and_can_be_crossed(robots):
    for seed in range(5):
        layout = generate(robots, seed)
        assert np.array_equal(layout.starts, generate(robots, seed).starts)
        assert len(layout.obstacles) >= 9
        assert 4.5 <= min(layout.shortest_paths) <= max(layout.shortest_paths) < 12


def test_the_maps_are_too_hard_to_cross_blindly_and_the_potential_field_is_a_real_rival():
    arrived = {
        name: summarise(run_episodes(name, 30))["arrived"]
        for name in ("straight", "untrained", "potential")
    }
    assert max(arrived["straight"], arrived["untrained"]) < 0.3
    assert arrived["potential"] > 0.95


def wheels(bits, actions, action, goal_bearing=0):
    lcs = Classifiers(bits, actions)
    lcs.add("#" * bits, action, 1)
    navigator = Navigator(lcs, learning=False)
    navigator.view[View.goal_bearing] = goal_bearing
    navigator.navigate()
    left, right = navigator.view[[View.left_mm_s, View.right_mm_s]]
    return (left + right) / 2, math.degrees((right - left) / 260 / 8)


def test_both_sets_of_actions():
    speeds, turns = zip(*(wheels(20, 8, action) for action in range(8)), strict=True)
    assert turns == pytest.approx([0, 5, 10, 15, -5, -10, -15, 0], abs=0.1)
    assert min(speeds[:7]) > 430
    assert speeds[7] == 0
    assert [wheels(16, 64, action) for action in (0, 16, 32)] == [(500, 0), (250, 0), (-500, 0)]
    assert wheels(16, 64, 15)[1] == pytest.approx(-11.25, abs=0.1)
    assert wheels(16, 64, 15, goal_bearing=128) == (500, 0)


@pytest.mark.parametrize(("bits", "message"), [(16, 1 << 1), (20, 4 << 16 | 1 << 5)])
def test_sectors_count_from_the_goal_or_from_the_heading(bits, message):
    navigator = Navigator(Classifiers(bits, 64), learning=False)
    navigator.view[View.goal_mm : Sensed.WORDS] = [3000, 1024] + [2000] * 16
    navigator.view[View.ranges_mm + 5] = 300
    navigator.navigate()
    assert navigator.view[View.message] == message


readings = st.tuples(
    st.integers(0, 3),
    st.integers(0, 2**17 - 1),
    st.integers(-2048, 2047),
    *[st.integers(0, 4095) | st.just(0)] * 16,
)


@given(st.sampled_from([(16, 64), (20, 64), (20, 8)]), st.lists(readings, min_size=5))
def test_nothing_that_the_link_can_carry_overflows_or_moves_a_finished_robot(shape, sensed):
    navigator = CheckedNavigator(CheckedClassifiers(*shape, 16))
    for words in sensed:
        for place, word in enumerate(words, View.status):
            navigator.view[place] = word
        navigator.navigate()
        fastest = max(abs(navigator.view[View.left_mm_s]), abs(navigator.view[View.right_mm_s]))
        assert fastest <= (800 if words[0] == view.UNDER_WAY else 0)
