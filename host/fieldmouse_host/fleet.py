"""Where our robots run in a match, and keeping what they learn there."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .commands.models import fetch
from .emulator import Model, emulated_robots
from .errors import UserError
from .link.caller import TASKS, Caller, Layouts
from .link.connecting import connect
from .link.errands import Errands
from .squad import Squad

SIMULATED, EMULATED = "sim://", "arm://"
PULL_PATIENCE_S = 15


@dataclass(frozen=True)
class Fleet:
    urls: list[str]
    learn: bool
    real_time_asked: bool
    keep: Path | None
    team: str | None = None

    def __post_init__(self) -> None:
        if len(self.urls) > 1 and {SIMULATED, EMULATED} & {*self.urls}:
            raise UserError(f"{SIMULATED} and {EMULATED} each stand for the whole team.")
        if self.on_boards and not self.learn:
            raise UserError("For robots on a link, use `fieldmouse param learning=0` instead.")
        if self.keep and (kept := next(self.keep.glob("robot-*.fm"), None)):
            raise UserError(f"{kept} exists. Choose another folder for --keep.")

    @property
    def on_boards(self) -> bool:
        return self.urls[0] not in (SIMULATED, EMULATED)

    @property
    def real_time(self) -> bool:
        return self.real_time_asked or self.on_boards

    def refuse_for(self, strategy: str) -> None:
        if self.urls != [SIMULATED] or self.keep:
            raise UserError(
                f"{strategy} is built into the simulator, and has no model for a robot."
            )

    @contextmanager
    def running(
        self, models: list[Model], layouts: Layouts, arming: Sequence[int] = ()
    ) -> Iterator[Squad | None]:
        """Yields the link to the robots, or None if they run in this process. What they learn is
        kept even if the match is cut short, and unless they are boards it is then in `models`."""
        if self.keep:
            self.keep.mkdir(parents=True, exist_ok=True)
        if self.on_boards:
            with connect(self.urls, self.team, layouts) as caller:
                try:
                    yield Squad(caller, range(len(models)), TASKS[models[0].KIND], arming)
                finally:
                    caller.stop()
                    self._pull(caller)
            return
        first_steps = [model.steps for model in models]
        held = dict(enumerate(models))
        finished = False
        try:
            if self.urls == [EMULATED]:
                with (
                    emulated_robots(held, self.learn) as (lines, key),
                    Caller(lines, key, layouts) as caller,
                ):
                    yield Squad(caller, held, TASKS[models[0].KIND], arming)
            else:
                yield None
            finished = True
        finally:
            models[:] = held.values()
            if self.keep and (finished or first_steps != [model.steps for model in models]):
                for number, model in enumerate(models):
                    model.save(self.keep / f"robot-{number}.fm")

    def _pull(self, caller: Caller) -> None:
        """A robot that has gone quiet still has its model, and does not cost us the others'."""
        for number in sorted(caller.tasks) if self.keep else ():
            try:
                path = Path(self.keep or "", f"robot-{number}.fm")
                fetch(Errands(caller, number, PULL_PATIENCE_S), path)
            except UserError as fault:
                print(f"{fault} Later, try `fieldmouse pull`.", file=sys.stderr)

    def digests(self, models: list[Model]) -> list[str]:
        """Of the models' learned words, unless those are on boards."""
        held = [] if self.on_boards else models
        return [hashlib.sha256(b"".join(one.buffers[: one.STORED])).hexdigest() for one in held]
