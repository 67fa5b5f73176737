"""One frame of a player: perceive, now and then decide, and act.

`player` is a tuple of four buffers: the scene, the drive's motion, the reward's tally, and the
pacing laid out below.
"""

import json

from ..fixed import whole_number
from ..fwnn import FuzzyQ
from ..fwnn.qlambda import best, decide, end, forget, learn
from ..native import const, micropython, object, ptr32, words
from . import drive, inputs, reward, scene, tactics
from .balance import learn_balance
from .drive import foresee_self, stand, steer
from .inputs import measure
from .keeper import keep_goal
from .placing import take_place
from .reward import REWARDS, collect, new_goal, watch
from .scene import foresee_ball, size_up
from .skills import SKILLS, perform
from .tactics import assess

# From scene.py.
_NUMBER = const(5)
_ACTION = const(6)
_SPIN = const(11)
_PHASE = const(22)
_SEEN = const(27)
_BALL_SEEN = const(1 << 10)
_HALTED = const(0)
_PLAYING = const(2)
_FULL_TIME = const(3)
_PLACING = const(4)

# From ../fwnn/episode.py.
_VALUES_Q20 = const(0)
_BEST_Q20 = const(30)

# The pacing starts with room for the eight inputs that a set may have.
_LEARNING = const(8)
PERIOD_FRAMES = const(9)
WAIT_FRAMES = const(10)  # until the next decision
INPUT_SET = const(11)
_MODEL_INPUTS = const(12)
_KEEPS_GAPS = const(13)
_GAP_Q12 = const(14)  # by which the last action's value fell short of the best
_PACING_WORDS = const(15)

INPUT_SETS = ("paper", "tactical")  # at most eight
INPUT_COUNTS = (inputs.INPUTS, tactics.INPUTS)

# What `perceive` finds.
IDLE = const(0)
CARRY_ON = const(1)
DECIDE = const(2)

# An action needs this long to show what it is worth: at 12 frames, teams learned far less.
DEFAULT_PERIOD_FRAMES = const(45)
_LOST_TRACK_FRAMES = const(120)


@micropython.viper
def perceive(player: object, elapsed_frames: int) -> int:
    """Bring the scene up to date with a new world state, which came this long after the last."""
    buffer, motion, _, pacing_words = player
    view = ptr32(buffer)
    pacing = ptr32(pacing_words)
    foresee_self(motion, buffer, elapsed_frames)
    needed = _BALL_SEEN | 1 << view[_NUMBER]
    if view[_PHASE] != _PLAYING or view[_SEEN] & needed != needed:
        if view[_PHASE] == _PLACING and (view[_SEEN] >> view[_NUMBER]) & 1:
            take_place(motion, buffer, elapsed_frames)
        else:
            stand(motion, buffer)
        pacing[WAIT_FRAMES] = 0
        return IDLE
    if pacing[_LEARNING] and elapsed_frames == 1:
        learn_balance(motion, buffer)
    foresee_ball(buffer)
    if view[_NUMBER] == 0:
        return CARRY_ON
    pacing[WAIT_FRAMES] = pacing[WAIT_FRAMES] - elapsed_frames
    if pacing[WAIT_FRAMES] > 0:
        return CARRY_ON
    pacing[WAIT_FRAMES] = pacing[PERIOD_FRAMES]
    size_up(buffer)
    return DECIDE


@micropython.viper
def sense(player: object, state: ptr32) -> object:
    """Write the inputs that the model was trained with, when `perceive` calls for a decision."""
    buffer, _, _, pacing_words = player
    pacing = ptr32(pacing_words)
    if pacing[INPUT_SET] == 0:
        measure(buffer, pacing_words)
    elif pacing[INPUT_SET] == 1:
        assess(buffer, pacing_words)
    for i in range(pacing[_MODEL_INPUTS]):
        state[i] = pacing[i]


