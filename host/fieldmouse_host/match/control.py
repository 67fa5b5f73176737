"""Whether there may be play: the operator and the state of vision come before the referee."""

from collections.abc import Callable, Sequence

from fieldmouse.soccer import scene
from fieldmouse_sim.soccer.rules.referee import CALLS, KICK_OFF, NOBODY
from fieldmouse_sim.soccer.world.leagues import FRAME_HZ

from ..common.errors import UserError
from ..common.sighting import Team
from ..live.commands import Foul, Halt, OperatorCommand, Score, Start, Stop
from .referees import Referee
from .world_sources import WorldSource

# After fault for this long someone may be reaching over the pitch, so the operator restarts play.
LATCH_FRAMES = FRAME_HZ
GIVE_UP_FRAMES = 60 * FRAME_HZ


class MatchControl:
    """`commands` gives the operator's. Without an operator, play starts and resumes by itself."""

    def __init__(
        self,
        source: WorldSource,
        referee: Referee | None = None,
        colours: Sequence[Team] = ("blue", "yellow"),
        commands: Callable[[], list[OperatorCommand]] | None = None,
    ) -> None:
        self.source, self.referee, self.colours = source, referee or Referee(source), colours
        self.stopped = self.held = False
        self.notice = ""
        self.corrections = [0, 0]  # the goals that the operator has added to each team's
        self._record = source.game.referee
        self._commands = commands
        self._waits = commands is not None and self.referee.own  # for the operator to start play
        self._halt = "Ready for the kick-off." if self._waits else ""
        self._refusal = ""
        self._half_begun = False
        self._fault_frames = self._waiting_frames = 0

    @property
    def goals(self) -> list[int]:
        """The robots hear only of those that the referee gave: a correction is no reward."""
        given = self._record.goals.tolist()
        return [given[team] + self.corrections[team] for team in range(2)]

    def step(self) -> None:
        """Decide this frame, and update the teams' views."""
        for command in self._commands() if self._commands else ():
            self._obey(command)
        fault = self.source.fault()
        self._fault_frames = self._fault_frames + 1 if fault else 0
        if self._waits and self._fault_frames == LATCH_FRAMES and not self._halt:
            self._halt = "Play was halted because vision failed."
        self.held = bool(fault or self._halt)
        half = self.referee.half
        self.referee.step(self.held)
        if self.referee.half != half:
            self._half_begun = False
            if self._waits:
                self._halt, self.held = "Half time. The teams change ends.", True
        if self._record.phase == scene.PLAYING:
            self._half_begun, self._refusal = True, ""
        if self.held and self._record.phase != scene.FULL_TIME:
            self.source.game.team_views[:, scene.World.phase] = scene.HALTED
        self.notice = fault or (self._halt and f"{self._halt} {self._next_restart()}Press Start.")
        self.notice = f"{self._refusal} {self.notice or self.referee.notice}".strip()
        if not self._commands and not self.source.recorded:
            stuck = fault or (self.referee.own and self.notice)
            self._waiting_frames = self._waiting_frames + 1 if stuck else 0
            if self._waiting_frames >= GIVE_UP_FRAMES:
                raise UserError(f"{self.notice} Gave up after {GIVE_UP_FRAMES // FRAME_HZ} s.")

    def correct(self, score: Score) -> None:
        team = self.colours.index(score.team)
        self.corrections[team] += max(score.change, -self.goals[team])

    def _next_restart(self) -> str:
        if not (self._half_begun and self.referee.awaits_restart):
            return ""
        call, team = CALLS[self._record.call], self._record.awarded
        taker = "" if team == NOBODY else f" for {self.colours[team]}"
        return f"A {call}{taker} is next. "

    def _obey(self, command: OperatorCommand) -> None:
        match command:
            case Start():
                if not self._halt:
                    self.source.skip_ball_placement()
                self._halt, self.stopped, self._fault_frames = "", False, 0
                self._refusal = ""
            case Halt():
                self._halt = self._halt or "Halted."
            case Stop():
                self._halt, self.stopped = "Play is stopped.", True
            case Score():
                self.correct(command)
            case Foul() if not self._half_begun and command.call != CALLS[KICK_OFF]:
                self._refusal = f"A half begins with a kick-off, not a {command.call}."
            case Foul():
                team = self.colours.index(command.team) if command.team else NOBODY
                self.referee.award(CALLS.index(command.call), team)
                self._refusal = ""
