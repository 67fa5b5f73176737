import csv
import errno
import json
import random
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer
from msgspec import structs

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.logs import schema, writer
from fieldmouse_host.logs.export import as_text
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.logs.snapshot import Ball, Robot, Setup, encode
from fieldmouse_host.logs.writer import LogFile, MatchLog, new_log_path
from support.command import complaint, facts, run
from support.snapshots import SETUP, cut_off, record, refereed, snapshot


def snapshots(path):
    return [entry.snapshot for entry in LogReader(path).entries()]


def by_index(path):
    """The messages as other programs find them: through the summary at the file's end."""
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        messages = list(reader.iter_messages())
        assert reader.get_summary().statistics.message_count == len(messages)
        return messages


def test_a_log_gives_back_what_was_written(tmp_path):
    log = LogReader(record(tmp_path / "new" / "a.mcap"))
    assert log.setup == SETUP
    assert [entry.snapshot for entry in log.entries()][:-1] == list(map(refereed, range(599)))
    assert log.whole


def test_a_stored_log_of_version_1_is_read():
    path = Path(__file__).parents[1] / "stored/version-1.mcap"
    rules_then = replace(SETUP.league, stalemate_s=10.0, crowding_s=1.0, vssreferee=0)
    assert LogReader(path).setup == Setup(rules_then, SETUP.blue, SETUP.yellow)

    def stored(frame, **changes):
        """Its rules had no strengths."""
        now = snapshot(frame, **changes)
        return structs.replace(
            now, robots=tuple(structs.replace(robot, strengths=()) for robot in now.robots)
        )

    assert snapshots(path) == [stored(0), stored(1), stored(2, phase="full time")]


def test_numpys_numbers_and_odd_names_are_stored(tmp_path):
    robot = Robot("blue", np.int64(1), np.float32(0.123456), float("nan"), values=(np.float64(2),))
    with MatchLog(tmp_path / "a.mcap", Setup(SETUP.league, "caf\udce9.fm", "é")) as log:
        log.write(snapshot(0, robots=(robot,), ball=Ball(), half=np.int8(2)))
    assert snapshots(log.path) == [
        snapshot(0, robots=(Robot("blue", 1, 0.1235, values=(2,)),), ball=Ball(), half=2)
    ]
    assert LogReader(log.path).setup.blue == "caf?.fm"


def test_messages_are_json_that_fits_a_schema_of_plain_types(tmp_path):
    """Foxglove refuses a schema with references or unions."""

    def check(value, form):
        assert set(form) <= {"type", "properties", "items"}
        kinds = {"object": dict, "array": list, "string": str, "integer": int, "number": float}
        assert isinstance(value, kinds[form["type"]])
        if isinstance(value, dict):
            for name, part in value.items():
                check(part, form["properties"][name])
        if isinstance(value, list):
            for part in value:
                check(part, form["items"])

    with MatchLog(tmp_path / "a.mcap", SETUP) as log:
        log.write(snapshot(0, awarded="blue", call="penalty", notice="Hm.", delay_ms=2.5))
        log.write(snapshot(30))
    (form, channel, first), (_, _, second) = by_index(log.path)
    assert (form.encoding, channel.message_encoding) == ("jsonschema", "json")
    check(json.loads(first.data), json.loads(form.data))
    assert second.log_time - first.log_time == second.publish_time - first.publish_time == 5e8


