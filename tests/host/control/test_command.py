import json
import subprocess
import time
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.control.venue import Venue
from fieldmouse_host.errors import UserError
from fieldmouse_host.league.messages import CLASSES
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_sim.soccer.leagues import LEAGUES
from support.command import COMMAND, facts
from support.udp import until


def test_a_match_through_pixels_and_micropython_has_the_simulators_score(model, tmp_path):
    result = facts(
        *("match", model, "--vision", "rendered://", "--robots", "arm://", "--league", "vsss"),
        *("--against", "always:mark", "--minutes", 0.4, "--colour", "yellow", "--keep", "kept"),
        cwd=tmp_path,
    )
    score = (result["goals_for"], result["goals_against"])
    assert score == (result["simulator_goals_for"], result["simulator_goals_against"])
    assert (result["full_time"], result["missed_reports"]) == (True, 0)
    assert result["opponent_half"] > 0.5
    (log,) = (tmp_path / "logs").iterdir()
    moments = [entry.moment for entry in LogReader(log).entries()]
    assert len(moments) == result["frames"]
    assert (moments[-1].yellow_goals, moments[-1].blue_goals) == score
    assert FuzzyQ.load(tmp_path / "kept/robot-1.fm").steps > FuzzyQ.load(model).steps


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
    assert "fixed 0, the opponents 1" in (tmp_path / "match.html").read_text()


def test_the_live_page_starts_stops_and_corrects_a_match(tmp_path):
    arguments = ["match", "--minutes", "0.01", "--live", "--no-browser", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    host = subprocess.Popen([COMMAND, *arguments], cwd=tmp_path, **pipes)
    fetch = build_opener(ProxyHandler({})).open

    def order(**fields):
        origin = {"Origin": "/".join(url.split("/")[:3]), "Content-Type": "application/json"}
        fetch(Request(f"{url}order", json.dumps(fields).encode(), origin)).close()

    def wait_for(words):
        for _ in until(lambda: words in fetch(f"{url}view").read().decode()):
            time.sleep(0.05)

    try:
        url = next(line for line in host.stderr if "http://" in line).split()[-1]
        wait_for("Ready for the kick-off.")
        order(order="stop")
        wait_for('"stopped"')
        order(order="score", blue=3, yellow=1)
        order(order="start")
        wait_for("Half time.")
        order(order="start")
        result = json.loads(host.communicate(timeout=300)[0])
    finally:
        host.kill()
    assert (result["goals_for"], result["goals_against"]) == (3, 1)


FIRA, TRAVE = "firasim://127.0.0.1:1", "travesim://127.0.0.1:1"


@pytest.mark.parametrize(
    ("venue", "more", "words"),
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
    venue, more, words, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "match.log").write_bytes(b"SSL_LOG_FILE\0\0\0\1")
    with pytest.raises(UserError, match=words):
        Venue(**venue).check(LEAGUES["vsss"], **{"on_boards": False, "against": None} | more)
