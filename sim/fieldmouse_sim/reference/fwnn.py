"""The fuzzy wavelet network and its learning rule, dense and in floats.

Equation numbers are those of Duan, Li and Xu; docs/algorithms.md lists where we depart from them.
Rules are numbered with input 0's term varying fastest. A *choice* gives each rule's action, so
that it covers both ways of selecting: by value, every rule has the same one.
"""

from collections import deque
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

MAX_VALUE = 128.0
MAX_REWARD = 4.0
MAX_TUNING_FACTOR = 4.0  # the error, and each input's contrast
MAX_PULL = 1 / 1024


def marr(x: np.ndarray) -> np.ndarray:
    return (1 - x**2) * np.exp(-(x**2) / 2)  # (3)


def marr_slope(x: np.ndarray) -> np.ndarray:
    return x * (x**2 - 3) * np.exp(-(x**2) / 2)


def products(shares: np.ndarray) -> np.ndarray:
    """For each rule, the product of one number from each input's row (5)."""
    return reduce(lambda rules, row: np.outer(row, rules).ravel(), shares, np.ones(1))


@dataclass(frozen=True)
class Activation:
    """Layers 1 to 4 for one state, with the wavelets as they were when it was seen."""

    state: np.ndarray
    memberships: np.ndarray  # inputs by terms
    slopes: np.ndarray
    strengths: np.ndarray  # normalised


