"""What a cloth that yields adds to its elements' columns, and how its cords follow its triangles.

The set of a yarn is kept by the triangles, which give way to their own load in every substep. In stiff cloth
the cords carry most of the load. They give way by themselves within a frame; after it the triangles take over
what the cords have shed, and the next frame's cords start from the set under them.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

import attrs
import numpy as np

from dgsim.solver.elements import Elements
from dgsim.solver.family import Column
from dgsim.solver.hinges import hinge_spans
from dgsim.solver.inputs import Body
from dgsim.solver.material_inputs import Yielding
from dgsim.solver.sheet import Sheet
from dgsim.solver.state import Memory

# Names in `State.memory`, in the order of the columns of `dgsim.gpu.yielding`.
CREASES = "creases", "crease work"
SETS = "warp set", "weft set", "shear set", "shear work"
LAGS = "warp set lag", "weft set lag"
_NEVER = 1e10  # a yield that is never reached, or a flow that takes no time
_LEAST_YIELD, _PREFERENCE = 1e-5, 4  # a neighbour that yields at half the strain takes 2^4 times the flow


def creases(body: Body) -> bool:
    law = body.effect(Yielding)
    return law is not None and bool(np.isfinite(np.minimum(law.strain, law.angle)).any())


def stretches(body: Body) -> bool:
    law = body.effect(Yielding)
    return law is not None and bool(np.isfinite(np.minimum(law.strain, law.tension)).any())


@attrs.frozen
class Borne:
    """What one cloth's yarns have been through in a frame."""

    sheet: Sheet  # as it is torn
    duration: float
    carried: np.ndarray  # [warp and weft, t] the triangles' mean tension times their area
    pulls: np.ndarray  # [cords] N, the mean
    shed: np.ndarray  # [cords] N, in all
    stretch: np.ndarray  # [warp and weft, t] at the end, with the set and the false stretch


