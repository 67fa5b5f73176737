"""What a model's label calls its inputs and actions. Those that it does not name go by number."""

from collections.abc import Sequence
from typing import Any

from fieldmouse.scaling import PARTS, read_label

from .ancestry import label_facts


def _texts(net: Any, key: str, otherwise: list[str]) -> list[str]:
    """A label is the user's own, and may use these keys for something else."""
    given = (label_facts(net) or {}).get(key)
    if not isinstance(given, list) or len(given) != len(otherwise):
        return otherwise
    return given if all(isinstance(one, str) and one.isprintable() for one in given) else otherwise


def input_names(net: Any, count: int) -> list[str]:
    return _texts(net, "input_names", [f"input {number}" for number in range(count)])


def input_units(net: Any) -> list[str]:
    return _texts(net, "input_units", [""] * net.inputs)


def describe_levels(levels: Sequence[float]) -> str:
    return ", ".join(f"{level:.4g}" for level in levels)


def are_numbers(actions: Sequence[Sequence[float]]) -> bool:
    """Whether each action stands for nothing but its own number."""
    return all(list(levels) == [number] for number, levels in enumerate(actions))


def action_names(net: Any) -> list[str]:
    """An action that stands for levels, or for another number, gives those too."""
    names = [f"action {number}" for number in range(net.actions)]
    actions = [[part / PARTS for part in one] for one in read_label(net.label).get("actions", ())]
    if not are_numbers(actions):
        for number, levels in enumerate(actions):
            names[number] += f" ({describe_levels(levels)})"
    return _texts(net, "action_names", names)
