"""Putting viper functions' bodies in place of their calls, each of which costs a board some 500
instructions. The source can then stay in small functions.
"""

import ast
import pickle
from collections import Counter
from collections.abc import Iterator
from itertools import count

CASTS = ("int", "ptr8", "ptr32")
SMALL_NODES = 45  # a body this small is hardly longer than a call
MOST_LOCALS = 200  # Thumb code can reach about 250
ONCE = "runs_once"

Functions = dict[str, ast.FunctionDef]


def _is_loop(node: ast.AST) -> bool:
    """Other than one that is there only to be left, where a callee returned."""
    return isinstance(node, ast.For | ast.While) and ONCE not in vars(node)


def _callee(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _kind(annotation: ast.expr | None) -> str:
    return annotation.id if isinstance(annotation, ast.Name) else "object"


def _is_plain(node: ast.expr) -> bool:
    """A name or a number, which costs no more to use again than a copy of it would."""
    match node:
        case ast.Name() | ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
            return True
    return _callee(node) == "int" and isinstance(node, ast.Call) and _is_plain(node.args[0])


def _cast(kind: str, value: ast.expr) -> ast.expr:
    if kind not in CASTS or isinstance(value, ast.Constant):
        return value
    return ast.Call(ast.Name(kind, ast.Load()), [value], [])


def _assign(name: str, kind: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], _cast(kind, value), lineno=0)


