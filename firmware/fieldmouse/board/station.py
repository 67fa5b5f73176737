"""A base station: it passes frames between its USB console and a radio, and holds no key.

The host ends each frame with a line feed, and the station then sends it as a whole.
"""

from time import sleep_ms, ticks_ms

from ..native import const, object

# From ../link.py.
_START = const(0x1E)

_END = const(10)
_LONGEST_BYTES = const(96)
_HOST_GONE_MS = const(2000)
_REVIVE_AFTER_MS = const(5000)
_TICKS_MASK = const(0x3FFFFFFF)

# pyright: reportOperatorIssue=false


class Station:
    def __init__(self, console: object, radio: object) -> None:
        self._console = console
        self._radio = radio
        self._frame = bytearray(_LONGEST_BYTES)
        self._size = 0
        self._host_ms = -1  # when it last spoke, if that was lately
        self._radio_ms = ticks_ms() & _TICKS_MASK

    def run(self) -> None:
        while True:
            now_ms = ticks_ms() & _TICKS_MASK
            if not self._pass_down(now_ms) | self._pass_up(now_ms):
                sleep_ms(1)

    def close(self) -> None:
        """It has nothing to keep."""

    def _pass_down(self, now_ms: int) -> int:
        size = self._console.read()
        for i in range(size):
            self._take(self._console.chunk[i], now_ms)
        if self._host_ms >= 0 and (now_ms - self._host_ms) & _TICKS_MASK >= _HOST_GONE_MS:
            self._host_ms = -1
        return size

    def _take(self, byte: int, now_ms: int) -> None:
        if byte == _END and self._size:
            self._host_ms = now_ms
            self._radio.write(self._frame, self._size)
        if byte == _START or (byte >= 0x80 and 0 < self._size < _LONGEST_BYTES):
            self._size = 1 if byte == _START else self._size + 1
            self._frame[self._size - 1] = byte
        else:
            self._size = 0

    def _forward(self, packet: bytearray, size: int) -> None:
        """Only what a robot might have sent, less its padding: the console has little to spare."""
        from_robot = packet[1] & 1 if size > 1 and packet[0] == _START else packet[0] >> 7
        if from_robot and size <= _LONGEST_BYTES:
            while not packet[size - 1]:
                size -= 1
            self._console.write(packet, size)

    def _pass_up(self, now_ms: int) -> int:
        size = self._radio.read()
        if size:
            self._radio_ms = now_ms
            if self._host_ms >= 0:  # with no reader the console would fill, and stall
                self._forward(self._radio.chunk, size)
        elif (now_ms - self._radio_ms) & _TICKS_MASK >= _REVIVE_AFTER_MS:
            self._radio_ms = now_ms
            self._radio.revive()
        return size
