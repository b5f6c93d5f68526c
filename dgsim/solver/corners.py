"""The corners of a whole cloth's polygons at which its elements have their points."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from dgsim.geometry.adjacency import edge_keys, listed_by, sides_of
from dgsim.geometry.mesh import Topology
from dgsim.gpu.gaps import Survey
from dgsim.gpu.launch.host import new_list, view_on_host
from dgsim.gpu.splitting import Polygons
from dgsim.solver.patching import Cornered, Patcher
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet

_LEAST_CORNER = 0.05  # of its point's mean corner, the area that any corner counts as


class _Placed(NamedTuple):
    corners: np.ndarray  # [elements, points]
    faces: np.ndarray  # [elements]


class Corners:
    def __init__(self, shape: Shape, sheet: Sheet, faces: np.ndarray, topology: Topology) -> None:
        self.shape, self.sheet, self.whole_faces = shape, sheet, faces
        self.point_at = point_at = shape.of_input[topology.indices]
        self.face_at = np.arange(len(topology.counts)).repeat(topology.counts)
        _, first = np.unique(point_at.astype(np.int64) << 32 | self.face_at, return_index=True)
        self._by_face = scipy.sparse.csr_array(
            (first + 1, (point_at[first], self.face_at[first])), (len(shape.points), len(topology.counts))
        )
        self.triangles = self._placed(sheet.triangles)
        self._surface, self._edges = self._placed(shape.triangles), self._placed(shape.edges)
        self._first_triangle, self._triangles_by_face = listed_by(self._surface.faces, len(topology.counts))
        self.face_areas = np.bincount(self.triangles.faces, sheet.areas, len(topology.counts))
        areas = (self.face_areas / topology.counts)[self.face_at]
        means = sheet.point_areas[point_at] / np.bincount(point_at)[point_at]
        areas = np.maximum(areas, _LEAST_CORNER * means)
        self.survey = self._survey(
            areas * sheet.point_areas[point_at] / np.bincount(point_at, areas)[point_at]
        )
        self.polygons = self._polygons(topology)

    def _polygons(self, topology: Topology) -> Polygons:
        first_corner, corners = listed_by(self.point_at, len(self.shape.points))
        arrays = {
            "point_at": self.point_at,
            "vertex_at": topology.indices,
            "face_at": self.face_at,
            "starts": np.append(topology.face_starts, len(self.point_at)),
            "first_corner": first_corner,
            "corners": corners,
            "first_triangle": self._first_triangle,
            "triangles": self._surface.corners[self._triangles_by_face],
        }
        return view_on_host(Polygons(), **{name: own.astype(np.int32) for name, own in arrays.items()})

    @functools.cached_property
    def patcher(self) -> Patcher:
        """Of the shape's triangles and edges, the faces, and the sheet's triangles, slivers and hinges."""
        sheet = self.sheet
        faces, slivers = map(self._placed, (self.whole_faces, sheet.slivers))
        left, right = (self._placed(sheet.hinges[:, [0, 1, wing]]).corners for wing in (2, 3))
        plain = self._surface, self._edges, faces, self.triangles, slivers
        hinges, rows = np.hstack([left, right[:, 2:]]), np.arange(len(left))
        kinds = [*(Cornered(own.corners) for own in plain), Cornered(hinges, rows, rows)]
        return Patcher(kinds, _joints(left[:, :2], right[:, :2]), len(self.face_at))

    def path_patcher(self, kinds: Sequence[Cornered]) -> Patcher:
        """Their corners are the sheet's triangles', as 3 t + k; their joints, the sides facing those."""
        corners, across = np.append(self.triangles.corners, -1), self.sheet.across.ravel()
        here = sides_of(np.roll(self.triangles.corners, -1, axis=1))
        there = np.where(across[:, None] < 0, here, here[across])
        there = np.where(self.point_at[there] == self.point_at[here], there, there[:, ::-1])
        kinds = [kind._replace(corners=corners[kind.corners]) for kind in kinds]
        return Patcher(kinds, _joints(here, there), len(self.face_at))

    def _survey(self, areas: np.ndarray) -> Survey:
        sides, keys = sides_of(self._surface.corners[self._triangles_by_face]), edge_keys(self.shape.edges)
        order, corners = keys.argsort(), len(self.point_at)
        edges = order[np.searchsorted(keys, edge_keys(self.point_at[sides]), sorter=order)]
        return view_on_host(
            Survey(),
            places=np.ascontiguousarray(self.shape.points, float),
            corner_areas=areas,
            edges=self._edges.corners[edges].astype(np.int32),
            **{name: new_list(2 * corners) for name in ("moved", "open_edges", "lips")},
            new_sides=new_list(4 * len(sides)),
            areas=np.empty(corners),
            steps=np.empty((corners, 3)),
        )

    def _placed(self, ids: np.ndarray) -> _Placed:
        """Each row of points, in a polygon that has them all."""
        if not len(ids):
            return _Placed(ids, ids[:, 0])
        shared = self._by_face[ids[:, 0]]
        for column in ids.T[1:]:
            shared = shared.minimum(self._by_face[column])
        faces = shared.indices[shared.indptr[:-1]].astype(np.intp)
        return _Placed(self._by_face[ids.ravel(), faces.repeat(ids.shape[1])].reshape(ids.shape) - 1, faces)


def _joints(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """From the [n, 2] corners at the ends of sides that lie on each other."""
    return np.stack([here, there], axis=2).reshape(-1, 4)
