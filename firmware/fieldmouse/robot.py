"""A robot's loop: frames from the host in, a task in the middle, motors and a report out."""

from .link import SEQUENCE_MASK, Codec
from .native import const, object, words

# The kinds of message that every task has. Each task lays out their fields in its own way.
STOP = const(0)  # host: disarm
ARM = const(1)  # host: obey world states that come after this sequence number
WORLD = const(2)  # host: a world state; its sequence number counts the task's frames
REPORT = const(3)  # robot: the answer to a world state, under the same sequence number

# A report.
NUMBER = const(0)
ARMED = const(1)
ACTION = const(2)
LEFT_MM_S = const(3)
RIGHT_MM_S = const(4)
REPORT_WORDS = const(5)

STOP_AFTER_MS = const(150)  # without a world state
DISARM_AFTER_MS = const(2000)
_TICKS_MASK = const(0x3FFFFFFF)  # where MicroPython's ticks wrap
_CHUNK_BYTES = const(128)


class LinkedRobot:
    """Boots disarmed, and moves only while an armed link keeps delivering world states.

    `port` has `write` and a `readinto` that does not wait. `motors` is called with the left and
    right wheel speeds in mm/s.
    """

    def __init__(self, number: int, codec: Codec, port: object, motors: object) -> None:
        self.armed = False
        self._port = port
        self._motors = motors
        self._codec = codec
        self._chunk = bytearray(_CHUNK_BYTES)
        self._report = words(REPORT_WORDS)
        self._report[NUMBER] = number
        self._sequence = 0
        self._heard_ms = 0
        self._moving = False
        self._drive(0, 0)

    def poll(self, now_ms: int) -> None:
        """Do whatever has arrived. Call it every few milliseconds; it allocates nothing."""
        try:
            self._watch_clock(now_ms)
            self._read(now_ms)
        except BaseException:
            self.disarm()
            raise

    def disarm(self) -> None:
        self.armed = False
        self._drive(0, 0)

    def _drive(self, left_mm_s: int, right_mm_s: int) -> None:
        self._report[LEFT_MM_S] = left_mm_s
        self._report[RIGHT_MM_S] = right_mm_s
        self._moving = left_mm_s != 0 or right_mm_s != 0
        self._motors(left_mm_s, right_mm_s)

    def _watch_clock(self, now_ms: int) -> None:
        silent_ms = (now_ms - self._heard_ms) & _TICKS_MASK
        if self.armed and silent_ms >= DISARM_AFTER_MS:
            self.disarm()
        elif self._moving and silent_ms >= STOP_AFTER_MS:
            self._drive(0, 0)

    def _read(self, now_ms: int) -> None:
        size = self._port.readinto(self._chunk) or 0
        at = 0
        while at < size:
            at = self._codec.scan(self._chunk, at, size)
            if at < 0:
                break
            self._obey(now_ms)

    def _obey(self, now_ms: int) -> None:
        kind = self._codec.kind()
        if kind == STOP:
            self.disarm()
        elif kind == ARM and not self.armed:
            self._take(kind)
            self._sequence = self._codec.sequence()
            self._heard_ms = now_ms
            self.armed = True
        elif kind == WORLD:
            if self._take(kind) and (not self.armed or self._advance(now_ms)):
                self._reply()
        elif kind > REPORT and self.armed:
            self._take(kind)

    def _advance(self, now_ms: int) -> bool:
        elapsed_frames = (self._codec.sequence() - self._sequence) & SEQUENCE_MASK
        if not 0 < elapsed_frames <= SEQUENCE_MASK >> 1:
            return False  # a repeat, or one that a newer frame overtook
        self._sequence = self._codec.sequence()
        self._heard_ms = now_ms
        self._play(elapsed_frames)
        return True

    def _reply(self) -> None:
        self._report[ARMED] = int(self.armed)
        self._port.write(self._codec.encode(REPORT, self._codec.sequence(), self._report))

    def _take(self, kind: int) -> bool:
        """Decode the message that has just come, and say whether it is for this robot."""
        raise NotImplementedError

    def _play(self, elapsed_frames: int) -> None:
        """Act on a new world state: put the action in the report, and call `_drive`."""
        raise NotImplementedError
