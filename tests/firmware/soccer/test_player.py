import json
import math
from unittest.mock import patch

import pytest
from checked_fieldmouse.fwnn import FuzzyQ as CheckedQ
from checked_fieldmouse.soccer import Player as CheckedPlayer
from checked_fieldmouse.soccer import player as checked_player
from checked_fieldmouse.soccer import policy as checked_policy
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldmouse import ONE
from fieldmouse.fwnn import FuzzyQ, qlambda
from fieldmouse.navigation.view import Sensed
from fieldmouse.soccer import INPUT_SETS, REWARDS, SKILLS, Player, scene
from fieldmouse.soccer.player import PlayerState
from fieldmouse.soccer.scene import Pitch, World
from fieldmouse_sim.learners.arrays import state_of, table_of
from fieldmouse_sim.soccer.models import input_count
from support.scenes import PITCH, arrange, tell


def labelled(net, **label):
    net.label = json.dumps({"task": "soccer", **label}).encode()
    return net


def inputs_for(inputs="paper", **situation):
    player = Player(labelled(FuzzyQ(7, 3, 5, shaping=False), inputs=inputs), 1)
    arrange(player, **situation)
    player.play()
    return state_of(player.net) / ONE


def test_the_inputs_follow_the_papers_formulas():
    ball, velocity = (300, -200), (-500, 500)
    me, mate, rival = (-200, 100, 300), (500, 500, -700), (600, -100, 1000)
    poses = {1: me, 2: mate, 3: (-1000, 800, 0), 7: rival, 8: (-900, -800, 0)}

    def half(over, under, slack):
        return 2 ** -((over + slack) / (under + slack))

    def angle(pose, to):
        turn = math.atan2(to[1] - pose[1], to[0] - pose[0]) - pose[2] * math.tau / 4096
        return abs(math.degrees(math.remainder(turn, math.pi)))

    def contest(pose, to):
        distances = half(math.dist(me[:2], ball), math.dist(pose[:2], to[:2]), 10)
        return (distances + half(angle(me, ball), angle(pose, to), 5)) / 2

    def place(at):
        return half(math.dist(at[:2], (-1100, 0)), math.dist(at[:2], (1100, 0)), 10)

    astray = math.atan2(500, -500) - math.atan2(200, 800)
    # The rival is 315 mm along the shot and 24 mm aside, in a lane 159 mm wide there; it is
    # 261 mm from the pass's line, outside that lane.
    expected = [
        place(ball),
        astray / math.pi,
        contest(me, rival),
        contest(rival, ball),
        contest(mate, ball),
        place(me),
        half(1, 24 / 159, 0.049),
    ]
    assert inputs_for(ball=ball, velocity=velocity, poses=poses) == pytest.approx(
        expected, abs=0.01
    )


def test_the_tactical_inputs_are_as_the_manual_says():
    # All face the ball, so that effort is distance: ours is 500 mm, and the rival's 250.
    poses = {1: (300, 100, 1024), 2: (100, 600, 0), 3: (-1000, 600, 0), 7: (550, 600, 0)}
    astray = math.pi / 2 + math.atan2(600, 800)
    shot_free = 150 / (80 + 200 / 4)  # the rival is outside the lane
    expected = [1 / 3, 1400 / 2200, 600 / 900, astray / math.pi, 1 - 2 ** (-500 / 300)]
    expected += [2 ** (-510 / 260), min(shot_free, 1)]
    assert inputs_for("tactical", ball=(300, 600), poses=poses) == pytest.approx(expected, abs=0.01)


def test_with_everything_on_one_spot_every_input_is_a_half():
    poses = dict.fromkeys(range(10), (0, 0, 0))
    assert inputs_for(poses=poses) == pytest.approx([0.5] * 7, abs=0.003)


def rewards_for(kind, situations):
    """What the player is paid between situations. With one rule and gamma 0, its value is that."""
    net = labelled(FuzzyQ(7, 1, 5, shaping=False, gamma=0, rate=1), reward=kind, period_frames=1)
    player, paid = Player(net, 1), []
    for situation in situations:
        table_of(net)[:] = 0
        arrange(player, **situation)
        player.play()
        qlambda.learn(net.model, net.episode)  # which would otherwise wait for the next frame
        paid.append(table_of(net).sum() / 2**22)
    return paid[1:]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("goals", [0, 0, 1, 0, -1]),
        ("progress", [0.25, -0.25, 1.5, -0.25, -1.25]),
        ("paper", [0.25 + 0.3 + 0.2, -0.3 - 0.2, 1 - 0.3, -0.25 + 0.3 + 0.2, -1 - 0.3]),
    ],
)
def test_each_reward(kind, expected):
    situations = [
        {},
        {"ball": (550, 0), "possession": 1},
        {"possession": -1},
        {"goals": (1, 0)},
        {"goals": (1, 0), "ball": (-550, 0), "possession": 1},
        {"goals": (1, 1)},
    ]
    assert rewards_for(kind, situations) == pytest.approx(expected, abs=0.002)


