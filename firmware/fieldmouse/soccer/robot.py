"""A robot's loop: frames from the host in, the player in the middle, motors and a report out."""

from ..link import SEQUENCE_MASK
from ..native import const, object, words
from . import messages, scene
from .player import Player

STOP_AFTER_MS = const(150)  # without a world state
DISARM_AFTER_MS = const(2000)
_TICKS_MASK = const(0x3FFFFFFF)  # where MicroPython's ticks wrap
_CHUNK_BYTES = const(128)


class Robot:
    """Boots disarmed, and moves only while an armed link keeps delivering world states.

    `port` has `write` and a `readinto` that does not wait. `motors` is called with the left and
    right wheel speeds in mm/s.
    """

    def __init__(self, player: Player, port: object, motors: object) -> None:
        self.armed = False
        self._player = player
        self._port = port
        self._motors = motors
        self._codec = messages.codec()
        self._chunk = bytearray(_CHUNK_BYTES)
        self._report = words(messages.REPORT_WORDS)
        self._report[messages.NUMBER] = player.number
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
        self._report[messages.LEFT_MM_S] = left_mm_s
        self._report[messages.RIGHT_MM_S] = right_mm_s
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
        if kind == messages.WORLD:
            if not self.armed or self._play(now_ms):
                self._reply()
        elif kind == messages.STOP:
            self.disarm()
        elif kind == messages.ARM and not self.armed:
            self._codec.decode(self._player.scene, scene.PITCH)
            self._sequence = self._codec.sequence()
            self._heard_ms = now_ms
            self.armed = True

    def _play(self, now_ms: int) -> bool:
        elapsed_frames = (self._codec.sequence() - self._sequence) & SEQUENCE_MASK
        if not 0 < elapsed_frames <= SEQUENCE_MASK >> 1:
            return False  # a repeat, or one that a newer frame overtook
        self._sequence = self._codec.sequence()
        self._heard_ms = now_ms
        view = self._player.scene
        self._codec.decode(view, scene.WORLD)
        self._player.play(elapsed_frames)
        self._drive(view[scene.LEFT_MM_S], view[scene.RIGHT_MM_S])
        return True

    def _reply(self) -> None:
        self._report[messages.ARMED] = int(self.armed)
        self._report[messages.ACTION] = self._player.scene[scene.ACTION]
        self._port.write(self._codec.encode(messages.REPORT, self._codec.sequence(), self._report))
