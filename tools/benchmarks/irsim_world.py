"""A trained navigator, unchanged, in ir-sim: its obstacles, lidar, kinematics and collisions."""

import json
import math
import tempfile
from pathlib import Path
from typing import Any

import irsim
import numpy as np

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import view
from fieldmouse.navigation.motion import STEP_HZ, TRACK_MM
from fieldmouse.navigation.view import View
from fieldmouse_host.models import shipped
from fieldmouse_sim.navigation import onboard, world
from fieldmouse_sim.navigation.body import USUAL
from fieldmouse_sim.navigation.evaluation import run_episodes, start_episode, summarise
from fieldmouse_sim.navigation.maps import Map, generate
from fieldmouse_sim.numerics.records import Record
from fieldmouse_sim.numerics.rng import EVALUATION

RAYS = 3
BEAMS = view.SONARS * RAYS


def describe(room_map: Map, beams: int) -> dict[str, Any]:
    width, height = room_map.size
    walls = [[0, 0], [width, 0], [width, height], [0, height], [0, 0]]
    lidar = {
        "name": "lidar2d",
        "number": beams,
        "angle_range": math.tau * (1 - 1 / beams),
        "offset": [0, 0, math.pi / beams],  # so that one beam points straight ahead
        "range_max": 2.15,
        "noise": True,
        "std": 0.01,
    }
    return {
        "world": {"width": width, "height": height, "step_time": 1 / STEP_HZ},
        "robot": [
            {
                "kinematics": {"name": "diff"},
                "shape": {"name": "circle", "radius": USUAL.radius_m},
                "state": start,
                "goal": [*goal, 0],
                "goal_threshold": world.ARRIVAL_M,
                "vel_min": [-1, -7],
                "vel_max": [1, 7],
                "sensors": [lidar],
            }
            for start, goal in zip(room_map.starts.tolist(), room_map.goals.tolist(), strict=True)
        ],
        "obstacle": [{"shape": {"name": "linestring", "vertices": walls}, "state": [0, 0, 0]}]
        + [
            {
                "shape": {"name": "rectangle", "length": 2 * half, "width": 2 * wide}
                if half
                else {"name": "circle", "radius": radius},
                "state": [x, y, math.atan2(sin, cos)],
            }
            for x, y, cos, sin, half, wide, radius in room_map.obstacles.tolist()
        ],
    }


def _sense(own: Record, robot: Any) -> None:
    """Each sonar reads the nearest of its sector's beams."""
    own.x, own.y, own.heading = robot.state[:3, 0]
    beams = np.roll(robot.get_lidar_scan()["ranges"], RAYS // 2 - (BEAMS // 2 - 1))
    ranges_m = beams.reshape(view.SONARS, RAYS).min(axis=1) - USUAL.radius_m
    for sector, range_m in enumerate(ranges_m.tolist()):
        onboard.hear(own, sector, max(round(1000 * range_m), 0))


def _command(own: Record, seen: np.ndarray) -> np.ndarray:
    if own.status != view.UNDER_WAY:
        return np.zeros((2, 1))
    onboard.hold_back(own)
    left, right = seen[View.left_mm_s], seen[View.right_mm_s]
    return np.array([[(left + right) / 2000], [(right - left) / TRACK_MM]])


def make_world(room_map: Map, beams: int = BEAMS) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.yaml")
        path.write_text(json.dumps(describe(room_map, beams)))
        return irsim.make(
            str(path), display=False, disable_all_plot=True, log_level="ERROR", seed=0
        )


def cross(lcs: Classifiers, room_map: Map) -> list[str]:
    """Our episode only holds the robots' firmware. It never moves them, nor pings for them."""
    env, episode = make_world(room_map), start_episode(lcs, room_map, 0)
    for board, seen in zip(episode.boards, episode.views, strict=True):
        board[:] = onboard.new_board(USUAL, seen)  # forgets what it heard in our world
    commands = [np.zeros((2, 1))] * len(episode.robots)
    for _ in range(episode.room.last_step):
        env.step(commands, list(range(len(commands))))
        for own, robot in zip(episode.robots, env.robot_list, strict=True):
            if own.status == view.UNDER_WAY and (robot.collision_flag or robot.arrive_flag):
                own.status = view.COLLIDED if robot.collision_flag else view.ARRIVED
            _sense(own, robot)
        if all(episode.robots["status"] != view.UNDER_WAY):
            break
        episode.sense()
        world.run_controllers(episode.room, episode.robots)
        commands = list(map(_command, episode.robots, episode.views))
    return [trip.status for trip in episode.trips()]


def score(lcs: Classifiers, maps: int, seed: int = 0) -> dict[str, float]:
    rooms = (generate(3, EVALUATION, seed, number) for number in range(maps))
    endings = [end for room in rooms for end in cross(lcs, room)]
    return {name: endings.count(name) / len(endings) for name in ("arrived", "collided")}


def report(maps: str = "200", seed: str = "41") -> None:
    lcs = Classifiers.load(shipped.path("navigation"))
    print("ours:", summarise(run_episodes(lcs, int(maps), seed=int(seed))))
    print("ir-sim:", score(lcs, int(maps), int(seed)))
