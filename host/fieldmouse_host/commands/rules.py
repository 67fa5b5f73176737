from dataclasses import asdict
from pathlib import Path

from fieldmouse.fwnn import FuzzyQ

from ..rules import read_rules
from ..terminal import show


def print_rules(model: Path, top: int, as_json: bool) -> None:
    net = FuzzyQ.load(model)
    rules = read_rules(net, top or None)
    total = net.terms**net.inputs
    if not rules:
        heading = f"None of the {total} rules has learned anything yet."
    elif rules[0].use is None:
        heading = f"{len(rules)} of {total} rules, the surest first:"
    else:
        heading = f"{len(rules)} of {total} rules, by their share of the decisions in a match:"
    facts = {"total": total, "frozen": net.frozen, "rules": [asdict(rule) for rule in rules]}
    show(as_json, facts, heading, *map(str, rules))
