"""Training a team: its robots share one model, and learn with the firmware's own code."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import REWARDS, SKILLS
from fieldmouse.soccer.inputs import INPUTS
from fieldmouse.soccer.player import DEFAULT_PERIOD_FRAMES, read_label

from .leagues import LEAGUES
from .match import TRAINING, Match, Result
from .teams import sharing_team

# From the first match to the last. Plenty of exploring keeps every action's values up to date:
# they differ by little, and a stale one wins by mistake.
RATES = (0.3, 0.01)
EXPLORING = (0.6, 0.4)
# What a trained model goes on to learn with in real matches.
MATCH_RATE = 0.01
MATCH_EXPLORING = 0.03


@dataclass(frozen=True)
class Plan:
    league: str = "mirosot"
    against: tuple[str, ...] = ("fixed",)  # in turn
    reward: str = REWARDS[0]
    selection: str = "value"
    tune_rate: float = 0.0002
    period_frames: int = DEFAULT_PERIOD_FRAMES
    matches: int = 300
    seed: int = 0


def _label(net: FuzzyQ, plan: Plan, played: int) -> None:
    net.label = json.dumps({"task": "soccer", **asdict(plan), "played": played}).encode()


def untrained(plan: Plan) -> FuzzyQ:
    net = FuzzyQ(
        INPUTS,
        3,
        len(SKILLS),
        gamma=0.8,
        trace_decay=1,
        tune_rate=plan.tune_rate,
        selection=plan.selection,
        seed=plan.seed,
    )
    _label(net, plan, 0)
    return net


def played(net: FuzzyQ) -> int:
    return read_label(net).get("played", 0)


def follows(net: FuzzyQ, plan: Plan) -> bool:
    """Whether this model is some way through this very plan."""
    return read_label(net) | {"played": 0} == read_label(untrained(plan))


def train(net: FuzzyQ, plan: Plan) -> Iterator[Result]:
    """Play the plan's remaining matches, yielding after each.

    A model that is saved between two of them goes on to the same bits as one that never stopped.
    """
    league = LEAGUES[plan.league]
    for number in range(played(net), plan.matches):
        progress = number / plan.matches
        rate, exploring = (first * (last / first) ** progress for first, last in (RATES, EXPLORING))
        net.configure(rate=rate)
        net.schedule(exploring, exploring)
        opponent = plan.against[number % len(plan.against)]
        team = sharing_team(net, league, learning=True)
        match = Match(league, (team, opponent), (plan.seed << 32) + number, stream=TRAINING)
        match.run()
        net.configure(rate=MATCH_RATE)
        net.schedule(MATCH_EXPLORING, MATCH_EXPLORING)
        _label(net, plan, number + 1)
        yield match.result()
