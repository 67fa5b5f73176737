"""The classifier system's matching and credit, on ternary strings and floats.

Equation numbers are those of Shao, Du and Lin; accuracy credit is Wilson's XCS, as Butz and Wilson
describe it. docs/algorithms.md lists where we depart from both.
"""

from dataclasses import dataclass

import numpy as np

SETTLED = 12
MAX_WORTH = 64.0
INACCURATE, FALL_OFF = 0.1, 5  # alpha and nu
SURPRISE, DOUBT = 8, 2  # in usual misses
MISS_RATE = 1 / 256


@dataclass
class Rule:
    condition: str
    action: int
    worth: float  # its strength, or its prediction
    error: float = 0.0
    fitness: float = 0.0
    niche_size: float = 1.0
    copies: int = 1
    experience: int = 0

    def matches(self, message: str) -> bool:
        return all(
            symbol in ("#", bit) for symbol, bit in zip(self.condition, message, strict=True)
        )

    def bid(self, risk: float) -> float:
        specificity = 1 - self.condition.count("#") / len(self.condition)  # (8)
        return risk * self.worth * specificity  # (7)


def target(reward: float, gamma: float, future: float) -> float:
    return min(max(min(max(reward, -4), 4) + gamma * future, -MAX_WORTH), MAX_WORTH)


def prediction(rules: list[Rule], tolerance: float) -> float:
    """What the matching rules of one action expect. Those not yet proven count for a sixteenth."""
    total = weights = 0.0
    for rule in rules:
        proven = rule.error <= tolerance and rule.experience > SETTLED
        weight = rule.fitness * (1 if proven else 1 / 16) + 1 / 1024
        total, weights = total + weight * rule.worth, weights + weight
    return total / weights


def reward_accuracy(acting: list[Rule], payoff: float, rate: float) -> None:
    size = sum(rule.copies for rule in acting)
    for rule in acting:
        rule.experience += 1
        step = max(rate, 1 / rule.experience)
        if rule.experience > 1:
            rule.error += step * (abs(payoff - rule.worth) - rule.error)
        rule.worth += step * (payoff - rule.worth)
        rule.niche_size += step * (size - rule.niche_size)


def surprising(miss: float, usual_miss: float, tolerance: float) -> bool:
    return miss > tolerance + SURPRISE * usual_miss


def reward_worth(acting: list[Rule], payoff: float, rate: float) -> None:
    """All that an adaptive pool learns from a step by which it does not judge its rules."""
    for rule in acting:
        rule.worth += rate * (payoff - rule.worth)


def share_fitness(acting: list[Rule], rate: float, tolerance: float, usual_miss: float = 0) -> None:
    """An adaptive pool doubts a young rule's error, by as much as its predictions usually miss."""
    errors = np.array([rule.error + DOUBT * usual_miss / rule.experience for rule in acting])
    beyond = INACCURATE * (tolerance / np.maximum(errors, tolerance)) ** FALL_OFF
    shares = np.where(errors <= tolerance, 1, beyond) * [rule.copies for rule in acting]
    for rule, share in zip(acting, shares / shares.sum(), strict=True):
        rule.fitness += rate * (share - rule.fitness)


def reward_strength(winners: list[Rule], payoff: float, rate: float) -> None:
    for rule in winners:
        rule.experience += 1
    reward_worth(winners, payoff, rate)  # R in (9), by (1)


def tax(rule: Rule, life_tax: float, steps: int, bid_tax: float, risk: float) -> None:
    """So many steps' life tax, and then the tax on one bid (9)."""
    rule.worth *= (1 - life_tax) ** steps
    rule.worth -= bid_tax * rule.bid(risk)
