"""Frames for a serial line or radio. The host and the robots both use this one codec.

    0x1E | version 3, kind 4 | sequence 14 | fields | CRC 21

Everything after the start byte travels seven bits to a byte, with the top bit set. So a frame's
size does not depend on its contents, the start byte cannot occur inside one, and no byte means
anything to MicroPython's console.
"""

from .native import const, micropython, object, ptr8, ptr32, words

VERSION = const(1)
START = const(0x1E)
SEQUENCE_MASK = const(0x3FFF)
_KINDS = const(16)
_HEAD_SEPTETS = const(3)
_CRC_SEPTETS = const(3)
_CRC_POLYNOMIAL = const(0x102899)  # CAN FD's 21-bit one

# The tables: a CRC step for each septet, then for each kind the word where its layout starts.
# A layout is its frame's septets, its count of fields, and their bits, negative if signed.
_LAYOUT_AT = const(128)

# The inbox.
_KIND = const(0)
_SEQUENCE = const(1)
_REJECTED = const(2)
_HAVE = const(3)  # septets so far, or -1 between frames
_NEED = const(4)
_CRC = const(5)
_SEPTETS = const(6)

_CRC_START = const(0x1FFFFF)


@micropython.viper
def _pack(
    tables_words: object, kind: int, sequence: int, source: object, at: int, frame_bytes: object
) -> object:
    tables = ptr32(tables_words)
    values = ptr32(source)
    frame = ptr8(frame_bytes)
    layout = tables[_LAYOUT_AT + kind]
    frame[0] = START
    frame[1] = 0x80 | VERSION << 4 | kind
    size = 2
    held = sequence & SEQUENCE_MASK
    bits = 14
    for field in range(tables[layout + 1] + 1):
        while bits >= 7:
            bits -= 7
            frame[size] = 0x80 | (held >> bits) & 0x7F
            size += 1
        if field < tables[layout + 1]:
            width = tables[layout + 2 + field]
            width = -width if width < 0 else width  # at most 23, so 29 bits are held
            held = (held & 0x3F) << width | values[at + field] & ((1 << width) - 1)
            bits += width
    if bits:
        frame[size] = 0x80 | ((held & 0x3F) << (7 - bits)) & 0x7F
        size += 1
    crc = _CRC_START
    for i in range(1, size):
        crc = (crc & 0x3FFF) << 7 ^ tables[crc >> 14 ^ frame[i] & 0x7F]
    for i in range(_CRC_SEPTETS):
        frame[size + i] = 0x80 | (crc >> (14 - 7 * i)) & 0x7F


@micropython.viper
def _scan(inbox_words: object, tables_words: object, data: object, at: int, stop: int) -> int:
    inbox = ptr32(inbox_words)
    tables = ptr32(tables_words)
    chunk = ptr8(data)
    have = inbox[_HAVE]
    crc = inbox[_CRC]
    found = -1
    while at < stop:
        byte = chunk[at]
        at += 1
        if byte < 0x80:
            if have >= 0:
                inbox[_REJECTED] = (inbox[_REJECTED] + 1) & 0xFFFFFFF
            have = 0 if byte == START else -1
            crc = _CRC_START
        elif have >= 0:
            byte &= 0x7F
            if have == 0:
                layout = tables[_LAYOUT_AT + (byte & 15)] if byte >> 4 == VERSION else 0
                inbox[_NEED] = tables[layout] if layout else 0
            inbox[_SEPTETS + have] = byte
            have += 1
            crc = (crc & 0x3FFF) << 7 ^ tables[crc >> 14 ^ byte]
            if have >= inbox[_NEED]:
                have = -1
                if inbox[_NEED] and crc == 0:  # which a message followed by its own CRC leaves
                    inbox[_KIND] = inbox[_SEPTETS] & 15
                    inbox[_SEQUENCE] = inbox[_SEPTETS + 1] << 7 | inbox[_SEPTETS + 2]
                    found = at
                    break
                inbox[_REJECTED] = (inbox[_REJECTED] + 1) & 0xFFFFFFF
    inbox[_HAVE] = have
    inbox[_CRC] = crc
    return found


@micropython.viper
def _unpack(inbox_words: object, tables_words: object, target: object, at: int) -> object:
    inbox = ptr32(inbox_words)
    tables = ptr32(tables_words)
    values = ptr32(target)
    layout = tables[_LAYOUT_AT + inbox[_KIND]]
    septet = _SEPTETS + _HEAD_SEPTETS
    held = bits = 0
    for field in range(tables[layout + 1]):
        signed = tables[layout + 2 + field]
        width = -signed if signed < 0 else signed
        while bits < width:  # at most 23, so 29 bits are held
            held = held << 7 | inbox[septet]
            septet += 1
            bits += 7
        bits -= width
        value = held >> bits
        held -= value << bits
        if signed < 0:
            value -= (value >> (width - 1)) << width
        values[at + field] = value


class Codec:
    """`layouts` gives each kind of message, from 0 to 15, its fields' bits: negative if signed.

    A field has at most 23 bits. Once made, a codec allocates nothing.
    """

    def __init__(self, layouts: dict[int, tuple[int, ...]]) -> None:
        tables = words(_LAYOUT_AT + _KINDS + sum(2 + len(bits) for bits in layouts.values()))
        for septet in range(128):
            crc = septet << 14
            for _ in range(7):
                crc = (crc & 0xFFFFF) << 1 ^ (_CRC_POLYNOMIAL if crc >> 20 else 0)
            tables[septet] = crc
        self._frames: dict[int, bytearray] = {}
        self._fields = {kind: len(bits) for kind, bits in layouts.items()}
        at = _LAYOUT_AT + _KINDS
        for kind, bits in layouts.items():
            septets = _HEAD_SEPTETS + (sum(abs(width) for width in bits) + 6) // 7 + _CRC_SEPTETS
            self._frames[kind] = bytearray(1 + septets)
            tables[_LAYOUT_AT + kind] = at
            for word in (septets, len(bits)) + bits:
                tables[at] = word
                at += 1
        self._tables = tables
        self._inbox = words(_SEPTETS + max(len(frame) for frame in self._frames.values()))
        self._inbox[_HAVE] = -1

    @micropython.native  # as bytecode, a function this wide takes its frame from the heap
    def encode(self, kind: int, sequence: int, values: object, at: int = 0) -> bytearray:
        """A frame of the words from `at` on. It is good until this kind is encoded again."""
        self._check_room(kind, values, at)
        _pack(self._tables, kind, sequence, values, at, self._frames[kind])
        return self._frames[kind]

    @micropython.native
    def scan(self, data: object, at: int, stop: int) -> int:
        """Take in data[at:stop]. Returns the place just after the next good frame, or -1."""
        return _scan(self._inbox, self._tables, data, max(at, 0), min(stop, len(data)))

    def kind(self) -> int:
        return int(self._inbox[_KIND])

    def sequence(self) -> int:
        return int(self._inbox[_SEQUENCE])

    def decode(self, values: object, at: int = 0) -> None:
        """Write the fields of the frame that `scan` has just found, from word `at` on."""
        self._check_room(self.kind(), values, at)
        _unpack(self._inbox, self._tables, values, at)

    def rejected(self) -> int:
        """How many frames were cut short, damaged, or of an unknown version or kind."""
        return int(self._inbox[_REJECTED])

    def _check_room(self, kind: int, values: object, at: int) -> None:
        if not 0 <= at <= len(values) - self._fields[kind]:
            raise ValueError("too few words for this kind of message")
