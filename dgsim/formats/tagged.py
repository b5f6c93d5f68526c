"""Values as JSON that comes back with the same types, down to the precision of a single number.

An `attrs` instance is its class's name and its fields, so a new field needs no change here. One that a file
lacks takes its default.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

_HOMES = ("dgsim.solver.", "dgsim.geometry.")  # of the classes that a file may name
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def packed(value: Any, place_of: Callable[[np.ndarray], int]) -> Any:
    """`place_of` stores an array elsewhere. A named tuple comes back as a plain one, which equals it."""

    def pack(value: Any) -> Any:
        match value:
            case np.ndarray():
                return {"array": place_of(value)}
            case np.generic():
                return {"number": value.item(), "type": value.dtype.str}
            case None | int() | float() | str():
                return value
            case bytes():
                return {"bytes": value.hex()}
            case list():
                return list(map(pack, value))
            case slice():
                return {"slice": pack([value.start, value.stop, value.step])}
            case Mapping():
                return {"pairs": [[pack(key), pack(item)] for key, item in value.items()]}
        for tag, collection in _COLLECTIONS.items():
            if isinstance(value, collection):
                return {tag: list(map(pack, value))}
        kind = type(value)
        if not (attrs.has(kind) and kind.__module__.startswith(_HOMES)):
            raise TypeError(f"{kind.__name__} cannot be stored")
        fields = {own.alias: pack(getattr(value, own.name)) for own in attrs.fields(kind) if own.init}
        return {"class": f"{kind.__module__}.{kind.__name__}", "fields": fields}

    return pack(value)


def unpacked(document: Any, array_at: Callable[[int], np.ndarray]) -> Any:
    """Raises `ValueError`, `TypeError` or `LookupError` for what `packed` cannot have made."""

    def unpack(value: Any) -> Any:
        match value:
            case list():
                return list(map(unpack, value))
            case {"array": int(place)}:
                return array_at(place)
            case {"number": number, "type": code} if plain_type(code).kind in "biuf":
                with np.errstate(over="ignore"):
                    return plain_type(code).type(number)
            case {"bytes": digits}:
                return bytes.fromhex(digits)
            case {"slice": ends}:
                return slice(*unpack(ends))
            case {"pairs": pairs}:
                return dict(unpack(pairs))
            case {"class": str(name), "fields": dict(fields)}:
                return _class_named(name)(**{alias: unpack(item) for alias, item in fields.items()})
            case dict():
                ((tag, items),) = value.items()
                return _COLLECTIONS[tag](unpack(items))
        return value

    return unpack(document)


def plain_type(description: Any) -> np.dtype:
    """From its description as in a `.npy` file."""
    try:
        dtype = np.lib.format.descr_to_dtype(description)
    except SyntaxError:
        raise ValueError(f"{description} is no type") from None
    if dtype.hasobject:
        raise ValueError("Python objects are never stored")
    return dtype


def _class_named(name: str) -> Any:
    """Only one of our own plain records that is loaded already: a file imports nothing."""
    module, _, own = name.rpartition(".")
    kind = getattr(sys.modules.get(module), own, None)
    if not (isinstance(kind, type) and attrs.has(kind) and kind.__module__.startswith(_HOMES)):
        raise ValueError(f"{name} is unknown")
    return kind
