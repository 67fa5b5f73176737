from fieldmouse_sim.soccer.evaluation import play_matches, summarise
from fieldmouse_sim.soccer.leagues import LEAGUES

from ..sides import league_name, read_side
from ..terminal import describe_score, show, tracked


def evaluate(
    team: str,
    seed: int,
    as_json: bool,
    against: str = "fixed",
    matches: int = 100,
    league: str | None = None,
) -> None:
    ours, theirs = read_side(team), read_side(against)
    league = league_name(ours, theirs, named=league)
    results = play_matches(ours, theirs, LEAGUES[league], matches, seed)
    score = summarise(tracked(results, "Playing", matches))
    show(as_json, {"league": league, **score}, describe_score(team, against, score))