def test_the_sixteenth_goal_counts_and_a_corrected_score_does_not():
    scores = [{"goals": goals} for goals in ((15, 3), (0, 3), (0, 2), (0, 0))]
    assert rewards_for("goals", scores) == [1, 0, 0]


@pytest.mark.parametrize(("x", "sign"), [(400, 1), (-400, -1)])
def test_it_leads_with_the_end_that_faces_the_ball(x, sign):
    player = Player(FuzzyQ(7, 3, 5, shaping=False), 1, learning=False)
    view = arrange(player, ball=(0, 0), poses={1: (-400, 0, 0 if x > 0 else -2048)})
    for _ in range(14):  # as it gathers speed
        player.play()
    assert max(sign * view.left_mm_s, sign * view.right_mm_s) == 1200
    assert min(sign * view.left_mm_s, sign * view.right_mm_s) > 900  # it may be steering


@pytest.mark.parametrize(
    ("word", "value"),
    [(World.phase, phase) for phase in (scene.HALTED, scene.RESTART, scene.FULL_TIME)]
    + [(World.seen, 1 << 1), (World.seen, scene.BALL_SEEN)],
)
def test_it_stands_unless_play_is_on_and_vision_has_it_and_the_ball(word, value):
    player = Player(FuzzyQ(7, 3, 5, shaping=False), 1, learning=False)
    view = arrange(player)
    player.play()
    assert view.left_mm_s
    view.world.words[word] = value
    player.play()
    assert view.left_mm_s == view.right_mm_s == 0


def test_a_model_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="7 inputs and 5 actions, not 3 and 2"):
        Player(FuzzyQ(3, 3, 2), 1)


def test_the_structs_bounds_give_the_widths_that_the_link_has_always_had():
    assert Pitch.BITS == (11,) * 7
    assert World.BITS == (3, 4, 4, -2, 4, 11, -12, -12, -13, -13) + (-12,) * 30
    assert Sensed.BITS == (5, 2, 17, -12) + (12,) * 16


def wire_values(width):
    low, high = (0, 2**width - 1) if width > 0 else (-(2 ** (-width - 1)), 2 ** (-width - 1) - 1)
    return st.integers(low, high) | st.sampled_from([low, high, 0])


def saturated_layer(weights, inputs_q8, inputs, units_q8, units, low):
    """Quicker than the real one, whose own test shows that it can take inputs of this size."""
    assert sum(abs(inputs_q8[i]) for i in range(inputs)) < 1 << 20
    units_q8[0] = units_q8[1] = 8191 if inputs_q8[0] & 1 else low


@settings(max_examples=300)
@given(
    st.tuples(*map(wire_values, Pitch.BITS)) | st.none(),
    st.lists(st.tuples(*map(wire_values, World.BITS)), min_size=1, max_size=3),
    st.integers(0, 4),
    st.sampled_from(REWARDS),
    st.sampled_from(INPUT_SETS),
    st.sampled_from([(ONE, ONE), (1638, ONE), (ONE, 1638)]),
    st.sampled_from([(1, 20), (4000, 20), (4000, 500), (1200, 68)]),
    st.sampled_from([1, 7, 8191]),
)
def test_nothing_that_the_link_can_carry_overflows_or_overspeeds(
    pitch, worlds, number, reward, inputs, gains, body, elapsed
):
    net = CheckedQ(input_count(inputs), 1, len(SKILLS))
    net = labelled(net, reward=reward, inputs=inputs, method="coach", period_frames=3)
    player = CheckedPlayer(net, number, top_speed_mm_s=body[0], track_mm=body[1])
    drive = PlayerState(player.state).drive
    drive.left_gain_q12, drive.right_gain_q12 = gains
    for world in worlds:
        view = tell(player, pitch or PITCH, world)
        view.world.phase = scene.PLAYING
        view.world.seen |= scene.BALL_SEEN | 1 << number
        for action in range(len(SKILLS)):
            with patch.object(checked_policy, "_layer", saturated_layer):
                player.play(elapsed)
                view.action = action
                checked_player.act(player.state, player.weights, elapsed)
            assert max(abs(view.left_mm_s), abs(view.right_mm_s)) <= body[0]
            assert all(0 <= level <= ONE for level in state_of(net))
