"""A match's compiled loop: camera, referee, the firmware's own players, physics."""

import numpy as np

from fieldmouse.desktop.jit import compiled, flattened
from fieldmouse.fwnn.structs import Episode, Model
from fieldmouse.soccer.player import DECIDE, IDLE, PlayerState, act, perceive, play
from fieldmouse.soccer.policy import WEIGHT_BYTES
from fieldmouse.soccer.scene import FULL_TIME, PLAYING, Scene, World

from ..numerics.records import Record, record_type
from ..numerics.rng import noise
from .opponents.strategies import EXPERT_WEIGHTS, choose
from .programs.hooks import HOOK, run_program, run_reward
from .rules.referee import NOBODY, REFEREE, officiate, start_half
from .rules.restarts import ball_spot, robot_spot
from .rules.statistics import STATISTICS, count_frame, count_whistle
from .team_view import write_team_view
from .world.camera import CAMERA, capture
from .world.leagues import BALL, BODIES, RULES, TEAM
from .world.physics import BODY, BODY_COUNT, advance, put
from .world.state import WORLD_STATE

# Who moves a robot, besides the built-in strategies.
LEARNER = -1
EXTERNAL = -2  # whoever calls `command`
PROGRAM = -3  # its team's, in play. Between times it stands, or takes its place, as ours do.

PLACING_M = 0.004  # nobody sets a robot down exactly
PLACING_RAD = 0.03

# The firmware's buffers stay with their Player objects; a controller holds their addresses.
CONTROLLER = record_type(driver="i8", player="i8", model="i8", episode="i8")
GAME = record_type(
    rules=RULES,
    bodies=(BODY, BODY_COUNT),
    camera=CAMERA,
    state=WORLD_STATE,
    two_cameras="i8",  # if team 1's is faster or slower. The referee sees by the first.
    second_camera=CAMERA,
    second_state=WORLD_STATE,
    referee=REFEREE,
    totals=STATISTICS,
    controllers=(CONTROLLER, BALL),
    programs=(HOOK, 2),
    rewards=(HOOK, 2),
    actions=("i8", BALL),
    team_views=("i4", (2, World.WORDS)),
    tables=("f8", (2, *np.shape(EXPERT_WEIGHTS))),
    weights=("u1", (2, 2, WEIGHT_BYTES)),  # of each team's keeper, and of its players
    rng=("u8", 1),
)
# The truth at one moment, for replays.
SNAPSHOT = record_type(
    poses=("f4", (BODIES, 3)),
    actions=("i1", BALL),
    goals=("i2", 2),
    played_frames="i4",
    half="i1",
    phase="i1",
    call="i1",
)


@compiled
def place_for_restart(game: Record, first: int) -> None:
    """Put the ball, and the robots from index `first` on, where the referee's call wants them."""
    x, y = ball_spot(game.referee, game.rules)
    put(game.bodies[BALL], x, y, 0.0)
    for i in range(first, BALL):
        if game.bodies[i].present:
            x, y, heading = robot_spot(game.referee, game.rules, i)
            x += PLACING_M * noise(game.rng)
            y += PLACING_M * noise(game.rng)
            put(game.bodies[i], x, y, heading + PLACING_RAD * noise(game.rng))


@compiled
def kick_off(game: Record) -> None:
    start_half(game.referee, game.state, 0)
    place_for_restart(game, 0)


@compiled
def observe(game: Record) -> None:
    capture(game.camera, game.bodies, game.rng, game.state)
    if game.two_cameras:
        capture(game.second_camera, game.bodies, game.rng, game.second_state)


@compiled
def referee_frame(game: Record) -> bool:
    """Referee the world state, and keep the statistics. Returns whether a restart was called."""
    referee = game.referee
    was_playing = referee.phase == PLAYING
    goals_0, goals_1 = referee.goals[0], referee.goals[1]
    called = officiate(referee, game.state, game.rules)
    if was_playing and referee.phase == PLAYING:
        count_frame(game.totals, referee, game.state, game.rules, game.actions)
    elif was_playing:
        scorers = 0 if referee.goals[0] > goals_0 else 1 if referee.goals[1] > goals_1 else NOBODY
        count_whistle(game.totals, scorers)
    for team in range(2):
        run_reward(game.rewards[team], game.state, referee, team)
    return called


@compiled
def update_team_views(game: Record) -> None:
    for team in range(2):
        state = game.second_state if team and game.two_cameras else game.state
        write_team_view(game.team_views[team], state, game.referee, team)


@compiled
def command(game: Record, index: int, action: int, left_mm_s: int, right_mm_s: int) -> None:
    game.actions[index] = action
    game.bodies[index].left = left_mm_s / 1000
    game.bodies[index].right = right_mm_s / 1000


@compiled
def read_team_view(game: Record, index: int, scene: Scene) -> None:
    team_view, world = World(game.team_views[index // TEAM]).words, scene.world.words
    for word in range(World.WORDS):
        world[word] = team_view[word]
    scene.paid_q12 = game.rewards[index // TEAM].paid_q12


@compiled
def _run_programs(game: Record) -> None:
    for team in range(2):
        state = game.second_state if team and game.two_cameras else game.state
        run_program(
            game.programs[team], state, game.referee, team, World(game.team_views[team]).phase
        )


@compiled
def _obey_program(game: Record, index: int) -> None:
    hook, body, number = game.programs[index // TEAM], game.bodies[index], index % TEAM
    game.actions[index] = hook.actions[number]
    body.left = max(-body.top, min(hook.wheels_m_s[number, 0], body.top))
    body.right = max(-body.top, min(hook.wheels_m_s[number, 1], body.top))


@compiled
def run_controllers(game: Record) -> None:
    """Let each robot that is not driven externally act on its team's view."""
    _run_programs(game)
    for index in range(BALL):
        controller = game.controllers[index]
        if controller.driver == EXTERNAL or not game.bodies[index].present:
            continue
        if controller.driver == PROGRAM and World(game.team_views[index // TEAM]).phase == PLAYING:
            _obey_program(game, index)
            continue
        player = PlayerState(controller.player)
        scene = player.scene
        weights = game.weights[index // TEAM, min(index % TEAM, 1)]
        read_team_view(game, index, scene)
        if controller.driver == LEARNER:
            play(player, weights, Model(controller.model), Episode(controller.episode), 1)
        else:
            found = perceive(player, 1)
            if found == DECIDE:
                table = game.tables[index // TEAM]
                scene.action = choose(controller.driver, scene, table, game.rng)
            if found != IDLE:
                act(player, weights, 1)
        command(game, index, scene.action, scene.left_mm_s, scene.right_mm_s)


@compiled
def move(game: Record) -> None:
    advance(game.bodies, game.rules)


@compiled
def take_snapshot(game: Record, shot: Record) -> None:
    now = (game.camera.frame - 1) % len(game.camera.history)
    for i in range(BODIES):
        for k in range(3):
            shot.poses[i, k] = game.camera.history[now, i, k]
    for i in range(BALL):
        shot.actions[i] = game.actions[i]
    referee = game.referee
    shot.goals[0], shot.goals[1] = referee.goals[0], referee.goals[1]
    shot.played_frames, shot.half = referee.played_frames, referee.half
    shot.phase, shot.call = referee.phase, referee.call


@flattened
def run(game: Record, frames: int) -> bool:
    """Play up to `frames` frames. Returns whether the match goes on."""
    for _ in range(frames):
        observe(game)
        if referee_frame(game):
            place_for_restart(game, 0)
        update_team_views(game)
        run_controllers(game)
        move(game)
        if game.referee.phase == FULL_TIME:
            return False
    return True
