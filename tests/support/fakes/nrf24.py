"""An nRF24L01+ on its SPI bus, from Nordic's product specification."""

import rig
from machine import air

registers = bytearray(b"\x08\x3f\x03\x03\x03\x02\x0e\x0e" + bytes(24))
ours, outgoing, incoming = bytearray(6), bytearray(38), bytearray(38)  # channel, address, payload
state = bytearray(5)
_COMMAND, _PLACE, _ENABLED, _LOADED, _HEARD = range(5)


def edge(pin, value):
    if pin == rig.CHIP_PINS[0]:
        state[_PLACE] = 0
        return
    state[_ENABLED] = value
    if value and registers[0] & 3 == 2 and state[_LOADED]:
        assert not registers[1] | registers[4]  # else it would wait for an acknowledgement
        outgoing[0] = registers[5]
        air.write(outgoing)
        state[_LOADED] = 0
        registers[7] |= 0x20


def status():
    ours[0] = registers[5]
    listening = state[_ENABLED] and registers[0] & 3 == 3 and registers[0x11] == 32
    while listening and not state[_HEARD] and air.readinto(incoming):
        state[_HEARD] = 1
        for i in range(6):
            state[_HEARD] &= incoming[i] == ours[i]
    return registers[7] & 0x70 | (0 if state[_HEARD] else 0x0E)


def exchange(byte):
    command, at = state[_COMMAND], state[_PLACE] - 1
    state[_PLACE] += 1
    if at < 0:
        state[_COMMAND] = byte
        state[_HEARD] &= byte != 0xE2
        return status()
    if command == 0x61:
        state[_HEARD] = at < 31
        return incoming[6 + at]
    if command == 0xA0:
        outgoing[6 + at] = byte
        state[_LOADED] = at == 31
    elif command == 0x2A:
        ours[1 + at] = byte
    elif command == 0x30:
        outgoing[1 + at] = byte
    elif command == 0x27:
        registers[7] &= ~byte
    else:
        assert not state[_ENABLED]  # registers are written only in standby
        registers[command - 0x20] = byte
    return 0


def readinto(buffer, byte=0):
    for i in range(len(buffer)):
        buffer[i] = exchange(byte)


def write(buffer):
    for i in range(len(buffer)):
        exchange(buffer[i])
