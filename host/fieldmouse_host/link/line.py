"""A serial port that leads to robots, named by URL. It reopens itself, and knows its speed."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Any

import serial

from ..common.errors import UserError
from .clock import Clock
from .ports import cannot_open
from .turnaround import Turnaround

BAUD = 115_200
RETRY_EVERY_S = 0.25
# On Windows a write's timeout covers sending it all, so each write is of this much at most.
WRITE_BYTES = 128
WRITE_SLACK_S = 0.02  # more than a tick of Windows' timer
STALLED_AFTER = 2  # timeouts in a row. What a stalled port will not take is lost, as on a radio


@dataclass(frozen=True)
class Medium:
    air_bytes_s: float = inf
    turnaround_s: float = 0  # at the least, both ways; a medium that has one is half duplex
    ending: bytes = b""  # after each frame, for a base station
    fast_stop_bits: int = 1  # from 115,200 baud up

    def stop_bits(self, baud: int) -> int:
        """That both ends send."""
        return self.fast_stop_bits if baud >= BAUD else 1


MEDIA = {
    "serial": Medium(),
    "hc12": Medium(turnaround_s=0.008),
    "xbee": Medium(8000, 0.002, fast_stop_bits=2),  # older ones run at only 111,111 baud
    "espnow": Medium(ending=b"\n"),
    "nrf24": Medium(60_000, 0.003, b"\n"),
}


class Line:
    """`url` is MEDIUM://DEVICE, with ?baud=N if need be, or whatever pyserial opens.

    `port`, if given, is already open, and stands in for pyserial's.
    """

    def __init__(
        self, url: str, unlimited: bool = False, port: Any = None, clock: Clock = time
    ) -> None:
        self.url = url
        self.clock = clock
        scheme, _, rest = url.partition("://")
        self.medium = MEDIA.get(scheme.lower(), MEDIA["serial"])
        device, marked, baud = (rest if scheme.lower() in MEDIA else url).partition("?baud=")
        if marked and not (baud.isdecimal() and 9600 <= int(baud) <= 4_000_000):
            raise UserError(f"In {url}, the baud rate must be from 9600 to 4000000.")
        rate = int(baud) if marked else BAUD
        stop_bits = self.medium.stop_bits(rate)
        wire_bytes_s = rate / (9 + stop_bits)
        self.turnaround = Turnaround(clock)
        self._bytes_s = inf if unlimited else min(wire_bytes_s, self.medium.air_bytes_s)
        self._reopen_at = self._stalled_until = 0.0
        self._timeouts = 0
        if port:
            self._port = port
            return
        try:
            self._port = serial.serial_for_url(
                device,
                rate,
                stopbits=stop_bits,
                timeout=0,
                write_timeout=WRITE_BYTES / wire_bytes_s + WRITE_SLACK_S,
                do_not_open=True,
            )
            self._port.exclusive = True
            self._open()
        except ValueError:
            known = ", ".join(f"{name}://" for name in MEDIA)
            raise UserError(f"Cannot open {url}. A link starts with one of {known}.") from None
        except OSError as fault:
            if "://" in device:  # one of pyserial's own kinds, and no port of this computer
                raise UserError(f"Cannot open {url}: {fault.strerror or fault}") from None
            raise cannot_open(url, device) from None

    @property
    def is_open(self) -> bool:
        """Not from when its cable is found to be out, until it has reopened."""
        return self._port.is_open

    @property
    def takes_turns(self) -> bool:
        return self.medium.turnaround_s > 0

    def transfer_s(self, size: int) -> float:
        return size / self._bytes_s

    def seconds(self, sent_bytes: int, answer_bytes: int) -> float:
        """How long an exchange keeps it busy, at the least."""
        if self.takes_turns:
            return self.transfer_s(sent_bytes + answer_bytes) + self.medium.turnaround_s
        return self.transfer_s(max(sent_bytes, answer_bytes))

    def patience_s(self, sent_bytes: int, answer_bytes: int) -> float:
        """How long to keep quiet for an answer that does not come."""
        measured_s = self.transfer_s(sent_bytes + answer_bytes) + self.turnaround.allowance_s
        return max(self.seconds(sent_bytes, answer_bytes), measured_s * self.takes_turns)

    def write(self, frames: list[bytes]) -> None:
        if self._connected() and self.clock.perf_counter() >= self._stalled_until:
            data = b"".join(frame + self.medium.ending for frame in frames)
            try:
                for at in range(0, len(data), WRITE_BYTES):
                    self._port.write(data[at : at + WRITE_BYTES])
                self._timeouts = 0
            except serial.SerialTimeoutException:
                self._note_timeout()
            except OSError:
                self.close()

    def read(self) -> bytes:
        if self._connected():
            try:
                return self._port.read(4096)
            except OSError:
                self.close()
        return b""

    def close(self) -> None:
        if self._port.is_open:
            with suppress(OSError):  # unplugged, or a port with no such wire
                self._port.rts = False
            self._port.close()

    def _note_timeout(self) -> None:
        """A stalled port is tried only now and then, so that it does not hold up the others."""
        self._timeouts += 1
        if self._timeouts == STALLED_AFTER:
            print(f"{self.url} is taking no data.", file=sys.stderr)
        if self._timeouts >= STALLED_AFTER:
            self._stalled_until = self.clock.perf_counter() + RETRY_EVERY_S

    def _open(self) -> None:
        """RTS without DTR resets an ESP32. POSIX raises both at once; Windows may not."""
        self._port.dtr, self._port.rts = True, os.name != "nt"
        self._port.open()
        with suppress(OSError):
            self._port.rts = True

    def _connected(self) -> bool:
        if not self._port.is_open and self.clock.perf_counter() >= self._reopen_at:
            self._reopen_at = self.clock.perf_counter() + RETRY_EVERY_S
            with suppress(OSError):
                self._open()
        return self._port.is_open
