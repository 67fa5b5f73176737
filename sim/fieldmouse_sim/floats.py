"""A fixed-point model as floats: to be looked at, checked against the reference, or coached."""

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.lcs import Classifiers, pool

from .reference.fwnn import Network
from .reference.lcs import Rule


def as_network(net: FuzzyQ) -> Network:
    """The same network, exactly. A frozen rule has the value 1 for its action, and 0 for others."""
    _, knots, table = net.buffers[:3]
    rules = net.terms**net.inputs
    network = Network.even(net.inputs, net.terms, net.actions)
    if net.frozen:
        network.q = np.eye(net.actions)[table.view(np.uint8)[:rules]]
    else:
        network.q = table[:-1].reshape(net.actions, rules).T / 2**22
    places = np.clip(2 * np.arange(net.terms)[:, None] + (-1, 2), 0, 2 * net.terms - 1)
    network.set_edges(knots.reshape(net.inputs, -1)[:, places] / 2**28)
    return network


def set_values(net: FuzzyQ, values: np.ndarray) -> None:
    """Fill in the table from floats, rules by actions."""
    net.buffers[2][:-1] = np.clip(np.rint(values.T.ravel() * 2**22), -(2**29), 2**29 - 1)


def ternary(care: int, value: int, bits: int) -> str:
    """A condition such as 1#0, highest bit first."""
    return "".join(str(value >> bit & 1) if care >> bit & 1 else "#" for bit in range(bits))[::-1]


def as_rules(lcs: Classifiers) -> dict[int, Rule]:
    """The rules exactly, by the word where each starts in the pool."""
    rules = {}
    for place, words in enumerate(lcs.buffers[1].reshape(-1, pool.RULE_WORDS).tolist()):
        care, value, tag, worth, error, fitness, niche = words
        if tag:
            rules[place * pool.RULE_WORDS] = Rule(
                condition=ternary(care, value, lcs.bits),
                action=tag & 63,
                worth=worth / 2**20,
                error=error / 2**20 if lcs.credit == "accuracy" else 0.0,
                fitness=fitness / 2**24,
                niche_size=(niche & 0xFFFF) / 16,
                copies=tag >> 6 & pool.COPIES_MASK,
                experience=tag >> 20,
            )
    return rules
