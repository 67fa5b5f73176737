"""One seeded run that reaches every kernel, and leaves the same bits wherever it runs."""

import json
from pathlib import Path

import numpy as np

from benchmarks.harness.scripted import KEY, ScriptedHost
from benchmarks.harness.whole_build import whole_firmware
from fieldmouse import ONE
from fieldmouse.fwnn.dyna import structs as dyna
from fieldmouse.lcs.structs import Model, Rule
from fieldmouse.link import messages
from fieldmouse.navigation import robot as navigation
from fieldmouse.navigation.floor.messages import GOAL_MARK
from fieldmouse.soccer import INPUT_SETS, REWARDS, scene
from fieldmouse.soccer.balance import Balance
from fieldmouse.soccer.player import PlayerState
from fieldmouse.soccer.scene import World
from fieldmouse_host.compiler.build import RP2040, board_sources
from fieldmouse_host.compiler.program import Kernel, Program, bound_names
from fieldmouse_host.goto import trip
from fieldmouse_sim.soccer.team_view import pitch_words
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from support import checked
from support.backends import on_pico

SCRIPT = """
from array import array
from binascii import crc32
from fieldmouse.fwnn import FuzzyDyna, FuzzyQ
from fieldmouse.lcs import Classifiers
from fieldmouse.link.codec import fill_packet
from fieldmouse.navigation import robot as navigation
from fieldmouse.navigation.floor import robot as floor
from fieldmouse.fixed import saturated
from fieldmouse.link.session import Session, open_codec
from fieldmouse.soccer import robot as soccer
from fieldmouse.motors.supervisor import Supervisor, idle_ms
from fieldmouse.motors.wheels import Wheels

class Hardware:
    digest = count = 0
    def note(self, value=0):
        self.digest = crc32(str(int(value)).encode(), self.digest)
        return self
    watch = feed = unwatch = note
    def counter(self):
        self.count += 37
        return self.count
    def read(self):
        return len(self.chunk)
    def write(self, frame, size):
        fill_packet(packet := bytearray(32), 32, frame, 0, size)
        self.digest = crc32(packet, self.digest)

def play(task, learner, number, name, **options):
    board = Hardware()
    bridges = [(board.note, board.note, board.note), (board.note, board.note, None)]
    wheels = Wheels(bridges, [board.counter] * 2, [board.note], 100, 1000)
    session = Session(number, learner.KIND, open_codec(task.LAYOUTS, {key}), board, bytes(6))
    supervisor = Supervisor(wheels, board, lambda: 7400, 6600)
    robot = task.Robot(learner, session, supervisor, **options)
    if task is soccer:  # as if it had been driving for a while
        robot.player.state[{evidence}] = 2_888_000
    with open(name, "rb") as file:
        for now_ms, line in enumerate(file):
            board.chunk = bytearray(line[:-1])
            if task is floor:  # sixteen sonars fire in turn, and three all at once
                ring[17] = 1 << now_ms % 16 if ring[16] == 0xFFFF else ring[16]
            robot.poll(16 * now_ms)
            board.note(idle_ms(robot.supervisor.state, 16 * now_ms))
    robot.disarm()
    robot.exercise(3)
    print(board.digest, crc32(learner.model), learner.steps)

for number, label in enumerate({labels}):
    net = FuzzyQ(3, 3, 5, explore_final=1)
    net.label = label
    play(soccer, net, number, "soccer")
for rules in (2, 24):
    lcs = Classifiers(6, 1, rules, discover_every=1, tolerance=0.2, mutation=0.3, explore=0.5)
    for step in range(150):
        lcs.step(step & 1, {one} * (step == 99))
    print(crc32(lcs.model))
for credit in ("accuracy", "strength"):
    lcs = Classifiers(20, 8, 12, credit=credit, adaptive=False, discover_every=30)
    lcs.configure(repair=0.5, tolerance=1)
    lcs.schedule(0.1, 0.1)
    lcs.configure(novelty=0.5)
    lcs.add("#" * 20, 0, 8 * {one})
    lcs.add("#" * 19 + "0", 0, {one})
    lcs.model[{first_tag}] += 100 << 20  # enough experience to be offered
    play(navigation, lcs, 0, "navigation", ranges_mm=array("i", [3000] * 16 + [65535, 0]))
    lcs.save("it.fm")
    print(Classifiers.load("it.fm").best(0), saturated(1 << 40))
    lcs.values(0, values := [0] * 8)
    print(values)
lcs = Classifiers(29, 16, 40, gamma=0, explore=0.3, discover_every=0)
lcs.add("#" * 29, 4, {one})
lcs.model[{first_tag}] += 100 << 20
play(navigation, lcs, 0, "navigation", fitted=0x4005)
# Its ranges never change as it drives, so its sonars seem askew.
ring = array("i", [90 * k + 200 for k in range(16)] + [0x4005, 0])
play(floor, lcs, 0, "floor", um_per_count=1000, track_mm=200, ranges_mm=ring)
ring[16] = 0xFFFF
lcs = Classifiers(16, 64, 12)
lcs.add("#" * 16, 1, {one})
play(floor, lcs, 0, "floor", um_per_count=100, track_mm=200, ranges_mm=ring)
for selection in ("value", "rule"):
    net = FuzzyQ(4, 2, 3, gamma=1, rate=1, selection=selection, trace_steps=2)
    for step in range(70):
        net.step([step * 59, 0, 0, step & 1], 4 * {one})
    net.end(0)
    for _ in range(2):
        net.save("it.fm")
        print(crc32(net.model), FuzzyQ.load("it.fm").best([9, 99, 999, 3333]))
        net.values([9, 99, 999, 3333], values)
        print(values)
        net.freeze()
net, values = FuzzyDyna(1, 2, memory=16, think_us=0), [0, 0]
for step in range(60):
    net.step([step * 1000 % 4096], step % 7)
    net.override(int(step % 9 == 8))
    if step % 9 == 8:
        net.end(step)
    net.model[{age}] = 1000  # as if it had long known its body, and was now surprised
    if step == 40:
        net.model[{error}], net.model[{surprise}] = 0, 1000
net.model[{unaveraged}] = 1_000_000
net.think()
net.save("it.fm")
print(crc32(net.model))
net = None  # a Pico has no room for two
FuzzyDyna.load("it.fm").values([99], values)
print(values)
"""


