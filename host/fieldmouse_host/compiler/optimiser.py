"""What both back ends want done first. LLVM goes further, but viper optimises nothing."""

from collections import Counter
from collections.abc import Collection
from itertools import count

from . import branches, ir, loops
from .ir import Block, Expr, Function, Statement, assign

SMALL = 30  # the size of a function that is hardly longer than a call
MOST_GROWTH = 160  # in size, from inlining a function that is called in a loop
MOST_LOCALS = 180  # viper's Thumb code can reach about 250
# The sizes that take as much of viper's code as a function's frame, a call, and each argument.
FRAME, CALL, ARGUMENT = 20, 10, 4


def _returning_last(block: Block) -> Block | None:
    """With whatever follows an arm that returns moved into the other arm, if that is enough."""
    for at, statement in enumerate(block):
        if statement.kind == "if" and ir.contains([statement], "return"):
            rest = block[at + 1 :]
            if rest and not any(map(ir.leaves, statement.blocks)):
                return None
            then, otherwise = (
                _returning_last(arm if ir.leaves(arm) else arm + rest) for arm in statement.blocks
            )
            if then is None or otherwise is None:
                return None
            return [*block[:at], statement._replace(blocks=(then, otherwise))]
    return block


def _inlined_body(call: Statement, callee: Function) -> Block:
    """The callee's locals take its name, so all its copies share them."""
    own = {*callee.parameters, *ir.assigned(callee.body)}
    names = {name: name if ":" in name else f"{call.callee}:{name}" for name in own}
    body = ir.renamed(callee.body, names)
    # Where it must, a return from the middle becomes a break, out of a loop that runs once.
    early = (nested := _returning_last(body)) is None
    body = body if nested is None else nested

    def leave(statement: Statement) -> Block:
        if statement.kind != "return":
            return [statement]
        return [*map(assign, call.targets, statement.operands), *[Statement("break")] * early]

    body = ir.transform(body, leave)
    if early:
        body = [Statement("while", (), (1,), ([*body, Statement("break")],))]
    return [*map(assign, (names[name] for name in callee.parameters), call.operands), *body]


def _inline(
    function: Function, callees: dict[str, Function], uses: Counter[str], compact: bool
) -> Block:
    """Small functions, those with one caller, and short ones that are called in a loop. For
    `compact` code, just those whose copies are shorter than their calls."""
    own = ir.assigned(function.body)

    def expansion(statement: Statement, repeated: bool) -> Block | None:
        if not (callee := callees.get(statement.callee)):
            return None
        size = ir.size(callee.body)
        growth = size * (uses[statement.callee] - 1)
        if compact:
            passing = ARGUMENT * len(callee.parameters)
            pays = growth <= FRAME + passing + uses[statement.callee] * (CALL + passing)
        else:
            pays = size <= SMALL or growth <= (MOST_GROWTH if repeated else 0)
        inner_loops = [one for one in ir.walk(callee.body) if one.kind in ir.LOOPS]
        if not pays or ir.contains(inner_loops, "return"):
            return None
        body = _inlined_body(statement, callee)
        return body if len(own | ir.assigned(body)) <= MOST_LOCALS else None

    def expanded(block: Block, repeated: bool) -> Block:
        result = []
        for statement in block:
            if (body := expansion(statement, repeated)) is not None:
                own.update(ir.assigned(body))
                result += expanded(body, repeated) if repeated else body
            else:
                again = repeated or statement.kind in ir.LOOPS
                blocks = tuple(expanded(inner, again) for inner in statement.blocks)
                result.append(statement._replace(blocks=blocks))
        return result

    return expanded(function.body, False)


def _propagate(block: Block, known: dict[str, Expr], unroll: bool) -> Block:
    """Replace variables that hold a constant, or another plus a constant.

    Short loops are unrolled if `unroll` is set, and always inside another loop.
    """

    def forget(names: Collection[str]) -> None:
        for name, value in list(known.items()):
            if name in names or any(other in names for other in ir.variables([value])):
                del known[name]

    result: Block = []
    for statement in block:
        if statement.kind == "while":
            forget(ir.assigned([statement]))
        operands = tuple(ir.substitute(operand, known) for operand in statement.operands)
        statement = statement._replace(operands=operands)
        if statement.kind == "if" and isinstance(operands[0], int):
            result += _propagate(statement.blocks[not operands[0]], known, unroll)
        elif unroll and statement.kind == "for" and (body := loops.unrolled(statement)) is not None:
            result += _propagate(body, known, unroll)
        else:
            if statement.kind == "for":
                forget(ir.assigned([statement]))
            inside = unroll or statement.kind == "for"
            blocks = tuple(_propagate(inner, dict(known), inside) for inner in statement.blocks)
            result.append(statement._replace(blocks=blocks))
            forget(ir.assigned([statement]))
            if statement.kind == "set" and ir.is_simple(operands[0]):
                (target,) = statement.targets
                known |= {} if target in ir.variables(operands) else {target: operands[0]}
        if result and result[-1].kind in ir.JUMPS:
            break
    return result


