"""Turning what the user typed into a team and a league, or a navigator."""

from pathlib import Path

from fieldmouse import scaling
from fieldmouse.fwnn import FuzzyDyna, FuzzyQ
from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator
from fieldmouse.soccer import Player
from fieldmouse.soccer.player import read_label
from fieldmouse_sim.navigation import evaluation as navigation
from fieldmouse_sim.soccer.evaluation import Side
from fieldmouse_sim.soccer.opponents.strategies import STRATEGIES
from fieldmouse_sim.soccer.programs.names import PROGRAMS, program_of
from fieldmouse_sim.soccer.training.q_learning import Plan
from fieldmouse_sim.soccer.world.leagues import LEAGUES, League
from fieldmouse_sim.storage.models import learner_of

from ..common.errors import UserError
from ..common.names import one_of
from .shipped import locate


def read_side(name: str) -> FuzzyQ | str:
    """A built-in strategy or a program, or else a model file that can play soccer."""
    if name in STRATEGIES or program_of(name):
        return name
    if not locate(name).exists():
        known = ", ".join((*STRATEGIES, *PROGRAMS, *navigation.STRATEGIES, "python:FILE:CLASS"))
        raise UserError(f"{name!r} is neither a file nor a strategy ({known}).")
    return _soccer_model(name)


def _soccer_model(name: str | Path) -> FuzzyQ:
    net = read_model(name)
    if scaling.read_label(net.label):
        raise UserError(f"{name} cannot play: it was trained on a Gymnasium task.")
    if not isinstance(net, FuzzyQ):
        raise UserError(
            f"{name} cannot play: it is a model for another kind of learner. Soccer needs a "
            f"FuzzyQ, and this is a {type(net).__name__}. `fieldmouse rules` describes it."
        )
    try:
        Player(net, 0)
    except (ValueError, TypeError) as fault:
        raise UserError(f"{name} cannot play: {fault}.") from None
    return net


def _holds_classifiers(name: str | Path) -> bool:
    return learner_of(locate(name), name) is Classifiers


def read_model(name: str | Path) -> FuzzyQ | Classifiers | FuzzyDyna:
    return learner_of(locate(name), name).load(locate(name))


def read_pilot(name: str) -> navigation.Policy | None:
    """A navigation strategy or model, or None if the name is not one."""
    if name in navigation.STRATEGIES:
        return name
    if name in STRATEGIES or not locate(name).exists() or not _holds_classifiers(name):
        return None
    return _navigation_model(name)


def _navigation_model(name: str | Path) -> Classifiers:
    model = Classifiers.load(locate(name))
    try:
        Navigator(model)
    except ValueError as fault:
        raise UserError(f"{name} cannot navigate: {fault}.") from None
    return model


def read_gym_model(name: str) -> FuzzyQ | FuzzyDyna | None:
    """A model of a Gymnasium task, or None if the name is not one."""
    if name in (*STRATEGIES, *navigation.STRATEGIES) or not locate(name).exists():
        return None
    model = read_model(name)
    return None if isinstance(model, Classifiers) or not scaling.read_label(model.label) else model


def read_model_for(task: str, path: Path) -> bytes:
    """A model file's bytes, if a robot can do that task with it."""
    own = "navigation" if _holds_classifiers(path) else "soccer"
    if own != task:
        raise UserError(f"{path} is not a {task} model.")
    (_soccer_model if task == "soccer" else _navigation_model)(path)
    return locate(path).read_bytes()


def league_name(*sides: Side, named: str | None = None) -> str:
    """The named league, or else the one that the first model was trained in."""
    trained = (read_label(side).get("league") for side in sides if isinstance(side, FuzzyQ))
    return one_of("league", named or next(trained, None) or Plan.league, LEAGUES)


def league_of(net: FuzzyQ) -> League:
    return LEAGUES[league_name(net)]
