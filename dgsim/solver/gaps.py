"""Where a cloth's elements lie after a tear.

A tear moves no element in any table and keeps every colouring, so all that it changes is which points the
elements name. That is a function of the whole cloth and a `Torn`, whatever came before. Few faces lie at a
tear, so the tables of the whole cloth are patched.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import attrs
import numpy as np
import scipy

from dgsim.geometry.adjacency import edge_keys, edges_of, sides_of
from dgsim.geometry.grouping import Grouping, distinct, listed_by, spans
from dgsim.geometry.mesh import Topology
from dgsim.gpu.launch.host import run_on_host, view_on_host
from dgsim.gpu.lips import find_clashes, part_lips
from dgsim.gpu.splitting import Polygons
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet
from dgsim.solver.torn import Torn

EDGES_PER_SPARE = 3  # that the trees have room for
_SPARE_AREA = 1e-12  # of its double's
_LEAST_CORNER = 0.05  # of its point's mean corner, the area that any corner counts as


class Patch(NamedTuple):
    """The elements of one kind that may differ from the whole cloth's."""

    rows: np.ndarray
    ids: np.ndarray  # their points, or -1 where they are cut

    def applied(self, whole: np.ndarray) -> np.ndarray:
        ids = whole.copy()
        ids[self.rows] = self.ids
        return ids


class _Placed(NamedTuple):
    corners: np.ndarray  # [elements, points]
    faces: np.ndarray  # [elements]


class Corners:
    """Of one whole cloth: the corners of polygons at which its elements have their points."""

    def __init__(self, shape: Shape, sheet: Sheet, faces: np.ndarray, topology: Topology) -> None:
        self.shape, self.sheet, self.whole_faces = shape, sheet, faces
        self.starts, self.counts = topology.face_starts, topology.counts
        self.point_at = point_at = shape.of_input[topology.indices]
        self.face_at = np.arange(len(topology.counts)).repeat(topology.counts)
        _, first = np.unique(point_at.astype(np.int64) << 32 | self.face_at, return_index=True)
        self._by_face = scipy.sparse.csr_array(
            (first + 1, (point_at[first], self.face_at[first])), (len(shape.points), len(topology.counts))
        )
        self._by_point = Grouping(point_at, np.arange(len(point_at)), len(shape.points))
        self.triangles, self.slivers, self.faces = map(self._placed, (sheet.triangles, sheet.slivers, faces))
        self.surface, self.edges = self._placed(shape.triangles), self._placed(shape.edges)
        self.wings = [self._placed(sheet.hinges[:, [0, 1, wing]]) for wing in (2, 3)]
        self.face_areas = np.bincount(self.triangles.faces, sheet.areas, len(topology.counts))
        areas = (self.face_areas / topology.counts)[self.face_at]
        means = sheet.point_areas[point_at] / np.bincount(point_at)[point_at]
        areas = np.maximum(areas, _LEAST_CORNER * means)
        self.areas = areas * sheet.point_areas[point_at] / np.bincount(point_at, areas)[point_at]
        self.polygons = self._polygons(topology)

    def _polygons(self, topology: Topology) -> Polygons:
        arrays = {
            "point_at": self.point_at,
            "vertex_at": topology.indices,
            "face_at": self.face_at,
            "starts": np.append(self.starts, len(self.point_at)),
        }
        arrays["first_corner"], arrays["corners"] = listed_by(self.point_at, len(self.shape.points))
        arrays["first_triangle"], order = listed_by(self.surface.faces, len(self.counts))
        arrays["triangles"] = self.surface.corners[order]
        return view_on_host(Polygons(), **{name: own.astype(np.int32) for name, own in arrays.items()})

    def at_points(self, points: np.ndarray) -> np.ndarray:
        """Those at these points of the whole cloth, in rising order."""
        return np.sort(self._by_point.of(points)[1])

    def of_faces(self, faces: np.ndarray) -> np.ndarray:
        return spans(self.starts[faces], self.counts[faces])

    def _placed(self, ids: np.ndarray) -> _Placed:
        """Each row of points, in a polygon that has them all."""
        if not len(ids):
            return _Placed(ids, ids[:, 0])
        shared = self._by_face[ids[:, 0]]
        for column in ids.T[1:]:
            shared = shared.minimum(self._by_face[column])
        faces = shared.indices[shared.indptr[:-1]].astype(np.intp)
        return _Placed(self._by_face[ids.ravel(), faces.repeat(ids.shape[1])].reshape(ids.shape) - 1, faces)


