"""Register allocation for viper, which keeps a function's first two variables in registers.

Every variable has a home on the stack, and a register holds one of them at a time. Dynamic
programming finds which one that should be at each statement, for one register and then the other.
"""

from collections import Counter
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from . import ir
from .expressions import JUMP, REGISTERS, SLOT, size
from .ir import Block, Statement, assign

MOST_CANDIDATES = 2  # for the register, at the start of a loop or a branch
# What a move counts as, in bytes. Unless the first register is slow to change, it leaves the second
# nothing but the variables that it dropped.
MOVE_COSTS = (6, SLOT)


class Weights(NamedTuple):
    """How much more a byte counts inside each of these."""

    loop: float
    branch: float


FOR_SPEED, FOR_SIZE = Weights(8, 0.5), Weights(2, 1)

# The variable in the register, and whether it has changed since its home was written.
Held = tuple[str, bool]
NOTHING, UNREACHED = ("", False), ("", True)
# A cost, and then statements and other plans in their order. See `_code`.
Plan = tuple[Any, ...]
Plans = dict[Held, Plan]  # the cheapest that ends with each
_cost = itemgetter(0)


@dataclass
class _Node:
    """A statement, with the variables that are live before it and after it."""

    statement: Statement
    weight: float
    before: set[str]
    after: set[str]
    blocks: list[list["_Node"]]
    reads: set[str]  # in its own operands
    candidates: list[str]
    jumps: bool  # whether it may break or continue
    forms: dict[tuple[str, bool], Plan] = field(default_factory=dict)
    plans: dict[tuple[Held, Held], Plans] = field(default_factory=dict)


def _code(plan: Any) -> Block:
    """A statement in a plan has plans in place of its blocks."""
    block, waiting = Block(), [plan]
    while waiting:
        if isinstance(part := waiting.pop(), Statement):
            block.append(part._replace(blocks=tuple(map(_code, part.blocks))))
        else:
            waiting += part[:0:-1]
    return block


def _repeats(loop: Statement) -> bool:
    """Some loops are there only to be left."""
    return not (loop.operands == (1,) and ir.leaves(loop.blocks[0]))


