"""One frame of a player: perceive, now and then decide, and act."""

import json
from typing import Any

from ..fixed import whole_number
from ..fwnn.network import FuzzyQ
from ..fwnn.qlambda import abandon, best, decide, end, learn
from ..fwnn.structs import Episode, Model
from ..layout import Bytes, Struct, part, word
from ..native import kernel, words
from .balance import Balance, learn_balance
from .ball import find_rank, note_taker, predict_ball
from .control import stand, steer
from .coordination import bar_area
from .drive import (
    MAX_DEAD_BAND_MM_S,
    MAX_LAG_MS,
    MAX_TRACK_MM,
    MIN_LAG_MS,
    MIN_TRACK_MM,
    Drive,
    predict_pose,
)
from .features import INPUT_COUNTS, INPUT_SETS, measure
from .placing import take_place
from .policy import Policy, run_policy
from .reward import REWARDS, Reward, accumulate, collect, new_goal
from .scene import (
    BALL_SEEN,
    FULL_TIME,
    HALTED,
    KEEPER,
    MAX_TOP_MM_S,
    PLACING,
    PLAYING,
    TEAM_POSES,
    Scene,
    find_best_placed,
    is_seen,
)
from .skills import SKILLS, perform

# What `perceive` finds.
IDLE = 0
CARRY_ON = 1
DECIDE = 2

# An action needs this long to show what it is worth: at 12 frames, teams learned far less.
DEFAULT_PERIOD_FRAMES = 45
_MAX_PERIOD_FRAMES = 256
_LOST_TRACK_FRAMES = 120


class PlayerState(Struct):
    scene = part(Scene)
    learning = word(0, 1)
    input_set = word(0, 7, "Its place in INPUT_SETS")
    period_frames = word(1, _MAX_PERIOD_FRAMES, "Between two decisions")
    wait_frames = word(0, _MAX_PERIOD_FRAMES, "Until the next one")
    keeps_gaps = word(0, 1, "1 for a coached model: see `play`")
    gap_q12 = word(0, 256 << 12, "By which the last action's value fell short of the best")
    reward = part(Reward)
    balance = part(Balance)
    drive = part(Drive)
    policy = part(Policy)


@kernel
def perceive(player: PlayerState, elapsed_frames: int) -> int:
    """Bring the scene up to date with a new world state, which came this long after the last."""
    scene, world = player.scene, player.scene.world
    predict_pose(player.drive, scene, elapsed_frames)
    located = is_seen(scene, scene.number)
    if not (world.phase == PLAYING and located and world.seen & BALL_SEEN):
        if world.phase == PLACING and located:
            take_place(scene)
            steer(player.drive, scene, elapsed_frames)
        else:
            stand(player.drive, scene)
        player.wait_frames = player.policy.wait_frames = 0
        note_taker(scene)
        return IDLE
    if player.learning:
        learn_balance(player.balance, player.drive, scene)
    predict_ball(scene)
    if scene.number == KEEPER:
        return CARRY_ON
    find_rank(scene)
    bar_area(scene)
    if world.possession or scene.x_mm > world.ball.x_mm:
        scene.at_restart = 0
    if player.wait_frames > elapsed_frames:
        player.wait_frames -= elapsed_frames
        return CARRY_ON
    player.wait_frames = player.period_frames
    find_best_placed(scene)
    return DECIDE


@kernel
def sense(player: PlayerState, episode: Episode) -> None:
    """Give a network the inputs that it was trained with, when `perceive` calls for a decision."""
    measure(player.scene, player.input_set, episode.state_q12)


@kernel
def act(player: PlayerState, weights: Bytes, elapsed_frames: int) -> None:
    """Set the wheels for the scene's action."""
    scene = player.scene
    scene.spin, scene.learned = 0, int(scene.number == KEEPER)
    if scene.number != KEEPER:
        perform(scene)
    if scene.learned:
        run_policy(player.policy, weights, scene, player.drive, elapsed_frames)
    else:
        player.policy.wait_frames = 0
    steer(player.drive, scene, elapsed_frames)


@kernel
def _choose(player: PlayerState, model: Model, episode: Episode) -> None:
    sense(player, episode)
    earned_q12 = collect(player.reward, player.scene, 0) - player.gap_q12
    action = decide(model, episode, earned_q12) if player.learning else best(model, episode)
    player.scene.action = action
    if player.keeps_gaps:
        player.gap_q12 = (episode.best_q20 - episode.values_q20[action]) >> 8  # under 2**28


