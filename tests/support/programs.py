"""Random programs in the language of kernels. Each kernel is f(cells, packet, a, b) -> int."""

import random

HEADER = '''"""A generated program."""

from .fixed import clamp, scale
from .layout import Bytes, Struct, Words, array, bits, part, word
from .native import kernel, wrapped

LIMIT = 3 * 3
BELOW = -LIMIT << 2


class Item(Struct):
    left = word()
    right = word()
    low = bits(0, 5)
    high = bits(7, 9)
    spare = array(int, 2)


class Cells(Struct):
    first = word()
    inner = part(Item)
    numbers = array(int, 8)
    items = array(Item, 8)
    far = array(int, 40)


@kernel
def bump(numbers: Words, by: int) -> int:
    numbers[0] = wrapped(numbers[0] + by) & 0xFFFF
    return numbers[0]


@kernel
def is_odd(number: int) -> bool:
    return number & 1 == 1


@kernel
def item_at(cells: Cells, index: int) -> Item:
    if index & 4:
        return cells.inner
    return cells.items[index & 3]


@kernel
def first_over(packet: Bytes, least: int) -> int:
    for at, byte in enumerate(packet[:5]):
        if byte > least:
            return at
    return -1
'''
RUN = """
from array import array
from binascii import crc32
from fieldmouse.sample import {names}
for cells, packet, a, b in {cases}:
    for kernel in ({names},):
        words, data = array("i", cells), bytearray(packet)
        print(kernel(words, data, a, b), crc32(data, crc32(words)))
"""
CELL_WORDS, PACKET_BYTES = 85, 12
EDGES = [0, 1, -1, 2, -2, 7, -7, 31, 255, 4096, -4097, 2**15, 2**29, 2**30 - 1, -(2**30), 1 - 2**30]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


