"""Loads as the rows and numbers that `dgsim.gpu.loads` reads."""

from __future__ import annotations

import math
from typing import get_args, get_type_hints

import attrs
import numpy as np

from dgsim.gpu import loads as k
from dgsim.solver.cloth_features import Cloth
from dgsim.solver.force_inputs import CORE, Load, Noise, RegionShape

_NOISE_KINDS = get_args(get_type_hints(Noise)["kind"])
_WRAP = 2**22  # cells or turns that are counted; with the octaves, they must fit in 32 bits
_FURTHEST = 1e9  # m, whose square fits in 32 bits


@attrs.frozen
class Borne:
    """One load on one cloth in one frame."""

    cloth: Cloth | None  # None for particles
    load: Load
    weight: float
    start: np.ndarray  # [3] the centre as the frame begins
    phase: float  # turns of its noise so far
    duration: float  # s

    @property
    def bearer(self) -> Cloth:
        """For code that knows no particles."""
        assert self.cloth
        return self.cloth

    @property
    def turns(self) -> float:
        """That the frame adds."""
        return self.duration / self.load.noise.period if self.load.noise else 0.0

    @property
    def travel(self) -> np.ndarray:
        return self.load.centre - self.start

    def pooled(self) -> tuple[np.ndarray | None, ...]:
        """What goes into the pool: its vertices, its curve and its grid."""
        load = self.load
        return load.vertices, load.fade.curve, load.grid.vectors if load.grid else None


def pool_of(borne: list[Borne], cloth_count: int) -> tuple[np.ndarray, np.ndarray]:
    """All long arrays end to end, and [loads, 3] where each begins."""
    arrays, starts, size = [np.zeros(1)], np.full((len(borne), 3), -1), 1
    for own, one in zip(starts, borne, strict=True):
        vertices, *others = one.pooled()
        mask = None
        if vertices is not None:
            assert one.cloth
            mask, part = np.zeros(cloth_count), one.cloth.part
            mask[part.rows] = part.with_copies(part.shape.of_input[vertices])
        for column, array in enumerate((mask, *others)):
            if array is not None:
                own[column], size = size, size + array.size
                arrays.append(array.ravel())
    return np.concatenate(arrays), starts


def table_of(borne: list[Borne], starts: np.ndarray, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, items = np.zeros((len(borne), k.LOAD_ROWS, 4)), np.zeros((len(borne), k.LOAD_ITEMS), np.int32)
    items[:, [k.MASK, k.CURVE, k.GRID]], items[:, [k.NOISE_KIND, k.REGION_SHAPE]] = starts, -1
    for own_rows, own_items, one in zip(rows, items, borne, strict=True):
        own_items[k.IS_EVEN] = _is_even(one.load)
        _put_field(own_rows, own_items, one, origin)
        _put_noise(own_rows, own_items, one, origin)
        if drag := one.load.drag:
            own_items[k.LAW] = k.WIND if drag.is_wind else k.FLOW
            own_rows[k.RATES] = drag.everywhere, drag.normal, drag.along, drag.side
            own_rows[k.ALONG] = (*drag.direction, 1) if drag.direction else 0
    return rows, items


def _is_even(load: Load) -> bool:
    has_shape = load.cone is not None or load.inward or load.swirl or load.grid or load.region
    fades = load.fade.power or math.isfinite(load.fade.reach)
    return not (has_shape or fades or (load.noise and load.noise.kind != "gust"))


def _put_field(rows: np.ndarray, items: np.ndarray, one: Borne, origin: np.ndarray) -> None:
    load, fade, swirl = one.load, one.load.fade, one.load.swirl
    reach = min(fade.reach, _FURTHEST)
    rows[k.CENTRE] = *(one.start - origin), -1 if math.isinf(fade.reach) else reach
    rows[k.TRAVEL] = *one.travel, fade.power
    rows[k.VECTOR] = *load.vector, fade.unit
    rows[k.CARRIED] = *(one.travel * load.carried / one.duration), one.weight
    cosine = k.NO_CONE if load.cone is None else math.cos(load.cone)
    rows[k.SHAPE] = swirl.core if swirl else 0, load.inward, CORE * reach, cosine
    if swirl:
        rows[k.AXIS] = *swirl.axis, swirl.strength
    if grid := load.grid:
        rows[k.BOX : k.REGION] = np.vstack([grid.to_box[:3], origin @ grid.to_box[:3] + grid.to_box[3]]).T
        items[k.GRID_SIZE : k.REGION_SHAPE] = grid.vectors.shape[:3]
    if region := load.region:
        rows[k.REGION] = region.sweep, region.section, region.is_excluded, 0
        rows[k.REGION + 1 :] = region.to_shape.T
        items[k.REGION_SHAPE] = get_args(RegionShape).index(region.shape)


def _put_noise(rows: np.ndarray, items: np.ndarray, one: Borne, origin: np.ndarray) -> None:
    if not (noise := one.load.noise):
        return
    cells, within = np.divmod(origin / noise.cell + noise.shift, 1)
    turn, passed = divmod(one.phase, 1)
    rows[k.LATTICE] = *within, 1 / noise.cell
    rows[k.NOISE] = noise.amplitude, noise.ratio, passed, one.turns
    rows[k.GUST, :3] = np.multiply(noise.direction, noise.amplitude)
    # Seeds are spread out, since neighbours are taken for the octaves.
    seed = noise.seed * 2_654_435_761 % 2**30
    kind = _NOISE_KINDS.index(noise.kind)
    items[[k.NOISE_KIND, k.OCTAVES, k.SEED, k.TURN]] = kind, noise.octaves, seed, turn % _WRAP
    items[k.CELL : k.CELL + 3] = np.fmod(cells, _WRAP)
