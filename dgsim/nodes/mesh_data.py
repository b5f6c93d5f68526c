"""Attributes that hold a polygon mesh, or frames of its points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup
from dgsim.graph import Attribute
from dgsim.graph.attribute import refusal
from dgsim.graph.evaluation import Elements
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
        fields = attrs.asdict(value.topology, recurse=False)
        groups = _encoded_groups(fields.pop("groups"))
        del fields["sources"]
        if not value.is_particles:
            del fields["ids"]
        if not len(value.topology.curve_counts):
            del fields["curve_counts"], fields["cyclic"]
        return {"points": value.points, **fields, **({"groups": groups} if groups else {})}

    def decode(self, saved: Any, place: object) -> Mesh:
        fields = dict(saved)
        groups = {name: VertexGroup(**group) for name, group in fields.pop("groups", {}).items()}
        mesh = Mesh(fields.pop("points"), Topology(**fields, groups=groups))
        if not mesh.is_sound:
            raise DgsimError(f"the arrays of the mesh in {place} do not fit each other")
        return mesh


def _encoded_groups(groups: Mapping[str, VertexGroup | None]) -> dict[str, Any]:
    return {name: group and attrs.asdict(group, recurse=False) for name, group in groups.items()}


class VertexGroups(Attribute):
    """`VertexGroup`s by name. None in place of one takes that name away."""

    usual_type = family = "vertexGroups"
    usual_default = Elements()

    def checked(self, value: Any, place: object) -> Any:
        if not isinstance(value, Mapping) or not all(
            isinstance(name, str) and (group is None or (isinstance(group, VertexGroup) and group.is_sound))
            for name, group in value.items()
        ):
            raise refusal(place, value, "groups by calling setVertexGroup")
        return Elements(value)  # a read-only dict

    def encode(self, value: Mapping[str, VertexGroup | None]) -> dict[str, Any]:
        return _encoded_groups(value)

    def decode(self, saved: Any, place: object) -> dict[str, VertexGroup | None]:
        return {name: group and VertexGroup(**group) for name, group in saved.items()}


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
