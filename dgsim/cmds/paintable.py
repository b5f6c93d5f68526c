"""Whatever has a value at each vertex that can be painted: a map, or a deformer's or a group's weights."""

from __future__ import annotations

import re
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.cmds.map_plugs import MapPlugs, find_map, maps_of
from dgsim.cmds.maps import as_multipliers
from dgsim.cmds.resolve import Geometry, find_geometry, find_node, shape_fixed_by
from dgsim.cmds.vertex_groups import store_groups
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.graph import Node, Plug
from dgsim.nodes.fixes import Deformer
from dgsim.nodes.maya_constraints.component import NComponent
from dgsim.nodes.nucleus.maps import PER_VERTEX, MappedBody, Maps

_GROUP = re.compile(r"group\[(.+)\]", re.DOTALL)


@attrs.frozen
class Paintable:
    node: Node  # a body or an nComponent; for a group, the mesh's visible shape
    name: str  # a map's stem, or `group[hem]`
    declared: Maps | None = None  # None for a group

    @property
    def geometry(self) -> Geometry:
        if not isinstance(self.node, NComponent):
            return find_geometry(self.node)
        if source := self.node["objectId"].source:
            return find_geometry(source.node)
        raise DgsimError(f"{self.node} is on no body; connect a body's nucleusId to its objectId.")

    @property
    def group(self) -> str | None:
        return None if self.declared else self.name.removeprefix("group[").removesuffix("]")

    @property
    def limits(self) -> tuple[float, float]:
        if not self.declared or self.name == "pinStrength":
            return 0.0, 1.0
        least = self.declared.of.min
        return (0.0 if least is not None and least >= 0 else -np.inf), np.inf

    def rest_mesh(self) -> Mesh:
        """The pose that seams and symmetry are found in."""
        geometry = self.geometry
        return geometry.input_shape["outMesh"].get(
            geometry.body["startFrame"].get() if geometry.body else None
        )

    def values(self) -> np.ndarray:
        """What paint goes on top of. With no map in use, the values that were switched off, if any."""
        geometry, declared = self.geometry, self.declared
        if declared is None:
            return geometry.group(str(self.group)).dense()
        in_use = self._in_use(declared)
        # The stored values are the ones to paint on: those in use are held above a least mass, for one.
        if in_use is not None and self.node[declared.kind.name].get() != PER_VERTEX:
            return in_use
        kept = self.node[declared.per_vertex.name].get()
        if len(kept) == geometry.point_count:
            return np.array(kept, float)
        # With no map nothing is pinned, and the first stroke must not pin all the rest.
        is_free = self.name == "pinStrength" and not self.node["pinGroup"].get()
        return np.full(geometry.point_count, 0.0 if is_free else 1.0)

    def store(self, values: np.ndarray) -> None:
        """A texture stays connected, so setting the map's type to Texture goes back to it."""
        if self.declared is None:
            store_groups(self.geometry, {str(self.group): VertexGroup.from_weights(values)})
        else:
            self.node[self.declared.per_vertex.name] = values
            self.node[self.declared.kind.name] = PER_VERTEX

    def _in_use(self, declared: Maps) -> np.ndarray | None:
        node = self.node
        if isinstance(node, MappedBody):
            plugs = MapPlugs(node, declared)
            return as_multipliers(plugs) if plugs.is_on else None
        if source := declared.source(node, lambda attribute: node[attribute.name].get()):
            try:
                found = source.read(self.geometry.mesh)
            except DgsimError as error:
                raise type(error)(f"{node}.{source.attribute}: {error}") from None
            base = node[declared.of.name].get()
            return found.values / base if found.replaces and base else found.values
        return None


class DeformerWeights(Paintable):
    """`node` is a deformer, and `name` one of its `weight_plugs`."""

    @property
    def geometry(self) -> Geometry:
        return find_geometry(shape_fixed_by(self.node))

    @property
    def group(self) -> None:
        return None

    def values(self) -> np.ndarray:
        kept, count = self._plug().get(), self.geometry.point_count
        return np.array(kept, float) if len(kept) == count else np.ones(count)

    def store(self, values: np.ndarray) -> None:
        self._plug().set(values)

    def _plug(self) -> Plug:
        assert isinstance(self.node, Deformer)
        known = self.node.weight_plugs()
        if self.name == "weights":  # whatever scales all of it
            return next(iter(known.values()))
        if self.name not in known:
            hint = suggestion(self.name, known)
            raise MissingNameError(f"{self.node} has no '{self.name}'; give one of {', '.join(known)}.{hint}")
        return known[self.name]


def declared_maps(node: Node | None) -> dict[str, Maps]:
    """Of a body or an nComponent, by their stems."""
    if isinstance(node, NComponent):
        return {it.stem: it for it in vars(NComponent).values() if isinstance(it, Maps)}
    return {stem: plugs.declared for stem, plugs in maps_of(node).items()}


def find_paintable(owner: Any, name: str) -> Paintable:
    node = find_node(owner)
    if isinstance(node, Deformer):
        return DeformerWeights(node, name)
    if group := _GROUP.fullmatch(name):
        geometry = find_geometry(node)
        geometry.group(group[1])
        return Paintable(geometry.visible_shape, name)
    if not isinstance(node, NComponent):
        plugs = find_map(node, name)
        return Paintable(plugs.body, plugs.declared.stem, plugs.declared)
    known = declared_maps(node)
    if name not in known:
        hint = suggestion(name, known)
        raise MissingNameError(f"{node} has no map '{name}'; give one of {', '.join(known)}.{hint}")
    return Paintable(node, name, known[name])
