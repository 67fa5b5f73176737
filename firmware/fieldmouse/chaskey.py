"""Chaskey-12 (Mouha, 2015; ISO/IEC 29192-6), a keyed tag made for 32-bit microcontrollers.

This is the one module whose arithmetic is meant to wrap. Each result is stored in a word at once,
so a desktop's wider integers give the same bits.
"""

from .native import const, micropython, object, ptr8, ptr32, words

# Four words of state, which end as the tag; then the key; then its two subkeys.
_KEY = const(4)
_FOR_WHOLE_BLOCK = const(8)
_FOR_PADDED_BLOCK = const(12)


def keyed(key: bytes) -> object:
    """The words that `sign` works in."""
    if len(key) != 16:
        raise ValueError("a key has 16 bytes")
    mac = words(16)
    number = int.from_bytes(key, "little")
    for at in range(_KEY, 16, 4):
        for i in range(4):
            mac[at + i] = (number >> 32 * i & 0x7FFFFFFF) - (number >> 32 * i & 0x80000000)
        number = number << 1 ^ (0x87 if number >> 127 & 1 else 0)
    return mac


@micropython.viper
def sign(v: ptr32, word: int, message: ptr8) -> object:
    """Leave the tag of the message's first `word` bytes in the first four words."""
    size = word  # an argument only so that it has a register
    for i in range(4):
        v[i] = v[_KEY + i]
    message = ptr8(message)  # a desktop may have passed a buffer, which cannot be moved on
    subkey = 0
    while not subkey:
        i = 0
        while i - 4 and size >> 2:
            v[i] = (((message[3] << 8 | message[2]) << 8 | message[1]) << 8 | message[0]) ^ v[i]
            message = ptr8(int(message) + 4)
            size -= 4
            i += 1
        if i - 4:
            subkey = _FOR_PADDED_BLOCK
            word = 1
            while size:
                size -= 1
                word = word << 8 | message[size]
            v[i] = v[i] ^ word
        elif not size:
            subkey = _FOR_WHOLE_BLOCK
        if subkey:
            for i in range(4):
                v[i] = v[i] ^ v[subkey + i]
        rounds = 12
        while rounds:
            word = v[1]
            v[0] = v[0] + word
            v[1] = (word << 5 | word >> 27 & 31) ^ v[0]
            word = v[3]
            v[2] = v[2] + word
            v[3] = (word << 8 | word >> 24 & 255) ^ v[2]
            word = v[3]
            v[0] = (v[0] << 16 | v[0] >> 16 & 0xFFFF) + word
            v[3] = (word << 13 | word >> 19 & 0x1FFF) ^ v[0]
            word = v[1]
            v[2] = v[2] + word
            v[1] = (word << 7 | word >> 25 & 127) ^ v[2]
            v[2] = v[2] << 16 | v[2] >> 16 & 0xFFFF
            rounds -= 1
    for i in range(4):
        v[i] = v[i] ^ v[subkey + i]
