"""Proximal policy optimisation of the keeper's network and the players'.

One critic sees the whole pitch, and forecasts six things apart: each team's goals, the ball's
advance, dull play, and each team's fouls. A skill weighs those in its own way, which is what makes
it that skill. The critic also forecasts how much of a step's outcome will be luck.
"""

import numpy as np

from fieldmouse.soccer.observation import INPUTS
from fieldmouse.soccer.policy import FIRST_UNITS, OUTPUTS, SECOND_UNITS

from ....numerics.rng import TRAINING
from ...world.leagues import BALL, TEAM
from ..advantages import discounted_sums
from ..critic_features import FEATURE_COUNT
from ..perceptron import Perceptron, batches
from .rollout import SAMPLE, STEP, play
from .scenes import practice_match

MATCHES, MATCH_STEPS, NEW_MATCHES = 64, 256, 8  # in each round
GAMMA, CRITIC_LAMBDA, ADVANTAGE_LAMBDA = 0.988, 0.85, 0.68  # for a step of 0.05 s
EPOCHS, BATCH, CLIP = 2, 4096, 0.2
MOST_WEIGHT = 127 / 64
# This pulls the outputs to 0, so that an idle robot keeps still.
EFFORT = np.array([0.0001, 0.0003], np.float32)

# The worth of a goal for, a goal against, the pitch's length gained, 5 s of dull play, our foul,
# and theirs, which no robot is to go looking for.
WORTHS = np.array(
    [
        (0.1, -1.0, 0.2, -0.1, -0.8, 0.0),  # keeping goal
        (1.0, -0.2, 0.1, -0.12, -0.8, 0.0),  # shooting
        (0.0, -1.0, 0.5, -0.18, -0.8, 0.0),  # clearing
    ],
    np.float32,
)
PER_M_ASTRAY = 0.6

# Each of these runs through its values as the training goes from 0 to 1.
STAGES = (0.0, 0.02, 0.08, 0.55, 1.0)
RATES = (1.5e-3, 1.5e-3, 1.3e-3, 9e-4, 4e-5)
CRITIC_RATES = (1.5e-3, 1e-3, 6e-4, 4e-4, 2e-4)
FORWARD_NOISE = (2.4, 2.0, 1.5, 1.3, 1.1)
TURN_NOISE = (1.4, 1.0, 0.6, 0.5, 0.45)
# A beginner is also paid for getting to the ball, and for moving it the right way.
PER_M_TO_BALL = (0.3, 0.06, 0.01, 0.004, 0.004)
PER_LENGTH_GAINED = (1.0, 0.5, 0.0, 0.0, 0.0)


def _for_team(figures: np.ndarray, teams: np.ndarray) -> np.ndarray:
    """Turn rows of the critic's figures to the other team's side, where `teams` is 1."""
    turned = figures[:, [1, 0, 2, 3, 5, 4]] * np.array([1, 1, -1, 1, 1, 1], np.float32)
    return np.where(teams[:, None], turned, figures)


def as_bytes(network: Perceptron) -> bytes:
    """In the form of the firmware's policy.py."""
    weights = np.concatenate([layer.T.ravel() for layer in network.weights])
    return (np.rint(64 * weights) + 128).astype(np.uint8).tobytes()


