"""Tearing between frames: choosing the tears, and opening a state along them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import attrs
import numpy as np

from dgsim.gpu.clashing import Obstacle
from dgsim.gpu.launch.host import view_on_host
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.cloth_gauge import Strained
from dgsim.solver.cracks import Cracks, strength_of
from dgsim.solver.elastic import Elasticity
from dgsim.solver.events import Events, identities_of
from dgsim.solver.features import Changes
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.motion import no_traces
from dgsim.solver.sets import stretches
from dgsim.solver.splitting import Tear
from dgsim.solver.state import PER_POINT, State
from dgsim.solver.substeps import Tautness
from dgsim.solver.torn import Torn

_FURTHEST = 0.5  # of its thickness, that a lip is moved as it parts; so it seldom meets what it lies on
_LOADED, _NEAR = 0.1, 0.5  # of its strength
# From this share on, the false stretch is judged as it will be at the strength. The substeps have then risen
# before the jerk of that could tear it.
_FORESEEN = 0.6
_HEAVIEST_TIP, _MOST_BALLAST = 10.0, 0.02  # times a point's own mass; and all that is added, of the cloth's


class Ripping:
    def __init__(self, layout: Layout, elasticity: Elasticity) -> None:
        self._layout, self._elasticity = layout, elasticity
        self._cracks: dict[int, Cracks] = {}
        self._changed = Changes()
        self._tearable: list[int] = []
        self._recorded: list[int] = []  # those of them whose tension the frame's own program gathers
        self._loaded: list[int] = []  # those that may tear after this frame
        self.tautness = Tautness()  # when last measured

    def prepare(self, inputs: Inputs) -> list[int]:
        """After the elasticity. The step is recorded again when the result changes."""
        cloths = (part.index for part, _ in self._layout.cloths if part.splitting)
        self._tearable = [index for index in cloths if inputs.bodies[index].effect(Tearing)]
        # A set counts as strain, and is known only when the frame has ended.
        self._recorded = [index for index in self._tearable if not stretches(inputs.bodies[index])]
        return self._recorded

    def load(self, inputs: Inputs) -> None:
        """After the elasticity."""
        for part in map(self._layout.part_of, self._recorded):
            self._elasticity.load_tension(part, self._compliances(part, inputs.bodies[part.index]))

    def record(self, do: Recorder) -> None:
        for part in map(self._layout.part_of, self._recorded):
            self._elasticity.tension(part).record(do)

    def _compliances(self, part: Part, body: Body) -> np.ndarray:
        fabric, tearing = body.fabric, body.effect(Tearing)
        assert tearing
        if part.index not in self._cracks:
            self._cracks[part.index] = Cracks(part)
        with self._changed:
            if self._changed(str(part.index), fabric.stretch_warp, fabric.stretch_weft, tearing.threshold):
                self._cracks[part.index].set_strength(strength_of(part.whole.shape, fabric, tearing))
        return self._cracks[part.index].strength.compliances.take(part.origins, 0)

    def measure(
        self, inputs: Inputs, ended: State, strengths: np.ndarray, tied: np.ndarray
    ) -> dict[int, Strained]:
        """After each attempt. By the index of each cloth that may tear. `strengths` are those of pins."""
        self._loaded, self.tautness, found = [], Tautness(), {}
        for part in map(self._layout.part_of, self._tearable):
            body = inputs.bodies[part.index]
            if part.index in self._recorded:
                strains = self._elasticity.tension(part).read()
                real = strains.greatest
            else:
                with_set = self._elasticity.stretch_per_strain(part, body, ended.memory)
                strains = self._elasticity.tensions(part, self._compliances(part, body) * with_set)
                real = strains.greatest / with_set.max(1)
            cracks, tearing = self._cracks[part.index], body.effect(Tearing)
            loads = strains.greatest / cracks.strength.thresholds.take(part.origins)
            found[part.index] = Strained(real, (loads >= 1) & bool(tearing and tearing.most))
            linked = tied[(tied >= part.first) & (tied < part.first + part.used)] - part.first
            held = np.append(np.flatnonzero(strengths[part.whole.rows] > 0), linked)
            if cracks.start_spreading(part, strains, held):
                self._loaded.append(part.index)
            if not part.torn:
                self._note_tautness(part, loads[: part.used])
        return found

    def _note_tautness(self, part: Part, loads: np.ndarray) -> None:
        cracks = self._cracks[part.index]
        peak = (cracks.loads()[: part.used] if part.index in self._loaded else loads).max()
        lowest = cracks.strength.thresholds[loads > _LOADED].min(initial=np.inf)
        self.tautness = Tautness(
            self.tautness.is_near or bool((loads > _NEAR).any()),
            min(float(lowest * np.clip(peak, _FORESEEN, 1)), self.tautness.threshold),
        )

    def new_tears(self, state: State, inputs: Inputs, pinned: np.ndarray) -> dict[int, Tear]:
        """By what was last measured, which led to `state`."""
        found = {}
        for index in self._loaded:
            part, body, cracks = self._layout.part_of(index), inputs.bodies[index], self._cracks[index]
            tearing = body.effect(Tearing)
            assert tearing and part.splitting
            stays_whole = pinned[part.whole.rows] | cracks.strength.never_tears
            while torn := cracks.after(part, tearing, stays_whole):
                tear = parted(part, torn, state, body)
                # In a tight fold, a lip may have to pass through something to part. That point waits.
                obstacles = self._obstacles(part, state, inputs)
                if not len(clashes := part.splitting.clashes(obstacles, body.surface.self_collide)):
                    found[index] = tear
                    break
                stays_whole[clashes] = True
        return found

    def _obstacles(self, part: Part, state: State, inputs: Inputs) -> Iterator[Obstacle]:
        """The other bodies that this one may touch."""
        for other in self._layout.parts if inputs.bodies[part.index].surface.collide else ():
            body, shape = inputs.bodies[other.index], other.shape
            if other is not part and body.surface.collide:
                triangles = shape.triangles if len(shape.triangles) else shape.edges[:, [0, 1, 1]]
                places = state.positions[other.rows] if other.structure else body.points
                point_at = np.arange(len(places)) if other.structure else shape.source
                yield view_on_host(
                    Obstacle(),
                    triangles=np.ascontiguousarray(triangles, np.int32),
                    point_at=np.ascontiguousarray(point_at, np.int32),
                    places=np.ascontiguousarray(places, float),
                )

    def opened(self, state: State, tears: Mapping[int, Tear], inputs: Inputs) -> State:
        """A new point has all the values of the one that it comes from."""
        positions, velocities, memory = state.positions.copy(), state.velocities.copy(), dict(state.memory)
        traces = no_traces(self._layout) if state.traces is None else state.traces.copy()
        events = list(state.events)
        for index, (gaps, old, points, round_tips) in tears.items():
            part, new = self._layout.part_of(index), slice(len(points) - len(old), len(points))
            assert part.whole.sheet
            names = [key for key in memory if key[0] == index and key[1].startswith(PER_POINT)]
            memory |= {**{key: memory[key].copy() for key in names}, **gaps.torn.remembered(index)}
            for values in (velocities[part.rows], traces[part.rows], *(memory[key] for key in names)):
                values[new] = values[old]
            events.append(Events("tear", identities_of(inputs, index), positions[part.rows][old]))
            positions[part.rows][: len(points)] = points
            ballast = _tip_ballast(part.whole.sheet.point_areas, gaps.origins(0)[round_tips])
            traces[part.first + round_tips, 0] = np.maximum(traces[part.first + round_tips, 0], ballast)
        state = attrs.evolve(state, events=tuple(events))
        return attrs.evolve(state, positions=positions, velocities=velocities, traces=traces, memory=memory)


def parted(part: Part, torn: Torn, state: State, body: Body) -> Tear:
    """`part` is as in `state`, and `torn` goes further."""
    assert part.splitting
    points, furthest = state.positions[part.used_rows], _FURTHEST * body.surface.thickness
    last = part.torn or part.splitting.whole
    return part.splitting.parted(last, torn, points, part.whole.shape.values(furthest))


def _tip_ballast(areas: np.ndarray, near: np.ndarray) -> float:
    """A running crack hangs all that it has freed on a point or two, which are too light to hold their place.

    A little more inertia there, which wears off in a few frames, does what several times the substeps would.
    """
    added = _MOST_BALLAST * areas.sum() / max(areas[near].sum(), 1e-30)
    return 1 - 1 / min(1 + added, _HEAVIEST_TIP)
