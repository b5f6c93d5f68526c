"""Immutable arrays, and keys that identify a value by its content."""

from __future__ import annotations

import hashlib
import weakref
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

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


def content_key(*values: object) -> bytes:
    """A digest of numbers, text, arrays, containers and `attrs` instances, the same in every process.

    A frozen array is read only once. An `attrs` field declared with `eq=False` is left out.
    """
    digest = hashlib.blake2b(digest_size=16)
    _feed(digest, values)
    return digest.digest()


def _feed(digest: Any, value: object) -> None:
    if isinstance(value, np.ndarray):
        digest.update(b"a" + _array_key(value))
    elif isinstance(value, tuple | list):
        digest.update(b"(%d" % len(value))
        for item in value:
            _feed(digest, item)
    elif isinstance(value, dict):
        _feed(digest, sorted(value.items(), key=lambda item: item[0]))
    elif attrs.has(kind := type(value)):
        fields = [getattr(value, field.name) for field in attrs.fields(kind) if field.eq]
        _feed(digest, (type(value).__name__, *fields))
    elif isinstance(value, np.generic):
        _feed(digest, value.item())
    elif value is None or isinstance(value, int | float | str | bytes):
        digest.update(repr(value).encode() + b",")
    else:
        raise TypeError(f"{type(value).__name__} has no content key")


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
