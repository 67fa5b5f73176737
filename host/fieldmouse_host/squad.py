"""The host's end of the link: one team's robots, behind any number of serial ports."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import serial

from fieldmouse.link import SEQUENCE_MASK
from fieldmouse.native import words
from fieldmouse.soccer import SKILLS, messages, scene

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
    """Sends each world state to every port, and gathers answers. Leaving it stops the robots."""

    def __init__(self, ports: Sequence[serial.SerialBase], robots: int, pitch: list[int]) -> None:
        self.robots = robots
        self._ports = ports
        self._pitch = np.array(pitch, np.int32)
        self._sender = messages.codec()
        self._receivers = [messages.codec() for _ in ports]
        self._report = words(messages.REPORT_WORDS)
        self._sequence = 0

    def __enter__(self) -> Self:
        self._send(messages.STOP, 0, self._pitch)  # from whatever an earlier host left them doing
        return self

    def __exit__(self, *_: object) -> None:
        frame = self._sender.encode(messages.STOP, 0, self._pitch)
        for port in self._ports:
            try:
                port.write(frame)
            except serial.SerialException:
                continue  # that robot stops by itself, and the others must still be told

    def exchange(
        self, briefing: np.ndarray, timeout_s: float, late_frames: int = 0
    ) -> dict[int, Report]:
        """Send a world state, and wait until all have answered it or time is up.

        Answers that are up to `late_frames` old are kept until a newer one comes. A robot that says
        it is disarmed is armed.
        """
        self._sequence = (self._sequence + 1) & SEQUENCE_MASK
        self._send(messages.WORLD, self._sequence, briefing, scene.WORLD)
        reports: dict[int, Report] = {}
        waiting_for = set(range(self.robots))
        armed_again: set[int] = set()
        deadline = time.monotonic() + timeout_s
        while True:
            for sequence, (number, armed, *report) in self._receive():
                age_frames = (self._sequence - sequence) & SEQUENCE_MASK
                if armed and age_frames <= late_frames:
                    reports[number] = Report(*report)
                    if age_frames == 0:
                        waiting_for.discard(number)
                elif not armed and number not in armed_again:
                    armed_again.add(number)  # those who have played this frame ignore both
                    self._send(messages.ARM, self._sequence - 1, self._pitch)
                    self._send(messages.WORLD, self._sequence, briefing, scene.WORLD)
            if not waiting_for or time.monotonic() >= deadline:
                return reports
            time.sleep(NAP_S)

    def _send(self, kind: int, sequence: int, values: np.ndarray, at: int = 0) -> None:
        frame = self._sender.encode(kind, sequence, values, at)
        for port in self._ports:
            port.write(frame)

    def _receive(self) -> Iterator[tuple[int, list[int]]]:
        """The sequence number and fields of each report that has arrived from one of our robots."""
        for port, codec in zip(self._ports, self._receivers, strict=True):
            chunk, at = bytearray(port.read(4096)), 0
            while at < len(chunk) and (at := codec.scan(chunk, at, len(chunk))) >= 0:
                if codec.kind() == messages.REPORT:
                    codec.decode(self._report)
                    fields = self._report.tolist()
                    if fields[messages.NUMBER] < self.robots and fields[messages.ACTION] < len(
                        SKILLS
                    ):
                        yield codec.sequence(), fields
