"""The compiled interpreter, against rp2040py's own core."""

import numpy as np
import pytest

from fieldmouse_host.emulator.pico import bus, flash, thumb
from fieldmouse_host.emulator.pico.chip import Pico
from fieldmouse_host.emulator.pico.script import execute

CODE, DATA, DATA_BYTES = bus.SRAM + 0x4000, bus.SRAM + 0x1000, 0x800
SHIFTS_BY_REGISTER = (0x102, 0x103, 0x104, 0x107)
BLX_LR = 0x47F0
EDGES = 0, 1, 4, 31, 32, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE
WIDE = [(0xF3BF, 0x8F5F), (0xF3EF, 0x8310), (0xF383, 0x8810), (0xF7FF, 0xFFFE), (0xF400, 0xD001)]


def test_every_instruction_leaves_the_same_registers_and_memory_after_the_same_cycles():
    random, picos = np.random.default_rng(0), [Pico(flash.disk_with({})) for _ in range(2)]
    ours, theirs = (pico.mcu for pico in picos)
    ours.sram[:] = theirs.sram[:] = random.bytes(len(ours.sram))
    cases = [*enumerate(random.integers(1 << 16, size=1 << 16).tolist()), *WIDE * 9]
    del cases[BLX_LR]  # rp2040py overwrites LR before it reads it
    shape = len(cases), 15
    kinds = (
        random.integers(1 << 32, size=shape),
        random.choice(EDGES, shape),
        DATA + 4 * random.integers(16, 64, size=shape),
    )
    values = np.choose(random.integers(3, size=shape), kinds)
    values[:, thumb.SP] = kinds[2][:, 0]
    near, interpreted = slice(DATA - bus.SRAM, DATA - bus.SRAM + DATA_BYTES), 0

    def outcome(mcu):
        core = mcu.core
        flags = core.apsr & ~ignored, core.pm, core.event_registered
        return bytes(core.registers), flags, core.cycles, bytes(mcu.sram[near])

    picos[0]._deadline.schedule(1e9)
    for (code, rest), own in zip(cases, values.tolist(), strict=True):
        apsr = code * 0x9E3779B1 & 0xF0000000
        for mcu in (ours, theirs):
            np.frombuffer(mcu.core.registers, np.uint32)[:] = [*own, CODE]
            mcu.core.apsr, mcu.core.pm, mcu.core.cycles = apsr, False, 0
            mcu.write_uint32(CODE, rest << 16 | code)
        picos[0]._interpret(thumb.MOST_CYCLES + 1.0)
        # rp2040py's carry is wrong after a shift by nothing or by too much, and its overflow
        # after adding a carry to the largest number.
        count = own[code >> 3 & 7] & 255
        ignored = thumb.C * (code >> 6 in SHIFTS_BY_REGISTER and not 0 < count < 32)
        ignored |= thumb.V * (code >> 6 in (0x105, 0x106) and 0x7FFFFFFF in own)
        if ours.core.cycles:
            interpreted += 1
            theirs.core.execute_instruction()
        assert outcome(ours) == outcome(theirs), hex(code)
    assert interpreted > 35_000


@pytest.mark.parametrize(
    ("dividend", "divisor", "results"),
    [(7, 2, (3, 1)), (-7, 2, (-3, -1)), (7, -2, (-3, 1)), (7, 0, (-1, 7)), (-7, 0, (1, -7))],
)
def test_the_divider_rounds_towards_zero(dividend, divisor, results):
    state = np.zeros(bus.STATE_WORDS, np.int64)
    bus.write_register(state, bus.SDIVIDEND, dividend & bus.WORD)
    bus.write_register(state, bus.SDIVISOR, divisor & bus.WORD)
    state[bus.CYCLES] = 9
    read = [bus.read_register(state, at) for at in (bus.CSR, bus.QUOTIENT, bus.REMAINDER, bus.CSR)]
    assert read == [3, *(result & bus.WORD for result in results), 1]


def test_micropython_takes_the_same_time_to_the_cycle_with_interrupts_and_a_pio():
    script = """
import machine, rp2, time
@rp2.asm_pio()
def count(): jmp(x_dec, "next"); label("next")
counter, ticks = rp2.StateMachine(0, count, freq=200_000), []
counter.active(1)
timer = machine.Timer(period=1, callback=lambda _: ticks.append(time.ticks_us()))
print(sum(n * 1.5 // 7 for n in range(200)), time.sleep_ms(3), timer.deinit(), ticks)
counter.exec(0x4020), counter.exec(0x8020), print(counter.get())
"""
    runs = []
    for compiled in (True, False):
        pico = Pico(flash.disk_with({}))
        pico.compiled = compiled
        runs.append((execute(pico, script), pico.busy_cycles, bytes(pico.mcu.sram)))
    assert runs[0] == runs[1]
