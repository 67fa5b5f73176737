"""Making a board, or a folder of its files, into a robot or a base station."""

from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fieldmouse.modelfile import Reader

from ..common.errors import UserError
from ..common.home import key_path, make_key, read_key
from ..common.names import one_of
from ..common.terminal import describe_set_aside, tracked
from ..common.tomlfile import read_toml
from ..models import shipped
from ..models.loading import read_model_for
from .image import image, ram_needed
from .installing import Installation
from .pins import BOARDS
from .settings import Settings
from .sonars import check_sonars
from .targets import Folder, Identity, attach, find_port
from .wiring import Wiring

ENCODER_VERSION = (1, 26)  # on an ESP32
FIRST_MODELS = {"soccer": "mirosot", "navigation": "navigation"}


def first_model(task: str) -> bytes:
    return shipped.path(FIRST_MODELS[task]).read_bytes()


def _which_board(settings: Settings, named: str | None, identity: Identity | None) -> str:
    claims = {
        "--board": named,
        "the settings file": settings.board,
        "it": identity and identity.board,
    }
    said = {who: board for who, board in claims.items() if board}
    if len({*said.values()}) > 1:
        listed = ", but ".join(f"{who} says {board}" for who, board in said.items())
        raise UserError(f"Which board is this? {listed}.")
    if not said:
        what = f"{identity.description} is not a board that we know. " if identity else ""
        raise UserError(f"{what}Say which pins it has with --board: {', '.join(BOARDS)}.")
    board = next(iter(said.values()))
    encoders = settings.motors and settings.motors.left.encoder
    if (
        identity
        and encoders
        and BOARDS[board].chip == "esp32"
        and identity.version < ENCODER_VERSION
    ):
        raise UserError("Encoders on an ESP32 need MicroPython 1.26 or later. Install that first.")
    return board


def flash_board(
    settings_file: Path | None = None,
    number: int | None = None,
    model_file: Path | None = None,
    named_board: str | None = None,
    port: str | None = None,
    folder: Path | None = None,
) -> tuple[dict[str, Any], list[str]]:
    """Returns the facts, and what the user should know of the board's room, model and key."""
    if port and folder:
        raise UserError("Give --port or --to, not both.")
    named_board = named_board and one_of("board", named_board, BOARDS)
    given = {} if number is None else {"id": number}
    if settings_file:
        settings = read_toml(settings_file, Settings, given)
    elif number is not None and number > 4:
        raise UserError("With no settings it plays soccer, where --id is 0 to 4.")
    else:
        settings = Settings.model_validate({"id": 1} | given)
    task = settings.task
    if model_file and not task:
        raise UserError("A base station has no model.")
    model = read_model_for(task, model_file) if task and model_file else None

    port = None if folder else port or find_port()
    with attach(port) if port else nullcontext() as attached:
        identity = attached.identify() if attached else None
        board = _which_board(settings, named_board, identity)
        source = str(settings_file)
        Wiring(settings, board, bytes(16), source)  # a mistake should leave no new key behind
        new_key = make_key(settings.team)
        key = read_key(settings.team)
        installation = Installation(attached or Folder(folder or Path()))
        learned = installation.learned(task) if task else None
        known = learned or model or (task and installation.first(task))
        if task and known and known is not model:
            _check_kept(task, known)
        first = None if learned or not task else known or first_model(task)
        architecture = identity.architecture if identity else BOARDS[board].architecture
        wiring = Wiring(settings, board, key, source)
        if task == "navigation":
            label = Reader(BytesIO(learned or first or b""), "its model").label
            check_sonars(label, wiring.firmware, source, learned=bool(learned))
        files = image(wiring.firmware, architecture, key, first)
        model_bytes = len(learned or first or b"")
        ram_bytes = ram_needed(files, model_bytes)
        lines = _check_room(board, identity, ram_bytes)
        if identity:
            short = installation.flash_needed(files, model_bytes, identity.block_bytes)
            if (short := short - identity.free_bytes) > 0:
                raise UserError(
                    f"This will not fit: the board's flash is {short:,} bytes short of the "
                    "firmware and two copies of the model. Nothing was copied."
                )
        list(tracked(installation.copy(files), "Copying", len(files)))
        if attached:
            attached.restart()

    what = f"{task} robot {settings.id}" if task else "a base station"
    lines.append(f"{port or folder} is now {what} of team {settings.team}, for a {board}.")
    lines += wiring.notes
    if learned:
        instead = f", and was not given {model_file}" if model_file else ""
        lines.append(f"It keeps what it has learned{instead}. `fieldmouse push` replaces that.")
    elif task and not known:
        lines.append(
            f"Its model is {shipped.PREFIX}{FIRST_MODELS[task]}. --model gives it another."
        )
        if task == "soccer":
            lines.append(f"That one plays five a side. Three a side needs {shipped.PREFIX}vsss.")
    if new_key:
        lines.append(
            f"The team's new key is {key_path(settings.team)}. Keep it, and keep it private."
        )
    lines += describe_set_aside(installation.set_aside)
    facts = {
        "board": board,
        "architecture": architecture,
        "task": task,
        "id": settings.id,
        "team": settings.team,
        "kept_learning": bool(learned),
        "ram_needed_bytes": ram_bytes,
        "fits": ram_bytes <= (identity or BOARDS[board]).ram_bytes,
        "files": list(files),
        "set_aside": installation.set_aside,
        "notes": wiring.notes,
    }
    return facts, lines


def _check_kept(task: str, model: bytes) -> None:
    """A robot would lose a model whose skills, inputs or reward this firmware lacks."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "kept.fm")
        path.write_bytes(model)
        try:
            read_model_for(task, path)
        except UserError as fault:
            reason = str(fault).replace(str(path), "The robot's own model")
            raise UserError(
                f"{reason} Push it another first, or move its folder `learned` away with mpremote. "
                "Nothing was copied."
            ) from None


def _check_room(board: str, identity: Identity | None, needed_bytes: int) -> list[str]:
    """A board that has been measured is refused. Of a folder's board we can only warn."""
    free_bytes = (identity or BOARDS[board]).ram_bytes
    if needed_bytes <= free_bytes:
        return []
    need = f"it needs about {needed_bytes:,} bytes of RAM"
    if identity:
        raise UserError(
            f"This will not fit: {need}, and the board has {free_bytes:,}. Nothing was copied."
        )
    return [f"This will not fit a usual {board}: {need}, and one has about {free_bytes:,}."]
