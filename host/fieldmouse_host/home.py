"""What this computer keeps between commands: teams' keys, and the links last used."""

import os
import secrets
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

import typer

from .errors import UserError


def home() -> Path:
    folder = Path(os.environ.get("FIELDMOUSE_HOME") or typer.get_app_dir("fieldmouse"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_private(path: Path, data: bytes) -> None:
    """A new file that only its owner can read."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)


def teams() -> list[str]:
    return sorted(unquote(path.stem) for path in home().glob("*.key"))


def key_path(team: str) -> Path:
    """A team's name counts without its letter case or spacing."""
    name = " ".join(unicodedata.normalize("NFC", team).lower().split())
    return home() / f"{quote(name, safe=' ')}.key"


def make_key(team: str) -> bool:
    """Returns whether the team had none."""
    try:
        write_private(key_path(team), secrets.token_bytes(16))
    except FileExistsError:
        return False
    return True


def read_key(team: str | None) -> bytes:
    """With no name, that of the only team."""
    known = teams()
    if not known:
        raise UserError(
            "This computer has no team key. `fieldmouse flash` makes one; or copy your team's "
            f".key file to {home()}."
        )
    if team is None and len(known) > 1:
        raise UserError(
            f"Say which team with --team or $FIELDMOUSE_TEAM: {', '.join(known)}. "
            f"Their keys are in {home()}."
        )
    path = key_path(team or known[0])
    if not path.exists():
        raise UserError(f"There is no key for {team} in {home()}, only for {', '.join(known)}.")
    if len(key := path.read_bytes()) != 16:
        raise UserError(f"{path} is damaged: a key has 16 bytes. Copy it again.")
    return key


def last_links() -> list[str]:
    path = home() / "links.txt"
    return path.read_text("utf-8").splitlines() if path.exists() else []


def remember_links(urls: list[str]) -> None:
    (home() / "links.txt").write_text("\n".join(urls), "utf-8")
