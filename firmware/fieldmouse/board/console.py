"""The link over the board's own USB console. Ctrl-C still reaches the REPL."""

import select
import sys

from ..native import const, object

_CHUNK_BYTES = const(96)


def _poller(stream: object, event: int) -> object:
    poller = select.poll()
    poller.register(stream, event)
    poller.ipoll(0)  # only its first call allocates
    return poller


def _ready(poller: object) -> bool:
    for _ in poller.ipoll(0):
        return True
    return False


class Port:
    def __init__(self) -> None:
        self.chunk = bytearray(_CHUNK_BYTES)
        self._byte = bytearray(1)
        self._readable = _poller(sys.stdin.buffer, select.POLLIN)
        self._writable = _poller(sys.stdout.buffer, select.POLLOUT)

    def read(self) -> int:
        """A byte at a time, since the console waits for as many as are asked of it."""
        size = 0
        while size < _CHUNK_BYTES and _ready(self._readable):
            sys.stdin.buffer.readinto(self._byte)
            self.chunk[size] = self._byte[0]
            size += 1
        return size

    def write(self, frame: bytearray, size: int) -> None:
        """Dropped if the host has stopped reading, since the console would wait half a second."""
        if _ready(self._writable):
            sys.stdout.buffer.write(frame, size)  # pyright: ignore[reportCallIssue]

    def revive(self) -> None:
        """A wire needs none."""
