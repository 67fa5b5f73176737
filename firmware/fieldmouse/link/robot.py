"""A robot's turn of the loop: frames from the host in, a task, then wheels and a report out."""

from typing import Any

from ..fixed import clamp
from ..layout import word
from ..motors.supervisor import Safety, Supervisor
from ..native import kernel, words
from .codec import FRAME_MASK, Link
from .messages import ARM, HELLO, JOIN, RULE, STOP, WORLD, Report
from .session import IGNORED, LAPSED, NOTHING, Session, SessionState, next_message

BATTERY_GAUGE = 0
_NO_FRAME = -1


class Turn(Report):
    frame = word(_NO_FRAME, FRAME_MASK, "The last that was played", _NO_FRAME)
    elapsed_frames = word(0, FRAME_MASK, "Before the newest world state; 0 if it was not played")


@kernel
def is_new(turn: Turn, own: SessionState, link: Link) -> bool:
    """Whether to play the world state just found. A host may say one again, for an answer."""
    turn.armed, turn.elapsed_frames = own.armed, 0
    if own.armed:
        turn.elapsed_frames = 1 if turn.frame == _NO_FRAME else link.frame - turn.frame & FRAME_MASK
        turn.frame = link.frame
    return turn.elapsed_frames > 0


@kernel
def set_gauge(turn: Turn, gauge: int, reading: int) -> None:
    turn.gauge, turn.reading = gauge, clamp(reading, -1 << 14, (1 << 14) - 1)


@kernel
def gauge_battery(turn: Turn, safety: Safety) -> None:
    """In units of 4 mV. A battery that is within a sixteenth of flat gives -1 minus that, with the
    lowest bit saying whether it is flat."""
    reading = min(safety.battery_mv >> 2, (1 << 14) - 1)
    if safety.flat or safety.battery_mv < safety.flat_mv + (safety.flat_mv >> 4):
        reading = -1 - (reading >> 1 << 1 | safety.flat)
    set_gauge(turn, BATTERY_GAUGE, reading)


class LinkedRobot:
    """Boots disarmed, and moves only while its host keeps delivering new world states."""

    league: Any = None  # that its model was trained for

    def __init__(self, learner: Any, session: Session, supervisor: Supervisor) -> None:
        self.learner = learner
        self.session = session
        self.supervisor = supervisor
        self._driving = False
        self.dismissed = False  # by the first STOP since it played, until someone clears it
        self.whistled = False  # if it has time to save while armed, likewise
        self.on_request: Any = None  # called with the kind of an ASK or STORE for this robot
        self.replies_first = False  # before it drives, for a port that never makes it wait
        self._turn = words(Turn.WORDS, Turn.FIRST)
        # Each attribute that is looked up costs a Pico 3 us, so these are kept at hand.
        self._port, self._own, self._safety = session.port, session.state, supervisor.state
        codec = session.codec
        self._link, self._incoming, self._outgoing = codec.state, codec.incoming, codec.outgoing

    @property
    def armed(self) -> bool:
        return self._own[SessionState.armed] == 1

    def poll(self, now_ms: int) -> int:
        """Do whatever has arrived and then what is due, and return how many bytes had arrived."""
        try:
            return self._work(now_ms)
        except BaseException:
            self.disarm()
            raise

    def disarm(self) -> None:
        self.supervisor.stop()
        self.leave_play()

    def leave_play(self) -> None:
        """Disarm, but leave the wheels to whoever drives them next."""
        self._own[SessionState.armed] = 0
        self._turn[Turn.left_mm_s] = self._turn[Turn.right_mm_s] = 0

    def _work(self, now_ms: int) -> int:
        size = self._port.read()
        while True:
            kind = next_message(
                self._own, self._link, self._incoming, self._port.chunk, size, now_ms
            )
            if kind == WORLD:
                self._follow(self._respond(), now_ms)
            elif kind == NOTHING:
                break
            elif kind != IGNORED:
                self._obey(kind, now_ms)
        self.supervisor.tick(now_ms)
        if self._safety[Safety.flat] and self.armed:
            self.disarm()
        return size

    def _follow(self, reply_size: int, now_ms: int) -> None:
        if reply_size and self.replies_first:
            self._port.write(self._outgoing, reply_size)
        if self._turn[Turn.elapsed_frames]:
            self._act(now_ms)
        if reply_size and not self.replies_first:
            self._port.write(self._outgoing, reply_size)

    def _obey(self, kind: int, now_ms: int) -> None:
        if kind == LAPSED:
            self.disarm()
        elif kind == ARM:
            if not self.armed and not self._safety[Safety.flat]:
                self._arm()
        elif kind == RULE:
            if self.armed:
                self._take(kind)
        elif kind == HELLO:
            self.session.challenge()
        elif kind in (STOP, JOIN):
            self.disarm()
            # A host repeats a STOP until every robot has confirmed it.
            self.dismissed |= self._turn[Turn.frame] != _NO_FRAME
            self.learner.abandon()
            self._turn[Turn.frame] = _NO_FRAME
        elif self.on_request and self._own[SessionState.invited]:
            self.on_request(kind, now_ms)

    def _arm(self) -> None:
        self._take(ARM)
        if (self._link[Link.frame] - self._turn[Turn.frame]) & FRAME_MASK > 1:
            self.learner.abandon()  # what happened meanwhile is not its action's doing
        self._own[SessionState.armed] = 1
        self._driving = bool(self._own[SessionState.invited])  # otherwise its body is simulated

    def _act(self, now_ms: int) -> None:
        """On a world state that has just been played."""
        if self._driving:
            self.supervisor.drive(self._turn[Turn.left_mm_s], self._turn[Turn.right_mm_s], now_ms)

    # What each task supplies.

    def _take(self, kind: int) -> None:
        """Take in the ARM or the RULE that has just come."""
        raise NotImplementedError

    def _respond(self) -> int:
        """Take in a world state, and play it if it `is_new`, leaving the outcome in `_turn`.

        If this robot is invited, make its report, and return the size of that. Else return 0.
        """
        raise NotImplementedError
