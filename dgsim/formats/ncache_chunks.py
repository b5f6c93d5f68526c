"""The data files of Maya's nCache: big-endian IFF, with 32-bit sizes (mcc) or 64-bit ones (mcx)."""

from __future__ import annotations

import os
import struct
import threading
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.open_files import open_held
from dgsim.formats.limits import check_limit
from dgsim.formats.source import read_bytes

_INT = struct.Struct(">i")
_LONGEST_NAME = 4096


class Dialect(NamedTuple):
    name: str
    extension: str
    group_tag: bytes
    head: struct.Struct  # a chunk's tag and size
    alignment: int  # of a chunk's data; a group's is not padded

    def chunk(self, tag: bytes, data: bytes) -> bytes:
        return self.head.pack(tag, len(data)) + data + bytes(-len(data) % self.alignment)

    def group(self, kind: bytes, chunks: list[bytes]) -> bytes:
        return b"".join([self.head.pack(self.group_tag, len(kind) + sum(map(len, chunks))), kind, *chunks])


DIALECTS = {
    "mcc": Dialect("mcc", ".mc", b"FOR4", struct.Struct(">4sI"), 4),
    "mcx": Dialect("mcx", ".mcx", b"FOR8", struct.Struct(">4s4xQ"), 8),
}


class ArrayKind(NamedTuple):
    name: str  # as the XML has it
    tag: bytes
    dtype: np.dtype
    row: tuple[int, ...]


ARRAY_KINDS = (
    ArrayKind("FloatVectorArray", b"FVCA", np.dtype(">f4"), (3,)),
    ArrayKind("DoubleVectorArray", b"DVCA", np.dtype(">f8"), (3,)),
    ArrayKind("FloatArray", b"FBCA", np.dtype(">f4"), ()),
    ArrayKind("DoubleArray", b"DBLA", np.dtype(">f8"), ()),
)
_BY_TAG = {kind.tag: kind for kind in ARRAY_KINDS}


def kind_of(values: np.ndarray) -> ArrayKind:
    """Whatever is not float32 is stored as doubles."""
    size = 4 if values.dtype == np.float32 else 8
    return next(it for it in ARRAY_KINDS if (it.dtype.itemsize, it.row) == (size, values.shape[1:]))


def header_bytes(dialect: Dialect, start: int, end: int) -> bytes:
    parts = (b"VRSN", b"0.1\0"), (b"STIM", _INT.pack(start)), (b"ETIM", _INT.pack(end))
    return dialect.group(b"CACH", [dialect.chunk(*part) for part in parts])


def sample_bytes(dialect: Dialect, tick: int | None, channels: Mapping[str, np.ndarray]) -> bytes:
    """A file for one frame has its time in the header, and no `tick` here."""
    parts = [] if tick is None else [(b"TIME", _INT.pack(tick))]
    for name, values in channels.items():
        kind = kind_of(values)
        parts += [(b"CHNM", name.encode() + b"\0"), (b"SIZE", _INT.pack(len(values)))]
        parts.append((kind.tag, values.astype(kind.dtype).tobytes()))
    return dialect.group(b"MYCH", [dialect.chunk(*part) for part in parts])


class Span(NamedTuple):
    start: int
    end: int


class StoredArray(NamedTuple):
    kind: ArrayKind
    length: int
    offset: int


class DataFile:
    """Held open, it gives the same samples though another file is renamed over it."""

    def __init__(self, path: Path) -> None:
        tag = read_bytes(path, 32)[:4]
        dialect = next((it for it in DIALECTS.values() if it.group_tag == tag), None)
        if dialect is None:
            raise DgsimError(f"{path}: this is not nCache data, whatever its name; cache it as mcc or mcx.")
        self.path, self.dialect = path, dialect
        self._file, self._lock = open_held(path), threading.Lock()
        weakref.finalize(self, self._file.close)
        self._size = os.fstat(self._file.fileno()).st_size

    def samples(self) -> dict[int, Span]:
        """Where each lies, by its tick. Only their heads are read, and of two at one time the later holds."""
        found: dict[int, Span] = {}
        place, count, start = 0, 0, None
        while place < self._size:
            tag, span = self._chunk_at(place, self._size)
            if tag != self.dialect.group_tag or span.end - span.start < 4:
                raise self._damage(place, "no group starts there")
            kind, inside = self._read(span.start, 4), Span(span.start + 4, span.end)
            if kind == b"CACH":
                start = self._number(b"STIM", inside)
            elif kind == b"MYCH":
                tick = self._number(b"TIME", inside)
                tick = start if tick is None else tick
                if tick is None:
                    raise self._damage(place, "a sample has no time")
                found[tick] = inside
            place, count = span.end, count + 1
            check_limit(count - 1, "samples", self.path)
        return found

    def arrays(self, sample: Span) -> dict[str, StoredArray]:
        found, name, length = {}, None, None
        for tag, span in self._chunks(sample):
            size = span.end - span.start
            if tag == b"CHNM":
                if size > _LONGEST_NAME:
                    raise self._damage(span.start, f"a channel's name has {size:,} bytes")
                name = self._read(span.start, size).partition(b"\0")[0].decode(errors="replace")
            elif tag == b"SIZE":
                length = self._integer(span)
            elif kind := _BY_TAG.get(tag):
                if name is None or length is None:
                    raise self._damage(span.start, "an array has no name or no size")
                if size != length * kind.dtype.itemsize * (3 if kind.row else 1):
                    raise self._damage(span.start, f"{name} claims {length:,} rows, but has {size:,} bytes")
                check_limit(length, "points", self.path)
                found[name], name, length = StoredArray(kind, length, span.start), None, None
        return found

    def values(self, array: StoredArray) -> np.ndarray:
        kind = array.kind
        content = self._read(array.offset, array.length * kind.dtype.itemsize * (3 if kind.row else 1))
        return np.frombuffer(content, kind.dtype).astype(kind.dtype.newbyteorder("=")).reshape(-1, *kind.row)

    def _chunks(self, group: Span) -> Iterator[tuple[bytes, Span]]:
        place, count = group.start, 0
        while place < group.end:
            tag, span = self._chunk_at(place, group.end)
            check_limit(count // 3, "channels", self.path)
            yield tag, span
            place, count = span.end + (span.start - span.end) % self.dialect.alignment, count + 1

    def _chunk_at(self, place: int, end: int) -> tuple[bytes, Span]:
        start = place + self.dialect.head.size
        tag, size = self.dialect.head.unpack(self._read(place, start - place))
        if start + size > self._size:
            raise self._cut_short()
        if start + size > end:
            raise self._damage(place, "a chunk is longer than its group")
        return tag, Span(start, start + size)

    def _number(self, wanted: bytes, group: Span) -> int | None:
        """Times come before any channel."""
        for tag, span in self._chunks(group):
            if tag in (wanted, b"CHNM"):
                return self._integer(span) if tag == wanted else None
        return None

    def _integer(self, span: Span) -> int:
        if span.end - span.start != _INT.size:
            raise self._damage(span.start, "a time or a count is not of 4 bytes")
        return _INT.unpack(self._read(span.start, _INT.size))[0]

    def _read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            content = self._file.read(size)
        if len(content) < size:
            raise self._cut_short()
        return content

    def _cut_short(self) -> DgsimError:
        return DgsimError(f"{self.path}: the file is cut short; cache or copy it again.")

    def _damage(self, place: int, fault: str) -> DgsimError:
        return DgsimError(f"{self.path}: it is damaged at byte {place:,}: {fault}; cache or copy it again.")
