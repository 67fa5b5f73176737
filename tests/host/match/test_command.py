import json
import math
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import cv2
import pytest
from typer.testing import CliRunner

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.cli import app
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.league.messages import CLASSES
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.match.deployment import Deployment
from fieldmouse_host.match.settings import MatchSettings
from fieldmouse_host.match.simulated import SimulatedBackend
from fieldmouse_host.models import shipped
from fieldmouse_host.vision.renderer import Renderer
from fieldmouse_sim.soccer.world.leagues import BALL, LEAGUES
from fieldmouse_sim.soccer.world.physics import put
from support.board import ESP32_HC12
from support.command import COMMAND, facts, fieldmouse
from support.waiting import until


def test_a_match_through_pixels_and_micropython_has_the_simulators_score(
    model, tmp_path, monkeypatch
):
    """So that a short match has goals, the ball is twice rolled in behind a keeper."""
    ends, drive = {60: 1, 120: -1}, SimulatedBackend.drive

    def meddle(table):
        drive(table)
        bodies = table.world.game.bodies
        if end := ends.pop(table.world.game.referee.played_frames, 0):
            keeper = bodies[(end * bodies["x"][:BALL]).argmax()]
            put(bodies[BALL], 0.74 * end, -math.copysign(0.15, keeper.y), 0.0)
            bodies[BALL].vx = 0.3 * end

    monkeypatch.setattr(SimulatedBackend, "drive", meddle)
    monkeypatch.chdir(tmp_path)
    options = "--vision rendered:// --robots arm:// --league vsss --minutes 0.1 --colour yellow"
    arguments = ["match", str(model), *options.split(), "--keep", "kept", "--json"]
    result = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    score = (result["goals_for"], result["goals_against"])
    assert score == (result["simulator_goals_for"], result["simulator_goals_against"])
    assert (result["full_time"], result["missed_reports"]) == (True, 0)
    assert min(score) >= 1
    (log,) = (tmp_path / "logs").iterdir()
    snapshots = [entry.snapshot for entry in LogReader(log).entries()]
    assert len(snapshots) == result["frames"]
    assert (snapshots[-1].yellow_goals, snapshots[-1].blue_goals) == score
    assert FuzzyQ.load(tmp_path / "kept/robot-1.fm").steps > FuzzyQ.load(model).steps


def test_a_team_that_is_partly_emulated_plays_as_one_in_this_process(model):
    options = ("match", model, "--league", "vsss", "--minutes", 0.1)
    assert facts(*options, "--robots", "2=arm://") == facts(*options)


def test_a_board_plays_beside_simulated_robots_and_every_model_is_kept(table, model, tmp_path):
    board = table.add(ESP32_HC12, model, settings={"id": 2})
    until(lambda: board.low)
    robots = ("--robots", f"2=hc12://{table.modem.path}", "--robots", "1=arm://")
    options = (*robots, "--spin", "--league", "vsss", "--keep", tmp_path)
    host = subprocess.Popen([COMMAND, "match", model, *options], stderr=subprocess.PIPE, text=True)
    try:
        until(lambda: any(board.levels().values()) or host.poll())
        host.send_signal(signal.SIGINT)
        assert "Traceback" not in host.communicate(timeout=300)[1]
    finally:
        host.kill()
    steps = [FuzzyQ.load(tmp_path / f"robot-{number}.fm").steps for number in range(3)]
    assert steps[0] == FuzzyQ.load(model).steps < steps[2]


def test_a_board_whose_model_is_for_the_other_league_is_pointed_out(table):
    board = table.add(ESP32_HC12, shipped.path("mirosot"), settings={"id": 2})
    until(lambda: board.low)
    options = ("match", "--robots", f"2=hc12://{table.modem.path}", "--minutes", 0.02)
    for league, warned in (("vsss", True), ("mirosot", False)):
        done = fieldmouse(*options, "--league", league)
        assert done.returncode == 0, done.stderr
        assert ("Robot 2's model was trained for mirosot" in done.stderr) == warned
        assert ("fieldmouse push shipped:vsss" in done.stderr) == warned


def test_robots_are_shared_out_by_number():
    def kinds(*urls):
        return Deployment(list(urls), True, False, None).kinds(3)

    assert kinds("1=serial://x?baud=9600") == ["sim://", "board", "sim://"]
    assert kinds("COM3", "COM4", "0,2=arm://") == ["arm://", "board", "arm://"]
    for urls in (["3=arm://"], ["1=arm://", "1=sim://"], ["0,1,2=arm://", "COM3"]):
        with pytest.raises(UserError):
            kinds(*urls)