def _prune(block: Block, live: set[str], jumps: dict[str, set[str]]) -> tuple[Block, set[str]]:
    """Drop what is assigned and never read, and write in what only the next statement reads once.

    `live` is what is read after the block, and `jumps` after a break or a continue. Returns the
    block, and what is read from its start.
    """
    result: Block = []  # backwards
    later: set[str] = set()  # what is read after the operands of the statement that follows
    for statement in reversed(block):
        kind, targets, operands = statement[:3]
        if kind == "set" and (targets[0] not in live or targets == operands):
            continue
        following = result[-1].operands if result else ()
        if (
            kind == "set"
            and targets[0] not in later
            and ir.variables(following).count(targets[0]) == 1
        ):
            new = tuple(ir.substitute(operand, {targets[0]: operands[0]}) for operand in following)
            result[-1], live = result[-1]._replace(operands=new), later | {*ir.variables(new)}
            continue
        if kind in ir.LOOPS:
            statement, later = _prune_loop(statement, live)
        elif kind == "if":
            arms, reads = zip(*(_prune(arm, live, jumps) for arm in statement.blocks), strict=True)
            statement, later = statement._replace(blocks=arms), reads[0] | reads[1]
        else:
            later = jumps.get(kind, set()) if kind in ir.JUMPS else live - {*targets}
        result.append(statement)
        live = later | {*ir.variables(operands)}
    return result[::-1], live


def _prune_loop(loop: Statement, live: set[str]) -> tuple[Statement, set[str]]:
    again = live | {*ir.variables(loop.operands if loop.kind == "while" else ())}
    while True:
        body, needed = _prune(loop.blocks[0], again, {"break": live, "continue": again})
        if needed <= again:
            return loop._replace(blocks=(body,)), again - {*loop.targets}
        again = again | needed


def pruned(body: Block) -> Block:
    return _prune(body, set(), {})[0]


def _tidy(body: Block, for_llvm: bool) -> Block:
    """Viper's code is three times as long, so it is unrolled only where that pays most."""
    body = pruned(_propagate(body, {}, unroll=for_llvm))
    return body if for_llvm else pruned(branches.threaded(body))


def _without_for(block: Block, for_llvm: bool) -> Block:
    numbers = count()
    # Viper's code is too long to repeat a scan's.
    for change in (loops.hoisted, *[loops.in_groups] * for_llvm, loops.as_while):
        block = ir.transform(
            block, lambda one, to=change: to(one, numbers) if one.kind == "for" else [one]
        )
    return _tidy(block, for_llvm)


def optimised(
    functions: dict[str, Function], entries: Collection[str], for_llvm: bool, compact: bool
) -> dict[str, Function]:
    """Those that are still called, with no `for` left. Each must come after its callees."""
    uses = Counter([*entries, *(one.callee for f in functions.values() for one in ir.walk(f.body))])
    done: dict[str, Function] = {}
    inlinable: dict[str, Function] = {}
    for name, function in functions.items():
        tidied = function.with_body(_tidy(function.body, for_llvm))
        body = _inline(tidied, inlinable, uses, compact)
        body = _tidy(_tidy(body, for_llvm), for_llvm)  # twice, for a loop round a loop
        done[name] = function.with_body(body)
        # In machine code a call is cheap, and leaves a loop all the registers to itself.
        if not (for_llvm and ir.contains(done[name].body, "for")):
            inlinable[name] = done[name]

    wanted = set(entries)
    for name in reversed(done):
        wanted |= {one.callee for one in ir.walk(done[name].body) if name in wanted}
    kept = {name: function for name, function in done.items() if name in wanted}
    return {name: one.with_body(_without_for(one.body, for_llvm)) for name, one in kept.items()}