class _Allocation:
    """Of one register. The `barred` variables cannot be in it."""

    def __init__(self, register: str, move_cost: int, weights: Weights, barred: set[str]) -> None:
        self.register, self.move_cost = register, move_cost
        self.weights, self.barred = weights, {*barred, *REGISTERS}

    def inner_weight(self, statement: Statement, weight: float) -> float:
        if statement.kind == "while":
            return weight * (self.weights.loop if _repeats(statement) else 1)
        return weight * self.weights.branch

    def nodes(
        self, block: Block, live: set[str], jumps: dict[str, set[str]], weight: float
    ) -> list[_Node]:
        nodes = []
        for one in reversed(block):
            before = ir.live_before([one], live, jumps)
            ends = (
                (before, {"break": live, "continue": before})
                if one.kind == "while"
                else (live, jumps)
            )
            blocks = [
                self.nodes(inner, *ends, self.inner_weight(one, weight)) for inner in one.blocks
            ]
            candidates = [name for name in ir.variables(one.operands) if name not in self.barred]
            reads = {*candidates}
            if blocks:
                uses, usable = Counter(ir.variables(ir.operands([one]))), before - self.barred
                candidates += [name for name, _ in uses.most_common() if name in usable][
                    :MOST_CANDIDATES
                ]
            leaves = ir.contains([one], "break", "continue", into_loops=False)
            nodes.append(
                _Node(
                    one, weight, before, live, blocks, reads, [*dict.fromkeys(candidates)], leaves
                )
            )
            live = before
        return nodes[::-1]

    def moved(self, plan: Plan, old: Held, new: Held, live: set[str], weight: float) -> Plan:
        if old not in (new, UNREACHED):
            cost = self.move_cost * weight
            if old[1] and old[0] in live:
                plan = plan[0] + cost, plan, assign(old[0], self.register)
            if new[0] != old[0] and new[0] in live:
                plan = plan[0] + cost, plan, assign(self.register, new[0])
        return plan

    def reach(self, plans: Plans, new: Held, live: set[str], weight: float) -> Plan:
        return min(
            [self.moved(plan, old, new, live, weight) for old, plan in plans.items()], key=_cost
        )

    def block(self, nodes: list[_Node], held: Held, at_head: Held) -> Plans:
        """`at_head` is what the innermost loop starts each round with, and ends with."""
        plans: Plans = {held: (0,)}
        for node in nodes:
            if UNREACHED in plans:
                break
            wanted = [(name, False) for name in node.candidates] + [NOTHING] * bool(node.blocks)
            starts = plans | {
                new: self.reach(plans, new, node.before, node.weight) for new in wanted
            }
            plans = {}
            for old, plan in starts.items():
                for new, step in self.statement(
                    node, old, at_head if node.jumps else NOTHING
                ).items():
                    end = new if new[0] in node.after or new == UNREACHED else NOTHING
                    if end not in plans or plan[0] + step[0] < plans[end][0]:
                        plans[end] = plan[0] + step[0], plan, step
            # A store and a load turn the best into any other.
            limit = min(map(_cost, plans.values())) + 2 * self.move_cost * node.weight
            plans = {new: plan for new, plan in plans.items() if plan[0] < limit}
        return plans

    def form(self, node: _Node, name: str, writes: bool = False) -> Plan:
        """The statement alone, if it reads this variable from the register, and `writes` that."""
        key = name if name in node.reads else "", writes
        if key not in node.forms:
            own = node.statement
            if writes:
                own = self.form(node, name)[1]._replace(targets=(self.register,))
            elif key[0]:
                operands = (ir.substitute(one, {name: self.register}) for one in own.operands)
                own = own._replace(operands=tuple(operands))
            weight = self.inner_weight(own, node.weight) if own.kind == "while" else node.weight
            node.forms[key] = size(own) * weight, own
        return node.forms[key]

    def statement(self, node: _Node, held: Held, at_head: Held) -> Plans:
        if not node.blocks:
            return self.simple(node, held, at_head)
        if (held, at_head) not in node.plans:
            is_loop = node.statement.kind == "while"
            node.plans[held, at_head] = (
                self.loop(node, held) if is_loop else self.branch(node, held, at_head)
            )
        return node.plans[held, at_head]

    def simple(self, node: _Node, held: Held, at_head: Held) -> Plans:
        kind, targets = node.statement[:2]
        plan = self.form(node, held[0])
        if kind == "return":
            return {UNREACHED: plan}
        if kind in ir.JUMPS:
            moves = self.moved((0,), held, at_head, node.before, node.weight)
            return {UNREACHED: (moves[0], moves, plan)}
        plans = {NOTHING if held[0] in targets else held: plan}
        if targets and targets[0] not in self.barred:
            new, plan = (targets[0], True), self.form(node, held[0], writes=True)
            if held[0] not in targets:
                kept = self.moved((0,), held, NOTHING, node.after, node.weight)
                plan = kept[0] + plan[0], kept, plan
            plans[new] = plan
        return plans

    def branch(self, node: _Node, held: Held, at_head: Held) -> Plans:
        cost, own = self.form(node, held[0])
        arms = [self.block(arm, held, at_head) for arm in node.blocks]
        endings = [new for arm in arms for new in arm if new != UNREACHED] or [UNREACHED]
        plans, weight = {}, self.inner_weight(own, node.weight)
        for new in dict.fromkeys(endings):
            then, otherwise = (self.reach(arm, new, node.after, weight) for arm in arms)
            jump = JUMP * weight if otherwise[1:] and UNREACHED not in arms[0] else 0
            plans[new] = (
                cost + then[0] + jump + otherwise[0],
                own._replace(blocks=(then, otherwise)),
            )
        return plans

    def loop(self, node: _Node, held: Held) -> Plans:
        cost, own = self.form(node, held[0])
        held = held[0], held[1] or held[0] in ir.assigned([node.statement])
        rounds = self.block(node.blocks[0], held, held)
        body = self.reach(rounds, held, node.before, self.inner_weight(own, node.weight))
        return {held: (cost + body[0], own._replace(blocks=(body,)))}


def allocated(body: Block, registers: dict[str, str], objects: set[str], weights: Weights) -> Block:
    """`registers` has the variable that arrives in each, or else an empty name."""
    for (register, first), move_cost in zip(registers.items(), MOVE_COSTS, strict=False):
        allocation = _Allocation(register, move_cost, weights, objects)
        nodes = allocation.nodes(body, set(), {}, 1)
        plans = allocation.block(nodes, (first, bool(first)), NOTHING)
        body = _code(min(plans.values(), key=_cost))
    return ir.transform(
        body, lambda one: [one] * (one.kind != "set" or one.targets != one.operands)
    )
