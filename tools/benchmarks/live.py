"""What the log and the live page cost a match."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from msgspec.structs import replace

from fieldmouse_host.live.page import LivePage
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.logs.snapshot import Setup, Snapshot, encode
from fieldmouse_host.logs.writer import FLUSH_S, LogFile, MatchLog

from . import COMMAND

HZ = 60
WATCH = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    quiet = ["--disable-background-networking", "--disable-component-update"]
    page = playwright.chromium.launch(executable_path=sys.argv[1], args=quiet).new_page()
    page.goto(sys.argv[2])
    print(flush=True)
    sys.stdin.read()
"""


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def in_real_time(setup: Setup, snapshots: list[Snapshot], path: Path) -> None:
    """With Chromium watching, and a second client that asks and never reads."""
    with LivePage(setup) as page, MatchLog(path, setup) as log:
        url = urlsplit(page.url)
        command = [sys.executable, "-c", WATCH, str(shutil.which("chromium")), page.url]
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser,
            socket.create_connection(("127.0.0.1", url.port)) as stalled,
        ):
            assert browser.stdout
            browser.stdout.readline()
            request = f"GET {url.path}view HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode()
            calls_s, started, cpu_s = [], time.perf_counter(), time.process_time()
            for frame, snapshot in enumerate(snapshots):
                time.sleep(max(0, started + frame / HZ - time.perf_counter()))
                if frame == len(snapshots) // 2:
                    stalled.sendall(200 * request)
                before = time.perf_counter()
                page.commands()
                log.write(snapshot)
                page.publish(snapshot)
                calls_s.append(time.perf_counter() - before)
            share = (time.process_time() - cpu_s) / (time.perf_counter() - started)
    median, p99, most = 1e6 * np.percentile(calls_s, (50, 99, 100))
    print(f"In the loop, a frame: median {median:.0f} us, 99% {p99:.0f} us, most {most:.0f} us")
    print(f"All threads together: {share:.1%} of a core")


def an_hour(setup: Setup, snapshots: list[Snapshot], path: Path) -> None:
    """As fast as it will go, in chunks of the size that real time gives."""
    resident = []
    with LivePage(setup) as page, LogFile(path, setup) as file:
        for frame in range(1, 3600 * HZ + 1):
            snapshot = replace(snapshots[frame % len(snapshots)], time=frame / HZ)
            file.add(frame * 10**9 // HZ, encode(snapshot))
            page.publish(snapshot)
            if frame % (FLUSH_S * HZ) == 0:
                file.flush()
            if frame % (600 * HZ) == 0:
                resident.append(f"{resident_mb():.1f}")
    print(f"Memory every ten minutes: {', '.join(resident)} MB")
    print(f"An hour's log: {path.stat().st_size / 1e6:.0f} MB")


def explained(folder: str) -> None:
    """How often a card has a rule that ends in the skill that its robot is using."""
    match = "match shipped:mirosot --robots 1,2=arm:// --minutes 3 --seed 77 --log cards.mcap"
    subprocess.run([COMMAND, *match.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    snapshots = (entry.snapshot for entry in LogReader(Path(folder, "cards.mcap")).entries())
    playing = [snapshot.robots for snapshot in snapshots if snapshot.phase == "playing"]
    for url, numbers in (("sim://", (3, 4)), ("arm://", (1, 2))):
        cards = [robots[n] for robots in playing for n in numbers if robots[n].rules]
        ends = [any(rule.endswith(f": {one.action}") for rule in one.rules) for one in cards]
        print(f"Cards of {url} robots with a rule that ends in their skill: {np.mean(ends):.1%}")


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        explained(folder)
        match = "match shipped:mirosot --minutes 2 --log source.mcap"
        subprocess.run([COMMAND, *match.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        source = LogReader(Path(folder, "source.mcap"))
        minute = [entry.snapshot for entry in islice(source.entries(), 60 * HZ)]
        in_real_time(source.setup, minute, Path(folder, "minute.mcap"))
        an_hour(source.setup, minute, Path(folder, "hour.mcap"))
