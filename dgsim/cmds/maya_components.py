"""From the objects, vertices, edges and faces that a user names to nComponent nodes."""

from __future__ import annotations

import re
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, MissingNameError
from dgsim.cmds.constraint_wiring import find_side
from dgsim.cmds.current import scene
from dgsim.cmds.resolve import Geometry, find_body, find_geometry, flattened
from dgsim.cmds.selection import names_of
from dgsim.geometry.components import count_of
from dgsim.graph import Node
from dgsim.nodes.maya_constraints.elements import (
    ALL,
    EDGE,
    FACE,
    LISTED,
    OBJECT,
    POINT,
    covered_vertices,
)
from dgsim.nodes.nucleus import Nucleus
from dgsim.nodes.nucleus.maps import PER_VERTEX

_EDGES_OR_FACES = re.compile(r"([^.]+)\.([ef])\[(?:[*:]|(\d{1,18})(?::(\d{1,18}))?)\]")


@attrs.frozen(eq=False)
class Part:
    """What one nComponent is to hold."""

    geometry: Geometry
    kind: int = OBJECT
    elements: int = ALL
    indices: np.ndarray = attrs.Factory(lambda: np.zeros(0, int))
    weights: np.ndarray | None = None  # at each vertex of the mesh, from vertex groups

    @property
    def vertices(self) -> np.ndarray:
        return covered_vertices(self.geometry.mesh, self.kind, self.elements, self.indices)

    def whole_as(self, kind: int, elements: int = ALL) -> Part:
        return attrs.evolve(self, kind=kind, elements=elements) if self.kind == OBJECT else self

    def as_points(self) -> Part:
        if self.kind != FACE:
            return self.whole_as(POINT)
        return attrs.evolve(self, kind=POINT, indices=self.vertices)

    def as_surface(self) -> Part:
        """Vertices and edges stand for the faces that they surround."""
        if self.kind in (FACE, OBJECT):
            return self
        topology = self.geometry.mesh.topology
        is_inside = np.logical_and.reduceat(np.isin(topology.indices, self.vertices), topology.face_starts)
        if not is_inside.any():
            raise DgsimError(
                f"constrain: those parts of {self.geometry.transform} surround no face; give the mesh or "
                "some of its faces as the surface."
            )
        return attrs.evolve(self, kind=FACE, indices=np.flatnonzero(is_inside))


def find_parts(side: Any) -> list[Part]:
    """One for each kind of element on each object, with vertices first."""
    others = []
    listed: dict[tuple[Node, int], Part] = {}
    for item in flattened([side]):
        if found := isinstance(item, str) and _EDGES_OR_FACES.fullmatch(item):
            part = _edges_or_faces(found)
            key = part.geometry.input_shape, part.kind
            if key in listed:
                part = attrs.evolve(part, indices=np.append(listed[key].indices, part.indices))
            listed[key] = part
        else:
            others.append(item)
    parts = [
        Part(chosen.geometry) if chosen.is_whole else _points(chosen.geometry, chosen.listed, chosen.groups)
        for chosen in find_side(others)
    ]
    for part in parts:
        if not len(part.vertices):
            raise DgsimError(f"constrain: no vertices of {part.geometry.transform} are given; give some.")
    return [*parts, *listed.values()]


def _edges_or_faces(found: re.Match[str]) -> Part:
    geometry, is_edge = find_geometry(found[1]), found[2] == "e"
    count = count_of(geometry.mesh, found[2])
    first, last = (int(found[3]), int(found[4] or found[3])) if found[3] else (0, count - 1)
    if not first <= last < count:
        nouns = "edges" if is_edge else "faces"
        raise MissingNameError(f"{found[0]}: the mesh has {count} {nouns}; give a rising range below that.")
    return Part(geometry, EDGE if is_edge else FACE, LISTED, np.arange(first, last + 1))


def _points(geometry: Geometry, listed: list[int], groups: list[str]) -> Part:
    if not groups:
        return Part(geometry, POINT, LISTED, np.array(listed, int))
    weights = np.max([geometry.group(name).dense() for name in groups], axis=0)
    indices = np.append(listed, np.setdiff1d(np.flatnonzero(weights), listed)).astype(int)
    weights[listed] = 1
    return Part(geometry, POINT, LISTED, indices, None if np.isin(weights, (0, 1)).all() else weights)


def selected_names() -> list[str]:
    names = []
    for item in scene().selection:
        if item.vertices is not None:
            names += (
                [f"{item.node}.vtx[{at}]" for at in item.vertices] if item.kind == "vtx" else names_of(item)
            )
        elif not isinstance(item.node, Nucleus):
            names.append(str(item.node))
    return names


def create_component(part: Part) -> Node:
    node = scene().create("nComponent")
    node["componentType"], node["elements"] = part.kind, part.elements
    if len(part.indices):
        node["componentIndices"] = part.indices.tolist()
    if part.weights is not None:
        node["strengthPerVertex"], node["strengthMapType"] = part.weights, PER_VERTEX
    find_body(part.geometry.input_shape)["nucleusId"].connect(node["objectId"])
    return node
