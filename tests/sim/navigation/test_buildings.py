import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from fieldmouse_sim.navigation.buildings import KINDS, room_for
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import Map, join, wall


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("robots", "radius_m"), [(1, 0.05), (3, 0.15), (20, 0.25)])
def test_every_kind_is_seeded_and_can_be_crossed(kind, robots, radius_m):
    rooms = [room_for(kind, robots, seed, radius_m=radius_m) for seed in (0, 0, 1, 2)]
    assert rooms[0].goals.tolist() == rooms[1].goals.tolist() != rooms[2].goals.tolist()
    for room in rooms:
        assert (room.kind, len(room.starts)) == (kind, robots)
        assert 2 < min(room.shortest_paths) <= max(room.shortest_paths) < room.time_limit_s / 4
        for ends in (room.starts[:, :2], room.goals):
            assert min(room.free_space(*end) for end in ends) > radius_m
            apart = np.linalg.norm(ends[:, None] - ends, axis=2) + np.eye(robots)
            assert apart.min() > 2 * radius_m


def lattice_path_m(room, start, goal, step_m=0.04):
    """By Dijkstra's method on a lattice, with steps in 32 directions."""
    xs, ys = np.meshgrid(*(np.arange(0, side, step_m) for side in room.size), indexing="ij")
    free = np.ones(xs.shape, bool)
    for one in room.solids:
        own = (xs - one.x + 1j * (ys - one.y)) / complex(one.cos, one.sin)
        beyond = np.maximum([abs(own.real) - one.half, abs(own.imag) - one.half_width], 0)
        free &= np.hypot(*beyond) >= one.radius + room.radius_m
    numbers, edges = np.arange(free.size).reshape(free.shape), []
    for dx, dy in ((dx, dy) for dx in range(4) for dy in range(-3, 4) if np.gcd(dx, dy) == 1):
        both = free & np.roll(free, (dx, dy), (0, 1))
        lengths = np.full(both.sum(), step_m * np.hypot(dx, dy))
        edges.append((lengths, numbers[both], np.roll(numbers, (dx, dy), (0, 1))[both]))
    lengths, *ends = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_array((lengths, tuple(ends)), (free.size, free.size))
    first, last = (numbers[tuple(np.round(end / step_m).astype(int))] for end in (start, goal))
    return csgraph.dijkstra(graph, False, first)[last]


@pytest.mark.parametrize("kind", ["doors", "corridor", "pockets", "passing"])
def test_shortest_ways_agree_with_a_lattice(kind):
    room = room_for(kind, 8, 3)
    longest = np.argmax(
        room.shortest_paths / np.linalg.norm(room.starts[:, :2] - room.goals, axis=1)
    )
    lattice_m = lattice_path_m(room, room.starts[longest, :2], room.goals[longest])
    assert 0.97 * lattice_m < room.shortest_paths[longest] < lattice_m + 0.06


def test_bug2_leaves_a_dead_end_that_holds_the_potential_field():
    ends = (2, 2), (5, 2), (5, 6), (2, 6)
    pocket = join(*(wall(ends[k], ends[k + 1], 0.1) for k in range(3)))
    room = Map((8, 8), pocket, np.array([(3.0, 4, 0)]), np.array([(7.0, 4)]))

    def arrivals(name):
        episodes = [Episode(room, name, seed) for seed in range(10)]
        return sum(not one.run() and one.trips()[0].status == "arrived" for one in episodes)

    assert arrivals("bug2") >= 9 > 3 > arrivals("potential")
