"""Numbers and lists as plain text."""

from collections.abc import Callable, Iterable

MINUS = "\N{MINUS SIGN}"
Form = Callable[[float], str]  # how a measure's values are written


def counted(count: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def quoted(name: str) -> str:
    return f"“{name}”"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", MINUS)


def percent(share: float) -> str:
    return f"{share:z.1%}".replace("-", MINUS)


def significant(value: float) -> str:
    """For a measure whose scale is not known."""
    return (f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.4g}").replace("-", MINUS)


def between(low: float, high: float, form: Form) -> str:
    return f"{form(low).removesuffix('%')} to {form(high)}"
