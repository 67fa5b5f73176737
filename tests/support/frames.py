"""Crowded scenes for the renderer, and a score of what vision makes of them."""

import math
from collections import Counter, defaultdict

import numpy as np

from fieldmouse_host.sighting import SeenRobot
from fieldmouse_host.vision.patches import rotation
from fieldmouse_sim.soccer.leagues import BALL_RADIUS_M, ROBOT_HALF_M

FOUND_M = 0.03


def _gap(one, other):
    """Between two robots, by the best separating axis. Negative if they overlap."""
    turn = one.heading - other.heading
    reach = ROBOT_HALF_M * (1 + abs(math.cos(turn)) + abs(math.sin(turn)))
    between = np.array([other.x - one.x, other.y - one.y])
    return max(abs(between @ rotation(robot.heading)).max() for robot in (one, other)) - reach


def _ball_gap(ball, robot):
    local = (np.array(ball) - (robot.x, robot.y)) @ rotation(robot.heading)
    return np.hypot(*np.maximum(abs(local) - ROBOT_HALF_M, 0)) - BALL_RADIUS_M


def scene(league, dice, touching=0.3):
    """A ball and both teams. This share of them touch a robot, and half of those lie flush."""
    limits = np.array([league.half_length, league.half_width])
    robots = []

    def beside(robot, distance):
        side = robot.heading + dice.integers(4) * math.pi / 2
        return (robot.x, robot.y) + rotation(side) @ (distance + 1e-4, dice.uniform(-0.035, 0.035))

    waiting = [(team, number) for number in range(league.robots) for team in ("blue", "yellow")]
    while waiting:
        place, heading = dice.uniform(-limits, limits), dice.uniform(-math.pi, math.pi)
        if robots and dice.random() < touching:
            other = robots[dice.integers(len(robots))]
            turn = dice.integers(4) * math.pi / 2 if dice.random() < 0.5 else heading
            heading = other.heading + turn
            place = beside(other, ROBOT_HALF_M * (1 + abs(math.cos(turn)) + abs(math.sin(turn))))
        robot = SeenRobot(*waiting[-1], *place, heading)
        reach = ROBOT_HALF_M * (abs(math.cos(heading)) + abs(math.sin(heading)))
        if (abs(place) + reach <= limits).all() and all(_gap(robot, o) >= 0 for o in robots):
            robots.append(robot)
            waiting.pop()
    while True:
        ball = dice.uniform(-limits, limits)
        if dice.random() < touching:
            ball = beside(robots[dice.integers(len(robots))], ROBOT_HALF_M + BALL_RADIUS_M)
        if (abs(ball) + BALL_RADIUS_M <= limits).all() and all(
            _ball_gap(ball, robot) >= 0 for robot in robots
        ):
            return tuple(ball), robots


class Score:
    """By kind: ball, ours and opponents. A body is found if it is reported within 30 mm, with its
    team and, if ours, its id. The ball must be the likeliest. Any other report is false."""

    def __init__(self, known=("blue",)):
        self.known = known
        self.shown = Counter()
        self.mm = defaultdict(list)
        self.degrees = []
        self.false = 0

    def add(self, ball, robots, sighting):
        self.shown["ball"] += 1
        self.false += len(sighting.balls)
        if sighting.balls and (miss := math.dist(ball, sighting.balls[0])) < FOUND_M:
            self.mm["ball"].append(1000 * miss)
            self.false -= 1
        unclaimed = list(sighting.robots)
        for robot in robots:
            kind = "ours" if robot.team in self.known else "opponents"
            self.shown[kind] += 1
            for seen in unclaimed:
                miss = math.dist((robot.x, robot.y), (seen.x, seen.y))
                number = robot.id if kind == "ours" else None
                if miss < FOUND_M and (seen.team, seen.id) == (robot.team, number):
                    self.mm[kind].append(1000 * miss)
                    if kind == "ours":
                        turn = math.remainder(seen.heading - robot.heading, math.tau)
                        self.degrees.append(abs(math.degrees(turn)))
                    unclaimed.remove(seen)
                    break
        self.false += len(unclaimed)

    def found(self, kind):
        return len(self.mm[kind]) / self.shown[kind]

    def __str__(self):
        kinds = ", ".join(
            f"{kind} {self.found(kind):.2%} {np.percentile(self.mm[kind], 95):.1f} mm"
            for kind in sorted(self.shown)
        )
        heading = np.percentile(self.degrees, 95)
        return f"{kinds}, heading {heading:.1f} deg, {self.false} false in {self.shown['ball']}"
