"""A navigator's odometry, its memory of echoes, its reflex and its calibration, all checked."""

import math
from importlib import import_module

import numpy as np
import pytest

from fieldmouse.link import messages
from fieldmouse.link.codec import Link
from fieldmouse.link.session import open_codec
from fieldmouse.navigation import robot as released
from fieldmouse.navigation.floor.messages import GOAL_MARK, MOST_MM, POSE
from fieldmouse.navigation.motion import embody
from fieldmouse.navigation.view import MAX_ROBOTS
from fieldmouse_host.goto import trip
from support import checked

odometry, echoes, guidance, floor_messages, alignment, balance = (
    import_module(f"{checked.PACKAGE}.navigation.floor.{name}")
    for name in ("odometry", "echoes", "guidance", "messages", "alignment", "balance")
)
view = import_module(f"{checked.PACKAGE}.navigation.view")
FRONT, ALL = 1 << 0 | 1 << 2 | 1 << 14, 0xFFFF


def made(layout, **fields):
    struct = layout(np.zeros(layout.WORDS, np.int32))
    for name, value in fields.items():
        setattr(struct, name, value)
    return struct


def odometer(um_per_count, track_mm, trim=1000):
    return made(odometry.Odometer, um_per_count=um_per_count, track_mm=track_mm, track_trim=trim)


@pytest.mark.parametrize(
    ("um_per_count", "track_mm", "trim"), [(10, 68, 1000), (486, 200, 1100), (5000, 500, 1000)]
)
def test_the_pose_follows_exact_arcs_for_ten_metres(um_per_count, track_mm, trim):
    random, own = np.random.default_rng(0), odometer(um_per_count, track_mm, trim)
    place, heading, counts = 0j, 0.0, np.zeros(2, int)
    for speeds_mm in np.repeat(random.uniform(-3, 11, (25, 2)), 100, axis=0):
        moved = np.rint(speeds_mm * 1000 / um_per_count).astype(int)
        counts += moved
        odometry.roll(own, *counts.tolist())  # the finest encoder's wrap a dozen times
        left_mm, right_mm = moved * um_per_count / 1000
        turn = (right_mm - left_mm) / (track_mm * trim / 1000)
        chord_mm = (left_mm + right_mm) / 2 * np.sinc(turn / math.tau)
        place, heading = place + chord_mm * np.exp(1j * (heading + turn / 2)), heading + turn
    assert abs(complex(own.x_mm, own.y_mm) - place) < 0.002 * 10_000
    assert abs(math.remainder(own.heading * math.tau / 4096 - heading, math.tau)) < 0.02


def test_a_turn_too_slow_for_the_headings_unit_still_adds_up():
    own = odometer(10, 500)
    for count in range(1, 2001):
        odometry.roll(own, -count, count)
    assert own.heading == round(2000 * 0.02 / 500 * 4096 / math.tau)


@pytest.mark.parametrize(("track_mm", "trim"), [(20, 500), (500, 1500)])
def test_the_wildest_counts_and_goals_overflow_nothing(track_mm, trim):
    random, own = np.random.default_rng(1), odometer(20_000, track_mm, trim)
    for step in range(1, 40):
        odometry.roll(own, 32767 * step, 32767 * step)
    assert own.x_mm == MOST_MM
    goal = made(floor_messages.Goal, x_mm=-MOST_MM, y_mm=MOST_MM, top_mm_s=500)
    assert guidance.aim(seen := made(view.View), own, goal)
    assert seen.goal_bearing == pytest.approx(math.atan2(1, -2) * 4096 / math.tau, abs=2)
    for counts in random.integers(0, 65536, (200, 2)).tolist():
        odometry.roll(own, *counts)


class Senses:
    def __init__(self, fitted):
        self.memory, self.pose = made(echoes.Echoes), made(floor_messages.Pose)
        self.ring = made(view.Ring, fitted=fitted)
        self.alignment = made(alignment.Alignment)
        embody(words := np.zeros(view.View.WORDS, np.int32), fitted=fitted)
        self.seen = view.View(words)
        self.seen.goal_mm = 5000

    def hear(self, ranges_mm, elapsed_ms=10):
        for sector, range_mm in ranges_mm.items():
            self.ring.ranges_mm[sector] = range_mm
            self.ring.fresh |= 1 << sector
        echoes.age(self.memory, elapsed_ms)
        echoes.listen(self.memory, self.alignment, self.pose, self.seen, self.ring)

    def near(self):
        echoes.recall(self.memory, self.pose, self.seen)
        return {k: range_mm for k, range_mm in enumerate(self.seen.ranges_mm) if range_mm < 4095}

    def allowed(self, left_mm_s, right_mm_s):
        self.near()
        seen = self.seen
        seen.left_mm_s, seen.right_mm_s = left_mm_s, right_mm_s
        guidance.hold_back(seen, self.memory, self.pose, made(floor_messages.Goal, top_mm_s=400))
        return seen.left_mm_s, seen.right_mm_s


def test_an_echo_stays_where_it_is_until_a_sonar_listens_there_again_or_it_is_old():
    senses = Senses(FRONT)
    senses.hear({0: 300, 2: 500})
    senses.pose.heading = 1024
    assert senses.near() == pytest.approx({12: 300, 14: 500}, abs=1)
    senses.hear({14: 4095})  # so soon, it may just have missed it
    assert len(senses.near()) == 2
    senses.hear({14: 4095}, 1500)
    fix = made(floor_messages.Goal, shift_x_mm=30_000, turn=-700)
    echoes.carry(senses.memory, senses.pose, fix)
    senses.pose.x_mm, senses.pose.heading = 30_000, 324
    assert senses.near() == pytest.approx({12: 300}, abs=1)
    senses.hear({}, 2500)
    assert not senses.near()


