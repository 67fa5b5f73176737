import socket


def bound():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    return udp


def port_of(udp):
    return udp.getsockname()[1]


def free_port():
    with bound() as udp:
        return port_of(udp)
