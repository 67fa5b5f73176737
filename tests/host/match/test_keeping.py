"""What a match keeps when its terminal is closed or its disk fills, and what it leaves alone."""

import errno
import json
import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.cli import app
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.logs.reader import LogReader
from support.command import COMMAND, complaint, run
from support.waiting import until


def in_a_terminal(arguments, shown):
    """Runs a command until it has shown these bytes, and then closes its terminal."""
    window, terminal = pty.openpty()
    # If the tests run under nohup, the command would otherwise inherit that, and play on.
    command = ["env", "--default-signal=HUP", "setsid", "--ctty", COMMAND, *map(str, arguments)]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    host = subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams)
    os.close(terminal)
    try:
        seen = b""
        while shown not in seen:
            seen += os.read(window, 4096)
        os.close(window)
        host.send_signal(signal.SIGHUP)  # as a shell adds its own
        return host.wait(300)
    finally:
        host.kill()


def test_closing_the_terminal_keeps_the_models_and_the_log(model):
    options = ("--robots", "1=arm://", "--league", "vsss", "--minutes", 30, "--log", "a.mcap")
    assert in_a_terminal(["match", model, *options, "--keep", "kept"], b" 1%") == 130
    for number in (1, 2):
        assert FuzzyQ.load(f"kept/robot-{number}.fm").steps > FuzzyQ.load(model).steps
    log = LogReader(Path("a.mcap"))
    assert list(log.entries())
    assert log.whole


def test_under_nohup_a_match_plays_on(model):
    command = ["nohup", COMMAND, "match", model, "--minutes", "1", "--log", "a.mcap", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as host:
        until(lambda: Path("a.mcap").exists() or host.poll() is not None)
        host.stderr.close()  # nor does it need anyone to read of its progress
        host.send_signal(signal.SIGHUP)
        assert json.load(host.stdout)["frames"] > 3600
    assert host.returncode == 0


def on_a_small_disk(kilobytes, *arguments):
    """Runs a command whose folder and temporary files are on a real file system of that size,
    and copies what it leaves there to `after`."""
    script = """mkdir disk && mount -t tmpfs -o size=$0k small disk && cd disk || exit 99
        TMPDIR=$PWD "$@"; status=$?; cp -r . ../after; exit $status"""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(kilobytes)]
    if subprocess.run([*command[:3], "true"], check=False).returncode:
        pytest.skip("this system lets no user mount a file system")
    command += [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=500)


def test_a_log_that_fills_the_disk_costs_neither_the_models_nor_the_score(model):
    options = ("--robots", "1=arm://", "--league", "vsss", "--minutes", 4, "--log", "a.mcap")
    done = on_a_small_disk(800, "match", model, *options, "--keep", "k", "--report", "a.html")
    assert "The log a.mcap ends early" in done.stderr
    assert ", fixed " in done.stdout
    assert "The models are in k." in done.stdout
    for number in (1, 2):
        assert FuzzyQ.load(f"after/k/robot-{number}.fm").steps > FuzzyQ.load(model).steps


def test_a_log_that_cannot_be_begun_is_named_and_not_left_behind():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    run("match", "fixed", "--minutes", 0.01)  # so that all is compiled, and nothing else written
    assert "a.mcap: File too large" in complaint(
        *("match", "fixed", "--log", "a.mcap"), preexec_fn=limit
    )
    assert not Path("a.mcap").exists()


def test_a_model_that_cannot_be_saved_is_named_and_costs_nothing_else(model, monkeypatch):
    def save(net, path, save=FuzzyQ.save):
        if path.name == "robot-1.fm":
            raise OSError(errno.ENOSPC, "No space left")
        save(net, path)

    monkeypatch.setattr(FuzzyQ, "save", save)
    done = CliRunner().invoke(app, ["match", str(model), "--minutes", "0.01", "--keep", "k"])
    assert "k/robot-1.fm: No space left" in str(done.exception)
    assert ", fixed 0" in done.stdout
    assert "The models are in" not in done.stdout
    assert len(list(Path("k").iterdir())) == 4


@pytest.mark.parametrize(
    "command",
    [
        "match fixed --minutes 0.01",
        "match straight",
        "train navigation -o a.fm --episodes 0 --no-seeded --count 1",
    ],
)
def test_a_report_replaces_a_file_only_with_force(command):
    Path("a.html").write_text("mine")
    with pytest.raises(UserError, match=r"a\.html exists.*--force"):
        run(*command.split(), "--report", "a.html")
    assert Path("a.html").read_text() == "mine"
    run(*command.split(), "--report", "a.html", "--force")
    assert "<h1>" in Path("a.html").read_text()
