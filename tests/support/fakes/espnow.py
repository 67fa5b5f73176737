"""A stand-in for `espnow`, which allocates nothing in use."""

import sys

from machine import air

MAX_DATA_LEN = 250
state = [False, None]  # active, and its peer


def ESPNow():
    return sys.modules[__name__]


def active(on):
    state[0], state[1] = on, None


def add_peer(address):
    assert state[0]
    state[1] = address


def recvinto(buffers, timeout_ms):
    assert timeout_ms == 0
    assert len(buffers[1]) == MAX_DATA_LEN
    return air.readinto(buffers[1]) or 0


def send(address, packet, wait):
    assert address == state[1]
    air.write(packet)
