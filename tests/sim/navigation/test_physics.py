"""Sonars and wheels, against their sources, a plain second version, and the firmware's driver."""

import cmath
import importlib.util
import math
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from fieldmouse.navigation.view import View
from fieldmouse_sim.navigation.body import USUAL, Body, Sonar, ring, sonars_at
from fieldmouse_sim.navigation.buildings import KINDS, room_for
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.floor import Floor
from fieldmouse_sim.navigation.maps import Map, join, obstacle, wall


def hall(*shapes, starts=((10, 10, 0),)):
    starts = np.array(starts, float)
    return Map((20, 20), join(*shapes), starts, starts[:, :2] + 5)


def reading_m(*shapes, degrees=0):
    """Of a sonar at (10, 10), in the middle of its robot."""
    body = Body((Sonar(0, (0, 0), turned_degrees=degrees),))
    return Floor(hall(*shapes), body, 0).ranges_mm()[0][0] / 1000


def near(metres):
    return pytest.approx(metres, abs=0.011)


def test_a_wall_echoes_from_its_nearest_point_and_not_at_a_glancing_angle():
    across = wall((11.05, 2), (11.05, 18), 0.1)
    assert [reading_m(across, degrees=turn) for turn in (0, 23, -23)] == [near(1)] * 3
    assert [reading_m(across, degrees=turn) for turn in (24, -45, 80, 180)] == [math.inf] * 4


@pytest.mark.parametrize(("far", "heard", "missed"), [(0.15, 20, 22), (2, 15, 16)])
def test_a_corner_echoes_in_a_narrower_cone(far, heard, missed):
    diamond = obstacle(10 + far + math.sqrt(8), 10, side=4, turn=math.pi / 4)
    assert reading_m(diamond, degrees=heard) == near(far)
    assert reading_m(diamond, degrees=missed) == math.inf


def test_a_room_corner_echoes_but_a_flush_joint_does_not():
    east = wall((11.05, 2), (11.05, 18), 0.1)
    assert reading_m(east, wall((2, 11.05), (18, 11.05), 0.1), degrees=45) == near(math.sqrt(2))
    halves = wall((11.05, 2), (11.05, 11), 0.1), wall((11.05, 11), (11.05, 18), 0.1)
    assert reading_m(*halves, degrees=45) == math.inf


def test_a_silent_wall_hides_what_is_behind_it_and_the_reach_is_four_metres():
    post = obstacle(13, 10, radius=0.2)
    assert reading_m(post) == near(2.8)
    assert reading_m(post, wall((6, 5), (16, 15), 0.05)) == math.inf
    assert [reading_m(obstacle(x, 10, radius=1)) for x in (14.95, 15.05)] == [near(3.95), math.inf]


def shape_of(one):
    if one.radius:
        return shapely.Point(one.x, one.y).buffer(one.radius, 64)
    ends = [
        complex(a * one.half, b * one.half_width) for a, b in ((1, 1), (-1, 1), (-1, -1), (1, -1))
    ]
    ends = complex(one.x, one.y) + complex(one.cos, one.sin) * np.array(ends)
    return shapely.Polygon(np.column_stack([ends.real, ends.imag]))


def plain_echo_m(shapes, solid, corners, at, way):
    echoes = []
    nearest = [
        complex(*shapely.shortest_line(one, shapely.Point(at.real, at.imag)).coords[0])
        for one in shapes
    ]
    surfaces = [z for z in nearest if min(abs(corners - z)) > 1e-6]
    for places, degrees, mouth in ((surfaces, 23.5, 0), (corners, 15, 0.015)):
        for place in places:
            seen = (place - at) / way
            if (
                seen.real > 0
                and abs(seen.imag) < seen.real * math.tan(math.radians(degrees)) + mouth
            ):
                end = place - 0.002 * (place - at) / abs(seen)
                if not solid.intersects(
                    shapely.LineString([(at.real, at.imag), (end.real, end.imag)])
                ):
                    echoes.append(abs(seen))
    return min((far for far in echoes if far < 4), default=math.inf)


def test_the_index_gives_the_echoes_that_plain_geometry_does():
    agreed = []
    for kind in KINDS:
        room = room_for(kind, 4, 7)
        boxes = shapely.union_all(
            [shape_of(one) for one in room.solids if not one.radius], grid_size=1e-8
        )
        corners = shapely.get_coordinates(boxes.simplify(1e-6)) @ (1, 1j)
        for index, ranges_mm in enumerate(Floor(room, USUAL, 0).ranges_mm()):
            others = [
                obstacle(x, y, radius=0.15)[0] for x, y, _ in np.delete(room.starts, index, 0)
            ]
            shapes = [*map(shape_of, (*room.solids, *others))]
            x, y, heading = room.starts[index]
            for sector, range_mm in enumerate(ranges_mm):
                way = cmath.rect(1, heading + sector * math.tau / 16)
                at = complex(x, y) + 0.15 * way
                plain_m = plain_echo_m(shapes, shapely.union_all(shapes), corners, at, way)
                agreed.append(range_mm / 1000 == near(plain_m))
    assert np.mean(agreed) > 0.99  # an echo on the very edge of a cone may go either way


