"""Values that vary over a body: one declaration gives Maya's three attributes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import attrs
import numpy as np

from dgsim.base.content import content_key, frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Attribute, Context, Enum, FloatArray, Generic, Graph, Node, Plug
from dgsim.graph.numbers import Number
from dgsim.nodes.maps.varied import MapInput, Varied

Reader = Callable[[Attribute], Any]

MAP_TYPES = ("None", "Per-vertex", "Texture")
NO_MAP, PER_VERTEX, TEXTURE = range(3)
# The least share of a value that must stay above 0, such as a mass: a far lighter point cannot hold the rest.
LEAST_SHARE = 0.01


@attrs.frozen(eq=False)
class VertexMap:
    values: np.ndarray  # [n] frozen
    replaces: bool = False  # the base value, instead of multiplying it
    most: float | None = None  # of the product
    _products: dict[float, np.ndarray] = attrs.field(factory=dict, init=False)

    def applied_to(self, base: float) -> np.ndarray:
        """Frozen, and the same array from frame to frame, so that it is hashed once."""
        if self.replaces:
            return self.values
        if base not in self._products:
            if len(self._products) > 8:  # the base is keyed
                self._products.clear()
            product = self.values * base
            self._products[base] = frozen_array(
                product if self.most is None else np.minimum(product, self.most), np.float64
            )
        return self._products[base]


@attrs.frozen(eq=False)
class Source:
    """A map that is in use, before it meets a mesh."""

    attribute: str  # which errors name
    content: object  # the same object, or an equal tuple, for as long as the map stays the same
    read: Callable[[Mesh], VertexMap]


class Declaration:
    """Attributes that together give a value at each vertex, which arrives in `BodyDescription.maps`."""

    stem: str
    attributes: Sequence[Attribute]

    def __set_name__(self, owner: type, _name: str) -> None:
        for attribute in self.attributes:
            setattr(owner, attribute.name, attribute)

    def source(self, node: Node, value_of: Reader) -> Source | None:
        raise NotImplementedError


class Maps(Declaration):
    """Declares `<stem>Map`, `<stem>PerVertex` and `<stem>MapType` for the attribute `of`."""

    def __init__(
        self,
        stem: str,
        shorts: tuple[str, str, str],
        of: Number,
        default: float = 1.0,
        outlasts: Sequence[str] = (),
    ) -> None:
        """`default` is that of `<stem>Map`. The map acts even while the switches `outlasts` rule `of` out."""
        self.stem, self.of, self.outlasts = stem, of, outlasts
        self.texture = MapInput(shorts[0], default, name=f"{stem}Map", section="Maps")
        self.per_vertex = FloatArray(shorts[1], name=f"{stem}PerVertex", section="Maps")
        self.kind = Enum(shorts[2], "Texture", name=f"{stem}MapType", labels=MAP_TYPES, section="Maps")
        self.attributes = self.texture, self.per_vertex, self.kind

    def redeclared(self, of: Number) -> Maps:
        """The same three, for a subclass that declares their attribute again."""
        shorts = self.texture.short, self.per_vertex.short, self.kind.short
        return Maps(self.stem, shorts, of, self.texture.default, self.outlasts)

    def __set_name__(self, owner: type, name: str) -> None:
        scaled, stem = self.of.name, self.stem
        self.texture.doc = (
            f"Connect a texture or a number to scale {scaled}, or a deformableMap to replace it. "
            "Unconnected, it does nothing."
        )
        self.per_vertex.doc = f"Scales {scaled} at each vertex, while {stem}MapType is Per-vertex."
        self.kind.doc = f"Which map acts on {scaled}: none, {stem}PerVertex, or what drives {stem}Map."
        for attribute in self.attributes:
            attribute.inert = self.of.inert
            attribute.applies_if = tuple(it for it in self.of.applies_if if it.switch not in self.outlasts)
        super().__set_name__(owner, name)

    def source(self, node: Node, value_of: Reader) -> Source | None:
        kind = value_of(self.kind)
        if kind == PER_VERTEX and len(values := value_of(self.per_vertex)):
            return Source(self.per_vertex.name, values, partial(self._from_array, values))
        name = self.texture.name
        # A change of connection dirties the plug, and with it this result.
        if kind != TEXTURE or not self.driver(node):
            return None
        try:
            value = value_of(self.texture)
        except DgsimError as error:
            raise type(error)(f"{node}.{name}: {error}") from None
        if isinstance(value, Varied):
            return Source(name, value, lambda mesh: self._limited(value.at_vertices(mesh), value.replaces))
        # As on any other plug, a curve that overshoots must not stop a shot.
        number = max(value, 0.0) if self._is_never_negative else value
        return Source(name, (number,), lambda mesh: self._limited(np.full(len(mesh.points), number)))

    def driver(self, node: Node) -> Plug | None:
        """What gives `<stem>Map` its value. Another body's map input only hands on what drives that."""
        source = node[self.texture.name].source
        while source and isinstance(source.attribute, MapInput):
            source = source.source
        return source

    @property
    def _is_never_negative(self) -> bool:
        return self.of.min is not None and self.of.min >= 0

    def _from_array(self, values: np.ndarray, mesh: Mesh) -> VertexMap:
        if len(values) != len(mesh.points):
            raise DgsimError(
                f"it has {len(values)} values, but the mesh has {len(mesh.points)} vertices; give one for "
                "each, or bring the map from the earlier mesh with loadMaps."
            )
        return self._limited(values)

    def _limited(self, values: np.ndarray, replaces: bool = False) -> VertexMap:
        of = self.of
        faulty = ~(np.abs(values) <= np.finfo(np.float32).max)
        if faulty.any():
            raise DgsimError(f"it is {values[faulty][0]:g} at vertex {faulty.argmax()}; give smaller values.")
        if self._is_never_negative and values.min() < 0:
            raise DgsimError(
                f"it is {values.min():g} at vertex {values.argmin()}, and {of.name} cannot be negative; "
                "keep the map at 0 or more."
            )
        if replaces:
            values = values.clip(-np.inf if of.min is None else of.min, of.max)
        if self._is_never_negative and of.min:
            values = np.maximum(values, LEAST_SHARE * (values.max() if replaces else 1))
        return VertexMap(frozen_array(values + 0.0, np.float64), replaces, of.max)


