"""Reading a log from its start, which needs no index and so no proper end."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from mcap.exceptions import McapError
from mcap.records import Channel, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader
from zstandard import ZstdError

from ..common.errors import UserError
from . import schema

MOST_BYTES = 10**9  # about sixteen hours of play
MOST_RECORD_BYTES = 64 << 20
# What the MCAP library raises for bytes that are missing or wrong. A wrong length may be huge.
DAMAGE = (McapError, ZstdError, struct.error, ValueError, OverflowError, MemoryError)


class Entry(NamedTuple):
    time_ns: int
    data: bytes
    snapshot: Any  # of the log's form


class LogReader:
    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path} is over {MOST_BYTES:,} bytes, which is the limit for a log.")
        self.path = path
        self.whole = False  # known once the entries have been read
        kinds = {form.metadata: kind for kind, form in schema.FORMS.items()}
        about = (
            (kinds[record.name], record.metadata)
            for record in self._records()
            if isinstance(record, Metadata) and record.name in kinds
        )
        kind, facts = next(about, (None, {}))
        if kind is None:
            raise UserError(f"{path} is not the log of a Fieldmouse match.")
        if facts.get("version") != schema.VERSION:
            raise UserError(
                f"{path} is a log of version {facts.get('version')!r}, and this Fieldmouse reads "
                f"version {schema.VERSION}."
            )
        try:
            self.setup: Any = msgspec.json.decode(facts.get("setup", ""), type=kind)
        except msgspec.DecodeError as fault:
            raise UserError(f"{path} is damaged: {fault}.") from None

    def _records(self) -> Iterator[McapRecord]:
        with self.path.open("rb") as file:
            reader = StreamReader(file, validate_crcs=True, record_size_limit=MOST_RECORD_BYTES)
            try:
                yield from reader.records
            except DAMAGE:
                return
        self.whole = True

    def entries(self) -> Iterator[Entry]:
        """As far as the log is sound. There is at least one."""
        channels, count = set(), 0
        form = schema.FORMS[type(self.setup)]
        decode = msgspec.json.Decoder(form.snapshot).decode
        for record in self._records():
            if isinstance(record, Channel) and record.topic == form.topic:
                channels.add(record.id)
            elif isinstance(record, Message) and record.channel_id in channels:
                count += 1
                try:
                    snapshot = decode(record.data)
                except (msgspec.DecodeError, UnicodeError) as fault:
                    raise UserError(f"Frame {count} of {self.path} is wrong: {fault}.") from None
                yield Entry(record.log_time, record.data, snapshot)
        if not count:
            raise UserError(f"{self.path} ends before its first frame.")
