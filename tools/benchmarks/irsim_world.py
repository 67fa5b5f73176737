"""A trained navigator, unchanged, in ir-sim: its obstacles, lidar, kinematics and collisions."""

import json
import math
import tempfile
from pathlib import Path
from typing import Any

import irsim
import numpy as np

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, view
from fieldmouse.navigation.motion import STEP_HZ, TRACK_MM
from fieldmouse.navigation.view import Sensed, View
from fieldmouse_host.models import shipped
from fieldmouse_sim.navigation.body import USUAL
from fieldmouse_sim.navigation.maps import Map, generate
from fieldmouse_sim.navigation.world import ARRIVAL_M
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
                "goal_threshold": ARRIVAL_M,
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


def command(navigator: Navigator, robot: Any, goal: np.ndarray) -> np.ndarray:
    x, y, heading = robot.state[:3, 0]
    beams = np.roll(robot.get_lidar_scan()["ranges"], RAYS // 2 - (BEAMS // 2 - 1))
    ranges_m = beams.reshape(view.SONARS, RAYS).min(axis=1) - USUAL.radius_m
    bearing = math.remainder(math.atan2(goal[1] - y, goal[0] - x) - heading, math.tau)
    seen = navigator.view
    seen[View.goal_mm] = 1000 * math.dist((x, y), goal)
    seen[View.goal_bearing] = bearing * 4096 / math.tau
    seen[View.ranges_mm : Sensed.WORDS] = 1000 * np.maximum(ranges_m, 0)
    navigator.navigate()
    left, right = seen[View.left_mm_s], seen[View.right_mm_s]
    return np.array([[(left + right) / 2000], [(right - left) / TRACK_MM]])


def make_world(room_map: Map, beams: int = BEAMS) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        world = Path(folder, "world.yaml")
        world.write_text(json.dumps(describe(room_map, beams)))
        return irsim.make(
            str(world), display=False, disable_all_plot=True, log_level="ERROR", seed=0
        )


def cross(lcs: Classifiers, room_map: Map) -> list[str]:
    env = make_world(room_map)
    robots = env.robot_list
    navigators = [Navigator(lcs, learning=False) for _ in robots]
    endings = ["out of time"] * len(robots)
    commands = [np.zeros((2, 1))] * len(robots)
    for _ in range(round(room_map.time_limit_s * STEP_HZ)):
        env.step(commands, list(range(len(robots))))
        for i, robot in enumerate(robots):
            if endings[i] == "out of time" and (robot.collision_flag or robot.arrive_flag):
                endings[i] = "collided" if robot.collision_flag else "arrived"
            going = endings[i] == "out of time"
            commands[i] = (
                command(navigators[i], robot, room_map.goals[i]) if going else np.zeros((2, 1))
            )
        if "out of time" not in endings:
            break
    return endings


def score(lcs: Classifiers, maps: int) -> dict[str, float]:
    endings = [
        end for number in range(maps) for end in cross(lcs, generate(3, EVALUATION, 0, number))
    ]
    return {name: endings.count(name) / len(endings) for name in ("arrived", "collided")}


def report() -> None:
    print(score(Classifiers.load(shipped.path("navigation")), 100))
