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

_TOO_FEW = "too few words for this kind of message"


@micropython.viper
def seal(tag: ptr8, nonce: ptr32, at: int, codec: object, outgoing: int) -> int:
    """Tag the outgoing frame `tag`, or say whether that incoming one's tag is right."""
    head_words, _, incoming, frame, mac_words = codec
    head = ptr32(head_words)
    size = head[_SIZE + outgoing]
    tag = ptr8(int(ptr8(tag)) + size - _TAG_BYTES)
    nonce = ptr32((at << 2) + int(ptr32(nonce)))
    sent = (tag[2] << 8 | tag[1]) << 8 | tag[0]
    sent_after = (tag[5] << 8 | tag[4]) << 8 | tag[3]
    tag[0] = nonce[0] & 0xFF
    tag[1] = nonce[1] & 0xFF
    tag[2] = nonce[0] >> 8 & 0xFF
    tag[3] = nonce[1] >> 8 & 0xFF
    tag[4] = nonce[0] >> 16 & 0xFF
    tag[5] = nonce[1] >> 16 & 0xFF
    sign(mac_words, size, frame if outgoing else incoming)
    mac = ptr32(mac_words)
    right = mac[0] & 0x7F7F7F | 0x808080
    right_after = ((mac[1] & 0x7F7F) << 8 | mac[0] >> 24 & 0x7F) | 0x808080
    if outgoing:
        for _i in range(3):
            tag[0] = right & 0xFF
            tag[3] = right_after & 0xFF
            right >>= 8
            right_after >>= 8
            tag = ptr8(int(tag) + 1)
        return size
    tag[0] = tag[1] = tag[2] = 0  # so that it is never found genuine a second time
    if right ^ sent | right_after ^ sent_after:
        head[REJECTED] = (head[REJECTED] + 1) & 0xFFFFFFF
        return 0
    return 1


@micropython.viper
def pack(frame: ptr8, values: ptr32, room: int, codec: object, kind: int) -> int:
    """Returns whether the `room` values were enough."""
    layouts = ptr8(codec[1])
    layout = ptr8(layouts[kind] + int(layouts))
    if not layouts[kind] or room < layout[1]:
        return 0
    head = ptr32(codec[0])
    head[_SIZE + 1] = layout[0]
    frame[0] = _START
    frame[1] = 0x80 | _VERSION << 4 | kind
    frame[2] = 0x80 | head[WHO]
    frame[3] = 0x80 | head[FRAME]
    for i in range(4):
        frame[7 - i] = 0x80 | head[COUNTER] >> 7 * i & 0x7F
    frame = ptr8(int(ptr8(frame)) + _HEAD_BYTES)
    held = bits = 0
    for i in range(layout[1]):
        width = layout[2 + i] & 31  # at most 23, so 29 bits are held
        held = (held & 0x3F) << width | values[i] & ((1 << width) - 1)
        bits += width
        while bits >= 7:
            bits -= 7
            frame[0] = held >> bits & 0x7F | 0x80
            frame = ptr8(int(frame) + 1)
    frame[0] = (held & 0x3F) << (7 - bits) & 0x7F | 0x80
    return 1


@micropython.viper
def scan(chunk: ptr8, at: int, stop: int, codec: object) -> int:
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
            # Take as much of the rest of the frame as has come.
            ahead = have + 1 - at
            last = head[_SIZE] - ahead if head[_SIZE] - ahead < stop else stop
            target = ptr8(int(frame) + have)
            target[0] = byte
            while last - at and chunk[at] >> 7:
                target = ptr8(int(target) + 1)
                target[0] = chunk[at]
                at += 1
            have = ahead + at
            if have == head[_SIZE]:
                head[_HAVE] = head[COUNTER] = 0
                head[KIND] = frame[1] & 15
                head[WHO] = frame[2] & 0x7F
                head[FRAME] = frame[3] & 0x7F
                for i in range(4, _HEAD_BYTES):
                    head[COUNTER] = head[COUNTER] << 7 | frame[i] & 0x7F
                return at
    head[_HAVE] = have
    return -1


@micropython.viper
def unpack(septet: ptr8, held: int, values: ptr32, room: int, codec: object) -> int:
    """Write the fields of the frame `septet` from word `held` on, and say if there was room."""
    layouts = ptr8(codec[1])
    layout = ptr8(layouts[septet[1] & 15] + int(layouts))
    left = layout[1]
    if not layouts[septet[1] & 15] or room - held < left:
        return 0
    values = ptr32((held << 2) + int(ptr32(values)))
    septet = ptr8(int(ptr8(septet)) + _HEAD_BYTES)
    held = bits = 0
    while left:
        width = layout[2] & 31
        bits = bits - width
        while bits >> 31:  # a width is at most 23, so 29 bits are held
            held = septet[0] & 0x7F | held << 7
            septet = ptr8(int(septet) + 1)
            bits += 7
        value = held >> bits
        held = value << bits ^ held
        values[0] = value - ((value << 1 >> width & layout[2] >> 7) << width)  # the sign, if any
        values = ptr32(int(values) + 4)
        layout = ptr8(int(layout) + 1)
        left -= 1
    return 1


class Codec:
    """`layouts` gives each kind of message, from 0 to 15, its fields' bits: negative if signed.

    A field has at most 23 bits. Once made, a codec allocates nothing. For what comes every frame, a
    robot spares itself these methods, and hands `buffers` to the functions above.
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
        self.frame = bytearray(longest)
        incoming = bytearray(len(self.frame))
        incoming[0] = _START
        self.buffers: object = (self.head, table, incoming, self.frame, keyed(key))

    def encode(self, kind: int, values: object, nonces: object, at: int) -> int:
        """Put the head and values in `frame`, tagged with the nonce at `at`. Returns its size."""
        if not pack(self.buffers[3], values, len(values), self.buffers, kind):
            raise ValueError(_TOO_FEW)
        return seal(self.buffers[3], nonces, at, self.buffers, 1)

    def scan(self, data: object, at: int, stop: int) -> int:
        """Take in data[at:stop]. Returns the place just after the next whole frame, or -1."""
        return scan(data, at, min(stop, len(data)), self.buffers)

    def genuine(self, nonces: object, at: int) -> bool:
        """Whether the frame just found was tagged with our key and this nonce. Ask only once."""
        return seal(self.buffers[2], nonces, at, self.buffers, 0) > 0

    def decode(self, values: object, at: int) -> None:
        """Write the fields of the frame just found, from word `at` on."""
        if not unpack(self.buffers[2], at, values, len(values), self.buffers):
            raise ValueError(_TOO_FEW)
