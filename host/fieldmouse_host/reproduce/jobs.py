"""The experiments as jobs, each of which depends on nothing but its own fields and the software."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from fieldmouse import VERSION
from fieldmouse.desktop.sources import source_digest

from ..common.errors import UserError
from ..models import shipped
from .credit import CREDIT
from .design import Reading, Size
from .navigation import NAVIGATORS
from .online import LEARNERS, TUNING
from .soccer import PARTS, TEAMS

# The longest jobs first, so that no worker is left with one at the end.
EXPERIMENTS = {
    "soccer": TEAMS,
    "navigation": NAVIGATORS,
    "soccer_parts": PARTS,
    "navigation_credit": CREDIT,
    **LEARNERS,
    **TUNING,
}


class Job(NamedTuple):
    experiment: str
    variant: str
    seed: int


def software() -> dict[str, str]:
    """What results depend on. `source` changes with any line that an experiment imports."""
    return {
        "fieldmouse": VERSION,
        "source": source_digest(Path(__file__).with_name("experiments.py"))[:12],
        "shipped_team": hashlib.sha256(shipped.path("mirosot").read_bytes()).hexdigest()[:12],
        **{name: version(name) for name in ("numba", "numpy", "scipy")},
    }


def machine() -> dict[str, str]:
    return {"python": platform.python_version(), "machine": platform.machine()}


def plan_jobs(size: Size, first_seed: int) -> list[Job]:
    return [
        Job(name, key, first_seed + number)
        for name, experiment in EXPERIMENTS.items()
        for key, variant in experiment.variants.items()
        for number in range(size.seeds * variant.seed_factor)
    ]


def perform(job: Job, size: Size, expected: dict[str, str]) -> tuple[Job, list[Reading]]:
    if (found := software()) != expected:
        raise UserError(f"A worker has {found}, and needs the same as this computer: {expected}.")
    return job, list(EXPERIMENTS[job.experiment].variants[job.variant].run(job.seed, size))
