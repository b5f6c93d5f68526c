"""Tearing between frames: choosing the tears, and opening a state along them."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from dgsim.geometry.grouping import distinct
from dgsim.solver.cracks import Cracks, Load, Spread
from dgsim.solver.elastic import Elasticity
from dgsim.solver.events import Events, identities_of
from dgsim.solver.gaps import Gaps
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.motion import no_traces
from dgsim.solver.state import PER_POINT, State
from dgsim.solver.torn import Torn

_FURTHEST = 0.5  # of its thickness, that a lip is moved as it parts; so it cannot cross what it lies on
_LIMPEST = 1e-6  # N/m
_TAUT = 0.5  # of its strength
_HEAVIEST_TIP, _MOST_BALLAST = 10.0, 0.02  # times a point's own mass; and all that is added, of the cloth's


class Ripping:
    def __init__(self, layout: Layout, elasticity: Elasticity) -> None:
        self._layout, self._elasticity = layout, elasticity
        self._cracks: dict[int, Cracks] = {}
        self._spreads: dict[int, Spread] = {}
        self.is_taut = False  # whether a cloth that is still whole was near its strength, when last measured

    def measure(self, inputs: Inputs, ended: State) -> dict[int, np.ndarray]:
        """After each attempt. By the index of each cloth that may tear, the real strain at its points."""
        self._spreads, self.is_taut, strains = {}, False, {}
        for part, _ in self._layout.cloths:
            body = inputs.bodies[part.index]
            if part.splitting and (tearing := body.effect(Tearing)):
                warp, weft = (
                    np.maximum(part.shape.values(own), _LIMPEST, dtype=np.float32)
                    for own in (body.fabric.stretch_warp, body.fabric.stretch_weft)
                )
                with_set = self._elasticity.stretch_per_strain(part, body, ended.memory)
                tensions = self._elasticity.tensions(part, with_set / np.stack([warp, weft], axis=1))
                load = Load(*tensions, np.sqrt(warp * weft))
                if part.index not in self._cracks:
                    self._cracks[part.index] = Cracks(part.splitting)
                if spread := self._cracks[part.index].start_spreading(part, tearing, load):
                    self._spreads[part.index] = spread
                strains[part.index] = load.strains / with_set.max(1)
                if not part.torn:
                    strengths = _TAUT * part.shape.values(tearing.threshold)
                    self.is_taut |= bool((load.strains > strengths).any())
        return strains

    def new_tears(self, state: State, inputs: Inputs, pinned: np.ndarray) -> dict[int, Torn]:
        """By what was last measured, which led to `state`."""
        found = {}
        for index, spread in self._spreads.items():
            part, body = self._layout.part_of(index), inputs.bodies[index]
            tearing = body.effect(Tearing)
            assert tearing
            stays_whole = pinned[part.whole.rows] | np.isinf(part.whole.shape.values(tearing.threshold))
            while torn := self._cracks[index].after(part, tearing, spread, stays_whole):
                # In a tight fold, one lip may have to pass through the other to part. That point waits.
                clashes = _clashes(part, torn, state, body)
                if not len(clashes):
                    found[index] = torn
                    break
                stays_whole[clashes] = True
        return found

    def opened(self, state: State, tears: Mapping[int, Torn], inputs: Inputs) -> State:
        """A new point has all the values of the one that it comes from."""
        positions, velocities, memory = state.positions.copy(), state.velocities.copy(), dict(state.memory)
        traces = no_traces(self._layout) if state.traces is None else state.traces.copy()
        events = list(state.events)
        for index, torn in tears.items():
            part = self._layout.part_of(index)
            assert part.splitting
            last = Torn.recalled(memory, index) or part.splitting.whole
            new, old = _moved(last, torn)
            names = [key for key in memory if key[0] == index and key[1].startswith(PER_POINT)]
            memory |= {**{key: memory[key].copy() for key in names}, **torn.remembered(index)}
            shared = [own[part.rows] for own in (positions, velocities, traces)]
            for values in (*shared, *(memory[key] for key in names)):
                values[new] = values[old]
            events.append(Events("tear", identities_of(inputs, index), positions[part.rows][distinct(new)]))
            gaps = part.splitting.gaps(torn)
            _part_lips(part, gaps, distinct(np.append(new, old)), positions[part.rows], inputs.bodies[index])
            near = part.splitting.round_tips(torn, torn.parents[len(last.parents) :])
            ballast = _tip_ballast(part.splitting.sheet.point_areas, gaps.origins_of(near))
            traces[part.first + near, 0] = np.maximum(traces[part.first + near, 0], ballast)
        state = attrs.evolve(state, events=tuple(events))
        return attrs.evolve(state, positions=positions, velocities=velocities, traces=traces, memory=memory)


def _moved(last: Torn, torn: Torn) -> tuple[np.ndarray, np.ndarray]:
    """For each corner that has changed its point, the new and the old."""
    corners = np.flatnonzero(torn.point_at != last.point_at)
    return torn.point_at[corners], last.point_at[corners]


def _part_lips(part: Part, gaps: Gaps, lips: np.ndarray, points: np.ndarray, body: Body) -> None:
    thickness = part.whole.shape.values(body.surface.thickness)[gaps.origins_of(lips)]
    gaps.part_lips(lips, points, np.multiply(_FURTHEST, thickness, dtype=float))


def _clashes(part: Part, torn: Torn, state: State, body: Body) -> np.ndarray:
    """The whole cloth's points whose lips would cross if it were opened as `torn`."""
    assert part.splitting
    if not body.surface.self_collide:
        return np.zeros(0, int)
    gaps, (new, old) = part.splitting.gaps(torn), _moved(part.torn or part.splitting.whole, torn)
    points = np.concatenate([state.positions[part.used_rows], np.zeros((len(distinct(new)), 3))])
    points[new], lips = points[old], distinct(np.append(new, old))
    _part_lips(part, gaps, lips, points, body)
    return gaps.clashes(lips, points)


def _tip_ballast(areas: np.ndarray, near: np.ndarray) -> float:
    """A running crack hangs all that it has freed on a point or two, which are too light to hold their place.

    A little more inertia there, which wears off in a few frames, does what several times the substeps would.
    """
    added = _MOST_BALLAST * areas.sum() / max(areas[near].sum(), 1e-30)
    return 1 - 1 / min(1 + added, _HEAVIEST_TIP)
