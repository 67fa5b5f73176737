"""pico-hc12.toml on MicroPython's own rp2 port, with its heap locked, seen from its pins.

A boot takes long to emulate, so these tests share a robot. All times are the chip's.
"""

import io
from contextlib import contextmanager

import pytest

from benchmarks.harness.pico_robot import KEY, Robot
from fieldmouse import VERSION
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.link import messages
from fieldmouse.modelfile import ModelError, Reader
from fieldmouse.motors.supervisor import BRAKE_MS, STOP_AFTER_MS
from fieldmouse_host.emulator.pico import flash
from fieldmouse_host.emulator.pico.chip import Pico
from fieldmouse_host.link.discovery import find_robots
from fieldmouse_host.link.rpc import RpcClient
from fieldmouse_host.link.team_link import TeamLink
from fieldmouse_sim.learners.arrays import table_of
from support.command import run
from support.driving import PITCH, WORLD
from support.pico import Encoder, Motor, duties, slots

LEFT, RIGHT, STANDBY = (2, 3, 4), (6, 7, 8), 9
PINS = (*LEFT, *RIGHT, STANDBY)
LOW, BRAKING = [0] * 7, [1, 1, 0, 1, 1, 0, 1]
FULL_MM_S, QUARTERS_S = 1500, 6685  # 840 quarters of a cycle to a turn of a 60 mm wheel
LINK = ("--robots", "hc12://pico", "--id", 1)


@pytest.fixture(scope="module")
def shared():
    robot = Robot()
    robot.pico.run(0.4)  # long before the learner has loaded
    assert duties(robot.pico, PINS) == LOW
    robot.encoders = Encoder(robot.pico, 10, 11), Encoder(robot.pico, 12, 13)
    return robot


@pytest.fixture
def robot(shared, home, monkeypatch):
    """Running, and within reach of this process's commands."""
    (home / "fieldmice.key").write_bytes(KEY)
    monkeypatch.setattr("fieldmouse_host.link.connecting.Line", lambda url: shared.line())
    shared.charge(8)
    shared.boot()
    return shared


@contextmanager
def rpc_to(robot):
    with robot.connected() as session:
        assert find_robots(session, [1], 3) == [1]
        yield RpcClient(session, 1)


def turning(pico):
    first, second, speed = duties(pico, LEFT)
    return first != second and speed > 0


@contextmanager
def playing(robot):
    def play(done):
        def frame():
            team_link.exchange([WORLD], 0.02)
            return done()

        robot.pico.run_until(frame, 3, 0.005)

    with robot.connected() as session:
        team_link = TeamLink(session, [1], "soccer", PITCH, motors=True)
        play(lambda: turning(robot.pico))
        yield team_link, play


def seconds_until(pico, levels):
    began_s = pico.seconds
    pico.run_until(lambda: duties(pico, PINS) == levels, 2, 0.004)
    return pico.seconds - began_s


@pytest.mark.parametrize(
    ("speeds", "levels"),
    [
        ((750, -300), [1, 0, 0.5, 0, 1, 0.2, 1]),
        ((0, FULL_MM_S), [1, 1, 0, 1, 0, 1, 1]),
    ],
)
def test_duty_is_in_proportion_to_speed_and_a_wheel_at_zero_brakes(robot, speeds, levels):
    with rpc_to(robot) as rpc:
        names = [row[0] for row in rpc.parameters()]
        gains = {names.index("wheel_p"): 40, names.index("wheel_i"): 1000}
        for index in gains:  # or the still encoders would add power
            rpc.ask(messages.SET, index, 0)
        rpc.ask(messages.SPIN, *speeds)
        assert duties(robot.pico, PINS) == pytest.approx(levels, abs=0.002)
        rpc.ask(messages.SPIN, 0, 0)
        assert duties(robot.pico, PINS) == BRAKING
        for index, gain in gains.items():
            rpc.ask(messages.SET, index, gain)