def _certain(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of an expression that are always evaluated, innermost first."""
    match node:
        case ast.IfExp(test=first) | ast.BoolOp(values=[first, *_]):
            parts = [first]
        case ast.Compare():
            parts = [node.left, node.comparators[0]]
        case _:
            parts = ast.iter_child_nodes(node)
    for part in parts:
        yield from _certain(part)
    yield node


class Facts:
    """What there is to know of a function's body."""

    def __init__(self, function: ast.FunctionDef | ast.Lambda) -> None:
        nodes = list(ast.walk(function))
        targets = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
        assigned = [node.id for node in targets if isinstance(node, ast.Name)]
        bound = Counter(assigned + [node.arg for node in nodes if isinstance(node, ast.arg)])
        self.assigned, self.locals = set(assigned), set(bound)
        self.fixed = {name for name, times in bound.items() if times == 1}
        self.stores = any(isinstance(node, ast.Subscript) for node in targets)
        self.calls = [name for name in map(_callee, nodes) if name not in ("", "range", *CASTS)]
        self.small = sum(isinstance(node, ast.expr) for node in nodes) <= SMALL_NODES
        self.loops = list(filter(_is_loop, nodes))
        self.returns = sum(isinstance(node, ast.Return) for node in nodes)


class _Swap(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


class _Body(ast.NodeTransformer):
    """Replaces a callee's locals, and turns each return into a `break`."""

    def __init__(self, names: dict[str, ast.expr], result: str, kind: str) -> None:
        self._names, self._result, self._kind = names, result, kind

    def visit_Name(self, node: ast.Name) -> ast.expr:
        new = self._names.get(node.id, node)
        return ast.Name(new.id, node.ctx) if isinstance(new, ast.Name) else new

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if self._kind != "int" or not node.value:
            return [ast.Break()]
        return [_assign(self._result, "int", self.visit(node.value)), ast.Break()]


class _Inliner:
    def __init__(self, functions: Functions, entries: set[str]) -> None:
        self._functions = functions
        self.facts = {name: Facts(function) for name, function in functions.items()}
        self._uses = Counter([*entries, *(name for f in self.facts.values() for name in f.calls)])
        self._expanded: set[str] = set()
        self._numbers = count()
        self._room = 0

    def expand(self, name: str) -> None:
        """The calls in a function, after those in its callees."""
        if name in self._functions and name not in self._expanded:
            self._expanded.add(name)
            for callee in self.facts[name].calls:
                self.expand(callee)
            function = self._functions[name]
            self._room = MOST_LOCALS - len(self.facts[name].locals)
            if self.facts[name].calls:
                function.body = self._block(function.body, repeated=False)
                self.facts[name] = Facts(function)

    def _changes_memory(self, name: str) -> bool:
        facts = self.facts.get(name)
        return not facts or facts.stores or any(map(self._changes_memory, facts.calls))

    def _suits(self, name: str, repeated: bool) -> bool:
        if not (facts := self.facts.get(name)):
            return False
        # A loop over a pointer wants the registers that only a function's own arguments get.
        if facts.loops and _kind(self._functions[name].args.args[0].annotation) != "object":
            return False
        if any(isinstance(node, ast.Return) for loop in facts.loops for node in ast.walk(loop)):
            return False
        worthwhile = facts.small or self._uses[name] == 1 or (repeated and not facts.loops)
        return worthwhile and len(facts.locals) < self._room

    def _movable(self, expression: ast.expr) -> list[ast.Call]:
        """The calls that can be made ahead of an expression without changing what it gives."""
        whole = expression
        while isinstance(whole, ast.Call) and _callee(whole) in CASTS:
            whole = whole.args[0]
        calls = [node for node in ast.walk(expression) if _callee(node) not in ("", *CASTS)]
        if not calls or any(self._changes_memory(_callee(c)) for c in calls if c is not whole):
            return []
        return [node for node in _certain(expression) if isinstance(node, ast.Call)]

    def _block(self, statements: list[ast.stmt], repeated: bool) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for statement in statements:
            match statement:
                case ast.If(test=value) | ast.Assign(value=value) | ast.Expr(value=value):
                    calls = self._movable(value)
                case ast.AugAssign(ast.Name(), _, value) | ast.Return(ast.expr() as value):
                    calls = self._movable(value)
                case _:
                    calls = []
            for call in calls:
                if self._suits(_callee(call), repeated):
                    name = f"result_{next(self._numbers)}"
                    body = self._expansion(call, name)
                    result += self._block(body, repeated) if repeated else body
                    _Swap(call, ast.Name(name, ast.Load())).visit(statement)
            if isinstance(statement, ast.If | ast.For | ast.While):
                statement.body = self._block(statement.body, repeated or _is_loop(statement))
                statement.orelse = self._block(statement.orelse, repeated)
            if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name)):
                result.append(statement)
        return result

    def _expansion(self, call: ast.Call, result: str) -> list[ast.stmt]:
        function, facts = self._functions[_callee(call)], self.facts[_callee(call)]
        names: dict[str, ast.expr] = {
            name: ast.Name(f"{name}_in_{result}") for name in facts.locals
        }
        setup = []
        for parameter, argument in zip(function.args.args, call.args, strict=True):
            kind, name = _kind(parameter.annotation), parameter.arg
            if name not in facts.assigned and kind in ("int", "object") and _is_plain(argument):
                names[name] = _cast(kind, argument)
            else:
                setup.append(_assign(f"{name}_in_{result}", kind, argument))
        self._room -= len(facts.assigned) + len(setup) + 1
        copy = ast.Module(pickle.loads(pickle.dumps(function.body)), [])  # quicker than deepcopy
        body = _Body(names, result, _kind(function.returns)).visit(copy).body
        ends_so = isinstance(function.body[-1], ast.Return)
        body = body[:-1] if ends_so else body
        if facts.returns > ends_so:
            body = [ast.While(ast.Constant(True), [*body, ast.Break()], [])]
            vars(body[0])[ONCE] = True
        return setup + body


def _share_casts(block: list[ast.stmt], known: dict[str, str], fixed: set[str]) -> None:
    """Reuse a pointer to a buffer, where neither name can have changed. A cast is a call too."""
    for statement in block:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("ptr32"), [ast.Name(buffer)])):
                if buffer in known:
                    statement.value = ast.Name(known[buffer], ast.Load())
                elif {name, buffer} <= fixed:
                    known[buffer] = name
            case ast.If() | ast.For() | ast.While():
                _share_casts(statement.body, dict(known), fixed)
                _share_casts(statement.orelse, dict(known), fixed)


def inlined(functions: Functions, entries: set[str]) -> Functions:
    """What is left to call, given the functions that are called from outside.

    They are changed in place. None may be recursive, or return an object other than None.
    """
    inliner = _Inliner(functions, entries)
    wanted = sorted(entries)
    for name in wanted:
        inliner.expand(name)
        _share_casts(functions[name].body, {}, inliner.facts[name].fixed)
        wanted += sorted((functions.keys() & inliner.facts[name].calls) - set(wanted))
    return {name: functions[name] for name in wanted}
