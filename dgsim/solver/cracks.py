"""Where a cloth tears next, from its tension in the last frame."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from dgsim.geometry.adjacency import islands
from dgsim.gpu import cracks
from dgsim.gpu.launch.host import run_on_host, run_on_host_beside, view_on_host
from dgsim.gpu.tension import diffuse
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.splitting import Splitting
from dgsim.solver.torn import Torn

# Of the root of a cloth's area. Tension is judged over this reach, since at a pin or a crack's tip it would
# otherwise rise without end as the mesh is refined.
_REACH = 0.03
_RELIEF = 0.2
_MOST_STEPS = 200


class Load(NamedTuple):
    """What a cloth's points have carried in a frame."""

    tensors: np.ndarray  # [points, 3, 3] each yarn's tension over its modulus
    strains: np.ndarray  # their greatest principal values
    moduli: np.ndarray  # N/m, between the warp's and the weft's


class _Survey(NamedTuple):
    is_open: np.ndarray  # of the edges, before this frame's cracks
    tips: np.ndarray
    headings: np.ndarray
    # As in `Web`, where the cracks change them.
    fates: np.ndarray
    turns: np.ndarray
    meetings: np.ndarray


class Cracks:
    def __init__(self, splitting: Splitting) -> None:
        self._splitting, points, edges = splitting, splitting.shape.points, splitting.edges
        self._size = math.sqrt(splitting.sheet.point_areas.sum())
        cells = (_REACH * self._size / np.percentile(splitting.sheet.spacing, 20)) ** 2
        self._steps = min(math.ceil(2.5 * cells), _MOST_STEPS)
        ends = edges.ravel().argsort(kind="stable")
        self._is_on_rim = np.bincount(edges[splitting.is_rim].ravel(), minlength=len(points)) > 0
        self._places = (points - points[0]).astype(np.float32)
        self._web = view_on_host(
            cracks.Web(),
            places=self._places,
            edges=edges,
            first_end=np.searchsorted(edges.ravel()[ends], np.arange(len(points) + 1)).astype(np.int32),
            ends=ends.astype(np.int32),
            pieces=islands(len(points), edges).astype(np.int32),
        )

    def after(self, part: Part, tearing: Tearing, load: Load, pinned: np.ndarray) -> Torn | None:
        """None if it tears no further."""
        splitting, torn = self._splitting, part.torn or self._splitting.whole
        strengths = np.maximum(part.shape.values(tearing.threshold), 1e-9) * load.moduli
        tensions = load.strains * load.moduli
        if not part.torn and tensions.max() < strengths.min():
            return None
        ends, values = torn.point_at.take(splitting.edge_corners), np.array([tensions] * 2, np.float32)
        survey = functools.partial(self._survey, part, tearing, pinned, ends, load.tensors)
        found = run_on_host_beside(survey, diffuse, *self._diffusion(part, ends), values.ravel())
        loads = (values[self._steps % 2] / strengths).astype(np.float32)
        if loads.max() >= (tearing.resistance if part.torn else 1.0):
            loads[: len(pinned)][pinned] = np.minimum(loads[: len(pinned)][pinned], 0.999)
            self._run(part, tearing, loads, found)
        is_cut = found.is_open | (found.fates == cracks.CUT)
        if found.meetings.any():
            is_cut[splitting.tethers(found.is_open, found.fates == cracks.CUT)] = False
        return splitting.split(torn, is_cut, pinned, found.turns, tearing.most)

    def _diffusion(self, part: Part, edges: np.ndarray) -> tuple[Any, ...]:
        """The arguments of `diffuse`, but for the values."""
        assert part.sheet
        areas, cells = part.sheet.point_areas, _REACH * self._size / part.sheet.spacing
        count = len(areas)
        first = np.zeros(count, np.float32), np.zeros((count, 4), np.int32), np.zeros((count, 4), np.float32)
        further = np.empty((edges.size, 2), np.int32), np.empty(edges.size, np.float32)
        return (
            edges.ravel(),
            areas.astype(np.float32),
            cells.astype(np.float32),
            self._steps,
            *first,
            *further,
        )

    def _survey(
        self, part: Part, tearing: Tearing, pinned: np.ndarray, ends: np.ndarray, tensors: np.ndarray
    ) -> _Survey:
        """Fill in all of the web that does not depend on the loads."""
        splitting, count = self._splitting, len(self._is_on_rim)
        is_open = splitting.open_edges(part.torn or splitting.whole)
        fates = np.where(is_open, np.int32(cracks.CUT), np.int32(cracks.UNCUT))
        fates[~splitting.can_cut | np.logical_and(*pinned.take(splitting.edges).T)] = cracks.UNCUTTABLE
        cut = splitting.edges[np.flatnonzero(is_open)]
        degrees = np.bincount(cut.ravel(), minlength=count)
        cut = np.concatenate([cut, cut[:, ::-1]])
        behind, tips = cut[(degrees[cut[:, 1]] == 1) & ~self._is_on_rim[cut[:, 1]]].T
        headings = self._places[tips] - self._places[behind]
        headings /= np.linalg.norm(headings, axis=1, keepdims=True)
        turns, meetings = np.zeros(count, np.int32), np.zeros(1, np.int32)
        view_on_host(
            self._web,
            points=ends,
            fates=fates,
            turns=turns,
            meetings=meetings,
            tensors=tensors,
            thresholds=np.clip(part.whole.shape.values(tearing.threshold), 1e-9, 1e9).astype(np.float32),
            is_open=(self._is_on_rim | (degrees > 0)).astype(np.int32),
            is_running=np.zeros(count, np.int32),
        )
        return _Survey(is_open, tips, headings, fates, turns, meetings)

    def _run(self, part: Part, tearing: Tearing, loads: np.ndarray, found: _Survey) -> None:
        order, overloaded = (
            (-loads[found.tips]).argsort(kind="stable"),
            np.flatnonzero(loads[: part.used] >= 1),
        )
        # A positive float's bits rise with it, and integers sort ten times as quickly as a stable argsort.
        overloaded = (
            np.sort(-loads.view(np.int32)[overloaded].astype(np.int64) << 32 | overloaded) & 0xFFFFFFFF
        )
        tips, ways = np.zeros(len(order) + 2, np.int32), np.zeros((2, len(order) + 2, 3), np.float32)
        tips[:-2], ways[:, :-2] = found.tips[order], found.headings[order]
        run_on_host(
            cracks.run_cracks,
            view_on_host(self._web, loads=loads, tips=tips, headings=ways[0], courses=ways[1]),
            len(order),
            part.origins[overloaded].astype(np.int32),
            loads[overloaded],
            tearing.resistance,
            _RELIEF * self._size,
            tearing.most,
            np.zeros(min(2 * tearing.most, len(found.is_open)) + 1, np.int32),
        )
