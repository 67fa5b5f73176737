"""What the skills practise on: random teams, bodies and tables, and random places to start from."""

import math
from dataclasses import replace

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.soccer.policy import FASTEST_MM_S
from fieldmouse.soccer.scene import CLEAR, SHOOT

from ....numerics.records import Record
from ....numerics.rng import TRAINING, noise, uniform
from ...game import EXTERNAL, place_for_restart
from ...match import Match
from ...opponents.strategies import PAPER_SKILLS
from ...rules.referee import CALLS, whistle
from ...world.body import USUAL, Body
from ...world.conditions import Conditions, random_body, randomised
from ...world.leagues import BALL, BALL_RADIUS_M, LEAGUES, TEAM
from ...world.physics import put


def _body(random: np.random.Generator) -> Body:
    kind, body = random.random(), random_body(random)
    if kind < 0.3:
        return USUAL
    if kind < 0.85:
        return body
    top, lag, delay = random.uniform((500, 15, 0), (FASTEST_MM_S, 200, 150))
    return replace(body, top_speed_mm_s=top, motor_lag_ms=lag, delay_ms=delay)


def _conditions(random: np.random.Generator) -> Conditions:
    ours = _body(random)
    theirs = _body(random) if random.random() < 0.25 else ours
    usual_table = random.random() < 0.4
    return Conditions(bodies=(ours, theirs)) if usual_table else randomised(random, ours, theirs)


def practice_match(random: np.random.Generator) -> Match:
    """An endless one. Each team chooses its skills by a random table of the `expert`'s kind, which
    leans to shooting in the opponents' half, and to clearing in its own."""
    league = replace(LEAGUES["vsss" if random.random() < 0.55 else "mirosot"], half_s=1e9)
    teams = "expert", "always:dribble" if random.random() < 0.08 else "expert"
    seed = int(random.integers(1 << 62))
    match = Match(league, teams, seed, stream=TRAINING, conditions=_conditions(random))
    game, kind = match.game, random.random()
    game.tables = random.normal(0, 0.4, game.tables.shape)
    game.tables[:, SHOOT::PAPER_SKILLS, :2] += 1.3, 0.6
    game.tables[:, CLEAR::PAPER_SKILLS, :2] += 1.2, -0.6
    some = random.random(BALL) < 0.5
    some[1] = False
    # With fewer robots, it is much plainer what each one's choices do.
    present = game.bodies["present"][:BALL]
    if kind < 0.48:
        kept = (1,) if kind < 0.2 else (1, TEAM) if kind < 0.3 else (0, 1, TEAM, TEAM + 1)
        present[:] = np.isin(range(BALL), kept)
        game.tables[:, SHOOT, 0] += 1.0 * (len(kept) < 4)
    elif kind < 0.51:
        present[some] = False
    elif kind < 0.53:
        game.controllers["driver"][some] = EXTERNAL  # and so they stand still
    return match


@compiled
def _between(rng: np.ndarray, limit: float) -> float:
    return limit * (2 * uniform(rng) - 1)


@compiled
def _scatter_robot(game: Record, index: int) -> None:
    rules, rng, ball = game.rules, game.rng, game.bodies[BALL]
    home = -1 if index < TEAM else 1
    if index % TEAM == 0:
        x, y = home * (rules.half_length - 0.08 + _between(rng, 0.05)), _between(rng, 0.25)
        heading = math.pi / 2 + _between(rng, 1.6) * uniform(rng) + math.pi * (uniform(rng) < 0.5)
        put(game.bodies[index], x, y, heading)
        return
    while True:
        x, y = ball.x + 0.08 * home + 0.35 * noise(rng), ball.y + 0.35 * noise(rng)
        out, wide = rules.half_length - abs(x), abs(y)
        in_area = out < rules.area_depth + 0.05 and wide < rules.area_half_width + 0.05
        on_ball = (x - ball.x) ** 2 + (y - ball.y) ** 2 < 0.08**2
        if out > 0.05 and wide < rules.half_width - 0.05 and not (in_area or on_ball):
            put(game.bodies[index], x, y, _between(rng, math.pi))
            return


@compiled
def new_scene(game: Record) -> tuple[float, float]:
    """Stop play, and set up a restart or scatter everything. Returns the velocity to give the ball
    when play starts: none, a random one, or that of a shot."""
    rules, rng, ball = game.rules, game.rng, game.bodies[BALL]
    whistle(game.referee, game.state, int(uniform(rng) * len(CALLS)), int(2 * uniform(rng)))
    if uniform(rng) < 0.15:
        place_for_restart(game, 0)
        return 0.0, 0.0
    # One ball in five or so lies against a wall.
    most_x, most_y = rules.half_length - BALL_RADIUS_M, rules.half_width - BALL_RADIUS_M
    x, y = _between(rng, 1.1 * most_x), _between(rng, 1.1 * most_y)
    put(ball, max(-most_x, min(x, most_x)), max(-most_y, min(y, most_y)), 0.0)
    for index in range(BALL):
        if game.bodies[index].present:
            _scatter_robot(game, index)
    kind = uniform(rng)
    if kind < 0.35:
        return 0.0, 0.0
    if kind < 0.8:
        return 0.35 * noise(rng), 0.35 * noise(rng)
    dx, dy = math.copysign(rules.half_length, ball.x) - ball.x, _between(rng, 0.22) - ball.y
    per_s = (0.5 + 1.2 * uniform(rng)) / math.hypot(dx, dy)
    return per_s * dx, per_s * dy
