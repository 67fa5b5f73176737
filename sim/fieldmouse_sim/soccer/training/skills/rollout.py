"""Self-play with noise on the skills' outputs, and a record of what came of it.

The robots are the firmware's own players, with its integer networks. A step is one period of those.
"""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.soccer.observation import INPUTS
from fieldmouse.soccer.player import PlayerState
from fieldmouse.soccer.policy import OUTPUTS, PERIOD_FRAMES
from fieldmouse.soccer.scene import PLAYING

from ....numerics.records import Record, record_type
from ....numerics.rng import noise, uniform
from ...game import EXTERNAL, run
from ...rules.referee import GOAL_KICK, PENALTY
from ...world.leagues import BALL, TEAM
from ..critic_features import write_features
from .scenes import new_scene

SCENE_STEPS = 140  # on average
PAUSE_FRAMES = 14  # for a restart: enough for the latest camera to have seen it
# A defender who stands this near its goal area is easily pushed in, which gives away a penalty.
BEFORE_AREA_M, BESIDE_AREA_M = 0.05, 0.16
GOAL_KICK_FOULS = 0.15  # where giving away a penalty is 1

STEP = record_type(
    attackers="i8",  # the team that attacks the half where the ball is. The critic takes its side.
    advance="f4",  # of the ball, in lengths of the pitch from the centre spot, for team 0
    dull="f4",  # 1 if the ball is by a wall, and 1 more if it is hardly moving
    from_ball_m=("f4", BALL),
    astray_m=("f4", BALL),  # how far a keeper is outside its goal area, or a player near to it
    fouls=("f4", 2),  # by each team
    scored="i8",  # 1 if team 0 scores in this step, and -1 if team 1 does
    whistled="?",
    cut="?",  # what follows is another scene
)
SAMPLE = record_type(step="i4", robot="i4", noise=("f4", OUTPUTS))


@compiled
def _write_step(game: Record, step: Record, features: np.ndarray) -> None:
    rules, ball = game.rules, game.bodies[BALL]
    step.attackers, step.advance = ball.x < 0, ball.x / (2 * rules.half_length)
    write_features(game, step.attackers, features)
    by_wall = min(rules.half_length - abs(ball.x), rules.half_width - abs(ball.y)) < 0.08
    step.dull = int(by_wall) + int(ball.vx**2 + ball.vy**2 < 0.1**2)
    for index in range(BALL):
        robot = game.bodies[index]
        step.from_ball_m[index] = math.sqrt((robot.x - ball.x) ** 2 + (robot.y - ball.y) ** 2)
        out = rules.half_length + (robot.x if index < TEAM else -robot.x)
        before, beside = out - rules.area_depth, abs(robot.y) - rules.area_half_width
        if index % TEAM:
            step.astray_m[index] = max(min(BEFORE_AREA_M - before, BESIDE_AREA_M - beside), 0.0)
        else:
            step.astray_m[index] = max(before, 0.02 - out, 0.0) + max(beside, 0.0)


@compiled
def _plays(game: Record, index: int) -> bool:
    return game.bodies[index].present and game.controllers[index].driver != EXTERNAL


@compiled
def _resume(game: Record, velocity: tuple[float, float]) -> None:
    game.referee.pause_frames = PAUSE_FRAMES
    run(game, PAUSE_FRAMES)
    game.bodies[BALL].vx, game.bodies[BALL].vy = velocity


@compiled
def _note_calls(game: Record, step: Record, goals_0: int, goals_1: int) -> None:
    referee = game.referee
    step.whistled = referee.phase != PLAYING
    step.scored = referee.goals[0] - goals_0 - (referee.goals[1] - goals_1)
    if step.whistled and referee.call in (PENALTY, GOAL_KICK):
        step.fouls[1 - referee.awarded] = 1 if referee.call == PENALTY else GOAL_KICK_FOULS


@compiled
def play(
    game: Record,
    deviations: tuple[float, float],
    steps: np.ndarray,
    features: np.ndarray,
    first: int,
    stop: int,
    samples: np.ndarray,
    inputs: np.ndarray,
    count: int,
) -> int:
    """Fill in those steps and their features, which must start as zeros. Each use of a skill is
    added to the `count` samples and their inputs. Returns the new count."""
    referee, rng, scene_over = game.referee, game.rng, False
    for number in range(first, stop):
        step = steps[number]
        if scene_over:
            _resume(game, new_scene(game))
        while referee.phase != PLAYING:
            _resume(game, (0.0, 0.0))
        _write_step(game, step, features[number])
        for index in range(BALL):
            if _plays(game, index):
                policy = PlayerState(game.controllers[index].player).policy
                policy.wait_frames = 0
                for k in range(OUTPUTS):
                    policy.noise_q8[k] = round(256 * deviations[k] * noise(rng))
        goals_0, goals_1 = referee.goals[0], referee.goals[1]
        run(game, 1)
        for index in range(BALL):
            # A keeper has little to learn while the ball is in the other half.
            idle = index == step.attackers * TEAM and uniform(rng) > 0.2
            if idle or not _plays(game, index):
                continue
            player = PlayerState(game.controllers[index].player)
            policy, drive = player.policy, player.drive
            if policy.wait_frames and max(drive.escape_frames, drive.detour_frames) <= 0:
                samples[count].step, samples[count].robot = number, index
                for k in range(OUTPUTS):
                    samples[count].noise[k] = policy.noise_q8[k] / 256
                for k in range(INPUTS - 1):
                    inputs[count, k] = policy.observation.inputs_q8[k] / 256
                count += 1
        run(game, PERIOD_FRAMES - 1)
        _note_calls(game, step, goals_0, goals_1)
        scene_over = uniform(rng) < (0.6 if step.scored else 1 / SCENE_STEPS)
        step.cut = scene_over or number == stop - 1
    return count
