"""Where a cloth tears next, from its tension in the last frame."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from dgsim.geometry.adjacency import islands
from dgsim.gpu import cracks
from dgsim.gpu.launch.host import run_on_host, view_on_host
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
        splitting, torn, edges = self._splitting, part.torn or self._splitting.whole, self._splitting.edges
        strengths = np.maximum(part.shape.values(tearing.threshold), 1e-9) * load.moduli
        tensions = load.strains * load.moduli
        resistance = tearing.resistance if part.torn else 1.0
        if not part.torn and tensions.max() < strengths.min():
            return None
        ends = torn.point_at.take(splitting.edge_corners)
        loads = (self._spread(part, ends, tensions) / strengths).astype(np.float32)
        is_open = splitting.open_edges(torn)
        turns, fates = np.zeros(len(self._is_on_rim), np.int32), is_open * np.int32(cracks.CUT)
        if loads.max() >= resistance:
            fates[~splitting.can_cut | np.logical_and(*pinned.take(edges).T)] = cracks.UNCUTTABLE
            loads[: len(pinned)][pinned] = np.minimum(loads[: len(pinned)][pinned], 0.999)
            meetings = np.zeros(1, np.int32)
            web = {"points": ends, "fates": fates, "turns": turns, "meetings": meetings}
            self._run(part, tearing, is_open, loads, load.tensors, **web)
            if meetings.any():
                fates[splitting.tethers(is_open, fates == cracks.CUT)] = cracks.UNCUT
        return splitting.split(torn, is_open | (fates == cracks.CUT), pinned, turns, tearing.most)

    def _spread(self, part: Part, edges: np.ndarray, tensions: np.ndarray) -> np.ndarray:
        assert part.sheet
        values, areas, cells = (
            np.array(own, np.float32)
            for own in ([tensions] * 2, part.sheet.point_areas, _REACH * self._size / part.sheet.spacing)
        )
        count = len(areas)
        first = np.zeros(count, np.float32), np.zeros((count, 4), np.int32), np.zeros((count, 4), np.float32)
        further = np.empty((edges.size, 2), np.int32), np.empty(edges.size, np.float32)
        run_on_host(diffuse, edges.ravel(), areas, cells, self._steps, *first, *further, values.ravel())
        return values[self._steps % 2]

    def _run(
        self,
        part: Part,
        tearing: Tearing,
        is_open: np.ndarray,
        loads: np.ndarray,
        tensors: np.ndarray,
        **web: np.ndarray,
    ) -> None:
        count, places = len(self._is_on_rim), self._places
        cut = self._splitting.edges[np.flatnonzero(is_open)]
        degrees = np.bincount(cut.ravel(), minlength=count)
        cut = np.concatenate([cut, cut[:, ::-1]])
        behind, tips = cut[(degrees[cut[:, 1]] == 1) & ~self._is_on_rim[cut[:, 1]]].T
        order = (-loads[tips]).argsort(kind="stable")
        headings = (places[tips] - places[behind])[order]
        headings /= np.linalg.norm(headings, axis=1, keepdims=True)
        overloaded = np.flatnonzero(loads[: part.used] >= 1)
        # A positive float's bits rise with it, and integers sort ten times as quickly as a stable argsort.
        overloaded = (
            np.sort(-loads.view(np.int32)[overloaded].astype(np.int64) << 32 | overloaded) & 0xFFFFFFFF
        )
        ring = np.zeros(len(tips) + 2, np.int32), *np.zeros((2, len(tips) + 2, 3), np.float32)
        ring[0][:-2], ring[1][:-2], ring[2][:-2] = tips[order], headings, headings
        view_on_host(
            self._web,
            **web,
            loads=loads,
            tensors=tensors,
            thresholds=np.clip(part.whole.shape.values(tearing.threshold), 1e-9, 1e9).astype(np.float32),
            is_open=(self._is_on_rim | (degrees > 0)).astype(np.int32),
            is_running=np.zeros(count, np.int32),
            tips=ring[0],
            headings=ring[1],
            courses=ring[2],
        )
        run_on_host(
            cracks.run_cracks,
            self._web,
            len(tips),
            part.origins[overloaded].astype(np.int32),
            loads[overloaded],
            tearing.resistance,
            _RELIEF * self._size,
            tearing.most,
            np.zeros(min(2 * tearing.most, len(is_open)) + 1, np.int32),
        )
