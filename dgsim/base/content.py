"""Immutable arrays, and keys that identify a value by its content."""

from __future__ import annotations

import functools
import hashlib
import weakref
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

_PLAIN = frozenset({float, int, bool, str, bytes, type(None)})
_array_keys: dict[int, bytes] = {}


def is_frozen(array: np.ndarray) -> bool:
    """Whether neither this array nor one that shares its memory can be written to."""
    link: object = array
    while isinstance(link, np.ndarray):
        if link.flags.writeable:
            return False
        link = link.base
    return True


def frozen_array(values: ArrayLike, dtype: DTypeLike) -> np.ndarray:
    """A read-only array, copied unless `values` is one already."""
    if isinstance(values, np.ndarray) and values.dtype == dtype and is_frozen(values):
        return values
    array = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array


def same_arrays(one: attrs.AttrsInstance, other: object) -> bool:
    """For an `attrs` class of arrays. Quicker than keys where they are shared, or differ in size."""
    if not isinstance(other, type(one)):
        return False
    pairs = zip(attrs.astuple(one, recurse=False), attrs.astuple(other, recurse=False), strict=True)
    return all(a is b or np.array_equal(a, b) for a, b in pairs)


def content_key(*values: object) -> bytes:
    """A digest of numbers, text, arrays, containers and `attrs` instances, the same in every process.

    A frozen array is read only once. An `attrs` field declared with `eq=False` is left out.
    """
    parts: list[bytes] = []
    _gather(parts, values)
    return hashlib.blake2b(b"".join(parts), digest_size=16).digest()


@functools.cache
def _compared_fields(kind: type) -> tuple[str, ...] | None:
    return tuple(field.name for field in attrs.fields(kind) if field.eq) if attrs.has(kind) else None


def _gather(parts: list[bytes], values: Sequence[object]) -> None:
    parts.append(b"(%d" % len(values))
    for value in values:
        kind: type = type(value)
        if kind in _PLAIN:  # most are, and a frame has hundreds
            parts.append(f"{value!r},".encode())
        elif isinstance(value, np.ndarray):
            parts.append(b"a" + _array_key(value))
        elif isinstance(value, tuple | list):
            _gather(parts, value)
        elif isinstance(value, dict):
            _gather(parts, sorted(value.items(), key=lambda item: item[0]))
        elif (names := _compared_fields(kind)) is not None:
            _gather(parts, [kind.__name__, *[getattr(value, name) for name in names]])
        elif isinstance(value, np.generic):
            parts.append(f"{value.item()!r},".encode())
        elif isinstance(value, int | float | str | bytes):
            parts.append(f"{value!r},".encode())
        else:
            raise TypeError(f"{kind.__name__} has no content key")


def _array_key(array: np.ndarray) -> bytes:
    key = _array_keys.get(id(array))
    if key is None:
        digest = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        key = digest.digest()
        if is_frozen(array):
            _array_keys[id(array)] = key
            weakref.finalize(array, _array_keys.pop, id(array), None)
    return key
