from pathlib import Path
from typing import Annotated

from typer import Option

from ..common.terminal import describe_score, show
from .options import Json, League, Reward, Seed, TrainingMatches


def demo(
    folder: Annotated[Path, Option(help="Where the model and the report go.")] = Path(),
    league: League = None,
    matches: TrainingMatches = None,
    reward: Reward = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Have a crawler and a soccer team learn from nothing, and write a report with a replay."""
    from ..training.demo import run_demo

    facts = run_demo(folder, league=league, matches=matches, reward=reward, seed=seed)
    wins = {name: score["wins"] for name, score in facts["baselines"].items()}
    untrained, one_skill, coached = wins
    show(
        as_json,
        facts,
        facts["crawler"]["summary"],
        describe_score("The learned team", facts["against"], facts),
        f"Untrained, it wins {wins[untrained]}. A team with one skill, {one_skill}, wins "
        f"{wins[one_skill]}, and the coached team, {coached}, wins {wins[coached]}.",
        f"Wrote {facts['model']} and {facts['report']} in {facts['seconds']:.0f} s. "
        "Open the report to see the crawler learn, and to watch a match.",
    )
