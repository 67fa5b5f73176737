"""Frames for a serial line or radio. The host and the robots both use this one codec.

    0x1E | version 3, kind 4 | who 7 | frame 7 | counter 28 | fields | tag 42

Everything after the start byte travels seven bits to a byte, with the top bit set. So a frame's
size does not depend on its contents, the start byte cannot occur inside one, and no byte means
anything to MicroPython's console.

The tag is of the whole frame, with a *nonce* of two 23-bit numbers standing in the tag's place.
"""

from .chaskey import keyed, sign
from .native import const, micropython, object, ptr8, ptr32, words

_VERSION = const(1)
_START = const(0x1E)
_KINDS = const(16)
_HEAD_BYTES = const(8)
_TAG_BYTES = const(6)
_SIGNED = const(0x80)

# The head: of the frame last found, and of the next one to be encoded.
KIND = const(0)
WHO = const(1)
FRAME = const(2)
COUNTER = const(3)
REJECTED = const(4)  # frames cut short, unknown or not genuine, modulo 2**28
_HAVE = const(5)  # bytes of a frame so far, or 0 between frames
_SIZE = const(6)  # of the incoming frame, and then of the outgoing one
_HEAD_WORDS = const(8)


@micropython.viper
def _pack(codec: object, kind: int, values: ptr32) -> object:
    head = ptr32(codec[0])
    layouts = ptr8(codec[1])
    frame = ptr8(codec[3])
    layout = layouts[kind]
    frame[0] = _START
    frame[1] = 0x80 | _VERSION << 4 | kind
    frame[2] = 0x80 | head[WHO]
    frame[3] = 0x80 | head[FRAME]
    for i in range(4):
        frame[7 - i] = 0x80 | head[COUNTER] >> 7 * i & 0x7F
    size = _HEAD_BYTES
    held = bits = 0
    for i in range(layouts[layout + 1]):
        width = layouts[layout + 2 + i] & 31  # at most 23, so 29 bits are held
        held = (held & 0x3F) << width | values[i] & ((1 << width) - 1)
        bits += width
        while bits >= 7:
            bits -= 7
            frame[size] = 0x80 | held >> bits & 0x7F
            size += 1
    frame[size] = 0x80 | (held & 0x3F) << (7 - bits) & 0x7F
    head[_SIZE + 1] = layouts[layout]


@micropython.viper
def _seal(codec: object, outgoing: int, nonces: ptr32, at: int) -> int:
    """Tag the outgoing frame, or say whether the incoming one's tag is right."""
    frame_bytes = codec[3] if outgoing else codec[2]
    frame = ptr8(frame_bytes)
    mac = ptr32(codec[4])
    size = ptr32(codec[0])[_SIZE + outgoing]
    place = size - _TAG_BYTES
    for i in range(_TAG_BYTES):
        frame[size + i] = frame[place + i]
        frame[place + i] = nonces[at + (i & 1)] >> ((i >> 1) << 3) & 0xFF
    sign(codec[4], frame_bytes, size)
    wrong = 0
    for i in range(_TAG_BYTES):
        septet = 0x80 | mac[i >> 2] >> ((i & 3) << 3) & 0x7F
        wrong |= septet ^ frame[size + i]
        frame[place + i] = septet if outgoing else 0
    return 0 if wrong else 1


@micropython.viper
def _scan(chunk: ptr8, at: int, stop: int, codec: object) -> int:
    head = ptr32(codec[0])
    layouts = ptr8(codec[1])
    frame = ptr8(codec[2])
    have = head[_HAVE]
    while at < stop:
        byte = chunk[at]
        at += 1
        if have == 1:
            layout = layouts[byte & 15] if byte >> 4 == 8 + _VERSION else 0
            head[_SIZE] = layouts[layout] if layout else 0
            byte = byte if layout or byte == _START else 0
        if byte < 0x80:
            head[REJECTED] = (head[REJECTED] + (1 if have else 0)) & 0xFFFFFFF
            have = 1 if byte == _START else 0
        elif have:
            frame[have] = byte
            have += 1
            if have == head[_SIZE]:
                head[_HAVE] = head[COUNTER] = 0
                for i in range(3):
                    head[i] = frame[1 + i] & (0x7F if i else 15)
                for i in range(4, _HEAD_BYTES):
                    head[COUNTER] = head[COUNTER] << 7 | frame[i] & 0x7F
                return at
    head[_HAVE] = have
    return -1


@micropython.viper
def _unpack(values: ptr32, at: int, codec: object) -> object:
    layouts = ptr8(codec[1])
    frame = ptr8(codec[2])
    layout = layouts[frame[1] & 15]
    septet = _HEAD_BYTES
    held = bits = 0
    for i in range(layouts[layout + 1]):
        width = layouts[layout + 2 + i] & 31
        while bits < width:  # at most 23, so 29 bits are held
            held = held << 7 | frame[septet] & 0x7F
            septet += 1
            bits += 7
        bits -= width
        value = held >> bits
        held -= value << bits
        if layouts[layout + 2 + i] & _SIGNED:
            value -= (value >> (width - 1)) << width
        values[at + i] = value


class Codec:
    """`layouts` gives each kind of message, from 0 to 15, its fields' bits: negative if signed.

    A field has at most 23 bits. Once made, a codec allocates nothing.
    """

    def __init__(self, layouts: dict[int, tuple[int, ...]], key: bytes) -> None:
        table = bytearray(_KINDS)  # where each kind's size, count of fields and widths start
        longest = 0
        for kind, bits in layouts.items():
            size = _HEAD_BYTES + (sum(map(abs, bits)) + 6) // 7 + _TAG_BYTES
            longest = max(longest, size)
            table[kind] = len(table)
            for width in (size, len(bits)) + bits:
                table.append(_SIGNED - width if width < 0 else width)
        self.head = words(_HEAD_WORDS)
        self.frame = bytearray(longest + _TAG_BYTES)
        incoming = bytearray(len(self.frame))
        incoming[0] = _START
        self._buffers = (self.head, table, incoming, self.frame, keyed(key))

    def encode(self, kind: int, values: object, nonces: object, at: int) -> int:
        """Put the head and values in `frame`, tagged with the nonce at `at`. Returns its size."""
        self._check_room(kind, len(values))
        _pack(self._buffers, kind, values)
        _seal(self._buffers, 1, nonces, at)
        return self.head[_SIZE + 1]

    def scan(self, data: object, at: int, stop: int) -> int:
        """Take in data[at:stop]. Returns the place just after the next whole frame, or -1."""
        return _scan(data, at, min(stop, len(data)), self._buffers)

    def genuine(self, nonces: object, at: int) -> bool:
        """Whether the frame just found was tagged with our key and this nonce. Ask only once."""
        if _seal(self._buffers, 0, nonces, at):
            return True
        self.head[REJECTED] = (self.head[REJECTED] + 1) & 0xFFFFFFF
        return False

    def decode(self, values: object, at: int) -> None:
        """Write the fields of the frame just found, from word `at` on."""
        self._check_room(self._buffers[2][1] & 15, len(values) - at)
        _unpack(values, at, self._buffers)

    def _check_room(self, kind: int, count: int) -> None:
        table = self._buffers[1]
        if not table[kind] or count < table[table[kind] + 1]:
            raise ValueError("too few words for this kind of message")
