"""The learned skills: a small neural network that turns an observation into two speeds.

Players and the keeper each have their own weights, which `tools/train_skills.py` writes. A weight
is a byte, which is 128 more than its value in Q6. Each unit's weights end with its bias.
"""

from ..fixed import clamp
from ..layout import Bytes, Struct, Words, array, part, word
from ..native import kernel
from .drive import Drive
from .observation import INPUTS, USUAL_TRACK_MM, Observation, observe
from .scene import Scene

FIRST_UNITS = 64  # the last of each layer is always 1, for the biases
SECOND_UNITS = 32
OUTPUTS = 2
_SECOND_AT = (FIRST_UNITS - 1) * INPUTS
_OUTPUTS_AT = _SECOND_AT + (SECOND_UNITS - 1) * FIRST_UNITS
WEIGHT_BYTES = _OUTPUTS_AT + OUTPUTS * SECOND_UNITS

PERIOD_FRAMES = 3
FASTEST_MM_S = 2200  # that the skills were trained for
_MOST_Q8 = 8191
_TURN_MM_S = 600  # of the usual wheels, for an output of 4. Likewise, 4 asks for the top speed.


class Policy(Struct):
    wait_frames = word(0, PERIOD_FRAMES, "Until the network runs again")
    observation = part(Observation)
    first_q8 = array(int, FIRST_UNITS)
    second_q8 = array(int, SECOND_UNITS)
    outputs_q8 = array(int, OUTPUTS, doc="The speed ahead, and of turning")
    noise_q8 = array(int, OUTPUTS, -_MOST_Q8, _MOST_Q8, "Is added to them, only in training")


@kernel
def _layer(
    weights: Bytes, inputs_q8: Words, inputs: int, units_q8: Words, units: int, low: int
) -> None:
    """Each unit is its weighted sum of the inputs, or `low` if that is more."""
    inputs_q8[inputs - 1] = 256
    offset_q14 = 0
    for input_q8 in inputs_q8[:inputs]:
        offset_q14 -= input_q8 << 7
    for unit in range(units):
        total_q14, row = offset_q14, weights[unit * inputs :]
        for i in range(inputs):
            total_q14 += inputs_q8[i] * row[i]  # the inputs' sizes add up to under 2**20
        units_q8[unit] = total_q14
    # Storing the sums first shows Numba that 32 bits will do, which makes it five times as fast.
    for unit in range(units):
        units_q8[unit] = clamp(units_q8[unit] >> 6, low, _MOST_Q8)


@kernel
def run_policy(
    policy: Policy, weights: Bytes, scene: Scene, drive: Drive, elapsed_frames: int
) -> None:
    """Set the speeds that the scene aims for, if they are due."""
    scene.top_mm_s = min(scene.top_mm_s, FASTEST_MM_S)
    if policy.wait_frames > elapsed_frames:
        policy.wait_frames -= elapsed_frames
        return
    policy.wait_frames = PERIOD_FRAMES
    seen = policy.observation
    observe(seen, scene, drive)
    _layer(weights, seen.inputs_q8, INPUTS, policy.first_q8, FIRST_UNITS - 1, 0)
    _layer(
        weights[_SECOND_AT:], policy.first_q8, FIRST_UNITS, policy.second_q8, SECOND_UNITS - 1, 0
    )
    _layer(
        weights[_OUTPUTS_AT:], policy.second_q8, SECOND_UNITS, policy.outputs_q8, OUTPUTS, -_MOST_Q8
    )
    forward_q8 = seen.end * (policy.outputs_q8[0] + policy.noise_q8[0])  # under 2**14
    turn_q8 = seen.side * (policy.outputs_q8[1] + policy.noise_q8[1])
    scene.forward_aim_mm_s = forward_q8 * scene.top_mm_s >> 10
    scene.turn_aim_mm_s = (turn_q8 * _TURN_MM_S >> 10) * drive.track_mm // USUAL_TRACK_MM
