"""The fuzzy wavelet network and its learning rule, dense and in floats.

Equation numbers are those of Duan, Li and Xu; docs/algorithms.md lists where we depart from them.
Rules are numbered with input 0's term varying fastest. Numba compiles the loops, so that whole
teams can be trained with the very code that the firmware is tested against.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numba.extending import register_jitable

MAX_VALUE = 128.0
MAX_REWARD = 4.0
MAX_TUNING_FACTOR = 4.0  # the error, and each input's contrast
MAX_PULL = 1 / 1024

Array: TypeAlias = np.ndarray
# One action for all rules, or each rule's own, so that it covers both ways of selecting.
Choice: TypeAlias = int | Array
compiled: Any = njit(cache=True, error_model="numpy")
summing: Any = njit(cache=True, fastmath={"reassoc"})  # may add in any order, several at a time
helper: Any = register_jitable  # plain Python, which compiled functions may call too


class Activation(NamedTuple):
    """Layers 1 to 4 for one state, with the wavelets as they were when it was seen."""

    state: Array
    memberships: Array  # inputs by terms
    shares: Array  # the memberships, over each input's sum of them
    slopes: Array  # of the memberships, over that same sum
    strengths: Array  # of the rules, normalised


@helper
def marr(x: Any) -> Any:
    return (1 - x**2) * np.exp(-(x**2) / 2)  # (3)


@helper
def _clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@helper
def _to_edges(alpha: Any, b: Any) -> tuple[Any, Any]:
    return (b - 1) / alpha, (b + 1) / alpha


@helper
def _from_edges(left: Any, right: Any) -> tuple[Any, Any]:
    return 2 / (right - left), (right + left) / (right - left)


@helper
def _products(shares: Array) -> Array:
    """For each rule, the product of one number from each input's row (5)."""
    products = np.ones(1)
    for row in shares:
        longer = np.empty((len(row), len(products)))
        for j, share in enumerate(row):
            for rule in range(len(products)):
                longer[j, rule] = products[rule] * share
        products = longer.ravel()
    return products


@compiled
def _activate(alpha: Array, b: Array, signed: bool, crisp: bool, state: Array) -> tuple[Array, ...]:
    inputs, terms = alpha.shape
    memberships, shares, slopes = np.zeros(b.shape), np.zeros(b.shape), np.zeros(b.shape)
    for i in range(inputs):
        state[i] = min(max(state[i], 0.0), 1.0)  # (2)
        total = 0.0
        for j in range(terms):
            x = alpha[i, j] * state[i] - b[i, j]
            if crisp:
                memberships[i, j] = j == min(int(state[i] * terms), terms - 1)
            elif signed or abs(x) < 1 - 1e-12:
                memberships[i, j] = marr(x)  # (4)
                slopes[i, j] = x * (x**2 - 3) * np.exp(-(x**2) / 2)
            total += memberships[i, j]
        for j in range(terms):
            shares[i, j], slopes[i, j] = memberships[i, j] / total, slopes[i, j] / total
    return state, memberships, shares, slopes, _products(shares)


@helper
def _sum_out(values: Array, shares: Array) -> Array:
    """The values of a network without the last input, whose terms have these shares."""
    by_term = values.reshape((len(shares), -1))
    sums = np.zeros(by_term.shape[1])
    for j in range(len(shares)):
        share, row = shares[j], by_term[j]
        if share:
            for rule in range(len(sums)):
                sums[rule] += share * row[rule]
    return sums


@compiled
def _value(values: Array, shares: Array) -> float:
    """The rules' values, weighted by their strengths (9)."""
    for i in range(len(shares) - 1, -1, -1):
        values = _sum_out(values, shares[i])
    return values[0]


@compiled
def _values(by_action: Array, shares: Array) -> Array:
    values = np.empty(len(by_action))
    for action in range(len(values)):
        values[action] = _value(by_action[action], shares)
    return values


@summing
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@compiled
def _gradient(values: Array, shares: Array, slopes: Array) -> tuple[Array, Array]:
    """For each input and term: dQ by its wavelet's argument, and Q if it alone were active."""
    pinned, by_x = np.zeros(shares.shape), np.zeros(shares.shape)
    for i in range(len(shares) - 1, -1, -1):
        weights = _products(shares[:i])
        by_term = values.reshape((-1, len(weights)))
        for j in range(len(by_term)):
            pinned[i, j] = _dot(weights, by_term[j])
        values = _sum_out(values, shares[i])
    for i, j in np.ndindex(shares.shape):
        by_x[i, j] = (pinned[i, j] - values[0]) * slopes[i, j]
    return by_x, pinned


@helper
def _keep_order(edges: Array, wanted: Array) -> None:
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


