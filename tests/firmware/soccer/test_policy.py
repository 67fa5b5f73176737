"""The learned skills' network, and what it is told."""

from array import array

import numpy as np
import pytest
from checked_fieldmouse.soccer import policy as checked_policy

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import Player, policy
from fieldmouse.soccer.observation import INPUTS
from fieldmouse.soccer.player import PlayerState, skill_weights
from fieldmouse_sim.soccer.training.skills.ppo import SkillTrainer, as_bytes
from support.scenes import arrange


def random_scene(seed):
    random = np.random.default_rng(seed)
    poses = random.integers((-700, -600, -2000), (700, 600, 2000), (10, 3))
    poses[1, :2] = poses[4, :2] // 8  # the nearest to the ball, or nearly
    return random.integers(-99, 99, 2) | 1, random.integers(-900, 900, 2), poses


def played(number, ball, velocity, poses, weights=None):
    player = Player(FuzzyQ(7, 1, 5, shaping=False), number, learning=False)
    player.weights = weights or player.weights
    places = {index: pose for index, pose in enumerate(poses.tolist()) if index not in (2, 3, 4)}
    arrange(player, ball=ball.tolist(), velocity=velocity.tolist(), poses=places)
    player.play()
    state = PlayerState(player.state)
    assert state.scene.learned
    return state


def test_the_firmware_computes_what_the_trainer_does():
    network, random = SkillTrainer(0).networks[1], np.random.default_rng(0)
    for layer in network.weights:
        layer[:] = np.rint(random.normal(0, 12, layer.shape)) / 64
    for seed in range(20):
        own = played(1, *random_scene(seed), as_bytes(network)).policy
        inputs = np.float32([list(own.observation.inputs_q8)[:-1]]) / 256
        outputs = np.array(list(own.outputs_q8)) / 256
        assert outputs == pytest.approx(network.outputs(inputs)[0], abs=0.03)
        assert abs(outputs).max() > 0.03


@pytest.mark.parametrize("number", [0, 1], ids=["keeper", "player"])
def test_it_plays_the_same_in_a_mirror_and_back_to_front(number):
    def aims(*scene):
        scene = played(number, *scene).scene
        return np.array([scene.forward_aim_mm_s, scene.turn_aim_mm_s])

    for seed in range(30):
        ball, velocity, poses = random_scene(seed)
        plain = aims(ball, velocity, poses)
        mirrored = aims(ball * (1, -1), velocity * (1, -1), poses * (1, -1, -1))
        assert mirrored * (1, -1) == pytest.approx(plain, abs=40)
        poses[number, 2] -= 2048 if poses[number, 2] >= 0 else -2048
        assert aims(ball, velocity, poses) * (-1, 1) == pytest.approx(plain, abs=40)


@pytest.mark.parametrize("weight", [0, 255])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_and_inputs_do_not_overflow_a_layer(weight, sign):
    inputs, units = array("i", [sign * (1 << 20) // INPUTS] * INPUTS), array("i", [0])
    checked_policy._layer(bytes([weight]) * INPUTS, inputs, INPUTS, units, 1, -8191)
    assert units[0] == 8191 * sign * (1 if weight else -1)


def test_each_network_is_whole():
    assert len(skill_weights(0)) == len(skill_weights(1)) == policy.WEIGHT_BYTES
    assert skill_weights(0) != skill_weights(1) == skill_weights(4)
