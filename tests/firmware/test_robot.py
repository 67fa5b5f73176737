import io

import numpy as np
import pytest

from bench_board import record_match
from fieldmouse import robot as link
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.link import Codec
from fieldmouse.soccer import Player, scene
from fieldmouse.soccer.robot import LAYOUTS, Robot
from support import checked
from support.scenes import arrange


class Bench:
    """A robot with its port and motors on the table."""

    def __init__(self, start_ms=0):
        self.now_ms, self.incoming, self.replies, self.wheels = start_ms, io.BytesIO(), [], None
        self.codec, self.view = Codec(LAYOUTS), arrange(np.zeros(scene.SCENE_WORDS, np.int32))
        self.robot = Robot(Player(FuzzyQ(7, 3, 5), 1, learning=False), self, self.motors)

    def readinto(self, chunk):
        return self.incoming.readinto(chunk) or None

    def write(self, frame):
        assert self.codec.scan(frame, 0, len(frame)) > 0
        report = np.zeros(link.REPORT_WORDS, np.int32)
        self.codec.decode(report)
        self.replies.append((self.codec.sequence(), report[link.ARMED]))

    def motors(self, left, right):
        self.wheels = (left, right)

    def send(self, kind, sequence):
        at = scene.PITCH if kind == link.ARM else scene.WORLD
        self.incoming = io.BytesIO(self.codec.encode(kind, sequence, self.view, at))
        self.wait(0)

    def wait(self, ms):
        self.now_ms = (self.now_ms + ms) % 2**30
        self.robot.poll(self.now_ms)

    def start(self, sequence=0):
        self.send(link.ARM, sequence)
        self.send(link.WORLD, sequence + 1)
        assert self.wheels != (0, 0)
        return self


def test_it_boots_disarmed_and_says_so():
    bench = Bench()
    assert bench.wheels == (0, 0)
    bench.send(link.WORLD, 5)
    assert (bench.wheels, bench.replies) == ((0, 0), [(5, 0)])


@pytest.mark.parametrize("start_ms", [0, 2**30 - 100])
def test_it_stops_when_commands_stop_and_later_disarms(start_ms):
    bench = Bench(start_ms).start()
    bench.wait(149)
    assert bench.wheels != (0, 0)
    bench.wait(1)
    assert bench.wheels == (0, 0)
    bench.send(link.WORLD, 10)
    assert bench.wheels != (0, 0)
    bench.wait(2000)
    bench.send(link.WORLD, 11)
    assert (bench.wheels, bench.replies[-1]) == ((0, 0), (11, 0))


def test_stop_disarms_it():
    bench = Bench().start()
    bench.send(link.STOP, 0)
    assert bench.wheels == (0, 0)
    bench.send(link.WORLD, 2)
    assert bench.wheels == (0, 0)


def test_repeated_and_overtaken_frames_neither_play_nor_keep_it_moving():
    bench = Bench().start(2**14 - 2)
    bench.send(link.WORLD, 1)  # past the wrap
    for stale in (1, 0, 2**14 - 1):
        bench.wait(50)
        bench.send(link.ARM, stale - 1)
        bench.send(link.WORLD, stale)
    assert (bench.wheels, bench.replies) == ((0, 0), [(2**14 - 1, 1), (1, 1)])


@pytest.mark.parametrize("fault", [OSError, KeyboardInterrupt])
def test_any_exception_stops_the_motors(fault):
    def broken(_):
        raise fault

    bench = Bench().start()
    bench.readinto = broken
    with pytest.raises(fault):
        bench.wait(1)
    assert (bench.wheels, bench.robot.armed) == ((0, 0), False)


def same_as_in_process(folder, reports, net):
    net.save(folder / "expected.fm")
    assert (folder / "reports").read_bytes() == reports
    assert (folder / "net.fm").read_bytes() == (folder / "expected.fm").read_bytes()


def test_100_000_frames_on_arm_with_the_heap_locked_in_96_kb(model, on_arm, tmp_path):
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
        heap_kb=96,
    )
    assert net.steps > FuzzyQ.load(model).steps + 2000
    same_as_in_process(tmp_path, reports, net)


@pytest.mark.parametrize("number", [0, 3])
def test_an_unlocked_heap_is_not_touched_either(model, on_arm, tmp_path, number):
    script, _, _ = record_match(FuzzyQ.load(model), number, 3000, tmp_path)
    loop = """
from micropython import mem_total
def run(robot):
    before = mem_total()
    for frame in range(3200):
        robot.poll(frame * 17)
    return mem_total() - before
print(run(robot))
"""
    assert on_arm(script + loop) == "0\n"


@pytest.mark.parametrize("number", [0, 4])
def test_real_play_is_the_same_uncompiled_and_never_overflows(model, tmp_path, number):
    script, reports, net = record_match(FuzzyQ.load(model), number, 3000, tmp_path)
    script = script.replace("from fieldmouse", f"from {checked.PACKAGE}")
    script = script.replace("readinto(chunk, self.size)", "readinto(memoryview(chunk)[:self.size])")
    exec(script, board := {})
    for _ in range(3000):
        board["robot"].poll(0)
    board["port"].sink.close()
    board["net"].save(tmp_path / "net.fm")
    same_as_in_process(tmp_path, reports, net)
