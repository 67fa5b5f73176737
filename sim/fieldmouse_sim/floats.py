"""A fixed-point model read as floats, to be looked at or checked against the reference."""

import numpy as np

from fieldmouse.fwnn import FuzzyQ

from .reference.fwnn import Network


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
