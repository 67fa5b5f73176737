"""Navigators that learn from nothing, with discovery and without, for docs/performance.md."""

from operator import sub
from statistics import fmean

from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.navigation.evaluation import run_every_kind, summarise
from fieldmouse_sim.navigation.training import Plan, Training, untrained
from fieldmouse_sim.numerics.confidence import mean_interval

SEEDS = range(700, 708)
# Without discovery, narrower rules than the usual did best on other seeds.
VARIANTS = {"on": (None, None), "off": (0, None), "off, with wildcards of 0.65": (0, 0.65)}


def _arrived(seed: int, discover_every: int | None, wildcards: float | None) -> float:
    plan = Plan(seeded=False, episodes=300, discover_every=discover_every, seed=seed)
    lcs = untrained(plan)
    if wildcards:
        lcs.configure(wildcards=wildcards)
    training = Training(plan, pools=independent_copies(lcs, plan.robots, seed))
    list(training.learn())
    return summarise(run_every_kind(training.model(), 200, plan.robots, seed))["arrived"]


def report() -> None:
    shares = {}
    for name, variant in VARIANTS.items():
        shares[name] = [_arrived(seed, *variant) for seed in SEEDS]
        lead = mean_interval(map(sub, shares["on"], shares[name]))
        behind = "{:.1%} ({:.1%} to {:.1%})".format(*lead)
        print(f"{name}: {fmean(shares[name]):.1%} arrive, behind by {behind}", flush=True)
