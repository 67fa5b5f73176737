"""Where our robots run in a match, and keeping what they learn there."""

import hashlib
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from fieldmouse_sim.storage.files import naming

from ..common.errors import UserError, explained
from ..common.outputs import reserving
from ..emulator import pico
from ..emulator.arm import Model, emulated_robots
from ..link.connecting import connect
from ..link.discovery import find_robots
from ..link.line import Line
from ..link.mixed_team_link import AnyTeamLink, MixedTeamLink
from ..link.rpc import RpcClient
from ..link.session import TASKS, HostSession, Layouts
from ..link.stopping import Stopped
from ..link.team_link import TeamLink
from ..robots.fetching import fetch
from ..robots.leagues import warn_of_other_leagues

SIMULATED, EMULATED, PICO, BOARD = "sim://", "arm://", pico.URL, "board"
WHOLE_TEAMS = (SIMULATED, EMULATED, PICO)
NUMBERED = re.compile(r"(\d{1,3}(?:,\d{1,3})*)=(.+)")
PULL_PATIENCE_S = 15
SPARE_BYTES = 8192  # beside a model's words: its label, and the rest of a disk's block


def _kind(url: str) -> str:
    return url if url in WHOLE_TEAMS else BOARD


@dataclass(frozen=True)
class Deployment:
    """A URL may begin with robots' numbers, as in 1,2=arm://. Those with none take the rest."""

    urls: list[str]
    learn: bool
    real_time_asked: bool
    keep: Path | None
    team: str | None = None
    motors: bool = False  # whether boards turn their wheels
    named_model: bool = True  # if not, emulated Picos play what they hold, as boards do
    options: dict[str, int] = field(default_factory=dict)  # that `flash` would give emulated robots
    unsaved: list[str] = field(default_factory=list)  # why, for each model that was not written

    def __post_init__(self) -> None:
        rest = [url for numbers, url in self._entries if not numbers]
        if len(rest) > 1 and {*WHOLE_TEAMS} & {*rest}:
            raise UserError(
                f"{SIMULATED}, {EMULATED} and {PICO} each stand for the whole team. To mix them, "
                f"give numbers, as in --robots 1,2={EMULATED}"
            )
        if self.on_picos and {url for _, url in self._entries} - {PICO, SIMULATED}:
            raise UserError(f"{PICO} robots keep their own time, and mix only with {SIMULATED}.")
        if self.on_boards and not self.learn:
            raise UserError("For robots on a link, use `fieldmouse param learning=0` instead.")
        if self.keep and (kept := next(self.keep.glob("robot-*.fm"), None)):
            raise UserError(f"{kept} exists. Choose another folder for --keep.")

    @cached_property
    def _entries(self) -> list[tuple[list[int], str]]:
        numbered = ((NUMBERED.fullmatch(url), url) for url in self.urls)
        return [
            ([*map(int, found[1].split(","))], found[2]) if found else ([], url)
            for found, url in numbered
        ]

    @property
    def _links(self) -> list[str]:
        return list(dict.fromkeys(url for _, url in self._entries if _kind(url) == BOARD))

    @property
    def is_numbered(self) -> bool:
        return any(numbers for numbers, _ in self._entries)

    @property
    def on_boards(self) -> bool:
        """Whether any robot is."""
        return bool(self._links)

    @property
    def on_picos(self) -> bool:
        """Whether any robot is."""
        return any(url == PICO for _, url in self._entries)

    @property
    def real_time(self) -> bool:
        return self.real_time_asked or self.on_boards

    def kinds(self, robots: int) -> list[str]:
        """Where each robot runs: SIMULATED, EMULATED, PICO or BOARD."""
        named: dict[int, str] = {}
        for numbers, url in self._entries:
            for number in numbers:
                if number >= robots or number in named:
                    raise UserError(f"--robots may name each of robots 0 to {robots - 1} once.")
                named[number] = _kind(url)
        rest = [url for numbers, url in self._entries if not numbers]
        if rest and len(named) == robots > 0:
            raise UserError(f"No robot is left for {rest[0]}")
        return [named.get(n, _kind(rest[0]) if rest else SIMULATED) for n in range(robots)]

    def refuse_for(self, strategy: str) -> None:
        if self.urls != [SIMULATED] or self.keep:
            raise UserError(
                f"{strategy} is built into the simulator, and has no model for a robot."
            )

    @contextmanager
    def running(
        self, models: list[Model], layouts: Layouts, arming: Sequence[int] = (), league: str = ""
    ) -> Iterator[AnyTeamLink | None]:
        """Yields the link to the robots that do not run in this process, if any. What they learn is
        kept even if the match is cut short, and unless they are boards it is then in `models`."""
        kinds = self.kinds(len(models))
        if self.keep:
            self.keep.mkdir(parents=True, exist_ok=True)
        at_first = self.digests(models)
        boards = [number for number, kind in enumerate(kinds) if kind == BOARD]
        emulated = {n: model for n, model in enumerate(models) if kinds[n] in (EMULATED, PICO)}
        finished = False
        try:
            with ExitStack() as stack, ExitStack() as room:
                self._reserve(room, models, bool(emulated))
                links, task = [], TASKS[models[0].KIND] if models else ""
                if boards:
                    session = stack.enter_context(connect(self._links, self.team, layouts))
                    found = find_robots(session, boards, wait_s=0.5)  # it refuses two with one id
                    if league:
                        warn_of_other_leagues(session, found, league)
                    stack.push(lambda _, fault, __: self._pull(session, fault))
                    links.append(TeamLink(session, boards, task, arming, self.motors))
                if emulated:
                    lines, key = stack.enter_context(self._emulating(emulated))
                    own = stack.enter_context(HostSession(lines, key, layouts))
                    links.append(TeamLink(own, emulated, task, arming))
                team_link = MixedTeamLink(*links) if len(links) > 1 else next(iter(links), None)
                if team_link:
                    stack.callback(team_link.stop)  # before anything that takes time
                yield team_link
            finished = True
        finally:
            models[:] = [emulated.get(number, model) for number, model in enumerate(models)]
            if self.keep and (finished or at_first != self.digests(models)):
                for number, model in enumerate(models):
                    if number not in boards:
                        with self._keeping(self.keep, number) as path:
                            model.save(path)

    def _emulating(
        self, models: dict[int, Model]
    ) -> AbstractContextManager[tuple[list[Line], bytes]]:
        options = {"learning": self.learn, **self.options}
        if not self.on_picos:
            return emulated_robots(models, options)
        from ..emulator.pico.team import match_team  # which is slow to load

        return match_team(models, options, kept_team=not self.named_model)

    def check_kept(self) -> None:
        """For after the result has been shown, which a full disk must not cost."""
        if self.unsaved:
            raise UserError(f"Not every model was saved. {self.unsaved[0]}")

    def _reserve(self, room: ExitStack, models: list[Model], emulated: bool) -> None:
        """Room for the models, so that the log cannot take it. Emulated robots save theirs first
        among the temporary files."""
        if self.keep:
            size = sum(one.model.nbytes + SPARE_BYTES for one in models)
            for folder in [self.keep] + [Path(tempfile.gettempdir())] * emulated:
                room.enter_context(reserving(folder, size))

    @contextmanager
    def _keeping(self, folder: Path, number: int) -> Iterator[Path]:
        """A model that cannot be written does not cost us the others."""
        path = folder / f"robot-{number}.fm"
        try:
            with naming(path):
                yield path
        except OSError as fault:
            self.unsaved.append(explained(fault))
            print(f"Robot {number}'s model was not saved. {explained(fault)}", file=sys.stderr)

    def _pull(self, session: HostSession, ended_by: BaseException | None) -> None:
        """A robot that has gone quiet still has its model, and does not cost us the others'."""
        if not self.keep:
            return
        if isinstance(ended_by, Exception) and not isinstance(ended_by, Stopped):
            # Pulling takes a minute by radio, and the user is waiting to hear what went wrong.
            print("The boards keep their models, for `fieldmouse pull`.", file=sys.stderr)
            return
        for number in sorted(session.tasks):
            try:
                with self._keeping(self.keep, number) as path:
                    fetch(RpcClient(session, number, PULL_PATIENCE_S), path)
            except UserError as fault:
                print(f"{fault} Later, try `fieldmouse pull`.", file=sys.stderr)

    def digests(self, models: list[Model]) -> list[str]:
        """Of the models' learned words, but for those on boards."""
        kinds = self.kinds(len(models))
        held = (model for model, kind in zip(models, kinds, strict=True) if kind != BOARD)
        return [hashlib.sha256(one.model).hexdigest() for one in held]
