"""The Thumb instructions that touch only registers and bus, in compiled code.

They are nearly all that a Pico runs. Any other is declined before it has changed anything, and is
left to rp2040py's core. Both charge the same cycles. The encodings are those of chapter A5 of the
ARMv6-M Architecture Reference Manual.
"""

import numpy as np

from fieldmouse.desktop.jit import compiled

from .bus import (
    CYCLES,
    ELSEWHERE,
    SIO,
    WORD,
    Bus,
    inlined,
    is_writable,
    read,
    read_register,
    signed,
    write,
    write_register,
)

SP, LR, PC, APSR, PRIMASK, WAS_MASKED, EVENT, PLACES = range(13, 21)  # in `r`, after r0 to r12
N, Z, C, V = 1 << 31, 1 << 30, 1 << 29, 1 << 28
EXCEPTION_RETURN = 0xF0000000
LSL, LSR, ASR, ROR = range(4)
DECLINED = 0  # in place of an instruction's cycles
MOST_CYCLES = 11  # of one instruction


@inlined
def _logical(r: np.ndarray, result: int) -> int:
    result &= WORD
    r[APSR] = r[APSR] & (C | V) | result & N | Z * (result == 0)
    return result


@inlined
def _add(r: np.ndarray, first: int, second: int, carry: int) -> int:
    total = first + second + carry
    r[APSR] = C * (total >> 32) | V * (((first ^ total) & (second ^ total)) >> 31 & 1)
    return _logical(r, total)


@inlined
def _subtract(r: np.ndarray, first: int, second: int) -> int:
    return _add(r, first, second ^ WORD, 1)


@inlined
def _shift(r: np.ndarray, kind: int, value: int, count: int) -> int:
    if count:
        if kind == LSL:
            value = value << count if count <= 32 else 0
            carry = value >> 32
        elif kind == ROR:
            value = value >> count % 32 | value << 32 - count % 32
            carry = value >> 31
        else:
            carry = (signed(value, 32) if kind == ASR else value) >> min(count, 33) - 1
            value = carry >> 1
        r[APSR] = r[APSR] & ~C | C * (carry & 1)
    return _logical(r, value)


@inlined
def _holds(condition: int, apsr: int) -> bool:
    n, z, c, v = apsr & N > 0, apsr & Z > 0, apsr & C > 0, apsr & V > 0
    return (z, c, n, v, c and not z, n == v, n == v and not z)[condition >> 1] != condition & 1


@inlined
def _basic(r: np.ndarray, code: int) -> int:
    """Shift, add, subtract, move and compare."""
    kind, low, source, own = code >> 11, code & 7, r[code >> 3 & 7], code >> 8 & 7
    if kind < 3:
        count = code >> 6 & 31
        r[low] = _shift(r, kind, source, count if count or kind == LSL else 32)
    elif kind == 3:
        other = code >> 6 & 7 if code & 0x400 else r[code >> 6 & 7]
        r[low] = _subtract(r, source, other) if code & 0x200 else _add(r, source, other, 0)
    elif kind == 4:
        r[own] = _logical(r, code & 255)
    elif kind == 5:
        _subtract(r, r[own], code & 255)
    else:
        r[own] = _add(r, r[own], code & 255, 0) if kind == 6 else _subtract(r, r[own], code & 255)
    return 1


