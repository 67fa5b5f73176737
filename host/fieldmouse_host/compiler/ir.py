"""The intermediate representation: structured statements over 32-bit integers and addresses.

An expression is a number, a variable's name, or an operation. It may load, but it changes nothing,
since calls and stores are statements. In a sum with an address, the address is on the left.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NamedTuple, TypeAlias


class Op(NamedTuple):
    """Besides Python's binary operators there are `load8`, `load32`, and `?` for a if c else b.

    Comparisons, `and` and `or` give 0 or 1. As in Python, the last two and `?` are lazy.
    """

    name: str
    args: tuple["Expr", ...]


Expr: TypeAlias = int | str | Op


class Statement(NamedTuple):
    """By kind, its operands are:

    set      the target's value               if       the condition, and there are two blocks
    store8   the address and the value        while    the condition
    store32  likewise                         for      the count, then each target's start and step
    call     the arguments of `callee`        return   the value, if any
    break    none                             continue none
    """

    kind: str
    targets: tuple[str, ...] = ()
    operands: tuple[Expr, ...] = ()
    blocks: tuple[list["Statement"], ...] = ()
    callee: str = ""


Block: TypeAlias = list[Statement]
# What a parameter or result is. The last two come from a user: see AnyInt in layout.py.
Kind: TypeAlias = Literal["none", "int", "bool", "words", "bytes", "any int", "any ints"]


@dataclass(frozen=True)
class Function:
    parameters: dict[str, Kind]
    result: Kind
    body: Block

    def with_body(self, body: Block) -> "Function":
        return replace(self, body=body)


COPY_INTEGERS = "copy_integers"  # the one callee that each back end supplies
LOOPS, JUMPS = ("while", "for"), ("break", "continue", "return")
MOST_PARAMETERS = 9
NEAR_BYTES = 384  # an offset that is cheaper to add in each load than once beforehand
PLAIN = ("+", "-", "*", "<<", ">>", "&", "|", "^")  # which cannot fail, and have no branch
OPPOSITES = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}
_FOLDS: dict[str, Callable[[int, int], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"//": operator.floordiv, "%": operator.mod, "<<": operator.lshift, ">>": operator.rshift},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
}


def wrapped(number: int) -> int:
    return (number + (1 << 31)) % (1 << 32) - (1 << 31)


def folded(name: str, numbers: Iterable[int]) -> int:
    return wrapped(reduce(_FOLDS[name], numbers))


def op(name: str, *args: Expr) -> Expr:
    """An operation, simplified. Constant terms move outwards, where they cost a load nothing."""
    match (name, *args):
        case ("//" | "%", _, 0):
            pass
        case ("<<" | ">>", _, int(count)) if not 0 <= count < 32:
            pass
        case (_, int(a), int(b)) if name in _FOLDS:
            return folded(name, (a, b))
        case ("?", int(condition), a, b):
            return a if condition else b
        case ("and" | "or", int(a), b):
            return op("!=", b if bool(a) == (name == "and") else a, 0)
        case ("+" | "*" | "&" | "|" | "^", int() as a, b):
            return op(name, b, a)
        case ("+" | "-" | "|" | "^" | "<<" | ">>", a, 0) | ("*" | "//", a, 1):
            return a
        case ("*" | "&", _, 0):
            return 0
        case ("-", a, int(b)):
            return op("+", a, op("-", 0, b))
        case ("*" | "//", a, int(b)) if b > 0 and not b & b - 1:
            return op("<<" if name == "*" else ">>", a, b.bit_length() - 1)
        case ("%", a, int(b)) if b > 0 and not b & b - 1:
            return op("&", a, b - 1)
        case ("+", Op("+", (a, int(c))), int(b)):
            return op("+", a, op("+", b, c))
        case ("+", Op("+", (a, int(c))), b) | ("+", a, Op("+", (b, int(c)))) if abs(c) < NEAR_BYTES:
            return op("+", op("+", a, b), c)
        case ("*" | "<<", Op("+", (a, int(c))), int(b)):
            return op("+", op(name, a, b), op(name, c, b))
        case ("<<", Op("<<", (a, int(c))), int(b)) if c >= 0 and b + c < 32:
            return op("<<", a, b + c)
        case ("<<", Op("*", (a, int(c))), int(b)):
            return op("*", a, op("<<", c, b))
        case ("==" | "!=", Op(inner, operands), 0) if inner in OPPOSITES:
            return Op(inner if name == "!=" else OPPOSITES[inner], operands)
    return Op(name, args)


def assign(target: str, value: Expr) -> Statement:
    return Statement("set", (target,), (value,))


def branch(condition: Expr, then: Block, otherwise: Block | None = None) -> Statement:
    return Statement("if", (), (condition,), (then, otherwise or []))


def parts(expressions: Iterable[Expr]) -> Iterator[Expr]:
    """These, and every expression inside them."""
    for expression in expressions:
        yield expression
        if isinstance(expression, Op):
            yield from parts(expression.args)


def variables(expressions: Iterable[Expr]) -> list[str]:
    return [part for part in parts(expressions) if isinstance(part, str)]


def loads(expression: Expr) -> bool:
    return any(isinstance(part, Op) and "load" in part.name for part in parts([expression]))


def is_simple(expression: Expr) -> bool:
    """Whether it costs no more to work out again than to keep."""
    match expression:
        case Op("+", (str(), int(offset))):
            return abs(offset) < NEAR_BYTES
    return not isinstance(expression, Op)


def walk(block: Block, into_loops: bool = True) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks if into_loops or statement.kind not in LOOPS else ():
            yield from walk(inner, into_loops)


def operands(block: Block) -> list[Expr]:
    return [operand for statement in walk(block) for operand in statement.operands]


def size(block: Block) -> int:
    return sum(1 for _ in parts(operands(block)))


def assigned(block: Block) -> set[str]:
    return {target for statement in walk(block) for target in statement.targets}


def contains(block: Block, *kinds: str, into_loops: bool = True) -> bool:
    return any(statement.kind in kinds for statement in walk(block, into_loops))


def leaves(block: Block) -> bool:
    """Whether every path through it ends with a jump."""
    if block and block[-1].kind == "if":
        return all(map(leaves, block[-1].blocks))
    return bool(block) and block[-1].kind in JUMPS


def live_before(block: Block, live: set[str], jumps: Mapping[str, set[str]]) -> set[str]:
    """What may be read before it is assigned. `live` is that after the block, and `jumps` after a
    break or a continue. The block has no `for`."""
    for kind, targets, own, blocks, _ in reversed(block):
        if kind == "while":
            again = live_before(blocks[0], set(), {"break": live})
            live = again if own == (1,) else again | live
        elif kind == "if":
            live = live_before(blocks[0], live, jumps) | live_before(blocks[1], live, jumps)
        else:
            live = jumps.get(kind, set()) if kind in JUMPS else live - {*targets}
        live = live | {*variables(own)}
    return live


def substitute(expression: Expr, values: Mapping[Any, Expr]) -> Expr:
    if expression in values:
        return values[expression]
    if isinstance(expression, Op):
        return op(expression.name, *(substitute(arg, values) for arg in expression.args))
    return expression


def transform(block: Block, change: Callable[[Statement], Block]) -> Block:
    """Replace each statement, innermost first."""
    return [
        new
        for statement in block
        for new in change(
            statement._replace(blocks=tuple(transform(inner, change) for inner in statement.blocks))
        )
    ]


def renamed(block: Block, values: Mapping[Any, Expr]) -> Block:
    """With expressions replaced throughout. A variable that is assigned must become another."""

    def change(statement: Statement) -> Block:
        targets = tuple(str(values.get(target, target)) for target in statement.targets)
        new = tuple(substitute(operand, values) for operand in statement.operands)
        return [statement._replace(targets=targets, operands=new)]

    return transform(block, change)
