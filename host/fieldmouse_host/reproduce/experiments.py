"""Running both papers' experiments into a report and a table."""

from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.outputs import prepare_file, resumable
from ..common.terminal import tracked
from . import design, wording
from .figures import gather, write_csv
from .jobs import machine, perform, plan_jobs, software
from .journal import Journal
from .page import write_page
from .workers import on_cluster, on_cores


def reproduce(
    report: Path,
    quick: bool,
    seeds: int | None,
    first_seed: int,
    workers: int | None,
    scheduler: str | None,
    force: bool,
) -> tuple[dict[str, Any], list[str]]:
    """Returns the facts, and the findings in words."""
    if workers and scheduler is not None:
        raise UserError("Give --workers or --scheduler, not both: a cluster has its own workers.")
    prepare_file(report, force, ".html", ".htm")
    prepare_file(table := report.with_suffix(".csv"), force)
    size = design.QUICK if quick else design.FULL
    size = replace(size, seeds=seeds or size.seeds)
    jobs, versions = plan_jobs(size, first_seed), software() | machine()
    work = partial(perform, size=size, expected=software())

    with resumable(report, force) as unfinished:
        options = {"quick": quick, "seeds": size.seeds, "seed": first_seed}
        journal = Journal(unfinished, options | software())
        left = [job for job in jobs if job not in journal.results]
        done = (
            on_cores(work, left, workers)
            if scheduler is None
            else on_cluster(work, left, scheduler)
        )
        with closing(done):
            for job, readings in tracked(done, "Experiments", len(jobs), len(jobs) - len(left)):
                journal.add(job, readings)
        figures = gather(jobs, journal.results)
        command = (
            f"fieldmouse reproduce{' --quick' * quick} --seeds {size.seeds} --seed {first_seed}"
        )
        write_csv(table, figures, versions)
        write_page(report, figures, size, quick, command, versions)
    facts = {
        "report": str(report),
        "csv": str(table),
        "size": asdict(size),
        "versions": versions,
        "figures": list(map(asdict, figures)),
    }
    return facts, list(wording.findings(figures))
