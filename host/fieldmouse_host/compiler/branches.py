"""Making branches shorter, which LLVM does for itself and viper does not."""

from collections.abc import Iterator
from itertools import count

from . import ir
from .expressions import magnitude_of
from .ir import Block, Expr, Op, Statement, assign, branch, op

MOST_COPIED = 4  # in statements and size together


def _truth(condition: Expr) -> Expr:
    """The same, where it only matters whether it is 0."""
    match condition:
        case Op("?", (test, int(yes), no)):
            return _truth(op("or", test, no) if yes else op("and", op("==", test, 0), no))
        case Op("?", (test, yes, int(no))):
            return _truth(op("or", op("==", test, 0), yes) if no else op("and", test, yes))
        case Op("and" | "or" as name, (left, right)):
            return op(name, _truth(left), _truth(right))
        case Op("==" | "!=" as name, (left, 0)):
            return op(name, _truth(left), 0)
    return condition


def _merged(statement: Statement) -> Block:
    """What both arms end with comes after them, and a choice of values becomes an expression."""
    if statement.kind != "if":
        return [statement]
    condition = _truth(statement.operands[0])
    match statement.blocks:
        case [], []:
            return []
        case [*then, last], [*otherwise, same] if last == same:
            return [*_merged(branch(condition, then, otherwise)), last]
        case [Statement("set", (target,), (yes,))], [Statement("set", (same,), (no,))] if (
            target == same
        ):
            return [assign(target, op("?", condition, yes, no))]
        case [], otherwise:
            return _merged(branch(op("==", condition, 0), otherwise))
        case [Statement("if", _, (inner,), (then, []))], []:
            return [branch(op("and", condition, inner), then)]
    return [statement._replace(operands=(condition,))]


def _followed(block: Block, test: Statement, copies: list[Block]) -> Block:
    """With the `if` at each of its ends. `copies` gets what is added at each."""
    if ir.leaves(block):
        return block
    match block[-1:]:
        case [Statement("if", blocks=arms) as last]:
            return [
                *block[:-1],
                last._replace(blocks=tuple(_followed(arm, test, copies) for arm in arms)),
            ]
        case [Statement("set", (name,), (int(number),))] if isinstance(
            outcome := ir.substitute(test.operands[0], {name: number}), int
        ):
            copies.append(test.blocks[not outcome])
            return [*block, *copies[-1]]
    copies.append([test])
    return [*block, test]


def _bulk(block: Block) -> int:
    return ir.size(block) + sum(1 for _ in ir.walk(block))


def threaded(block: Block) -> Block:
    """An arm that settles the outcome of the next `if` goes straight to it."""
    result: Block = []
    for statement in block:
        for one in _merged(statement._replace(blocks=tuple(map(threaded, statement.blocks)))):
            if one.kind == "if" and result and result[-1].kind == "if":
                copies: list[Block] = []
                joined = _followed(result[-1:], one, copies)
                settled = any(copy != [one] for copy in copies)
                if settled and sum(map(_bulk, copies)) <= _bulk([one]) + MOST_COPIED:
                    result[-1:] = joined
                    continue
            result.append(one)
    return result


def _outcomes(expression: Expr) -> list[Expr]:
    if isinstance(expression, Op) and expression.name == "?":
        return _outcomes(expression.args[1]) + _outcomes(expression.args[2])
    return [expression]


def _arms(target: str, value: Expr, names: Iterator[str]) -> Block:
    match value:
        case Op("?", (condition, yes, no)):
            before: Block = []
            condition = _extracted(_truth(condition), before, names)
            then, otherwise = (_arms(target, one, names) for one in (yes, no))
            if not then:
                return [*before, branch(op("==", condition, 0), otherwise)]
            return [*before, branch(condition, then, otherwise)]
    return [] if value == target else _without_choices(assign(target, value), names)


def _chosen(target: str, choice: Op, names: Iterator[str]) -> Block:
    """The target starts as one of the outcomes, and is tested in that one's place."""
    read, outcomes = ir.variables([choice]), _outcomes(choice)
    if target in read:
        return _arms(target, choice, names)
    tested = [*ir.parts([choice])]
    if firsts := [
        one
        for one in outcomes
        if not isinstance(one, int) and tested.count(one) > 1 and ir.is_simple(one)
    ]:
        first = max(firsts, key=tested.count)
        return [
            assign(target, first),
            *_arms(target, ir.substitute(choice, {first: target}), names),
        ]
    condition, yes, no = choice.args
    if not isinstance(no, Op):
        return [assign(target, no), *_arms(target, Op("?", (condition, yes, target)), names)]
    if not isinstance(yes, Op):
        return [assign(target, yes), *_arms(target, Op("?", (condition, target, no)), names)]
    return _arms(target, choice, names)


def _extracted(expression: Expr, before: Block, names: Iterator[str]) -> Expr:
    """Less the choices that are sure to be worked out, which go into `before`."""
    match expression:
        case Op("?", _) if not isinstance(magnitude_of(expression), str):
            before += _chosen(name := next(names), expression, names)
            return name
        case Op("?", _):
            return expression
        case Op("and" | "or" as name, (left, right)):
            return Op(name, (_extracted(left, before, names), right))
        case Op(name, args):
            return Op(name, tuple(_extracted(arg, before, names) for arg in args))
    return expression


def _without_choices(statement: Statement, names: Iterator[str]) -> Block:
    match statement:
        case Statement("set", (target,), (Op("?") as choice,)) if not isinstance(
            magnitude_of(choice), str
        ):
            return _chosen(target, choice, names)
        case Statement("set", (target,), (Op("and" | "or") as condition,)):
            return _chosen(target, Op("?", (condition, 1, 0)), names)
        case Statement("while"):
            return [statement]
    before: Block = []
    operands = tuple(_extracted(operand, before, names) for operand in statement.operands)
    return [*before, statement._replace(operands=operands)]


def without_choices(block: Block) -> Block:
    """Viper passes the value of `a if c else b` through its stack, which an `if` avoids."""
    return ir.transform(block, lambda one: _without_choices(one, (f"$choice{n}" for n in count())))
