"""Who calls the match. Both referees write the game's own referee record and its team views."""

from collections import Counter
from collections.abc import Sequence

from fieldmouse.soccer import scene
from fieldmouse_sim.soccer import game as simulator
from fieldmouse_sim.soccer.rules import referee as laws
from fieldmouse_sim.soccer.rules.statistics import count_frame, count_whistle
from fieldmouse_sim.soccer.world.leagues import FRAME_HZ

from ..common.sighting import Team
from ..league.vssreferee import Command, RefereeLink
from ..logs.snapshot import SHOOT_OUT
from .placing import places
from .world_sources import WorldSource

# The league's referee may see the ball cross the line this much sooner than our tracker does.
LATE_GOAL_FRAMES = FRAME_HZ // 4


class Referee:
    """Ours: the simulator's rules, with each restart held until the pitch is ready for it."""

    own = True

    def __init__(self, source: WorldSource) -> None:
        self.notice, self.half = "", 1
        self.placing = source.tracked  # our simulator begins with everything in its place
        self._source, self._game = source, source.game

    @property
    def awaits_restart(self) -> bool:
        """Whether the latest call has yet to be taken."""
        return self._game.referee.phase not in (scene.PLAYING, scene.FULL_TIME)

    def step(self, held: bool) -> None:
        """Take a frame, in which play may be held up by something else."""
        if not held and not self.placing and simulator.referee_frame(self._game):
            self._begin_restart()
        simulator.update_team_views(self._game)
        self.notice, self.half = "", int(self._game.referee.half) + 1
        if self.placing and not held:
            robots_ready = self._source.send_to_places()
            ball_ready = self._source.place_ball()
            self.placing = not (robots_ready and ball_ready)
            if not ball_ready:
                self.notice = "Waiting for the ball on its mark."

    def award(self, call: int, team: int) -> None:
        laws.whistle(self._game.referee, self._game.state, call, team)
        count_whistle(self._game.totals, laws.NOBODY)
        self._begin_restart()

    def _begin_restart(self) -> None:
        self.placing = True
        self._source.begin_restart()


class LeagueReferee(Referee):
    """VSSReferee, which sends neither the score, nor the ends, nor that the match is over."""

    own = False

    def __init__(
        self,
        source: WorldSource,
        link: RefereeLink,
        colours: Sequence[Team],
        ids: Sequence[Sequence[int] | None],
        change_ends: bool,
        counts: Counter[str],
    ) -> None:
        super().__init__(source)
        self.placing = False
        self.notice = "Waiting for the league's referee."
        self._link, self._colours, self._ids, self._change_ends = link, colours, ids, change_ends
        self._half_s = 0.0  # how far this half has got, as far as we know
        self._played = False  # since the last restart
        self._called = False  # whether this half has had one
        self._counts = counts
        self._penalty_distance = float(self._game.rules.penalty_distance)
        self._shot_in = False  # whether the ball has been in the goal, in this kick of a shoot-out
        self._late_frames = 0  # for which the last kick may still be seen to have gone in

    @property
    def awaits_restart(self) -> bool:
        return self._called and not self._played and super().awaits_restart

    def step(self, held: bool) -> None:
        game, record = self._game, self._game.referee
        for command in self._link.commands(self._counts):
            self.notice = ""
            self._obey(command)
        if record.phase == scene.PLAYING:
            record.played_frames += 1
            self._half_s += 1 / FRAME_HZ
            if not held:
                laws.note_touch(record, game.state)
                count_frame(game.totals, record, game.state, game.rules, game.actions)
        if self.half == SHOOT_OUT:
            self._judge_shoot_out()
        simulator.update_team_views(game)
        if self.placing and not held:
            self._source.send_to_places()

    def _judge_shoot_out(self) -> None:
        """The other team's penalty follows a goal and a miss alike, so vision must tell which."""
        game, record = self._game, self._game.referee
        scorers = laws.goal_for(record, game.state, game.rules)
        if record.phase == scene.PLAYING:
            self._shot_in |= scorers == record.awarded != laws.NOBODY
        elif self._late_frames:
            self._late_frames -= 1
            if self._shot_in or scorers == 1 - record.awarded:
                record.goals[1 - record.awarded] += 1
                self._late_frames = 0

    def _obey(self, command: Command) -> None:
        record = self._game.referee
        if command.half and command.half != self.half:
            if self._change_ends and (command.half - self.half) % 2:
                record.swapped ^= 1
            self.half, self._half_s = command.half, 0.0
            self._played = self._called = False
        # At full time it sets its clock back to 0, and halts.
        rewound = command.seconds < 0.1 and self._half_s > 1
        self._half_s = command.seconds
        self.placing = False
        if command.name == "GAME_ON":
            self._shot_in &= self._played
            record.phase, self._played = scene.PLAYING, command.half > 0
        elif command.name == "HALT" and rewound and self.half % 2 == 0:
            record.phase = scene.FULL_TIME
        elif command.name in ("HALT", "STOP"):
            if command.name == "HALT" or record.phase == scene.PLAYING:
                record.phase = scene.HALTED
        else:
            self._restart(command)

    def _mark_distance(self, command: Command) -> float:
        """From the goal line. VSSReferee puts the ball level with the free-ball marks for a free
        kick, and for a penalty while blue is on the right. With three a side that is the same."""
        record, rules = self._game.referee, self._game.rules
        if command.free_kick or laws.attack_sign(record, self._colours.index("blue")) < 0:
            return rules.half_length - rules.free_ball_x
        return self._penalty_distance

    def _restart(self, command: Command) -> None:
        game, record = self._game, self._game.referee
        call = laws.CALLS.index(command.name)
        team = self._colours.index(command.team) if command.team else laws.NOBODY
        scorers = 1 - team if call == laws.KICK_OFF and self._played else laws.NOBODY
        if scorers != laws.NOBODY:
            record.goals[scorers] += 1
        if self._played:
            next_kick = call == record.call == laws.PENALTY and team != record.awarded
            self._late_frames = LATE_GOAL_FRAMES if next_kick and self.half == SHOOT_OUT else 0
        count_whistle(game.totals, scorers)
        laws.whistle(record, game.state, call, team)
        game.rules.penalty_distance = self._mark_distance(command)
        if command.quadrant:
            record.call_x, record.call_y = command.quadrant
        # Before a match it runs through every restart, only to check the teams' answers.
        self.placing = self._called = command.half > 0
        self._played = False
        for side, (colour, ids) in enumerate(zip(self._colours, self._ids, strict=True)):
            if ids:
                self._link.place(colour, dict(zip(ids, places(game, side), strict=True)))
