"""Driving by hand: the rules, then a real browser, and then the whole command with a board."""

import json
import re
import signal
import subprocess
import threading
import time
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from benchmarks.harness.scripted import KEY
from fieldmouse.link import messages
from fieldmouse.link.messages import Block
from fieldmouse.native import words
from fieldmouse_host.driving.control import HOLD_S, HandControl, Move
from fieldmouse_host.driving.page import serving
from fieldmouse_host.link.discovery import find_robots
from fieldmouse_host.link.remote_wheels import SILENT_S, RemoteWheels
from fieldmouse_host.link.session import HostSession
from fieldmouse_host.link.stopping import Stopped, ask_all_to_stop
from fieldmouse_host.models import shipped
from fieldmouse_host.pages.commands import Start, Stop
from support.bench import Clock, Radio
from support.board import ESP32_HC12
from support.browser import check_layout, chromium, visiting
from support.command import COMMAND
from support.waiting import until

expect.set_options(timeout=300_000)


class Rig:
    """Robot 1 of three on a radio, with the firmware's link and supervisor, on a clock of ours."""

    def __init__(self, url="hc12://loop://"):
        self.clock = Clock()
        self.radio = Radio(url, unlimited=False, clock=self.clock)
        self.robot = self.radio.robots[1]
        self.robot.robot.on_request = self._spin
        find_robots(session := HostSession([self.radio], KEY), [1])
        self.wheels = RemoteWheels(session, 1)
        self.control = HandControl(self.wheels, self.clock)

    def _spin(self, _, now_ms):
        robot, fields = self.robot.robot, words(Block.WORDS)
        robot.session.codec.decode(fields)
        assert fields[0] == messages.SPIN
        robot.supervisor.drive(int(fields[1]), int(fields[2]), now_ms)
        fields[:3] = 0, now_ms, 7  # in place of its encoders' counts
        robot.session.send(messages.ANSWER, fields)

    def move(self, forward, turn=0, age_s=0):
        heard_s = self.clock.now - age_s
        self.control.obey(Move(forward, turn, 400, heard_s, 1000 * heard_s))

    def wait(self, seconds, holding=None):
        """Returns the robot's wheel speeds."""
        for _ in range(round(seconds * 100)):
            if holding:
                self.move(*holding)
            self.control.step()
            self.clock.sleep(0.01)
            self.robot.wait(10)
        return self.robot.wheels


@pytest.fixture
def rig():
    return Rig()


def test_the_wheels_follow_what_is_held_and_stop_on_release(rig):
    assert rig.wait(2, holding=(1, 0)) == (400, 400)
    assert rig.wait(0.05, holding=(0, 1)) == (-200, 200)
    assert rig.wait(0.05, holding=(-1, -1)) == (-133, -400)
    rig.move(0)
    assert rig.wait(0.02) == (0, 0)
    assert not any(rig.radio.robots[other].moving for other in (0, 2))


def test_it_stops_when_the_page_falls_silent_and_no_late_move_starts_it(rig):
    assert rig.wait(0.1, holding=(1, 0)) == (400, 400)
    assert rig.wait(HOLD_S + 0.02) == (0, 0)
    for age_s in (HOLD_S + 0.01, -1):
        rig.move(1, age_s=age_s)
        assert rig.wait(0.05) == (0, 0)
    rig.move(0)
    rig.move(1, age_s=0.02)  # overtaken by its own release
    assert rig.wait(0.05) == (0, 0)


def test_counts_come_with_the_time_of_the_command_that_they_answer(rig):
    began_s = rig.clock.now
    rig.wait(0.5)
    sent_s, left, right = rig.wheels.counts
    assert (left, right) == (round(1000 * (sent_s - began_s)), 7)
    assert left > 400


def test_after_a_stop_it_waits_for_start(rig):
    rig.wait(0.1, holding=(1, 0))
    rig.control.obey(Stop())
    assert rig.wait(0.02, holding=(1, 0)) == rig.wait(2, holding=(1, 0)) == (0, 0)
    assert rig.control.view()["stop_waited_ms"] is None
    rig.control.obey(Start(stops=1))
    assert rig.wait(0.05) == (0, 0)  # what was held before then does not count
    assert rig.wait(0.05, holding=(1, 0)) == (400, 400)


@pytest.mark.parametrize("seconds", [SILENT_S + 0.1, 3])
def test_it_stops_when_the_link_fails_and_does_not_set_off_when_that_returns(rig, seconds):
    rig.wait(0.1, holding=(1, 0))
    rig.radio.write = lambda frames: None
    assert rig.wait(0.16, holding=(1, 0)) == rig.wait(seconds, holding=(1, 0)) == (0, 0)
    rig.control.obey(Stop())
    rig.wait(0.1)
    assert rig.control.view()["stop_waited_ms"] is not None  # the robot has not confirmed it
    del rig.radio.write
    assert rig.wait(1, holding=(1, 0)) == (0, 0)
    rig.control.obey(Start())
    assert rig.wait(0.1, holding=(1, 0)) == (400, 400)


