"""Splitting a cloth's points along cut edges, and where its elements lie afterwards.

A tear moves no element in any table and keeps every colouring, so all that it changes is which points the
elements name. That is a function of the whole cloth and a `Torn`, whatever came before.
"""

from __future__ import annotations

import attrs
import numpy as np
import scipy

from dgsim.geometry.adjacency import edge_keys, edges_of, islands, sides_of
from dgsim.geometry.mesh import Topology
from dgsim.geometry.vectors import unit_rows
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet
from dgsim.solver.torn import Torn

EDGES_PER_SPARE = 3  # that the trees have room for
_PARTING = 0.1  # of the distance to the middle of its faces, that a point on a lip rests at for contact
_SCRAP = 4  # faces
_SPARE_AREA = 1e-12  # of its double's
_LEAST_CORNER = 0.05  # of its point's mean corner, the area that any corner counts as


class Splitting:
    """Of one whole cloth. Its *edges* are those of its polygons."""

    def __init__(self, shape: Shape, sheet: Sheet, faces: np.ndarray, topology: Topology) -> None:
        self.shape, self.sheet, self._topology = shape, sheet, topology
        self._count = len(shape.points)
        point_at = shape.of_input[topology.indices]
        self.whole = Torn(point_at[:0], point_at, point_at[:0], topology.indices)
        self._last_lips = point_at, shape.edges[:0]
        self._face_at = np.arange(len(topology.counts)).repeat(topology.counts)
        _, first = np.unique(point_at.astype(np.int64) << 32 | self._face_at, return_index=True)
        self._corners = scipy.sparse.csr_array(
            (first + 1, (point_at[first], self._face_at[first])), (self._count, len(topology.counts))
        )
        self.triangle_corners, self._face_corners = self.corners_of(sheet.triangles), self.corners_of(faces)
        self._surface_corners = self.corners_of(shape.triangles)
        self._edge_corners, self.sliver_corners = self.corners_of(shape.edges), self.corners_of(sheet.slivers)
        self._hinge_corners = [self.corners_of(sheet.hinges[:, [0, 1, wing]]) for wing in (2, 3)]
        self._hinge_faces = [self._face_at[corners[:, 0]] for corners in self._hinge_corners]
        face_areas = np.bincount(
            self._face_at[self.triangle_corners[:, 0]], sheet.areas, len(topology.counts)
        )
        self._find_edges(face_areas > 0)
        areas = (face_areas / topology.counts)[self._face_at]
        means = sheet.point_areas[point_at] / np.bincount(point_at)[point_at]
        areas = np.maximum(areas, _LEAST_CORNER * means)
        self._corner_areas = areas * sheet.point_areas[point_at] / np.bincount(point_at, areas)[point_at]

    def corners_of(self, ids: np.ndarray) -> np.ndarray:
        """The corners at each row of points, in a polygon that has them all."""
        if not len(ids):
            return ids
        shared = self._corners[ids[:, 0]]
        for column in ids.T[1:]:
            shared = shared.minimum(self._corners[column])
        faces = shared.indices[shared.indptr[:-1]]
        return self._corners[ids.ravel(), faces.repeat(ids.shape[1])].reshape(ids.shape) - 1

    def _find_edges(self, is_sound: np.ndarray) -> None:
        point_at, topology = self.whole.point_at, self._topology
        corners = attrs.evolve(topology, indices=np.arange(len(point_at))).sides
        # Each side runs from its lower point, and those of one edge follow each other.
        corners = np.where(np.diff(point_at[corners]) < 0, corners[:, ::-1], corners)
        keys = edge_keys(point_at[corners])
        order = keys.argsort(kind="stable")
        sides, is_first = corners[order], np.diff(keys[order], prepend=-1) != 0
        edge = np.cumsum(is_first) - 1
        self.edge_corners = sides[is_first]  # [edges, 2] on one side of each
        self.edges = point_at[self.edge_corners]
        self._sides, self._edge_of_side = sides, edge
        # A face that repeats another goes wherever that does.
        marks = np.random.default_rng(0).integers(1 << 62, size=self._count)
        twin = np.unique(np.add.reduceat(marks[point_at], topology.face_starts), return_inverse=True)[1]
        _, first, inverse = np.unique(
            point_at.astype(np.int64) << 32 | twin[self._face_at], return_index=True, return_inverse=True
        )
        self._twin_corner = first[inverse]
        faces = self._face_at[sides[:, 0]]
        is_between = np.bincount(edge, twin[faces] != twin[faces[is_first]][edge]) > 0
        self.can_cut = (
            is_between & (np.bincount(edge, ~is_sound[faces]) == 0) & (np.diff(self.edges)[:, 0] > 0)
        )
        self._face_of_side = faces
        self.is_rim = ~is_between & is_sound[faces[is_first]] & (np.diff(self.edges)[:, 0] > 0)

    def open_edges(self, torn: Torn) -> np.ndarray:
        """[edges] whether its sides have parted, at one end or both."""
        is_near = np.zeros(len(self.edges), bool)
        is_near[self._edge_of_side[self._moved_faces(torn).take(self._face_of_side)]] = True
        sides = np.flatnonzero(is_near.take(self._edge_of_side))
        edges, is_open = self._edge_of_side[sides], np.zeros_like(is_near)
        here, there = torn.point_at[self._sides[sides]], torn.point_at[self.edge_corners[edges]]
        is_open[edges[(here != there).any(1)]] = True
        return is_open

    def _moved_faces(self, torn: Torn) -> np.ndarray:
        """[faces] whether a corner is on a copy. Few are, so the tables of the whole cloth are patched."""
        is_moved = np.zeros(len(self._topology.counts), bool)
        is_moved[self._face_at[torn.point_at != self.whole.point_at]] = True
        return is_moved

    def tethers(self, is_open: np.ndarray, is_cut: np.ndarray) -> np.ndarray:
        """For each scrap that several new cuts would set free at once, one of those edges.

        Left whole, it keeps the scrap as a flap, which comes off later if something does pull on it.
        """
        faces, edges = self._face_of_side, self._edge_of_side
        pairs = np.flatnonzero(np.diff(edges) == 0)
        links, edges = np.stack([faces[pairs], faces[pairs + 1]], axis=1), edges[pairs]
        pieces = islands(len(self._topology.counts), links[~is_cut[edges]])
        is_new = (is_cut & ~is_open)[edges]
        sides, edges = pieces[links[is_new]], edges[is_new]
        sizes = np.bincount(pieces)[sides]
        scraps = sides[np.arange(len(sides)), sizes.argmin(1)]
        is_freed = (sizes.min(1) <= _SCRAP) & (sides[:, 0] != sides[:, 1])
        order = np.flatnonzero(is_freed)[(-sizes.max(1)[is_freed]).argsort(kind="stable")]
        _, first, counts = np.unique(scraps[order], return_index=True, return_counts=True)
        return edges[order[first[counts > 1]]]

    def split(
        self, torn: Torn, is_cut: np.ndarray, pinned: np.ndarray, turns: np.ndarray, most: int
    ) -> Torn | None:
        """Give a point to each fan of faces that cut edges part. None if there is no such fan.

        `is_cut` includes the open edges. Of the whole cloth's points, those with low `turns` split first.
        One that is `pinned` stays whole, since its copies could never part.
        """
        is_touched = np.zeros(self._count, bool)
        is_touched[self.edges[is_cut]] = True
        is_touched &= ~pinned
        if not is_touched.any():
            return None
        corners = np.flatnonzero(is_touched.take(self.whole.point_at))
        is_near = is_touched.take(self.edges[:, 0]) | is_touched.take(self.edges[:, 1])
        near = np.flatnonzero((is_near & ~is_cut).take(self._edge_of_side))
        links = np.stack([self._sides[near], self.edge_corners[self._edge_of_side[near]]], 2).reshape(-1, 2)
        links = np.concatenate([links, np.stack([corners, self._twin_corner[corners]], axis=1)])
        links = links[is_touched[self.whole.point_at[links[:, 0]]]]
        fans = islands(len(corners), np.searchsorted(corners, links))
        first = np.unique(fans, return_index=True)[1]
        # The first fan at a point keeps it.
        new = np.delete(np.arange(len(first)), np.unique(torn.point_at[corners[first]], return_index=True)[1])
        if not len(new):
            return None
        parents = self.whole.point_at[corners[first[new]]]
        order = turns[parents].argsort(kind="stable")[:most]
        numbers = np.full(len(first), -1)
        numbers[new[order]] = self._count + len(torn.parents) + np.arange(len(order))
        point_at, is_moved = torn.point_at.copy(), numbers[fans] >= 0
        point_at[corners[is_moved]] = numbers[fans[is_moved]]
        return Torn(
            np.append(torn.parents, parents[order]), point_at, *self._vertices(torn, point_at, corners)
        )

    def _vertices(
        self, torn: Torn, point_at: np.ndarray, corners: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`Torn.copied` and `Torn.vertex_at`. Vertices that were only welded part with no copy."""
        keys = torn.vertex_at[corners].astype(np.int64) << 32 | point_at[corners]
        keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        vertices, count = keys >> 32, len(self.shape.of_input) + len(torn.copied)
        is_new = np.diff(vertices, prepend=-1) == 0
        vertices[is_new] = count + np.arange(is_new.sum())
        vertex_at = torn.vertex_at.copy()
        vertex_at[corners] = vertices[inverse]
        return np.append(torn.copied, self._topology.indices[corners[first[is_new]]]), vertex_at

    def room_needed(self, torn: Torn) -> int:
        return max(len(torn.parents), -(-len(self._new_edges(torn)) // EDGES_PER_SPARE))

    def origins(self, torn: Torn, room: int) -> np.ndarray:
        """The whole cloth's point for each row. Spare ones double points all over, to bias no mean."""
        spare = np.arange(len(torn.parents), room) * self._count // max(room, 1)
        return np.concatenate([np.arange(self._count), torn.parents, spare])

    def hinges(self, torn: Torn) -> np.ndarray:
        """As `Sheet.hinges`, with -1 throughout those that are cut."""
        is_moved, ids = self._moved_faces(torn), self.sheet.hinges.copy()
        rows = np.flatnonzero(np.logical_or(*(is_moved.take(faces) for faces in self._hinge_faces)))
        left, right = (torn.point_at[corners[rows]] for corners in self._hinge_corners)
        is_cut = (left[:, :2] != right[:, :2]).any(1, keepdims=True)
        ids[rows] = np.where(is_cut, -1, np.concatenate([left, right[:, 2:]], axis=1))
        return ids

    def laid_out(self, torn: Torn, origins: np.ndarray) -> tuple[Shape, Sheet, np.ndarray]:
        """The shape, the sheet and the faces. Elements keep their order, and new edges come last.

        A hinge that is cut stays on the points of the whole cloth, and is in no table.
        """
        shape, sheet, point_at = self.shape, self.sheet, torn.point_at
        points, lips = shape.points.take(origins, 0), self.lips(torn)
        points[lips] += self.partings(torn, lips, points)
        shares = np.bincount(point_at, self._corner_areas, len(origins))
        areas = np.where(shares > 0, shares, sheet.point_areas[origins])
        areas[self._count + len(torn.parents) :] *= _SPARE_AREA
        hinges = self.hinges(torn)
        return (
            attrs.evolve(
                shape,
                points=points,
                source=shape.source[origins],
                triangles=point_at.take(self._surface_corners),
                edges=np.concatenate([point_at.take(self._edge_corners), self._new_edges(torn)]),
            ),
            attrs.evolve(
                sheet,
                triangles=point_at.take(self.triangle_corners),
                hinges=np.where(hinges < 0, sheet.hinges, hinges),
                slivers=point_at.take(self.sliver_corners),
                point_areas=areas,
                spacing=sheet.spacing[origins],
            ),
            point_at.take(self._face_corners),
        )

    def round_tips(self, torn: Torn, split: np.ndarray) -> np.ndarray:
        """The points of the faces at the tips of the cracks that have just `split` these whole points."""
        edges = self.edges[self.open_edges(torn)]
        ends = np.setdiff1d(edges[np.isin(edges, split).any(1)], torn.parents)
        return np.unique(torn.point_at[np.isin(self._face_at, self._corners[ends].indices)])

    def lips(self, torn: Torn) -> np.ndarray:
        """The points that are copies or have some, in rising order."""
        return np.append(np.unique(torn.parents), self._count + np.arange(len(torn.parents)))

    def partings(self, torn: Torn, chosen: np.ndarray, points: np.ndarray) -> np.ndarray:
        """[chosen, 3] steps into their own faces, so that lips are apart and contact can keep them so."""
        if not len(chosen):
            return np.zeros((0, 3))
        place = np.full(len(points), -1)
        place[chosen] = np.arange(len(chosen))
        corners = np.flatnonzero(place.take(torn.point_at) >= 0)
        own, faces = place[torn.point_at[corners]], self._face_at[corners]
        counts, starts = self._topology.counts[faces], np.searchsorted(self._face_at, faces)
        around = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        centres = np.add.reduceat(points[torn.point_at[around]], np.cumsum(counts) - counts) / counts[:, None]
        here, inward = points[chosen[own]], np.zeros((len(corners), 3))
        # The inward normals of the sides between its faces cancel, and leave those of the lips. The way to
        # the middle of a lopsided fan may lead across a lip.
        for step in (1, -1):
            side = unit_rows(points[torn.point_at[starts + (corners - starts + step) % counts]] - here)
            inward += unit_rows(np.cross(side, np.cross(centres - here, side)))
        sums = np.zeros((len(chosen), 6))
        np.add.at(sums, own, np.hstack([inward, (centres - here) / np.bincount(own)[own, None]]))
        return _PARTING * unit_rows(sums[:, :3]) * np.linalg.norm(sums[:, 3:], axis=1, keepdims=True)

    def _new_edges(self, torn: Torn) -> np.ndarray:
        """The second lips of the open edges."""
        if torn.point_at is not self._last_lips[0]:
            self._last_lips = torn.point_at, self._found_edges(torn)
        return self._last_lips[1]

    def _found_edges(self, torn: Torn) -> np.ndarray:
        is_split = np.zeros(self._count, bool)
        is_split[torn.parents] = True

        def near(ids: np.ndarray) -> np.ndarray:
            return np.flatnonzero(np.logical_or.reduce([is_split.take(column) for column in ids.T]))

        found = edges_of(sides_of(torn.point_at[self._surface_corners[near(self.shape.triangles)]]))
        found = found[np.append(is_split, np.ones(len(torn.parents), bool))[found].any(1)]
        known = edge_keys(torn.point_at[self._edge_corners[near(self.shape.edges)]])
        return found[~np.isin(edge_keys(found), known)]