class _Writer:
    def __init__(self, chance, callees):
        self.chance, self.callees = chance, callees
        self.variables, self.readable, self.loops = ["a", "b", "c", "k0"], [], 0
        self.names = (f"i{number}" for number in range(1000))

    def one_of(self, *makers):
        return self.chance.choice(makers)()

    def constant(self):
        return f"({self.chance.choice([*EDGES, 'LIMIT', 'BELOW', 2**31 - 1, 3, 5, 12, 100])})"

    def place(self, depth):
        index = self.number(depth - 1) if depth > 0 else self.chance.randrange(8)
        return self.chance.choice(
            [
                *("cells.first", "cells.inner.left", "cells.items[1].right"),
                f"cells.numbers[{index} & 7]",
                f"cells.far[30:][{index} & 7]",
                f"cells.items[{index} & 3].left",
            ]
        )

    def small(self, depth):
        """Within what a kernel may be passed."""
        return f"({self.number(depth)} >> 1)"

    def number(self, depth=3):
        pick = self.chance.choice
        if depth <= 0:
            return pick([*self.variables, *self.readable, self.constant(), self.place(0)])

        def inner():
            return self.number(depth - pick([1, 1, 2]))

        def count():
            return pick([f"({inner()} & 31)", pick([0, 1, 2, 15, 30, 31])])

        def divisor():
            return pick(
                [f"({inner()} >> 1 | 1)", f"({pick([1, 2, 3, -3, 4, -4, 10, 4096, 2**30 - 1])})"]
            )

        return self.one_of(
            lambda: f"wrapped({inner()} {pick('+-*')} {inner()})",
            lambda: f"wrapped({inner()} {pick('+-*')} {inner()} + {self.constant()})",
            lambda: f"({inner()} {pick('&|^')} {inner()})",
            lambda: f"({self.small(depth - 1)} {pick(['//', '%'])} {divisor()})",
            lambda: f"({inner()} >> {count()})",
            lambda: f"wrapped({inner()} << {count()})",
            lambda: f"{pick(['-', '~', 'abs'])}({self.small(depth - 1)})",
            lambda: f"{pick(['min', 'max'])}({inner()}, {inner()})",
            lambda: f"({inner()} if {self.condition(depth - 1)} else {inner()})",
            lambda: f"int({self.truth(depth - 1)})",
            lambda: self.place(depth),
            lambda: pick(["cells.inner.low", "cells.items[2].high", f"packet[{inner()} & 7]"]),
            lambda: f"item_at(cells, {self.small(depth - 1)}).left",
            lambda: f"bump(cells.numbers[{pick([0, 3])}:], {self.small(depth - 1)})",
            lambda: f"first_over(packet[{pick([0, 1, 6])}:], {self.small(depth - 1)})",
            lambda: f"clamp({self.small(depth - 1)}, BELOW, {pick([0, 100, 2**29])})",
            lambda: self.call(depth - 1) if self.callees and not self.loops else inner(),
        )

    def call(self, depth):
        name = self.chance.choice(self.callees)
        return f"{name}(cells, packet, {self.small(depth)}, {self.small(depth)})"

    def truth(self, depth):
        pick = self.chance.choice

        def compared():
            return f"{pick(COMPARISONS)} {pick([self.number(depth), '0'])}"

        joined = lambda: f"({self.truth(depth - 1)} {pick(['and', 'or'])} {self.truth(depth - 1)})"  # noqa: E731
        return self.one_of(
            lambda: f"({self.number(depth)} {compared()})",
            lambda: f"({self.number(depth)} {compared()} {compared()})",
            lambda: f"({pick(['-256', '0', '-1073741824'])} <= {pick(self.variables)} < 256)",
            lambda: f"is_odd({self.small(depth)})",
            lambda: f"(not {self.number(depth)})",
            *[joined] * (2 if depth > 0 else 0),
        )

    def condition(self, depth):
        return self.one_of(
            lambda: self.truth(depth),
            lambda: self.number(depth),
            lambda: (
                f"({self.number(depth)} {self.chance.choice(['and', 'or'])} {self.truth(depth)})"
            ),
        )

    def loop(self, depth):
        name, other, pick = next(self.names), next(self.names), self.chance.choice
        end = pick([str(pick([0, 1, 3, 8])), f"{self.number(1)} & 7"])
        head, readable = pick(
            [
                ([f"for {name} in range({end}):"], [name]),
                ([f"for {name} in cells.items[: {end}]:"], [f"{name}.left"]),
                (
                    [f"for {name} in range({end}, {pick([-3, 2, 9])}, {pick([1, -1, 2, -3])}):"],
                    [name],
                ),
                ([f"for {name} in cells.numbers[: {end}]:"], [name]),
                ([f"for {name} in cells.numbers[{pick([2, 8])} :]:"], [name]),
                ([f"for {name}, {other} in enumerate(cells.items):"], [name, f"{other}.left"]),
                ([f"for {name}, {other} in zip(packet[: {end}], cells.far[5:]):"], [name, other]),
                (
                    [f"{name} = 4", f"while {name} and {self.condition(1)}:", f"    {name} -= 1"],
                    [name],
                ),
            ]
        )
        self.readable += readable
        self.loops += 1
        scan = [f"    if {readable[-1]} > c:", f"        c = {readable[-1]} >> 1"]
        body = self.block(depth - 1) if self.chance.random() < 0.7 else scan
        self.loops -= 1
        del self.readable[-len(readable) :]
        return head + body

    def statement(self, depth):
        pick = self.chance.choice
        simple = [
            lambda: [f"{pick(self.variables)} = {self.number()}"],
            lambda: [f"{pick(self.variables)} = {self.number(1)}"],
            lambda: [f"{self.place(2)} = {self.number(2)}"],
            lambda: [f"{pick(self.variables)} = {self.place(0)} = {self.number(2)}"],
            lambda: [f"{pick([self.place(0), *self.variables])} {pick('&|^')}= {self.number(2)}"],
            lambda: [f"{pick('ab')}, {pick(['c', self.place(0)])} = c, {self.number(1)}"],
            lambda: [f"cells.items[{self.number(1)} & 3].high = {self.number(2)} & 511"],
            lambda: [f"packet[{self.number(1)} & 7] = {self.number(2)} & 255"],
        ]
        jumps = [f"return {self.small(2)}", *["break", "continue"] * 2 * bool(self.loops)]
        nested = [
            lambda: [f"if {self.condition(2)}:", *self.block(depth - 1)],
            lambda: [
                f"if {self.truth(1)}:",
                *self.block(depth - 1),
                "else:",
                *self.block(depth - 1),
            ],
            lambda: [f"if {self.truth(1)}:", f"    {pick(jumps)}"],
            *[lambda: self.loop(depth)] * 3,
        ]
        return self.one_of(*simple, *nested * (depth > 0))

    def block(self, depth, most=3):
        count = self.chance.randint((most + 1) // 2, most)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth)]


def program(seed, kernels):
    """Its source, and its kernels' names."""
    chance, lines = random.Random(seed), [HEADER]
    names = [f"f{number}" for number in range(kernels)]
    for number, name in enumerate(names):
        writer = _Writer(chance, names[max(number - 2, 0) : number] * (number % 3 == 2))
        lines += ["@kernel", f"def {name}(cells: Cells, packet: Bytes, a: int, b: int) -> int:"]
        lines += ["    c, k0 = a ^ b, 5", *writer.block(2, 5)]
        lines += ["    return (wrapped(a + b * 3) ^ c ^ k0) >> 1", ""]
    return "\n".join(lines), names


def cases(seed, count):
    """Arguments, with the buffers as lists. Many are at the ends of the 31-bit range."""
    chance = random.Random(seed)

    def number():
        return chance.choice(
            [*EDGES, *(chance.randint(-(2**b), 2**b - 1) for b in (3, 3, 9, 16, 30) * 3)]
        )

    return [
        (
            [number() for _ in range(CELL_WORDS)],
            [*chance.randbytes(PACKET_BYTES)],
            number(),
            number(),
        )
        for _ in range(count)
    ]
