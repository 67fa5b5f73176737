"""Navigators that were trained for the paper's messages do what version 1 had them do."""

from binascii import crc32
from pathlib import Path

import numpy as np
import pytest

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator
from fieldmouse.navigation.view import View


def stored():
    return Navigator(Classifiers.load(Path(__file__).with_name("stored") / "navigation-1.fm"))


def from_heading(actions):
    lcs = Classifiers(20, actions)
    for bit in range(20):
        lcs.add("#" * bit + "1" + "#" * (19 - bit), bit * 7 % actions, 100 * bit)
    return Navigator(lcs, learning=False)


def digest(navigator):
    """Of its messages, rewards, actions and wheel speeds, and then of what it has learned."""
    random, view, total = np.random.RandomState(0), navigator.view, 0
    for step in range(400):
        view[View.goal_mm], view[View.goal_bearing] = 9000 - 20 * step, random.randint(-900, 900)
        view[View.ranges_mm :][:16] = random.randint(50, 2000, 16)
        view[View.status] = 2 * (step % 150 == 149)
        navigator.navigate()
        told = view[[View.message, View.reward_q12, View.action, View.left_mm_s, View.right_mm_s]]
        total = crc32(told.tobytes(), total)
    navigator.lcs.save("learned.fm")
    return crc32(Path("learned.fm").read_bytes()[:-4], total) if view[View.learning] else total


@pytest.mark.parametrize(
    ("make", "as_released"),
    [
        (stored, 763184412),
        (lambda: from_heading(64), 1091091968),
        (lambda: from_heading(8), 1844270078),
    ],
)
def test_the_same_readings_give_the_same_steps_and_learning(make, as_released):
    assert digest(make()) == as_released
