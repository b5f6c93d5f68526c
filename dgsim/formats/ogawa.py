"""Writing an Alembic archive's tree of objects and properties in its container, Ogawa.

Alembic's own library is not used for this: it aborts the process when the disk is full, and puts the date in
the file. Ogawa holds blocks of data, and groups that list where blocks and other groups are. Samples are
written as they come, and the tree that lists them last. All numbers are little-endian.
"""

from __future__ import annotations

import hashlib
import struct
import urllib.parse
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np

NAME_KEY = "dgsimName"  # in metadata: the name, with % escapes, where Alembic cannot have it as it is
_IS_DATA = 1 << 63  # in a group's list. By itself it is an empty block.
_LIBRARY_VERSION = 10803  # whose files these are laid out as
_PODS = {"bool": 0, "uint8": 1, "uint32": 5, "int32": 6, "float32": 10, "float64": 11}
_INLINE = 0xFF  # for an index into shared metadata: it follows as text
_SCALAR, _ARRAY, _WIDE_NUMBERS, _OWN_TIMES, _LISTS_CHANGES, _ONE_SIZE = 1, 2, 2 << 2, 0x100, 0x200, 0x400


class _Entry(NamedTuple):
    """Of something that has been written, for its parent."""

    place: int
    header: bytes
    digest: bytes  # renderers take objects with the same digest for copies


class _Sample(NamedTuple):
    place: int
    key: bytes
    size: int


def _digest(*parts: bytes) -> bytes:
    return hashlib.blake2b(b"".join(parts), digest_size=16).digest()


def _sized(text: str) -> bytes:
    content = text.encode(errors="replace")
    return struct.pack("<I", len(content)) + content


def _serialized(about: Mapping[str, object]) -> str:
    return ";".join(f"{key}={value}" for key, value in sorted(about.items()))


def legal_name(name: str, taken: set[str]) -> tuple[str, dict[str, object]]:
    """A new name, and the metadata that keeps the one that was wanted."""
    legal = stem = name.replace("/", "_").replace("\0", "_") or "_"
    number = 1
    while legal in taken:
        legal, number = f"{stem}_{number}", number + 1
    taken.add(legal)
    return legal, {} if legal == name else kept_name(name)


def kept_name(name: str) -> dict[str, object]:
    return {NAME_KEY: urllib.parse.quote(name, errors="replace")}


