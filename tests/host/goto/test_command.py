"""`fieldmouse goto` as a user runs it: simulated, on an emulated Pico, and with boards."""

import csv
import json
import math
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from fieldmouse.lcs import Classifiers
from fieldmouse_host.boards import wiring
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.league.messages import CLASSES
from fieldmouse_host.live.page import LivePage
from fieldmouse_host.live.replay import replay_page
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.logs.recording import Recording
from fieldmouse_host.models import shipped
from fieldmouse_host.pages.commands import Start, Stop
from support.board import ESP32_HC12, EXAMPLES
from support.browser import check_layout, chromium, visiting
from support.command import COMMAND, fieldmouse, run
from support.udp import bound, free_port
from support.waiting import until

expect.set_options(timeout=300_000)
SIM = ("--robots", "sim://", "--no-live")
DOOR = """
size = [5, 3]
wall = [{ from = [2.5, 0], to = [2.5, 0.9] }, { from = [2.5, 2.1], to = [2.5, 3], thickness = 0.2 }]
robot = [{ start = [0.6, 1], goal = [4.2, 1.8] }]
"""


def test_two_robots_gather_at_a_place_and_replay_reads_their_log():
    done = run("goto", 3, 0.8, *SIM, "--id", 3, "--id", 1, "--log", "a.mcap", "--json")
    assert [(one["number"], one["progress"]) for one in done["robots"]] == [
        (3, "arrived"),
        (1, "arrived"),
    ]
    near, far = sorted(
        math.dist((one["true_x"], one["true_y"]), (3, 0.8)) for one in done["robots"]
    )
    assert near < 0.15 < 0.3 < far < 1
    summary = run("replay", "a.mcap", "--csv", "a.csv", "--mend", "b.mcap", "--json")
    assert (summary["robots"], summary["whole"]) == (done["robots"], True)
    assert run("replay", "b.mcap", "--json") == summary
    with open("a.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * summary["frames"]
    assert (rows[-1]["range_mm_180"], float(rows[-1]["x"])) == ("", done["robots"][1]["x"])
    assert any(0 < int(row["range_mm_45"]) < 1000 for row in rows)


def test_with_no_places_robots_go_to_the_maps_goals_here_through_a_door():
    Path("door.toml").write_text(DOOR)
    (robot,) = run("goto", "--map", "door.toml", *SIM, "--vision", "sim://", "--json")["robots"]
    assert math.dist((robot["true_x"], robot["true_y"]), (4.2, 1.8)) < 0.08


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "Say where to go"),
        ("1 2 3", "an X and a Y for each"),
        ("1 nan", "Places are in metres"),
        ("1 -70", "Places are in metres"),
        ("1 1 --sped 100", "--sped is neither a number nor an option"),
        ("-1 2", "at -1 2 would be in a wall"),
        ("1 1 --from 1,2", "--from takes X,Y,DEGREES"),
        ("1 1 --from 1,2,0 --id 0 --id 4", "one --from for each robot, in the order 0, 4"),
        ("1 1 --from 1,2,0 --from 1,2.1,0", "would overlap"),
        ("1 1 --vision camera://0", "Only --vision sim://"),
        ("1 1 --model potential", "not a navigator's model"),
        ("1 1 --robots pico://", "and no other"),
        (f"1 1 --robot {EXAMPLES}/pico-nrf24-navigator.toml", "has no encoders"),
        (f"1 1 --robot {EXAMPLES}/pico-hc12.toml", "is not for a navigator"),
    ],
)
def test_mistakes_are_explained_and_leave_no_log(words, complaint):
    with pytest.raises(UserError, match=complaint):
        run("goto", *words.split(), *SIM)
    assert not Path("logs").exists()


def test_the_page_shows_a_trip_and_stops_it_and_replays_it():
    run("goto", 1.3, 1.4, *SIM, "--log", "a.mcap")
    log = LogReader(Path("a.mcap"))
    with chromium() as browser:
        with LivePage(log.setup, 0, False) as live, visiting(browser) as visit:
            live.publish(midway := [entry.snapshot for entry in log.entries()][12])
            page, (robot,) = visit(live.url), midway.robots
            expect(page.locator("article")).to_contain_text(f"{robot.left_m:.2f} m to go")
            expect(page.locator(".sonars div")).to_have_count(7)
            shown = page.locator(".sonars meter").evaluate_all("all => all.map(one => one.value)")
            assert sorted(shown) == sorted(min(sonar.range_mm, 2000) for sonar in robot.sonars)
            check_layout(page, "#stop", "#notice", "#floor", "#start")
            page.keyboard.press("Escape")
            assert until(lambda: page.wait_for_timeout(10) or live.commands()) == [Stop()]
            until(lambda: live.publish(midway) or page.locator("#start").is_enabled())
            page.locator("#start").dispatch_event("click")
            assert until(lambda: page.wait_for_timeout(10) or live.commands()) == [Start(1)]
        with replay_page(Recording(log), 0, "") as replay, visiting(browser) as visit:
            page = visit(replay.url)
            page.select_option("#speed", "8")
            expect(page.locator("#arrivals")).to_have_text("1 of 1 arrived")
            expect(page.locator("#phase")).to_have_text("finished")
            check_layout(page, "#floor", "#play", "#seek")


