"""Attributes that hold a polygon mesh, or frames of its points."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.graph import Attribute
from dgsim.graph.attribute import refusal
from dgsim.graph.values import finite_array

EMPTY_MESH = Mesh(np.empty((0, 3)), Topology((), ()))


class MeshData(Attribute):
    """A `Mesh`. It is immutable, so plugs hand it on without a copy."""

    usual_type = family = "mesh"
    usual_default = EMPTY_MESH

    def checked(self, value: Any, place: object) -> Mesh:
        if not isinstance(value, Mesh):
            raise refusal(place, value, "a mesh, by connecting one or with createMesh")
        return value

    def encode(self, value: Mesh) -> dict[str, Any]:
        return {"points": value.points, **attrs.asdict(value.topology, recurse=False)}

    def decode(self, saved: Any, place: object) -> Mesh:
        fields = dict(saved)
        mesh = Mesh(fields.pop("points"), Topology(**fields))
        if not _is_sound(mesh):
            raise DgsimError(f"the arrays of the mesh in {place} do not fit each other")
        return mesh


def _is_sound(mesh: Mesh) -> bool:
    points, topology = mesh.points, mesh.topology
    counts, indices, uvs, uv_indices = topology.counts, topology.indices, topology.uvs, topology.uv_indices
    if points.shape[1:] != (3,) or counts.ndim != 1 or indices.shape != (counts.sum(),):
        return False
    if uvs is None or uv_indices is None:
        uvs_fit = uvs is uv_indices
    else:
        uvs_fit = uvs.shape[1:] == (2,) and uv_indices.shape == indices.shape
        uvs_fit = uvs_fit and bool(((uv_indices >= -1) & (uv_indices < len(uvs))).all())
    per_point = [*topology.attributes.values(), *topology.color_sets.values()]
    return bool(
        uvs_fit
        and np.isfinite(points).all()
        and (counts >= 3).all()
        and ((indices >= 0) & (indices < len(points))).all()
        and all(values.shape[:1] == (len(points),) for values in per_point)
        and all(colors.shape[1:] in ((3,), (4,)) for colors in topology.color_sets.values())
    )


class PointFrames(Attribute):
    """[frames, points, 3] float32."""

    usual_type = family = "pointFrames"
    usual_default = np.empty((0, 0, 3))

    def checked(self, value: Any, place: object) -> np.ndarray:
        wanted = "an array of shape [frames, points, 3], with values that fit in 32 bits"
        frames = finite_array(value, place, wanted)
        largest = max(float(frames.max(initial=0)), -float(frames.min(initial=0)))
        if frames.ndim != 3 or frames.shape[2] != 3 or largest > float(np.finfo(np.float32).max):
            raise refusal(place, frames, wanted)
        return frozen_array(frames, np.float32)
