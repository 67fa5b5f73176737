"""The message, memory and reward of the usual navigator, with every operation checked."""

from importlib import import_module

import numpy as np
import pytest

from fieldmouse import ONE
from fieldmouse.navigation.motion import embody
from support import checked

course, view = (
    import_module(f"{checked.PACKAGE}.navigation.{name}") for name in ("course", "view")
)
KEEP_ON = -course.LEAST_TURN


def new_view(**body):
    embody(words := np.zeros(view.View.WORDS, np.int32), **body)
    return view.View(words)


def sense(seen, goal_mm=5000, **ranges_mm):
    seen.goal_mm = goal_mm
    for sector in range(16):
        seen.ranges_mm[sector] = ranges_mm.get(f"at{sector}", view.FAR_MM)
    return course.perceive_course(seen)


def blocked(message):
    return [bit + course.LEAST_TURN for bit in range(course.TIGHT) if message >> bit & 1]


def test_an_echo_blocks_more_turns_the_nearer_it_is_and_the_wider_the_robot():
    assert blocked(sense(new_view(), at0=400)) == []
    assert blocked(sense(new_view(), at0=300)) == [-1, 0, 1]
    assert blocked(sense(new_view(), at0=100)) == [-2, -1, 0, 1, 2]
    assert blocked(sense(new_view(radius_mm=50), at0=300)) == [0]
    assert blocked(sense(new_view(), goal_mm=250, at0=300)) == []  # it is beyond the goal


def test_a_detour_to_the_right_is_the_mirror_of_one_to_the_left():
    left, right = new_view(), new_view()
    for seen, turn in ((left, 2), (right, -2)):
        sense(seen)
        course.take_course(seen, KEEP_ON + turn)
    assert (left.left_mm_s, left.right_mm_s) == (right.right_mm_s, right.left_mm_s)
    assert sense(left, at5=200) ^ sense(right, at11=200) == 1 << course.RIGHT


def test_it_is_astray_only_beyond_its_leeway_which_turning_back_doubles():
    seen = new_view()

    def astray_at_mm():
        for goal_mm in range(5000, 20_000, 200):
            if sense(seen, goal_mm) >> course.ASTRAY & 1:
                return goal_mm - 5000
            course.take_course(seen, course.TURN_BACK)
            assert seen.memory.due_q12 < 0
        return None

    first_mm = astray_at_mm()
    course.take_course(seen, course.TURN_BACK)
    assert (seen.memory.right, seen.memory.due_q12 > ONE) == (1, True)
    seen.last_goal_mm = 5000
    assert astray_at_mm() == pytest.approx(2 * first_mm, abs=300)
    assert not sense(seen, 30_000) >> course.ASTRAY & 1  # which can only be another goal


@pytest.mark.parametrize("body", [{"radius_mm": 20, "fitted": 0x4005}, {"radius_mm": 500}])
def test_any_readings_and_actions_overflow_nothing(body):
    random, seen = np.random.default_rng(0), new_view(**body)
    for step in range(150):
        seen.goal_bearing = int(random.integers(-2048, 2048))
        ranges_mm = {f"at{k}": int(random.choice([0, 369, 4095])) for k in range(16)}
        assert sense(seen, (1 << 17) - 1 - step % 2 * 300, **ranges_mm) < 1 << course.BITS
        course.take_course(seen, int(random.integers(course.ACTIONS)))
