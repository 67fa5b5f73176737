"""Where our robots run in a match, and keeping what they learn there."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .emulator import Model, emulated_robots
from .errors import UserError
from .squad import Squad, open_port

SIMULATED, EMULATED = "sim://", "arm://"


@dataclass(frozen=True)
class Fleet:
    urls: list[str]
    learn: bool
    real_time_asked: bool
    keep: Path | None

    def __post_init__(self) -> None:
        if len(self.urls) > 1 and {SIMULATED, EMULATED} & {*self.urls}:
            raise UserError(f"{SIMULATED} and {EMULATED} each stand for the whole team.")
        if self.on_boards and (self.keep or not self.learn):
            raise UserError(
                "Robots on a serial port play the models that they hold, as they were set up. "
                "Leave out --keep and --no-learn."
            )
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
        self,
        models: list[Model],
        layouts: dict[int, tuple[int, ...]],
        arming: Sequence[int] = (),
    ) -> Iterator[Squad | None]:
        """Yields the link to the robots, or None if they run in this process. Then `models` has
        what they learned, which is kept even if the match was cut short."""
        if self.keep:
            self.keep.mkdir(parents=True, exist_ok=True)
        first_steps = [model.steps for model in models]
        finished = False
        try:
            with ExitStack() as stack:
                if self.on_boards:
                    ports = [stack.enter_context(open_port(url)) for url in self.urls]
                elif self.urls == [EMULATED]:
                    ports = stack.enter_context(emulated_robots(models, self.learn))
                else:
                    ports = []
                squad = Squad(ports, len(models), layouts, arming)
                yield stack.enter_context(squad) if ports else None
            finished = True
        finally:
            if self.keep and (finished or first_steps != [model.steps for model in models]):
                for number, model in enumerate(models):
                    model.save(self.keep / f"robot-{number}.fm")

    def digests(self, models: list[Model]) -> list[str]:
        """Of the models' learned words, unless those are on boards."""
        held = [] if self.on_boards else models
        return [hashlib.sha256(b"".join(one.buffers[: one.STORED])).hexdigest() for one in held]
