"""A crawler and a team that learn from nothing, and a report on both with a replay."""

import time
from itertools import count
from pathlib import Path
from typing import Any

from fieldmouse_sim.soccer.evaluation import summarise
from fieldmouse_sim.soccer.training.q_learning import AveragedPlan

from ..common.outputs import resumable
from ..models import shipped
from ..report import crawling, write_report
from ..report.markup import opening
from .crawling import crawl
from .soccer import account, make_plan, monitor_for, q_learned

ONE_SKILL = "always:clear"


def _free_names(folder: Path) -> tuple[Path, Path]:
    """A model's and a report's, so that an earlier demo's stay as they are."""
    stems = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    pairs = ((folder / f"{stem}.fm", folder / f"{stem}.html") for stem in stems)
    return next(pair for pair in pairs if not any(path.exists() for path in pair))


def run_demo(folder: Path, **options: Any) -> dict[str, Any]:
    started = time.monotonic()
    plan = make_plan(AveragedPlan, against=("fixed",), **options)
    model, report = _free_names(folder)
    with resumable(model, force=False) as partial:
        crawls = crawl(plan.seed)
        monitor = monitor_for(plan, partial.exists())
        net = q_learned(plan, partial, monitor.after)
        net.save(model)

    others = ONE_SKILL, shipped.PREFIX + plan.league
    training = monitor.finish("learned", net, *account(plan, False), others)
    score = summarise(training.after.results)
    write_report(
        report,
        f"{crawls.headline()}, and a team won {score['wins']} of {score['matches']} matches",
        opening(crawling.summary(crawls), *training.summary(), beside=training.replay()),
        crawling.section(crawls),
        *training.details(),
    )
    facts = {"model": str(model), "report": str(report), "seconds": time.monotonic() - started}
    facts["against"] = training.series.opponent_name
    crawler = {"walking_s": crawls.walking_s, "last_minute_cm_s": crawls.last_minute_cm_s}
    crawler |= {
        "best_cm_s": crawls.best_cm_s,
        "summary": f"{crawls.headline()}. {crawls.outcome()}",
    }
    records = training.before, *training.others
    baselines = {record.team.name: summarise(record.results) for record in records}
    return facts | score | {"baselines": baselines, "crawler": crawler}