def test_an_emulated_pico_counts_encoder_edges_and_times_echoes_on_its_way():
    """With its heap locked. It starts 0.45 m from the bottom wall, which is on its right."""
    words = ("goto", 1.2, 0.5, "--from", "1,0.6,-20", "--robots", "pico://", "--json")
    (robot,) = run(*words)["robots"]
    truth = robot["true_x"], robot["true_y"]
    assert math.dist(truth, (1.2, 0.5)) < 0.07
    assert math.dist(truth, (robot["x"], robot["y"])) < 0.005
    (right_mm,) = (sonar["range_mm"] for sonar in robot["sonars"] if sonar["degrees"] == -67.5)
    assert right_mm == pytest.approx(1000 * truth[1] - 150, abs=50)


# The fake pins become sonars that answer each trigger, and hear nothing.
SONARS = """
import machine
plain, edges = machine.Pin.__call__, [None]
def call(pin, value=None):
    if value is None:
        return 0
    if pin.number not in (2, 5, 14):
        plain(pin, value)
    elif edges[0] and not value:
        edges[0](machine.pins[23])
machine.Pin.__call__, machine.Pin.IRQ_RISING, machine.Pin.IRQ_FALLING = call, 1, 2
def irq(pin, handler, when):
    edges[0] = handler
machine.Pin.irq = irq
"""


def navigator(table, number, **changes):
    sonars = [{"trigger": pin, "echo": 23, "degrees": d} for pin, d in ((2, 0), (5, 45), (14, -45))]
    settings = {"role": "navigator", "id": number, "sonar": sonars, **changes}
    return table.add(ESP32_HC12, shipped.path("navigation"), settings=settings, prelude=SONARS)


def link(table):
    return "--robots", f"hc12://{table.modem.path}", "--no-live"


def test_boards_that_share_a_radio_are_stopped_by_ctrl_c_by_the_stop_command_and_by_a_kill(table):
    boards = [navigator(table, number) for number in (4, 9)]
    words = [COMMAND, "goto", "-60", "0", *link(table), "--id", "4", "--id", "9"]
    starts = ["--from", "0,0,180", "--from", "0,1,180"]  # which they remember
    for ending in (signal.SIGINT, None, signal.SIGKILL):
        with subprocess.Popen(words + starts, stderr=subprocess.PIPE, text=True) as process:
            try:
                for board in boards:
                    until(lambda board=board: process.poll() is not None or board.turning)
                assert process.poll() is None, process.stderr.read()
                process.send_signal(ending) if ending else fieldmouse("stop")
                assert process.wait(300)
            finally:
                process.kill()
            assert "Traceback" not in process.stderr.read()
        until(lambda: all(board.low for board in boards))
        starts = []
    assert not any(board.complaints for board in boards)
    assert run("replay", min(Path("logs").iterdir()), "--json")["whole"]


def test_a_board_is_placed_by_ssl_vision(table):
    board, port, done = navigator(table, 2), free_port(), threading.Event()
    seen = [{"robot_id": 2, "x": 3000, "y": -2000, "orientation": 1, "confidence": 1}]

    def watch():
        with bound() as udp:
            while not done.wait(0.02):
                frame = {"robots_yellow": seen, "t_capture": time.time(), "camera_id": 0}
                packet = CLASSES["ssl_vision.Wrapper"](detection=frame)
                udp.sendto(packet.SerializeToString(), ("127.0.0.1", port))

    threading.Thread(target=watch).start()
    try:
        vision = "--vision", f"ssl-vision://127.0.0.1:{port}", "--colour", "yellow"
        (robot,) = run("goto", 3, -2, *link(table), "--id", 2, *vision, "--json")["robots"]
    finally:
        done.set()
    assert [robot[key] for key in ("x", "y", "heading")] == pytest.approx([3, -2, 1], abs=0.005)
    assert not board.complaints


def test_boards_that_cannot_go_are_told_what_they_lack(table, monkeypatch):
    motors = {"driver": "drv8833", "full_speed_mm_s": 800, "track_mm": 150}
    motors |= {"left": {"in1": 25, "in2": 26}, "right": {"in1": 32, "in2": 33}}
    navigator(table, 5, motors=motors)
    with monkeypatch.context() as patch:  # as every navigator was built by version 0.1.0
        patch.setattr(wiring.Wiring, "_odometry", lambda _: None)
        navigator(table, 6)
    for number, complaint in ((5, "5 has no encoders"), (6, "6's firmware is older than `goto`")):
        with pytest.raises(UserError, match=complaint):
            run("goto", 1, 0, *link(table), "--id", number)


def test_push_refuses_a_model_that_needs_sonars_which_a_board_lacks(table):
    navigator(table, 3)
    rover, push = Classifiers(16, 64), ("push", "rover.fm", *link(table)[:2], "--id", 3, "--json")
    rover.label = json.dumps({"task": "navigation", "sonars": [0, 2, 8]})
    rover.save("rover.fm")
    with pytest.raises(UserError, match=r"robot 3 lacks, at these degrees: 180\. "):
        run(*push)
    rover.label = json.dumps({"task": "navigation", "sonars": [0, 2, 14]})
    rover.save("rover.fm")
    assert run(*push, "--no-backup")["robots"] == [3]
