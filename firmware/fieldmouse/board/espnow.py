"""The link over ESP-NOW broadcasts: a frame to a packet, padded with zeros."""

import espnow
import network

from ..native import const, object

_EVERYONE = b"\xff" * 6
_SHORT_BYTES = const(32)
_LONG_BYTES = const(96)


class Port:
    def __init__(self, channel: int) -> None:
        self.chunk = bytearray(espnow.MAX_DATA_LEN)  # a smaller one would lose the whole queue
        self._received = [None, self.chunk]
        self._packets = bytearray(_SHORT_BYTES), bytearray(_LONG_BYTES)  # `send` takes no length
        self._channel = channel
        self._radio: object = espnow.ESPNow()
        self.revive()

    def read(self) -> int:
        try:
            return self._radio.recvinto(self._received, 0)
        except Exception:  # such as having no room to note a new sender's address
            return 0

    def write(self, frame: bytearray, size: int) -> None:
        packet = self._packets[size > _SHORT_BYTES]
        for i in range(len(packet)):
            packet[i] = frame[i] if i < size else 0
        self._send(packet)

    def _send(self, packet: bytearray) -> None:
        try:
            self._radio.send(_EVERYONE, packet, True)  # waiting keeps one packet in flight
        except OSError:
            pass  # it is lost, as any packet may be

    def revive(self) -> None:
        """Start the radio afresh, since it can go deaf. Joining an access point would move it."""
        self._radio.active(False)
        station = network.WLAN(network.STA_IF)
        station.active(True)
        station.disconnect()
        station.config(channel=self._channel, pm=station.PM_NONE)
        self._radio.active(True)
        self._radio.add_peer(_EVERYONE)
