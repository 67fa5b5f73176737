"""How far the firmware may be from the float reference. docs/numbers.md derives each bound."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Reading:
    """The errors of reading one state, for each input."""

    edges: np.ndarray  # when it was read
    total: np.ndarray  # of the memberships
    x: np.ndarray
    membership: np.ndarray
    share: np.ndarray
    strengths: float  # summed over all rules


def reading(network, seen, by_rule):
    edges = network.edges()
    widths = np.where(seen.memberships > 0, edges[..., 1] - edges[..., 0], np.inf).min(axis=1)
    total = seen.memberships.sum(axis=1)
    x = 2**-13 / (widths - 2**-14) + 2**-14
    membership = 1.39 * x + 2e-4
    share = membership / (total - 2 * membership) + 2**-13
    splits = 2 ** (len(edges) - (not by_rule)) - 1
    return Reading(edges, total, x, membership, share, 2 * share.sum() + splits * 2**-12)


def value(read, values):
    """Of a Q-value, where `values` are the rules' values for the choice."""
    return read.strengths / 2 * np.ptp(values) + 2**-12 + 2**-18


def table(learner, reads, error, error_bound):
    """Of one update, summed over the whole table. `reads` go with the traces, newest first."""
    size, steps = abs(error) + error_bound, len(reads)
    decay = learner.gamma * learner.trace_decay
    traced = sum(
        decay**age * (error_bound + size * read.strengths) + size * age * 2**-16
        for age, read in enumerate(reads)
    )
    unit = max(2**-22, learner.rate * size * 2**-17)
    rules = 2 ** len(reads[0].edges)
    return learner.rate * traced + steps * (rules * 2**-23 + (steps + 3) * unit)


def knots(read, values, factor, error, error_bound, moved):
    """Of any knot, from one of the two tuning passes. `factor` multiplies the error there, and
    `moved` is the furthest that a knot has gone since the state was read."""
    spread = np.ptp(values)
    contrast_bound = read.strengths * spread + (len(read.edges) + 2) * 2**-11
    error, contrast = min(abs(error), 4), min(spread, 4)
    pull = min(factor * error * contrast, 2**-10)
    pull_bound = (factor + 2**-15) * (error + error_bound) * (contrast + contrast_bound)
    pull_bound = min(pull_bound - factor * error * contrast + 2**-23, 2**-9)
    half_widths = (read.edges[..., 1] - read.edges[..., 0]) / 2
    reach = (half_widths * (1 + abs(read.edges).max(axis=2))).max(axis=1) / read.total
    lever = 1.39 * reach
    lever_bound = (
        reach * (3 * read.x + 1e-3)
        + lever * (read.share + 3 * read.membership / read.total)
        + (5 * 2**-12 + 9 * moved) / read.total
        + 2**-7
    )
    linear = pull * lever_bound + pull_bound * (lever + lever_bound)
    return float(np.max(linear + (pull * lever) ** 2 / (1 - pull * lever) + 2**-28))
