"""What compiled code can reach on the chip's bus: memory, and the registers that are used most.

Those are the timer's count, and the SIO's CPUID, spinlocks and divider (RP2040 datasheet, 2.3.1).
Words are unsigned.
"""

from typing import Any, NamedTuple

import numpy as np

from fieldmouse.desktop.jit import Function, compiled

WORD = 0xFFFFFFFF
CYCLE_NS = 8
FLASH, SRAM, USB_RAM, SIO = 0x10000000, 0x20000000, 0x50100000, 0xD0000000
TIMERAWH, TIMERAWL = 0x40054024, 0x40054028
CPUID, SPINLOCK_ST, SPINLOCK0, SPINLOCK31 = SIO, SIO + 0x5C, SIO + 0x100, SIO + 0x17C
UDIVIDEND, UDIVISOR, SDIVIDEND, SDIVISOR, QUOTIENT, REMAINDER, CSR = range(SIO + 96, SIO + 124, 4)
DIVIDER_CYCLES = 8
UNFINISHED = 0xDEADBEEF  # the divider works beside the core, which must wait for it
ELSEWHERE = -1  # in place of what an address holds, if it is none of these

# Places in a Bus's `state`. The timer would have counted TIMER_NS when CYCLES was 0.
CYCLES, TIMER_NS, LOCKS, DIRTY, READY_AT, OPERANDS = range(6)
RESULTS = OPERANDS + 2
STATE_WORDS = RESULTS + 2


class Bus(NamedTuple):
    rom: np.ndarray
    flash: np.ndarray
    sram: np.ndarray
    usb_ram: np.ndarray
    state: np.ndarray


def inlined(function: Function) -> Function:
    """A call would copy every member of every array of a Bus, which takes longer than the work."""
    dispatcher: Any = compiled(function)
    dispatcher.targetoptions["forceinline"] = True
    return dispatcher


@inlined
def signed(value: int, bits: int) -> int:
    return (value & (1 << bits) - 1) - ((value >> bits - 1 & 1) << bits)


@inlined
def _little_endian(block: np.ndarray, at: int, size: int) -> int:
    if at & size - 1 or at >= len(block):
        return ELSEWHERE
    value = np.int64(block[at])
    if size > 1:
        value |= np.int64(block[at + 1]) << 8
    if size > 2:
        value |= np.int64(block[at + 2]) << 16 | np.int64(block[at + 3]) << 24
    return int(value)


@inlined
def read(bus: Bus, address: int, size: int) -> int:
    if address >= USB_RAM:
        return _little_endian(bus.usb_ram, address - USB_RAM, size)
    if address >= SRAM:
        return _little_endian(bus.sram, address - SRAM, size)
    if address >= FLASH:
        return _little_endian(bus.flash, address - FLASH, size)
    return _little_endian(bus.rom, address & WORD, size)


@inlined
def is_writable(bus: Bus, address: int, size: int) -> bool:
    return 0 <= address - SRAM < len(bus.sram) and not address & size - 1


@inlined
def write(bus: Bus, address: int, size: int, value: int) -> None:
    for place in range(size):
        bus.sram[address - SRAM + place] = value >> 8 * place


@inlined
def read_register(state: np.ndarray, address: int) -> int:
    if address in (TIMERAWH, TIMERAWL):
        microseconds = (state[TIMER_NS] + CYCLE_NS * state[CYCLES]) // 1000
        return microseconds >> 32 if address == TIMERAWH else microseconds & WORD
    if address in (CPUID, SPINLOCK_ST):
        return 0 if address == CPUID else state[LOCKS]
    if SPINLOCK0 <= address <= SPINLOCK31:
        claimed = 1 << (address - SPINLOCK0) // 4 & ~state[LOCKS]
        state[LOCKS] |= claimed
        return claimed
    if not UDIVIDEND <= address <= CSR:
        return ELSEWHERE
    ready, second = state[CYCLES] >= state[READY_AT], address >> 2 & 1
    if address < QUOTIENT:
        return state[OPERANDS + second]
    if address == CSR:
        return 2 * state[DIRTY] + ready
    if ready and address == QUOTIENT:
        state[DIRTY] = 0
    return state[RESULTS + second] if ready else UNFINISHED


@inlined
def write_register(state: np.ndarray, address: int, value: int) -> bool:
    """Returns whether it is one of these."""
    if SPINLOCK0 <= address <= SPINLOCK31:
        state[LOCKS] &= ~(1 << (address - SPINLOCK0) // 4)
        return True
    if not UDIVIDEND <= address <= REMAINDER:
        return False
    state[DIRTY], second = 1, address >> 2 & 1
    if address >= QUOTIENT:  # restoring a result ends any division
        state[RESULTS + second], state[READY_AT] = value, 0
        return True
    state[OPERANDS + second], state[READY_AT] = value, state[CYCLES] + 1 + DIVIDER_CYCLES
    dividend, divisor = state[OPERANDS], state[OPERANDS + 1]
    if address >= SDIVIDEND:
        dividend, divisor = signed(dividend, 32), signed(divisor, 32)
    quotient = abs(dividend) // abs(divisor) if divisor else -1
    if (dividend < 0) != (divisor < 0):
        quotient = -quotient
    state[RESULTS], state[RESULTS + 1] = quotient & WORD, dividend - quotient * divisor & WORD
    return True
