"""Splitting a cloth's points along cut edges."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.adjacency import edge_keys, islands
from dgsim.geometry.grouping import distinct
from dgsim.geometry.mesh import Topology
from dgsim.solver.gaps import Corners, Gaps
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet
from dgsim.solver.torn import Torn

_SCRAP = 4  # faces


class Splitting:
    """Of one whole cloth. Its *edges* are those of its polygons."""

    def __init__(self, shape: Shape, sheet: Sheet, faces: np.ndarray, topology: Topology) -> None:
        self.shape, self.sheet, self._topology = shape, sheet, topology
        self.corners = corners = Corners(shape, sheet, faces, topology)
        self._count, self._face_at = len(shape.points), corners.face_at
        self.whole = Torn(corners.point_at[:0], corners.point_at, corners.point_at[:0], topology.indices)
        self._last = Gaps(corners, self.whole)
        self._find_edges(corners.face_areas > 0)

    def gaps(self, torn: Torn | None) -> Gaps:
        torn = torn or self.whole
        if torn.point_at is not self._last.torn.point_at:
            self._last = Gaps(self.corners, torn)
        return self._last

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
        self._sides, self._edge_of_side, self._side_at = sides, edge, order.argsort()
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
        sides = np.flatnonzero(self.gaps(torn).is_near.take(self._face_of_side))
        edges, is_open = self._edge_of_side[sides], np.zeros(len(self.edges), bool)
        here, there = torn.point_at[self._sides[sides]], torn.point_at[self.edge_corners[edges]]
        is_open[edges[(here != there).any(1)]] = True
        return is_open

    def round_tips(self, torn: Torn, split: np.ndarray) -> np.ndarray:
        """The points of the faces at the tips of the cracks that have just `split` these whole points."""
        is_split, is_new = np.zeros((2, self._count), bool)
        is_split[torn.parents] = is_new[split] = True
        edges = self.edges[np.flatnonzero(self.open_edges(torn))]
        tips = edges[~is_split[edges] & is_new[edges[:, ::-1]]]
        return distinct(torn.point_at[self.corners.of_faces(self._face_at[self.corners.at_points(tips)])])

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
        is_touched[self.edges[np.flatnonzero(is_cut)]] = True
        is_touched &= ~pinned
        if not is_touched.any():
            return None
        corners = self.corners.at_points(np.flatnonzero(is_touched))
        near = self._side_at[self.corners.of_faces(distinct(self._face_at[corners]))]
        near = near[~is_cut[self._edge_of_side[near]]]
        links = np.stack([self._sides[near], self.edge_corners[self._edge_of_side[near]]], 2).reshape(-1, 2)
        links = np.concatenate([links, np.stack([corners, self._twin_corner[corners]], axis=1)])
        links = links[is_touched[self.whole.point_at[links[:, 0]]]]
        first, fans = np.unique(_leaders(len(corners), np.searchsorted(corners, links)), return_inverse=True)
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


def _leaders(count: int, links: np.ndarray) -> np.ndarray:
    """[count] the first node of each one's island. On tiny fans this is quicker than `islands`."""
    leaders, (own, other) = np.arange(count), np.concatenate([links, links[:, ::-1]]).T
    while (leaders[own] != (offers := leaders[other])).any():
        np.minimum.at(leaders, own, offers)
        leaders = leaders[leaders]
    return leaders