@kernel
def play(
    player: PlayerState, weights: Bytes, model: Model, episode: Episode, elapsed_frames: int
) -> None:
    """A whole frame, with a network choosing the actions. An episode runs from goal to goal.

    A coached model's values differ by far more than its actions' worth, which Q-learning would
    take for errors. Charging each action its gap, as in Baird's advantage learning, keeps them.
    """
    scene, phase = player.scene, player.scene.world.phase
    found = perceive(player, elapsed_frames)
    goal = new_goal(player.reward, scene)
    if phase == HALTED or phase == FULL_TIME or elapsed_frames > _LOST_TRACK_FRAMES:  # noqa: SIM109
        abandon(model, episode)  # what happens next is not the last action's doing
    elif goal:
        end(model, episode, collect(player.reward, scene, goal) - player.gap_q12)
    if found != DECIDE:
        learn(model, episode)  # from the last decision, whose own frame had enough to do
    if found == IDLE:
        return
    if scene.number != KEEPER:
        accumulate(player.reward, scene)
    if found == DECIDE:
        _choose(player, model, episode)
    act(player, weights, elapsed_frames)


def read_label(net: FuzzyQ) -> dict[str, Any]:
    """What a model says of its soccer training, in JSON. Empty if it says anything else."""
    try:
        label = json.loads(net.label)
    except ValueError:
        return {}
    return label if isinstance(label, dict) and label.get("task") == "soccer" else {}


def _labelled(label: dict[str, Any], key: str, names: tuple[str, ...]) -> int:
    name = label.get(key, names[0])
    if name not in names:
        raise ValueError(f"the {key} must be one of {', '.join(names)}, not {name!r}")
    return names.index(name)


def skill_weights(number: int) -> Any:
    """The learned skills' bytes. A board has room for only those that its robot needs."""
    if number == KEEPER:
        from .keeper_weights import WEIGHTS
    else:
        from .player_weights import WEIGHTS
    return WEIGHTS


class Player:
    """Robot `number` of a team, 0 being the keeper.

    `state` is a PlayerState. Fill in its scene's pitch and world, and then call `play`.

    It keeps to the inputs, reward and pace of deciding that its model was trained with, which the
    model's label gives. A model has the first so many inputs of its set, and of the skills, so it
    plays the same after more are added.
    """

    def __init__(
        self,
        net: FuzzyQ,
        number: int,
        *,
        learning: bool = True,
        top_speed_mm_s: int = 1200,
        track_mm: int = 68,
        motor_lag_ms: int = 50,
        dead_band_mm_s: int = 0,
    ) -> None:
        label = read_label(net)
        input_set = _labelled(label, "inputs", INPUT_SETS)
        most = INPUT_COUNTS[input_set]
        # With no label, only the paper's shape suggests that it is meant for soccer.
        stranger = not label and (net.inputs < 7 or net.actions < 5)
        if stranger or net.inputs > most or net.actions > len(SKILLS):
            raise ValueError(
                f"soccer needs a model with {most} inputs and {len(SKILLS)} actions, "
                f"not {net.inputs} and {net.actions}"
            )
        self.net = net
        self.number = whole_number("number", number, 0, TEAM_POSES - 1)
        self.weights = skill_weights(self.number)
        period_frames = label.get("period_frames", DEFAULT_PERIOD_FRAMES)
        period_frames = whole_number("period_frames", period_frames, 1, _MAX_PERIOD_FRAMES)
        self.state = state = words(PlayerState.WORDS, PlayerState.FIRST)
        state[PlayerState.scene + Scene.number] = self.number
        state[PlayerState.drive + Drive.top_mm_s] = whole_number(
            "top_speed_mm_s", top_speed_mm_s, 1, MAX_TOP_MM_S
        )
        state[PlayerState.drive + Drive.track_mm] = whole_number(
            "track_mm", track_mm, MIN_TRACK_MM, MAX_TRACK_MM
        )
        state[PlayerState.drive + Drive.motor_lag_ms] = whole_number(
            "motor_lag_ms", motor_lag_ms, MIN_LAG_MS, MAX_LAG_MS
        )
        state[PlayerState.drive + Drive.dead_band_mm_s] = whole_number(
            "dead_band_mm_s", dead_band_mm_s, 0, MAX_DEAD_BAND_MM_S
        )
        state[PlayerState.reward + Reward.kind] = _labelled(label, "reward", REWARDS)
        state[PlayerState.input_set] = input_set
        state[PlayerState.keeps_gaps] = int(label.get("method") == "coach")
        state[PlayerState.learning] = int(learning)
        state[PlayerState.period_frames] = period_frames

    def play(self, elapsed_frames: int = 1) -> None:
        """Leave the action and wheel speeds for this world in the scene. Allocates nothing."""
        play(self.state, self.weights, self.net.model, self.net.episode, elapsed_frames)
