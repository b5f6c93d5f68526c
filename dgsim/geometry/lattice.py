"""The tetrahedra that are solved in place of a soft body's surface."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import SuperLU, splu
from scipy.spatial import cKDTree

from dgsim.base.content import frozen_array
from dgsim.geometry.binding import triangles_with_area
from dgsim.geometry.embedding import Embedding
from dgsim.geometry.enclosure import enclose
from dgsim.geometry.filling import fill
from dgsim.geometry.footing import Ground
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.proxy import Proxy
from dgsim.geometry.tets import outer_faces, shape_gradients, volumes
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.vectors import unit_rows

__all__ = ["Lattice"]

_SAME_PLACE = 1e-4  # of a triangle: points are rounded to 32 bits, which must not blur a sharp map


class Lattice(Proxy):
    """Its mesh has all its points, and the tets' outer faces, wound outwards."""

    def __init__(self, visible: Mesh, resolution: int) -> None:
        """`resolution` is the number of cells along the longest side. A mesh with no volume is refused."""
        solid = enclose(visible)
        filling = fill(solid, resolution)
        points, tets = filling.points, filling.tets
        self.cell = filling.cell
        # By this the material is thinned or thickened, so that a body weighs what its surface holds.
        fullness = filling.fullness
        self.fullness = fullness[filling.lumps] if np.ptp(fullness) else float(fullness[0])
        faces = outer_faces(tets)
        self.tets = frozen_array(tets, np.int32)
        self.mesh = Mesh(points, Topology(np.full(len(faces), 3), faces.ravel()))
        self._rest, self._visible = self.mesh.points.astype(np.float64), visible.points.astype(np.float64)
        self._outer = np.unique(faces)
        self.inner = np.setdiff1d(np.arange(len(points)), self._outer)

        # The lumps are searched far apart, so that nothing is bound to one that it only touches.
        shift = 3 * np.ptp(self._visible, axis=0).max() * np.array([1, 0, 0])
        seen = self._visible + filling.lump_of_shell[solid.shell_of_points()][:, None] * shift
        own = self._rest + filling.lumps[:, None] * shift
        self._embedding = Embedding(seen, own, tets, faces)
        self.nearest = cKDTree(seen).query(own)[1]
        self.stand_ins = self._outer[cKDTree(own[self._outer]).query(seen)[1]]

        triangles = triangles_with_area(self._visible, triangles_of(visible))
        ground, outer = Ground(seen[triangles]), own[self._outer]
        feet = ground.feet(outer, ground.nearest(outer))
        weights = np.where(feet.weights > _SAME_PLACE, feet.weights, 0)
        self._under, self._shares = triangles[feet.triangles], weights / weights.sum(1, keepdims=True)
        offsets = self._rest[self._outer] - self._at_feet(self._visible)
        self._offsets = np.linalg.solve(self._axes(self._visible), offsets[..., None])

    def shown(self, points: np.ndarray) -> np.ndarray:
        return self._visible + self._embedding.moves(points - self._rest)

    def driven(self, visible: np.ndarray) -> np.ndarray:
        if np.array_equal(visible, self._visible):
            return self._rest
        visible = visible.astype(np.float64)
        return self._filled_in(self._at_feet(visible) + (self._axes(visible) @ self._offsets)[..., 0])

    def values(self, visible: np.ndarray) -> np.ndarray:
        outer = self._at_feet(visible)
        # Rounded, so that between weights of 1 a pin stays hard.
        return self._filled_in(outer).round(12).clip(visible.min(0), visible.max(0))

    def spread(self, own: np.ndarray) -> np.ndarray:
        return self._embedding.values(own)

    def chosen(self, vertices: np.ndarray) -> np.ndarray:
        marks = np.zeros(len(self._visible))
        marks[vertices] = 1
        return np.union1d(self._outer[self._at_feet(marks) > 0.999], self.stand_ins[vertices])

    def _at_feet(self, values: np.ndarray) -> np.ndarray:
        """For each outer point, what the visible surface has at the place that is nearest to it."""
        return np.einsum("ok,ok...->o...", self._shares, values[self._under])

    def _axes(self, visible: np.ndarray) -> np.ndarray:
        a, b, c = visible[self._under.T]
        normals = np.cross(b - a, c - a)
        return np.stack(
            [b - a, c - a, unit_rows(normals) * np.linalg.norm(normals, axis=1)[:, None] ** 0.5], 2
        )

    def _filled_in(self, outer: np.ndarray) -> np.ndarray:
        """The smoothest values inside. What is linear in space, such as a transform, stays so."""
        values = np.zeros((len(self._rest), *outer.shape[1:]))
        values[self._outer] = outer
        if len(self.inner):
            factors, coupling = self._laplacian
            values[self.inner] = factors.solve(-(coupling @ outer))
        return values

    @cached_property
    def _laplacian(self) -> tuple[SuperLU, csr_array]:
        """Of the inner points: among themselves, and with the outer ones."""
        tets, gradients = self.tets, shape_gradients(self._rest, self.tets)
        entries = np.einsum("t,tic,tjc->tij", volumes(self._rest, tets), gradients, gradients)
        places = tets.repeat(4, 1).ravel(), np.tile(tets, 4).ravel()
        rows = coo_array((entries.ravel(), places)).tocsr()[self.inner]
        own = rows[:, self.inner].tocsc()
        factors = splu(own, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        return factors, rows[:, self._outer]