@compiled
def _tune(alpha: Array, b: Array, signed: bool, values: Array, pull: float, *seen: Array) -> None:
    """Move the wavelets up Q's gradient. `seen` is an Activation, unpacked."""
    state, _, shares, slopes, _ = seen
    by_x, pinned = _gradient(values, shares, slopes)
    limit = min(MAX_TUNING_FACTOR * abs(pull), MAX_PULL)
    inputs, terms = alpha.shape
    edges, wanted = np.empty((terms, 2)), np.empty((terms, 2))
    for i in range(inputs):
        low, high = np.inf, -np.inf
        for j in range(terms):
            if shares[i, j]:
                low, high = min(low, pinned[i, j]), max(high, pinned[i, j])
        step = _clip(pull, limit / (high - low)) if high > low else pull
        for j in range(terms):
            edges[j, 0], edges[j, 1] = _to_edges(alpha[i, j], b[i, j])
            alpha[i, j] += step * by_x[i, j] * state[i]  # (16)
            b[i, j] -= step * by_x[i, j]  # (17)
            wanted[j, 0], wanted[j, 1] = _to_edges(alpha[i, j], b[i, j])
        if not signed:
            _keep_order(edges, wanted)
            for j in range(terms):
                alpha[i, j], b[i, j] = _from_edges(edges[j, 0], edges[j, 1])


@compiled
def _add(values: Array, strengths: Array, step: float) -> None:
    for rule in range(len(values)):
        values[rule] = _clip(values[rule] + step * strengths[rule], MAX_VALUE)  # (13)


@dataclass
class Network:
    alpha: Array  # dilations, inputs by terms
    b: Array  # translations
    q: Array  # rules by actions
    signed: bool = False  # the whole wavelet, as in the paper, instead of its positive lobe
    crisp: bool = False  # equal bins instead of wavelets: one rule fires, as in a plain table

    @classmethod
    def even(cls, inputs: int, terms: int, actions: int, signed: bool = False) -> "Network":
        """Terms evenly spaced over 0..1, each reaching to its neighbours' centres."""
        alpha = np.full((inputs, terms), terms - 1.0 if terms > 1 else 2 / 3)
        centres = np.linspace(0, 1, terms) if terms > 1 else 0.5
        return cls(alpha, alpha * centres, np.zeros((terms**inputs, actions)), signed)

    def activate(self, state: Array) -> Activation:
        state = np.array(state, float)
        return Activation(*_activate(self.alpha, self.b, self.signed, self.crisp, state))

    def places(self, choice: Choice) -> tuple[Any, Choice]:
        """Where each rule's value for the choice is in `q`."""
        return slice(None) if isinstance(choice, int) else np.arange(len(self.q)), choice

    def chosen(self, choice: Choice) -> Array:
        return np.ascontiguousarray(self.q[self.places(choice)])

    def value(self, seen: Activation, choice: Choice) -> float:
        return _value(self.chosen(choice), seen.shares)

    def values(self, seen: Activation) -> Array:
        """Q(s, a) for each action."""
        return _values(np.ascontiguousarray(self.q.T), seen.shares)

    def best_choice(self, seen: Activation, by_rule: bool) -> Array:
        if by_rule:
            return self.q.argmax(axis=1)
        return np.full(len(self.q), self.values(seen).argmax())

    def gradients(self, seen: Activation, choice: Choice) -> tuple[Array, Array]:
        """dQ/d alpha and dQ/d b (14, 15)."""
        by_x, _ = _gradient(self.chosen(choice), seen.shares, seen.slopes)
        return by_x * seen.state[:, None], -by_x

    def edges(self) -> Array:
        """Where each lobe reaches zero: inputs by terms by (left, right)."""
        return np.stack(_to_edges(self.alpha, self.b), axis=-1)

    def set_edges(self, edges: Array) -> None:
        self.alpha, self.b = map(np.ascontiguousarray, _from_edges(edges[..., 0], edges[..., 1]))


def mean_action(seen: Activation, choice: Array) -> float:
    """The paper's output (8), which it rounds to the nearest action (25)."""
    return float(seen.strengths @ choice)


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
    history: deque[tuple[Activation, Choice]] = field(default_factory=deque)  # newest first

    def remember(self, seen: Activation, choice: Choice) -> None:
        self.history.appendleft((seen, choice))
        if len(self.history) > self.trace_steps:
            self.history.pop()

    def learn(self, reward: float, ahead: tuple[Activation, Choice] | None) -> float:
        """Learn from the last choice, and return the TD error. `ahead` is the next state with its
        best choice, or None at the end of an episode."""
        net = self.net
        error = _clip(reward, MAX_REWARD) - net.value(*self.history[0])
        error = _clip(error + (self.gamma * net.value(*ahead) if ahead else 0), MAX_VALUE)
        if self.tune_rate and net.alpha.shape[1] > 1 and not net.crisp:
            pull = self.tune_rate * _clip(error, MAX_TUNING_FACTOR)
            self._tune(*self.history[0], pull)  # the two terms of (11)
            if ahead:
                self._tune(*ahead, -self.residual * self.gamma * pull)
        step = self.rate * error
        for seen, choice in self.history:
            _add(values := net.chosen(choice), seen.strengths, step)
            if values.flags.owndata:  # a copy, since they do not lie together
                net.q[net.places(choice)] = values
            step *= self.gamma * self.trace_decay  # (12)
        if not ahead:
            self.history.clear()
        return error

    def _tune(self, seen: Activation, choice: Choice, pull: float) -> None:
        _tune(self.net.alpha, self.net.b, self.net.signed, self.net.chosen(choice), pull, *seen)
