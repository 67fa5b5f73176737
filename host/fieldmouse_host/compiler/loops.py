"""Making `for` loops cheaper, and at last turning them into `while` loops."""

from collections.abc import Iterator

from . import ir
from .ir import Block, Expr, Op, Statement, assign, branch, op

MOST_ROUNDS, MOST_UNROLLED = 8, 300  # the second is a size
MOST_SCANNED = 26  # the size of a scan's body
LEAST_SCANNED_BYTES = 16  # of an item. Arrays of smaller ones are too short to repay the code


def _inductions(loop: Statement) -> list[tuple[str, Expr, Expr]]:
    """Each variable's name, start and step."""
    return list(zip(loop.targets, loop.operands[1::2], loop.operands[2::2], strict=True))


def _is_straight(body: Block) -> bool:
    return not ir.contains(body, *ir.LOOPS, "call", "break", "continue")


def _copies(loop: Statement, count: int) -> Block:
    """Of its body, each a step further on."""
    body = []
    for done in range(count):
        moved = {name: op("+", name, op("*", step, done)) for name, _, step in _inductions(loop)}
        body += ir.renamed(loop.blocks[0], moved)
    return body


def unrolled(loop: Statement) -> Block | None:
    rounds, body = loop.operands[0], loop.blocks[0]
    if not isinstance(rounds, int) or rounds > MOST_ROUNDS:
        return None
    if rounds * ir.size(body) > MOST_UNROLLED or not _is_straight(body):
        return None
    return [*(assign(name, start) for name, start, _ in _inductions(loop)), *_copies(loop, rounds)]


def hoisted(loop: Statement, numbers: Iterator[int]) -> Block:
    """Work out before it what does not change in it, unless that needs a load or a division."""
    changing, names = ir.assigned([loop]), dict[Expr, str]()

    def search(expression: Expr) -> None:
        if isinstance(expression, Op) and expression not in names:
            parts = list(ir.parts([expression]))
            plain = all(part.name in ir.PLAIN for part in parts if isinstance(part, Op))
            if plain and not ir.is_simple(expression) and not changing & {*ir.variables(parts)}:
                names[expression] = f"$hoisted{next(numbers)}"
            else:
                for inner in expression.args:
                    search(inner)

    for operand in ir.operands(loop.blocks[0]):
        search(operand)
    before = [assign(name, expression) for expression, name in names.items()]
    return [*before, loop._replace(blocks=(ir.renamed(loop.blocks[0], names),))]


def _group_shift(loop: Statement) -> int:
    """A scan, which mostly finds nothing, would spend half its time on counting, so it is done in
    fours. A weighted sum of bytes would spend nearly as much, so it is done in eights."""
    body, steps = loop.blocks[0], loop.operands[2::2]
    if ir.size(body) > MOST_SCANNED or not _is_straight(body):
        return 0
    kinds = [one.kind for one in body]
    if kinds == ["if"] and any(isinstance(n, int) and n >= LEAST_SCANNED_BYTES for n in steps):
        return 2
    names = {part.name for part in ir.parts(ir.operands(body)) if isinstance(part, Op)}
    return 3 if kinds == ["set"] and {"*", "load8"} <= names else 0


def in_groups(loop: Statement, numbers: Iterator[int]) -> Block:
    """Several rounds at a time where that pays, and then the rest."""
    if not (shift := _group_shift(loop)):
        return [loop]
    before = [assign(rounds := f"$rounds{next(numbers)}", loop.operands[0])]
    groups: list[Expr] = [op(">>", rounds, shift)]
    rest: list[Expr] = [op("&", rounds, (1 << shift) - 1)]
    for _, start, step in _inductions(loop):
        before.append(assign(first := f"$first{next(numbers)}", start))
        groups += first, op("<<", step, shift)
        rest += op("+", first, op("*", groups[0], groups[-1])), step
    main = loop._replace(operands=tuple(groups), blocks=(_copies(loop, 1 << shift),))
    return [*before, branch(op(">", rounds, 0), [main, loop._replace(operands=tuple(rest))])]


def _before_each_continue(block: Block, steps: Block) -> Block:
    result = []
    for statement in block:
        if statement.kind == "if":
            arms = tuple(_before_each_continue(arm, steps) for arm in statement.blocks)
            statement = statement._replace(blocks=arms)
        result += [*steps, statement] if statement.kind == "continue" else [statement]
    return result


def as_while(loop: Statement, numbers: Iterator[int]) -> Block:
    """It runs until one of its variables reaches its end. Those that nothing reads are dropped."""
    rounds, body = loop.operands[0], loop.blocks[0]
    read = ir.variables(ir.operands(body))
    used = [one for one in _inductions(loop) if one[0] in read]
    end = f"$end{next(numbers)}"
    if not used:
        steps = [assign(end, op("-", end, 1))]
        return [assign(end, rounds), Statement("while", (), (op(">", end, 0),), ([*steps, *body],))]
    steps = [assign(name, op("+", name, step)) for name, _, step in used]
    first = [assign(end, rounds), *(assign(name, start) for name, start, _ in used)]
    body = [*_before_each_continue(body, steps), *steps]
    counter, start, step = used[-1]
    if isinstance(start, int) and step == 1:  # it is no address, so it can be compared
        repeat = Statement("while", (), (op("<", counter, end),), (body,))
        return [*first, assign(end, op("+", end, start)), repeat]
    repeat = Statement("while", (), (op("!=", counter, end),), (body,))
    return [
        *first,
        branch(op(">", end, 0), [assign(end, op("+", counter, op("*", end, step))), repeat]),
    ]
