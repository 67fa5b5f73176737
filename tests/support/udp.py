import socket
import time

PATIENCE_S = 300


def bound():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    return udp


def port_of(udp):
    return udp.getsockname()[1]


def free_port():
    with bound() as udp:
        return port_of(udp)


def until(condition):
    """Yields until the condition holds."""
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        yield
