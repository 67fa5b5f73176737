"""Teams of players made from a model."""

import copy

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import Player

from ..dice import first_state
from .leagues import League


def sharing_team(net: FuzzyQ, league: League, learning: bool) -> list[Player]:
    """Players who all use the one model, and teach it if they learn."""
    return [Player(net.partner(), number, learning=learning) for number in range(league.robots)]


def own_copies(net: FuzzyQ, league: League, seed: int) -> list[FuzzyQ]:
    """A model for each robot, as on real boards. Each explores in its own way."""
    copies = [copy.deepcopy(net) for _ in range(league.robots)]
    for number, own in enumerate(copies):
        own.reseed(first_state(seed, number))
    return copies
