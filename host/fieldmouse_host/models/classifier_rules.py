"""A classifier system's rules, in words."""

from dataclasses import asdict
from typing import Any

from fieldmouse.lcs import Classifiers
from fieldmouse.lcs.structs import SETTLED
from fieldmouse.navigation import course, motion, view
from fieldmouse_sim.learners.arrays import as_rules
from fieldmouse_sim.reference.lcs import Rule

_MEMORY = {
    course.GAINING: ("not gaining", "gaining"),
    course.ASTRAY: ("not astray", "astray"),
    course.RIGHT: ("going round by the left", "going round by the right"),
}


def _degrees(angle: float) -> str:
    """An angle of 4096 to a turn, anticlockwise."""
    degrees = ((angle + 2048) % 4096 - 2048) * 360 / 4096
    return f"{abs(degrees):.0f} {'left' if degrees > 0 else 'right'}" if degrees else "0"


def _navigating(rule: Rule, actions: int) -> str:
    if (len(rule.condition), actions) == (course.BITS, course.ACTIONS):
        return _keeping_course(rule)
    sectors, goal = rule.condition[::-1][: view.SONARS], rule.condition[: -view.SONARS]
    clauses = [
        f"{state} at " + ", ".join(_degrees(256 * k) for k, s in enumerate(sectors) if s == symbol)
        for symbol, state in (("0", "clear"), ("1", "blocked"))
        if symbol in sectors
    ]
    if goal.strip("#"):
        clauses.append(f"the goal's sector is {goal}")
    speed = motion.speed_of(rule.action, actions)
    way = _degrees(motion.course_of(rule.action, actions))
    deed = f"{'fast' if speed == motion.FAST_MM_S else 'slow'} at {way}" if speed else "stop"
    origin = "heading" if goal else "goal"
    return f"If {'; '.join(clauses) or 'anything'}: {deed}, in degrees from the {origin}"


def _turn(sectors: int) -> str:
    return f"{sectors * 360 / view.SONARS:+g}" if sectors else "0"


def _detour(symbols: str) -> list[str]:
    """Its bits are set from the first on, one for each sector."""
    least, most = symbols.rfind("1") + 1, symbols.find("0")
    if most < 0:
        return [f"the detour is at least {_turn(least)}"] * (least > 0)
    if least == most:
        return [f"the detour is {_turn(least)}"]
    return [f"the detour is from {_turn(least)} to {_turn(most)}"]


def _keeping_course(rule: Rule) -> str:
    symbols, clauses = rule.condition[::-1], []
    for band, first_turn, states in (
        (symbols[: course.TIGHT], course.LEAST_TURN, ("open", "blocked")),
        (symbols[course.TIGHT : course.DETOUR], -course.TIGHT_TURN, ("wide", "tight")),
    ):
        for symbol, state in zip("01", states, strict=True):
            if turns := [_turn(k) for k, s in enumerate(band, first_turn) if s == symbol]:
                clauses.append(f"{state} at {', '.join(turns)}")
    clauses += _detour(symbols[course.DETOUR : course.GAINING])
    clauses += [states[int(symbols[bit])] for bit, states in _MEMORY.items() if symbols[bit] != "#"]
    deed = f"turn {_turn(rule.action + course.LEAST_TURN)}, in degrees away from the goal"
    if rule.action == course.TURN_BACK:
        deed = "turn back, and try the other side"
    return f"If {'; '.join(clauses) or 'anything'}: {deed}"


def describe_rules(lcs: Classifiers) -> list[dict[str, Any]]:
    rules = sorted(
        as_rules(lcs).values(), key=lambda rule: (rule.experience < SETTLED, -rule.worth)
    )
    navigates = b'"task": "navigation"' in lcs.label
    return [
        {
            **asdict(rule),
            "text": f"{rule.condition} {rule.worth:+.2f}  "
            + (_navigating(rule, lcs.actions) if navigates else f"action {rule.action}"),
        }
        for rule in rules
    ]
