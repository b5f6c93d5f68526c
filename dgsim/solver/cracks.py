"""Where a cloth tears next, from its tension in the last frame."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dgsim.geometry.adjacency import distances_along, islands, listed_by
from dgsim.gpu import cracks
from dgsim.gpu.diffusion import Diffusion, diffuse
from dgsim.gpu.launch.host import run_on_host, start_on_host, view_on_host
from dgsim.solver.inputs import Material
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.shape import Shape
from dgsim.solver.tension import Tensions
from dgsim.solver.torn import Torn

# Of the root of a cloth's area. Tension is judged over this reach, since at a pin or a crack's tip it would
# otherwise rise without end as the mesh is refined. A running crack goes by half of it, or it would lose its
# way and cut out scraps.
_REACH = 0.06
_RELIEF = 0.2
_WRENCHING = 3.0  # times the strength, to pull off a flap. With less, a whipping edge would crumble.
_MOST_STEPS = 10_000
_LIMPEST = 1e-6  # N/m
_NO_POINTS = np.zeros(0, int)


class Strength(NamedTuple):
    """At the points of a whole cloth."""

    compliances: np.ndarray  # [points, warp and weft] m/N
    moduli: np.ndarray  # N/m, between the warp's and the weft's
    thresholds: np.ndarray
    strengths: np.ndarray  # N/m
    never_tears: np.ndarray


def strength_of(shape: Shape, fabric: Material, tearing: Tearing) -> Strength:
    yarns = np.stack([shape.values(fabric.stretch_warp), shape.values(fabric.stretch_weft)], axis=1)
    yarns, thresholds = np.maximum(yarns, _LIMPEST), shape.values(tearing.threshold)
    moduli, finite = np.sqrt(yarns.prod(1)), np.clip(thresholds, 1e-9, 1e9)
    numbers = (own.astype(np.float32) for own in (1 / yarns, moduli, finite, finite * moduli))
    return Strength._make([*numbers, np.isinf(thresholds)])


class Cracks:
    def __init__(self, part: Part) -> None:
        assert part.splitting
        splitting, rows = part.splitting, len(part.shape.points)
        self._splitting, points, edges = splitting, splitting.shape.points, splitting.edges
        self._size, count = splitting.size, len(points)
        self._is_on_rim = np.bincount(edges[splitting.is_rim].ravel(), minlength=count) > 0
        self._is_one_sided = np.zeros(0, bool)
        corners = splitting.edge_corners.astype(np.int32).ravel()
        self._loads, near_loads = np.zeros((2, rows), np.float32)
        self._diffusion = view_on_host(
            Diffusion(),
            ends=corners,
            loads=self._loads,
            near_loads=near_loads,
            **{name: np.zeros((rows, 4), np.float32) for name in ("facts", "shares")},
            degrees=np.zeros(rows, np.int32),
            neighbours=np.zeros((rows, 4), np.int32),
            further=np.zeros((len(corners), 2), np.int32),
            further_shares=np.zeros(len(corners), np.float32),
            values=np.zeros(2 * rows, np.float32),
        )
        self._finish_spreading: Callable[[], None] = lambda: None
        self._turns, self._meetings = np.zeros(count, np.int32), np.zeros(1, np.int32)
        first_end, ends = listed_by(edges.ravel(), count)
        self._web = view_on_host(
            cracks.Web(),
            places=(points - points[0]).astype(np.float32),
            edges=edges.astype(np.int32),
            first_end=first_end,
            ends=ends,
            corners=corners,
            near_loads=near_loads,
            is_on_rim=self._is_on_rim,
            pieces=islands(count, edges).astype(np.int32),
            turns=self._turns,
            meetings=self._meetings,
            untried=np.zeros(rows, np.float32),
            cuts=np.zeros(len(edges), np.int32),
            **{name: np.zeros(count, np.int32) for name in ("cuts_at", "is_running", "tips")},
            **{name: np.zeros((count, 3), np.float32) for name in ("headings", "courses")},
        )

    def set_strength(self, strength: Strength) -> None:
        self._finish_spreading()
        self.strength = strength
        view_on_host(self._diffusion, moduli=strength.moduli, strengths=strength.strengths)
        view_on_host(self._web, thresholds=strength.thresholds)

    def _set_reaches(self, part: Part, held: np.ndarray) -> None:
        """A border or a hold has tension on one side only, so it reaches further to take in as much."""
        splitting, is_one_sided = self._splitting, self._is_on_rim.copy()
        is_one_sided[part.origins.take(held)] = True
        if not np.array_equal(is_one_sided, self._is_one_sided):
            self._is_one_sided, reach = is_one_sided, _REACH * self._size
            distances = distances_along(splitting.shape.points, splitting.edges, is_one_sided)
            reaches = reach * np.sqrt(1 + np.exp(-np.square(distances / (2 * reach))))
            cells = reaches.max() / np.percentile(splitting.sheet.spacing, 20)
            self._diffusion.steps = min(math.ceil(2.5 * cells**2), _MOST_STEPS)
            view_on_host(self._diffusion, cells=(reaches / splitting.sheet.spacing).astype(np.float32))

    def start_spreading(self, part: Part, strains: Tensions, held: np.ndarray = _NO_POINTS) -> bool:
        """Of each yarn's tension over its modulus. Returns whether that might lead to a tear.

        `held` lists the points that pins or links hold.
        """
        assert part.sheet
        moduli, strengths = self.strength.moduli, self.strength.strengths
        if not part.torn and (strains.greatest[: len(moduli)] * moduli).max() < strengths.min():
            return False
        self._finish_spreading()
        self._set_reaches(part, held)
        point_at, origins = (part.torn or self._splitting.whole).point_at, part.origins[: part.used]
        view_on_host(self._web, point_at=point_at, origins=origins, tensors=strains.tensors)
        now = {"point_at": point_at, "origins": origins, "areas": part.sheet.point_areas}
        self._finish_spreading = start_on_host(
            diffuse, view_on_host(self._diffusion, strains=strains.greatest, **now)
        )
        return True

    def loads(self) -> np.ndarray:
        """[points] what was last spread, over the strength."""
        self._finish_spreading()
        return self._loads

    def after(self, part: Part, tearing: Tearing, pinned: np.ndarray) -> Torn | None:
        """By what was last spread. None if it tears no further."""
        splitting, torn = self._splitting, part.torn or self._splitting.whole
        is_open, can_cut, loads = splitting.open_edges(torn), splitting.can_cut.copy(), self.loads()
        most = min(tearing.most, len(torn.point_at))
        while True:
            is_cut = is_open.copy()
            web = view_on_host(self._web, is_pinned=pinned, is_cut=is_cut, can_cut=can_cut, loads=loads)
            run_on_host(
                cracks.run_cracks, web, tearing.resistance, _RELIEF * self._size, _REACH * self._size, most
            )
            if not self._meetings[0]:
                break
            is_wrenched = loads[torn.point_at[splitting.edge_corners]].max(1) >= _WRENCHING
            tethers = splitting.tethers(is_open, is_cut, pinned, is_wrenched)
            is_cut[tethers] = can_cut[tethers] = False
            if not len(tethers) or (is_cut != is_open).any():  # or a flap would hold up all other cracks
                break
        return splitting.split(torn, is_cut, pinned, self._turns, tearing.most)
