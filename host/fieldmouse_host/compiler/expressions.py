"""Viper's text for an expression, in the form that takes the fewest bytes on an Xtensa.

The sizes follow MicroPython's py/emitnative.c and py/asmxtensa.c. Viper loads a variable or a word
of memory into one register, and leaves the result of an operator in another. A value that is still
in either when it is needed again is spilled to the stack. Shorter code is also quicker.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from . import ir
from .ir import Expr, Op, Statement, op

REGISTERS = ("v0", "v1")  # a function's first two variables
LOADED, COMPUTED, CONSTANT, STACK = "loaded", "computed", "constant", "stack"
EVERYWHERE = frozenset((LOADED, COMPUTED, *REGISTERS))
MOVE, SLOT, JUMP, BRANCH = 2, 3, 3, 6  # in bytes. The second is a load or a store of a variable
OPERATOR_BYTES = {"+": 2, "<<": 6, ">>": 6, "//": 6, "%": 6, **dict.fromkeys(ir.OPPOSITES, 7)}
MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
# With a greater constant index, mpy-cross 1.29's Xtensa code overwrites a register that is in use.
MOST_INDEX = 255


class Code(NamedTuple):
    size: int
    text: str
    place: str  # of the value
    spills: frozenset[str] = frozenset()  # the places from which it drives other values


def _cast(kind: str, code: Code) -> Code:
    return code._replace(text=f"{kind}({code.text})")


def _moving(place: str, *usable: str) -> int:
    """What it takes to have a value in one of these places."""
    if place == STACK:
        return 2 * SLOT
    return 0 if place in (CONSTANT, *usable) else MOVE


def _after(code: Code, spills: frozenset[str]) -> str:
    return STACK if code.place in spills else code.place


def _used(code: Code) -> frozenset[str]:
    """Using a variable's register also spills any copy of it that waits."""
    return code.spills | {code.place} & EVERYWHERE


def _constant(number: int) -> Code:
    if not -(1 << 30) < number < 1 << 30:  # a larger literal would be an object
        high = _binary("<<", _cast("int", _constant(number >> 16)), _constant(16))
        return _binary("|", high, _constant(number & 0xFFFF)) if number & 0xFFFF else high
    size = 2 if -32 <= number < 96 else 3 if -2048 <= number < 2048 else 7
    return Code(size, f"({number})", CONSTANT)


def _binary(name: str, left: Code, right: Code) -> Code:
    size = left.size + right.size + OPERATOR_BYTES.get(name, 3)
    text, place = f"({left.text} {name} {right.text})", _after(left, _used(right))
    if name in ("//", "%"):
        size += _moving(right.place, COMPUTED) + _moving(place, LOADED)
        return Code(size, text, LOADED, EVERYWHERE)
    size += _moving(right.place, *REGISTERS) + _moving(place, COMPUTED)
    result = LOADED if name in ir.OPPOSITES else COMPUTED
    return Code(size, text, result, left.spills | _used(right) | {COMPUTED, result})


def _terms(expression: Expr, sign: int = 1) -> Iterator[tuple[int, Expr]]:
    """Of a sum, each with its sign."""
    match expression:
        case Op("+" | "-" as name, (left, right)):
            yield from _terms(left, sign)
            yield from _terms(right, sign if name == "+" else -sign)
        case Op("*", (left, int(factor))) if factor < 0 and factor != -1 << 31:
            yield -sign, op("*", left, -factor)
        case _:
            yield sign, expression


def _gathered(expression: Expr) -> tuple[list[tuple[int, Expr]], int]:
    """A sum's terms, less those that cancel, and its constant."""
    terms, constant = [], 0
    for sign, term in _terms(expression):
        if isinstance(term, int):
            constant += sign * term
        elif (-sign, term) in terms:
            terms.remove((-sign, term))
        else:
            terms.append((sign, term))
    return terms, ir.wrapped(constant)


def _chain(first: Code, rest: Sequence[tuple[str, Code]]) -> Code:
    """Of operators whose order does not matter. Whatever spills nothing comes last."""
    for name, code in sorted(
        rest, key=lambda it: (COMPUTED not in it[1].spills, it[1].spills > set())
    ):
        first = _binary(name, first, code)
    return first


