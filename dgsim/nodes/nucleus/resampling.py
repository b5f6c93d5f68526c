"""A body's description as its proxy would give it, so that nothing after this need know of proxies."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.proxy import Proxy
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim.nodes.nucleus.maps import VertexMap
from dgsim.solver.inputs import Pin


class Resampler:
    """`rest` is the mesh that the proxy was made from."""

    def __init__(self, proxy: Proxy, rest: Mesh) -> None:
        self._proxy, self._rest = proxy, rest

    def __call__(self, body: BodyDescription) -> BodyDescription:
        maps = {stem: self._map(found) for stem, found in body.maps.items()}
        return attrs.evolve(
            body, mesh=self._mesh(body.mesh), maps=maps, pins=tuple(map(self._pin, body.pins))
        )

    def _mesh(self, mesh: Mesh) -> Mesh:
        own = self._proxy.mesh
        return own if mesh.points is self._rest.points else own.with_points(self._proxy.driven(mesh.points))

    def _map(self, found: VertexMap) -> VertexMap:
        return VertexMap(
            frozen_array(self._proxy.values(found.values), np.float64), found.replaces, found.most
        )

    def _pin(self, pin: Pin) -> Pin:
        proxy, strengths = self._proxy, np.zeros(len(self._rest.points))
        strengths[pin.vertices] = pin.strength
        chosen, own = proxy.chosen(pin.vertices), proxy.values(strengths)
        np.maximum.at(own, proxy.stand_ins[pin.vertices], pin.strength)
        return Pin(frozen_array(chosen, np.int32), frozen_array(own[chosen].round(6), np.float64))
