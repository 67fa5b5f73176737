"""Reading a TOML file that a user wrote, with messages that name what is wrong in it."""

import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from .errors import UserError

MAX_BYTES = 100_000


def suggestion(word: str, known: Iterable[str]) -> str:
    """The nearest of the known words, or else all of them, to follow a complaint."""
    known = list(known)
    if nearest := get_close_matches(word.lower(), known, 1):
        return f"did you mean {nearest[0]}?"
    return f"choose from {', '.join(known)}"


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key} ({suggestion(key, cls.model_fields)})")
        return table


File = TypeVar("File", bound=Table)


def _describe(fault: Any) -> str:
    place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    problem = str(fault["ctx"]["error"]) if fault["type"] == "value_error" else fault["msg"].lower()
    return f"{place}: {problem}" if place else problem


def read_toml(path: Path, layout: type[File], overrides: dict[str, Any] | None = None) -> File:
    """Entries of a list are named in messages as they are counted in the file, from 1."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES:,} bytes, which is too large for this file.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return layout.model_validate(table | (overrides or {}))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as fault:
        raise UserError(f"{path} is not valid TOML: {fault}") from None
    except ValidationError as faults:
        raise UserError(f"{path}: {'; '.join(map(_describe, faults.errors()))}.") from None