class Archive:
    """Every property has the same evenly spaced times."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.top = Object(self, {})
        file.write(b"Ogawa\0\0\1" + bytes(8))

    def block(self, *parts: bytes) -> int:
        place = self._file.tell()
        self._file.writelines([struct.pack("<Q", sum(map(len, parts))), *parts])
        return place | _IS_DATA

    def group(self, places: Sequence[int]) -> int:
        place = self._file.tell()
        self._file.write(struct.pack(f"<{len(places) + 1}Q", len(places), *places))
        return place

    def finish(self, about: Mapping[str, object], start: float, step: float, count: int) -> None:
        """With `count` samples, dropping any later ones. Times are in seconds."""
        samplings = struct.pack("<IdId", 1, 1, 1, 0) + struct.pack("<IdId", count, step, 1, start)
        root = self.group(
            [
                self.block(struct.pack("<i", 0)),
                self.block(struct.pack("<i", _LIBRARY_VERSION)),
                self.top.finish("", count).place,
                self.block(_serialized(about).encode()),
                self.block(samplings),
                _IS_DATA,
            ]
        )
        self._file.seek(5)
        self._file.write(b"\xff\0\1" + struct.pack("<Q", root))


class Property:
    """Its first values fix its type. A sample that is not given is empty, or for a scalar the last one."""

    def __init__(self, archive: Archive, about: Mapping[str, object], is_scalar: bool) -> None:
        self._archive, self._about, self._is_scalar = archive, about, is_scalar
        self._samples: dict[int, _Sample] = {}
        self._latest: tuple[np.ndarray, _Sample] | None = None
        self._type = "", 0

    def set(self, index: int, values: np.ndarray) -> None:
        """`values` is [n] or [n, k], and for a scalar [k]."""
        if not (self._latest and self._latest[0] is values):
            kind = values.dtype.name, values.size if self._is_scalar else int(np.prod(values.shape[1:]))
            if self._latest and kind != self._type:
                return
            self._type = kind
            content = values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()
            self._latest = values, self._stored(content)
        self._samples[index] = self._latest[1]

    def _stored(self, content: bytes) -> _Sample:
        key = _digest(content)
        if self._latest and self._latest[1].key == key:
            return self._latest[1]
        return _Sample(self._archive.block(key, content), key, len(content))

    def finish(self, name: str, count: int) -> _Entry | None:
        if min(self._samples, default=count) >= count:
            return None
        if self._is_scalar:
            samples = [sample for index, sample in self._samples.items() if index < count]
        else:
            if missing := sorted(range(count) - self._samples.keys()):
                self._samples |= dict.fromkeys(missing, self._stored(b""))
            samples = [self._samples[index] for index in range(count)]
        # What is held before the first change, or after the last, is listed once.
        changes = [index for index in range(1, len(samples)) if samples[index].key != samples[index - 1].key]
        first, last = (changes[0], changes[-1]) if changes else (0, 0)
        listed = [samples[0], *(samples[first : last + 1] if changes else ())]
        # An array's block is followed by one for its shape, which is empty for a plain list.
        places = [place for sample in listed for place in (sample.place, _IS_DATA)[: 2 - self._is_scalar]]
        pod, extent = self._type
        flags = (_SCALAR if self._is_scalar else _ARRAY) | _PODS[pod] << 4 | extent << 12
        flags |= _OWN_TIMES | _LISTS_CHANGES | _ONE_SIZE * (len({sample.size for sample in listed}) == 1)
        header = _property_header(flags, (len(samples), first, last, 1), name, self._about)
        return _Entry(self._archive.group(places), header, _digest(header, *(each.key for each in listed)))


def _property_header(flags: int, numbers: tuple[int, ...], name: str, about: Mapping[str, object]) -> bytes:
    packed = struct.pack(f"<{len(numbers) + 1}I", flags | _WIDE_NUMBERS | _INLINE << 20, *numbers)
    return packed + _sized(name) + _sized(_serialized(about))


class Compound:
    """Properties by name. Each is made when it is first asked for, and left out if it has no sample."""

    def __init__(self, archive: Archive, about: Mapping[str, object]) -> None:
        self._archive, self._about = archive, about
        self._compounds: dict[str, Compound] = {}
        self._properties: dict[str, Property] = {}

    def compound(self, name: str, **about: object) -> Compound:
        return self._compounds.setdefault(name, Compound(self._archive, about))

    def array(self, name: str, **about: object) -> Property:
        return self._properties.setdefault(name, Property(self._archive, about, False))

    def scalar(self, name: str, **about: object) -> Property:
        return self._properties.setdefault(name, Property(self._archive, about, True))

    def discard(self, name: str) -> None:
        self._properties.pop(name, None)

    def finish(self, name: str, count: int) -> _Entry | None:
        members: dict[str, Property | Compound] = {**self._properties, **self._compounds}
        entries = [entry for own, member in members.items() if (entry := member.finish(own, count))]
        if not entries:
            return None
        headers = self._archive.block(*(entry.header for entry in entries))
        header = _property_header(0, (), name, self._about)
        place = self._archive.group([*(entry.place for entry in entries), headers])
        return _Entry(place, header, _digest(header, *_digests(entries)))


class Object:
    def __init__(self, archive: Archive, about: Mapping[str, object]) -> None:
        self._archive, self._about = archive, about
        self._children: dict[str, Object] = {}
        self.properties = Compound(archive, {})

    def child(self, name: str, **about: object) -> Object:
        return self._children.setdefault(name, Object(self._archive, about))

    def finish(self, name: str, count: int) -> _Entry:
        own = self.properties.finish("", count) or _Entry(0, b"", _digest())
        children = [child.finish(called, count) for called, child in self._children.items()]
        digests = own.digest, _digest(*_digests(children))
        headers = self._archive.block(*(child.header for child in children), *digests)
        place = self._archive.group([own.place, *(child.place for child in children), headers])
        header = _sized(name) + bytes([_INLINE]) + _sized(_serialized(self._about))
        return _Entry(place, header, _digest(header, *digests))


def _digests(entries: Iterable[_Entry]) -> list[bytes]:
    return [entry.digest for entry in entries]
