"""What an nCache holds of each object: its channels' name, and its points where Maya expects them."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.cmds.resolve import Geometry
from dgsim.formats.ncache_state import as_channel
from dgsim.formats.ncache_writer import INTERNAL_STATE, VELOCITIES
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.graph.dag import inverse
from dgsim.graph.evaluation import Scratch
from dgsim.graph.values import IDENTITY
from dgsim.nodes.matrices import affine, transformed
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.nucleus.places import ACTIVE, Slot
from dgsim.nodes.nucleus.roles import PROXY_MOTION
from dgsim.nodes.nucleus.simulation import Snapshot
from dgsim.solver.inner_state import inner_state

_NO_STATE = np.zeros(0)


@attrs.frozen
class CachedObject:
    geometry: Geometry
    has_fixes: bool = True  # else it is the solver's own result, which may be played into the body again
    is_geometry: bool = False  # it is cached as a plain mesh, even if a body moves it
    is_in_world: bool = True  # as a plain mesh

    @property
    def body(self) -> Node | None:
        body = self.geometry.body
        return body if isinstance(body, Deformable) and not self.is_geometry else None

    @property
    def name(self) -> str:
        return str(self.body or self.geometry.visible_shape)

    def settings(self, at: Scratch) -> list[object]:
        """All that decides its channels, besides its mesh in the world."""
        if (body := self.body) is None:
            return [self.name]
        return [
            self.name,
            _to_world(body, at),
            at.value(body["cacheUnit"]),
            at.value(body["cacheableAttributes"]),
        ]

    def mesh(self, at: Scratch) -> Mesh:
        """Its measures are the channels besides its positions."""
        if (body := self.body) is None:
            shape = self.geometry.visible_shape
            return at.value(shape["worldMesh"][0] if self.is_in_world else shape["outMesh"])
        to_cache = inverse(_to_world(body, at), f"{body}.localSpaceMatrix")
        to_cache = to_cache @ affine(np.eye(3) / at.value(body["cacheUnit"]), np.zeros(3))
        mesh, others = self._in_world(body, at), {}
        if level := at.value(body["cacheableAttributes"]):
            turn = affine(to_cache[:3, :3], np.zeros(3))
            others[VELOCITIES] = transformed(self._velocities(body, mesh, at), turn, body)
        if level == 2:
            others[INTERNAL_STATE] = _internal_state(body, at)
        return Mesh(transformed(mesh.points, to_cache, body), mesh.topology, others)

    def _in_world(self, body: Node, at: Scratch) -> Mesh:
        geometry = self.geometry
        if self.has_fixes and geometry.visible_shape is not geometry.input_shape:
            return at.value(geometry.visible_shape["worldMesh"][0])
        mesh = at.value(body["outputMesh"])
        return mesh.with_points(transformed(mesh.points, _to_world(body, at), body))

    def _velocities(self, body: Node, mesh: Mesh, at: Scratch) -> np.ndarray:
        """The solver's, or where it has none for these points, those since the frame before."""
        cached = at.value(body["cachedMotion"])
        if cached and cached.velocities is not None:
            return cached.velocities
        solved = None if cached else _solved_velocities(body, at)
        if solved is not None and solved.shape == mesh.points.shape:
            return solved
        before = self._in_world(body, body.graph.at(at.time - 1)).points
        if before.shape != mesh.points.shape:
            return np.zeros(mesh.points.shape)
        return np.subtract(mesh.points, before, dtype=np.float64) * body.graph.settings.frame_rate


def _to_world(body: Node, at: Scratch) -> np.ndarray:
    return at.value(body["localSpaceMatrix"]) if at.value(body["localSpaceOutput"]) else IDENTITY


def _solved(body: Node, at: Scratch) -> tuple[Snapshot, Slot] | None:
    for plug in body["currentState"].destinations:
        if plug.attribute.name == ACTIVE and plug.index is not None:
            snapshot, slot = at.value(plug.node["snapshot"]), Slot(ACTIVE, plug.index)
            if snapshot and slot in snapshot.motions:
                return snapshot, slot
    return None


def _solved_velocities(body: Node, at: Scratch) -> np.ndarray | None:
    if not (found := _solved(body, at)):
        return None
    snapshot, slot = found
    positions, velocities = (rows / snapshot.space_scale for rows in snapshot.motions[slot])
    proxy = snapshot.proxies.get(slot)
    return proxy.shown_velocities(positions, velocities) if proxy else velocities


def _internal_state(body: Node, at: Scratch) -> np.ndarray:
    if cached := at.value(body["cachedMotion"]):
        return _NO_STATE if cached.inner is None else cached.inner
    if not ((found := _solved(body, at)) and (state := found[0].state)):
        return _NO_STATE
    snapshot, slot = found
    inner = dict(inner_state(state.solved, state.seats[slot]))
    if slot in snapshot.proxies:
        inner |= zip(
            PROXY_MOTION, (rows / snapshot.space_scale for rows in snapshot.motions[slot]), strict=True
        )
    return as_channel(inner)
