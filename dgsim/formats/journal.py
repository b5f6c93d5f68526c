"""A file of values that only grows, and that is sound up to its last whole record wherever it is cut.

docs/formats.md has the layout.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import struct
import weakref
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from dgsim.base.content import content_key, is_frozen
from dgsim.base.errors import CannotResumeError, DgsimError
from dgsim.base.open_files import lock
from dgsim.formats.tagged import packed, plain_type, unpacked

VERSION = 1
_SIGNATURE = b"dgsim states"
_OPENING = struct.Struct("<12sI")
_RECORD = struct.Struct("<IQI")  # the sizes of its JSON and of its data, and their CRC-32
_ARRAYS_REMEMBERED = 1024
_SPARSE = 0.25  # an array with a smaller share of bytes that are not 0 is compressed
_DAMAGE = (ValueError, TypeError, LookupError, OverflowError, RecursionError, zlib.error)

Label = dict[str, Any]  # plain JSON, by which to find a value without loading it


class Journal:
    """The file is not touched until a value is added. All that `labels` has not given is then dropped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: BinaryIO | None = None
        self.forget()
        if path.exists():
            try:
                self._open()
            except OSError as error:
                raise DgsimError(f"{path}: cannot open it ({error.strerror}); delete it.") from None

    def forget(self) -> None:
        """The next value will be the first."""
        self._end, self._is_trimmed = 0, False
        self._stored: OrderedDict[object, int] = OrderedDict()
        self._loaded: weakref.WeakValueDictionary[int, np.ndarray] = weakref.WeakValueDictionary()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def labels(self) -> Iterator[tuple[int, Label]]:
        """Each value's place and label, up to the first record that is cut short or damaged."""
        if not self._file:
            return
        self._file.seek(0)
        if len(opening := self._file.read(_OPENING.size)) < _OPENING.size or not any(opening):
            return
        signature, version = _OPENING.unpack(opening)
        if signature != _SIGNATURE:
            raise self.damaged()
        if version != VERSION:
            raise CannotResumeError(
                f"{self.path}: it has version {version} of the state format, and this dgsim reads {VERSION}; "
                "use the dgsim that wrote it, or start again without resuming."
            )
        place = _OPENING.size
        while record := self._record(place):
            head, _, following = record
            if "label" in head:
                self._end = following
                yield place, head["label"]
            place = following

    def value(self, place: int) -> Any:
        with self.reading():
            return unpacked(self._whole_record(place)[0]["value"], self._array)

    def add(self, label: Label, value: Any = None) -> int:
        """Returns its place. An array that was stored lately is not stored again. May raise `OSError`."""
        file = self._file or self._open()
        if not self._is_trimmed:
            file.truncate(self._end)
            self._is_trimmed = True
        if not self._end:
            self._append(_OPENING.pack(_SIGNATURE, VERSION))
        return self._add_record({"label": label, "value": packed(value, self._place_of)})

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """For making sense of labels and values."""
        try:
            yield
        except _DAMAGE:
            raise self.damaged() from None

    def damaged(self) -> DgsimError:
        return CannotResumeError(
            f"{self.path}: it is damaged, or holds no states that this dgsim knows; start again without "
            "resuming."
        )

    def _open(self) -> BinaryIO:
        file = open(self.path, "a+b", buffering=0)  # noqa: SIM115
        if not lock(file):
            file.close()
            raise DgsimError(
                f"{self.path}: another run is writing the same cache; wait for it, or use another path."
            )
        self._file = file
        return file

    def _place_of(self, array: np.ndarray) -> int:
        # Sums may round differently in another order in memory.
        order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
        kind = np.lib.format.dtype_to_descr(array.dtype)
        head = {"type": kind, "shape": array.shape, "order": order, "frozen": is_frozen(array)}
        key = content_key(array, head)
        if key not in self._stored:
            data = (array.T if order == "F" else array).tobytes()
            head["zlib"] = bool(np.count_nonzero(np.frombuffer(data, np.uint8)) < _SPARSE * len(data))
            self._stored[key] = self._add_record(head, zlib.compress(data, 1) if head["zlib"] else data)
            if len(self._stored) > _ARRAYS_REMEMBERED:
                self._stored.popitem(last=False)
        self._stored.move_to_end(key)
        return self._stored[key]

    def _array(self, place: int) -> np.ndarray:
        if (array := self._loaded.get(place)) is None:
            head, data, _ = self._whole_record(place)
            dtype, shape = plain_type(head["type"]), head["shape"]
            if head["zlib"]:
                data = zlib.decompressobj().decompress(data, math.prod(shape) * dtype.itemsize + 1)
            array = np.frombuffer(data, dtype).reshape(shape, order=head["order"]).copy("K")
            array.flags.writeable = not head["frozen"]
            self._loaded[place] = array
        return array

    def _add_record(self, head: dict[str, Any], data: bytes = b"") -> int:
        text = json.dumps(head, separators=(",", ":")).encode()
        check = zlib.crc32(data, zlib.crc32(text))
        return self._append(_RECORD.pack(len(text), len(data), check) + text + data)

    def _append(self, content: bytes) -> int:
        assert self._file
        place, rest, self._is_trimmed = self._end, memoryview(content), False
        while rest:
            rest = rest[self._file.write(rest) :]
        self._end, self._is_trimmed = place + len(content), True
        return place

    def _whole_record(self, place: int) -> tuple[dict[str, Any], bytes, int]:
        if record := self._record(place):
            return record
        raise self.damaged()

    def _record(self, place: int) -> tuple[dict[str, Any], bytes, int] | None:
        """Its JSON, its data and the place of the next."""
        file = self._file
        assert file
        start, size = place + _RECORD.size, os.fstat(file.fileno()).st_size
        if place < 0 or start > size:
            return None
        file.seek(place)
        text_size, data_size, check = _RECORD.unpack(file.read(_RECORD.size))
        if not text_size or start + text_size + data_size > size:
            return None
        text, data = file.read(text_size), file.read(data_size)
        if zlib.crc32(data, zlib.crc32(text)) != check:
            return None
        with self.reading():
            return dict(json.loads(text)), data, start + text_size + data_size
