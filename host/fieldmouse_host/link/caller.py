"""The host's side of a session: tagged frames out, and only fresh and genuine ones in."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fieldmouse import link, messages
from fieldmouse.session import open_codec

from ..errors import UserError
from .line import Line

Layouts = dict[int, tuple[int, ...]]
Fields = Sequence[int] | np.ndarray
TASKS = {1: "soccer", 2: "navigation"}  # by the learner's KIND
MAX_COUNTER = 2**28 - 1
STOP_REPEATS = 3


@dataclass(frozen=True)
class Message:
    kind: int
    number: int
    frame: int
    counter: int  # of the host's frame that it answers
    fields: list[int]
    line: Line


class Caller:
    """Leaving it stops the robots and closes the lines. `layouts` are a task's own messages."""

    def __init__(self, lines: Sequence[Line], key: bytes, layouts: Layouts | None = None) -> None:
        self.lines = lines
        self.frame = 0
        self.counter = 0
        self.tasks: dict[int, str] = {}  # of the robots that have answered a HELLO
        self._session = np.array([1 + secrets.randbelow(2**23 - 1) for _ in "ab"], np.int32)
        self._sender = open_codec(layouts or {}, key)
        self._receivers = {line: open_codec(layouts or {}, key) for line in lines}
        self._waiting: dict[Line, list[tuple[int, int, Fields, Fields]]] = {
            line: [] for line in lines
        }
        self._newest: dict[tuple[int, int], int] = {}
        self._boots: dict[int, int] = {}  # the half of its challenge that is drawn at boot
        self._twins: set[int] = set()
        self._fields = np.zeros(64, np.int32)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for line in self.lines:
            line.close()

    def stop(self) -> None:
        for line in self.lines:
            self._waiting[line].clear()
            for _ in range(STOP_REPEATS):
                self.post(line, messages.STOP, messages.NOBODY)
            self.flush(line)

    def post(self, line: Line, kind: int, who: int, fields: Fields = ()) -> None:
        """Queue a message until `flush`, which on a half-duplex line must wait for our turn."""
        self._waiting[line].append((kind, who, fields, self._session))

    def call(self, line: Line, who: int) -> None:
        """Queue a HELLO. `receive` queues the JOIN for each robot that answers."""
        self._waiting[line].append((messages.HELLO, who, self._session, (0, 0)))

    def flush(self, line: Line) -> int:
        """Returns how many bytes that was."""
        frames = [self._encode(*message) for message in self._waiting[line]]
        self._waiting[line].clear()
        if frames:
            line.write(frames)
        return sum(map(len, frames))

    def receive(self) -> Iterator[Message]:
        for line, codec in self._receivers.items():
            chunk, at = bytearray(line.read()), 0
            while at < len(chunk) and (at := codec.scan(chunk, at, len(chunk))) >= 0:
                kind, number, frame, counter = codec.head[: link.REJECTED].tolist()
                newest = self._newest.get((number, kind), 0)
                fresh = counter > newest
                second = counter == newest and kind == messages.CHALLENGE
                if not (kind & 1 and (fresh or second) and codec.genuine(self._session, 0)):
                    continue
                codec.decode(self._fields, 0)
                fields = self._fields.tolist()
                if second:
                    self._note_twin(number, fields[1])
                    continue
                self._newest[number, kind] = counter
                if kind == messages.CHALLENGE:
                    self.tasks[number] = TASKS.get(fields[2], "unknown")
                    self._boots[number] = fields[1]
                    self._waiting[line].append((messages.JOIN, number, self._session, fields[:2]))
                yield Message(kind, number, frame, counter, fields, line)

    def _note_twin(self, number: int, boot: int) -> None:
        """Two answers to one HELLO are an echo, unless they are from different boots."""
        if boot != self._boots.get(number, boot) and number not in self._twins:
            self._twins.add(number)
            print(f"Two robots have id {number}. Flash one with another --id.", file=sys.stderr)

    def _encode(self, kind: int, who: int, fields: Fields, nonce: Fields) -> bytes:
        if self.counter == MAX_COUNTER:
            raise UserError(f"A link carries {MAX_COUNTER:,} messages at most. Start again.")
        self.counter += 1
        codec = self._sender
        codec.head[link.WHO : link.REJECTED] = who, self.frame & 127, self.counter
        values, nonces = np.array(fields, np.int32), np.array(nonce, np.int32)
        return bytes(codec.frame[: codec.encode(kind, values, nonces, 0)])
