"""Reports: single HTML files that need nothing else, not even a network."""

from html import escape
from pathlib import Path

from fieldmouse_sim.storage.files import replacing

from ..pages.document import offline_document


def write_report(path: Path, title: str, *sections: str) -> None:
    """`title` is plain text, and `sections` are HTML."""
    heading = f'<p class="brand">Fieldmouse</p>\n<h1>{escape(title)}</h1>\n'
    body = f'<main class="report">{heading}{"".join(sections)}</main>'
    page = offline_document(title, body, Path(__file__).with_name("report.css"))
    with replacing(path) as unfinished:
        unfinished.write_text(page, encoding="utf-8")
