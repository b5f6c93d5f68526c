"""Alembic's properties as NumPy arrays."""

from __future__ import annotations

import urllib.parse
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from dgsim.formats.limits import check_limit
from dgsim.formats.ogawa import NAME_KEY
from dgsim.geometry.mesh import VertexGroup

GROUP_KEY = "dgsimGroup"  # in the metadata of a parameter that holds the weights of a vertex group
# The binding's arrays that have no buffer, by the start of their type's name.
_COMPONENTS = {"C3": "rgb", "C4": "rgba", "V4": "xyzw", "Qu": "xyzr"}


def name_of(held: Any) -> str:
    """Of an object or a property. It is bytes, which old exporters wrote in Latin-1."""
    try:
        return held.getName()
    except UnicodeDecodeError as error:
        return error.object.decode("latin-1")


def wanted_name(held: Any) -> str:
    return urllib.parse.unquote(held.getMetaData().get(NAME_KEY)) or name_of(held)


def members(compound: Any) -> dict[str, Any]:
    """Those of a compound property, which may be missing, that hold anything."""
    found = [] if compound is None else map(compound.getProperty, range(compound.getNumProperties()))
    return {name_of(each): each for each in found if each.isCompound() or each.getNumSamples()}


def values_of(array: Any, source: str, sample: int = 0) -> np.ndarray:
    """Of an array property. It is empty if there is none, or if it holds no plain numbers."""
    if array is None or not array.isArray():
        return np.empty(0, np.int32)
    check_limit(array.getDimension(sample).numPoints(), "corners", source)
    try:
        values = array.getValue(sample)
    except (TypeError, RuntimeError):
        if array.getName() in ("P", ".faceCounts", ".faceIndices", "nVertices"):
            raise
        return np.empty(0, np.int32)
    return _numbers(values)


def _numbers(values: Any) -> np.ndarray:
    kind = type(values).__name__
    if kind[:2] in _COMPONENTS:
        parts = np.stack([_numbers(getattr(values, part)[:]) for part in _COMPONENTS[kind[:2]]], axis=1)
        return parts / 255 if parts.dtype == np.uint8 else parts
    try:
        return np.array(memoryview(values))
    except TypeError:
        is_whole = kind.startswith(("Unsigned", "Signed", "Short", "Bool"))
        return np.fromiter(values, np.int64, len(values)) if is_whole else np.empty(0, np.int32)


@attrs.frozen(eq=False)
class Parameter:
    """The first sample of a geometry parameter: UVs, widths, a colour set or any other attribute."""

    name: str
    scope: str  # "con", "uni", "var", "vtx" or "fvr", or nothing
    role: str  # such as "rgb" or "vector"
    values: np.ndarray
    rows: np.ndarray  # of `values`, for each point, corner, face or curve
    is_group: bool

    @property
    def is_color(self) -> bool:
        return self.role in ("rgb", "rgba") and self.values.shape[1:] in ((3,), (4,))

    @property
    def is_sound(self) -> bool:
        rows, values = self.rows, self.values
        return bool(len(rows) and 0 <= rows.min() <= rows.max() < len(values) and (abs(values) < 1e38).all())

    def scope_among(self, sizes: dict[str, int]) -> str | None:
        """Exporters often leave the scope unsaid, so the size has the last word."""
        fitting = [scope for scope, size in sizes.items() if size == len(self.rows)]
        return self.scope if self.scope in fitting else next(iter(fitting), None)


@attrs.define
class PointData:
    attributes: dict[str, np.ndarray] = attrs.Factory(dict)
    color_sets: dict[str, np.ndarray] = attrs.Factory(dict)
    groups: dict[str, VertexGroup] = attrs.Factory(dict)

    def add(self, given: Parameter, values: np.ndarray) -> None:
        if given.is_group and values.ndim == 1:
            self.groups[given.name] = VertexGroup.from_weights(values.clip(0, 1))
        else:
            (self.color_sets if given.is_color else self.attributes)[given.name] = values


def parameter(held: Any, source: str) -> Parameter | None:
    """None if it is missing or holds no numbers."""
    if held is None:
        return None
    parts = members(held) if held.isCompound() else {".vals": held}
    values, about = values_of(parts.get(".vals"), source), held.getMetaData().get
    if not len(values):
        return None
    width = int(about("arrayExtent")) if about("arrayExtent").isdecimal() else 1
    if width > 1 and len(values) % width == 0:
        values = values.reshape(len(values) // width, -1)
    rows = values_of(parts.get(".indices"), source)
    rows = rows if len(rows) else np.arange(len(values))
    scope, role, is_group = about("geoScope"), about("interpretation"), bool(about(GROUP_KEY))
    return Parameter(wanted_name(held), scope, role, values.astype(np.float64), rows, is_group)


def extra_parameters(geometry: dict[str, Any], source: str) -> Iterator[Parameter]:
    for held in members(geometry.get(".arbGeomParams")).values():
        if found := parameter(held, source):
            yield found