@dataclass
class Network:
    alpha: np.ndarray  # dilations, inputs by terms
    b: np.ndarray  # translations
    q: np.ndarray  # rules by actions
    signed: bool = False  # the whole wavelet, as in the paper, instead of its positive lobe

    @classmethod
    def even(cls, inputs: int, terms: int, actions: int, signed: bool = False) -> "Network":
        """Terms evenly spaced over 0..1, each reaching to its neighbours' centres."""
        alpha = np.full((inputs, terms), terms - 1.0 if terms > 1 else 2 / 3)
        centres = np.linspace(0, 1, terms) if terms > 1 else 0.5
        return cls(alpha, alpha * centres, np.zeros((terms**inputs, actions)), signed)

    def activate(self, state: np.ndarray) -> Activation:
        state = np.clip(state, 0, 1)  # (2)
        x = self.alpha * state[:, None] - self.b
        lobe = self.signed | (np.abs(x) < 1 - 1e-12)
        memberships = marr(x) * lobe  # (4)
        strengths = products(memberships)
        return Activation(state, memberships, marr_slope(x) * lobe, strengths / strengths.sum())

    def values(self, seen: Activation) -> np.ndarray:
        """Q(s, a) for each action."""
        return seen.strengths @ self.q

    def chosen(self, choice: np.ndarray) -> np.ndarray:
        return self.q[np.arange(len(self.q)), choice]

    def value(self, seen: Activation, choice: np.ndarray) -> float:
        return float(seen.strengths @ self.chosen(choice))  # (9)

    def best_choice(self, seen: Activation, by_rule: bool) -> np.ndarray:
        if by_rule:
            return self.q.argmax(axis=1)
        return np.full(len(self.q), self.values(seen).argmax())

    def pinned(self, seen: Activation, choice: np.ndarray) -> np.ndarray:
        """Q with input i pinned to term j, for every i and j."""
        shares = seen.memberships / seen.memberships.sum(axis=1, keepdims=True)
        pinned = np.zeros_like(shares)
        for i, j in np.ndindex(shares.shape):
            held = shares.copy()
            held[i] = np.arange(shares.shape[1]) == j
            pinned[i, j] = products(held) @ self.chosen(choice)
        return pinned

    def gradients(self, seen: Activation, choice: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """dQ/d alpha and dQ/d b (14, 15)."""
        total = seen.memberships.sum(axis=1, keepdims=True)
        by_x = (self.pinned(seen, choice) - self.value(seen, choice)) / total * seen.slopes
        return by_x * seen.state[:, None], -by_x

    def edges(self) -> np.ndarray:
        """Where each lobe reaches zero: inputs by terms by (left, right)."""
        return np.stack([(self.b - 1) / self.alpha, (self.b + 1) / self.alpha], axis=-1)

    def set_edges(self, edges: np.ndarray) -> None:
        left, right = edges[..., 0], edges[..., 1]
        self.alpha = 2 / (right - left)
        self.b = (right + left) / (right - left)


def mean_action(seen: Activation, choice: np.ndarray) -> float:
    """The paper's output (8), which it rounds to the nearest action (25)."""
    return float(seen.strengths @ choice)


def keep_order(edges: np.ndarray, wanted: np.ndarray) -> None:
    """Move one input's edges, in turn, as far towards `wanted` as leaves its lobes in order.

    Neighbours overlap by at least a quarter of their first spacing, and no three overlap.
    """
    last = len(edges) - 1
    gap = 1 / (4 * last)
    for j in range(last + 1):
        if j == 0:
            low, high = -8 * gap, -gap
        else:
            low, high = edges[j - 2, 1] if j > 1 else 0, edges[j - 1, 1] - gap
        edges[j, 0] = min(max(wanted[j, 0], low), high)
        if j == last:
            low, high = 1 + gap, 1 + 8 * gap
        else:
            low, high = edges[j + 1, 0] + gap, edges[j + 2, 0] if j + 1 < last else 1
        edges[j, 1] = min(max(wanted[j, 1], low), high)


@dataclass
class Learner:
    """Q(lambda) with residual-gradient tuning. The caller explores, and says what was chosen."""

    net: Network
    gamma: float
    rate: float
    trace_decay: float
    trace_steps: int
    tune_rate: float
    residual: float
    history: deque[tuple[Activation, np.ndarray]] = field(default_factory=deque)  # newest first

    def remember(self, seen: Activation, choice: np.ndarray) -> None:
        self.history.appendleft((seen, choice))
        if len(self.history) > self.trace_steps:
            self.history.pop()

    def traces(self) -> np.ndarray:
        traces = np.zeros_like(self.net.q)
        for seen, choice in reversed(self.history):  # (12)
            traces *= self.gamma * self.trace_decay
            traces[np.arange(len(traces)), choice] += seen.strengths
        return traces

    def learn(self, reward: float, ahead: tuple[Activation, np.ndarray] | None) -> float:
        """Learn from the last choice, and return the error. `ahead` is the next state with its best
        choice, or None at the end of an episode."""
        net = self.net
        error = np.clip(reward, -MAX_REWARD, MAX_REWARD) - net.value(*self.history[0])
        error += self.gamma * net.value(*ahead) if ahead else 0
        error = float(np.clip(error, -MAX_VALUE, MAX_VALUE))
        if self.tune_rate and net.alpha.shape[1] > 1:
            pull = self.tune_rate * float(np.clip(error, -MAX_TUNING_FACTOR, MAX_TUNING_FACTOR))
            self._tune(*self.history[0], pull)  # the two terms of (11)
            if ahead:
                self._tune(*ahead, -self.residual * self.gamma * pull)
        net.q = np.clip(net.q + self.rate * error * self.traces(), -MAX_VALUE, MAX_VALUE)  # (13)
        if not ahead:
            self.history.clear()
        return error

    def _tune(self, seen: Activation, choice: np.ndarray, pull: float) -> None:
        net = self.net
        by_alpha, by_b = net.gradients(seen, choice)
        before = net.edges()
        for i, pinned in enumerate(net.pinned(seen, choice)):
            contrast = np.ptp(pinned[seen.memberships[i] != 0])
            limit = min(MAX_TUNING_FACTOR * abs(pull), MAX_PULL)
            step = pull if abs(pull) * contrast <= limit else np.sign(pull) * limit / contrast
            net.alpha[i] += step * by_alpha[i]  # (16)
            net.b[i] += step * by_b[i]  # (17)
        if not net.signed:
            for edges, wanted in zip(before, net.edges(), strict=True):
                keep_order(edges, wanted)
            net.set_edges(before)
