"""Fewer and shorter names, since MicroPython keeps each different one in the heap for ever.

Private names, constants and parameters take the names that kernels have already, such as k7.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from .program import parse

PRIVATE = re.compile(r"_[A-Za-z]\w*")


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts)))


def _written(nodes: Iterable[ast.AST]) -> set[str]:
    return _words(*map(ast.unparse, nodes))


def _quoted(tree: ast.AST) -> set[str]:
    """The words in its strings, such as the fields of a format. Docstrings do not count."""
    nodes = list(ast.walk(tree))
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [
        node.value for node in nodes if isinstance(node, ast.Constant) and node not in unused
    ]
    return _words(*(text for text in constants if isinstance(text, str)))


def _defined(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                yield name


def _foreign(tree: ast.Module) -> set[str]:
    """What it takes from MicroPython's own modules, such as `machine`, `Pin` and `OUT`."""
    nodes = list(ast.walk(tree))
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    taken = _written(node for node in imports if not getattr(node, "level", 0))
    paths = [ast.unparse(node).split(".") for node in nodes if isinstance(node, ast.Attribute)]
    return taken.union(*(path for path in paths if path[0] in taken))


def _classes(source: str) -> list[ast.ClassDef]:
    return [node for node in parse(source).body if isinstance(node, ast.ClassDef)]


def _bases(source: str) -> set[str]:
    """The classes that its own inherit from, by the names that they have here or where defined."""
    bases = _written(base for one in _classes(source) for base in one.bases)
    imports = [node for node in ast.walk(parse(source)) if isinstance(node, ast.alias)]
    return bases | {one.name for one in imports if one.asname in bases}


def _with_ancestors(source: str, sources: Iterable[str]) -> set[str]:
    """It and the modules that it inherits from, whose attributes may meet in one object."""
    found, bases = {source}, _bases(source)
    while (
        more := {text for text in sources if bases & {one.name for one in _classes(text)}} - found
    ):
        found |= more
        bases = bases.union(*map(_bases, more))
    return found


class _Shortener:
    def __init__(self, sources: list[str]) -> None:
        self.sources, self.trees = sources, [parse(text) for text in sources]
        self.kernels = sorted(word for word in _words(*sources) if re.fullmatch(r"k\d+", word))
        calls = [
            node for tree in self.trees for node in ast.walk(tree) if isinstance(node, ast.Call)
        ]
        self.keywords = {one.arg for call in calls for one in call.keywords}
        # What is called with `**`, or may be through a subclass, keeps its parameters' names.
        self.given_options = _written(
            call.func for call in calls if any(one.arg is None for one in call.keywords)
        ).union(*map(_bases, sources))

    def unused(self, taken: set[str]) -> Iterator[str]:
        yield from (name for name in self.kernels if name not in taken)
        yield from (
            name for n in count() if (name := f"k{n}") not in taken and name not in self.kernels
        )

    def private_names(self) -> dict[str, str]:
        """Each has one new name everywhere, in strings too, so `getattr` still finds it. A
        constant that a string names may be in a message, so it stays."""
        defined = {name for tree in self.trees for name in _defined(tree)}
        defined.difference_update(*map(_foreign, self.trees))
        constants = {*filter(str.isupper, defined)}.difference(*map(_quoted, self.trees))
        names = constants | {*filter(PRIVATE.fullmatch, defined)}
        groups = [_words(*_with_ancestors(text, self.sources)) for text in self.sources]
        new = {}
        for name in sorted(names):
            sharing = [words for words in groups if name in words]
            new[name] = next(self.unused(set[str]().union(*sharing)))
            for words in sharing:
                words.add(new[name])
        return new

    def parameters(self, function: ast.FunctionDef, text: str) -> str:
        """Those that no call names."""
        inner = [
            one for one in ast.walk(function) if isinstance(one, ast.ImportFrom | ast.ClassDef)
        ]
        fixed = {"self", function.name, *self.keywords, *_quoted(function)}
        fixed |= _written((*function.args.defaults, *inner))
        names = [one.arg for one in function.args.args if one.arg not in fixed]
        new = dict(zip(names, self.unused(_words(text)), strict=False))
        return re.sub(r"(?<![\w.])\w+", lambda it: new.get(it[0], it[0]), text)

    def module(self, source: str, private: dict[str, str]) -> str:
        source = re.sub(r"\b[A-Z_]\w+", lambda it: private.get(it[0], it[0]), source)
        lines, tree = source.split("\n"), parse(source)
        given = {private.get(name, name) for name in self.given_options}
        for owner in (tree, *_classes(source)):
            for node in owner.body:
                if isinstance(node, ast.FunctionDef):
                    called = {node.name, *[getattr(owner, "name", "")] * (node.name == "__init__")}
                    span = slice(node.lineno - 1, node.end_lineno)
                    if not called & given:
                        lines[span] = self.parameters(node, "\n".join(lines[span])).split("\n")
        return "\n".join(lines)


def shortened(sources: dict[Path, str]) -> dict[Path, str]:
    """`sources` are a whole program. No line moves."""
    # MicroPython needs no `__init__` in a package, and would keep an empty one's path.
    sources = {
        path: text for path, text in sources.items() if parse(text).body or path.stem != "__init__"
    }
    shortener = _Shortener([*sources.values()])
    private = shortener.private_names()
    return {path: shortener.module(text, private) for path, text in sources.items()}
