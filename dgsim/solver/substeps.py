"""How many substeps a frame needs.

The mesh and the material give the least count. Too few substeps show as false stretch, so each frame's
stretch is measured: it sets the next frame's count, and a frame that stretched too far is done again. Each
body asks and is judged by its own quality, and all take the highest count.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

import attrs

from dgsim.base.errors import SimulationError
from dgsim.solver.cloth_gauge import ClothGauge, Strained
from dgsim.solver.dents import is_dented
from dgsim.solver.easing import Easing
from dgsim.solver.flesh import Flesh
from dgsim.solver.grains.pacing import GrainGauge
from dgsim.solver.grains.stand_in import StandIn
from dgsim.solver.hull import Hull
from dgsim.solver.inputs import Body, Inputs, Quality, World
from dgsim.solver.layout import Layout
from dgsim.solver.material_inputs import Coarseness
from dgsim.solver.rigid_gauge import RigidGauge
from dgsim.solver.rod_gauge import RodGauge
from dgsim.solver.sheet import Sheet
from dgsim.solver.solid_choice import stiff_solids
from dgsim.solver.solid_gauge import SolidGauge
from dgsim.solver.state import Memory, Pace, State
from dgsim.solver.strands import Strands
from dgsim.solver.structure import EARTH, EFFORT, Gauge

_GAUGES: dict[type, Callable[..., Gauge]] = {
    Sheet: ClothGauge,
    Strands: RodGauge,
    Flesh: SolidGauge,
    Hull: RigidGauge,
    StandIn: GrainGauge,
}

MOST_SUBSTEPS = 4096
TOLERANCE = {"draft": 0.05, "normal": 0.016, "high": 0.008, "reference": 0.003}  # of false stretch
_HEADROOM = 5.0  # the most substeps over the least
_TOO_LOW, _AIM, _TOO_HIGH = 0.65, 0.8, 0.97  # of the tolerance; aiming below it, few frames are done twice
_FEW_RESCUES, _MANY_RESCUES = 6, 24  # as in `Distress`
_FEW_SQUEEZES, _MANY_SQUEEZES = 0.03, 0.3
_SLACK = 1.4  # over stretch that is forced
_EASING = 0.88  # the count falls no faster, since cloth that slackens suddenly bounces
# Cloth answers a lower count only some frames later. Falling back again and again to one that fails, it
# would hop for ever.
_FEW_RELAPSES, _WARINESS, _FORGETTING = 1.2, 1.4, 0.985
_ORDER = 1.4  # false stretch falls with about this power of the count
_SHORT_STEP = 1 / 3840  # s, which even a coarse mesh may come down to
_BURDENED = 6  # times the usual most, under a load. False stretch goes with that times the step squared.
_SEARCH_STEPS = 3.5  # least steps that one list of contacts serves
_BURSTING = 0.05  # of false stretch, beyond the tolerance
_SLIGHT = 0.25  # of a tear's threshold. More false stretch than that changes how a load is borne.
_TIGHTENING = 1.15  # the count rises no faster to take it back, since a jerk would tear the cloth
_CAUTION = 0.25  # the power of the excess by which it rises; cloth answers late, and more would overshoot
# Times the usual most, for whole cloth near its strength. Cords keep to the mesh's points, so while they bear
# the load they turn the grain a little, and with it where that load gathers.
_BRINK = 3.0
_CALMING = 0.97  # of the vigilance, in a frame that needs few rescues


@attrs.frozen
class Distress:
    """Signs that contact had too few substeps."""

    rescues: int = 0  # rounds of the fail-safe
    squeezes: float = 0.0  # pairs that the last pass left far too close, for each point and substep


@attrs.frozen
class Tautness:
    """Of the cloths that may tear, and are still whole."""

    is_near: bool = False  # to its strength, anywhere
    threshold: float = math.inf  # the lowest that is under any real load; less while that load is to grow


class Pacer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._gauges = [_GAUGES[type(structure)](part, structure) for part, structure in layout.solved]
        self._cloth_gauges = [gauge for gauge in self._gauges if isinstance(gauge, ClothGauge)]
        self.spacing = min(gauge.spacing for gauge in self._gauges)
        self._has_strands = any(isinstance(structure, Strands) for _, structure in layout.solved)
        self.longest_substep = math.inf  # that the features allow
        self.burden = 0.0  # as `Feature.burden`
        self._tautness = Tautness()
        self._qualities: list[Quality] = []  # of the gauges' bodies
        self._short_step, self._headroom = _SHORT_STEP, _HEADROOM

    def set_materials(self, bodies: Sequence[Body]) -> None:
        for gauge, (part, _) in zip(self._gauges, self._layout.solved, strict=True):
            gauge.set_material(bodies[part.index])
        # False stretch goes with the step over the edge, so a proxy matches its source at a longer one.
        reduced = (bodies[part.index].effect(Coarseness) for part, _ in self._layout.solved)
        ratio = min(own.ratio if own else 1.0 for own in reduced)
        self._short_step = _SHORT_STEP * ratio
        # With its even masses and short cords, it also needs fewer substeps than a plain mesh as coarse.
        self._headroom = _HEADROOM / math.sqrt(ratio)

    def set_qualities(self, inputs: Inputs) -> None:
        bodies = (inputs.bodies[part.index] for part, _ in self._layout.solved)
        self._qualities = [body.quality or inputs.world.quality for body in bodies]

    def set_levels(self, bend_steps: Mapping[int, float]) -> None:
        """After `set_materials`: the `bend_step` of each cloth that has levels, by its index."""
        for gauge, (part, _) in zip(self._cloth_gauges, self._layout.cloths, strict=True):
            gauge.set_levels(bend_steps.get(part.index))

    def choose_solid_solvers(self, bodies: Sequence[Body], memory: Memory, chosen: set[int]) -> None:
        """After `set_materials`. `chosen` becomes the indices of the soft bodies that multigrid solves."""
        gauges = {
            part.index: gauge for (part, _), gauge in zip(self._layout.solved, self._gauges, strict=True)
        }
        solids = {index: gauge for index, gauge in gauges.items() if isinstance(gauge, SolidGauge)}
        if not solids:
            return
        steps = (min(own.sag_step, math.inf if at in solids else own.bend_step) for at, own in gauges.items())
        chosen.clear()
        chosen |= stiff_solids(
            bodies,
            {index: (gauge.tets, gauge.local_step) for index, gauge in solids.items()},
            [index for index in solids if is_dented(bodies[index], index, memory)],
            min(steps),
            sum(len(part.shape.points) for part, _ in self._layout.solved if part.index not in solids),
        )
        for index, gauge in solids.items():
            gauge.set_solver(index in chosen)

    def follow_tears(self) -> None:
        for gauge, (part, sheet) in zip(self._cloth_gauges, self._layout.cloths, strict=True):
            gauge.follow_tears(part, sheet)

    def note_strains(self, strains: Mapping[int, Strained], tautness: Tautness, distress: Distress) -> None:
        """Ahead of `review`: by the index of each cloth that may tear."""
        self._tautness = tautness
        for gauge, (part, _) in zip(self._cloth_gauges, self._layout.cloths, strict=True):
            own = strains.get(part.index)
            if own and distress.rescues > _FEW_RESCUES:  # contact may have burst it, which must be seen
                own = own._replace(is_giving_way=own.is_giving_way & False)
            gauge.strained = own

    def count(self, pace: Pace, inputs: Inputs, travel: float) -> int:
        """`travel` is how far a collider or a pin moves against the cloth in this frame."""
        world = inputs.world
        wanted = max(pace.factor * self._least(world), world.least_substeps, 1)
        if world.error_limit is None:
            bending = max(self._counts(world, lambda gauge: min(self.longest_substep, gauge.bend_step)))
            wanted = max(wanted, bending, min(travel / self.spacing, MOST_SUBSTEPS / 4))
            if world.most_substeps is None:
                self._check(inputs)
        return min(math.ceil(wanted - 1e-6), world.most_substeps or MOST_SUBSTEPS, MOST_SUBSTEPS)

    def interval(self, count: int, pace: Pace, state: State, world: World, travel: float) -> int:
        """The fewest substeps that one list of contacts serves, in the frame after `state`."""
        local_step = min(_local_step(gauge, world) for gauge in self._gauges)
        searches = max(world.duration / local_step, travel / self.spacing) / _SEARCH_STEPS
        if self._has_strands:  # a strand that is struck whips round things, far from any straight path
            searches *= max(pace.factor, 1)
        if pace.vigilance:
            sweep = max((gauge.sweep(state) for gauge in self._cloth_gauges), default=0.0)
            searches = max(searches, pace.vigilance * sweep * world.duration)
        return math.ceil(count / max(round(searches), 1))

    def review(
        self,
        ended: State,
        world: World,
        distress: Distress,
        tensions: Sequence[Mapping[int, float]],
        easings: Mapping[int, Easing],
    ) -> tuple[Pace, bool]:
        """The pace to go on with, and whether the frame is good enough. `ended` has the pace that it took."""
        pace, count = ended.pace, ended.substeps
        stretches = [
            gauge.false_stretch(
                ended, sum(own.get(part.index, 0) for own in tensions), easings.get(part.index)
            )
            for gauge, (part, _) in zip(self._gauges, self._layout.solved, strict=True)
        ]
        limits = [world.error_limit or own for own in map(_tolerance, self._gauges, self._qualities)]
        taken, limit = count / self._least(world), min(limits)
        # A lenient body's stretch counts for less, so that one figure stands against the strictest limit.
        judged = [(own, allowed / limit) for own, allowed in zip(stretches, limits, strict=True)]
        stretch = max(own / leniency for own, leniency in judged)
        # With an error limit, only it and the user's bounds decide.
        floor = 1.0 if world.error_limit is None else world.least_substeps / self._least(world)
        usual = self._headroom * max(self._counts(world, lambda gauge: _local_step(gauge, world)))
        usual = max(usual, *self._counts(world, lambda _: self._short_step))
        usual *= min(max(math.floor(math.sqrt(self.burden) / 2), 1), _BURDENED)
        usual = max(usual, min(max(self._counts(world, _tearing_step)), MOST_SUBSTEPS / 2))
        ceiling = min(world.most_substeps or usual, MOST_SUBSTEPS) / self._least(world)
        tolerance = max(limit, _SLACK * pace.forced)
        # Where cloth whips against itself, the fail-safe stops it by whole cells at once, which bursts it.
        is_overstretched = any(own > _BURSTING + leniency * tolerance for own, leniency in judged)
        is_bursting = is_overstretched and distress.rescues > _MANY_RESCUES
        if is_bursting and pace.vigilance < 2 and self._cloth_gauges:
            return attrs.evolve(pace, vigilance=max(2 * pace.vigilance, 1.0)), False
        if stretch > tolerance and taken < ceiling * (1 - 1e-5):
            factor = taken * max((stretch / (_AIM * tolerance)) ** (1 / _ORDER), 1.2) * 1.1
            relapses = pace.relapses + (taken <= pace.failed * 1.15)
            return attrs.evolve(pace, factor=min(factor, ceiling), failed=taken, relapses=relapses), False
        forced = stretch if stretch > tolerance else min(pace.forced, stretch)
        expected = stretch * min(max(stretch / max(pace.stretch, 1e-9), 1), 1.25)
        strain = expected / max(limit, _SLACK * forced)
        # In between the count stands still, or cloth would never come to rest.
        factor, slightest = pace.factor, math.inf if world.error_limit else _SLIGHT * self._tautness.threshold
        # A count that rises and falls with the stretch sets cloth bouncing, which may tear it.
        may_ease = not self._tautness.is_near and stretch < _TOO_LOW * slightest
        if strain > _TOO_HIGH:
            factor = taken * (strain / _AIM) ** (1 / _ORDER)
        elif stretch > slightest:
            factor = taken * min((stretch / slightest) ** _CAUTION, _TIGHTENING)
        elif strain < _TOO_LOW and may_ease and distress.squeezes < _FEW_SQUEEZES:
            factor *= max(math.sqrt(strain / _AIM), _EASING if strain > _TOO_LOW / 2 else _EASING**2)
        if distress.rescues > _FEW_RESCUES or distress.squeezes > _MANY_SQUEEZES:
            factor = max(factor, 1.5 * taken)
        if pace.relapses > _FEW_RELAPSES:
            floor = max(floor, _WARINESS * pace.failed)
        fading = _FORGETTING if strain < _TOO_LOW / 2 else 1
        memories = pace.failed * fading, pace.relapses * fading
        vigilance = pace.vigilance * (_CALMING if distress.rescues <= _FEW_RESCUES else 1)
        if self._tautness.is_near and not (world.most_substeps or world.error_limit):
            brink = min(_BRINK * usual, max(self._counts(world, _cordless_step)), MOST_SUBSTEPS / 2)
            ceiling = max(ceiling, min(brink / self._least(world), _TIGHTENING * taken))
        return Pace(min(max(factor, floor), ceiling), stretch, forced, *memories, vigilance), True

    def _least(self, world: World) -> float:
        return max(self._counts(world, lambda gauge: gauge.sag_step / _weight(world)))

    def _counts(self, world: World, step: Callable[[Gauge], float]) -> list[float]:
        """The substeps that each body asks for at its quality, given its `step` at normal quality."""
        pairs = zip(self._gauges, self._qualities, strict=True)
        return [world.duration * EFFORT[quality] / step(gauge) for gauge, quality in pairs]

    def _check(self, inputs: Inputs) -> None:
        world = inputs.world
        counts = self._counts(world, lambda gauge: min(gauge.bend_step, gauge.sag_step / _weight(world)))
        count = max(*counts, world.least_substeps)
        if count > MOST_SUBSTEPS:
            worst = counts.index(max(counts))
            body = inputs.bodies[self._layout.parts[worst].index]
            shown = f"{count:,.0f}" if count < 1e9 else f"{count:.1e}"
            raise SimulationError(
                f"{body.name} needs {shown} substeps a frame, and the most is {MOST_SUBSTEPS:,}. Check "
                f"the scene's scale ({world.name}.spaceScale), or use {self._gauges[worst].remedy}, "
                "a lower solverQuality, subSteps, gravity or timeScale, or a higher frame rate."
            )


def _tolerance(gauge: Gauge, quality: Quality) -> float:
    """Taking back a draft's false stretch jerks the cloth, which would tear it below its strength."""
    may_tear = isinstance(gauge, ClothGauge) and gauge.strained is not None
    return min(TOLERANCE[quality], TOLERANCE["normal"] if may_tear else math.inf)


def _tearing_step(gauge: Gauge) -> float:
    """Cloth that is solved too soft would be stretched far past its threshold before it bore its strength."""
    return gauge.stiff_step if isinstance(gauge, ClothGauge) and gauge.strained else math.inf


def _cordless_step(gauge: Gauge) -> float:
    return gauge.cordless_step if isinstance(gauge, ClothGauge) and gauge.strained else math.inf


def _local_step(gauge: Gauge, world: World) -> float:
    """Levels do nothing for contact, which goes by the mesh."""
    step = min(gauge.sag_step, gauge.local_step) if isinstance(gauge, ClothGauge) else gauge.sag_step
    return step / _weight(world)


def _weight(world: World) -> float:
    """How many times more steps stronger gravity than Earth's needs."""
    return math.sqrt(max(math.hypot(*world.gravity) / EARTH, 1))
