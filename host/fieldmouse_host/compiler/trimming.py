"""Leaving out whatever no module names, since MicroPython keeps every definition in the heap."""

import ast
from collections.abc import Collection
from functools import cache
from pathlib import Path

from .program import parse


def children(node: ast.AST) -> list[ast.AST]:
    """Less annotations, which MicroPython does not evaluate."""
    unused = getattr(node, "annotation", None) or getattr(node, "returns", None)
    return [child for child in ast.iter_child_nodes(node) if child is not unused]


def rewrite(lines: list[str], node: ast.stmt, text: str) -> None:
    """Put one line in place of a statement and its decorators, and blanks for the rest."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    last = node.end_lineno or first
    lines[first - 1 : last] = [text] + [""] * (last - first)


@cache
def _names(source: str) -> tuple[set[str], set[str]]:
    """Those that a module might reach in another, and those that its own code reads."""
    shared, local = set(), set()
    nodes: list[ast.AST] = [parse(source)]
    while nodes:
        match node := nodes.pop():
            case ast.Name(name, ast.Load()):
                local.add(name)
            case ast.Attribute(_, name):
                shared.add(name)
            case ast.ImportFrom(module, names):
                shared.update(*[(module or "").split(".")], (alias.name for alias in names))
        nodes += children(node)
    return shared, local


def _is_needed(method: ast.FunctionDef, shared: set[str]) -> bool:
    abstract = ast.unparse(method.body[-1]) == "raise NotImplementedError" and not method.body[2:]
    return not abstract and (method.name in shared or method.name.startswith("__"))


def _trim(source: str, shared: set[str]) -> str:
    tree, lines = parse(source), source.split("\n")
    wanted = shared | _names(source)[1]
    for node in tree.body:
        alone = ";" not in lines[node.lineno - 1]
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if name not in wanted:
                rewrite(lines, node, "")
            case ast.Assign([ast.Name(name)]) if name not in wanted and alone:
                rewrite(lines, node, "")
            case ast.ClassDef(body=members):
                assigned = [one for one in members if isinstance(one, ast.Assign)]
                aliased = _names("\n".join(map(ast.unparse, assigned)))[1]
                for one in members:
                    if isinstance(one, ast.FunctionDef) and not _is_needed(one, shared | aliased):
                        rewrite(lines, one, " " * one.col_offset + "pass")
    return "\n".join(lines)


def without(source: str, names: Collection[str]) -> str:
    """Less these functions, of which a method is named as `Class.method`."""
    lines = source.split("\n")
    for node in parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name in names:
            rewrite(lines, node, "")
        elif isinstance(node, ast.ClassDef):
            for one in node.body:
                if isinstance(one, ast.FunctionDef) and f"{node.name}.{one.name}" in names:
                    rewrite(lines, one, " " * one.col_offset + "pass")
    return "\n".join(lines)


def _trim_imports(path: Path, source: str, shared: set[str]) -> str:
    """A package's own imports are also for others to take."""
    lines = source.split("\n")
    wanted = _names(source)[1] | (shared if path.stem == "__init__" else set())
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            kept = [one for one in node.names if (one.asname or one.name) in wanted]
            if kept != node.names and ";" not in lines[node.lineno - 1]:
                nothing = "pass" if node.col_offset else ""
                text = (
                    ast.unparse(ast.ImportFrom(node.module, kept, node.level)) if kept else nothing
                )
                rewrite(lines, node, " " * node.col_offset + text)
    return "\n".join(lines)


def trimmed(sources: dict[Path, str], public: Collection[str]) -> dict[Path, str]:
    """`sources` are all the modules that will run together, and `public` what others may use."""
    shared = {name.lstrip(".") for name in public}.union(
        *(_names(text)[0] for text in sources.values())
    )
    result = {
        path: _trim_imports(path, _trim(text, shared), shared) for path, text in sources.items()
    }
    if result != sources:
        return trimmed(result, public)
    return {
        path: text
        for path, text in result.items()
        if parse(text).body or path.stem in {"__init__", *shared}
    }
