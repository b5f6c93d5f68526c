"""The steps that a cloth needs, and its false stretch."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from dgsim.solver.cords import spans_on
from dgsim.solver.easing import Easing
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Hierarchy
from dgsim.solver.sets import SETS, creases
from dgsim.solver.sheet import Sheet, yarn_strains
from dgsim.solver.state import State
from dgsim.solver.structure import EARTH, FINE, LONGEST_STEP

_SAG = 0.42  # the step over h / sqrt(g L)
_SMALLEST_CLOTH = 0.25  # m; a smaller piece still collides at the speeds of a large one
_NEAR_LIMIT = 0.7  # of the stretch limit
_LIMIT_WEIGHT = 2.0  # so a yarn passes its limit by at most half the tolerance
_CREASING = 1.5  # times the steps, since a fold springs back by its false bend too
_WAVE = 0.63  # of the longest cord, that a wave of tension may travel in a step
_SAMPLES = 2500  # triangles of each cloth whose stretch is measured


class Strained(NamedTuple):
    """At the points of a cloth that may tear."""

    real: np.ndarray
    is_giving_way: np.ndarray  # loaded past its strength, and so free to pass its limit


def _size(part: Part) -> float:
    return max(float(np.ptp(part.shape.points, axis=0).max()), _SMALLEST_CLOTH)


def local_sag_step(part: Part, sheet: Sheet) -> float:
    """As `Gauge.sag_step`, for a cloth with no levels."""
    spacing = float(np.percentile(sheet.spacing, FINE))
    return min(_SAG * spacing / math.sqrt(EARTH * _size(part)), LONGEST_STEP)


def hinge_step(part: Part, sheet: Sheet, body: Body) -> float:
    """In this step, a hinge's false compliance equals its true one."""
    bend, density = map(part.shape.values, (body.fabric.bend, body.fabric.density))
    rate = np.percentile(np.sqrt(6 * bend / density) / sheet.spacing**2, 100 - FINE)
    if creases(body):
        rate *= _CREASING
    return 1 / float(rate) if rate else math.inf


class ClothGauge:
    remedy = "a coarser mesh, a heavier or limper fabric"

    def __init__(self, part: Part, sheet: Sheet) -> None:
        part = part.whole
        sheet = part.sheet or sheet
        self._part, self._sheet = part, sheet
        self._rows, self._triangles = part.rows, sheet.triangles
        self._size = _size(part)
        self.spacing = float(np.percentile(sheet.spacing, FINE))
        self.sag_step = self.local_step = local_sag_step(part, sheet)
        self._sample = np.sort(np.random.default_rng(0).permutation(len(sheet.triangles))[:_SAMPLES])
        self.strained: Strained | None = None

    def follow_tears(self, part: Part, sheet: Sheet) -> None:
        self._rows, self._triangles = part.rows, sheet.triangles

    def set_material(self, body: Body) -> None:
        values, material = self._part.shape.values, body.fabric
        density = values(material.density)
        self.bend_step = self._hinge_step = hinge_step(self._part, self._sheet, body)
        moduli = np.array([values(material.stretch_warp), values(material.stretch_weft)])
        limits, corners = values(material.stretch_limit), self._sheet.triangles[:, 0]
        self._weight = density[corners[self._sample]] * EARTH * self._size
        self._moduli = np.maximum(moduli[:, corners[self._sample]], 1e-9)
        self._limits = limits[corners]
        span = spans_on(self._sheet, body.effect(Hierarchy))[-1] * self.spacing
        span, speed = min(span, math.sqrt(self._sheet.areas.sum())), math.sqrt((moduli / density).max())
        self.stiff_step = _WAVE * span / speed if span and speed else math.inf
        """In this step the cords bear all of the cloth's stiffness."""
        self.cordless_step = _WAVE * self.spacing / speed if speed else math.inf
        """In this one its triangles do."""

    def set_levels(self, bend_step: float | None) -> None:
        """That of the cloth's levels, if it has any. With those, the mesh asks for no substeps."""
        steps = (self.local_step, self._hinge_step) if bend_step is None else (LONGEST_STEP, bend_step)
        self.sag_step, self.bend_step = steps

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        """What 95 % of the yarns stay under, beyond what the cloth's own weight and `tension` really do."""
        if not len(self._sample):
            return 0.0
        layouts = easing.layouts if easing else self._sheet.layouts
        points, limits = state.positions[self._rows], self._limits.take(self._sample)
        sampled = self._triangles.take(self._sample, 0)
        strains = yarn_strains(points, sampled, layouts.take(self._sample, 0))
        true_stretch = (self._weight + tension) / self._moduli
        if self.strained:
            true_stretch[:] = sum(self.strained.real.take(sampled.T)) / 3
        true_stretch = np.minimum(true_stretch, limits)
        for yarn, name in zip(true_stretch, SETS, strict=False):
            if (self._part.index, name) in state.memory:
                yarn += state.memory[self._part.index, name][self._sample]
        excess = (strains - true_stretch).ravel()
        rank = int(0.95 * len(excess))
        stretch = max(float(np.partition(excess, rank)[rank]), 0.0)
        if (strains > _NEAR_LIMIT * limits).any():
            # A limit is a promise about every yarn, not about most.
            overshoots = yarn_strains(points, self._triangles, layouts) - self._limits
            if self.strained:
                overshoots[:, self.strained.is_giving_way[self._triangles].any(1)] = 0
            return max(stretch, _LIMIT_WEIGHT * float(overshoots.max()))
        return stretch

    def sweep(self, state: State) -> float:
        """In cells a second, how fast its quickest point moves against the rest."""
        velocities = state.velocities[self._part.rows]
        return float(np.linalg.norm(velocities - velocities.mean(0), axis=1).max()) / self.spacing
