"""`fieldmouse match` and `replay` in a real browser, with emulated boards behind the page."""

import json
import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect
from vssproto.referee import vssref_common_pb2 as common
from vssproto.referee.vssref_command_pb2 import VSSRef_Command
from vssproto.simulation.packet_pb2 import Environment

from fieldmouse_host.live.replay import replay_page
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.logs.recording import Recording
from fieldmouse_host.models import shipped
from support.board import ESP32_HC12
from support.browser import check_layout, chromium, visiting
from support.command import COMMAND, run
from support.udp import bound, free_port, port_of
from support.waiting import until

expect.set_options(timeout=300_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def playing(browser, *options):
    """Yields the page, and a function that waits for the command's result."""
    command = [COMMAND, "match", "--live", "--no-browser", "--json", "--log", "a.mcap", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as host, visiting(browser) as visit:
        try:
            page = visit(next(url for line in host.stderr for url in re.findall(r"http\S+", line)))
            page.set_default_timeout(300_000)
            yield page, lambda: json.loads(host.communicate(timeout=300)[0])
        finally:
            host.kill()


@contextmanager
def still_table():
    """Yields the address of league vision in which nothing moves."""
    port, over = free_port(), threading.Event()
    blue, yellow = (
        [{"robot_id": i, "x": side * (0.7 - 0.2 * i), "y": 0.1 * i} for i in range(3)]
        for side in (-1, 1)
    )
    frame = {"ball": {"x": 0.1, "y": -0.2}, "robots_blue": blue, "robots_yellow": yellow}

    def send():
        step = 0
        while not over.wait(1 / 60):
            state = Environment(step=(step := step + 17), frame=frame)
            udp.sendto(state.SerializeToString(), ("127.0.0.1", port))

    with bound() as udp:
        (vision := threading.Thread(target=send)).start()
        try:
            yield f"firasim://127.0.0.1:{port}"
        finally:
            over.set()
            vision.join()


def test_the_command_waits_at_the_whistle_and_the_last_goal_can_be_corrected(browser):
    with playing(browser, "--minutes", "0.01", "--colour", "yellow") as (page, result):
        notice, score = page.locator("#notice"), page.locator("#score")
        expect(page.locator(".board small")).to_have_text(["them", "us"])
        page.locator("[data-team=blue] [data-goals='1']").click()
        page.locator("#start").click()
        expect(notice).to_have_text("Half time. The teams change ends. Press Start.")
        expect(page.locator("#call")).to_contain_text("Ends changed. Kick-off for")
        page.locator("#start").click()
        expect(page.locator("#phase")).to_have_text("full time")
        page.reload()
        expect(score).to_have_text("1 : 0")
        expect(notice).to_contain_text("Correct the score if it is wrong, then press Finish.")
        expect(page.get_by_text("Penalty").first).to_be_disabled()
        page.locator("[data-team=blue] [data-goals='-1']").click()
        page.locator("[data-team=yellow] [data-goals='1']").click()
        expect(score).to_have_text("0 : 1")
        page.locator("#finish").click()
        facts = result()
        expect(notice).to_have_text("The result is final.")
    assert (facts["goals_for"], facts["goals_against"]) == (1, 0)
    logged = run("replay", "a.mcap", "--json")
    assert (logged["blue_goals"], logged["yellow_goals"], logged["goals"]) == (0, 1, [])
    assert (logged["phase"], logged["whole"]) == ("full time", True)


def test_a_board_runs_flat_and_then_misses_a_stop_under_the_leagues_referee(browser, table):
    def call(foul, team=common.NONE, seconds=5.0, half=common.FIRST_HALF):
        command = VSSRef_Command(foul=foul, teamcolor=team, timestamp=seconds, gameHalf=half)
        udp.sendto(command.SerializeToString(), ("127.0.0.1", port))

    board, port = table.add(ESP32_HC12, shipped.path("vsss")), free_port()
    robots = ("--robots", f"1=hc12://{table.modem.path}")
    with bound() as udp, still_table() as vision:
        referee = ("--referee", f"vssreferee://127.0.0.1:{port}?placement={port_of(udp)}")
        with playing(browser, *robots, "--vision", vision, *referee) as (page, result):
            card, notice = page.get_by_label("blue 1"), page.locator("#notice")
            battery, status = card.locator(".battery"), card.locator(".status")
            expect(notice).to_contain_text("Waiting for the league's referee.")
            expect(page.locator("#commands button:visible")).to_have_text(["Start", "Halt"])
            call(common.PENALTY_KICK, common.YELLOW)
            expect(page.locator("#call")).to_have_text("Penalty for them (yellow).")
            call(common.GAME_ON)
            expect(page.locator("#phase")).to_have_text("playing")
            expect(battery).to_have_text(re.compile(r"^battery [78]\.\d\d V$"))
            expect(card.locator(".why")).to_contain_text("Rules that most favoured")

            board.set(volts=6.85)
            expect(battery).to_have_text(re.compile(r"^battery 6\.8\d V LOW$"))
            expect(notice).to_contain_text("Low battery: robot 1.")
            expect(status).to_have_text("armed")
            board.set(volts=5.25)
            expect(battery).to_have_text(re.compile(r"^battery 5\.2\d V FLAT$"))
            expect(notice).to_contain_text("Flat battery: robot 1.")
            expect(status).to_have_text("disarmed")
            check_layout(page, "#stop", "#notice", "#pitch", "#commands")
            board.set(volts=8)
            expect(status).to_have_text("armed")

            board.process.send_signal(signal.SIGSTOP)
            page.keyboard.press("Space")
            expect(page.locator("#notice.alarm")).to_contain_text("not confirmed by robot 1.")
            expect(page).to_have_title(re.compile("^STOP NOT CONFIRMED"))
            expect(status).to_have_text("stop not confirmed")
            expect(battery).to_have_text("battery unknown")
            board.kill()  # it is switched off, and so never does confirm it
            page.reload()
            expect(page.locator("#notice.alarm")).to_contain_text("not confirmed by robot 1.")
            board.boot()
            page.locator("#start").click()
            expect(status).to_have_text("armed")

            call(common.GAME_ON, seconds=200, half=common.SECOND_HALF)
            call(common.HALT, seconds=0, half=common.SECOND_HALF)
            expect(notice).to_have_text("Full time. Press Finish.")
            until(Path("a-models/robot-1.fm").exists)  # which has not waited for the operator
            page.locator("#finish").click()
            assert result()["full_time"]


def test_the_log_of_an_emulated_pico_is_replayed_with_its_reasons(browser):
    run("match", "--robots", "1=pico://", "--minutes", 0.04, "--log", "a.mcap")
    log = LogReader(Path("a.mcap"))
    played = [entry.snapshot for entry in log.entries() if entry.snapshot.phase == "playing"]
    robot = played[-1].robots[1]
    with replay_page(Recording(log), 0, "") as replay, visiting(browser) as visit:
        page = visit(replay.url)
        page.evaluate("time => location.hash = `t=${time}`", played[-1].time)
        card = page.get_by_label("blue 1")
        expect(page.locator("#clock")).to_have_text("0:02.3")
        expect(card.locator(".status")).to_have_text("armed")
        expect(card.locator(".battery")).to_have_text("battery unknown")
        expect(card.locator(".why")).to_contain_text(f"Rules that most favoured {robot.action}")
        expect(card.locator("li span")).to_have_text(robot.rules)
        expect(card.locator(".strength").first).to_have_text(re.compile(r"\d%"))
        check_layout(page, "#pitch", "#play", "#seek")
