"""Leaving out of a robot's firmware whatever none of its modules names, to spare its heap.

MicroPython keeps every function, imported name and public constant in the heap. The source keeps
its line numbers, so a board's tracebacks still point into ours.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

KNOWN_BY_SPELLING = {"const", "micropython", "object", "ptr8", "ptr32"}  # see native.py
ENTRY = "main"


def _shared(tree: ast.Module) -> Iterator[str]:
    """The names that a module might reach in another."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)


def _local(tree: ast.Module) -> set[str]:
    """The names that a module's code uses. MicroPython does not evaluate annotations."""
    annotations = [
        getattr(node, field, None) for node in ast.walk(tree) for field in ("annotation", "returns")
    ]
    unused = {id(node) for annotation in annotations if annotation for node in ast.walk(annotation)}
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and id(node) not in unused
    }


def _trim(path: Path, source: str, shared: set[str]) -> str:
    tree, lines = ast.parse(source), source.split("\n")
    local, constants = _local(tree), []

    def rewrite(first: int, node: ast.stmt, text: str) -> None:
        last = node.end_lineno or first
        lines[first - 1 : last] = [text] + [""] * (last - first)

    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    for node in (*tree.body, *(member for one in classes for member in one.body)):
        match node:
            case ast.FunctionDef(name=name) if name not in shared | local and name[:2] != "__":
                rewrite(min(part.lineno for part in (node, *node.decorator_list)), node, "")
            case ast.ImportFrom() if node.level and path.stem != "__init__":
                node.names = [one for one in node.names if one.name in local - KNOWN_BY_SPELLING]
                rewrite(node.lineno, node, ast.unparse(node) if node.names else "")
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"))) if name[0] != "_":
                constants += [] if name in shared else [name]
    # With an underscore before it, a constant is folded in and then forgotten.
    return re.sub(
        r"\w+", lambda word: f"_{word[0]}_" if word[0] in constants else word[0], "\n".join(lines)
    )


def _is_empty(source: str) -> bool:
    """Whether a trimmed module has no more than its docstring, and constants that are folded in."""
    return not any(
        not isinstance(node, ast.Expr) and not re.match(r"_\w+ = const\(", ast.unparse(node))
        for node in ast.parse(source).body
    )


def trimmed(sources: dict[Path, str]) -> dict[Path, str]:
    """`sources` must be all the modules that will run together."""
    shared = {ENTRY, *(name for text in sources.values() for name in _shared(ast.parse(text)))}
    result = {path: _trim(path, text, shared) for path, text in sources.items()}
    if result != sources:
        return trimmed(result)
    imported = set(
        re.findall(r"\w+", " ".join(re.findall("from [.].*", "\n".join(result.values()))))
    )
    needed = imported | {"__init__"}
    return {
        path: text for path, text in result.items() if path.stem in needed or not _is_empty(text)
    }
