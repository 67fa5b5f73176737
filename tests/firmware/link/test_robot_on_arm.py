import pytest

from benchmarks.harness.scripted import ScriptedHost
from benchmarks.harness.whole_build import WHOLE_HEAP_KB
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.link import messages
from fieldmouse_host.models import shipped
from support import checked
from support.recorded_match import flashed_firmware, record_match


def same_as_in_process(folder, reports, net):
    net.save(folder / "expected.fm")
    heard = ScriptedHost().hear((folder / "reports").read_bytes())
    assert [fields[1:4] for kind, fields in heard if kind == messages.REPORT] == reports
    assert (folder / "net.fm").read_bytes() == (folder / "expected.fm").read_bytes()


@pytest.fixture(params=["q", "coached"])
def model(request, model):
    """The shipped team has other inputs, and keeps its gaps."""
    return shipped.path("mirosot") if request.param == "coached" else model


def test_100_000_frames_on_arm_with_the_heap_locked(model, on_arm, tmp_path):
    script, reports, net = record_match(FuzzyQ.load(model), 2, 100_000, tmp_path)
    on_arm(
        script
        + f"""
import micropython
def run(robot):
    micropython.heap_lock()
    for frame in range(100_000):
        robot.poll(frame * 17)
    micropython.heap_unlock()
run(robot)
port.sink.close()
net.save("{tmp_path}/net.fm")
""",
        heap_kb=WHOLE_HEAP_KB,
    )
    assert net.steps > FuzzyQ.load(model).steps + 2000
    same_as_in_process(tmp_path, reports, net)


@pytest.mark.parametrize(
    ("number", "architecture"), [(0, "armv7m"), (3, "armv7m"), (2, "armv7em")], ids=str
)
def test_the_flashed_build_plays_the_same_and_leaves_an_unlocked_heap_alone(
    model, on_arm, tmp_path, number, architecture
):
    flashed_firmware(tmp_path / "lib", architecture)
    script, reports, net = record_match(FuzzyQ.load(model), number, 3000, tmp_path)
    loop = """
from micropython import mem_total
def run(robot):
    before = mem_total()
    for frame in range(3200):
        robot.poll(frame * 17)
    return mem_total() - before
print(run(robot))
port.sink.close()
"""
    save = f"""
from fieldmouse.modelfile import dump
with open("{tmp_path}/net.fm", "wb") as file:
    dump(file, {net.KIND}, net.label, net.model)
"""
    assert on_arm(script + loop + save, package=tmp_path / "lib") == "0\n"
    same_as_in_process(tmp_path, reports, net)


@pytest.mark.parametrize("number", [0, 4])
def test_real_play_is_the_same_uncompiled_and_never_overflows(model, tmp_path, number):
    script, reports, net = record_match(FuzzyQ.load(model), number, 3000, tmp_path)
    script = script.replace("from fieldmouse", f"from {checked.PACKAGE}")
    script = script.replace("(self.chunk, self.size)", "(memoryview(self.chunk)[: self.size])")
    script = script.replace("write(frame, size)", "write(frame[:size])")
    exec(script, board := {})
    for _ in range(3000):
        board["robot"].poll(0)
    board["port"].sink.close()
    board["net"].save(tmp_path / "net.fm")
    same_as_in_process(tmp_path, reports, net)
