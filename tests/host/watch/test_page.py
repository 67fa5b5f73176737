"""`fieldmouse watch` as a command, through pyserial, and its page in a real browser."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from fieldmouse_host.common.errors import UserError
from support.board import Cable
from support.browser import check_layout, chromium, visiting
from support.command import run
from support.pico import UsbTerminal
from support.watching import pico_running, running_on_arm, watching

NAME = "<img src=x onerror=alert(1)>é" + "w" * 60
# The best action is the number of ones in the message's highest and lowest bits.
BITS = f"""
import time
from fieldmouse.lcs import Classifiers
from fieldmouse.watch import watch
net = watch(Classifiers(3, 3, 8, discover_every=0), ({NAME!r}, "b", "c"), ("x", "y", {NAME!r}))
for rule in ("0#0", "0#1", "1#0", "1#1"):
    net.add(rule, rule.count("1"), 1000 + rule.count("1"))
while True:
    net.best(0b101)
    time.sleep_ms(5)
"""
STEPS = """
import time
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.watch import watch
net = watch(FuzzyQ(1, explore_steps=50))
print("ready")
while True:
    net.step([1024], 0)
    net.end(300)
    time.sleep_ms(50)
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    expect.set_options(timeout=120_000)
    with visiting(browser) as visit:
        yield visit


def expect_map(page, *rows):
    """From the bottom up."""
    expect(page.locator("#cells div")).to_have_text(list(rows))


def test_the_map_follows_the_controls_and_the_page_outlives_the_cable(firmware, visit):
    cable = Cable(Path("usb").absolute())
    with watching("--port", cable.path) as (url, _):
        page = visit(url)
        page.set_viewport_size({"width": 390, "height": 800})
        expect(page.locator("#help")).to_be_visible()
        with running_on_arm(firmware, BITS, cable):
            expect_map(page, "01", "01")
            expect(page.locator("#help")).to_be_hidden()
            expect(page.locator("#state .number")).to_have_text(["1", "0", "1"])
            expect(page.locator("#values .number")).to_have_text(["0", "0", "1002"])
            expect(page.locator("#values .taken bdi")).to_have_text(NAME)
            page.click("#hold")
            expect_map(page, "12", "12")
            page.select_option("#up", "c")
            expect_map(page, "01", "12")
            page.select_option("#across", "b")
            expect_map(page, "11", "22")
            page.locator("#held input:visible").press("Home")
            expect_map(page, "00", "11")
            page.select_option("#across", "c")
            expect(page.locator("#up")).to_have_value("b")
            expect_map(page, "01", "01")

            assert page.locator("img").count() == 0
            check_layout(page)
            for wrong in ({"up": 0}, {"up": None}, {"across": -1}, {"levels": [0, 2, 0]}):
                order = {"order": "map", "across": 0, "up": 1, "levels": [0, 0, 0]} | wrong
                assert page.evaluate("one => post(one).catch(String)", order).endswith("Request")
            assert page.request.get(url.rsplit("/", 2)[0] + "/view").status == 403
        expect(page.locator("#notice")).to_contain_text("has not answered")
        cable.unplug()
        expect(page.locator("#notice")).to_contain_text("unplugged")
        cable.plug()
        with running_on_arm(firmware, STEPS, cable):
            expect(page.locator("#kind")).to_have_text("FuzzyQ")
            expect(page.locator("#notice")).to_be_empty()
            expect(page.locator("#axes")).to_be_hidden()
    expect(page.locator("#notice")).to_contain_text("The command has ended")
    cable.unplug()


def test_a_picos_program_is_watched_and_runs_on_afterwards(visit):
    pico, done = pico_running(STEPS + "    print('step')"), threading.Event()
    terminal = UsbTerminal(pico, Path("usb").absolute())
    with ThreadPoolExecutor() as threads:
        carrying = threads.submit(terminal.carry_until, done.is_set)
        try:
            with watching("--port", terminal.path) as (url, process):
                page = visit(url)
                expect(page.locator("#steps b")).to_have_text(re.compile(r"^[23]\d\d$"))
                expect(page.locator("#episodes b")).to_have_text("300")
                expect(page.locator("#state .number")).to_have_text("1024")
                expect(page.locator("#cells span")).to_have_count(15)
                check_layout(page, "#steps figure")
                assert "step\n" in [process.stdout.readline() for _ in range(2)]
        finally:
            done.set()
    carrying.result()
    terminal.unplug()
    pico.run(0.2)
    pico.usb.read()
    pico.run(0.1)
    assert pico.usb.read().startswith(b"step\r\n")


def test_mistakes_are_explained():
    with pytest.raises(UserError, match="not both"):
        run("watch", "--port", "usb", "--emulate", "mine.py")
    with pytest.raises(UserError, match="Cannot open absent: there is no such port"):
        run("watch", "--port", "absent")
