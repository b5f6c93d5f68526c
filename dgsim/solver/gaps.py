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

from dgsim.geometry.adjacency import edge_keys, edges_of
from dgsim.geometry.grouping import distinct
from dgsim.gpu.launch.host import run_on_host
from dgsim.gpu.lips import find_clashes, part_lips
from dgsim.gpu.splitting import Polygons
from dgsim.solver.corners import Corners
from dgsim.solver.patching import Patch, Patcher
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet
from dgsim.solver.torn import Torn

EDGES_PER_SPARE = 3  # that the trees have room for
_SPARE_AREA = 1e-12  # of its double's


class Tables(NamedTuple):
    surface: Patch
    edges: Patch
    faces: Patch
    triangles: Patch
    slivers: Patch
    hinges: Patch


class Gaps:
    """One state of a cloth's tears."""

    def __init__(self, corners: Corners, torn: Torn) -> None:
        self.torn, self._whole, self._count = torn, corners, len(corners.shape.points)
        self._split = distinct(torn.parents)
        self.corners = corners.at_points(self._split)
        """Those at points that have split."""
        self._moved = self.corners[torn.point_at[self.corners] >= self._count]

    def patches(self, patcher: Patcher) -> list[Patch]:
        return patcher.patches(self.torn.point_at, self._moved)

    @functools.cached_property
    def tables(self) -> Tables:
        return Tables(*self.patches(self._whole.patcher))

    @functools.cached_property
    def _new_edges(self) -> np.ndarray:
        """The second lips of the open edges."""
        pairs = self.torn.point_at[self._whole.sides_at(self.corners)]
        keys = edge_keys(pairs.reshape(-1, 2))
        return edges_of(pairs[keys[::2] != keys[1::2], 0])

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
        tables, edges = self.tables, np.concatenate([shape.edges, self._new_edges])
        edges[tables.edges.rows] = tables.edges.ids
        return (
            attrs.evolve(
                shape,
                points=points,
                source=shape.source.take(origins),
                triangles=tables.surface.applied(shape.triangles),
                edges=edges,
            ),
            attrs.evolve(
                sheet,
                triangles=tables.triangles.applied(sheet.triangles),
                slivers=tables.slivers.applied(sheet.slivers),
                point_areas=areas,
                spacing=sheet.spacing.take(origins),
            ),
            tables.faces.applied(whole.whole_faces),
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
