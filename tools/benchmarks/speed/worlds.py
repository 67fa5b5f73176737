"""The simulators with learning on, beside other projects' simulators with none."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version

import numpy as np

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, view
from fieldmouse_host.models import shipped
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.navigation import training as navigation
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import Map, generate
from fieldmouse_sim.soccer.training.q_learning import Plan, train, untrained
from fieldmouse_sim.soccer.world.leagues import FRAME_HZ, LEAGUES

from .rows import SEED, Row, cpu_s, race, rounded

TITLE = "The simulators, on one core"
MATCHES = 5
BATCHES = (1024, 4096, 16_384, 65_536)
ROOMS = 300
OBSTACLES = 10


def _soccer_rate(league: str, matches: int) -> float:
    plan = Plan(league=league, matches=matches, seed=SEED)
    steps = matches * 2 * LEAGUES[league].half_s * FRAME_HZ
    return steps / cpu_s(lambda: list(train(untrained(plan), plan)))


def _vmas_rate(batch: int, scripted: bool) -> float:
    """With no dense reward, and with actions made beforehand."""
    torch = import_module("torch")
    torch.set_num_threads(1)
    sides = {
        "n_blue_agents": 5,
        "n_red_agents": 5,
        "ai_red_agents": scripted,
        "dense_reward": False,
    }
    env = import_module("vmas").make_env("football", batch, "cpu", seed=SEED, **sides)
    actions, steps = env.get_random_actions(), max(2, 20_000 // batch)
    with torch.no_grad():
        env.step(actions)
        return steps * batch / cpu_s(lambda: [env.step(actions) and None for _ in range(steps)])


def _soccer() -> Iterator[Row]:
    _soccer_rate("mirosot", 1)  # loads the compiled code
    rate, longer = _soccer_rate("mirosot", MATCHES), _soccer_rate("mirosot", 10 * MATCHES)
    peer_rate, batch = max((_vmas_rate(batch, True), batch) for batch in BATCHES)
    peer_rate = max(peer_rate, _vmas_rate(batch, False))
    yield race(
        f"Five a side, learning, {MATCHES} matches: {rounded(rate / FRAME_HZ)} times real time",
        "steps",
        rate,
        f"vmas {version('vmas')} football in its best batch ({batch:,})",
        peer_rate,
        f"{10 * MATCHES} matches: {10 * rate / longer:.1f} times as long",
    )
    yield Row("Three a side, likewise", f"{rounded(_soccer_rate('vsss', MATCHES))} steps a second")


def _room(robots: int, number: int) -> Map:
    room = generate(robots, SEED, number)
    return replace(room, obstacles=room.obstacles[:OBSTACLES])


def _robot_step_s(lcs: Classifiers, robots: int, rooms: int = ROOMS) -> float:
    """Learning, and sharing rules. A robot that has stopped takes no more steps."""
    pools = independent_copies(lcs, robots, SEED)
    seconds = steps = 0
    for number in range(rooms):
        navigators = [Navigator(lcs, i) for i, lcs in enumerate(pools)]
        episode = Episode(_room(robots, number), navigators, SEED, number, share=True)
        seconds += cpu_s(episode.run)
        steps += int(episode.robots["steps"].sum())
    return seconds / steps


def _irsim_rate(rooms: int = 5, steps: int = 200) -> float:
    """With one ray for each sonar, and with commands made beforehand."""
    commands = [np.array([[0.1], [1.0]])] * 3  # small circles, so that none collides and stops
    with redirect_stdout(sys.stderr):  # it talks as it is imported
        from benchmarks.irsim_world import make_world
    worlds = [make_world(_room(3, number), view.SONARS) for number in range(rooms)]
    seconds = cpu_s(lambda: [w.step(commands, [0, 1, 2]) for w in worlds for _ in range(steps)])
    return rooms * steps / seconds


def _navigation() -> Iterator[Row]:
    trained = Classifiers.load(shipped.path("navigation"))
    blank = navigation.untrained(navigation.Plan(seeded=False))
    _robot_step_s(trained, 3, 1)  # loads the compiled code
    peer = f"ir-sim {version('ir-sim')}", _irsim_rate()
    for name, lcs in (
        ("the shipped navigator learning on", trained),
        ("learning from nothing", blank),
    ):
        rate = 1 / (3 * _robot_step_s(lcs, 3))
        crowding = _robot_step_s(lcs, 20, ROOMS // 3) / _robot_step_s(lcs, 2)
        work = f"3 robots, 16 sonars, {OBSTACLES} obstacles: {name}"
        yield race(work, "steps", rate, *peer, f"20 robots: {10 * crowding:.1f} times as long as 2")


def rows() -> Iterator[Row]:
    yield from _soccer()
    yield from _navigation()
