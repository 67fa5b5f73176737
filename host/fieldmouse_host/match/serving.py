"""A match in our simulator against a program that takes it for FIRASim, and us for VSSReferee."""

import itertools
import math
import socket
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from fieldmouse.soccer import scene
from fieldmouse_sim.soccer import game as simulator
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.match import Team as Players
from fieldmouse_sim.soccer.rules.referee import CALLS, FREE_BALL, GOAL_KICK, NOBODY, attack_sign
from fieldmouse_sim.soccer.world.body import Bodies
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import BALL, FRAME_HZ, ROBOT_HALF_M, TEAM, League
from fieldmouse_sim.soccer.world.physics import put

from ..common.errors import UserError
from ..common.sighting import Team
from ..league import sources, vssreferee
from ..league.firasim_server import FIRASIM, FIRASIM_BODY, FiraServer, is_inside
from ..league.messages import Malformed
from ..league.network import Address, listening, read_address, received, send
from ..league.vssreferee import Command, Places
from .referees import Referee
from .settings import MatchSettings
from .synchroniser import Synchroniser
from .world_sources import WorldSource

VISITORS = 1  # their team's index
ANSWER_FRAMES = FRAME_HZ  # for their places to come
STOP_FRAMES = FRAME_HZ // 2  # from then until play


@dataclass(frozen=True)
class Addresses:
    vision: Address
    commands: Address
    referee: Address | None

    @classmethod
    def read(cls, vision: str, commands: str, referee: str | None) -> "Addresses":
        def address(option: str, url: str, scheme: str, usual: str, *ports: str) -> Address:
            if sources.scheme_of(url) != scheme:
                raise UserError(f"--{option} takes an address such as {scheme}://{usual}")
            return read_address(url, usual, ports)

        calls = vssreferee.SCHEME, vssreferee.USUAL, "placement"
        return cls(
            address("vision", vision, "firasim", sources.USUAL["firasim"]),
            address("robots", commands, "firasim", FIRASIM.usual_commands),
            address("referee", referee, *calls) if referee else None,
        )


class ServedSource(WorldSource):
    def __init__(self, match: Match, server: FiraServer, counts: Counter[str]) -> None:
        super().__init__(match)
        self.league, self.counts, self._server = match.league, counts, server

    def begin_restart(self) -> None:
        self._server.restore()
        super().begin_restart()

    def move(self, stale_frames: float) -> None:
        self._server.listen()
        self._server.turn_wheels(self.game.team_views[VISITORS, scene.World.phase] == scene.PLAYING)
        super().move(stale_frames)
        self._server.publish()

    def remarks(self) -> list[str]:
        counts = self.counts
        sentences = {
            "own": "{} commands for our own robots were ignored.",
            "malformed": "{} malformed packets or commands were ignored.",
            "refused": "{} placements were refused, for a robot that had no room.",
        }
        return [sentence.format(counts[key]) for key, sentence in sentences.items() if counts[key]]


