"""Parts of the RP2040 and its flash chip that rp2040py leaves out, or makes too quick."""

import random
from collections.abc import Callable

import numpy as np
from rp2040py.peripherals import ssi
from rp2040py.peripherals.peripheral import BasePeripheral
from rp2040py.rp2040 import RP2040
from rp2040py.sio import RPSIO

from . import bus

READ_UNIQUE_ID = 0x4B
# Typical times of the Pico's W25Q16JV.
BUSY_NS = {ssi.CMD_PAGE_PROGRAM: 0.4e6, ssi.CMD_SECTOR_ERASE: 45e6, ssi.CMD_BLOCK_ERASE: 150e6}
POLL_NS = 0.4e6


class Sio(RPSIO):
    """Its spinlocks and divider are those of `bus`, which keeps them in `state`."""

    def __init__(self, mcu: RP2040) -> None:
        self.state = np.zeros(bus.STATE_WORDS, np.int64)
        super().__init__(mcu)

    def reset(self) -> None:
        super().reset()
        self.state[:] = 0

    def write_uint32(self, offset: int, value: int) -> None:
        self.state[bus.CYCLES] = self.rp2040.core.cycles
        if not bus.write_register(self.state, bus.SIO + offset, value):
            super().write_uint32(offset, value)

    def read_uint32(self, offset: int) -> int | float:
        self.state[bus.CYCLES] = self.rp2040.core.cycles
        value = bus.read_register(self.state, bus.SIO + offset)
        return super().read_uint32(offset) if value == bus.ELSEWHERE else value


class RingOscillator(BasePeripheral):
    """The source of `os.urandom`. The port reads no register of it but the random bit."""

    def __init__(self, mcu: RP2040, seed: int) -> None:
        super().__init__(mcu, "ROSC")
        self._noise = random.Random(seed)

    def read_uint32(self, offset: int) -> int:
        return self._noise.getrandbits(1) if offset == 0x1C else super().read_uint32(offset)


class FlashChip(ssi.RPSSI):
    """It has an id, and takes time to write. `on_write` is called after each erase or page."""

    def __init__(self, mcu: RP2040, unique_id: bytes) -> None:
        mcu.ssi.reset()  # the one that this replaces still listens, but is sent nothing
        super().__init__(mcu, "SSI")
        self.on_write: Callable[[], object] = lambda: None
        self._unique_id = unique_id
        self._ready_ns = 0.0

    def _shift_byte(self, byte_out: int) -> int:
        answer, clock = super()._shift_byte(byte_out), self.rp2040.clock
        command, place = self._tx_buffer[0], len(self._tx_buffer) - 1
        if command == READ_UNIQUE_ID and 5 <= place < 13:  # after four idle bytes
            return self._unique_id[place - 5]
        if command == ssi.CMD_READ_STATUS_1 and place and clock.nanos < self._ready_ns:
            clock.tick(min(self._ready_ns - clock.nanos, POLL_NS))  # spares emulating each poll
            return answer | 1
        return answer

    def _apply_command(self) -> None:
        busy_ns = BUSY_NS.get(self._tx_buffer[0]) if self._tx_buffer else None
        super()._apply_command()
        if busy_ns:
            self._ready_ns = self.rp2040.clock.nanos + busy_ns
            self.on_write()