class Gaps:
    """One state of a cloth's tears."""

    def __init__(self, corners: Corners, torn: Torn) -> None:
        self.torn, self._whole, self._count = torn, corners, len(corners.shape.points)
        self._split = distinct(torn.parents)
        self.corners = corners.at_points(self._split)
        """Those at points that have split."""
        self.is_near = np.zeros(len(corners.face_areas), bool)
        """[faces] whether a point of it has split."""
        self.is_near[corners.face_at[self.corners]] = True

    @functools.cached_property
    def triangles(self) -> Patch:
        return self._patch(self._whole.triangles)

    @functools.cached_property
    def slivers(self) -> Patch:
        return self._patch(self._whole.slivers)

    @functools.cached_property
    def hinges(self) -> Patch:
        wings = self._whole.wings
        rows = np.flatnonzero(self.is_near.take(wings[0].faces) | self.is_near.take(wings[1].faces))
        left, right = (self.torn.point_at[own.corners[rows]] for own in wings)
        is_cut = (left[:, :2] != right[:, :2]).any(1, keepdims=True)
        return Patch(rows, np.where(is_cut, -1, np.concatenate([left, right[:, 2:]], axis=1)))

    @functools.cached_property
    def _surface(self) -> Patch:
        return self._patch(self._whole.surface)

    @functools.cached_property
    def _edges(self) -> Patch:
        return self._patch(self._whole.edges)

    def _patch(self, placed: _Placed) -> Patch:
        rows = np.flatnonzero(self.is_near.take(placed.faces))
        return Patch(rows, self.torn.point_at[placed.corners[rows]])

    def points_at(self, corners: np.ndarray) -> np.ndarray:
        """Of the sheet's triangles, as 3 t + k."""
        return self.torn.point_at[self._whole.triangles.corners.ravel()[corners]]

    @functools.cached_property
    def moved_corners(self) -> np.ndarray:
        """Those of the sheet's triangles that are on a copy."""
        rows, ids = self.triangles
        return (3 * rows[:, None] + np.arange(3))[ids >= self._count]

    @functools.cached_property
    def open_sides(self) -> np.ndarray:
        """Those of the sheet's triangles that have parted, each by the corner that it faces."""
        sides, across = _other_corners(self.moved_corners).ravel(), self._whole.sheet.across.ravel()
        sides = np.stack([sides, across[sides]])[:, across[sides] >= 0]
        here, there = edge_keys(self.points_at(_other_corners(sides.ravel()))).reshape(2, -1)
        return sides[:, here != there].ravel()

    @functools.cached_property
    def _new_edges(self) -> np.ndarray:
        """The second lips of the open edges."""
        found = edges_of(sides_of(self._surface.ids))
        is_lip = np.zeros(self._count + len(self.torn.parents), bool)
        is_lip[self._lips] = True
        found = found[is_lip[found].any(1)]
        return found[~np.isin(edge_keys(found), edge_keys(self._edges.ids), assume_unique=True)]

    @property
    def _lips(self) -> np.ndarray:
        """The points that are copies or have some, in rising order."""
        return np.append(self._split, self._count + np.arange(len(self.torn.parents)))

    @property
    def room_needed(self) -> int:
        return max(len(self.torn.parents), -(-len(self._new_edges) // EDGES_PER_SPARE))

    def origins(self, room: int) -> np.ndarray:
        """The whole cloth's point for each row. Spare ones double points all over, to bias no mean."""
        spare = np.arange(len(self.torn.parents), room) * self._count // max(room, 1)
        return np.concatenate([np.arange(self._count), self.torn.parents, spare])

    def laid_out(self, origins: np.ndarray) -> tuple[Shape, Sheet, np.ndarray]:
        """The shape, the sheet and the faces. Elements keep their order, and new edges come last.

        The hinges stay those of the whole cloth.
        """
        whole, shape, sheet, lips = self._whole, self._whole.shape, self._whole.sheet, self._lips
        points, areas = shape.points.take(origins, 0), sheet.point_areas.take(origins)
        self.part_lips(lips, points, np.full(len(lips), np.inf))
        places = np.searchsorted(lips, self.torn.point_at[self.corners])
        areas[lips] = np.bincount(places, whole.areas[self.corners], len(lips))
        areas[self._count + len(self.torn.parents) :] *= _SPARE_AREA
        edges = np.concatenate([shape.edges, self._new_edges])
        edges[self._edges.rows] = self._edges.ids
        return (
            attrs.evolve(
                shape,
                points=points,
                source=shape.source.take(origins),
                triangles=self._surface.applied(shape.triangles),
                edges=edges,
            ),
            attrs.evolve(
                sheet,
                triangles=self.triangles.applied(sheet.triangles),
                slivers=self.slivers.applied(sheet.slivers),
                point_areas=areas,
                spacing=sheet.spacing.take(origins),
            ),
            self._patch(whole.faces).applied(whole.whole_faces),
        )

    def origins_of(self, points: np.ndarray) -> np.ndarray:
        """As `origins`, for these points, which are not spare."""
        origins, is_copy = points.astype(np.int32), points >= self._count
        origins[is_copy] = self.torn.parents[points[is_copy] - self._count]
        return origins

    def part_lips(self, lips: np.ndarray, points: np.ndarray, furthest: np.ndarray) -> None:
        """Move them into their own faces, each by no more than its `furthest`."""
        if len(lips):
            run_on_host(part_lips, *self._of_lips(lips), furthest, np.empty((len(lips), 3)), points)

    def clashes(self, lips: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The whole cloth's points at which the faces of two of these lips, which rise, cross."""
        is_clashing = np.zeros(len(lips), bool)
        run_on_host(find_clashes, *self._of_lips(lips), points, is_clashing)
        return self.origins_of(lips[is_clashing])

    def _of_lips(self, lips: np.ndarray) -> tuple[Polygons, np.ndarray, np.ndarray, np.ndarray]:
        return self._whole.polygons, self.torn.point_at, lips.astype(np.int32), self.origins_of(lips)


def _other_corners(corners: np.ndarray) -> np.ndarray:
    """[n, 2] of the same triangles."""
    return (corners // 3 * 3)[:, None] + (corners[:, None] + (1, 2)) % 3