class HostReferee(Referee):
    """Ours, which keeps the teams at their ends and says what it calls, as VSSReferee does."""

    def __init__(
        self,
        source: ServedSource,
        colours: tuple[Team, Team],
        address: Address | None,
        answers: socket.socket | None,
    ) -> None:
        super().__init__(source)
        self._league, self._counts = source.league, source.counts
        self._colours, self._address, self._answers = colours, address, answers
        self._our_sign = attack_sign(self._game.referee, 0)
        self._begin_restart()

    def step(self, held: bool) -> None:
        super().step(held)
        record = self._game.referee
        self._hear_places()
        if held or record.phase == scene.FULL_TIME:
            name = "HALT"
        elif record.phase == scene.PLAYING:
            name = "GAME_ON"
        else:
            name = CALLS[record.call] if record.pause_frames > STOP_FRAMES else "STOP"
        if name != self._said:
            if name == "STOP":
                self._take_places()
            self._say(name)

    def _begin_restart(self) -> None:
        record = self._game.referee
        record.swapped ^= attack_sign(record, 0) != self._our_sign
        record.pause_frames = STOP_FRAMES + ANSWER_FRAMES * bool(self._address)
        self._hear_places()
        self._said, self._places = "", {}
        self._source.begin_restart()

    def _say(self, name: str) -> None:
        record, self._said = self._game.referee, name
        team = quadrant = None
        if name in CALLS and record.awarded != NOBODY:
            team = self._colours[record.awarded]
        if name == CALLS[FREE_BALL]:
            quadrant = (1 if record.call_x > 0 else -1, 1 if record.call_y > 0 else -1)
        seconds = max(record.played_frames / FRAME_HZ - record.half * self._league.half_s, 0)
        seconds *= record.phase != scene.FULL_TIME  # its only sign that the match is over
        if self._address:
            command = Command(name, team, quadrant, float(seconds), self.half)
            send(self._address, vssreferee.command_packet(command))

    def _hear_places(self) -> None:
        for packet in received(self._answers) if self._answers else ():
            try:
                colour, places = vssreferee.read_placement(packet)
            except Malformed:
                self._counts["malformed"] += 1
                continue
            if colour == self._colours[VISITORS]:
                self._places: Places = {n: places[n] for n in places if n < self._league.robots}

    def _take_places(self) -> None:
        """If any of their robots would overlap something, they all keep the usual places."""
        record, bodies, places = self._game.referee, self._game.bodies, self._places
        if not places:
            return
        if record.call == GOAL_KICK and record.awarded == VISITORS:  # it is on the keeper's side
            record.call_y = max(places.values(), key=lambda place: self._our_sign * place[0])[1]
            self._source.begin_restart()
        spots = {i: (bodies[i].x, bodies[i].y) for i in range(BALL) if bodies[i].present}
        spots |= {TEAM * VISITORS + number: place[:2] for number, place in places.items()}
        gaps = itertools.starmap(math.dist, itertools.combinations(spots.values(), 2))
        inside = all(is_inside(self._league, *spot) for spot in spots.values())
        if not inside or min(gaps) < 2 * ROBOT_HALF_M:
            self._counts["refused"] += 1
            return
        for number, place in places.items():
            put(bodies[TEAM * VISITORS + number], *place)


@dataclass(frozen=True, kw_only=True)
class ServeSettings(MatchSettings):
    """`colour` is ours."""

    addresses: Addresses
    usual_body = FIRASIM_BODY

    @property
    def usual_opponents(self) -> None:
        return None

    @property
    def ends_by_hand(self) -> bool:
        return True

    @contextmanager
    def opened(
        self, match: Match, opponents: Players, seed: int, show: object = None
    ) -> Iterator[tuple[WorldSource, Referee]]:
        to, counts = self.addresses, Counter[str]()
        with ExitStack() as stack:
            udp = stack.enter_context(listening(to.commands))
            placement = to.referee and to.referee.beside("placement")
            answers = stack.enter_context(listening(placement)) if placement else None
            server = FiraServer(match, self.colours, [VISITORS], udp, to.vision, counts)
            match.run(0)  # so that it is compiled before the program is kept waiting
            self._await_visitors(server, counts)
            source = ServedSource(match, server, counts)
            yield source, HostReferee(source, self.colours, to.referee, answers)

    def _await_visitors(self, server: FiraServer, counts: Counter[str]) -> None:
        """Some programs send nothing until they hear GAME_ON, so that is said each second."""
        to, (ours, theirs) = self.addresses, self.colours
        print(f"Waiting for {theirs}'s wheel speeds at {to.commands.url}", file=sys.stderr)
        pace, game_on = Synchroniser(None, FRAME_HZ, True), Command("GAME_ON", None, None, 0, 0)
        for frame in itertools.count():
            server.publish()
            if to.referee and frame % FRAME_HZ == 0:
                send(to.referee, vssreferee.command_packet(game_on))
            pace.frame([])
            server.listen()
            if counts["commands"]:
                return
            if counts["own"]:
                raise UserError(f"The program drives {ours}, as we do. Give --colour {theirs}.")


def serve_bare(to: Addresses, league: League, bodies: Bodies, seed: int) -> None:
    """The simulator alone, for ever: programs drive both teams, and nobody referees."""
    match = Match(league, (None, None), seed, conditions=Conditions(bodies=bodies))
    pace = Synchroniser(None, FRAME_HZ, True)
    with listening(to.commands) as udp:
        server = FiraServer(match, ("blue", "yellow"), range(2), udp, to.vision, Counter())
        print(f"Taking commands at {to.commands.url}. Ctrl-C ends it.", file=sys.stderr)
        while True:
            server.publish()
            pace.frame([])
            server.listen()
            server.turn_wheels()
            simulator.move(match.game)
