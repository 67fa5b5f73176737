"""Turning what the user typed into a team and a league."""

from collections.abc import Collection
from pathlib import Path

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import Player
from fieldmouse.soccer.player import read_label
from fieldmouse_sim.soccer.evaluation import Side
from fieldmouse_sim.soccer.leagues import LEAGUES, League
from fieldmouse_sim.soccer.strategies import STRATEGIES
from fieldmouse_sim.soccer.training import Plan

from .errors import UserError


def one_of(what: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise UserError(f"{name!r} is not a {what}. Choose from: {', '.join(choices)}.")
    return name


def read_side(name: str) -> Side:
    """A built-in strategy, or else a model file that can play soccer."""
    if name in STRATEGIES:
        return name
    if not Path(name).exists():
        raise UserError(f"{name!r} is neither a file nor a strategy ({', '.join(STRATEGIES)}).")
    net = FuzzyQ.load(name)
    try:
        Player(net, 0)
    except ValueError as fault:
        raise UserError(f"{name} cannot play: {fault}.") from None
    return net


def league_name(*sides: Side, named: str | None = None) -> str:
    """The named league, or else the one that the first model was trained in."""
    trained = (read_label(side).get("league") for side in sides if isinstance(side, FuzzyQ))
    return one_of("league", named or next(trained, None) or Plan.league, LEAGUES)


def league_of(net: FuzzyQ) -> League:
    return LEAGUES[league_name(net)]