def test_a_log_cut_or_damaged_anywhere_gives_only_true_frames(tmp_path):
    path, all_snapshots = tmp_path / "a.mcap", list(map(snapshot, range(12)))
    with LogFile(path, SETUP) as file:
        for i, one in enumerate(all_snapshots):
            file.add(i, encode(one))
            if i % 4 == 3:
                file.flush()
    data, rng = path.read_bytes(), random.Random(1)

    def read(data):
        path.write_bytes(data)
        try:
            log = LogReader(path)
            found = [entry.snapshot for entry in log.entries()]
        except UserError:
            return 0, False
        assert all(one in all_snapshots for one in found)
        return len(found), log.whole

    counts, wholes = zip(*(read(data[:size]) for size in range(0, len(data), 5)), strict=True)
    assert sorted(counts) == list(counts)
    assert set(counts) == {0, 4, 8, 12}
    assert not any(wholes)
    for _ in range(300):
        at = rng.randrange(len(data))
        count, whole = read(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
        assert count == 12 or not whole


def test_the_log_of_a_killed_process_is_read_and_can_be_mended(tmp_path):
    path = tmp_path / "a.mcap"
    script = f"""
from dataclasses import replace
from pathlib import Path
from support.snapshots import *
log = MatchLog(Path({str(path)!r}), SETUP)
for frame in range(400):
    log.write(snapshot(frame))
input()
"""
    tests = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", script], cwd=tests, stdin=subprocess.PIPE) as game:
        deadline, count = time.monotonic() + 200, 0
        while count < 400:
            assert time.monotonic() < deadline
            assert game.poll() is None
            time.sleep(0.1)
            try:
                count = len(snapshots(path))
            except (UserError, FileNotFoundError):
                continue
        game.kill()
    found = facts("replay", path, "--mend", tmp_path / "b.mcap")
    assert (found["whole"], found["frames"], found["blue_goals"]) == (False, 400, 1)
    assert [(one.log_time, one.data) for _, _, one in by_index(tmp_path / "b.mcap")] == [
        entry[:2] for entry in LogReader(path).entries()
    ]


def test_a_stalled_disk_costs_frames_but_does_not_hold_the_match(tmp_path, monkeypatch, capsys):
    stalled, free, add = threading.Event(), threading.Event(), LogFile.add

    def slow_add(*arguments):
        stalled.set()
        assert free.wait(100)
        add(*arguments)

    monkeypatch.setattr(LogFile, "add", slow_add)
    monkeypatch.setattr(writer, "BACKLOG", 10)
    with MatchLog(tmp_path / "a.mcap", SETUP) as log:
        log.write(snapshot(0))
        assert stalled.wait(100)
        for frame in range(1, 50):
            log.write(snapshot(frame))
        free.set()
    assert snapshots(log.path) == list(map(snapshot, range(11)))
    assert "lacks 39 frames" in capsys.readouterr().err


def test_a_full_disk_is_reported_and_does_not_end_the_match(tmp_path, monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(LogFile, "add", full)
    record(tmp_path / "a.mcap")
    assert "a.mcap ends early: [Errno 28] No space left" in capsys.readouterr().err


def summed_up(path, frames):
    with MatchLog(path, SETUP) as log:
        for frame in frames:
            log.write(frame)
    found = run("replay", path, "--json")
    return [
        [(one["time"], one["blue"], one["yellow"]) for one in found[kind]]
        for kind in ("goals", "corrections")
    ]


def test_a_correction_is_no_goal(tmp_path):
    frames = [
        refereed(0),
        refereed(60, blue_goals=1, blue_correction=1, phase="halted"),
        refereed(120, blue_goals=1, blue_correction=1, yellow_goals=1),
        refereed(180, blue_goals=0, yellow_goals=2),
    ]
    goals, corrections = summed_up(tmp_path / "a.mcap", frames)
    assert (goals, corrections) == ([(2, 1, 1), (3, 1, 2)], [(1, 1, 0), (3, 0, 2)])


def test_in_a_log_without_corrections_a_goal_is_known_by_its_whistle(tmp_path):
    kick_off = {"phase": "restart", "call": "kick-off", "awarded": "blue", "yellow_goals": 1}
    frames = [
        snapshot(0),
        snapshot(60, blue_goals=1),
        snapshot(120, blue_goals=1, **kick_off),
        snapshot(180, blue_goals=2, **kick_off),
        snapshot(240, blue_goals=2, phase="halted"),
    ]
    goals, corrections = summed_up(tmp_path / "a.mcap", frames)
    assert (goals, corrections) == ([(2, 1, 1)], [(1, 1, 0), (3, 2, 1), (4, 2, 0)])


def test_replay_says_that_a_match_was_unfinished(tmp_path):
    said = run("replay", record(tmp_path / "a.mcap", 130, last="playing"), "--csv", "a.csv")
    assert "The match is unfinished: it ended at 0:02, before full time." in said
    assert "finished" not in run("replay", record(tmp_path / "b.mcap", 130), "--csv", "b.csv")


def test_a_log_replaces_no_other(tmp_path):
    first = record(new_log_path(tmp_path), 2)
    assert new_log_path(tmp_path) != first
    with pytest.raises(UserError, match="exists"):
        record(first)
    assert len(snapshots(first)) == 2


def test_the_table_has_a_row_a_frame_and_no_formula(tmp_path):
    names = Setup(SETUP.league, '=HYPERLINK("x")', 'é, "b";@SUM(1)')
    path = cut_off(record(tmp_path / "a.mcap", setup=names))
    found = facts("replay", path, "--csv", tmp_path / "out" / "a.csv")
    assert [(goal["time"], goal["yellow"]) for goal in found["goals"]] == [(6, 0), (8, 1)]
    with (tmp_path / "out" / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, restkey="extra", restval="short"))
    assert len(rows) == 600
    wanted = {
        "time": "6.0",
        "blue_goals": "1",
        "blue_name": '\'=HYPERLINK("x")',
        "yellow_name": 'é, "b";\'@SUM(1)',
        "ball_x": "0.36",
        "ball_y": "-0.1",
        "blue0_value_pass": "",
        "blue1_action": "pass",
        "blue1_left_mm_s": "-120",
        "blue1_value_dribble": "-0.25",
        "yellow0_heading": "-1.5",
        "yellow1_x": "",
        "yellow1_value_mark": "",
    }
    assert {name: rows[360][name] for name in wanted} == wanted


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@A1", " =1", "\t=1", "\r\n=1", '"=1'])
def test_text_that_could_be_a_formula_is_marked_as_text(text):
    assert as_text(text).startswith("'")


def test_replay_overwrites_nothing_unasked(tmp_path):
    path, table = record(tmp_path / "a.mcap", 2), tmp_path / "a.csv"
    table.write_text("mine")
    assert "--force" in complaint("replay", path, "--csv", table)
    assert "must end in .csv" in complaint("replay", path, "--csv", path, "--force")
    assert table.read_text() == "mine"
    assert facts("replay", path, "--csv", table, "--force")["whole"]
    assert len(table.read_bytes().splitlines()) == 3


def test_other_files_are_refused_by_name(tmp_path, monkeypatch):
    path = tmp_path / "a.mcap"
    with path.open("wb") as file:
        other = Writer(file)
        other.start()
        other.finish()
    for data in (path.read_bytes(), b"", b"time,x\n1,2\n"):
        path.write_bytes(data)
        with pytest.raises(UserError, match=r"a\.mcap is not the log of a Fieldmouse match"):
            LogReader(path)
    with LogFile(tmp_path / "b.mcap", SETUP) as file:
        file.add(0, b'{"time": "noon"}')
    with pytest.raises(UserError, match=r"Frame 1 .* is wrong"):
        snapshots(tmp_path / "b.mcap")
    monkeypatch.setattr(schema, "VERSION", "2")
    with pytest.raises(UserError, match="of version '1'"):
        LogReader(tmp_path / "b.mcap")
