"""A page in one piece, so that no failed request leaves half of it, and a file needs no other."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).parent
EVERY_PAGE = (SHARED / "pages.css", SHARED / "elements.js")
PICTURE, PLOTS, STOP = SHARED / "picture.js", SHARED / "plots.js", SHARED / "stop.js"
PLAYER = (SHARED / "player.html", SHARED / "player.js")


class Document(NamedTuple):
    html: bytes
    policy: str  # lets only the page's own script and style run


def joined(parts: Iterable[Path]) -> tuple[str, str, str]:
    """The HTML, the style and the script that these files make, in their order."""
    texts = [(part.suffix, part.read_text("utf-8")) for part in parts]
    body, style, script = (
        "".join(text for suffix, text in texts if suffix == ending)
        for ending in (".html", ".css", ".js")
    )
    return body, style, script


def in_script(json: bytes) -> str:
    """JSON in which no text can end the script's element."""
    return json.decode().replace("<", "\\u003c")


def _html(title: str, style: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
{body}
</html>
"""


def document(about: bytes, *parts: Path) -> Document:
    """A page to serve. `parts` are the body's .html, and any .css and .js files, in order. The
    scripts have the JSON `about` as the constant `about`."""
    body, style, script = joined((*EVERY_PAGE, SHARED / "contact.js", *parts))
    script_hash, style_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (script, style)
    )
    policy = (
        f"default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; "
        "worker-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    )
    body += f'<script id="about" type="application/json">{in_script(about)}</script>\n'
    return Document(_html("Fieldmouse", style, f"{body}<script>{script}</script>").encode(), policy)


def offline_document(title: str, body: str, *parts: Path) -> str:
    """A page to keep as a file. `title` is plain text, and `body` is HTML, which may have
    `plots.figures`. The scripts among `parts` run before the body is read."""
    templates, style, script = joined((*EVERY_PAGE, PLOTS, *parts))
    return _html(title, style, f"<script>{script}</script>\n{templates}{body}")