def test_what_is_out_of_reach_is_not_in_a_cells_list():
    def listed(*shapes):
        blocks, at, count = hall(obstacle(1, 2, side=1), *shapes).grid.blocks, 0, 0
        while blocks["gap"][at] < math.inf:
            count, at = count + blocks["count"][at], blocks["next"][at]
        return count

    assert (
        0 < listed() == listed(*(obstacle(x, y, side=0.3) for x in range(8, 20) for y in range(20)))
    )


def run_driver(monkeypatch, ranges_m, duration_ms, insets_mm=None):
    """When board/sonars.py fires each sonar, and what it reads. Pins keep to the datasheet."""
    clock, pings, pins = SimpleNamespace(us=0), [[] for _ in ranges_m], {}

    class Pin:
        IN = OUT = IRQ_RISING = IRQ_FALLING = 0

        def __init__(self, name, mode, value=0):
            self.name, self.level, self.edges_us, pins[name] = name, value, [], self

        def irq(self, handler, _):
            self.handler = handler

        def __call__(self, level=None):
            if level:
                pings[self.name].append(clock.us // 1000)
                echo_us = round(min(2e6 * ranges_m[self.name] / 343, 38_000))
                pins[~self.name].edges_us = [clock.us + 500, clock.us + 500 + echo_us]
            return self.level

    monkeypatch.setitem(sys.modules, "machine", SimpleNamespace(Pin=Pin))
    ticks = {"ticks_us": lambda: clock.us, "ticks_ms": lambda: clock.us // 1000, "sleep_us": int}
    for name, function in ticks.items():
        monkeypatch.setattr(time, name, function, raising=False)
    spec = importlib.util.find_spec("fieldmouse.board.sonars")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    driver = module.Sonars([(k, ~k, k) for k in range(len(ranges_m))], {}, insets_mm)
    for now_ms in range(duration_ms):
        for pin in pins.values():
            while pin.edges_us and pin.edges_us[0] <= 1000 * now_ms:
                pin.level, clock.us = 1 - pin.level, pin.edges_us.pop(0)
                pin.handler(pin)
        clock.us = 1000 * now_ms
        driver.tick(now_ms)
    return pings, driver.ranges_mm


@pytest.mark.parametrize("sonars", [ring(16), ring(4), sonars_at(0, 22.5, -22.5)])
def test_sonars_fire_when_the_boards_driver_would_fire_them(monkeypatch, sonars):
    room = hall(wall((10.7, 2), (10.7, 18), 0.1), obstacle(10, 14.06, radius=1))
    body = Body(sonars)
    ranges_m = np.array(Floor(room, body, 0).ranges_mm()[0])[[one.sector for one in sonars]] / 1000
    episode, fired = Episode(room, None, 0, body=body), []
    for _ in range(16):
        episode.run(1)
        fired.append(episode.robots["fired_ms"][0, : len(sonars)][::-1].copy())
    pings, _ = run_driver(monkeypatch, ranges_m, 3000)
    began_ms = pings[-1][0] + 39 * len(sonars) + 1
    for step, last_ms in enumerate(fired, 1):
        expected = [max(ms - began_ms for ms in own if ms - began_ms < 125 * step) for own in pings]
        assert last_ms.tolist() == expected


def test_a_sonar_inside_the_rim_gives_the_range_from_the_rim(monkeypatch):
    room, body = hall(wall((10.7, 2), (10.7, 18), 0.1)), Body((Sonar(0, (60, 40)),), 200)
    heard_m = Floor(room, body, 0).ranges_mm()[0][0] / 1000
    _, read_mm = run_driver(monkeypatch, [heard_m], 100, body.insets_mm)
    simulated_mm = Episode(room, None, 0, body=body).robots["readings_mm"][0, 0]
    assert [heard_m, read_mm[0] / 1000, simulated_mm / 1000] == [near(0.59), near(0.55), near(0.55)]


def driven(body, left_mm_s, right_mm_s, steps, seed=0):
    episode = Episode(hall(), None, seed, body=body)
    episode.robots["reflex"] = False
    episode.views[0][[View.left_mm_s, View.right_mm_s]] = left_mm_s, right_mm_s
    episode.run(steps)
    return episode.robots[0]


def test_wheels_lag_slip_and_keep_to_their_bodys_speed_and_track():
    assert driven(Body(motor_lag_ms=250), 400, 400, 2).wheels == pytest.approx(
        [0.253] * 2, abs=1e-3
    )
    assert driven(Body(motor_lag_ms=10), 1000, 1000, 1).wheels == pytest.approx([7 / 8] * 2)
    assert driven(Body(top_speed_mm_s=200), 500, 500, 8).x - 10 == pytest.approx(0.19, abs=0.01)
    narrow = driven(Body(track_mm=130), -260, 260, 8)
    assert (narrow.heading, narrow.wheels[1]) == pytest.approx((1.9, 0.13), rel=0.03)
    ends = [driven(USUAL, 500, 500, 8, seed) for seed in range(30)]
    assert np.std([end.rolled[0] for end in ends]) < 1e-9 < 0.001 < np.std([end.x for end in ends])


def test_a_robot_touches_things_at_its_own_radius():
    room = hall(wall((12.05, 2), (12.05, 18), 0.1))
    room.goals[0] = 15, 10
    for diameter_mm in (120, 480):
        episode = Episode(room, "straight", 0, body=Body(diameter_mm=diameter_mm))
        episode.run()
        assert 0 <= episode.robots["x"][0] + diameter_mm / 2000 - 12 < 0.035
