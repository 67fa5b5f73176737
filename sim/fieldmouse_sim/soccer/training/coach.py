"""Coaching a team: natural policy gradient, with a critic that sees the whole pitch.

A round is a few practice matches under randomised conditions. The critic estimates each
decision's advantage, and the weights of policy.py take one step that way. The result is an ordinary
model, which robots play and go on learning with.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import INPUT_SETS

from ...learners.arrays import set_values
from ...numerics.rng import TRAINING
from ...storage.checkpoints import load_arrays, save_arrays
from ...storage.files import CheckpointError
from ..evaluation import make_team, parallel_map
from ..match import Match, Result, match_seed
from ..models import input_count, label
from ..world.body import Body
from ..world.conditions import randomised
from ..world.leagues import FRAME_HZ, LEAGUES
from .advantages import discounted_sums
from .critic_features import FEATURE_COUNT
from .imitation import first_weights
from .perceptron import Perceptron
from .policy import TERMS, damping, features, rule_features
from .rollout import ACTIONS, VALUE_PER_LOGIT, collect_rollout

SELF = "self"  # a league of the team as it is, and as it was
PAST_SELVES = 8  # spread evenly over the rounds
ROUND_MATCHES = 20
HORIZON_S = 8.0
# Pairs run from the first round to the last. The lambdas are those of generalised advantage
# estimation: a small one has less noise, and a large one less of the critic's error.
ADVANTAGE_LAMBDAS, CRITIC_LAMBDA = (0.3, 0.5), 0.8
STEPS = (0.25, 0.1)  # the root mean square change of the logits
# These two keep every action in practice. With much less, a team stops trying others, and stalls.
ENTROPY_WEIGHTS = (0.004, 0.001)
WEIGHT_DECAY = 0.004  # of the weights, each round
# Luck is ten times as great before a goal as in midfield. So that it does not drown what the other
# decisions say, each advantage is scaled down by the size that the critic expected of it.
LEAST_LUCK = 0.015
SAMPLED = 13  # one choice in so many is enough to tell how far a step goes
AVERAGED_SHARE = 0.3  # the model is the mean of this last share of the rounds

# What the coach pays besides the robots' own reward, in goals.
PER_SECOND_IN_THEIR_HALF = 0.004
PER_BOX_ENTRY = 0.02
TOLERATED_ERRORS = 0.16  # under `error_cost`, so that a robot does not simply shun the ball

# What a coached model goes on to learn with in real matches. At 0.01 each, a hundred matches cost a
# team 0.4 goals a match.
MATCH_RATE = 0.001
MATCH_EXPLORING = 0.001


@dataclass(frozen=True)
class CoachPlan:
    league: str = "mirosot"
    against: tuple[str, ...] = ("expert", SELF, "always:clear", "expert", "fixed")
    reward: str = "goals"
    inputs: str = INPUT_SETS[1]
    period_frames: int = 15
    error_cost: float = 0.0  # in goals, to the robot whose action fails
    matches: int = 4800
    seed: int = 0
    robot: Body | None = None  # by default, another in each match
    their_robot: Body | None = None  # by default, as ours

    @property
    def rounds(self) -> int:
        return -(-self.matches // ROUND_MATCHES)

    @property
    def gamma(self) -> float:
        return float(np.exp(-self.period_frames / FRAME_HZ / HORIZON_S))


class Coach:
    def __init__(self, plan: CoachPlan) -> None:
        self.plan = plan
        self.opponents = sorted(set(plan.against))
        self.critic = Perceptron((FEATURE_COUNT + len(self.opponents), 96, 48, 2), self._random())
        self.done = 0  # rounds
        self.inputs = input_count(plan.inputs)
        self.damping = damping(self.inputs)
        self.weights = first_weights(plan.inputs, self.inputs, LEAGUES[plan.league].robots)
        self.mean_weights = self.weights.copy()
        self.past_weights = np.tile(self.weights, (PAST_SELVES, 1, 1))
        self.fisher = np.zeros((ACTIONS, *self.damping.shape))

    def _random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng((TRAINING, self.plan.seed, *purpose))

    def _scheduled(self, first_and_last: tuple[float, float]) -> float:
        return float(np.interp(self.done, (0, self.plan.rounds), first_and_last))

    def _era(self) -> int:
        """The place in `past_weights` that follows the team now. Earlier ones stay put."""
        return self.done * PAST_SELVES // self.plan.rounds

    def sparring_weights(self, number: int) -> np.ndarray:
        """Of the team that plays as `self` in that match: the present one, or any past one."""
        era = self._random(3, number + 1).integers(self._era() + 1)
        return self.past_weights[era] if era < self._era() else self.weights

    def _network(self, weights: np.ndarray) -> FuzzyQ:
        plan = self.plan
        settings = {"gamma": plan.gamma, "rate": MATCH_RATE, "tune_rate": 0}
        net = FuzzyQ(self.inputs, TERMS, ACTIONS, shaping=False, seed=plan.seed, **settings)
        net.schedule(MATCH_EXPLORING, MATCH_EXPLORING)
        net.label = label(method="coach", **asdict(plan))
        set_values(net, VALUE_PER_LOGIT * rule_features(self.inputs) @ weights)
        return net

    def model(self) -> FuzzyQ:
        return self._network(self.mean_weights)

    def rounds(self) -> Iterator[list[Result]]:
        """Play those that remain. One that is saved between two goes on to the same model."""
        while self.done < self.plan.rounds:
            results, transitions, opponents = self._collect_rollouts()
            self._learn(transitions, opponents)
            self.past_weights[self._era()] = self.weights
            self.done += 1
            averaged_rounds = self.done - int(self.plan.rounds * (1 - AVERAGED_SHARE))
            self.mean_weights += (self.weights - self.mean_weights) / max(averaged_rounds, 1)
            yield results

    def _collect_rollouts(self) -> tuple[list[Result], np.ndarray, np.ndarray]:
        plan, league = self.plan, LEAGUES[self.plan.league]
        net = self._network(self.weights)

        def play(number: int) -> tuple[Result, np.ndarray, np.ndarray]:
            name = plan.against[number % len(plan.against)]
            theirs = self._network(self.sparring_weights(number)) if name == SELF else name
            teams = make_team(net, league), make_team(theirs, league)
            seed = match_seed(plan.seed, number)
            conditions = randomised(self._random(0, number + 1), plan.robot, plan.their_robot)
            match = Match(league, teams, seed, stream=TRAINING, conditions=conditions)
            match.add_reward(plan.reward, plan.period_frames)
            rollout = collect_rollout(match)
            return match.result(), rollout, np.full(len(rollout), self.opponents.index(name))

        numbers = range(plan.matches)[self.done * ROUND_MATCHES :][:ROUND_MATCHES]
        played = parallel_map(play, numbers, (*plan.against, plan.reward))
        results, transitions, opponents = zip(*played, strict=True)
        return list(results), np.concatenate(transitions), np.concatenate(opponents)

    def _estimate_advantages(
        self, transitions: np.ndarray, opponents: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each decision's value and scaled advantage to the team. Only then does the critic learn
        from these matches, or it would explain away what the team did."""
        gamma, last = self.plan.gamma, transitions["last"]
        known = np.eye(len(self.opponents), dtype=np.float32)[opponents]
        critic_inputs = np.hstack([transitions["critic_features"], known])
        per_half = PER_SECOND_IN_THEIR_HALF * self.plan.period_frames / FRAME_HZ
        rewards = transitions["reward"] + PER_BOX_ENTRY * transitions["box_entries"]
        rewards += per_half * np.sign(critic_inputs[:, 0])

        values, luck = self.critic.outputs(critic_inputs).T
        td_errors = rewards + gamma * np.roll(values, -1) * ~last - values
        targets = values + discounted_sums(td_errors, gamma * CRITIC_LAMBDA, last)
        advantages = discounted_sums(td_errors, gamma * self._scheduled(ADVANTAGE_LAMBDAS), last)
        targets = np.column_stack([targets, abs(advantages)])
        for epoch in range(2):
            self.critic.fit(critic_inputs, targets, self._random(1 + epoch, self.done + 1))
        return values, advantages * LEAST_LUCK / (LEAST_LUCK + luck.clip(0))

    def _learn(self, transitions: np.ndarray, opponents: np.ndarray) -> None:
        values, advantages = self._estimate_advantages(transitions, opponents)
        when, who = np.nonzero(transitions["choices"]["made"])
        choices = transitions["choices"][when, who]
        errors = choices["errors"] - TOLERATED_ERRORS * choices["attempts"]
        advantages = advantages[when] - self.plan.error_cost * errors
        advantages = (advantages - advantages.mean()) / advantages.std()
        probs = choices["probabilities"]
        taken = np.eye(ACTIONS, dtype=np.float32)[choices["action"]]
        logit_gradients = (taken - probs) * advantages[:, None]
        logs = np.log(probs + 1e-12)
        centred_logs = logs - (probs * logs).sum(axis=1)[:, None]
        logit_gradients -= self._scheduled(ENTROPY_WEIGHTS) * probs * centred_logs
        inputs = features(choices["state"][:, : self.inputs])
        self._step(inputs, probs, logit_gradients, values[when])

    def _step(
        self, inputs: np.ndarray, probs: np.ndarray, logit_gradients: np.ndarray, values: np.ndarray
    ) -> None:
        """One natural gradient step. Each argument has a row for each choice."""
        sampled, sampled_probs = inputs[::SAMPLED].copy(), probs[::SAMPLED]
        for fisher, prob in zip(self.fisher, sampled_probs.T, strict=True):
            weighted = sampled * np.sqrt(prob * (1 - prob))[:, None]
            fisher += (weighted.T @ weighted / len(sampled) - fisher) / min(self.done + 1, 3)
        gradients = (logit_gradients.T @ inputs / len(inputs))[:, :, None]
        step = np.linalg.solve(self.fisher + self.damping, gradients)[:, :, 0].T
        moves = sampled @ step
        moves -= (sampled_probs * moves).sum(axis=1, keepdims=True)
        size = self._scheduled(STEPS)
        self.weights *= 1 - WEIGHT_DECAY
        self.weights += size * step / np.sqrt((sampled_probs * moves**2).sum(axis=1).mean())

        # What all actions share decides nothing, so it is set to make the best action's value the
        # critic's. A robot that goes on learning then starts with errors that average zero.
        shortfalls = values[::SAMPLED] / VALUE_PER_LOGIT - (sampled @ self.weights).max(axis=1)
        gram = sampled.T @ sampled + np.eye(sampled.shape[1])
        self.weights += np.linalg.solve(gram, sampled.T @ shortfalls)[:, None]

    def _arrays(self) -> dict[str, np.ndarray]:
        kept = {"weights": self.weights, "settled": self.mean_weights, "fisher": self.fisher}
        return kept | {"critic": self.critic.parameters, "past": self.past_weights}

    def save(self, path: Path) -> None:
        save_arrays(path, course=json.dumps(asdict(self.plan)), done=self.done, **self._arrays())

    def resume(self, path: Path) -> None:
        """Carry on from the file, if there is one."""
        if saved := load_arrays(path, course=json.dumps(asdict(self.plan))):
            if saved["weights"].shape != self.weights.shape:  # a skill or an input has been added
                raise CheckpointError(path)
            self.done = int(saved["done"])
            for name, array in self._arrays().items():
                array[:] = saved[name]
