"""The back end for any port with a native emitter: a module of viper functions, as text.

Every variable is an `int`, addresses too. Viper boxes what one function passes to another, and an
address may be too large for a small integer, so it travels as a quarter of itself. Where all data
lies below 2**30 it travels whole, and one kernel can call another's entry.
"""

import re
import textwrap
from collections.abc import Mapping
from itertools import count

from ..common.errors import UserError
from . import expressions, ir, registers
from .branches import without_choices
from .expressions import REGISTERS, value
from .ir import Block, Expr, Function, Op, Statement, assign, op
from .optimiser import pruned

# What an entry is declared to take. Between objects, viper compares integers of any size.
ANNOTATIONS = {"int": "int", "bool": "int", "words": "ptr32", "bytes": "ptr32"}
ANY_INT = "int({0}) if LOW <= {0} <= HIGH else (int({0}) & 0) + (2 if {0} > HIGH else -2) << 29"
MOST_VARIABLES = 210  # an Xtensa reaches 255 words of a frame, and mpy-cross does not check that
HEADER = "LOW, HIGH, BITS = -0x3FFFFFFF, 0x3FFFFFFF, 30"
COPY_INTEGERS = f"""\
bits = BITS
count = 0
for number in {{2}}:
 if count < {{1}}:
  ptr32((count << 2) + {{0}})[0] = ({ANY_INT.format("number")}) if number >> bits else int(number)
 count += 1"""


def _quarter(address: Expr, quarters: dict[Expr, str]) -> Expr:
    match address:
        case Op("+", (base, int(offset))) if base in quarters:
            return op("+", quarters[base], offset >> 2)
    return quarters.get(address, op(">>", address, 2))


def _arrival(
    function: Function, entry: bool, whole: bool
) -> tuple[dict[str, str], Block, dict[Expr, str]]:
    """The variables that it declares with their types, what makes its parameters of them, and
    the variable that has a quarter of each address that never changes."""
    declared, first, quarters = dict[str, str](), Block(), dict[Expr, str]()
    changed = ir.assigned(function.body)
    for name, kind in function.parameters.items():
        given, low_bits = f"$given {name}", f"$low bits {name}"
        if entry and kind == "any int":
            declared[given] = "object"
            first.append(Statement("call", (name,), (given,), callee="int"))
        elif entry:
            declared[name] = ANNOTATIONS.get(kind, "object")
        elif kind == "bytes" and not whole:
            declared[given] = declared[low_bits] = "int"
            first.append(assign(name, op("+", op("<<", given, 2), low_bits)))
        elif kind == "words" and not whole:
            declared[given] = "int"
            first.append(assign(name, op("<<", given, 2)))
            quarters |= {} if name in changed else {name: given}
        else:
            declared[name] = "int"
    return declared, first, quarters


