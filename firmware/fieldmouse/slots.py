"""Keeping a file so that a power cut leaves the old one or the new one, on littlefs and on FAT.

There are at most two slots, such as `learned/soccer-6.fm` and `learned/soccer-7.fm`. Each is a
model file, and so checksummed. The newest that loads is the one in use, and is never written to,
renamed or removed while it is.
"""

import os

from . import modelfile
from .native import object


class Slots:
    def __init__(self, name: str) -> None:
        self.path = ""  # of the one in use
        self._name = name

    def load(self, read: object) -> object:
        """What `read(path)` makes of the newest slot that it accepts, or else None."""
        for generation in self._generations():
            try:
                made = read(self._path(generation))
            except (ValueError, OSError, MemoryError):
                continue
            self.path = self._path(generation)
            return made
        return None

    def spare(self) -> str:
        """Clear away the other slot, and return a newer name for it."""
        generations = self._generations()
        for generation in generations:
            if self._path(generation) != self.path:
                os.remove(self._path(generation))
        return self._path(generations[0] + 1 if generations else 1)

    def save(self, kind: int, label: bytes, buffers: object) -> None:
        path = self.spare()
        with open(path, "wb") as file:
            modelfile.dump(file, kind, label, buffers)
        with open(path, "rb") as file:
            modelfile.Reader(file, path)
        self.path = path

    def _path(self, generation: int) -> str:
        return f"learned/{self._name}-{generation}.fm"

    def _generations(self) -> list[int]:
        found = []
        for name in os.listdir("learned"):
            digits = name[len(self._name) + 1 : -3]
            if digits.isdigit() and self._path(int(digits)) == "learned/" + name:
                found.append(int(digits))
        return sorted(found, reverse=True)