def test_speed_control_is_off_only_for_a_command_that_asks_for_power(robot):
    with rpc_to(robot) as rpc:
        held = []
        for verb in (messages.POWER, messages.SPIN):
            rpc.ask(verb, FULL_MM_S // 2, 0)
            robot.pico.run(0.05)  # while its encoders stand still
            held.append(duties(robot.pico, PINS)[2])
            rpc.ask(messages.POWER, 0, 0)
    assert held == pytest.approx([0.5, 0.8], abs=0.002)


def test_the_pio_counts_two_a_cycle_either_way_and_ignores_jitter(robot):
    left, right = robot.encoders
    with rpc_to(robot) as rpc:
        before = rpc.ask(messages.SPIN, 0, 0)
        for left_step, right_step in [(1, -1)] * 400 + [(1, 1), (-1, -1)] * 50 + [(-1, -1)] * 100:
            left.step(left_step)
            right.step(right_step)
            robot.pico.run(30e-6)
        after = rpc.ask(messages.SPIN, 0, 0)
    assert [(after[side] - before[side]) % 2**16 for side in (0, 1)] == [150, 2**16 - 250]


def test_doctor_finds_a_backwards_encoder_and_its_benchmark_teaches_nothing(robot, monkeypatch):
    monkeypatch.setattr("fieldmouse_host.robots.diagnosis.SPIN_S", 0.1)
    monkeypatch.setattr("fieldmouse_host.robots.diagnosis.PINGS", 3)
    with rpc_to(robot) as rpc:
        rpc.ask(messages.OPEN)  # which saves
        steps, saved = rpc.describe()["steps"], slots(robot.pico)
    motors = [
        Motor(robot.pico, LEFT, (10, 11), QUARTERS_S),
        Motor(robot.pico, RIGHT, (12, 13), -QUARTERS_S),
    ]
    facts = run("doctor", "--spin", *LINK, "--json")["robots"]["1"]
    for motor, encoder in zip(motors, robot.encoders, strict=True):
        motor.remove()
        encoder.place = motor.encoder.place
    assert facts["wheels"]["left"].startswith("counted forwards")
    assert facts["wheels"]["right"].startswith("counted backwards")
    assert (facts["version"], facts["fault"], facts["steps"]) == (VERSION, "", steps)
    assert facts["battery_mv"] == pytest.approx(8000, abs=30)
    assert min(facts["step_us"], facts["round_trip_ms"], facts["free_heap_bytes"]) > 0
    assert slots(robot.pico) == saved


def test_when_the_host_falls_silent_it_brakes_and_then_lets_go(robot):
    resets = robot.pico.resets
    with playing(robot):
        assert seconds_until(robot.pico, BRAKING) == pytest.approx(STOP_AFTER_MS / 1000, abs=0.015)
        assert seconds_until(robot.pico, LOW) == pytest.approx(BRAKE_MS / 1000, abs=0.015)
    assert robot.pico.resets == resets


def test_a_flat_battery_stops_it_until_it_is_charged(robot):
    with playing(robot) as (team_link, play):
        robot.charge(6.2)
        play(
            lambda: (
                duties(robot.pico, PINS) == BRAKING and 0 < team_link.health(1).battery_mv < 6300
            )
        )
        assert not team_link.exchange([WORLD], 0.1)
        robot.charge(8.2)
        play(lambda: turning(robot.pico))


def newest_sound(disk):
    files = flash.files_on(disk)
    names = [name for name in files if name.startswith("learned/soccer-")]
    for name in sorted(names, key=lambda name: (len(name), name), reverse=True):
        try:
            Reader(io.BytesIO(files[name]), name)
        except ModelError:
            continue
        return files[name]
    return None


def test_a_stop_saves_and_a_power_cut_at_any_write_leaves_the_old_model_or_the_new(robot, tmp_path):
    pico, cuts, resets = robot.pico, [], robot.pico.resets
    with playing(robot) as (team_link, play):
        frames = iter(range(30))  # long enough to learn something
        play(lambda: next(frames, None) is None)
        old = newest_sound(pico.disk)
        pico.flash_chip.on_write = lambda: cuts.append(pico.disk)
        team_link.stop()
        pico.run_until(lambda: cuts, 1)
        assert not turning(pico)
        pico.run_until(lambda: newest_sound(pico.disk) != old, 3, 0.02)
        pico.flash_chip.on_write = lambda: None
    new = newest_sound(pico.disk)
    for name, data in (("old", old), ("new", new)):
        (tmp_path / name).write_bytes(data)
    assert FuzzyQ.load(tmp_path / "new").steps > FuzzyQ.load(tmp_path / "old").steps
    assert (len(cuts) > len(new) / 256, pico.resets) == (True, resets)
    assert {newest_sound(disk) for disk in cuts} == {old, new}

    restarted = Robot(pico=Pico(cuts[len(cuts) // 2]))
    restarted.boot()
    with rpc_to(restarted) as rpc:
        assert rpc.describe()["steps"] == FuzzyQ.load(tmp_path / "old").steps


def test_push_swaps_the_model_by_a_reboot_which_parameters_outlast(robot, tmp_path):
    net = FuzzyQ(7, 2, 5, shaping=False)
    table_of(net)[:] = range(len(table_of(net)))
    net.save(tmp_path / "new.fm")
    run("param", "top_speed=800", *LINK)
    resets = robot.pico.resets
    run("push", tmp_path / "new.fm", "--no-backup", *LINK)
    assert robot.pico.resets == resets + 1
    run("pull", tmp_path, *LINK)
    assert (tmp_path / "robot-1.fm").read_bytes() == (tmp_path / "new.fm").read_bytes()
    assert run("param", "top_speed", *LINK, "--json")["robots"]["1"]["top_speed"]["value"] == 800


def test_the_watchdog_frees_the_pins_of_a_hung_loop_and_the_boot_drives_them_low(robot):
    pico, resets = robot.pico, robot.pico.resets
    with playing(robot):
        pico.run_until(lambda: pico.mcu.core.waiting, 1, 1e-5)
        for place, halfword in enumerate((0xB672, 0xE7FE)):  # cpsid i; b .
            pico.mcu.write_uint16(0x20041000 + 2 * place, halfword)
        pico.mcu.core.pc, pico.mcu.core.waiting = 0x20041000, False
        pico.run(0.16)
        assert turning(pico)
        pico.run_until(lambda: pico.resets > resets, 0.03)
        assert duties(pico, PINS) == [None] * 7  # which the pads' own pull-downs hold low
        seconds_until(pico, LOW)