def _sum(terms: Sequence[tuple[int, Expr]], constant: int) -> Code:
    parts = [("+" if sign > 0 else "-", value(term)) for sign, term in terms]
    # No sum starts with a minus sign. MicroPython 1.25 would negate the variable itself.
    options = [_chain(_constant(constant), parts)]
    if constant:  # a negative literal takes more code on ARM, and 2048 more than -2048 on an Xtensa
        subtract = -1 << 31 < constant < 0 or constant == 2048
        parts.append(("-", _constant(-constant)) if subtract else ("+", _constant(constant)))
    for at, (name, code) in enumerate(parts[: len(terms)]):
        if name == "+":
            options.append(_chain(code, parts[:at] + parts[at + 1 :]))
    return min(options)


def _operands(name: str, expression: Expr) -> list[Expr]:
    match expression:
        case Op("<<", (left, int(count))) if name == "*" and 0 <= count < 31:
            return [*_operands(name, left), 1 << count]
        case Op(inner, (left, right)) if inner == name:
            return _operands(name, left) + _operands(name, right)
    return [expression]


def _associative(name: str, expression: Expr) -> Code:
    operands = _operands(name, expression)
    parts = [(name, value(one)) for one in operands if not isinstance(one, int)]
    endings: list[list[tuple[str, Code]]] = [[]]
    if numbers := [one for one in operands if isinstance(one, int)]:
        number = ir.folded(name, numbers)
        endings = [[(name, _constant(number))]]
        if name == "*" and number > 0 and number.bit_count() == 1:
            endings.append([("<<", _constant(number.bit_length() - 1))])
        if not parts:
            return _constant(number)
    return min(
        _chain(code, parts[:at] + parts[at + 1 :] + ending)
        for at, (_, code) in enumerate(parts)
        for ending in endings
    )


def _item(width: int, base: Code, index: int) -> Code:
    size = base.size + _moving(base.place, LOADED, *REGISTERS) + 2 + (width == 8 or index > 15)
    spills = _used(base) | ({LOADED} if base.place in (COMPUTED, CONSTANT) else set())
    return Code(size, f"ptr{width}({base.text})[{index}]", LOADED, spills)


def _indexed(width: int, base: Code, index: Code) -> Code:
    spills = _used(index) | ({COMPUTED} if index.place == LOADED else set())
    size = base.size + index.size + _moving(index.place, COMPUTED, *REGISTERS) + 5
    size += _moving(_after(base, spills), LOADED)
    text = f"ptr{width}({base.text})[{index.text}]"
    return Code(size, text, LOADED, base.spills | spills | {LOADED})