def test_a_recording_is_refereed(tmp_path):
    """The ball waits on the centre spot, rolls into the right-hand goal, and stays there."""
    log = bytearray(b"SSL_LOG_FILE\0\0\0\1")
    for frame in range(150):
        ball = {"x": min(max(frame - 45, 0) * 30, 800)}
        packet = CLASSES["ssl_vision.Wrapper"](detection={"balls": [ball]}).SerializeToString()
        log += (frame * 10**9 // 30).to_bytes(8) + b"\0\0\0\4" + len(packet).to_bytes(4) + packet
    (tmp_path / "match.log").write_bytes(log)
    options = ("--vision", "match.log", "--league", "vsss", "--side", "right")
    result = facts("match", "fixed", *options, "--report", "match.html", cwd=tmp_path)
    assert (result["goals_for"], result["goals_against"], result["full_time"]) == (0, 1, False)
    assert result["frames"] == pytest.approx(300, abs=2)
    report = (tmp_path / "match.html").read_text()
    assert "<h1>fixed 0, the opponents 1 (not played to full time)</h1>" in report
    assert "one match, three a side, from a recording. The match is unfinished" in report
    assert not [word for word in ("Simulated", "Won", "Drawn", "Lost") if word in report]


def test_a_picture_is_read_with_a_calibration_that_must_suit_the_match(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "vision/version-1.toml", tmp_path / "calibration.toml")
    cv2.imwrite(str(tmp_path / "table.png"), Renderer("vsss", seed=520).still)
    settings = {
        "vision": str(tmp_path / "table.png"),
        "calibration": tmp_path / "calibration.toml",
    }
    assert MatchSettings(**settings).league == "vsss"
    with pytest.raises(UserError, match="Leave out --league"):
        MatchSettings(**settings).check(LEAGUES["mirosot"], False, None)
    with pytest.raises(UserError, match=r"Of yellow robots, .* the ids \[\]"):
        MatchSettings(**settings, colour="yellow").check(LEAGUES["vsss"], False, None)
    assert facts("match", "fixed", "--vision", "table.png", cwd=tmp_path)["sightings"] == 1


def test_the_live_page_starts_stops_and_corrects_a_match(tmp_path):
    arguments = ["match", "--minutes", "0.01", "--live", "--no-browser", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    host = subprocess.Popen([COMMAND, *arguments], cwd=tmp_path, **pipes)
    fetch = build_opener(ProxyHandler({})).open

    def order(**fields):
        origin = {"Origin": "/".join(url.split("/")[:3]), "Content-Type": "application/json"}
        fetch(Request(f"{url}order", json.dumps(fields).encode(), origin)).close()

    def wait_for(words):
        until(lambda: words in fetch(f"{url}view").read().decode())

    try:
        url = next(line for line in host.stderr if "http://" in line).split()[-1]
        wait_for("Ready for the kick-off.")
        order(order="stop")
        wait_for('"stopped"')
        for team in ("blue", "blue", "yellow", "blue"):
            order(order="score", team=team, change=1)
        order(order="start")
        wait_for("Half time.")
        order(order="start")
        wait_for('"full time"')
        order(order="finish")
        result = json.loads(host.communicate(timeout=300)[0])
    finally:
        host.kill()
    assert (result["goals_for"], result["goals_against"]) == (3, 1)


FIRA, TRAVE = "firasim://127.0.0.1:1", "travesim://127.0.0.1:1"


@pytest.mark.parametrize(
    ("settings", "more", "words"),
    [
        ({"vision": "webcam://0"}, {}, "camera://"),
        ({"vision": "missing.mp4"}, {}, "no file"),
        ({"vision": "camera://0"}, {}, "fieldmouse calibrate"),
        ({"vision": "ssl-vision://"}, {}, "224.5.23.2:10006"),
        ({"vision": "match.log"}, {"on_boards": True}, "drive blind"),
        ({"vision": "match.log"}, {"against": "fixed"}, "needs a simulator"),
        ({"calibration": "table.toml"}, {}, "is for a camera"),
        ({"referee": "vssreferee://127.0.0.1:1"}, {}, "cannot see this pitch"),
        ({"vision": FIRA, "referee": "127.0.0.1:1"}, {}, "takes vssreferee://"),
        ({"vision": FIRA, "ids": "1,2"}, {}, "3 different ids"),
        ({"vision": FIRA, "ids": "1,2,2"}, {}, "3 different ids"),
        ({"vision": FIRA, "ids": "1,2,-3"}, {}, "3 different ids"),
        ({"vision": FIRA, "bodies": TRAVE}, {}, "needs --vision travesim://"),
        ({"vision": TRAVE, "bodies": TRAVE}, {}, "replacer="),
        ({"vision": TRAVE, "bodies": f"{TRAVE}?replacer=2"}, {"against": "fixed"}, "opponents="),
    ],
)
def test_what_cannot_work_is_refused_before_anything_opens(
    settings, more, words, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "match.log").write_bytes(b"SSL_LOG_FILE\0\0\0\1")
    with pytest.raises(UserError, match=words):
        MatchSettings(**settings).check(
            LEAGUES["vsss"], **{"on_boards": False, "against": None} | more
        )
