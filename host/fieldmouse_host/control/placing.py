"""Sending robots to their places for a restart. They steer themselves, and round each other, but
their briefing has no room for the opponents: so the host names a way round those, and the ball."""

import math

import numpy as np

from fieldmouse_sim.records import Record
from fieldmouse_sim.soccer.briefing import brief_places
from fieldmouse_sim.soccer.leagues import BALL, TEAM
from fieldmouse_sim.soccer.restarts import ball_spot, robot_spot

THERE_M = 0.05
LANE_M = 0.09  # a robot passes nothing closer than this,
SWERVE_M = 0.14  # and aims to pass at this
WALL_M = 0.05

Point = tuple[float, float]


def places(game: Record, team: int) -> list[tuple[float, float, float]]:
    numbers = range(game.rules.robots)
    return [robot_spot(game.referee, game.rules, team * TEAM + number) for number in numbers]


def _waypoint(start: Point, end: Point, obstacles: list[Point], rules: Record) -> Point:
    if abs(start[0]) > rules.half_length - 0.02:  # in a goal, whose posts are in the way
        return math.copysign(rules.half_length - SWERVE_M, start[0]), start[1] / 2
    here = complex(*start)
    way = complex(*end) - here
    if abs(way) < THERE_M:
        return end
    ahead = way / abs(way)
    seen = ((complex(*obstacle) - here) / ahead for obstacle in obstacles)  # ahead, and left
    blocking = [one for one in seen if 0 < one.real < abs(way) and abs(one.imag) < LANE_M]
    if not blocking:
        return end
    first = min(blocking, key=abs)
    aside = 1j * first / abs(first) * math.copysign(SWERVE_M, -first.imag)
    point = here + (first + aside) * ahead
    if abs(point.real) > rules.half_length - WALL_M or abs(point.imag) > rules.half_width - WALL_M:
        point = here + (first - aside) * ahead
    return point.real, point.imag


def send_to_places(game: Record, team: int) -> bool:
    """Rewrite the team's briefing. Returns whether all its robots that are seen have arrived."""
    bodies, rules = game.state.bodies.tolist(), game.rules
    others = [body for i, body in enumerate(bodies) if i // TEAM != team]
    obstacles = [(x, y) for seen, x, y, *_ in others if seen]
    arrived, aims = True, []
    for (seen, x, y, *_), (*end, heading) in zip(
        bodies[team * TEAM :], places(game, team), strict=False
    ):
        arrived &= not seen or math.dist((x, y), end) < THERE_M
        aims.append((*_waypoint((x, y), (end[0], end[1]), obstacles, rules), heading))
    brief_places(game.briefings[team], np.array(aims), game.referee, team)
    return arrived


def ball_is_placed(game: Record) -> bool:
    ball = game.state.bodies[BALL]
    return ball.seen and math.dist((ball.x, ball.y), ball_spot(game.referee, game.rules)) < THERE_M
