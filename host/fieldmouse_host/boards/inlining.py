"""Putting viper functions' bodies in place of their calls, each of which costs a board some 500
instructions. The source can then stay in small functions.
"""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from itertools import count

CASTS = ("int", "ptr8", "ptr32")
SMALL_NODES = 45  # a body this small is hardly longer than a call
MOST_LOCALS = 200  # Thumb code can reach about 250

Functions = dict[str, ast.FunctionDef]


def _within(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(inner, kinds) for inner in ast.walk(node))


def _is_loop(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While) and not getattr(node, "once", False)


def _callee(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _assigned(function: ast.AST) -> set[str]:
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def local_names(function: ast.AST) -> set[str]:
    arguments = (node.arg for node in ast.walk(function) if isinstance(node, ast.arg))
    return _assigned(function) | set(arguments)


def _kind(annotation: ast.expr | None) -> str:
    return annotation.id if isinstance(annotation, ast.Name) else "object"


def _assign(name: str, kind: str, value: ast.expr) -> ast.stmt:
    cast = ast.Call(ast.Name(kind, ast.Load()), [value], []) if kind in CASTS else value
    return ast.Assign([ast.Name(name, ast.Store())], cast, lineno=0)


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


class _Swap(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


class _Body(ast.NodeTransformer):
    """Renames a callee's locals, and turns each return into leaving a loop that runs once."""

    def __init__(self, names: dict[str, str], result: str, kind: str) -> None:
        self._names, self._result, self._kind = names, result, kind

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return ast.Name(self._names.get(node.id, node.id), node.ctx)

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if self._kind != "int" or not node.value:
            return [ast.Break()]
        return [_assign(self._result, "int", self.visit(node.value)), ast.Break()]


class _Inliner:
    def __init__(self, functions: Functions, entries: set[str]) -> None:
        self._functions = functions
        self._uses = Counter(_callee(node) for one in functions.values() for node in ast.walk(one))
        self._uses.update(entries)
        self._numbers = count()
        self._room = 0
        self.reached: Functions = {}

    def reach(self, name: str) -> None:
        """Expand the calls in a function, after those in its callees."""
        if name in self._functions and name not in self.reached:
            function = self.reached[name] = self._functions[name]
            for node in ast.walk(function):
                self.reach(_callee(node))
            self._room = MOST_LOCALS - len(local_names(function))
            function.body = self._block(function.body)

    def _changes_memory(self, name: str) -> bool:
        if name not in self._functions:
            return name not in ("", "range", *CASTS)
        return any(
            (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
            or self._changes_memory(_callee(node))
            for node in ast.walk(self._functions[name])
        )

    def _suits(self, name: str, repeated: bool) -> bool:
        if not (function := self._functions.get(name)):
            return False
        loops = [node for node in ast.walk(function) if _is_loop(node)]
        # A loop over a pointer wants the registers that only a function's own arguments get.
        if loops and _kind(function.args.args[0].annotation) != "object":
            return False
        if any(_within(loop, ast.Return) for loop in loops):
            return False
        small = sum(isinstance(node, ast.expr) for node in ast.walk(function)) <= SMALL_NODES
        worthwhile = small or self._uses[name] == 1 or (repeated and not loops)
        return worthwhile and len(local_names(function)) < self._room

    def _movable(self, expression: ast.expr) -> Iterator[ast.Call]:
        """The calls that can be made ahead of an expression without changing what it gives."""
        whole = expression
        while isinstance(whole, ast.Call) and _callee(whole) in CASTS:
            whole = whole.args[0]
        writers = [node for node in ast.walk(expression) if self._changes_memory(_callee(node))]
        if writers in ([], [whole]):
            yield from (node for node in list(_certain(expression)) if isinstance(node, ast.Call))

    def _block(self, statements: list[ast.stmt], repeated: bool = False) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for statement in statements:
            match statement:
                case ast.If(test=value) | ast.Assign(value=value) | ast.Expr(value=value):
                    calls = self._movable(value)
                case ast.AugAssign(ast.Name(), _, value) | ast.Return(ast.expr() as value):
                    calls = self._movable(value)
                case _:
                    calls = ()
            for call in calls:
                if self._suits(_callee(call), repeated):
                    name = f"result_{next(self._numbers)}"
                    result += self._block(self._expansion(call, name), repeated)
                    _Swap(call, ast.Name(name, ast.Load())).visit(statement)
            if isinstance(statement, ast.If | ast.For | ast.While):
                statement.body = self._block(statement.body, repeated or _is_loop(statement))
                statement.orelse = self._block(statement.orelse, repeated)
            if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name)):
                result.append(statement)
        return result

    def _expansion(self, call: ast.Call, result: str) -> list[ast.stmt]:
        function = self._functions[_callee(call)]
        names = {name: f"{name}_in_{result}" for name in local_names(function)}
        self._room -= len(names) + 1
        setup = []
        for parameter, argument in zip(function.args.args, call.args, strict=True):
            kind = _kind(parameter.annotation)
            unchanged = kind == "object" and parameter.arg not in _assigned(function)
            if unchanged and isinstance(argument, ast.Name):
                names[parameter.arg] = argument.id
            else:
                setup.append(_assign(names[parameter.arg], kind, argument))
        holder = ast.Module(copy.deepcopy(function.body), [])
        body = _Body(names, result, _kind(function.returns)).visit(holder).body
        returns = sum(isinstance(node, ast.Return) for node in ast.walk(function))
        if isinstance(function.body[-1], ast.Return):
            body, returns = body[:-1], returns - 1
        if not returns:
            return setup + body
        loop = ast.While(ast.Constant(True), [*body, ast.Break()], [])
        vars(loop)["once"] = True
        return [*setup, loop]


def inlined(functions: Functions, entries: set[str]) -> Functions:
    """What is left to call, given the functions that are called from outside.

    They are changed in place. None may be recursive, or return an object other than None.
    """
    inliner = _Inliner(functions, entries)
    for name in sorted(entries):
        inliner.reach(name)
    wanted = set(entries)
    for _ in inliner.reached:
        called = {_callee(node) for name in wanted for node in ast.walk(functions[name])}
        if not (more := called & functions.keys() - wanted):
            break
        wanted |= more
    return {name: function for name, function in functions.items() if name in wanted}
