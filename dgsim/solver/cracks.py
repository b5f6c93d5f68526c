"""Where a cloth tears next, from its tension in the last frame."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dgsim.geometry.adjacency import islands
from dgsim.geometry.grouping import listed_by
from dgsim.gpu import cracks
from dgsim.gpu.diffusion import diffuse
from dgsim.gpu.launch.host import run_on_host, start_on_host, view_on_host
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


class Spread(NamedTuple):
    """A load whose tensions another core is spreading out."""

    wait: Callable[[], object]  # for them
    tensions: np.ndarray  # N/m
    strengths: np.ndarray
    thresholds: np.ndarray
    tensors: np.ndarray


class Cracks:
    def __init__(self, splitting: Splitting) -> None:
        self._splitting, points, edges = splitting, splitting.shape.points, splitting.edges
        self._size, count = math.sqrt(splitting.sheet.point_areas.sum()), len(points)
        cells = (_REACH * self._size / np.percentile(splitting.sheet.spacing, 20)) ** 2
        self._steps = min(math.ceil(2.5 * cells), _MOST_STEPS)
        self._corners = splitting.edge_corners.astype(np.int32).ravel()
        self._turns, self._meetings = np.zeros(count, np.int32), np.zeros(1, np.int32)
        first_end, ends = listed_by(edges.ravel(), count)
        self._web = view_on_host(
            cracks.Web(),
            places=(points - points[0]).astype(np.float32),
            edges=edges.astype(np.int32),
            can_cut=splitting.can_cut,
            first_end=first_end,
            ends=ends,
            corners=self._corners,
            is_on_rim=np.bincount(edges[splitting.is_rim].ravel(), minlength=count) > 0,
            pieces=islands(count, edges).astype(np.int32),
            turns=self._turns,
            meetings=self._meetings,
            untried=np.zeros(count + len(splitting.whole.point_at), np.float32),
            cuts=np.zeros(len(edges), np.int32),
            **{name: np.zeros(count, np.int32) for name in ("cuts_at", "is_running", "tips")},
            **{name: np.zeros((count, 3), np.float32) for name in ("headings", "courses")},
        )

    def start_spreading(self, part: Part, tearing: Tearing, load: Load) -> Spread | None:
        """None where that cannot lead to a tear."""
        assert part.sheet
        thresholds = np.clip(part.shape.values(tearing.threshold), 1e-9, 1e9).astype(np.float32)
        strengths, values = thresholds * load.moduli, np.array([load.strains * load.moduli] * 2, np.float32)
        if not part.torn and values[0].max() < strengths.min():
            return None
        count, ends = len(strengths), len(self._corners)
        wait = start_on_host(
            diffuse,
            (part.torn or self._splitting.whole).point_at,
            self._corners,
            part.sheet.point_areas.astype(np.float32),
            (_REACH * self._size / part.sheet.spacing).astype(np.float32),
            self._steps,
            *(np.empty(count, np.float32), np.empty((count, 4), np.int32), np.empty((count, 4), np.float32)),
            *(np.empty((ends, 2), np.int32), np.empty(ends, np.float32)),
            values.ravel(),
        )
        return Spread(wait, values[self._steps % 2], strengths, thresholds, load.tensors)

    def after(self, part: Part, tearing: Tearing, spread: Spread, pinned: np.ndarray) -> Torn | None:
        """None if it tears no further."""
        splitting, torn = self._splitting, part.torn or self._splitting.whole
        is_open = splitting.open_edges(torn)
        is_cut, origins = is_open.copy(), part.origins[: part.used].astype(np.int32)
        loads = np.empty_like(spread.tensions)
        web = view_on_host(
            self._web,
            thresholds=spread.thresholds,
            is_pinned=pinned,
            point_at=torn.point_at,
            loads=loads,
            tensors=spread.tensors,
            is_cut=is_cut,
        )
        spread.wait()
        np.divide(spread.tensions, spread.strengths, out=loads)
        most = min(tearing.most, len(torn.point_at))
        run_on_host(cracks.run_cracks, web, origins, tearing.resistance, _RELIEF * self._size, most)
        if self._meetings[0]:
            is_cut[splitting.tethers(is_open, is_cut)] = False
        return splitting.split(torn, is_cut, pinned, self._turns, tearing.most)
