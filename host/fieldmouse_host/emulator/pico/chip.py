"""One Pico. Its time passes only in `run`, so nothing depends on the speed of this computer."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.simulator import Simulator
from rp2040py.utils.logging import ConsoleLogger, LogLevel

from . import flash, thumb
from .bus import CYCLE_NS, CYCLES, TIMER_NS, Bus
from .peripherals import FlashChip, RingOscillator, Sio
from .ports import Uart, Usb

HZ = 10**9 // CYCLE_NS


class Pico:
    """`disk` is from `flash.disk_with`. The seed gives the chip its id and its random numbers."""

    def __init__(self, disk: bytes, uf2: Path | None = None, seed: int = 0) -> None:
        self._simulator = Simulator()
        mcu: Any = self._simulator.rp2040  # its compiled classes are not those of its annotations
        self.mcu = mcu
        mcu.logger = ConsoleLogger(LogLevel.ERROR)
        mcu.load_bootrom(BOOTROM_B1)
        mcu.flash[: flash.BYTES] = flash.micropython(uf2 or flash.find_uf2()) + disk
        self.flash_chip = FlashChip(mcu, random.Random(seed).randbytes(8))
        mcu.ssi = mcu.peripherals[0x18000] = self.flash_chip
        mcu.peripherals[0x40060] = RingOscillator(mcu, seed)
        mcu.sio = sio = Sio(mcu)
        self.usb = Usb(mcu)
        self.uarts = Uart(mcu, 0), Uart(mcu, 1)
        self.show_pwm_edges(False)
        self.resets = 0  # by the watchdog, which `machine.reset` uses too
        self._earlier_cycles = 0
        self._resetting = False
        mcu.watchdog.on_watchdog_trigger = self._watchdog_bites
        mcu.on_break = self._breakpoint
        self._deadline = mcu.clock.create_alarm(self._simulator.stop)
        self.compiled = True  # or else rp2040py's core runs every instruction, and its hooks see it
        self._registers = np.frombuffer(mcu.core.registers, np.uint32)
        self._working = np.zeros(thumb.PLACES, np.int64)
        memories = mcu.bootrom, mcu.flash, mcu.sram, mcu.usb_dpram
        self._bus = Bus._make([*(np.frombuffer(one, np.uint8) for one in memories), sio.state])
        mcu.leave_reset()

    @property
    def seconds(self) -> float:
        """Since it was switched on."""
        return self.mcu.clock.nanos / 1e9

    @property
    def busy_cycles(self) -> int:
        """All that it has not slept through."""
        return self._earlier_cycles + self.mcu.core.cycles

    @property
    def disk(self) -> bytes:
        """What a power cut at this instant would leave."""
        return bytes(self.mcu.flash[flash.FILES_AT : flash.BYTES])

    def run(self, seconds: float) -> None:
        end_ns = self.mcu.clock.nanos + seconds * 1e9
        while (left_ns := end_ns - self.mcu.clock.nanos) >= 1:
            self._deadline.schedule(left_ns)
            self._simulator.stopped = False
            while not self._simulator.stopped:
                self._step()
            if self._resetting:
                self._reset()

    # With these it is a `Clock` for the host.
    sleep = run

    def perf_counter(self) -> float:
        return self.seconds

    def run_until(self, done: Callable[[], object], limit_s: float, step_s: float = 0.001) -> None:
        end_s = self.seconds + limit_s
        while not done():
            if self.seconds >= end_s:
                raise TimeoutError(f"the Pico ran on for {limit_s} s")
            self.run(step_s)

    def show_pwm_edges(self, shown: bool) -> None:
        """Whether PWM pins move. Each edge costs as much to emulate as dozens of instructions."""
        for channel in self.mcu.pwm.channels:
            channel.alarm_a.enable = channel.alarm_b.enable = channel.alarm_bottom.enable = shown

    def _step(self) -> None:
        """Up to the next alarm, or through the next instruction that needs rp2040py's core."""
        core, clock = self.mcu.core, self.mcu.clock
        if core.waiting:
            self._pass(clock.nanos_to_next_alarm)
            return
        if self.compiled and not core.interrupts_updated:
            limit_cycles = clock.nanos_to_next_alarm / CYCLE_NS
            for pio in self.mcu.pio:  # whose next instruction is due in 256ths of a cycle
                if not pio.stopped:
                    limit_cycles = min(limit_cycles, (pio.next_due_fp - pio.cycle_fp) / 256)
            if limit_cycles > thumb.MOST_CYCLES:
                self._interpret(limit_cycles)
        self._pass(core.execute_instruction() * CYCLE_NS)

    def _interpret(self, limit_cycles: float) -> None:
        mcu, r, state = self.mcu, self._working, self._bus.state
        core, clock = mcu.core, mcu.clock
        r[thumb.APSR], r[thumb.PRIMASK], state[CYCLES] = core.apsr, core.pm, core.cycles
        state[TIMER_NS] = int(clock.nanos - mcu.timer._epoch_nanos) - CYCLE_NS * core.cycles
        if cycles := thumb.interpret(self._registers, r, self._bus, limit_cycles):
            core.apsr, core.pm = r.item(thumb.APSR), r.item(thumb.PRIMASK)
            core.event_registered |= r.item(thumb.EVENT)
            core.cycles += cycles
            self._pass(cycles * CYCLE_NS)

    def _pass(self, nanoseconds: float) -> None:
        self.mcu.clock.tick(nanoseconds)
        for pio in self.mcu.pio:
            if not pio.stopped:
                pio.advance(int(nanoseconds / CYCLE_NS) or 1)

    def _watchdog_bites(self) -> None:
        """In the middle of an instruction, perhaps, so the reset itself comes after that."""
        self._resetting = True
        self._simulator.stop()

    def _reset(self) -> None:
        self._resetting = False
        self.resets += 1
        self._earlier_cycles = self.busy_cycles
        self.mcu.watchdog.write_uint32(0, 0)  # a reset switches it off
        self.usb.unplug()
        self.mcu.enter_reset(from_watchdog=True)
        self.mcu.leave_reset()

    def _breakpoint(self, code: int) -> None:
        raise RuntimeError(f"the Pico crashed at {self.mcu.core.pc:#x}")
