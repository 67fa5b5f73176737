"""The pieces of a report, as HTML. They take plain text, and escape all of it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    below: str = ""  # in smaller type: a definition, or an interval
    style: str = ""  # its classes
    drawing: str = ""  # SVG of our own, above the text


class Table(NamedTuple):
    heads: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # each is headed by its first cell


def heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{escape(text)}</h{level}>"


def paragraph(*sentences: str, style: str = "") -> str:
    text = " ".join(filter(None, sentences))
    return f'<p class="{style}">{escape(text)}</p>' if text else ""


def opening(*paragraphs: str, beside: str = "") -> str:
    """The summary's paragraphs, as HTML, and what stands beside them on a wide screen."""
    summary = f'<div id="summary">{"".join(paragraphs)}</div>'
    return f'<div class="opening">{summary}{beside}</div>' if beside else summary


def definitions(terms: Mapping[str, str]) -> str:
    entries = (f"<div><dt>{escape(term)}<dd>{escape(text)}</div>" for term, text in terms.items())
    return f"<dl>{''.join(entries)}</dl>"


def folded(title: str, html: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{html}</details>"


def _row(heads: Sequence[str], cells: Sequence[Cell]) -> Iterable[str]:
    yield "<tr>"
    for place, (head, cell) in enumerate(zip(heads, cells, strict=True)):
        tag = f'td data-label="{escape(head)}"' if place else 'th scope="row"'
        below = f"<small>{escape(cell.below)}</small>" if cell.below else ""
        text = f"<span>{escape(cell.text)}</span>" if cell.text else ""
        yield f'<{tag} class="{cell.style}">{cell.drawing}{text}{below}'


def table(figures: Table, name: str = "") -> str:
    """On a narrow screen, each row of a wide table is a card. `name` is its id."""
    heads, rows = figures
    styles = ("words" * ("words" in cell.style) for cell in rows[0])
    head = "".join(
        f'<th scope="col" class="{style}">{escape(text).replace(":", ":<wbr>")}'
        for text, style in zip(heads, styles, strict=True)
    )
    body = "".join(part for row in rows for part in _row(heads, row))
    kind = "figures stacked" if len(heads) > 2 else "figures"
    named = f' id="{name}"' if name else ""
    return f'<table{named} class="{kind}"><thead><tr>{head}<tbody>{body}</table>'


def share_bar(share: float) -> str:
    return f'<svg class="share" aria-hidden="true"><rect width="{share:.1%}" height="100%"/></svg>'