def test_a_direction_in_which_no_sonar_has_just_listened_is_not_free():
    senses = Senses(FRONT)
    senses.hear({})
    assert senses.allowed(500, 500) == (0, 0)
    senses.hear({0: 4095})
    assert senses.allowed(500, 500) == (400, 400)
    assert senses.allowed(100, 900) == (-400, 400)  # which would curve into the unknown
    senses.pose.heading = -2048
    assert senses.allowed(500, 500) == senses.allowed(-500, -500) == (0, 0)
    senses.pose.heading = 0
    senses.hear({}, 1000)
    assert senses.allowed(500, 500) == (0, 0)


def test_it_slows_for_what_is_in_its_way_and_stops_for_a_dead_sonar():
    senses = Senses(ALL)
    senses.hear(dict.fromkeys(range(16), 4095) | {0: 148, 4: 100})
    assert senses.allowed(500, 500) == (200, 200)
    assert senses.allowed(-500, -500) == (-400, -400)
    senses.hear({8: 0})
    assert senses.allowed(-500, -500) == (0, 0)


@pytest.mark.parametrize(("sonar", "degrees"), [(2, 45), (2, -25), (0, 35), (14, 0)])
def test_it_finds_how_far_a_sonar_has_turned_and_puts_its_echoes_where_they_are(sonar, degrees):
    senses, turn = Senses(FRONT), math.radians(degrees)
    senses.seen.learning = 1
    outwards = sonar * math.tau / 16
    normal = np.exp(1j * (outwards + turn))  # of a wall that it faces squarely
    for step in range(1500):  # to and fro, and weaving
        place, heading = 40 * abs(step % 40 - 20), 0.2 * math.sin(step)
        senses.pose.x_mm, senses.pose.heading = place, round(heading * 4096 / math.tau)
        mount = place + 150 * np.exp(1j * (heading + outwards))
        senses.hear({sonar: round(1500 - (mount / normal).real)})
    assert senses.alignment.mounts[sonar].turn * 360 / 4096 == pytest.approx(degrees, abs=3)
    assert senses.pose.askew == (abs(degrees) > 30) << sonar
    assert bool(senses.seen.swing) == bool(degrees)
    senses.pose.x_mm = senses.pose.heading = 0
    senses.hear({sonar: 400}, 4000)
    (echo,) = (one for one in senses.memory.points if one.left_ms)
    assert abs(complex(echo.x_mm, echo.y_mm) - 150 * np.exp(1j * outwards) - 400 * normal) < 25


@pytest.mark.parametrize("gains", [(1, 1), (0.5, 1), (1, 0.8)])
@pytest.mark.parametrize("speed_mm_s", [500, -200])
def test_it_learns_to_drive_straight_on_a_weak_wheel_and_asks_no_more_of_both(gains, speed_mm_s):
    senses, own, heading = Senses(FRONT), made(balance.Balance), 0.0
    seen = senses.seen
    for _ in range(400):
        senses.pose.heading = round(math.remainder(heading * 4096 / math.tau, 4096))
        seen.left_mm_s = seen.right_mm_s = speed_mm_s
        balance.learn_balance(own, senses.pose, seen)
        balance.even_out(own, senses.pose, seen)
        heading += (gains[1] * seen.right_mm_s - gains[0] * seen.left_mm_s) / 260 / 8
    assert gains[0] * seen.left_mm_s == pytest.approx(gains[1] * seen.right_mm_s, rel=0.02)
    assert seen.left_mm_s + seen.right_mm_s == 2 * speed_mm_s


def test_calibration_overflows_nothing_and_is_bounded_whatever_it_senses():
    random, senses, own = np.random.default_rng(0), Senses(FRONT), made(balance.Balance)
    seen, pose = senses.seen, senses.pose
    seen.learning, seen.radius_mm, seen.top_mm_s = 1, 500, 1
    for _ in range(3000):
        pose.x_mm, pose.y_mm = random.integers(-130, 130, 2).tolist()
        pose.heading = int(random.integers(-150, 150))
        senses.hear({2: int(random.integers(0, 500))})
        asked = seen.left_mm_s, seen.right_mm_s = random.integers(-2900, 2900, 2).tolist()
        balance.learn_balance(own, pose, seen)
        balance.even_out(own, pose, seen)
        changes = np.subtract((seen.left_mm_s, seen.right_mm_s), asked)
        assert all(abs(changes) <= 0.4 * np.abs(asked) + 1)


@pytest.mark.parametrize("end", [0, 8])
def test_an_end_leads_only_with_a_sonar_on_it_and_one_to_each_side(end):
    def leads(*sectors):
        return guidance.may_lead(sum(1 << (end + sector) % 16 for sector in sectors), end)

    assert all((leads(0, 2, -2), leads(0, 1, 3, -2), leads(*range(16))))
    assert not any((leads(0, 1, -1), leads(0, 2, -1, -4), leads(0, 3, -3)))
    assert not any((leads(0), leads(0, 1, 2), leads(0, -1, 3), leads(*range(1, 16))))


def test_to_other_firmware_a_goal_is_a_world_state_for_no_robot():
    def size(layouts, kind):
        return Link(open_codec(layouts, bytes(16)).state).formats[kind].size

    assert size(trip.LAYOUTS, messages.WORLD) == size(released.LAYOUTS, messages.WORLD)
    assert trip.LAYOUTS[messages.WORLD][0] == released.LAYOUTS[messages.WORLD][0]
    assert GOAL_MARK >= MAX_ROBOTS
    assert size(trip.LAYOUTS, POSE) + size(trip.LAYOUTS, messages.REPORT) == trip.ANSWER_BYTES