def _memory(width: int, address: Expr) -> Iterator[Code]:
    """The ways to name it."""
    terms, constant = _gathered(address)
    items, odd = divmod(constant, width // 8)
    if terms and not odd and 0 <= items <= MOST_INDEX:
        yield _item(width, _sum(terms, 0), items)
    else:
        yield _item(width, _sum(terms, constant), 0)
    for at, (sign, term) in enumerate(terms):
        match width, term:
            case (8, index) | (32, Op("<<", (index, 2))) if sign > 0 and terms[1:]:
                others = terms[:at] + terms[at + 1 :]
                yield _indexed(width, _sum(others, constant), value(index))
                if items and not odd and (moved := value(op("+", index, items))).place != CONSTANT:
                    yield _indexed(width, _sum(others, 0), moved)


def _comparison(name: str, left: Expr, right: Expr) -> Code:
    first, second = value(left), value(right)
    return min(_binary(name, first, second), _binary(MIRRORED[name], second, first))


def magnitude_of(expression: Expr) -> Expr | None:
    """What this is the `abs` of, if anything."""
    match expression:
        case Op("?", (Op("<", (a, 0)), Op("-", (0, b)), c)) if a == b == c:
            return a
    return None


@lru_cache(1 << 15)
def value(expression: Expr) -> Code:
    match expression:
        case int():
            return _constant(expression)
        case str() if expression in REGISTERS:
            return Code(0, expression, expression)
        case str():
            return Code(SLOT, expression, LOADED, frozenset({LOADED}))
        case Op("load8" | "load32" as name, (address,)):
            code = min(_memory(int(name[4:]), address))
            return code._replace(spills=code.spills | {LOADED})
        case Op("?", _) if isinstance(number := magnitude_of(expression), str):
            return value(op("*", op("|", op(">>", number, 31), 1), number))
        case Op("?", (condition, yes, no)):
            test, then, otherwise = branch(condition), value(yes), value(no)
            size = test.size + then.size + otherwise.size + JUMP
            return Code(
                size, f"({then.text} if {test.text} else {otherwise.text})", STACK, EVERYWHERE
            )
        case Op("and" | "or", _):
            return value(Op("?", (expression, 1, 0)))
        case Op("+", (Op("&", (Op("+", (inner, int(half))), int(mask))), int(back))) if (
            mask + 1 == 2 * half == -2 * back and half.bit_count() == 1 and half > 512
        ):  # it extends a sign
            count = _constant(32 - mask.bit_length())
            return _binary(">>", _binary("<<", value(inner), count), count)
        case Op("+" | "-", _):
            return _sum(*_gathered(expression))
        case Op("<<", (_, int(count))) if 0 <= count < 31:
            return _associative("*", expression)
        case Op("*" | "&" | "|" | "^" as name, _):
            return _associative(name, expression)
        case Op(name, (left, right)) if name in ir.OPPOSITES:
            return _cast("int", _comparison(name, left, right))
    return _binary(expression.name, *map(value, expression.args))


def _tested(code: Code) -> Code:
    return code._replace(size=code.size + _moving(code.place, LOADED) + BRANCH)


def _negated(code: Code) -> Code:
    return code._replace(text=f"(not {code.text})")


def _within(number: Expr, low: int, high: int) -> Code:
    """Whether low <= number < high."""
    offset, span = op("-", number, low), high - low
    if span.bit_count() == 1:
        return _negated(branch(op(">>", offset, span.bit_length() - 1)))
    return _tested(_binary("<", _cast("uint", value(offset)), _cast("uint", _constant(span))))


def branch(condition: Expr) -> Code:
    """A test of bits is shorter than a comparison."""
    match condition:
        case int():
            return Code(0, str(condition), CONSTANT)
        case Op(
            "and", (Op("<" | "<=" as above, (int(low), a)), Op("<" | "<=" as below, (b, int(high))))
        ) if a == b and 1 < high - low <= 1 << 30:
            return _within(a, low + (above == "<"), high + (below == "<="))
        case Op("and" | "or" as name, (left, right)):
            first, second = branch(left), branch(right)
            return Code(first.size + second.size, f"({first.text} {name} {second.text})", LOADED)
        case Op("==", (left, right)):
            return _negated(branch(Op("!=", (left, right))))
        case Op("!=", (left, right)):
            negative = isinstance(right, int) and right < 0
            return branch(op("-" if negative else "^", left, right))
        case Op(name, (left, right)) if name in ir.OPPOSITES:
            return _tested(_comparison(name, left, right))
    return _tested(value(condition))


def store(width: int, address: Expr, stored: Expr) -> Code:
    def storing(target: Code) -> Code:
        size = code.size + target.size + _moving(_after(code, target.spills), LOADED, *REGISTERS)
        return Code(size, f"{target.text} = {code.text}", LOADED)

    code = value(stored)
    return min(map(storing, _memory(width, address)))


def size(statement: Statement) -> int:
    """Without its blocks, and without the part of a call that never differs."""
    kind, targets, operands = statement[:3]
    match kind:
        case "store8" | "store32":
            return store(int(kind[5:]), *operands).size
        case "if" | "while":
            return branch(operands[0]).size
    codes = [value(operand) for operand in operands]
    total, place = sum(code.size for code in codes), codes[0].place if kind == "set" else LOADED
    for target in targets:
        total += _moving(place, target) if target in REGISTERS else SLOT + _moving(place, LOADED)
    return total
