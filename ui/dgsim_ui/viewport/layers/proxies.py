"""What stands behind a simulated result: the input that it hides, and the geometry that is really solved."""

from __future__ import annotations

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from dgsim.geometry.adjacency import edges_of
from dgsim.geometry.mesh import Topology
from dgsim.graph import Node
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.viewport.marks import Lines, Mark, rgb
from dgsim_ui.viewport.picture import Layer, Picture

SOURCE, PROXY = rgb("#c3ccd9"), rgb("#ffd24a")


class _Edges:
    """Of each topology, for as long as it lasts."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Topology, np.ndarray] = WeakKeyDictionary()

    def of(self, topology: Topology) -> np.ndarray:
        if topology not in self._known:
            self._known[topology] = np.ascontiguousarray(edges_of(topology.lines), np.int32)
        return self._known[topology]


class Sources(Layer):
    switch = "Sources"
    is_on_at_first = False

    def __init__(self) -> None:
        self._edges = _Edges()

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for drawn in picture.cloths:
            assert drawn.body
            if not self._shows(picture, drawn.body):
                continue
            mesh = picture.value(drawn.body, "inputMesh")
            if mesh is not None and len(mesh.points):
                yield Lines(mesh.points, SOURCE, self._edges.of(mesh.topology), opacity=0.5)

    def _shows(self, picture: Picture, body: Node) -> bool:
        name = "hideSourceDuringSimulation"
        return name not in body or bool(picture.value(body, name))


class UnhiddenSources(Sources):
    """Of the bodies that ask for theirs, whatever the switch."""

    switch = ""

    def _shows(self, picture: Picture, body: Node) -> bool:
        return not super()._shows(picture, body)


class Proxies(Layer):
    """They show faintly through the surface, which may cover them altogether."""

    switch = "Proxies"
    is_on_at_first = False

    def __init__(self) -> None:
        self._edges = _Edges()

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for drawn in picture.cloths:
            assert drawn.body
            source = drawn.body["nextState"].source
            if not (source and source.index is not None and isinstance(source.node, Nucleus)):
                continue
            if mesh := source.node.simulation.proxy_mesh(source.index, drawn.frame, drawn.input_points):
                edges = self._edges.of(mesh.topology)
                yield Lines(mesh.points, PROXY, edges, opacity=0.15, is_on_top=True)
                yield Lines(mesh.points, PROXY, edges, opacity=0.8, lift=0.002, clearance=drawn.widest)
