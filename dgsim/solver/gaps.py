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

from dgsim.geometry.adjacency import edges_of
from dgsim.gpu.gaps import survey_gaps
from dgsim.gpu.launch.host import pushed, run_on_host
from dgsim.gpu.splitting import Joins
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

    def __init__(self, corners: Corners, joins: Joins, torn: Torn) -> None:
        self.torn, self._whole, self._count = torn, corners, len(corners.shape.points)
        survey = corners.survey
        run_on_host(survey_gaps, corners.polygons, joins, survey, torn.point_at, torn.parents)
        self.open_edges, self._moved, self._lips = map(pushed, (survey.open_edges, survey.moved, survey.lips))
        self._areas, self._steps = (own[: len(self._lips)].copy() for own in (survey.areas, survey.steps))
        self._new_edges = edges_of(pushed(survey.new_sides).reshape(-1, 2))  # the second lips of open ones

    def patches(self, patcher: Patcher) -> list[Patch]:
        return patcher.patches(self.torn.point_at, self._moved)

    @functools.cached_property
    def tables(self) -> Tables:
        return Tables(*self.patches(self._whole.patcher))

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
        points[lips] += self._steps
        areas[lips] = self._areas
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