class _Writer:
    def __init__(
        self, functions: dict[str, Function], symbols: Mapping[str, str], compact: bool, whole: bool
    ) -> None:
        self.functions, self.symbols = functions, symbols
        self.compact, self.whole = compact, whole
        self.pointers: set[str] = set()  # the variables that are declared as such
        self.lines: list[str] = []

    def packed(self, statement: Statement, result: ir.Kind, quarters: dict[Expr, str]) -> Block:
        """With addresses as they travel."""
        if statement.kind == "return" and result == "words":
            return [statement._replace(operands=(_quarter(statement.operands[0], quarters),))]
        if not (callee := self.functions.get(statement.callee)):
            return [statement]
        arguments = []
        for operand, kind in zip(statement.operands, callee.parameters.values(), strict=True):
            if kind == "bytes":
                arguments += op(">>", operand, 2), op("&", operand, 3)
            else:
                arguments.append(_quarter(operand, quarters) if kind == "words" else operand)
        addresses = statement.targets if callee.result == "words" else ()
        after = [assign(name, op("<<", name, 2)) for name in addresses]
        return [statement._replace(operands=tuple(arguments)), *after]

    def typed(self, text: str) -> str:
        return re.sub(
            r"\bv\d+", lambda it: f"int({it[0]})" if it[0] in self.pointers else it[0], text
        )

    def set(self, variable: str, text: str) -> str:
        return f"{variable} = {f'ptr32({text})' if variable in self.pointers else text}"

    def call(self, call: Statement) -> str:
        arguments = [self.typed(value(operand).text) for operand in call.operands]
        if call.callee == ir.COPY_INTEGERS:
            loop = COPY_INTEGERS.format(*arguments)
            return "\n".join([loop, *(self.set(target, "count") for target in call.targets)])
        if call.callee == "int":
            return self.set(call.targets[0], ANY_INT.format(*arguments))
        text = f"{self.symbols[call.callee]}({', '.join(arguments)})"
        return self.set(call.targets[0], f"int({text})") if call.targets else text

    def block(self, block: Block, indent: str, result: str) -> None:
        """`result` has a place for the value that is returned."""
        self.lines += [] if block else [f"{indent}pass"]
        for statement in block:
            kind, targets, operands, blocks, _ = statement
            match kind:
                case "set":
                    line = self.set(targets[0], self.typed(value(operands[0]).text))
                case "store8" | "store32":
                    line = self.typed(expressions.store(int(kind[5:]), *operands).text)
                case "call":
                    line = self.call(statement)
                case "if" | "while":
                    line = self.typed(f"{kind} {expressions.branch(operands[0]).text}:")
                case _:
                    line = self.typed(
                        " ".join((kind, *(result.format(value(one).text) for one in operands)))
                    )
            self.lines.append(textwrap.indent(line, indent))
            for second, inner in enumerate(blocks):
                if inner or not second:
                    self.lines += [f"{indent}else:"] * second
                    self.block(inner, indent + " ", result)

    def allocated(self, body: Block, slots: dict[str, str], declared: dict[str, str]) -> Block:
        """The first parameters arrive in the registers. Their homes are other variables, unless
        they are objects, which stay where they are."""
        objects = {slots[name] for name, kind in declared.items() if kind == "object"}
        names = {
            name: slot for name, slot in slots.items() if slot in objects or slot not in REGISTERS
        }
        unused = (f"v{number}" for number in count(max(len(slots), len(REGISTERS))))
        for name in (*declared, *sorted({*ir.assigned(body), *ir.variables(ir.operands(body))})):
            names[name] = names.get(name) or next(unused)
        arriving = {slot: names[name] for name, slot in slots.items()}
        usable = {one: arriving.get(one, "") for one in REGISTERS if one not in objects}
        weights = registers.FOR_SIZE if self.compact else registers.FOR_SPEED
        return registers.allocated(ir.renamed(body, names), usable, objects, weights)

    def function(self, name: str, symbol: str, function: Function, entry: bool) -> None:
        declared, first, quarters = _arrival(function, entry, self.whole)
        body = function.body
        if not self.whole:
            body = ir.transform(body, lambda one: self.packed(one, function.result, quarters))
        body = pruned(without_choices(pruned([*first, *body])))

        slots = {variable: f"v{number}" for number, variable in enumerate(declared)}
        body = self.allocated(body, slots, declared)

        self.pointers = {slots[name] for name, kind in declared.items() if kind == "ptr32"}
        parameters = ", ".join(f"{slots[name]}: {kind}" for name, kind in declared.items())
        truth = entry and function.result == "bool"  # a call of bool() would look up a global
        annotation = " -> bool" if truth else "" if function.result == "none" else " -> int"
        self.lines += ["@micropython.viper", f"def {symbol}({parameters}){annotation}:"]
        # Viper learns a local's type from an assignment, which must come before any use. With too
        # few parameters, the first locals to be assigned have the other registers.
        unset = [*REGISTERS[len(slots) :], *_read_before_set(body, {*REGISTERS, *slots.values()})]
        if len({*slots.values(), *unset, *ir.assigned(body)}) > MOST_VARIABLES:
            raise UserError(f"The kernel {name} has too many variables for viper. Split it in two.")
        result = "int({}) != 0" if truth else "{}"
        self.block([*(assign(name, 0) for name in unset), *body], " ", result)


def _read_before_set(block: Block, known: set[str]) -> list[str]:
    found = []
    for statement in ir.walk(block):
        found += [
            name for name in dict.fromkeys(ir.variables(statement.operands)) if name not in known
        ]
        known |= {*found, *statement.targets}
    return found


def viper_text(
    functions: dict[str, Function], entries: Mapping[str, str], compact: bool, low_addresses: bool
) -> str:
    """`entries` gives the name in the module of each function that ordinary code calls."""
    called = {one.callee for function in functions.values() for one in ir.walk(function.body)}
    inner = {name: f"_{number}" for number, name in enumerate(functions) if name in called}
    symbols = {**inner, **entries} if low_addresses else inner
    writer = _Writer(functions, symbols, compact, low_addresses)
    for name, function in functions.items():
        if name in inner and symbols[name] == inner[name]:
            writer.function(name, inner[name], function, entry=False)
            targets = ("$result",) if function.result != "none" else ()
            call = Statement("call", targets, tuple(function.parameters), callee=name)
            function = Function(
                function.parameters, function.result, [call, Statement("return", (), targets)]
            )
        if name in entries:
            writer.function(name, entries[name], function, entry=True)
    return "\n".join((HEADER, *writer.lines, ""))
