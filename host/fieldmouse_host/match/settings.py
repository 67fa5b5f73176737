"""From the URLs that the user named to a world source and a referee. Refuses what cannot work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.match import Team as Players
from fieldmouse_sim.soccer.world.body import USUAL, Body
from fieldmouse_sim.soccer.world.leagues import LEAGUES, League

from ..common.errors import UserError
from ..common.sighting import Sighting, Team
from ..league import sources, vssreferee
from ..league.firasim import DIALECTS
from ..league.network import Address, listening, read_address
from ..league.sources import scheme_of
from .backends import Backend, FiraBackend, RecordedBackend
from .pacing import live_frames, recorded_frames
from .referees import LeagueReferee, Referee
from .simulated import SimulatedBackend
from .tracker import Tracker
from .world_sources import TrackedSource, WorldSource

if TYPE_CHECKING:
    from ..vision.calibration import Calibration
    from ..vision.source import Show

SIMULATED, RENDERED, CAMERA = "sim", "rendered", "camera"
MOST_ID = 255


def _refuse(wrong: object, message: str) -> None:
    if wrong:
        raise UserError(message)


@dataclass(frozen=True)
class MatchSettings:
    vision: str = "sim://"
    calibration: Path | None = None
    referee: str | None = None
    bodies: str | None = None  # where FIRASim or TraveSim takes our wheel commands
    colour: Team = "blue"
    side: str | None = None
    ids: str | None = None
    change_ends: bool = False
    usual_body: ClassVar[Body] = USUAL

    def __post_init__(self) -> None:
        known = (SIMULATED, RENDERED, CAMERA, *sources.USUAL)
        _refuse(
            self.scheme and self.scheme not in known,
            f"--vision takes a file, or one of {', '.join(f'{one}://' for one in known)}",
        )
        _refuse(not self.scheme and not Path(self.vision).is_file(), f"{self.vision} is no file.")

    @property
    def scheme(self) -> str:
        return scheme_of(self.vision)

    @property
    def is_direct(self) -> bool:
        """Whether the match is played in our simulator, with no vision between."""
        return self.scheme == SIMULATED

    @property
    def is_ours(self) -> bool:
        """Whether the world is our own simulator's."""
        return self.scheme in (SIMULATED, RENDERED)

    @property
    def is_live(self) -> bool:
        return bool(self.scheme) and not self.is_ours

    @property
    def ends_by_hand(self) -> bool:
        """Whether Ctrl-C is a usual way to end the match, which then has a result."""
        return self.is_live

    @property
    def is_table(self) -> bool:
        """Whether vision shows real robots, so that theirs are the wheels to turn."""
        return self.is_live and self.scheme not in DIALECTS

    @property
    def usual_opponents(self) -> str | None:
        return "fixed" if self.is_ours else None

    @property
    def description(self) -> str:
        if self.is_ours:
            return "in Fieldmouse's simulator"
        if self.is_table:
            return "on a real table"
        return "in a league's simulator" if self.is_live else "from a recording"

    @property
    def colours(self) -> tuple[Team, Team]:
        return ("blue", "yellow") if self.colour == "blue" else ("yellow", "blue")

    @property
    def swapped(self) -> bool:
        return self.side == "right" if self.side else self.colour == "yellow"

    @property
    def league(self) -> str | None:
        """The one that these imply, if any."""
        if self._calibration:
            return self._calibration.settings.league
        return "vsss" if self.scheme in DIALECTS or self.referee else None

    def check(self, league: League, on_boards: bool, against: str | None) -> None:
        _refuse(
            on_boards and not self.scheme,
            "Real robots would drive blind on a recording. Use sim:// or arm:// robots.",
        )
        _refuse(
            self.calibration and not self._calibration,
            "--calibration is for a camera or a video. Name one with --vision.",
        )
        _refuse(self.ids and self.is_ours, "--ids is not for our simulator.")
        _refuse(self.change_ends and not self.referee, "Our referee always changes ends.")
        _refuse(
            self.referee and not self.is_live,
            "The league's referee cannot see this pitch. Name a live source with --vision.",
        )
        _refuse(
            against and not (self.is_ours or self.bodies),
            "--against needs a simulator for the opponents to play in.",
        )
        ours, _ = self._ids(league, against)
        if calibration := self._calibration:
            _refuse(
                calibration.league.robots != league.robots,
                f"The calibration is of a {self.league} field. Leave out --league.",
            )
            readable = calibration.ids(self.colour)
            _refuse(
                set(ours or ()) - set(readable),
                f"Of {self.colour} robots, this calibration can read the ids {readable}, and ours "
                f"are {ours}. Give --colour or --ids, or calibrate with our layout and colours.",
            )
        if self.scheme in sources.USUAL:
            read_address(self.vision, sources.USUAL[self.scheme])
        if self.referee:
            self._referee_address()
        if self.bodies:
            _refuse(
                scheme_of(self.bodies) != self.scheme,
                f"{self.bodies} needs --vision {scheme_of(self.bodies)}://HOST:PORT.",
            )
            _refuse(
                not self.referee and not self._port_for("replacer"),
                "Our referee must be able to place the ball. Add ?replacer=20011 to --robots.",
            )
            _refuse(
                against and not self._port_for("opponents"),
                "--against needs the other team's port. Add opponents=PORT to --robots.",
            )

    @contextmanager
    def opened(
        self, match: Match, opponents: Players, seed: int, show: "Show | None" = None
    ) -> Iterator[tuple[WorldSource, Referee]]:
        """`opponents` are for a simulator, if they are ours to run. `show` is for a camera."""
        if self.is_direct:
            yield (source := WorldSource(match)), Referee(source)
            return
        league, counts = match.league, Counter[str]()
        ids = self._ids(league, self.bodies and opponents)
        with ExitStack() as stack:
            if self.scheme == RENDERED:
                from .rendered import rendering_camera

                name = next(name for name, one in LEAGUES.items() if one.robots == league.robots)
                backend = SimulatedBackend(match, opponents, seed)
                sightings = backend.sightings(rendering_camera(name, self.colours, seed, show))
                frames = backend.exposed(recorded_frames(sightings))
            else:
                backend, sightings = self._backend(match, ids), self.sightings(league, counts, show)
                frames = (live_frames if backend.live else recorded_frames)(sightings)
            stack.enter_context(closing(backend))
            teams = [team for team in range(2) if ids[team]]
            tracker = Tracker(league, self.colours, ids)
            source = TrackedSource(match, frames, tracker, backend, teams, counts)
            if not self.referee:
                yield source, Referee(source)
                return
            address = self._referee_address()
            udp = stack.enter_context(listening(address))
            link = vssreferee.RefereeLink(udp, address.beside("placement"))
            yield source, LeagueReferee(source, link, self.colours, ids, self.change_ends, counts)

    @cached_property
    def _calibration(self) -> "Calibration | None":
        if self.is_ours or sources.is_league_source(self.vision):
            return None
        from ..vision.calibration import read_calibration

        return read_calibration(self.calibration or Path("calibration.toml"))

    def _ids(self, league: League, opponents: object) -> list[Sequence[int] | None]:
        """For each team whose robots we drive."""
        usual = range(league.robots)
        words = [word.strip() for word in self.ids.split(",")] if self.ids else map(str, usual)
        ours = [int(word) if word.isdecimal() and len(word) < 4 else MOST_ID + 1 for word in words]
        _refuse(
            not len(ours) == len(set(ours)) == league.robots or max(ours) > MOST_ID,
            f"--ids takes {league.robots} different ids up to {MOST_ID}, the keeper's first, "
            f"as in {','.join(map(str, usual))}.",
        )
        return [ours, usual if opponents else None]

    def _referee_address(self) -> Address:
        url, scheme = self.referee or "", vssreferee.SCHEME
        _refuse(scheme_of(url) != scheme, f"--referee takes {scheme}://{vssreferee.USUAL}")
        return read_address(url, vssreferee.USUAL, ["placement"])

    @cached_property
    def _commands(self) -> Address:
        usual = DIALECTS[self.scheme].usual_commands
        return read_address(self.bodies or "", usual, ["replacer", "opponents"])

    def _port_for(self, option: str) -> Address | None:
        shared = self._commands if DIALECTS[self.scheme].one_port else None
        return self._commands.beside(option) or shared

    def _backend(self, match: Match, ids: list[Sequence[int] | None]) -> Backend:
        if not self.bodies:
            return Backend() if self.is_live else RecordedBackend()
        teams = zip((self._commands, self._port_for("opponents")), self.colours, ids, strict=True)
        driven: list[tuple[Address, Team, Sequence[int]]] = [
            (port, colour, own) for port, colour, own in teams if port and own
        ]
        return FiraBackend(match.game, driven, self._port_for("replacer"))

    def sightings(
        self, league: League, counts: Counter[str], show: "Show | None" = None
    ) -> Iterator[Sighting]:
        if self._calibration:
            from ..vision.source import camera_sightings

            return camera_sightings(self.vision, self._calibration, show)
        return sources.league_sightings(self.vision, counts, league)
