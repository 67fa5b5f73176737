"""How soon the example programs learn, on their simulated bodies."""

from math import inf
from pathlib import Path
from shutil import which
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from fieldmouse_host.report import crawling, write_report
from fieldmouse_host.training.crawling import crawl, run_example
from fieldmouse_sim.examples.balancer import BalancerBody
from fieldmouse_sim.examples.line_follower import FollowerBody

from .harness import ROOT

STANDING_MS = 30_000


def _follower(seed: int) -> tuple[float, ...]:
    """When it ended its first lap with no loss of the line; its last minute's laps and losses."""
    run_example("line_follower", body := FollowerBody(seed))
    times_ms, laps = list(body.laps), list(body.laps.values())
    ends = zip([0, *body.lost_ms], [*body.lost_ms, body.now_ms], strict=True)
    clean_ms = inf
    for start_ms, end_ms in reversed(list(ends)):
        done = np.array(laps) >= body.laps.get(start_ms, 0) + 1
        if done.any() and times_ms[done.argmax()] <= end_ms:
            clean_ms = times_ms[done.argmax()]
    last_ms = body.now_ms - 60_000
    losses = sum(at_ms > last_ms for at_ms in body.lost_ms)
    return clean_ms / 1000, laps[-1] - float(np.interp(last_ms, times_ms, laps)), losses


def _balancer(seed: int) -> tuple[float, ...]:
    """When it began its first long stand, its falls before that, and its falls afterwards."""
    run_example("balancer", body := BalancerBody(seed))
    stands = list(body.stands_ms.items())
    for falls, (start_ms, length_ms) in enumerate(stands):
        if length_ms >= STANDING_MS:
            return start_ms / 1000, falls, len(stands) - falls - 1
    return inf, len(stands), inf


def report(first_seed: str = "2000", count: str = "20") -> None:
    seeds = range(int(first_seed), int(first_seed) + int(count))
    crawls = crawl(seeds.start // len(seeds), len(seeds))
    print(f"{crawls.headline()} ({crawls.walking_s} s). {crawls.outcome()}")
    for measure in (_follower, _balancer):
        print(measure.__doc__)
        for figures in zip(*map(measure, seeds), strict=True):
            print(f"  median {median(figures):.1f} of", *(f"{one:.0f}" for one in sorted(figures)))


def picture() -> None:
    """As the demo draws it."""
    crawls = crawl(0)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_report(report := Path(folder, "crawler.html"), "", crawling.section(crawls))
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 700})
        page.goto(report.as_uri())
        page.locator("figure.plot").screenshot(path=ROOT / "docs/learning.png")
    print(f"{crawls.headline()}. {crawls.outcome()}")
