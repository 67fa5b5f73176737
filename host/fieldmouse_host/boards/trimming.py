"""Leaving out of a robot's firmware whatever none of its modules names, to spare its heap.

MicroPython keeps every function, imported name and public constant in the heap. The source keeps
its line numbers, so a board's tracebacks still point into ours.
"""

import ast
import re
from functools import cache
from pathlib import Path

KNOWN_BY_SPELLING = {"const", "micropython", "object", "ptr8", "ptr32"}  # see native.py
ENTRY = "main"


@cache
def _names(source: str) -> tuple[set[str], set[str]]:
    """Those that a module might reach in another, and those that its own code uses."""
    shared, local = set(), set()
    nodes: list[ast.AST] = [ast.parse(source)]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Name):
            local.add(node.id)
            continue
        if isinstance(node, ast.Attribute):
            shared.add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            shared.update(alias.name for alias in node.names)
        # MicroPython does not evaluate annotations.
        unused = getattr(node, "annotation", None) or getattr(node, "returns", None)
        nodes += [child for child in ast.iter_child_nodes(node) if child is not unused]
    return shared, local


def rewrite(lines: list[str], node: ast.stmt, text: str) -> None:
    """Put one line in place of a statement and its decorators, and blanks for the rest."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    last = node.end_lineno or first
    lines[first - 1 : last] = [text] + [""] * (last - first)


@cache
def _trim(path: Path, source: str, shared: frozenset[str]) -> str:
    tree, lines = ast.parse(source), source.split("\n")
    local, constants = _names(source)[1], []
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    for node in (*tree.body, *(member for one in classes for member in one.body)):
        match node:
            case ast.FunctionDef(name=name) if not (
                name in shared or name in local or name[:2] == "__"
            ):
                rewrite(lines, node, "")
            case ast.ImportFrom() if node.level and path.stem != "__init__":
                node.names = [one for one in node.names if one.name in local - KNOWN_BY_SPELLING]
                rewrite(lines, node, ast.unparse(node) if node.names else "")
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"))) if name[0] != "_":
                constants += [] if name in shared else [name]
    # With an underscore before it, a constant is folded in and then forgotten.
    return re.sub(
        r"\w+", lambda word: f"_{word[0]}_" if word[0] in constants else word[0], "\n".join(lines)
    )


def _is_empty(source: str) -> bool:
    """Whether a trimmed module has nothing but its docstring, and constants that are folded in."""
    lines = source.split('"""', 2)[-1].split("\n")
    return all(re.match(r"$|#|_\w+ = const\(", line) for line in lines)


def trimmed(sources: dict[Path, str]) -> dict[Path, str]:
    """`sources` must be all the modules that will run together."""
    shared = frozenset([ENTRY]).union(*(_names(text)[0] for text in sources.values()))
    result = {path: _trim(path, text, shared) for path, text in sources.items()}
    if result != sources:
        return trimmed(result)
    imports = " ".join(re.findall(r"from \..*", "\n".join(result.values())))
    kept = {"__init__", *re.findall(r"\w+", imports)}
    return {path: text for path, text in result.items() if path.stem in kept or not _is_empty(text)}
