"""Round two-wheeled robots in a room: their wheels, their sonars, and what they touch."""

import cmath
import math
from functools import lru_cache

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.navigation.view import FAR_MM, SONARS

from ..numerics.records import Record, new_record, record_type
from ..numerics.rng import derive_seed, noise
from . import sonar
from .baselines import BASELINE
from .body import Body
from .grid import BLOCK, CELLS, F4, cell_of, room_around
from .maps import Map

MOST_M_S2 = 7.0  # by which a wheel changes its speed: all that rubber on a hard floor can bear
SLIP = 0.03  # of a wheel's speed over the floor, as a standard deviation
_ELSEWHERE = 1e6

ROBOT = record_type(
    x="f8",
    y="f8",
    heading="f8",
    cos="f8",  # of the heading
    sin="f8",
    wheels=("f8", 2),  # the left and right rims' speeds, in m/s
    rolled=("f8", 2),  # by each, in all
    gains=("f8", 2),  # the share of each one's speed that moves the robot
    leeway="f8",  # how far it can go before it might touch an obstacle
    travelled="f8",
    sonar="i8",  # that is listening, or is next
    listening="?",
    due_ms="i8",  # when that is read, or fires
    fired_ms=("i8", SONARS),
    reading_mm="i8",
    readings_mm=("i8", SONARS),  # the last of each sector
    goal_x="f8",
    goal_y="f8",
    status="i8",
    steps="i8",
    earned="f8",
    driver="i8",
    baseline=BASELINE,
    reflex="?",
    seen="i8",  # the addresses of its firmware's buffers
    board="i8",
    calibration="i8",  # or 0 if it takes its body on trust
    model="i8",
    episode="i8",
    offers="i8",  # how many of its rules have been passed on
)
_MOUNT = record_type(place="c16", way="c16", sector="i8", inset_mm="i8")
ROOM = record_type(
    cells=CELLS,
    crowd=BLOCK,  # the robots, as circles
    radius="f8",
    track="f8",
    top_speed="f8",
    tick_s="f8",  # for which the wheels are turned at a time
    response="f8",  # the share of a change of speed that they make in that time
    mean_response="f8",  # and on average meanwhile
    mounts=(_MOUNT, SONARS),  # in the order in which they fire
    sonars="i8",
    step="i8",
    last_step="i8",
    sharing="?",
    rng=("u8", 1),
)


def new_world(room_map: Map, body: Body, tick_s: float, *seed: int) -> tuple[Record, np.ndarray]:
    """A ROOM, and a ROBOT standing at each of the map's starts."""
    room, robots = new_record(ROOM), np.zeros(len(room_map.starts), ROBOT)
    room["cells"], room.rng[0] = room_map.grid.cells, derive_seed(*seed)
    room.radius, room.track = body.radius_m, body.track_mm / 1000
    room.top_speed, lags = body.top_speed_mm_s / 1000, 1000 * tick_s / body.motor_lag_ms
    room.tick_s, room.response = tick_s, -math.expm1(-lags)
    room.mean_response = 1 - room.response / lags
    room.sonars, room["mounts"][: len(body.sonars)] = len(body.sonars), _mounts(body)
    robots["x"], robots["y"], robots["heading"] = room_map.starts.T
    robots["gains"], robots["readings_mm"] = 1, FAR_MM
    return room, robots


@lru_cache(16)
def _mounts(body: Body) -> np.ndarray:
    """A board's driver starts with the last sonar."""
    rows = []
    for one in reversed(body.sonars):
        rim = cmath.rect(body.radius_m, math.radians(one.degrees))
        way = cmath.rect(1, math.radians(one.degrees + one.turned_degrees))
        place = complex(*one.place_mm) / 1000 if one.place_mm else rim
        rows.append((place, way, one.sector, body.insets_mm[one.sector]))
    return np.array(rows, _MOUNT)


@compiled
def place_all(room: Record, robots: np.ndarray) -> None:
    """Bring up to date what follows from the robots' poses."""
    crowd = room.crowd
    crowd.count = len(robots)
    for i in range(len(robots)):
        robot = robots[i]
        robot.cos, robot.sin = math.cos(robot.heading), math.sin(robot.heading)
        crowd.x[i], crowd.y[i], crowd.radius[i] = robot.x, robot.y, room.radius


@compiled
def lift(room: Record, index: int) -> None:
    """Take a robot out of the crowd, so that it does not hear itself."""
    room.crowd.x[index] = _ELSEWHERE


@compiled
def put_down(room: Record, robot: Record, index: int) -> None:
    room.crowd.x[index], room.crowd.y[index] = robot.x, robot.y


@compiled
def ping_m(room: Record, blocks: np.ndarray, robot: Record, mount: Record) -> float:
    """What a sonar of a lifted robot would read now, or infinity for no echo."""
    heading = complex(robot.cos, robot.sin)
    at, way = complex(robot.x, robot.y) + heading * mount.place, heading * mount.way
    cell = cell_of(room.cells, at.real, at.imag)
    range_m = sonar.echo_m(
        blocks, cell, room.crowd, F4(at.real), F4(at.imag), F4(way.real), F4(way.imag)
    )
    return max(range_m + sonar.NOISE_M * noise(room.rng), sonar.LEAST_M)


@compiled
def _turn_wheel(room: Record, robot: Record, side: int, wanted: float) -> float:
    """Returns the mean speed at which it moves its side of the robot."""
    before, most = robot.wheels[side], MOST_M_S2 * room.tick_s
    short = max(-room.top_speed, min(wanted, room.top_speed)) - before
    robot.wheels[side] += max(-most, min(short * room.response, most))
    mean = before + max(-most / 2, min(short * room.mean_response, most / 2))
    robot.rolled[side] += mean * room.tick_s
    return mean * robot.gains[side] * (1 + SLIP * noise(room.rng))


@compiled
def turn_wheels(room: Record, robot: Record, left: float, right: float) -> tuple[float, float]:
    """Ask for those speeds for a tick. Returns the robot's speed, and its rate of turning."""
    left, right = _turn_wheel(room, robot, 0, left), _turn_wheel(room, robot, 1, right)
    return (left + right) / 2, (right - left) / room.track


@compiled
def roll(robot: Record, ahead_m: float, turn: float) -> None:
    """Along an arc, which is well under a radian."""
    half, squared = turn / 2, turn * turn / 4
    cos, sin = 1 - squared * (0.5 - squared * (1 / 24)), half * (1 - squared * (1 / 6))
    midway = complex(robot.cos, robot.sin) * complex(cos, sin)
    robot.x += ahead_m * midway.real
    robot.y += ahead_m * midway.imag
    facing = midway * complex(cos, sin)
    robot.heading, robot.cos, robot.sin = robot.heading + turn, facing.real, facing.imag
    robot.travelled += abs(ahead_m)
    robot.leeway -= abs(ahead_m)


@compiled
def touches(room: Record, blocks: np.ndarray, robots: np.ndarray, index: int) -> bool:
    robot = robots[index]
    for other in range(len(robots)):
        dx, dy = robots[other].x - robot.x, robots[other].y - robot.y
        if other != index and dx * dx + dy * dy < (2 * room.radius) ** 2:
            return True
    if robot.leeway <= 0:
        cell = cell_of(room.cells, robot.x, robot.y)
        robot.leeway = room_around(blocks, cell, robot.x, robot.y) - room.radius
    return robot.leeway < 0