@inlined
def _data_processing(r: np.ndarray, code: int) -> int:
    kind, own, other = code >> 6 & 15, r[code & 7], r[code >> 3 & 7]
    if kind in (0, 8):
        result = _logical(r, own & other)
    elif kind == 1:
        result = _logical(r, own ^ other)
    elif kind in (2, 3, 4, 7):
        result = _shift(r, min(kind - 2, ROR), own, other & 255)
    elif kind in (5, 6):
        result = _add(r, own, other if kind == 5 else other ^ WORD, r[APSR] // C & 1)
    elif kind in (9, 10):
        result = _subtract(r, 0 if kind == 9 else own, other)
    elif kind == 11:
        result = _add(r, own, other, 0)
    else:
        result = _logical(r, (own | other, own * other, own & ~other, ~other)[kind - 12])
    if kind not in (8, 10, 11):  # TST, CMP and CMN only set flags
        r[code & 7] = result
    return 1


@inlined
def _special_data(r: np.ndarray, code: int) -> int:
    """ADD, CMP, MOV, BX and BLX, which reach the high registers."""
    kind, own, other = code >> 8 & 3, code >> 4 & 8 | code & 7, code >> 3 & 15
    value = r[other] + 2 * (other == PC)
    if kind == 3:
        if code & 7 or other == PC or value >= EXCEPTION_RETURN:
            return DECLINED
        if code & 0x80:
            r[LR] = r[PC] | 1
        r[PC] = value & ~1
        return 2
    if kind == 1:
        if PC in (own, other):
            return DECLINED
        _subtract(r, r[own], value)
        return 1
    if kind == 0:
        value += r[own] + 2 * (own == PC)
    r[own] = value & WORD & ~(3 if own == SP else 1 if own == PC else 0)
    return 1 + (own == PC)


@inlined
def _single_transfer(r: np.ndarray, bus: Bus, code: int) -> int:
    group, own, loads, extends = code >> 12, code & 7, code >> 11 & 1, False
    if group == 5:
        kind = code >> 9 & 7
        size, loads, extends = (4, 2, 1, 1, 4, 2, 1, 2)[kind], int(kind > 2), kind & 3 == 3
        address = r[code >> 3 & 7] + r[code >> 6 & 7]
    elif group in (4, 9):
        size, own = 4, code >> 8 & 7
        address = (r[SP] if group == 9 else r[PC] + 2 & ~3) + 4 * (code & 255)
    else:
        size = (4, 1, 2)[group - 6]
        address = r[code >> 3 & 7] + size * (code >> 6 & 31)
    address, cycles = address & WORD, 2
    if loads:
        value = read(bus, address, size)
        if value == ELSEWHERE and size == 4:
            value, cycles = read_register(bus.state, address), 1 if address >= SIO else 4
        if value == ELSEWHERE:
            return DECLINED
        r[own] = signed(value, 8 * size) & WORD if extends else value
    elif is_writable(bus, address, size):
        write(bus, address, size, r[own])
    else:
        return 1 if size == 4 and write_register(bus.state, address, r[own]) else DECLINED
    return cycles


@inlined
def _multiple_transfer(r: np.ndarray, bus: Bus, code: int) -> int:
    """PUSH, POP, STM and LDM."""
    on_stack, loads, count = code < 0xC000, code >> 11 & 1, 0
    base, linked = (SP, code >> 8 & 1) if on_stack else (code >> 8 & 7, 0)
    for number in range(8):
        count += code >> number & 1
    size = 4 * (count + linked)
    first = address = r[base] - size * (on_stack and not loads)
    last = first + size - 4
    if loads:
        end = read(bus, last, 4)
        if ELSEWHERE in (read(bus, first, 4), end) or (linked and end >= EXCEPTION_RETURN):
            return DECLINED
        if linked:
            r[PC] = end & ~1
    elif not (is_writable(bus, first, 4) and is_writable(bus, last, 4)):
        return DECLINED
    elif linked:
        write(bus, last, 4, r[LR])
    for number in range(8):
        if code >> number & 1:
            if loads:
                r[number] = read(bus, address, 4)
            else:
                write(bus, address, 4, r[number])
            address += 4
    if on_stack or not code >> base & 1:
        r[base] = first if on_stack and not loads else first + size
    return 1 + count + 2 * (linked & loads)


@inlined
def _miscellaneous(r: np.ndarray, bus: Bus, code: int) -> int:
    if code & 0x600 == 0x400:
        return _multiple_transfer(r, bus, code)
    if code >> 8 == 0xB0:
        r[SP] = r[SP] + (-4 if code & 0x80 else 4) * (code & 127) & WORD
    elif code >> 8 == 0xB2:
        value, bits = r[code >> 3 & 7], 8 if code & 0x40 else 16
        r[code & 7] = value & (1 << bits) - 1 if code & 0x80 else signed(value, bits) & WORD
    elif code >> 6 == 0x2E8:  # REV
        value = r[code >> 3 & 7]
        r[code & 7] = (
            value << 24 | value << 8 & 0xFF0000 | value >> 8 & 0xFF00
        ) & WORD | value >> 24
    elif code == 0xB672:  # CPSID
        r[PRIMASK] = 1
    elif code == 0xBF40:  # SEV
        r[EVENT] = 1
    else:
        return DECLINED
    return 1


@inlined
def _branch(r: np.ndarray, bus: Bus, code: int) -> int:
    if code < 0xDE00:
        if not _holds(code >> 8 & 15, r[APSR]):
            return 1
        r[PC] = r[PC] + 2 + 2 * signed(code, 8) & WORD
    elif code >> 11 == 0x1C:
        r[PC] = r[PC] + 2 + 2 * signed(code, 11) & WORD
    else:
        return _wide(r, code, read(bus, r[PC], 2))
    return 2


@inlined
def _wide(r: np.ndarray, code: int, rest: int) -> int:
    if code >> 11 == 0x1E and rest != ELSEWHERE and rest & 0xD000 == 0xD000:  # BL
        high = (rest >> 12 & 2 | rest >> 11 & 1) ^ (4 if code & 0x400 else 3)
        r[LR] = r[PC] + 2 | 1
        r[PC] += 2 * signed(high << 21 | (code & 0x3FF) << 11 | rest & 0x7FF, 24)
    elif code == 0xF3EF and rest & 0xF8FF == 0x8010:  # MRS
        r[rest >> 8 & 7] = r[PRIMASK]
    elif code >> 4 == 0xF38 and rest == 0x8810:  # MSR
        if r[WAS_MASKED] > r[code & 15] & 1:  # an interrupt may have been waiting for this
            return DECLINED
        r[PRIMASK] = r[code & 15] & 1
    elif (code, rest) != (0xF3BF, 0x8F5F):  # DMB
        return DECLINED
    r[PC] = r[PC] + 2 & WORD
    return 3


@inlined
def _execute(r: np.ndarray, bus: Bus, code: int) -> int:
    """The program counter is already past the first halfword. Returns the cycles."""
    if code < 0x4000:
        return _basic(r, code)
    if code < 0x4400:
        return _data_processing(r, code)
    if code < 0x4800:
        return _special_data(r, code)
    if code < 0xA000:
        return _single_transfer(r, bus, code)
    if code < 0xB000:
        r[code >> 8 & 7] = (r[SP] if code & 0x800 else r[PC] + 2 & ~3) + 4 * (code & 255) & WORD
        return 1
    if code < 0xC000:
        return _miscellaneous(r, bus, code)
    if code < 0xD000:
        return _multiple_transfer(r, bus, code)
    return _branch(r, bus, code)


@compiled
def interpret(registers: np.ndarray, r: np.ndarray, bus: Bus, limit_cycles: float) -> int:
    """Run for fewer cycles than the limit, and return how many. No interrupt may be due.

    `registers` are the core's sixteen. `r` is room to work in, with its APSR and PRIMASK, and
    tells whether an event was sent."""
    for number in range(APSR):
        r[number] = registers[number]
    r[WAS_MASKED], r[EVENT], began = r[PRIMASK], 0, bus.state[CYCLES]
    while bus.state[CYCLES] - began + MOST_CYCLES < limit_cycles:
        pc = r[PC]
        code, r[PC] = read(bus, pc & ~1, 2), (pc & ~1) + 2
        cycles = DECLINED if code == ELSEWHERE else _execute(r, bus, code)
        if cycles == DECLINED:
            r[PC] = pc
            break
        bus.state[CYCLES] += cycles
    for number in range(APSR):
        registers[number] = r[number]
    return bus.state[CYCLES] - began
