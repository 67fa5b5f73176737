"""Turning what the user typed into a team and a league, or a navigator."""

from collections.abc import Collection
from pathlib import Path

from fieldmouse import scaling
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.lcs import Classifiers
from fieldmouse.modelfile import Reader
from fieldmouse.navigation import Navigator
from fieldmouse.soccer import Player
from fieldmouse.soccer.player import read_label
from fieldmouse_sim.navigation import evaluation as navigation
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
        known = ", ".join((*STRATEGIES, *navigation.STRATEGIES))
        raise UserError(f"{name!r} is neither a file nor a strategy ({known}).")
    net = FuzzyQ.load(name)
    if scaling.read_label(net.label):
        raise UserError(f"{name} cannot play: it was trained on a Gymnasium task.")
    try:
        Player(net, 0)
    except ValueError as fault:
        raise UserError(f"{name} cannot play: {fault}.") from None
    return net


def _holds_classifiers(path: Path) -> bool:
    with path.open("rb") as file:
        return Reader(file, path).kind == Classifiers.KIND


def read_model(path: Path) -> FuzzyQ | Classifiers:
    return Classifiers.load(path) if _holds_classifiers(path) else FuzzyQ.load(path)


def read_pilot(name: str) -> navigation.Pilot | None:
    """A navigation strategy or model, or None if the name is not one."""
    if name in navigation.STRATEGIES:
        return name
    if name in STRATEGIES or not Path(name).exists() or not _holds_classifiers(Path(name)):
        return None
    model = Classifiers.load(name)
    try:
        Navigator(model)
    except ValueError as fault:
        raise UserError(f"{name} cannot navigate: {fault}.") from None
    return model


def read_gym_model(name: str) -> FuzzyQ | None:
    """A model of a Gymnasium task, or None if the name is not one."""
    if name in (*STRATEGIES, *navigation.STRATEGIES) or not Path(name).exists():
        return None
    model = read_model(Path(name))
    return model if isinstance(model, FuzzyQ) and scaling.read_label(model.label) else None


def read_model_for(task: str, path: Path) -> bytes:
    """A model file's bytes, if a robot can do that task with it."""
    own = "navigation" if _holds_classifiers(path) else "soccer"
    if own != task:
        raise UserError(f"{path} is not a {task} model.")
    (read_side if task == "soccer" else read_pilot)(str(path.resolve()))
    return path.read_bytes()


def league_name(*sides: Side, named: str | None = None) -> str:
    """The named league, or else the one that the first model was trained in."""
    trained = (read_label(side).get("league") for side in sides if isinstance(side, FuzzyQ))
    return one_of("league", named or next(trained, None) or Plan.league, LEAGUES)


def league_of(net: FuzzyQ) -> League:
    return LEAGUES[league_name(net)]
