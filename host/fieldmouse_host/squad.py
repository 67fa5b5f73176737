"""The host's end of the link: one team's robots, behind any number of serial ports."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import serial

from fieldmouse import robot
from fieldmouse.link import SEQUENCE_MASK, Codec
from fieldmouse.native import words

from .errors import UserError

BAUD = 115_200
WRITE_TIMEOUT_S = 1.0
NAP_S = 0.0001


@dataclass(frozen=True)
class Report:
    action: int
    left_mm_s: int
    right_mm_s: int


def open_port(url: str) -> serial.SerialBase:
    """A device, with or without serial:// before it, or any URL that pyserial knows."""
    device = url.removeprefix("serial://")
    try:
        return serial.serial_for_url(device, BAUD, timeout=0, write_timeout=WRITE_TIMEOUT_S)
    except ValueError as fault:
        raise UserError(f"Cannot open {url}: {fault}") from None


class Squad:
    """Sends each world state to every port, and gathers answers. Leaving it stops the robots.

    `layouts` are the task's messages, and `arming` the fields of its ARM.
    """

    def __init__(
        self,
        ports: Sequence[serial.SerialBase],
        robots: int,
        layouts: dict[int, tuple[int, ...]],
        arming: Sequence[int] = (),
    ) -> None:
        self.robots = robots
        self.passed_on = 0
        self._ports = ports
        self._arming = np.array(arming, np.int32)
        self._sender = Codec(layouts)
        self._receivers = [Codec(layouts) for _ in ports]
        self._fields = {kind: words(len(bits)) for kind, bits in layouts.items()}
        self._sequence = 0

    def __enter__(self) -> Self:
        self._send(robot.STOP, 0, self._arming)  # from whatever an earlier host left them doing
        return self

    def __exit__(self, *_: object) -> None:
        frame = self._sender.encode(robot.STOP, 0, self._arming)
        for port in self._ports:
            try:
                port.write(frame)
            except serial.SerialException:
                continue  # that robot stops by itself, and the others must still be told

    def exchange(
        self, states: Sequence[np.ndarray], timeout_s: float, late_frames: int = 0
    ) -> dict[int, Report]:
        """Send a frame's world states, and wait until all robots have answered or time is up.

        Answers that are up to `late_frames` old are kept until a newer one comes. A robot that says
        it is disarmed is armed. What robots say to each other is then passed on, in their order.
        """
        self._sequence = (self._sequence + 1) & SEQUENCE_MASK
        self._send(robot.WORLD, self._sequence, *states)
        reports: dict[int, Report] = {}
        waiting_for = set(range(self.robots))
        armed_again: set[int] = set()
        news: list[tuple[list[int], int]] = []
        deadline = time.monotonic() + timeout_s
        while True:
            for kind, sequence, fields in self._receive():
                if kind != robot.REPORT:
                    news.append((fields, kind))
                    continue
                number, armed, *report = fields
                age_frames = (self._sequence - sequence) & SEQUENCE_MASK
                if armed and age_frames <= late_frames:
                    reports[number] = Report(*report)
                    if age_frames == 0:
                        waiting_for.discard(number)
                elif not armed and number not in armed_again:
                    armed_again.add(number)  # those who have played this frame ignore both
                    self._send(robot.ARM, self._sequence - 1, self._arming)
                    self._send(robot.WORLD, self._sequence, *states)
            if not waiting_for or time.monotonic() >= deadline:
                break
            time.sleep(NAP_S)
        for fields, kind in sorted(news):
            self._send(kind, self._sequence, np.array(fields, np.int32))
        self.passed_on += len(news)
        return reports

    def _send(self, kind: int, sequence: int, *messages: np.ndarray) -> None:
        frames = b"".join(bytes(self._sender.encode(kind, sequence, fields)) for fields in messages)
        for port in self._ports:
            port.write(frames)

    def _receive(self) -> Iterator[tuple[int, int, list[int]]]:
        """The kind, sequence number and fields of each message that has come from our robots."""
        for port, codec in zip(self._ports, self._receivers, strict=True):
            chunk, at = bytearray(port.read(4096)), 0
            while at < len(chunk) and (at := codec.scan(chunk, at, len(chunk))) >= 0:
                fields = self._fields[codec.kind()]
                codec.decode(fields)
                if codec.kind() >= robot.REPORT and fields[robot.NUMBER] < self.robots:
                    yield codec.kind(), codec.sequence(), fields.tolist()