class MappedBody(Node):
    """A node with `Declaration`s. Its maps cost nothing in a frame in which they do not change."""

    declarations: ClassVar[tuple[Declaration, ...]]
    map_sources: ClassVar[Attribute]

    def __init_subclass__(cls, **options: Any) -> None:
        found = (value for base in cls.__mro__[::-1] for value in vars(base).values())
        cls.declarations = tuple({it.stem: it for it in found if isinstance(it, Declaration)}.values())
        # Only sampled, so that a texture which the map's type leaves out is not even loaded.
        cls.map_sources = Generic(
            "mpsr",
            name="mapSources",
            affected_by=[],
            sampled=[attribute for declared in cls.declarations for attribute in declared.attributes],
            affects=[Generic("cust", name="currentState")],
            connectable=False,
            hidden=True,
            doc="The maps that are in use, before they are read at the vertices.",
        )
        super().__init_subclass__(**options)

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._last_read: dict[str, tuple[object, bytes, VertexMap]] = {}

    def release(self) -> None:
        super().release()
        self._last_read = {}

    def find_sources(self, context: Context) -> Mapping[str, Source]:
        return {it.stem: found for it in self.declarations if (found := it.source(self, context.__getitem__))}

    def read_maps(self, sources: Mapping[str, Source], mesh: Mesh) -> dict[str, VertexMap]:
        """By their stems. A map is read again only if it has changed, or more of the mesh than its points."""
        if not sources:
            return {}
        mesh_key = content_key(len(mesh.points), mesh.topology, mesh.topology.groups)
        return {stem: self._read(stem, source, mesh, mesh_key) for stem, source in sources.items()}

    def _read(self, stem: str, source: Source, mesh: Mesh, mesh_key: bytes) -> VertexMap:
        last = self._last_read.get(stem)
        if not (last and last[1] == mesh_key and _is_same(last[0], source.content)):
            try:
                last = self._last_read[stem] = source.content, mesh_key, source.read(mesh)
            except DgsimError as error:
                driver = self[source.attribute].source
                origin = f", from {driver}" if driver else ""
                raise type(error)(f"{self}.{source.attribute}{origin}: {error}") from None
        return last[2]


def _is_same(old: object, new: object) -> bool:
    return old is new or (isinstance(old, tuple) and isinstance(new, tuple) and old == new)