class SkillTrainer:
    def __init__(self, seed: int) -> None:
        self.random = random = np.random.default_rng((TRAINING, seed))
        sizes = INPUTS - 1, FIRST_UNITS - 1, SECOND_UNITS - 1, OUTPUTS
        self.networks = Perceptron(sizes, random), Perceptron(sizes, random)  # the keeper's first
        self.critic = Perceptron((FEATURE_COUNT, 128, 96, WORTHS.shape[1] + 1), random)
        self._matches = [practice_match(random) for _ in range(MATCHES)]
        self._samples = np.zeros(MATCHES * MATCH_STEPS * BALL, SAMPLE)
        self._inputs = np.zeros((len(self._samples), INPUTS - 1), np.float32)

    def train_round(self, progress: float) -> np.ndarray:
        """Play and learn, this far through the training. Returns the steps that were played."""

        def now(values: tuple[float, ...]) -> float:
            return float(np.interp(progress, STAGES, values))

        deviations = now(FORWARD_NOISE), now(TURN_NOISE)
        steps, features, count = self._play(deviations)
        samples, inputs = self._samples[:count], self._inputs[:count]
        when, who = samples["step"], samples["robot"]
        of_teams, luck = self._team_advantages(steps, features, now(CRITIC_RATES))
        of_teams = _for_team(of_teams[when], who // TEAM)
        keeping = who % TEAM == 0
        clearing = ~keeping & (inputs[:, -1] < 0)
        worths = WORTHS[np.where(keeping, 0, 1 + clearing)]
        # A ball that is well up the pitch has been cleared.
        advance = steps["advance"][when] * np.where(who < TEAM, 1, -1)
        worths[clearing, 2] *= np.clip(1 - 4 * advance[clearing], 0, 1)
        advantages = np.einsum("ij,ij->i", of_teams, worths)
        advantages += now(PER_LENGTH_GAINED) * of_teams[:, 2]
        advantages += self._own_advantages(steps, now(PER_M_TO_BALL))[when, who]
        # Luck is ten times as great before a goal as in midfield, and a robot that is far from the
        # ball has little to do with what happens. Neither may drown what the other samples say.
        advantages /= (0.012 + luck[when]) ** 0.8
        advantages /= 0.35 + steps["from_ball_m"][when, who]
        for network, own in zip(self.networks, (keeping, ~keeping), strict=True):
            noises = samples["noise"][own]
            self._improve(network, inputs[own], noises, advantages[own], deviations, now(RATES))
        return steps

    def _play(self, deviations: tuple[float, float]) -> tuple[np.ndarray, np.ndarray, int]:
        new = [practice_match(self.random) for _ in range(NEW_MATCHES)]
        self._matches = self._matches[NEW_MATCHES:] + new
        weights = np.array([np.frombuffer(as_bytes(one), np.uint8) for one in self.networks])
        steps, count = np.zeros(MATCHES * MATCH_STEPS, STEP), 0
        features = np.zeros((len(steps), FEATURE_COUNT), np.float32)
        for first, match in zip(range(0, len(steps), MATCH_STEPS), self._matches, strict=True):
            match.game.weights = weights
            record = steps, features, first, first + MATCH_STEPS, self._samples, self._inputs
            count = play(match.game, deviations, *record, count)
        return steps, features, count

    def _team_advantages(
        self, steps: np.ndarray, features: np.ndarray, rate: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """For team 0, a row of figures for each step, and the size in goals that the critic
        expected of each row. The critic then learns from these steps."""
        outputs = self.critic.outputs(features)
        values, luck = _for_team(outputs[:, :-1], steps["attackers"]), outputs[:, -1].clip(0) / 2
        scored, advance = steps["scored"] != 0, steps["advance"]
        gained = np.where(scored, steps["scored"] / 2, np.roll(advance, -1)) - advance
        goals = steps["scored"][:, None] == (1, -1)
        rewards = np.column_stack([goals, gained, (steps["dull"] - 0.5) / 100, steps["fouls"]])
        td_errors = rewards.astype(np.float32) - values
        td_errors += np.float32(GAMMA) * np.roll(values, -1, axis=0) * ~scored[:, None]
        td_errors[steps["cut"] & ~scored] = 0
        last = steps["cut"] | scored
        targets = values + discounted_sums(td_errors, GAMMA * CRITIC_LAMBDA, last)
        advantages = discounted_sums(td_errors, GAMMA * ADVANTAGE_LAMBDA, last)
        surprises = 2 * abs(advantages[:, 0] - advantages[:, 1])
        targets = np.column_stack([_for_team(targets, steps["attackers"]), surprises])
        self.critic.fit(features, targets, self.random, rate)
        return advantages, luck

    def _own_advantages(self, steps: np.ndarray, per_m_to_ball: float) -> np.ndarray:
        """What each robot soon gains, by nearing the ball or by going less astray."""
        costs = per_m_to_ball * steps["from_ball_m"] + PER_M_ASTRAY * steps["astray_m"]
        last = steps["cut"] | steps["whistled"]
        gains = (costs - np.roll(costs, -1, axis=0)) * ~last[:, None]
        return discounted_sums(gains, GAMMA * ADVANTAGE_LAMBDA, last)

    def _improve(
        self,
        network: Perceptron,
        inputs: np.ndarray,
        noises: np.ndarray,
        advantages: np.ndarray,
        deviations: tuple[float, float],
        rate: float,
    ) -> None:
        advantages = (advantages - advantages.mean()) / advantages.std()
        precision = np.array(deviations, np.float32) ** -2
        actions, old_squares = network.outputs(inputs) + noises, noises**2 @ precision
        for _ in range(EPOCHS):
            for batch in batches(len(inputs), BATCH, self.random):
                activations = network.activations(inputs.take(batch, axis=0))
                misses = actions.take(batch, axis=0) - activations[-1]
                ratios = np.exp(np.minimum(old_squares[batch] - misses**2 @ precision, 4) / 2)
                pulls = advantages[batch] * ratios
                pulls[np.sign(pulls) * (ratios - 1) > CLIP] = 0
                errors = EFFORT * activations[-1] - pulls[:, None] * misses * precision
                network.descend(activations, errors, rate)
        for weights in network.weights:
            np.clip(weights, -MOST_WEIGHT, MOST_WEIGHT, out=weights)
