"""Splitting a cloth's points along cut edges."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import attrs
import numpy as np

from dgsim.geometry.adjacency import edge_keys, islands
from dgsim.geometry.mesh import Topology
from dgsim.gpu.clashing import Obstacle, find_clashes
from dgsim.gpu.launch.host import new_list, pushed, run_on_host, view_on_host
from dgsim.gpu.launch.memory import bundle
from dgsim.gpu.lips import Opening, open_lips
from dgsim.gpu.splitting import Joins, find_loose_fans, move_fans
from dgsim.solver.corners import Corners
from dgsim.solver.gaps import Gaps
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet
from dgsim.solver.torn import Torn

_SCRAP = 4  # faces


class Tear(NamedTuple):
    """What one frame adds to a cloth's tears. The new points come last."""

    gaps: Gaps
    old: np.ndarray  # the point that each new one comes from
    points: np.ndarray  # where all are once the lips have parted
    round_tips: np.ndarray  # the points of the faces at the tips of the cracks that have run


class Splitting:
    """Of one whole cloth. Its *edges* are those of its polygons."""

    def __init__(self, shape: Shape, sheet: Sheet, faces: np.ndarray, topology: Topology) -> None:
        self.shape, self.sheet, self._topology = shape, sheet, topology
        self.size = math.sqrt(sheet.point_areas.sum())
        self.corners = corners = Corners(shape, sheet, faces, topology)
        self._count, self._face_at = len(shape.points), corners.face_at
        self.whole = Torn(corners.point_at[:0], corners.point_at, corners.point_at[:0], topology.indices)
        self._find_edges(corners.face_areas > 0)
        self._last, self._opening = Gaps(corners, self._joins, self.whole), Opening()
        self._itself = bundle(Obstacle, is_own=True)

    def gaps(self, torn: Torn | None) -> Gaps:
        torn = torn or self.whole
        if torn.point_at is not self._last.torn.point_at:
            self._last = Gaps(self.corners, self._joins, torn)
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
        self._edge_of_side = edge
        edges_at, partners = np.zeros((2, len(point_at), 2), np.int32)
        is_following = sides != order[:, None]  # side k runs from corner k
        at = sides, is_following.astype(np.intp)
        edges_at[at], partners[at] = edge[:, None], self.edge_corners[edge]
        # A face that repeats another goes wherever that does.
        marks = np.random.default_rng(0).integers(1 << 62, size=self._count)
        twin = np.unique(np.add.reduceat(marks[point_at], topology.face_starts), return_inverse=True)[1]
        _, first, inverse = np.unique(
            point_at.astype(np.int64) << 32 | twin[self._face_at], return_index=True, return_inverse=True
        )
        twins, leaders = np.array([first[inverse]] * 2, np.int32)
        self._joins = view_on_host(
            Joins(), ends=self.edges, edges=edges_at, partners=partners, twins=twins, leaders=leaders
        )
        faces = self._face_at[sides[:, 0]]
        is_between = np.bincount(edge, twin[faces] != twin[faces[is_first]][edge]) > 0
        self.can_cut = (
            is_between & (np.bincount(edge, ~is_sound[faces]) == 0) & (np.diff(self.edges)[:, 0] > 0)
        )
        self._face_of_side = faces
        self.is_rim = ~is_between & is_sound[faces[is_first]] & (np.diff(self.edges)[:, 0] > 0)

    def open_edges(self, torn: Torn) -> np.ndarray:
        """[edges] whether its sides have parted, at one end or both."""
        is_open = np.zeros(len(self.edges), bool)
        is_open[self.gaps(torn).open_edges] = True
        return is_open

    def tethers(
        self, is_open: np.ndarray, is_cut: np.ndarray, pinned: np.ndarray, is_wrenched: np.ndarray
    ) -> np.ndarray:
        """For each scrap that the new cuts would set free, one of those edges.

        Left whole, it keeps the scrap as a flap. That comes off later if this last edge `is_wrenched`.
        """
        faces, edges = self._face_of_side, self._edge_of_side
        pairs = np.flatnonzero(np.diff(edges) == 0)
        links, edges = np.stack([faces[pairs], faces[pairs + 1]], axis=1), edges[pairs]
        pieces = islands(len(self._topology.counts), links[~is_cut[edges]])
        is_new = (is_cut & ~is_open)[edges]
        sides, edges = pieces[links[is_new]], edges[is_new]
        is_held = np.bincount(pieces[self._face_at], pinned[self.whole.point_at]) > 0
        sizes = (np.bincount(pieces) + _SCRAP * is_held)[sides]  # what a pin holds is never set free
        scraps = sides[np.arange(len(sides)), sizes.argmin(1)]
        is_freed = (sizes.min(1) <= _SCRAP) & (sides[:, 0] != sides[:, 1])
        order = np.flatnonzero(is_freed)[(-sizes.max(1)[is_freed]).argsort(kind="stable")]
        _, first, counts = np.unique(scraps[order], return_index=True, return_counts=True)
        last = edges[order[first]]
        return last[(counts > 1) | ~is_wrenched[last]]

    def split(
        self, torn: Torn, is_cut: np.ndarray, pinned: np.ndarray, turns: np.ndarray, most: int
    ) -> Torn | None:
        """Give a point to each fan of faces that cut edges part. None if there is no such fan.

        `is_cut` includes the open edges. Of the whole cloth's points, those with low `turns` split first.
        One that is `pinned` stays whole, since its copies could never part.
        """
        polygons, found = self.corners.polygons, new_list(len(torn.point_at))
        run_on_host(find_loose_fans, polygons, self._joins, is_cut, torn.point_at, pinned.copy(), found)
        fans, found[0] = pushed(found), 0
        if not len(fans):
            return None
        fans = fans[np.lexsort((fans, turns[self.whole.point_at[fans]]))[:most]]
        counts = self._count + len(torn.parents), len(self.shape.of_input) + len(torn.copied)
        point_at, vertex_at = torn.point_at.copy(), torn.vertex_at.copy()
        run_on_host(move_fans, polygons, self._joins, fans, *counts, point_at, vertex_at, found)
        point_at.flags.writeable = vertex_at.flags.writeable = False  # so they are not copied again
        parents = np.append(torn.parents, self.whole.point_at[fans])
        return Torn(parents, point_at, np.append(torn.copied, pushed(found)), vertex_at)

    def parted(self, last: Torn, torn: Torn, points: np.ndarray, furthest: np.ndarray) -> Tear:
        """From `points`, which are those of `last`. No lip moves further than `furthest` at its origin."""
        parents = torn.parents[len(last.parents) :]
        parted = np.concatenate([points, np.empty((len(parents), 3))])
        old, is_round_tip = np.empty(len(parents), np.int32), np.zeros(len(parted), bool)
        view_on_host(
            self._opening,
            earlier=last.point_at,
            places=points,
            point_at=torn.point_at,
            parents=parents,
            furthest=furthest[parents].astype(float),
            parted=parted,
            old=old,
            is_round_tip=is_round_tip,
        )
        run_on_host(open_lips, self.corners.polygons, self._joins, self._opening)
        return Tear(self.gaps(torn), old, parted, is_round_tip.nonzero()[0])

    def clashes(self, obstacles: Iterable[Obstacle], with_itself: bool) -> np.ndarray:
        """The whole cloth's points whose lips crossed something when they were last `parted`."""
        opening, polygons = self._opening, self.corners.polygons
        own = {"triangles": polygons.triangles, "point_at": opening.point_at, "places": opening.parted}
        itself = [view_on_host(self._itself, **own)] if with_itself else []
        bounds, is_clashing = np.empty((2 * len(opening.parents), 3)), np.zeros(len(opening.parents), bool)
        for obstacle in (*itself, *obstacles):
            run_on_host(find_clashes, polygons, opening, obstacle, bounds, is_clashing)
        return opening.parents[is_clashing]
