"""The soccer figures of docs/performance.md. Name the tables, or none for the quick ones."""

import sys
import time
from dataclasses import replace
from itertools import combinations_with_replacement
from multiprocessing import Pool

from fieldmouse.soccer import REWARDS
from fieldmouse_sim.soccer.drills import DRILLS, success_rate
from fieldmouse_sim.soccer.evaluation import Side, play_matches, summarise
from fieldmouse_sim.soccer.leagues import LEAGUES
from fieldmouse_sim.soccer.strategies import STRATEGIES
from fieldmouse_sim.soccer.training import Plan, best_of, finalists, train, untrained

MATCHES = 100
TRAINING_SEEDS = range(201, 207)


def record(side: Side, against: str, league: str) -> str:
    score = summarise(play_matches(side, against, LEAGUES[league], MATCHES))
    return f"{score['wins']}-{score['draws']}-{score['losses']}"


def speed() -> None:
    """Training on one core, in simulated seconds of play for each second."""
    for name, league in LEAGUES.items():
        warm_up = Plan(league=name, matches=1)
        list(train(untrained(warm_up), warm_up))
        for matches in (5, 50):
            plan = Plan(league=name, matches=matches, seed=matches)
            started = time.perf_counter()
            list(train(untrained(plan), plan))
            pace = matches * 2 * league.half_s / (time.perf_counter() - started)
            print(f"{name}, {matches} matches: {pace:,.0f} times real time")


def skills() -> None:
    """Each drill's success over 1,000 scenes."""
    for name in DRILLS:
        print(f"{name:8} {success_rate(name, range(10_000, 11_000)):.1%}")


def strategies() -> None:
    """Won, drawn and lost in 100 matches, for each pairing with fixed or expert."""
    for league in LEAGUES:
        for theirs, ours in combinations_with_replacement(STRATEGIES, 2):
            if ours in ("fixed", "expert"):
                print(f"{league:8} {ours:7} against {theirs:15} {record(ours, theirs, league)}")


def _records(plan: Plan) -> list[str]:
    net = untrained(plan)
    list(train(net, plan))
    net = best_of(finalists(net, plan))
    records = [record(net, "fixed", plan.league)]
    if plan == Plan(seed=plan.seed):
        records.append(record(net, "expert", plan.league))
        net.freeze()
        records.append(record(net, "fixed", plan.league))
    return records


def learning() -> None:
    """Teams from six training seeds for the two main rewards, and otherwise from two."""
    plans = {
        "defaults": Plan(),
        **{f"reward {reward}": Plan(reward=reward) for reward in REWARDS[1:]},
        "selection rule": Plan(selection="rule"),
        "vsss": Plan(league="vsss"),
    }
    with Pool() as pool:
        for name, plan in plans.items():
            seeds = TRAINING_SEEDS[: None if name in ("defaults", "reward progress") else 2]
            teams = pool.map(_records, [replace(plan, seed=seed) for seed in seeds], 1)
            columns = zip(("fixed", "expert", "fixed, frozen"), *teams, strict=False)
            for against, *records in columns:
                print(f"{name:15} against {against:14}", *records, flush=True)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (speed, skills, strategies, learning)}
    for wanted in sys.argv[1:] or ("speed", "skills"):
        print(f"\n{tables[wanted].__doc__}")
        tables[wanted]()