def soccer_frames(random):
    host = ScriptedHost()
    yield host.hello() + host.join() + host.say(messages.ARM, pitch_words(LEAGUES["mirosot"]))
    words = np.zeros(World.WORDS, np.int32)
    for frame in range(130):
        if frame < 95:  # and then all stands still, as if stuck
            words[:] = random.integers(-1, 2, World.WORDS) * random.integers(700, size=World.WORDS)
        world = World(words)
        world.phase = {3: scene.PLACING, 4: scene.RESTART}.get(frame, scene.PLAYING)
        world.goals_for, world.goals_against, world.possession = frame // 40, 0, 1
        if frame in (4, 5):  # a kick-off
            words[World.ball :] = world.possession = 0
            world.ball.x_mm = 200
        world.delay_frames, world.seen = 3, 2047
        yield host.world(words)
    yield host.world(words)[:-1] + b"\x80" + host.say(messages.STOP)


def navigation_frames(random):
    host = ScriptedHost(layouts=navigation.LAYOUTS)
    yield host.hello() + host.join() + host.say(messages.ARM)
    for step in range(200):
        ranges = random.choice([150, 4000], 16, p=[0.02, 0.98])
        yield host.world([0, 2 * (step == 190), 20_000 - 50 * step, 0, *ranges])
        if step % 50 == 9:
            yield host.say(messages.RULE, [7, step & 7, 1, ONE, 0, 1])


def floor_frames(random):
    host = ScriptedHost(layouts=trip.LAYOUTS)
    yield host.hello() + host.join() + host.say(messages.ARM)
    for step in range(40):
        goal = random.integers(-3000, 3000, 2)
        yield host.world([GOAL_MARK, 0, 500, *goal, step // 9, step // 9 + 1, 9, -9, 99, *[0] * 7])


def test_every_kernel_gives_the_same_bits_everywhere(everywhere):
    random = np.random.default_rng(0)
    makers = {"soccer": soccer_frames, "navigation": navigation_frames, "floor": floor_frames}
    recordings = {
        name: b"".join(frames + b"\n" for frames in make(random)) for name, make in makers.items()
    }
    for name, data in recordings.items():
        Path(name).write_bytes(data)
    kinds = zip(REWARDS * 2, INPUT_SETS * 2, strict=False)
    facts = [{"task": "soccer", "reward": r, "inputs": i, "period_frames": 2} for r, i in kinds]
    script = SCRIPT.format(
        key=KEY,
        one=ONE,
        unaveraged=dyna.Model.unaveraged,
        age=dyna.Model.age,
        error=dyna.Model.outputs + dyna.Output.error_q28,
        surprise=dyna.Model.outputs + dyna.Output.surprise_q4,
        evidence=PlayerState.balance + Balance.square_sum,
        first_tag=Model.rules + Rule.tag,
        labels=[json.dumps(one).encode() for one in facts],
    )

    reached = set()
    checked.watchers.append(
        lambda kernel: reached.add((kernel.__code__.co_filename, kernel.__name__))
    )
    try:
        printed = everywhere(script)
    finally:
        checked.watchers.pop()
    assert on_pico(whole_firmware(RP2040), script, recordings) == printed

    # Those of the drivers need a board's own modules, and have the tests of whole boards.
    modules = Program(board_sources()).modules
    every = {
        (str(checked.SOURCE / path), name)
        for path, module in modules.items()
        for name in bound_names(module.tree)
        if isinstance(module[name], Kernel) and module[name].module is module
        if path.parts[0] != "board"
    }
    assert len(every) > 200
    assert not sorted(name for _, name in every - reached)