def test_it_does_not_take_back_a_robot_that_another_host_has_stopped(rig):
    rig.wait(0.1, holding=(1, 0))
    assert find_robots(HostSession([rig.radio], KEY), [1]) == [1]
    assert not rig.robot.moving
    assert rig.wait(3, holding=(1, 0)) == (0, 0)
    assert not rig.control.view()["answering"]


def test_the_stop_command_ends_it_and_any_end_stops_the_wheels(rig):
    rig.wait(0.1, holding=(1, 0))
    ask_all_to_stop()
    with pytest.raises(Stopped), rig.wheels:
        rig.wait(0.1, holding=(1, 0))
    assert not rig.robot.moving


GAMEPAD = """
window.pad = { id: "<b>Pad</b>", index: 0, connected: true, axes: [0, -1] };
navigator.getGamepads = () => [null, pad];
"""


def test_keys_and_a_gamepad_drive_it_from_a_browser_until_they_are_let_go(rig, monkeypatch):
    """Only a release can stop it here, since no move ever lapses."""
    monkeypatch.setattr("fieldmouse_host.driving.control.HOLD_S", 1e6)
    finished = threading.Event()

    def carry_on():
        while not finished.wait(0.01):
            rig.wait(0.01)

    def wheels(*speeds):
        until(lambda: page.wait_for_timeout(10) or rig.robot.wheels == speeds)

    def polls(count=3):
        for _ in range(count):
            page.wait_for_event("response", lambda response: response.url.endswith("view"))

    with serving(rig.control, 1, 400) as server, chromium() as browser, visiting(browser) as visit:
        (host := threading.Thread(target=carry_on)).start()
        try:
            page = visit(server.url)
            expect(page.locator("#phase")).to_have_text("ready")
            page.keyboard.down("ArrowUp")
            wheels(400, 400)
            page.keyboard.down("a")
            wheels(133, 400)
            page.keyboard.up("ArrowUp")
            wheels(-200, 200)
            page.keyboard.up("a")
            wheels(0, 0)

            check_layout(page, "#stop", "#keys", "#start")
            for let_go in (page.mouse.up, lambda: page.mouse.move(0, 0)):
                page.get_by_label("Turn right").hover()
                page.mouse.down()
                wheels(200, -200)
                let_go()
                wheels(0, 0)
            page.mouse.up()

            page.keyboard.down("s")
            wheels(-400, -400)
            page.evaluate("dispatchEvent(new Event('blur'))")
            wheels(0, 0)
            page.keyboard.down("s")  # which is now a repeat
            polls()
            assert not rig.robot.moving

            page.evaluate(GAMEPAD)  # whose stick is not in its middle
            expect(page.locator("#gamepad")).to_contain_text("<b>Pad</b>")
            polls()
            assert not rig.robot.moving
            page.evaluate("pad.axes = [0.1, -0.1]")
            polls()
            assert not rig.robot.moving
            page.evaluate("pad.axes = [0, -0.6]")
            wheels(200, 200)
            page.keyboard.press("Space")
            wheels(0, 0)
            page.locator("#start").click(timeout=300_000)
            expect(page.locator("#phase")).to_have_text("ready")
            polls()
            assert not rig.robot.moving
            page.evaluate("pad.axes = [0, 0]")
            polls()
            page.evaluate("pad.axes = [1, 0]")
            wheels(200, -200)
            page.evaluate("pad.connected = false")
            wheels(0, 0)
        finally:
            finished.set()
            host.join()


@pytest.mark.parametrize(
    ("settings", "model", "ending"),
    [({}, "vsss", signal.SIGTERM), ({"role": "navigator"}, "navigation", signal.SIGKILL)],
)
def test_the_command_moves_a_board_and_however_it_ends_the_board_stops(
    table, settings, model, ending
):
    board = table.add(ESP32_HC12, shipped.path(model), settings=settings | {"id": 1})
    until(lambda: board.low)
    command = (
        COMMAND,
        "drive",
        "--robots",
        f"hc12://{table.modem.path}",
        "--id",
        "1",
        "--no-browser",
    )
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as host:
        try:
            url, origin = re.search(r"((http://[^/]+)\S+)", host.stderr.readline()).groups()

            def post(**order):
                urlopen(
                    Request(url + "order", json.dumps(order).encode(), {"Origin": origin})
                ).close()

            def hold():
                with urlopen(url + "view") as answer:
                    view = json.load(answer)
                if view["stopped"]:  # a busy machine can look like a failed link
                    post(order="start")
                times = {"heard_s": view["clock_s"], "sent_ms": 1000 * time.time()}
                post(order="move", forward=1, turn=0, speed_mm_s=300, **times)
                return board.turning

            until(hold)
            host.send_signal(ending)
            assert host.wait() == (0 if ending == signal.SIGTERM else -ending)
        finally:
            host.kill()
    until(lambda: board.low)
    assert board.braked_ms() > 400
    assert not board.complaints
