import json
import socket
import tracemalloc
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.live.commands import Halt, Score, Start, Stop
from fieldmouse_host.live.page import LivePage
from fieldmouse_host.live.replay import replay_page
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.logs.recording import Recording
from fieldmouse_host.pages.commands import MOST_WAITING
from support.snapshots import SETUP, record, refereed, snapshot

START, STOP = '{"order": "start"}', '{"order": "stop"}'


@pytest.fixture
def live():
    with LivePage(SETUP) as page:
        yield page


def ask(page, name, body=None, **changes):
    """As the page itself would, but for the headers that are changed or None."""
    url = urlsplit(page.url)
    headers = {"Origin": f"http://{url.netloc}", **changes}
    headers = {header: value for header, value in headers.items() if value is not None}
    path = name if name.startswith("/") else url.path + name
    with closing(HTTPConnection(url.netloc, timeout=100)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_it_listens_on_loopback_alone_and_will_not_share_its_port(live):
    host, port = live._server.socket.getsockname()
    assert host == "127.0.0.1"
    with pytest.raises(UserError, match=f"port {port}"):
        LivePage(SETUP, port)


def test_each_guard_refuses_by_itself(live):
    port = urlsplit(live.url).port
    for name, headers in [
        ("/order", {}),
        ("/guess/order", {}),
        ("order", {"Origin": None}),
        ("order", {"Origin": "null"}),
        ("order", {"Origin": f"http://127.0.0.1:{port + 1}"}),
        ("order", {"Host": f"localhost.test:{port}", "Origin": f"http://localhost.test:{port}"}),
    ]:
        assert ask(live, name, START, **headers)[0] == 403
    assert ask(live, "/")[0] == ask(live, "view", Host="rebound.test")[0] == 403
    assert ask(live, "order?order=start")[0] == ask(live, "../server.py")[0] == 404
    assert live.commands() == []
    forwarded = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    assert ask(live, "order", START, **forwarded)[0] == 200
    assert live.commands() == [Start()]


def test_a_malformed_order_is_refused(live, capsys):
    for body in [
        "",
        b'{"order": "\xff"}',
        "[]",
        '{"order": "dance"}',
        '{"order": "score", "blue": 1, "yellow": 0}',
        '{"order": "score", "team": "blue", "change": 100}',
        '{"order": "foul", "call": "penalty"}',
        '{"order": "foul", "call": "free ball", "team": "blue"}',
        START + " " * 200,
    ]:
        assert ask(live, "order", body)[0] == 400, body
    assert ask(live, "view?after=noon")[0] == 400
    assert live.commands() == []
    assert not capsys.readouterr().err


def test_a_stop_passes_a_full_queue_and_cancels_a_waiting_start(live):
    assert ask(live, "order", '{"order": "score", "team": "blue", "change": 2}')[0] == 200
    statuses = [ask(live, "order", START)[0] for _ in range(MOST_WAITING)]
    assert statuses == [200] * (MOST_WAITING - 1) + [429]
    assert ask(live, "order", STOP)[0] == ask(live, "order", STOP)[0] == 200
    assert live.commands() == [Stop(), Score("blue", 2)]


def test_a_start_that_was_given_before_the_latest_stop_is_refused(live):
    assert ask(live, "order", STOP)[0] == 200
    assert live.commands() == [Stop()]
    assert ask(live, "order", '{"order": "start", "stops": 0}')[0] == 409
    assert live.commands() == []
    assert ask(live, "order", '{"order": "start", "stops": 1}')[0] == 200
    assert live.commands() == [Start(1)]


def test_under_the_leagues_referee_the_operator_only_starts_halts_and_stops():
    with LivePage(SETUP, refereeing=False) as live:
        assert ask(live, "order", '{"order": "foul", "call": "free ball"}')[0] == 403
        assert ask(live, "order", '{"order": "halt"}')[0] == 200
        assert live.commands() == [Halt()]


def test_a_stalled_browser_holds_up_nothing_and_memory_stays_flat(live):
    url = urlsplit(live.url)
    for frame in range(3600):
        live.publish(snapshot(frame))
    with socket.create_connection((url.hostname, url.port)) as stalled:
        # It asks for far more than the sockets can hold, and reads none of it.
        stalled.sendall(200 * f"GET {url.path}view HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode())
        assert ask(live, "order", STOP)[0] == 200
        tracemalloc.start()
        for frame in range(3600, 24_000, 2):
            live.publish(snapshot(frame))
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        view = json.loads(ask(live, "view")[1])
    assert held < 2_000_000  # keeping every snapshot would take several times that
    assert (view["now"]["time"], len(view["samples"])) == (23_998 / 60, 300)
    assert live.commands() == [Stop()]


def test_a_replay_shows_what_the_live_page_did_and_takes_no_commands(tmp_path, live):
    for frame in range(401):
        live.publish(refereed(frame))
    with replay_page(Recording(LogReader(record(tmp_path / "a.mcap"))), 0, "") as replay:
        for query in ("view?after=-Infinity&until=6.67", "view?after=5&until=6.67"):
            shown = json.loads(ask(live, query)[1])
            wanted = {"now": shown["now"], "samples": shown["samples"]}
            wanted["neighbours"] = [399 / 60, 401 / 60]
            assert json.loads(ask(replay, query)[1]) == wanted
        assert ask(replay, "order", START)[0] == 403
