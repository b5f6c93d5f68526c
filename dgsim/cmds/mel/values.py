"""MEL's types and the conversions between them."""

from __future__ import annotations

import json
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.limits import MOST

_LEADING_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_BY_WIDTH = ("int", "float", "vector", "string")  # a mixed array takes the last of its items' types


class Vector(NamedTuple):
    x: float
    y: float
    z: float


@attrs.define(eq=False)
class Array:
    """A procedure that is given one shares it, and an assignment copies it."""

    kind: str
    items: list[Any] = attrs.Factory(list)

    def get(self, index: int) -> Any:
        return self.items[index] if _checked(index) < len(self.items) else EMPTY[self.kind]

    def set(self, index: int, value: Any) -> None:
        self.grow(_checked(index) + 1)
        self.items[index] = converted(value, self.kind)

    def grow(self, size: int) -> None:
        check_size(size)
        self.items += [EMPTY[self.kind]] * (size - len(self.items))


EMPTY: dict[str, Any] = {"int": 0, "float": 0.0, "string": "", "vector": Vector(0.0, 0.0, 0.0)}
_TYPES = {int: "int", bool: "int", float: "float", str: "string", Vector: "vector", np.ndarray: "matrix"}


def _checked(index: int) -> int:
    if index < 0:
        raise DgsimError(f"an array has no index {index}; count from 0.")
    return index


def check_size(size: int) -> None:
    if size > (most := MOST["items in a MEL value"]):
        raise DgsimError(f"a value cannot hold {size:,} items or characters; keep to {most:,}.")


def type_of(value: Any) -> str:
    """What a command gives when it has no answer is "nothing", which converts to any type."""
    return f"{value.kind}[]" if isinstance(value, Array) else _TYPES.get(type(value), "nothing")


def array_of(items: Iterable[Any]) -> Array:
    items = list(items)
    kinds = set(map(type_of, items)) - {"nothing"}
    if odd := kinds.difference(_BY_WIDTH):
        raise DgsimError(f"an array cannot hold a {min(odd)}; give numbers, strings or vectors.")
    kind = max(kinds, key=_BY_WIDTH.index, default="string")
    return Array(kind, [converted(item, kind) for item in items])


def wrapped(number: int) -> int:
    """To 32 bits."""
    return (number + 2**31) % 2**32 - 2**31


def converted(value: Any, kind: str) -> Any:
    """A copy of `value` as the type `kind`."""
    if kind.endswith("[]"):
        if isinstance(value, Array | Vector) or value is None:
            items = value.items if isinstance(value, Array) else value or ()
            return Array(kind[:-2], [converted(item, kind[:-2]) for item in items])
    elif kind == "matrix":
        if isinstance(value, np.ndarray | Vector | int | float):
            return np.array(value, float, ndmin=2)
    elif value is None:
        return EMPTY[kind]
    elif kind == "vector":
        if vector := _vector(value):
            return vector
    elif not isinstance(value, Array | np.ndarray):
        if kind == "string":
            return text_of(value)
        number = _scalar(value)
        if kind == "float":
            return float(number)
        return wrapped(int(number)) if math.isfinite(number) else -(2**31)
    raise DgsimError(f"cannot convert a {type_of(value)} to a {kind}; give a {kind}.")


def _scalar(value: Any) -> float:
    if isinstance(value, Vector):
        return math.hypot(*value)
    if not isinstance(value, str):
        return value
    if found := _LEADING_NUMBER.match(value):
        return float(found[0])
    if value:
        warn(f"MEL takes the text '{value[:40]}' as the number 0.")
    return 0


def _vector(value: Any) -> Vector | None:
    if isinstance(value, int | float):
        return Vector(*[float(value)] * 3)
    if isinstance(value, str):
        return Vector(*[*map(float, _LEADING_NUMBER.findall(value)), 0.0, 0.0, 0.0][:3])
    parts = value.items if isinstance(value, Array) else np.ravel(value).tolist()
    return Vector(*(converted(part, "float") for part in parts)) if len(parts) == 3 else None


def text_of(value: Any) -> str:
    """As `print` shows it."""
    match value:
        case str():
            return value
        case int():
            return str(int(value))
        case float():
            return f"{value:.10g}"
        case Array():
            return "".join(f"{text_of(item)}\n" for item in value.items)
        case Vector():
            return " ".join(map(text_of, value))
        case np.ndarray():
            return f"<< {'; '.join(', '.join(map(text_of, row)) for row in value.tolist())} >>"
    return ""


def is_true(value: Any) -> bool:
    return bool(value if isinstance(value, int) else converted(value, "float"))


def from_python(value: Any) -> Any:
    """A command's result. Lists are flattened, as MEL has no arrays of arrays."""
    match value:
        case None | Array() | Vector():
            return value
        case numbers.Integral() | np.bool_():
            return int(value)
        case numbers.Real():
            return float(value)
        case np.ndarray():
            return from_python(value.ravel().tolist())
        case list() | tuple():
            parts = map(from_python, value)
            return array_of(
                it for part in parts for it in (part.items if isinstance(part, Array) else [part])
            )
        case Mapping():
            return json.dumps(value, default=str)
    return str(value)


def to_python(value: Any) -> Any:
    match value:
        case bool():
            return int(value)
        case Array():
            return list(map(to_python, value.items))
        case Vector():
            return tuple(value)
        case np.ndarray():
            return value.ravel().tolist()
    return value
