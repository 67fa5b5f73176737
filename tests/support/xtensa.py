"""Running the Xtensa code that mpy-cross makes of viper kernels, an instruction at a time.

It knows only the instructions that viper uses. MicroPython's runtime is stood in for by Python, and
only as far as kernels of integers and buffers call it. The numbers are those of py/nativeglue.h.
"""

import operator
import re

from benchmarks.harness.mpy import functions, names
from fieldmouse_host.compiler.ir import wrapped
from fieldmouse_host.compiler.mpy import from_text

MASK = 0xFFFFFFFF
SELF, CONTEXT, CONSTANTS, RUNTIME, NAMES, BUFFERS = 0x10, 0x20, 0x30, 0x100, 0x400, 0x1000
STACK_TOP, SERVICES, RUBBISH = 0x20000, 0x1000_0000, 0xDEAD_BEE0
FROM_OBJECT, TO_OBJECT, SWAP_GLOBALS, LOAD_GLOBAL, CALL, DIVIDE, MODULO = 3, 4, 5, 7, 27, 46, 47
BOOL = 1
# By the fields op1 and op2.
ARITHMETIC = {(0, 1): operator.and_, (0, 2): operator.or_, (0, 3): operator.xor}
ARITHMETIC |= {(0, 10): lambda s, t: 4 * s + t, (0, 12): operator.sub, (0, 6): lambda _, t: -t}
ARITHMETIC |= {(2, 8): operator.mul}
COMPARISONS = {1: operator.eq, 2: lambda s, t: wrapped(s) < wrapped(t), 3: operator.lt}


def _signed(number, bits):
    return number - ((number >> bits - 1 & 1) << bits)


class Xtensa:
    """Has a function for each one that the text defines."""

    def __init__(self, text):
        compiled = from_text("kernels", text, "xtensawin")
        code = [one.native_code for one in functions(compiled) if one.native_code]
        self.code = dict(zip(re.findall(r"def (\w+)", text), code, strict=True))
        self.names, self.memory = names(compiled), bytearray(STACK_TOP)
        self.objects = []  # what is not a small integer, which is twice itself plus one
        self.write(SELF + 4, CONTEXT)
        self.write(CONTEXT + 8, NAMES)
        self.write(CONTEXT + 12, CONSTANTS)
        self.write(CONSTANTS + 4, RUNTIME)  # after the header's tuple
        for number in range(64):
            self.write(RUNTIME + 4 * number, SERVICES + 4 * number)
        for number in range(len(self.names)):
            self.write(NAMES + 2 * number, number, 2)

    def read(self, address, size=4):
        assert address in range(size, STACK_TOP, size), hex(address)
        return int.from_bytes(self.memory[address : address + size], "little")

    def write(self, address, number, size=4):
        assert address in range(size, STACK_TOP, size), hex(address)
        self.memory[address : address + size] = (number & MASK).to_bytes(4, "little")[:size]

    def boxed(self, thing):
        if type(thing) is int and -1 << 30 <= thing < 1 << 30:
            return 2 * thing + 1 & MASK
        self.objects.append(thing)
        return 4 * len(self.objects)

    def unboxed(self, word):
        if word == SERVICES:
            return None
        return wrapped(word) >> 1 if word & 1 else self.objects[word // 4 - 1]

    def call(self, name, *arguments):
        """Buffers are copied in and out."""
        views, top, given = {}, BUFFERS, STACK_TOP - 64
        for at, argument in enumerate(arguments):
            if not isinstance(argument, int):
                view = views[top] = memoryview(argument).cast("B")
                self.memory[top : top + len(view)] = view
                argument, top = top, top + len(view) + 3 & ~3
            self.write(given + 4 * at, self.boxed(argument))
        result = self.run(self.code[name], given, len(arguments), given)
        for address, view in views.items():
            view[:] = self.memory[address : address + len(view)]
        return self.unboxed(result)

    def serve(self, number, stack, first, second, third):
        return {
            FROM_OBJECT: lambda: self.unboxed(first),
            TO_OBJECT: lambda: self.boxed(bool(first) if second == BOOL else wrapped(first)),
            SWAP_GLOBALS: lambda: 0,  # they are the same
            LOAD_GLOBAL: lambda: self.boxed(self.code[self.names[first]]),
            CALL: lambda: self.run(self.unboxed(first), stack, second, third),
            DIVIDE: lambda: wrapped(first) // wrapped(second),
            MODULO: lambda: wrapped(first) % wrapped(second),
        }[number]()

    def run(self, code, stack, count, arguments):
        a, at, shift = [0, stack, SELF, count, 0, arguments, *[RUBBISH] * 10], 0, 0
        while True:
            word = int.from_bytes(code[at : at + 3], "little")
            op0, t, s, r, byte = (
                word & 15,
                word >> 4 & 15,
                word >> 8 & 15,
                word >> 12 & 15,
                word >> 16,
            )
            here, at = at, at + (2 if op0 >= 8 else 3)
            match op0, (byte & 15, byte >> 4) if op0 == 0 else r:
                case 0, (0, 0) if t == 14:  # callx8
                    a[8:] = (
                        RUBBISH,
                        RUBBISH,
                        self.serve((a[s] - SERVICES) // 4, a[1], *a[10:13]) & MASK,
                        *[RUBBISH] * 5,
                    )
                case 0, (0, 4):  # ssr and ssl
                    shift = a[s] & 31
                case 0, (1, 10):  # sll
                    a[r] = a[s] << shift & MASK
                case 0, (1, 11):  # sra
                    a[r] = wrapped(a[t]) >> shift & MASK
                case 0, fields:
                    a[r] = ARITHMETIC[fields](a[s], a[t]) & MASK
                case 1, _:  # l32r
                    literal = (at & ~3) + 4 * ((word >> 8) - 0x10000)
                    a[t] = int.from_bytes(code[literal : literal + 4], "little")
                case 2, 0 | 1 | 2:  # l8ui, l16ui and l32i
                    a[t] = self.read(a[s] + (byte << r), 1 << r)
                case 2, 4 | 6:  # s8i and s32i
                    self.write(a[s] + (byte << r - 4), a[t], 1 << r - 4)
                case 2, 10:  # movi
                    a[t] = _signed(s << 8 | byte, 12) & MASK
                case 2, 12:  # addi
                    a[t] = a[s] + _signed(byte, 8) & MASK
                case 6, _ if t & 3 == 0:  # j
                    at = here + 4 + _signed(word >> 6, 18)
                case 6, _ if t in (1, 5):  # beqz and bnez
                    at = here + 4 + _signed(word >> 12, 12) if bool(a[s]) == (t == 5) else at
                case 6, _ if t == 3:  # entry
                    a[1] -= 8 * (word >> 12)
                case 7, _:  # a branch on a comparison, or on its opposite
                    at = (
                        here + 4 + _signed(byte, 8)
                        if COMPARISONS[r & 7](a[s], a[t]) != r >> 3
                        else at
                    )
                case 8, _:  # l32i.n
                    a[t] = self.read(a[s] + 4 * r)
                case 9, _:  # s32i.n
                    self.write(a[s] + 4 * r, a[t])
                case 10, _:  # add.n
                    a[r] = a[s] + a[t] & MASK
                case 12, _ if t < 8:  # movi.n
                    a[s] = (t << 4 | r) - (128 if t >= 6 else 0) & MASK
                case 13, 0:  # mov.n
                    a[t] = a[s]
                case 13, 15:  # retw.n
                    return a[2]
                case _:
                    raise NotImplementedError(f"the instruction {word:06x}")
