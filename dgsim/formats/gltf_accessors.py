"""The arrays of a glTF file."""

from __future__ import annotations

import base64
import collections
import os
import re
from pathlib import PurePosixPath
from urllib.parse import unquote

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.gltf_document import Entry
from dgsim.formats.limits import check_limit
from dgsim.formats.source import read_bytes

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    def __init__(self, binary: memoryview | None) -> None:
        self._binary = binary
        self._buffers: dict[str, memoryview] = {}
        self._totals: collections.Counter[str] = collections.Counter()

    def claim(self, count: int, what: str, owner: Entry) -> None:
        """A small file can use one array many times, so the limits are on the totals."""
        self._totals[what] += count
        check_limit(self._totals[what], what, owner.path)

    def floats(self, owner: Entry, key: str, *widths: int, count: int | None = None) -> np.ndarray:
        """[count, width] of the accessor that `owner` names by `key`."""
        accessor = owner.target(key, "accessors")
        values = self._read(accessor, widths, count)
        if not np.isfinite(values).all():
            raise accessor.fault("holds a value that is not a finite number")
        if values.dtype.kind != "f" and accessor.get("normalized", bool, False):
            return np.maximum(values / np.iinfo(values.dtype).max, -1).astype(np.float32)
        return values.astype(np.float32)

    def indices(self, owner: Entry, key: str, width: int, count: int | None = None) -> np.ndarray:
        accessor = owner.target(key, "accessors")
        values = self._read(accessor, (width,), count)
        if values.dtype.kind != "u":
            raise accessor.fault("holds indices, and needs an unsigned type")
        return values.astype(np.int64)

    def _read(self, accessor: Entry, widths: tuple[int, ...], wanted: int | None) -> np.ndarray:
        count, width = accessor.get("count", int), _WIDTHS.get(accessor.get("type", str), 0)
        if width not in widths:
            raise accessor.fault("is of the wrong type for its use")
        if count < 1 or wanted not in (None, count):
            raise accessor.fault(f"has {count} elements, and needs {wanted or 'some'}")
        dtype = _component(accessor)
        if "bufferView" in accessor:
            values = self._viewed(accessor, dtype, count, width)
        elif wanted is None and count > self._stored_bytes(accessor.root):
            raise accessor.fault(f"claims {count:,} elements, which is more than the file holds")
        else:
            values = np.broadcast_to(dtype.type(0), (count, width))
        self.claim(count * width, "numbers", accessor)
        if "sparse" in accessor:
            sparse = accessor.child("sparse")
            changed, places = sparse.get("count", int), sparse.child("indices")
            rows = self._viewed(places, _component(places), changed, 1)[:, 0]
            if rows.dtype.kind != "u" or changed > count or rows.max(initial=0) >= count:
                raise sparse.fault(f"does not fit its {count} elements")
            values = values.copy()
            values[rows] = self._viewed(sparse.child("values"), dtype, changed, width)
        return values

    def _stored_bytes(self, document: Entry) -> int:
        return max((len(self._buffer(buffer)) for buffer in document.children("buffers")), default=0)

    def _viewed(self, owner: Entry, dtype: np.dtype, count: int, width: int) -> np.ndarray:
        view = owner.target("bufferView", "bufferViews")
        buffer = self._buffer(view.target("buffer", "buffers"))
        start, length = view.get("byteOffset", int, 0), view.get("byteLength", int)
        if start + length > len(buffer):
            raise view.fault(f"runs past the {len(buffer):,} bytes of its buffer")
        size, offset = dtype.itemsize * width, owner.get("byteOffset", int, 0)
        stride = view.get("byteStride", int, 0) or size
        if stride < size or offset + stride * max(count - 1, 0) + size > length:
            raise owner.fault(f"claims {count:,} elements, which is more than {view.place} holds")
        return np.ndarray((count, width), dtype, buffer, start + offset, (stride, dtype.itemsize))

    def _buffer(self, buffer: Entry) -> memoryview:
        if "uri" not in buffer:
            if self._binary is None or buffer.place != "buffers[0]":
                raise buffer.fault("has no data")
            return self._binary
        uri = buffer.get("uri", str)
        if uri not in self._buffers:
            self._buffers[uri] = memoryview((_embedded if uri.startswith("data:") else _beside)(buffer, uri))
        return self._buffers[uri]


def _component(owner: Entry) -> np.dtype:
    if (code := owner.get("componentType", int)) not in _COMPONENTS:
        raise owner.fault(f"has the unknown componentType {code}")
    return np.dtype(_COMPONENTS[code])


def _embedded(buffer: Entry, uri: str) -> bytes:
    try:
        return base64.b64decode(unquote(uri.partition(";base64,")[2]) + "==")
    except ValueError:
        raise buffer.fault("is not sound base64") from None


def _beside(buffer: Entry, uri: str) -> bytes:
    """A glTF from elsewhere must not make us read whatever it likes."""
    relative = PurePosixPath(unquote(uri).replace("\\", "/"))
    if relative.is_absolute() or ".." in relative.parts or re.search("[:\0\ud800-\udfff]", str(relative)):
        raise DgsimError(
            f"{buffer.path}: its data is at {uri[:200]!a}, outside its folder; put that file beside it and "
            "name it so, or export a GLB."
        )
    if os.path.isfile(file := buffer.path.parent / relative):
        return read_bytes(file)
    raise DgsimError(
        f"{buffer.path}: its data, {str(relative)[:200]!r}, is missing; copy that file beside it."
    )