@micropython.viper
def act(player: object, elapsed_frames: int) -> object:
    """Set the wheels for the scene's action."""
    buffer, motion, _, _ = player
    view = ptr32(buffer)
    view[_SPIN] = 0
    if view[_NUMBER]:
        perform(buffer)
    else:
        keep_goal(buffer)
    steer(motion, buffer, elapsed_frames)


@micropython.viper
def play(player: object, net: object, elapsed_frames: int) -> object:
    """A whole frame, with `net` choosing the actions. An episode runs from goal to goal.

    A coached model's values differ by far more than its actions' worth, which Q-learning would
    take for errors. Charging each action its gap, as in Baird's advantage learning, keeps them.
    """
    buffer, _, tally, pacing_words = player
    view = ptr32(buffer)
    pacing = ptr32(pacing_words)
    found = int(perceive(player, elapsed_frames))
    goal = int(new_goal(tally, buffer))
    if view[_PHASE] == _HALTED or view[_PHASE] == _FULL_TIME or elapsed_frames > _LOST_TRACK_FRAMES:
        forget(net)  # what happens next is not the last action's doing
    elif goal:
        end(net, int(collect(tally, buffer, goal)) - pacing[_GAP_Q12])
    if found != DECIDE:
        learn(net)  # from the last decision, whose own frame had enough to do
    if found == IDLE:
        return None
    if view[_NUMBER]:
        watch(tally, buffer)
    if found == DECIDE:
        sense(player, net[3])
        earned = int(collect(tally, buffer, 0)) - pacing[_GAP_Q12]
        view[_ACTION] = int(decide(net, earned)) if pacing[_LEARNING] else int(best(net))
        if pacing[_KEEPS_GAPS]:
            episode = ptr32(net[4])
            gap_q20 = episode[_BEST_Q20] - episode[_VALUES_Q20 + view[_ACTION]]  # under 2**28
            pacing[_GAP_Q12] = gap_q20 >> 8
    act(player, elapsed_frames)
    return None


def read_label(net: FuzzyQ) -> dict[str, object]:
    """What a model says of its soccer training, in JSON. Empty if it says anything else."""
    try:
        label = json.loads(net.label)
    except ValueError:
        return {}
    return label if isinstance(label, dict) and label.get("task") == "soccer" else {}


def _labelled(label: dict[str, object], key: str, names: tuple[str, ...]) -> int:
    name = label.get(key, names[0])
    if name not in names:
        raise ValueError(f"the {key} must be one of {', '.join(names)}, not {name!r}")
    return names.index(name)


class Player:
    """Robot `number` of a team, 0 being the keeper. Fill in `scene`, then call `play`.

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
        period_frames = label.get("period_frames", DEFAULT_PERIOD_FRAMES)
        self.net = net
        self.number = whole_number("number", number, 0, scene.TEAM_POSES - 1)
        self.scene = words(scene.SCENE_WORDS)
        motion, tally = words(drive.MOTION_WORDS), words(reward.TALLY_WORDS)
        pacing = words(_PACING_WORDS)
        self.buffers = (self.scene, motion, tally, pacing)
        self.scene[_NUMBER] = number
        motion[drive.TOP_MM_S] = whole_number("top_speed_mm_s", top_speed_mm_s, 1, 4000)
        motion[drive.TRACK_MM] = whole_number("track_mm", track_mm, 20, 500)
        motion[drive.GAINS_Q12] = motion[drive.GAINS_Q12 + 1] = 4096
        tally[reward.KIND] = _labelled(label, "reward", REWARDS)
        pacing[INPUT_SET] = input_set
        pacing[_MODEL_INPUTS] = net.inputs
        pacing[_KEEPS_GAPS] = int(label.get("method") == "coach")
        pacing[_LEARNING] = int(learning)
        pacing[PERIOD_FRAMES] = whole_number("period_frames", period_frames, 1, 256)

    def play(self, elapsed_frames: int = 1) -> None:
        """Leave the action and wheel speeds for this world state in `scene`. Allocates nothing."""
        play(self.buffers, self.net.buffers, elapsed_frames)
