"""A serial port that leads to robots, named by URL. It reopens itself, and knows its speed."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf

import serial

from ..errors import UserError
from .ports import cannot_open

BAUD = 115_200
REOPEN_EVERY_S = 0.25
WRITE_TIMEOUT_S = 0.005  # what a stalled port will not take in this time is lost, as on a radio


@dataclass(frozen=True)
class Medium:
    air_bytes_s: float = inf
    turnaround_s: float = 0  # an estimate; a medium that has one is half duplex
    ending: bytes = b""  # after each frame, for a base station


MEDIA = {
    "serial": Medium(),
    "hc12": Medium(turnaround_s=0.006),
    "xbee": Medium(8000, 0.002),
    "espnow": Medium(ending=b"\n"),
    "nrf24": Medium(60_000, 0.003, b"\n"),
}


class Line:
    """`url` is MEDIUM://DEVICE, with ?baud=N if need be, or whatever pyserial opens."""

    def __init__(self, url: str, unlimited: bool = False) -> None:
        self.url = url
        scheme, _, rest = url.partition("://")
        self.medium = MEDIA.get(scheme.lower(), MEDIA["serial"])
        device, marked, baud = (rest if scheme.lower() in MEDIA else url).partition("?baud=")
        if marked and not (baud.isdecimal() and 9600 <= int(baud) <= 4_000_000):
            raise UserError(f"In {url}, the baud rate must be from 9600 to 4000000.")
        rate = int(baud) if marked else BAUD
        self._bytes_s = inf if unlimited else min(rate / 10, self.medium.air_bytes_s)
        self._reopen_at = 0.0
        try:
            self._port = serial.serial_for_url(
                device, rate, timeout=0, write_timeout=WRITE_TIMEOUT_S, do_not_open=True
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
    def takes_turns(self) -> bool:
        return self.medium.turnaround_s > 0

    def seconds(self, sent_bytes: int, answer_bytes: int) -> float:
        """How long an exchange keeps it busy."""
        if self.takes_turns:
            return (sent_bytes + answer_bytes) / self._bytes_s + self.medium.turnaround_s
        return max(sent_bytes, answer_bytes) / self._bytes_s

    def write(self, frames: list[bytes]) -> None:
        if self._connected():
            try:
                self._port.write(b"".join(frame + self.medium.ending for frame in frames))
            except serial.SerialTimeoutException:
                pass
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

    def _open(self) -> None:
        """RTS without DTR resets an ESP32. POSIX raises both at once; Windows may not."""
        self._port.dtr, self._port.rts = True, os.name != "nt"
        self._port.open()
        with suppress(OSError):
            self._port.rts = True

    def _connected(self) -> bool:
        if not self._port.is_open and time.perf_counter() >= self._reopen_at:
            self._reopen_at = time.perf_counter() + REOPEN_EVERY_S
            with suppress(OSError):
                self._open()
        return self._port.is_open