class Sets:
    """Of one whole cloth."""

    def __init__(self, elements: Elements) -> None:
        self._elements, self._sheet, self._index = elements, elements.sheet, elements.part.index

    def hinge_columns(self, body: Body) -> list[Column]:
        if not (law := body.effect(Yielding)):
            return [0.0, 0.0, _NEVER, 0.0, 0.0]
        mean = functools.partial(self._elements.mean, ids=self._sheet.hinges)
        # The outer fibres are half the thickness from the middle.
        curvature = 2 * mean(law.strain) / np.maximum(mean(law.thickness), 1 / _NEVER)
        angle = np.minimum(np.minimum(curvature, _NEVER) * self._hinge_spans, mean(law.angle))
        return [0.0, 0.0, angle, np.minimum(mean(law.flow), _NEVER), mean(law.hardening)]

    def triangle_columns(self, body: Body) -> list[Column]:
        return [0.0] * len(SETS) + self._law(body)

    def cord_columns(self, body: Body) -> list[list[Column]]:
        """For each set of cords. Those that stand in for slivers do not yield."""
        warp, weft, _, flow, hardening = self._law(body)
        means = self._under_cords(warp, weft), *(self._under_cords(own, own) for own in (flow, hardening))
        return [*([0.0, 0.0, *columns] for columns in zip(*means, strict=True)), [0.0, 0.0, _NEVER, 0.0, 0.0]]

    def cord_sets(self, memory: Memory) -> Sequence[Column]:
        """For each set of cords along the yarns, at the start of a frame."""
        return self._under_cords(*(memory.get((self._index, name), 0.0) for name in SETS[:2]))

    def taken_over(self, body: Body, borne: Borne, before: Memory, after: Memory) -> Memory:
        """The sets of warp and weft, once the triangles have given way to the whole of the load."""
        triangles, areas, memory = borne.sheet.triangles.T, borne.sheet.areas, {}
        corners, count = triangles.ravel(), len(borne.sheet.point_areas)
        fans = np.maximum(np.bincount(corners, np.tile(areas, 3), count), 1e-30)

        def smoothed(totals: np.ndarray, over: np.ndarray = fans) -> np.ndarray:
            """A single triangle's share of the load is noisy, and flow would gather wherever it peaks."""
            at_corners = np.broadcast_to(totals, triangles.shape).ravel()
            return (np.bincount(corners, at_corners, count) / over)[triangles].mean(0)

        spread, point_areas = self._elements.paths.reach.T, np.maximum(borne.sheet.point_areas, 1e-30)
        pulls, sheds = ((spread @ own).reshape(-1, 3, 2).T for own in (borne.pulls, borne.shed))
        *limits, _, flow, hardening = self._law(body)
        decays = np.maximum(flow * borne.duration, 1 / _NEVER)
        share = -np.expm1(-decays)
        for yarn, (limit, modulus) in enumerate(zip(limits, self._moduli(body), strict=False)):
            key = self._index, SETS[yarn]
            earlier, taken = before.get(key, 0.0), after[key]
            readiness = share / np.maximum(limit, _LEAST_YIELD) ** _PREFERENCE
            pull, shed = (smoothed(own[yarn], point_areas) / modulus for own in (pulls, sheds))
            limit = limit + hardening * taken
            excess = smoothed(borne.carried[yarn]) / modulus + pull - limit - hardening * shed
            # What has flowed within the frame stands for this much of the mean excess.
            spent = (shed + taken - earlier) / decays
            more = shed + share * (excess / (1 + hardening) - spent)
            # Damping and the stretch limit pull too, but are no strain.
            most = (smoothed((borne.stretch[yarn] - taken) * areas) - limit) / (1 + hardening)
            gained = taken - earlier + np.clip(more, 0, np.maximum(most, shed))
            # With no hardening, any triangle may take its neighbours' share. Those would then hold it short.
            ready = np.maximum(np.bincount(corners, np.tile(areas * readiness, 3), count), 1e-100)
            shared = readiness * smoothed(gained * areas, ready)
            memory[key] = (earlier + shared).astype(np.float32)
            # It gives that back over the next frame. At a stroke, it would only flow again.
            memory[self._index, LAGS[yarn]] = (gained - shared).astype(np.float32)
        return memory

    def stretch_per_strain(self, body: Body, sheet: Sheet, memory: Memory) -> np.ndarray:
        """[points, warp and weft] a yarn's stretch at its yield, set included, over its true strain there."""
        triangles, count = sheet.triangles, len(sheet.point_areas)
        *limits, _, hardening = self._law(body)
        around, found = np.maximum(np.bincount(triangles.ravel(), minlength=count), 1), []
        for name, limit in zip(SETS[:2], limits, strict=False):
            taken = memory.get((self._index, name), np.zeros(len(triangles)))
            ratios = taken / np.maximum(limit + hardening * taken, 1 / _NEVER)
            found.append(1 + np.bincount(triangles.ravel(), ratios.repeat(3), count) / around)
        return np.stack(found, axis=1)

    def _moduli(self, body: Body) -> list[Column]:
        moduli = body.fabric.stretch_warp, body.fabric.stretch_weft, body.fabric.shear
        return [np.maximum(self._elements.mean(own, self._sheet.triangles), 1 / _NEVER) for own in moduli]

    def _law(self, body: Body) -> list[Column]:
        """For the triangles: the yield strains of warp, weft and shear; then flow and hardening."""
        if not (law := body.effect(Yielding)):
            return [_NEVER, _NEVER, _NEVER, 0.0, 0.0]
        mean = functools.partial(self._elements.mean, ids=self._sheet.triangles)
        strain = np.minimum(mean(law.strain), _NEVER)
        # Skewing by an angle stretches the bias by half of it.
        limits = zip((strain, strain, 2 * strain), self._moduli(body), strict=True)
        return [
            *(np.minimum(limit, mean(law.tension) / modulus) for limit, modulus in limits),
            np.minimum(mean(law.flow), _NEVER),
            mean(law.hardening),
        ]

    def _under_cords(self, warp: Column, weft: Column) -> Sequence[Column]:
        """For each set of cords along the yarns, the means of the triangles' values along their paths."""
        sets = self._elements.cords[:-1]
        if not (np.ndim(warp) or np.ndim(weft)):
            return [np.where(cords.is_weft, weft, warp) for cords in sets]
        values = np.empty((len(self._sheet.triangles), 3, 2), np.float32)
        values.T[0], values.T[1] = warp, weft
        means = self._elements.paths.reach @ values.ravel() / self._path_lengths
        return np.split(means, np.cumsum([len(cords.ends) for cords in sets])[:-1])

    @functools.cached_property
    def _path_lengths(self) -> np.ndarray:
        return np.maximum(self._elements.paths.reach.sum(1), 1e-30)

    @functools.cached_property
    def _hinge_spans(self) -> np.ndarray:
        sheet = self._sheet
        return hinge_spans(self._elements.part.shape.points, sheet.hinges, np.isfinite(sheet.hinge_limits))
