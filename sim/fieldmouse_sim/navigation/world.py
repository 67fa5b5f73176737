"""The compiled loop of an episode: robots sense, decide and move, eight times a second."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled, flattened
from fieldmouse.lcs.sharing import receive
from fieldmouse.lcs.structs import Episode, Model
from fieldmouse.navigation import view
from fieldmouse.navigation.motion import STEP_HZ, TRACK_MM
from fieldmouse.navigation.navigator import navigate
from fieldmouse.navigation.view import View
from fieldmouse.plane import TURN, wrap

from ..numerics.records import Record
from . import onboard, physics, sonar
from .baselines import run_baseline

ARRIVAL_M = 0.15
TICKS = 2  # in a step
TICK_S = 1 / (STEP_HZ * TICKS)
LEARNER, EXTERNAL = -1, -2  # who drives a robot, if no baseline does


@compiled
def _tend_sonars(room: Record, blocks: np.ndarray, robot: Record) -> None:
    """As board/sonars.py does: read the sonar that is due, and fire the next if it has rested."""
    if robot.listening:
        sector = room.mounts[robot.sonar].sector
        robot.readings_mm[sector] = robot.reading_mm
        onboard.hear(robot, sector, robot.reading_mm)
        robot.sonar = robot.sonar + 1 if robot.sonar + 1 < room.sonars else 0
    rested_ms = robot.fired_ms[robot.sonar] + sonar.CYCLE_MS
    robot.listening = rested_ms <= robot.due_ms
    if robot.listening:
        mount = room.mounts[robot.sonar]
        range_m = physics.ping_m(room, blocks, robot, mount)
        robot.reading_mm = int(max(0, min(1000 * range_m - mount.inset_mm, view.FAR_MM)))
        robot.fired_ms[robot.sonar] = robot.due_ms
        robot.due_ms += sonar.busy_ms(range_m)
    else:
        robot.due_ms = rested_ms


@compiled
def switch_on(room: Record, blocks: np.ndarray, robots: np.ndarray) -> None:
    """The robots stand until each of their sonars has been read."""
    physics.place_all(room, robots)
    for index in range(len(robots)):
        robot = robots[index]
        robot.due_ms = -room.sonars * sonar.busy_ms(math.inf) - 1
        for k in range(room.sonars):
            robot.fired_ms[k] = robot.due_ms - sonar.CYCLE_MS
        physics.lift(room, index)
        while robot.due_ms < 0:
            _tend_sonars(room, blocks, robot)
        physics.put_down(room, robot, index)


@compiled
def sense(robots: np.ndarray) -> None:
    """Write what each robot senses into its view."""
    for index in range(len(robots)):
        robot = robots[index]
        seen = View(robot.seen)
        if robot.status == view.UNDER_WAY or seen.status == view.UNDER_WAY:
            dx, dy = robot.goal_x - robot.x, robot.goal_y - robot.y
            seen.goal_mm = round(1000 * math.sqrt(dx * dx + dy * dy))
            seen.goal_bearing = wrap(round((math.atan2(dy, dx) - robot.heading) * TURN / math.tau))
        seen.number = index
        seen.status = robot.status
        if robot.status == view.UNDER_WAY:
            onboard.look(robot)


@compiled
def run_controllers(room: Record, robots: np.ndarray) -> None:
    """Let the robots that live here set their wheels, and then pass round the rules they offer."""
    for index in range(len(robots)):
        robot = robots[index]
        if robot.driver == LEARNER:
            navigate(View(robot.seen), Model(robot.model), Episode(robot.episode))
        elif robot.status == view.UNDER_WAY:
            run_baseline(robot)
    for index in range(len(robots)):
        robot = robots[index]
        if room.sharing and robot.driver == LEARNER:
            mail = Episode(robot.episode).mail
            if mail.offers != robot.offers:
                robot.offers = mail.offers
                for other in range(len(robots)):
                    if other != index:
                        taker = robots[other]
                        receive(Model(taker.model), Episode(taker.episode), mail.offered)


@compiled
def _drive(room: Record, blocks: np.ndarray, robot: Record, now_ms: float) -> None:
    """For a tick, while its sonars fire. A view's wheel speeds are for a track of TRACK_MM."""
    seen = View(robot.seen)
    ahead = (seen.left_mm_s + seen.right_mm_s) / 2000
    rim = (seen.right_mm_s - seen.left_mm_s) * room.track * (0.5 / TRACK_MM)
    speed, spin = physics.turn_wheels(room, robot, ahead - rim, ahead + rim)
    end_ms = now_ms + 1000 * TICK_S
    while True:
        seconds = (min(robot.due_ms, end_ms) - now_ms) * 0.001
        physics.roll(robot, speed * seconds, spin * seconds)
        now_ms = robot.due_ms
        if now_ms >= end_ms:
            return
        _tend_sonars(room, blocks, robot)


@compiled
def move(room: Record, blocks: np.ndarray, robots: np.ndarray) -> bool:
    """Drive for a step. A robot that arrives or touches anything stays there, in the others' way.

    Returns whether any was under way, so there is a last step in which all hear how they did.
    """
    any_under_way = False
    for index in range(len(robots)):
        robot = robots[index]
        if robot.status == view.UNDER_WAY:
            any_under_way = True
            robot.earned += View(robot.seen).reward_q12 / 4096
            robot.steps += 1
            if robot.reflex:
                onboard.hold_back(robot)
    for tick in range(TICKS):
        for index in range(len(robots)):
            if robots[index].status == view.UNDER_WAY:
                physics.lift(room, index)
                _drive(room, blocks, robots[index], (room.step * TICKS + tick) * 1000 * TICK_S)
                physics.put_down(room, robots[index], index)
        for index in range(len(robots)):
            robot = robots[index]
            if robot.status == view.UNDER_WAY:
                if physics.touches(room, blocks, robots, index):
                    robot.status = view.COLLIDED
                elif (robot.goal_x - robot.x) ** 2 + (robot.goal_y - robot.y) ** 2 < ARRIVAL_M**2:
                    robot.status = view.ARRIVED
    room.step += 1
    if room.step % STEP_HZ == 0:  # before small errors add up
        physics.place_all(room, robots)
    for index in range(len(robots)):
        if room.step >= room.last_step and robots[index].status == view.UNDER_WAY:
            robots[index].status = view.HALTED
    return any_under_way


@flattened
def run(room: Record, blocks: np.ndarray, robots: np.ndarray, steps: int) -> bool:
    """Take up to so many steps. Returns whether the episode goes on."""
    for _ in range(steps):
        sense(robots)
        run_controllers(room, robots)
        if not move(room, blocks, robots):
            return False
    return True
