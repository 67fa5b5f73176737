"""A crawler and a team that learn from nothing, and a report on both with a replay."""

import time
from itertools import count
from pathlib import Path
from typing import Any

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_sim.numerics.rng import MONITORING
from fieldmouse_sim.soccer.evaluation import Side, make_team, play_matches, summarise
from fieldmouse_sim.soccer.match import Match, Result
from fieldmouse_sim.soccer.training.q_learning import Plan, played, resumed
from fieldmouse_sim.soccer.world.leagues import LEAGUES

from ..common.outputs import resumable
from ..common.terminal import progress, tracked
from ..logs.snapshot import SNAPSHOT_EVERY_FRAMES
from ..models import shipped
from ..models.loading import read_side
from ..models.rules import read_rules
from ..report import crawling, replay, sections, write_report
from .crawling import crawl
from .soccer import chosen, learning, make_plan

OPPONENT = "fixed"
UNTRAINED = "always:shoot"  # how a model with equal values plays
BEST_SKILL = "always:clear"
JUDGED_MATCHES = 100
STAGES = 10
STAGE_MATCHES = 10


def _free_names(folder: Path) -> tuple[Path, Path]:
    """A model's and a report's, so that an earlier demo's stay as they are."""
    stems = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    pairs = ((folder / f"{stem}.fm", folder / f"{stem}.html") for stem in stems)
    return next(pair for pair in pairs if not any(path.exists() for path in pair))


def _train_in_stages(net: FuzzyQ, plan: Plan, partial: Path) -> dict[int, list[Result]]:
    """Train, with a few test matches after each stage."""

    def check() -> list[Result]:
        league = LEAGUES[plan.league]
        return list(play_matches(net, OPPONENT, league, STAGE_MATCHES, plan.seed, MONITORING))

    with progress() as bar:
        bar.add_task("Starting (the first run compiles)", total=None)
        stages = {played(net): check()}
    ends = {-(-plan.matches * stage // STAGES) for stage in range(1, STAGES + 1)}
    for _ in learning(net, plan, partial):
        if played(net) in ends:
            stages[played(net)] = check()
    return stages


def run_demo(folder: Path, **options: Any) -> dict[str, Any]:
    started = time.monotonic()
    plan = make_plan(Plan, **options)
    league = LEAGUES[plan.league]
    model, report = _free_names(folder)
    with resumable(model, force=False) as partial:
        crawls = crawl(plan.seed)
        net = resumed(plan, partial)
        stages = _train_in_stages(net, plan, partial)
        net = chosen(net, plan)
        net.save(model)

    def judge(side: Side, title: str) -> dict[str, Any]:
        results = play_matches(side, OPPONENT, league, JUDGED_MATCHES, plan.seed)
        return summarise(tracked(results, title, JUDGED_MATCHES))

    score = judge(net, "Judging")
    coached = shipped.PREFIX + plan.league
    baselines = {name: judge(read_side(name), name) for name in (UNTRAINED, BEST_SKILL, coached)}
    # The replay is the first of the judged matches, however it went.
    match = Match(league, (make_team(net, league), OPPONENT), plan.seed << 32)
    snapshots = []
    while match.run(SNAPSHOT_EVERY_FRAMES):
        snapshots.append(match.snapshot())
    snapshots.append(match.snapshot())
    write_report(
        report,
        f"{crawls.headline()}, and a team won {score['wins']} of {score['matches']} matches",
        crawling.section(crawls),
        f"<h2>The learned team against {OPPONENT}</h2>",
        replay.of_match(league, ("learned", OPPONENT), snapshots),
        sections.scores(OPPONENT, {"learned": score, **baselines}),
        sections.learning_curves(stages),
        sections.rules(read_rules(net, 10)),
    )
    facts = {"model": str(model), "report": str(report), "seconds": time.monotonic() - started}
    crawler = {"walking_s": crawls.walking_s, "last_minute_cm_s": crawls.last_minute_cm_s}
    crawler |= {
        "best_cm_s": crawls.best_cm_s,
        "summary": f"{crawls.headline()}. {crawls.outcome()}",
    }
    return facts | score | {"baselines": baselines, "crawler": crawler}
