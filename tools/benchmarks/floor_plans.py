"""The shipped navigator and both baselines in ten buildings that nothing was tuned on."""

from pathlib import Path

from fieldmouse.lcs import Classifiers
from fieldmouse_host.models import shipped
from fieldmouse_host.training.mapfile import read_map
from fieldmouse_sim.navigation.evaluation import run_episodes, summarise

from .tables import head, row

PLANS = sorted(Path(__file__).with_name("plans").glob("*.toml"))


def report(episodes: str = "200", seed: str = "61") -> None:
    """So many episodes in each plan, with three robots on random trips."""
    model = Classifiers.load(shipped.path("navigation"))
    pilots = {"The shipped navigator": model, "`potential`": "potential", "`bug2`": "bug2"}
    print("Arrived, collided and path ratio")
    head("Plan", *pilots)
    totals = [[0.0, 0.0, 0.0] for _ in pilots]
    for number, path in enumerate(PLANS):
        plan, cells = read_map(path), []
        for pilot, total in zip(pilots.values(), totals, strict=True):
            crossed = run_episodes(pilot, int(episodes), seed=int(seed) + number, room_map=plan)
            score = summarise(crossed)
            total[0] += score["arrived"]
            total[1] += score["collided"]
            total[2] += score["arrived"] * (score["path_ratio"] or 0)
            cells.append(_cell(score["arrived"], score["collided"], score["path_ratio"] or 0))
        row(path.stem.replace("_", " ").capitalize(), *cells)
    count = len(PLANS)
    row("All", *(_cell(ends / count, hits / count, ways / ends) for ends, hits, ways in totals))


def _cell(arrived: float, collided: float, path_ratio: float) -> str:
    return f"{arrived:.1%}, {collided:.1%}, {path_ratio:.2f}"
