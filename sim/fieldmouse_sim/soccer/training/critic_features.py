"""The true state as numbers near -1..1, for a critic. Robots never see it."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.soccer.scene import SHOOT

from ...numerics.records import Record
from ..rules.referee import attack_sign
from ..world.leagues import BALL, TEAM

OF_PITCH, OF_TEAM, OF_ROBOT = 12, 5, 10
_OF_SIDE = OF_TEAM + TEAM * OF_ROBOT
FEATURE_COUNT = OF_PITCH + 2 * _OF_SIDE


@compiled
def _square(a: Record, b: Record) -> float:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2


@compiled
def _write_robot(
    robot: Record, ball: Record, ahead: int, left: int, numbers: np.ndarray, at: int
) -> None:
    """Most of these fade with its distance from the ball."""
    dx, dy, distance = robot.x - ball.x, robot.y - ball.y, math.sqrt(_square(robot, ball))
    near = 0.75 / (0.25 + distance)
    leading = math.copysign(near / 2, -robot.cos * dx - robot.sin * dy)
    numbers[at] = 2 * ahead * dx / (distance + 0.2)
    numbers[at + 1] = 2 * left * dy / (distance + 0.2)
    numbers[at + 2] = near * near / 2
    numbers[at + 3] = near * ahead * robot.vx
    numbers[at + 4] = near * left * robot.vy
    numbers[at + 5] = leading * ahead * robot.cos
    numbers[at + 6] = leading * left * robot.sin
    aside = ahead * left * (robot.cos * dy - robot.sin * dx) / (distance + 0.02)
    numbers[at + 7] = 2 * leading * aside
    numbers[at + 8] = near * ahead * left * robot.spin / 20


@compiled
def _write_side(
    game: Record, team: int, ahead: int, left: int, numbers: np.ndarray, at: int
) -> None:
    first, ball = team * TEAM, game.bodies[BALL]
    keeper = game.bodies[first]
    numbers[at], numbers[at + 1] = 12 * keeper.pull - 1.5, 3 * keeper.top - 3.6
    numbers[at + 2] = math.log(keeper.per_kg / 3)
    if keeper.present:
        numbers[at + 3] = 5 * left * keeper.y
        numbers[at + 4] = 2 - 10 * min(game.rules.half_length - abs(keeper.x), 0.3)
    for index in range(first, first + game.rules.robots):
        robot, place = game.bodies[index], 0
        if not robot.present:
            continue
        if index != first:
            for other in game.bodies[first + 1 : first + game.rules.robots]:
                place += other.present and _square(other, ball) <= _square(robot, ball)
        place = at + OF_TEAM + OF_ROBOT * place
        _write_robot(robot, ball, ahead, left, numbers, place)
        numbers[place + 9] = game.actions[index] == SHOOT


@compiled
def write_features(game: Record, team: int, numbers: np.ndarray) -> None:
    """From that team's side, mirrored so that the ball is on the left, nearer robots first.
    The numbers must start as zeros."""
    rules, ball = game.rules, game.bodies[BALL]
    ahead, left = attack_sign(game.referee, team), 1 if ball.y > 0 else -1
    numbers[0] = 2 * ahead * ball.x / rules.half_length
    numbers[1] = 3 * left * ball.y / rules.half_width - 1.5
    numbers[2], numbers[3] = 2 * ahead * ball.vx, 2 * left * ball.vy
    numbers[4] = 3 / (1 + 8 * ((rules.half_length - ahead * ball.x) ** 2 + ball.y**2))
    numbers[5] = 3 / (1 + 8 * ((rules.half_length + ahead * ball.x) ** 2 + ball.y**2))
    out = rules.half_length - abs(ball.x)
    numbers[6] = 0.15 / (0.05 + abs(out))
    numbers[7] = 0.15 / (0.05 + abs(rules.half_width - abs(ball.y)))
    crossing = ball.y + ball.vy * min(out / (abs(ball.vx) + 1e-6), 1.0)  # the nearer goal line
    numbers[8] = 4 * max(-0.5, min(left * crossing, 0.5))
    numbers[9] = game.camera.delay_frames / 4 - 1
    numbers[10], numbers[11] = rules.robots - 4, 4 * game.bodies[0].bounce - 1.5
    _write_side(game, team, ahead, left, numbers, OF_PITCH)
    _write_side(game, 1 - team, ahead, left, numbers, OF_PITCH + _OF_SIDE)
