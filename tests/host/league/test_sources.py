"""SSL-Vision's packets are put together here byte by byte, from its own field numbers."""

import gzip
import math
import os
import socket
import struct
from collections import Counter
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from time import sleep

import pytest

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.common.sighting import SeenRobot
from fieldmouse_host.league.network import read_address
from fieldmouse_host.league.sources import is_league_source, league_sightings
from fieldmouse_host.league.ssl_vision import Cameras
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from support.udp import bound, free_port, port_of
from support.waiting import until


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def nested(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def floats(values):
    return b"".join(struct.pack("<Bf", key << 3 | 5, value) for key, value in values.items())


def ball(x, y, confidence=1.0):
    return nested(5, floats({1: confidence, 3: x, 4: y, 6: 0, 7: 0}))


def robot(team, number, x, y, confidence=1.0):
    named = b"" if number is None else b"\x10" + varint(number) + floats({5: 0.5})
    place = floats({1: confidence, 3: x, 4: y, 6: 0, 7: 0})
    return nested({"yellow": 6, "blue": 7}[team], named + place)


def packet(*things, time=0.0, camera=0):
    head = struct.pack("<BBBdBdB", 0x08, 0, 0x11, time, 0x19, time, 0x20) + varint(camera)
    return nested(1, head + b"".join(things))


GEOMETRY = nested(2, nested(1, b"\x08" + varint(1500)))


def log(*records):
    parts = (struct.pack(">qii", ns, kind, len(body)) + body for ns, kind, body in records)
    return b"SSL_LOG_FILE" + struct.pack(">i", 1) + b"".join(parts)


def test_millimetres_become_metres_and_a_missing_id_is_not_robot_0():
    things = (
        ball(9, 9, 0.2),
        ball(250, -500),
        robot("blue", 0, 125, 0),
        robot("yellow", None, 0, 0),
    )
    (sighting,) = Cameras().take(packet(*things, time=7.5, camera=2**32 - 1), 1.0, 2.0)
    assert (sighting.time, sighting.arrived) == (7.5, 2.0)
    assert sighting.balls == ((0.25, -0.5), (0.009, 0.009))
    assert sighting.robots == (
        SeenRobot("blue", 0, 0.125, 0, 0.5),
        SeenRobot("yellow", None, 0, 0, 0),
    )


def test_cameras_are_joined_and_one_that_dies_is_not_waited_for():
    left = (robot("blue", 0, -500, 0), robot("blue", 1, 0, 0, 0.6), robot("yellow", None, 0, 300))
    right = (
        robot("blue", 1, 20, 0),
        robot("yellow", None, 10, 300),
        robot("yellow", None, 90, 300),
    )
    cameras, sightings = Cameras(), []
    for frame in range(1, 61):
        now = frame / 60
        sightings += cameras.take(packet(*left, ball(0, 90), time=now), now, now)
        if frame <= 10:
            sightings += cameras.take(
                packet(*right, ball(9, 90), time=now + 50, camera=1), now, now
            )
    for both in sightings[1:10]:
        assert sorted(one.x for one in both.robots if one.team == "blue") == [-0.5, 0.02]
        assert (len(both.robots), len(both.balls)) == (4, 1)
    assert [one.time for one in sightings] == [frame / 60 for frame in range(1, 61)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_log_is_read_on_its_own_clock_when_the_senders_is_0(tmp_path, pack):
    index = struct.pack(">qq", 16, 39) + b"INDEXED"
    records = [
        (10**9, 2, packet(ball(1, 0))),
        (0, 3, b"referee"),
        (0, 4, GEOMETRY),
        (0, 4, b"\xff"),
    ]
    records += [(2 * 10**9, 4, packet(ball(math.nan, 0))), (3 * 10**9, 4, packet()), (0, 6, index)]
    path, counts = tmp_path / "any name", Counter()
    path.write_bytes(pack(log(*records)))
    assert is_league_source(str(path))
    assert [one.time for one in league_sightings(str(path), counts)] == [1, 2, 3]
    assert counts == {"packets": 5, "malformed": 1}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_log_that_is_cut_off_is_read_as_far_as_it_goes(tmp_path, pack):
    path, counts = tmp_path / "cut.log", Counter()
    path.write_bytes(pack(log(*((i, 4, packet(ball(i, 0))) for i in range(1000))))[:-30])
    assert 990 < len(list(league_sightings(str(path), counts))) < 1000
    assert counts["malformed"] == 1


def test_other_files_and_versions_are_not_taken_for_logs(tmp_path):
    path = tmp_path / "file"
    for content in (b"", b"\x89PNG", b"\x1f\x8b", b"\x1f\x8b" + bytes(40), gzip.compress(b"text")):
        path.write_bytes(content)
        assert not is_league_source(str(path))
    assert not any(map(is_league_source, (str(tmp_path), "missing.log", "camera://0")))
    path.write_bytes(b"SSL_LOG_FILE\0\0\0\2")
    with pytest.raises(UserError, match="version 2"):
        next(league_sightings(str(path)))


def test_the_thunderbots_log_reads_whole():
    if not (folder := os.environ.get("FIELDMOUSE_TEST_DATA")):
        pytest.skip("needs logs/tbots_wrapper_0.bin, of UBC Thunderbots, in $FIELDMOUSE_TEST_DATA")
    counts = Counter()
    sightings = list(league_sightings(str(Path(folder, "logs/tbots_wrapper_0.bin")), counts))
    assert counts == {"packets": 1000}  # of which 399 repeat the time of another
    assert Counter(len(one.robots) for one in sightings) == {12: 599, 6: 1, 0: 1}
    assert all(abs(robot.x) < 4.8 and abs(robot.y) < 3.3 for s in sightings for robot in s.robots)


@pytest.mark.parametrize("host", ["127.0.0.1", "239.255.23.2"])  # the group only on loopback
def test_bad_datagrams_are_counted_and_ignored(host):
    port, counts, first = free_port(), Counter(), Future()
    sightings = league_sightings(f"ssl-vision://{host}:{port}?interface=127.0.0.1", counts)
    Thread(target=lambda: first.set_result(next(sightings)), daemon=True).start()
    with bound() as udp:
        udp.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton("127.0.0.1"))
        until(first.done, meanwhile=lambda: (udp.sendto(packet(), (host, port)), sleep(0.1)))
        for datagram in (b"", b"\xff" * 9, packet(ball(1, 1))[:-1], GEOMETRY, packet(ball(500, 0))):
            udp.sendto(datagram, (host, port))
    assert next(one for one in sightings if one.balls).balls == ((0.5, 0),)
    assert counts["malformed"] == 3
    sightings.close()


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "127.0.0.1",
        ":1",
        "127.0.0.1:0",
        "127.0.0.1:70000",
        "127.0.0.1:x",
        "[::1",
        "127.0.0.1:1?p=0",
    ],
)
def test_no_address_is_assumed(rest):
    with pytest.raises(UserError, match="The usual is x://there"):
        read_address(f"x://{rest}", "there", ["p"])


def test_a_misspelt_option_and_a_port_in_use_are_explained():
    with bound() as taken:
        url = f"firasim://127.0.0.1:{port_of(taken)}"
        with pytest.raises(UserError, match="did you mean interface"):
            next(league_sightings(f"{url}?interfce=127.0.0.1"))
        with pytest.raises(UserError, match="Cannot listen"):
            next(league_sightings(url))


def test_the_fields_geometry_must_be_the_leagues(tmp_path):
    def seen(league, length_mm):
        geometry = nested(2, nested(1, b"\x08" + varint(length_mm)))
        (tmp_path / "a.log").write_bytes(log((0, 4, geometry + packet(ball(0, 0)))))
        return len(list(league_sightings(str(tmp_path / "a.log"), league=LEAGUES[league])))

    assert seen("vsss", 1500) == seen("mirosot", 2200) == 1
    assert seen("mirosot", 10) == 1  # the layout of 2010 has the lines' width there
    with pytest.raises(UserError, match=r"1\.50 m long, .* 2\.20 m\. Give --league vsss"):
        seen("mirosot", 1500)
    with pytest.raises(UserError, match="no league of that size"):
        seen("vsss", 9000)
