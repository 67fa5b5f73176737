"""A rollout: a match in which team 0 samples its actions, and what comes of each is recorded.

The robots are the firmware's own players. Each finds its action values as it would in any match,
and the coach then draws the action in place of the best.
"""

import math

import numpy as np

from fieldmouse import ONE
from fieldmouse.desktop.jit import compiled
from fieldmouse.fwnn.structs import MAX_INPUTS, Episode, Model
from fieldmouse.soccer import SKILLS
from fieldmouse.soccer.player import PlayerState
from fieldmouse.soccer.reward import Reward, accumulate, collect, new_goal
from fieldmouse.soccer.scene import PLAYING

from ...numerics.records import Record, record_type
from ...numerics.rng import uniform
from ..game import run
from ..match import Match
from ..world.leagues import FRAME_HZ, TEAM
from .critic_features import FEATURE_COUNT, write_features

ACTIONS = len(SKILLS)
VALUE_PER_LOGIT = 1 / 8  # an action that is worth this much more is e times as likely

CHOICE = record_type(
    made="?",
    action="i1",
    state=("i2", MAX_INPUTS),
    probabilities=("f4", ACTIONS),
    attempts="f4",  # that began during it, as the referee's statistics count them
    errors="f4",
)
# From one decision of the team to its next.
TRANSITION = record_type(
    critic_features=("f4", FEATURE_COUNT),
    choices=(CHOICE, TEAM),
    reward="f4",  # as robot 1 reckons it
    box_entries="f4",
    last="?",  # of an episode
)


@compiled
def _sample_action(game: Record, controller: Record, choice: Record) -> None:
    episode, probabilities = Episode(controller.episode), choice.probabilities
    for i in range(Model(controller.model).inputs):
        choice.state[i] = min(max(episode.state_q12[i], 0), ONE)  # as the model takes it
    scene = PlayerState(controller.player).scene
    best_q20, total = episode.values_q20[scene.action], 0.0
    for action in range(ACTIONS):
        logit = (episode.values_q20[action] - best_q20) / 2**20 / VALUE_PER_LOGIT
        probabilities[action] = math.exp(logit)
        total += probabilities[action]
    left = uniform(game.rng)
    for action in range(ACTIONS):
        probabilities[action] /= total
        if left >= 0 and probabilities[action]:
            scene.action = choice.action = action
        left -= probabilities[action]
    choice.made = True


@compiled
def _play(game: Record, reward_words: np.ndarray, rollout: Record, began_at: np.ndarray) -> int:
    """Returns the count of transitions. `began_at` has the one in which each robot's open
    attempt began, or -1."""
    totals, reward = game.totals, Reward(reward_words)
    scene = PlayerState(game.controllers[1].player).scene
    now = 0  # transition 0 takes what happens before the first decision
    while True:
        attempts, errors, entries = totals.attempts[0], totals.errors[0], totals.box_entries[0]
        if not run(game, 1) or now + 1 == len(rollout):
            rollout[now].last = True
            return now + 1
        rollout[now].box_entries += totals.box_entries[0] - entries
        attempts, errors = totals.attempts[0] - attempts, totals.errors[0] - errors
        for number in range(1, game.rules.robots):
            if totals.open_attempts[number].frames_left:
                began_at[number] = now if began_at[number] < 0 else began_at[number]
                continue
            if began_at[number] >= 0 and attempts:
                # Attempts that end together share their errors.
                rollout[began_at[number]].choices[number].attempts += 1
                rollout[began_at[number]].choices[number].errors += errors / attempts
            began_at[number] = -1

        goal = new_goal(reward, scene)
        if goal:
            rollout[now].reward += collect(reward, scene, goal) / ONE
            rollout[now].last = True
        if scene.world.phase != PLAYING:
            continue
        accumulate(reward, scene)
        recorded = False
        for number in range(1, game.rules.robots):
            player = PlayerState(game.controllers[number].player)
            if player.wait_frames == player.period_frames:
                if not recorded:
                    rollout[now].reward += collect(reward, scene, 0) / ONE * (not rollout[now].last)
                    now, recorded = now + 1, True
                    write_features(game, 0, rollout[now].critic_features)
                _sample_action(game, game.controllers[number], rollout[now].choices[number])


def collect_rollout(match: Match) -> np.ndarray:
    """Play the match, whose team 0 must be players that do not learn. Returns its transitions."""
    state = match.players[1].state
    reward_words = state[PlayerState.reward :][: Reward.WORDS].copy()
    frames = 2 * match.league.half_s * FRAME_HZ
    rollout = np.zeros(int(2 * frames / state[PlayerState.period_frames]), TRANSITION)
    return rollout[1 : _play(match.game, reward_words, rollout, np.full(TEAM, -1))]
