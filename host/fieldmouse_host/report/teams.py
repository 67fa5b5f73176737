"""Who a soccer team is, in words: from its model's label, or from the strategies' descriptions."""

from dataclasses import dataclass

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer.player import read_label
from fieldmouse_sim.soccer.evaluation import Side
from fieldmouse_sim.soccer.opponents import descriptions
from fieldmouse_sim.soccer.programs.names import program_of
from fieldmouse_sim.soccer.training.coach import SELF
from fieldmouse_sim.storage.user_code import is_user_code

from ..models.ancestry import MERGED_STEPS
from .words import counted, listed, quoted


@dataclass(frozen=True)
class Team:
    name: str
    about: str  # which follows "is"
    has_skills: bool = True  # so that its actions are known
    trained_against: tuple[str, ...] = ()

    @property
    def introduced(self) -> str:
        return f"{quoted(self.name)}, {self.about}"


def _strategy(name: str) -> str:
    if is_user_code(name):
        return "a team that is written in Python, and sets its own wheel speeds"
    if name.startswith("always:"):
        return f"a built-in team whose players always choose to {name.removeprefix('always:')}"
    return descriptions.TEAMS.get(name, "a built-in team")


def _opponents(net: FuzzyQ) -> tuple[str, ...]:
    against = read_label(net).get("against")
    return tuple(dict.fromkeys(map(str, against))) if isinstance(against, list) else ()


def opponents_of(net: FuzzyQ) -> str:
    """Those that it was trained against, if its label names any."""
    names = ["itself" if name == SELF else quoted(name) for name in _opponents(net)]
    return listed(names) if names else ""


def _model(net: FuzzyQ) -> str:
    label = read_label(net)
    words = f"a model of {counted(net.terms**net.inputs, 'fuzzy rule')}"
    against = f" against {names}" if (names := opponents_of(net)) else ""
    if label.get("method") == "coach" and isinstance(matches := label.get("matches"), int):
        words += f" that was coached on a computer for {counted(matches, 'match')}{against}"
    elif label.get("played"):
        words += f" that was taught by the robots' own Q-learning{against}"
    return words + ", and then merged from several robots' copies" * (MERGED_STEPS in label)


def team_of(name: str, side: Side) -> Team:
    if isinstance(side, FuzzyQ):
        return Team(name, _model(side), trained_against=_opponents(side))
    return Team(name, _strategy(name), has_skills=not program_of(side))


def paid_for(net: FuzzyQ) -> str:
    """A sentence on the reward that it was trained with."""
    label = read_label(net)
    reward = str(label.get("python_reward") or label.get("reward"))
    paid = descriptions.REWARDS.get(reward)
    extra = " The coach adds to that." * (label.get("method") == "coach")
    pays = f", which pays for {paid}" if paid else ""
    return f"The team's reward was {quoted(reward)}{pays}.{extra}"


def glossary(*teams: Team) -> dict[str, str]:
    """The teams, and then those that they were trained against."""
    named = {team.name: team.about for team in teams}
    for name in (name for team in teams for name in team.trained_against):
        if name != SELF:
            named.setdefault(name, _strategy(name))
    return named
