"""Reading a TOML file that a user wrote, with messages that name what is wrong in it."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from .errors import UserError
from .names import folded, suggestion

MAX_BYTES = 100_000
VERSION = 1  # of every such file


def choice(*names: str) -> BeforeValidator:
    """One of these names, whatever its letter case and punctuation."""

    def check(value: Any) -> str:
        if (name := folded(value)) not in names:
            raise ValueError(f"{value!r} is unknown ({suggestion(name, names)})")
        return name

    return BeforeValidator(check)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key} ({suggestion(key, known)})")
        return table


File = TypeVar("File", bound=BaseModel)


def _describe(fault: Any) -> str:
    place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    problem = str(fault["ctx"]["error"]) if fault["type"] == "value_error" else fault["msg"].lower()
    return f"{place}: {problem}" if place else problem


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES:,} bytes, which is too large for this file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a page


def _parse(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as fault:
        place = re.search(r"at line (\d+)", str(fault))
        line = text.split("\n")[int(place[1]) - 1].strip()[:100] if place else ""
        raise UserError(f"{path} is not valid TOML: {fault}\n  {line}".strip()) from None


def read_toml(path: Path, layout: type[File], overrides: dict[str, Any] | None = None) -> File:
    """Entries of a list are named in messages as they are counted in the file, from 1."""
    table = _parse(path)
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise UserError(
            f"{path} is from a newer Fieldmouse: it is version {version}, not {VERSION}."
        )
    return validated(path, layout, table | (overrides or {}))


def validated(path: Path, layout: type[File], table: dict[str, Any]) -> File:
    try:
        return layout.model_validate(table)
    except ValidationError as faults:
        raise UserError(f"{path}: {'; '.join(map(_describe, faults.errors()))}.") from None
