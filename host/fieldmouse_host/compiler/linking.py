"""Rewriting the firmware's ordinary Python for a board.

Constants and structs' offsets are written in, since MicroPython would keep their names in the heap.
Kernels leave for a module of their own. Lines keep their numbers, so tracebacks point into ours.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from fieldmouse.layout import Layout

from .program import UNKNOWN, CompileError, Intrinsic, Kernel, Module, Program, bound_names
from .trimming import children, rewrite

KERNELS = Path("kernels.py")
FOR_ANNOTATIONS = ("typing", "collections.abc")  # which a board lacks, and does not evaluate


def _is_compiled_away(meaning: Any) -> bool:
    return isinstance(meaning, int | Kernel | Layout | Intrinsic)


def _locals(node: ast.AST) -> set[str] | None:
    """The names that a function or a comprehension binds for itself. Other nodes have none."""
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        return {name for child in children(node) for name in bound_names(child)}
    if generators := getattr(node, "generators", None):
        return {name for one in generators for name in bound_names(one.target)}
    return None


def _meaning(module: Module, node: ast.Name | ast.Attribute) -> Any:
    """What is written in its place, or UNKNOWN if it stays."""
    meaning = module.lookup(node)
    if isinstance(node, ast.Attribute) and isinstance(module.lookup(node.value), Layout):
        if isinstance(meaning, int | tuple):
            return meaning
    elif not _is_compiled_away(meaning):
        return UNKNOWN
    if not isinstance(meaning, int | Kernel) or not isinstance(node.ctx, ast.Load):
        advice = "Outside kernels, only read constants, and write buffer[Struct.field]."
        raise CompileError(module.path, node, f"a board has no {ast.unparse(node)}. {advice}")
    if isinstance(meaning, Kernel) and meaning.result not in (None, int, bool):
        raise CompileError(module.path, node, "only a kernel can take this one's result.")
    return meaning


def _references(
    module: Module, node: ast.AST, hidden: set[str], members: set[str]
) -> Iterator[tuple[ast.expr, Any]]:
    """Each use of a constant or a kernel.

    `hidden` has the names of locals. `members` has a class's, which its methods' bodies do not see.
    """
    if isinstance(node, ast.Name | ast.Attribute):
        is_global = ast.unparse(node).split(".")[0] not in hidden | members
        if is_global and (meaning := _meaning(module, node)) is not UNKNOWN:
            yield node, meaning
            return
    own = _locals(node)
    for child in children(node):
        if isinstance(node, ast.ClassDef):
            yield from _references(module, child, hidden, _members(node))
        elif own is None or isinstance(child, ast.arguments):  # defaults are worked out outside
            yield from _references(module, child, hidden, members)
        else:
            yield from _references(module, child, hidden | own, set())


def _members(node: ast.ClassDef) -> set[str]:
    return {name for member in node.body for name in bound_names(member)}


def _setting_up(node: ast.stmt) -> Iterator[ast.AST]:
    """Its parts that run at import, or in making an object."""
    match node:
        case ast.Assign() | ast.FunctionDef(name="__init__"):
            yield from ast.walk(node)
        case ast.ClassDef(body=members):
            for member in members:
                yield from _setting_up(member) if isinstance(member, ast.FunctionDef) else ()


def _made_when_run(numbers: tuple[Any, ...]) -> str:
    """A constant would stay in the heap for as long as its module. Pairs are only ever unpacked."""
    return f"tuple({[[*one] if isinstance(one, tuple) else one for one in numbers]})"


class Linker:
    """`public` names stay in their modules, for code that is not part of the program.

    Each group of paths in `apart` has another module of kernels, which no other import loads. A
    `whole` program drops what set it up, so there that part has no tuples as constants.
    """

    def __init__(
        self, program: Program, public: Collection[str], apart: Sequence[Sequence[str]], whole: bool
    ) -> None:
        self.symbols: dict[Path, dict[Kernel, str]] = {}  # by the module that they will be in
        self._public, self._apart, self._whole = public, apart, whole
        taken = {word for one in program.modules.values() for word in re.findall(r"\w+", one.text)}
        self._unused = (name for number in count() if (name := f"k{number}") not in taken)
        self.texts = {path: self._rewritten(one) for path, one in program.modules.items()}

    def _kernels_for(self, module: Module) -> Path:
        for number, group in enumerate(self._apart, 2):
            if any(map(module.path.is_relative_to, group)):
                return KERNELS.with_stem(f"{KERNELS.stem}{number}")
        return KERNELS

    def _text(self, module: Module, meaning: Any) -> str:
        if not isinstance(meaning, Kernel):
            return f"({meaning!r})"
        symbols = self.symbols.setdefault(self._kernels_for(module), {})
        if meaning not in symbols:
            symbols[meaning] = next(self._unused)
        return symbols[meaning]

    def _definition(self, module: Module, node: ast.stmt) -> str | None:
        """What takes the place of a statement that binds something of the compiler's."""
        names = bound_names(node)
        if isinstance(node, ast.ImportFrom):
            if node.module in FOR_ANNOTATIONS or (node.level and node.module == "layout"):
                return ""
            kept = [
                one for one in node.names if not _is_compiled_away(module[one.asname or one.name])
            ]
            parts = [ast.unparse(ast.ImportFrom(node.module, kept, node.level))] if kept else []
        elif names and _is_compiled_away(module[names[0]]):
            parts = []
        else:
            return None
        exports = module.path.stem == "__init__" or not isinstance(node, ast.ImportFrom)
        for name in names:
            if exports and name in self._public and isinstance(module[name], int | Kernel):
                parts.append(f"{name} = {self._text(module, module[name])}")
        return "; ".join(parts)

    def _rewritten(self, module: Module) -> str:
        definitions = {node: self._definition(module, node) for node in module.tree.body}
        kept = [node for node, text in definitions.items() if text is None]
        encoded = module.text.encode().split(b"\n")  # columns count bytes
        found = [pair for node in kept for pair in _references(module, node, set(), set())]
        once = {node for one in kept for node in _setting_up(one) if self._whole}
        for node, meaning in sorted(found, key=lambda pair: -pair[0].col_offset):
            if node.end_lineno != node.lineno:
                raise CompileError(module.path, node, f"write {ast.unparse(node)} on one line.")
            line = encoded[node.lineno - 1]
            passing = isinstance(meaning, tuple) and node in once
            new = (_made_when_run(meaning) if passing else self._text(module, meaning)).encode()
            encoded[node.lineno - 1] = line[: node.col_offset] + new + line[node.end_col_offset :]
        lines = [line.decode() for line in encoded]
        for node, text in definitions.items():
            if text is not None:
                rewrite(lines, node, text)

        if ast.get_docstring(module.tree) is None:
            lines.insert(0, "")
        else:
            rewrite(lines, module.tree.body[0], "")
        kernels = self._kernels_for(module)
        symbols = self.symbols.get(kernels, {}).values()
        if used := sorted({*symbols} & {*re.findall(r"\w+", "\n".join(lines))}):
            lines[0] = f"from {'.' * len(module.path.parts)}{kernels.stem} import {', '.join(used)}"
        return "\n".join(lines)
