"""Gathering a robot's viper functions into one module, with every constant written in.

A module takes some 500 bytes of heap however little it holds, and calls between modules are slower.
What stays behind keeps its line numbers; viper functions have none in a traceback.
"""

import ast
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

from .inlining import Facts, Functions, inlined
from .trimming import rewrite

KERNELS = Path("kernels.py")
TABLE_SIZES = (17, 23, 29, 37, 47, 59, 73, 97, 127, 167)  # through which MicroPython grows a dict

# What a global name stands for: a constant, a viper function's new name, or a module.
Meaning = int | str | Path


def _is_viper(node: ast.stmt) -> bool:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return any(ast.unparse(decorator) == "micropython.viper" for decorator in decorators)


class _Program:
    def __init__(self, sources: dict[Path, str]) -> None:
        self.trees = {path: ast.parse(text) for path, text in sources.items()}
        self._scopes: dict[Path, dict[str, Meaning]] = {}

    def imports(self, path: Path) -> Iterator[tuple[Path, ast.alias]]:
        """Each name that a module takes from ours, and where from: its own file if a module."""
        for node in self.trees[path].body:
            if isinstance(node, ast.ImportFrom) and node.level:
                origin = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                for alias in node.names:
                    files = (origin / f"{alias.name}.py", Path(f"{origin}.py"))
                    yield from ((file, alias) for file in files if file in self.trees)

    def scope(self, path: Path) -> dict[str, Meaning]:
        if path not in self._scopes:
            scope = self._scopes[path] = {}
            for origin, alias in self.imports(path):
                meaning = self.scope(origin).get(alias.name)
                if meaning is not None or origin.stem == alias.name:
                    scope[alias.asname or alias.name] = origin if meaning is None else meaning
            for node in self.trees[path].body:
                match node:
                    case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                        scope[name] = eval(ast.unparse(value), {}, scope)
                    case ast.FunctionDef(name=name) if _is_viper(node):
                        scope[name] = "__".join((*path.with_suffix("").parts, name))
        return self._scopes[path]

    def references(
        self, node: ast.AST, scope: dict[str, Meaning]
    ) -> Iterator[tuple[ast.expr, int | str]]:
        match node:
            case ast.FunctionDef() | ast.Lambda():
                scope = {name: scope[name] for name in scope.keys() - Facts(node).locals}
            case ast.Name(name, ast.Load()) if isinstance(meaning := scope.get(name), int | str):
                yield node, meaning
            case ast.Attribute(ast.Name(owner), name) if isinstance(path := scope.get(owner), Path):
                if isinstance(meaning := self.scope(path).get(name), int | str):
                    yield node, meaning
        for child in ast.iter_child_nodes(node):
            yield from self.references(child, scope)


def _resolved(program: _Program, path: Path, text: str) -> list[str]:
    """A module's lines, with constants as numbers and viper functions by their new names."""
    lines = text.encode().split(b"\n")
    found = program.references(program.trees[path], program.scope(path))
    for node, meaning in sorted(found, key=lambda pair: -pair[0].col_offset):
        line = lines[node.lineno - 1]
        new = f"({meaning})" if isinstance(meaning, int) else meaning
        lines[node.lineno - 1] = (
            line[: node.col_offset] + new.encode() + line[node.end_col_offset :]
        )
    return [line.decode() for line in lines]


def _short_names(names: list[str]) -> dict[str, str]:
    """Names that never share a place in the module's table, which MicroPython fills to the brim.

    That spares each call a search. Should it come to hash differently, only that gain is lost.
    """
    size = next(size for size in TABLE_SIZES if size >= len(names) + 2)  # with its name and file
    by_place: dict[int, str] = {}
    for name in (f"k{number}" for number in range(20 * size)):
        digest = reduce(lambda digest, byte: digest * 33 ^ byte, name.encode(), 5381)
        by_place.setdefault((digest & 0xFFFF) % size, name)
    return dict(zip(names, by_place.values(), strict=False))


def _gathered(sources: dict[Path, str]) -> tuple[dict[Path, str], Functions]:
    program, rest, kernels = _Program(sources), {}, {}
    for path, text in sources.items():
        lines = _resolved(program, path, text)
        moved = {name for name, meaning in program.scope(path).items() if isinstance(meaning, str)}
        for node in ast.parse("\n".join(lines)).body:
            if isinstance(node, ast.ImportFrom):
                node.names = [one for one in node.names if (one.asname or one.name) not in moved]
                rewrite(lines, node, ast.unparse(node) if node.names else "")
            elif isinstance(node, ast.FunctionDef) and _is_viper(node):
                rewrite(lines, node, "")
                node.name = str(program.scope(path)[node.name])
                node.body = node.body[bool(ast.get_docstring(node)) :]
                kernels[node.name] = node
        rest[path] = "\n".join(lines)
    return rest, kernels


def linked(sources: dict[Path, str]) -> dict[Path, str]:
    """`sources` must be all the modules that will run together. Trim the result."""
    texts, kernels = _gathered(sources)
    if not kernels:
        return texts
    entries: set[str] = set()
    for path, text in texts.items():
        if used := kernels.keys() & re.findall(r"\w+", text):
            entries |= used
            lines, docstring = text.split("\n"), ast.parse(text).body[0]
            assert isinstance(docstring, ast.Expr), (
                f"{path} has no docstring to give way to an import"
            )
            origin = "." * len(path.parts) + KERNELS.stem
            rewrite(lines, docstring, f"from {origin} import {', '.join(sorted(used))}")
            texts[path] = "\n".join(lines)
    kernels = inlined(kernels, entries)
    code = "\n".join(map(ast.unparse, kernels.values()))
    # In the brackets that `unparse` adds, MicroPython would build a tuple for `a, b = b, a`.
    texts[KERNELS] = re.sub(r"(?m)^( +\w+(?:, \w+)+ = )\((.*)\)$", r"\1\2", code)
    names = _short_names(list(kernels))
    return {
        path: re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)
        for path, text in texts.items()
    }
