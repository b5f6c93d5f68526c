"""A mesh that follows another."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import counterparts
from dgsim.geometry.triangulate import triangles_of, triangulate
from dgsim.graph import Context, Float, Generic, Graph, Matrix, Node, Plug, Time
from dgsim.graph.dag import inverse
from dgsim.nodes.mesh_data import MeshData

if TYPE_CHECKING:
    from dgsim.geometry.binding import Binding


@attrs.frozen(eq=False)
class _Bound:
    key: bytes
    binding: Binding
    matrix: np.ndarray  # the driven mesh's, at the bind frame
    point_count: int
    bases: Mapping[int, Mesh]  # by the index of the driver
    corners: np.ndarray  # [t, 3] of the binding's triangles, among those of all drivers


class Wrap(Node, type_name="wrap"):
    """Makes a mesh follow the surface of one or more drivers, keeping its place beside them."""

    is_history = True

    input_geometry = MeshData("ig", doc="The driven mesh before it is wrapped, in object space.")
    geom_matrix = Matrix("gm", doc="The driven shape's worldMatrix. Only its value at bindFrame places it.")
    base_mesh = MeshData(
        "bm", array=True, storable=False, doc="Each driver's worldMesh, which is bound to at bindFrame."
    )
    driver_mesh = MeshData(
        "dm",
        array=True,
        storable=False,
        doc="What is followed in place of the baseMesh of the same index, such as its simulated result.",
    )

    envelope = Float(
        "en",
        1,
        min=0,
        max=1,
        keyable=True,
        section="Wrap",
        doc="How much of the drivers' motion is taken: 0 leaves the mesh as it came.",
    )
    bind_frame = Time("bf", 1, section="Wrap", doc="The frame at which the mesh fits its drivers.")
    smoothness = Float(
        "smo",
        1,
        min=0,
        max=100,
        soft_max=5,
        section="Wrap",
        doc="Blends motion along the mesh over this many times its distance from the driver. Higher keeps a "
        "skirt rounder between two legs.",
    )
    rigid_size = Float(
        "rsz",
        0.1,
        min=0,
        soft_max=1,
        section="Wrap",
        doc="Loose parts up to this share of the drivers' size, such as buttons, keep their shape.",
    )

    binding = Generic(
        "bnd",
        affected_by=[bind_frame],
        sampled=[input_geometry, geom_matrix, base_mesh, smoothness, rigid_size],
        connectable=False,
        hidden=True,
        doc="Where each point stands on the drivers.",
    )
    output_geometry = MeshData(
        "og",
        affected_by=[input_geometry, envelope],
        sampled=[binding, geom_matrix, base_mesh, driver_mesh],
        doc="The wrapped mesh, in object space.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._bound: _Bound | None = None
        self._torn: tuple[bytes, Binding] | None = None

    def release(self) -> None:
        self._bound = self._torn = None

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.binding:
            return self._bind(context.at(context[self.bind_frame]))
        mesh, envelope = context[self.input_geometry], context[self.envelope]
        bound: _Bound | None = context[self.binding] if envelope else None
        if bound is None:
            return mesh
        self._check_count("inputGeometry", mesh, bound.point_count)
        poses = [self._pose(context, index, base) for index, base in bound.bases.items()]
        wrapped = self._binding_for(bound, poses).follow(_all_points(poses), _placed(mesh, bound.matrix))
        # As a shift, so that points which have not moved keep their very bytes.
        matrix = context[self.geom_matrix]
        shifts = np.einsum("ni,ij->nj", wrapped - _placed(mesh, matrix), inverse(matrix, plug)[:3, :3])
        return mesh.with_points(mesh.points + envelope * shifts)

    def _pose(self, context: Context, index: int, base: Mesh) -> Mesh:
        name = "driverMesh" if index in self["driverMesh"].indices else "baseMesh"
        mesh = context[self[name][index]]
        if len(mesh.points) != len(base.points) and (mesh.is_curves or counterparts(mesh, base) is None):
            self._check_count(f"{name}[{index}]", mesh, len(base.points))
        return mesh

    def _binding_for(self, bound: _Bound, poses: list[Mesh]) -> Binding:
        """Where a driver has torn, each point stays on its own piece."""
        bases = list(bound.bases.values())
        if [len(pose.points) for pose in poses] == [len(base.points) for base in bases]:
            return bound.binding
        poses = [b if len(a.points) == len(b.points) else a for a, b in zip(poses, bases, strict=True)]
        key = content_key(bound.key, [pose.topology.indices for pose in poses])
        if not (self._torn and self._torn[0] == key):
            sources = _renumbered(map(counterparts, poses, bases), bases)
            self._torn = key, bound.binding.opened(sources, _all_indices(poses)[bound.corners])
        return self._torn[1]

    def _check_count(self, name: str, mesh: Mesh, count: int) -> None:
        if len(mesh.points) != count:
            raise DgsimError(
                f"{self}.{name} has {len(mesh.points)} points, but {count} were bound at bindFrame; "
                "keep the topology the same on every frame."
            )

    def _bind(self, context: Context) -> _Bound | None:
        """A change of time dirties the binding too, so it is made again only if its content has changed."""
        mesh, matrix = context[self.input_geometry], context[self.geom_matrix]
        bases = {index: base for index, base in context[self.base_mesh].items() if len(base.points)}
        if not bases or not len(mesh.points):
            return None
        options = {"smoothness": context[self.smoothness], "rigid_size": context[self.rigid_size]}
        shapes = [(m.points, m.topology.counts, m.topology.indices) for m in (mesh, *bases.values())]
        key = content_key(shapes, list(bases), matrix, options)
        if self._bound is None or self._bound.key != key:
            from dgsim.geometry.binding import Binding  # loads scipy

            drivers = list(bases.values())
            points, indices = _all_points(drivers), _all_indices(drivers)
            corners = self._corners(drivers, points, indices)
            binding = Binding(_placed(mesh, matrix), triangles_of(mesh), points, indices[corners], **options)
            self._bound = _Bound(key, binding, matrix, len(mesh.points), bases, corners)
        return self._bound

    def _corners(self, meshes: list[Mesh], points: np.ndarray, indices: np.ndarray) -> np.ndarray:
        from dgsim.geometry.binding import has_area

        firsts = np.cumsum([0, *(len(mesh.topology.indices) for mesh in meshes[:-1])])
        every = np.concatenate(
            [triangulate(mesh)[0] + first for mesh, first in zip(meshes, firsts, strict=True)]
        )
        if not len(corners := every[has_area(points, indices[every])]):
            raise DgsimError(f"{self}.baseMesh has no face with an area at bindFrame; wrap to a surface.")
        return corners


def _all_points(meshes: list[Mesh]) -> np.ndarray:
    return np.concatenate([mesh.points for mesh in meshes], dtype=np.float64)


def _all_indices(meshes: list[Mesh]) -> np.ndarray:
    return _renumbered((mesh.topology.indices for mesh in meshes), meshes)


def _renumbered(vertices: Iterable[Any], meshes: list[Mesh]) -> np.ndarray:
    """Some of each mesh, among the points of all."""
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    return np.concatenate([own + first for own, first in zip(vertices, firsts, strict=True)])


def _placed(mesh: Mesh, matrix: np.ndarray) -> np.ndarray:
    return np.einsum("ni,ij->nj", mesh.points.astype(np.float64), matrix[:3, :3]) + matrix[3, :3]
