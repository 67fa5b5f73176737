"""A host whose frames are made in advance, and a robot on ARM that reads them from a file."""

from collections.abc import Sequence

import numpy as np

from fieldmouse.link import messages
from fieldmouse.link.codec import FRAME_MASK, Link
from fieldmouse.link.session import open_codec
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_host.link.session import Fields, Layouts

KEY = bytes(range(16))
FIRST_CHALLENGE = (1, 0)  # of a robot whose entropy is all zeros

# `port.size` is how many bytes each poll reads, and `wheels.moves` counts commands to move.
ROBOT = """
from fieldmouse.fwnn.network import FuzzyQ
net = FuzzyQ.load("{folder}/net.fm")
from fieldmouse.soccer.player import skill_weights
skill_weights({number})  # as on a board, what is large comes before the heap is broken up
from fieldmouse.link.session import Session, open_codec
from fieldmouse.soccer.robot import LAYOUTS, Robot
from fieldmouse.motors.supervisor import Supervisor
class Port:
    def __init__(self):
        self.source = open("{folder}/frames", "rb")
        self.sink = open("{folder}/reports", "wb")
        self.chunk = bytearray(128)
        self.size = {greeting_bytes}
    def read(self):
        return self.source.readinto(self.chunk, self.size)
    def write(self, frame, size):
        self.sink.write(frame, size)
class Wheels:
    moves = 0
    def drive(self, left, right):
        self.moves += left != 0 or right != 0
    def watch(self, _=0):
        return self
    correct = feed = release = watch
port, wheels = Port(), Wheels()
wheels.drive(0, 0)
session = Session({number}, 1, open_codec(LAYOUTS, {key!r}), port, bytes(6))
robot = Robot(net, session, Supervisor(wheels, wheels))
robot.poll(0)
port.size = {chunk_bytes}
"""


class ScriptedHost:
    def __init__(self, session: int = 1, key: bytes = KEY, layouts: Layouts = LAYOUTS) -> None:
        self.session = (session, 77)
        self.counter = self.frame = 0
        self._codec = open_codec(layouts, key)

    def say(
        self, kind: int, fields: Fields = (), who: int = messages.EVERYONE, nonce: Fields = ()
    ) -> bytes:
        self.counter += 1
        self._codec.state[Link.who : Link.rejected] = who, self.frame & FRAME_MASK, self.counter
        nonces = np.array(nonce or self.session, np.int32)
        size = self._codec.encode(kind, np.array(fields, np.int32), nonces)
        return bytes(self._codec.outgoing[:size])

    def hello(self) -> bytes:
        return self.say(messages.HELLO, self.session, nonce=(0, 0))

    def join(self, challenge: Sequence[int] = FIRST_CHALLENGE) -> bytes:
        return self.say(messages.JOIN, self.session, nonce=challenge)

    def world(self, fields: Fields, who: int = messages.EVERYONE) -> bytes:
        self.frame += 1
        return self.say(messages.WORLD, fields, who)

    def hear(self, data: bytes) -> list[tuple[int, list[int]]]:
        """The kind and first six fields of each genuine frame."""
        chunk, at, heard = bytearray(data), 0, []
        while (at := self._codec.scan(chunk, at, len(chunk))) >= 0:
            if self._codec.genuine(np.array(self.session, np.int32)):
                self._codec.decode(fields := np.zeros(64, np.int32))
                heard.append((int(self._codec.state[Link.kind]), fields[:6].tolist()))
        return heard
