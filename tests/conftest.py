import contextlib
import gc
import io
import signal
import subprocess

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.harness.whole_build import build_firmware
from fieldmouse_host.cli import YOUNG_OBJECTS
from fieldmouse_host.compiler.build import ARMV7M, Target
from fieldmouse_host.emulator.qemu import HEAP_KB, micropython_command
from fieldmouse_sim.soccer.training.q_learning import Plan, train, untrained
from support import checked
from support.board import Table

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(YOUNG_OBJECTS)
# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the user's keys, stops another's match, or leaves logs in the checkout."""
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    monkeypatch.setenv("FIELDMOUSE_HOME", str(folder := tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("FIELDMOUSE_TEAM", raising=False)
    return folder


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    """A folder with the whole firmware, whose kernels LLVM has compiled."""
    build_firmware(folder := tmp_path_factory.mktemp("llvm"), ARMV7M)
    return folder


@pytest.fixture(scope="session")
def viper_firmware(tmp_path_factory):
    """Likewise with viper's, which ESP32s get."""
    build_firmware(folder := tmp_path_factory.mktemp("viper"), Target("armv6m"))
    return folder


@pytest.fixture
def on_arm(firmware):
    """Runs a script on ARM MicroPython, and returns what it printed."""

    def run(script, heap_kb=HEAP_KB, package=firmware):
        command = micropython_command(package, script, heap_kb)
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def everywhere(on_arm, viper_firmware):
    """Runs a script on ARM through LLVM and as viper, compiled by Numba, and uncompiled with
    checks. All must print the same, which is returned."""

    def on_desktop(script):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(script, {})
        return printed.getvalue()

    def run(script, heap_kb=1024):
        printed = on_arm(script, heap_kb)
        assert on_arm(script, heap_kb, viper_firmware) == printed
        assert on_desktop(script) == printed
        assert on_desktop(script.replace("from fieldmouse", f"from {checked.PACKAGE}")) == printed
        return printed

    return run


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The file of a briefly trained five-a-side team."""
    plan = Plan(matches=10)
    net = untrained(plan)
    list(train(net, plan))
    path = tmp_path_factory.mktemp("model") / "team.fm"
    net.save(path)
    return path


@pytest.fixture
def table(tmp_path_factory):
    with contextlib.closing(Table(tmp_path_factory.mktemp("table"))) as table:
        yield table
