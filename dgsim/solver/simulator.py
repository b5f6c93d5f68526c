"""Stepping a state from one frame to the next."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import SimulationError
from dgsim.base.profile import stage
from dgsim.geometry.lengths import lengths_of
from dgsim.gpu.device import hardware, is_gpu
from dgsim.gpu.ground import REST_ON_GROUND
from dgsim.gpu.intervals import FASTEST
from dgsim.gpu.launch.program import Program, Recorder
from dgsim.gpu.motion import ADVANCE, COUNT_SUBSTEP, PULL_TO_INPUT
from dgsim.gpu.points import CHECKS, CLOSES, OPENS, RUNNING
from dgsim.solver import air, fields
from dgsim.solver.attraction import Attracting
from dgsim.solver.contact import ContactBuffers
from dgsim.solver.easing import REST_LENGTHS
from dgsim.solver.elastic import Elasticity
from dgsim.solver.features import NO_LINKS, Bench, Changes, Feature, Frame
from dgsim.solver.grains.feature import Particles
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.guide_inputs import follows_input
from dgsim.solver.guides import InputGuides
from dgsim.solver.holding import ShapeHolding
from dgsim.solver.impacts import Impacts
from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Layout
from dgsim.solver.link_order import LinkSorting
from dgsim.solver.material_inputs import SelfPasses
from dgsim.solver.measuring import Measuring
from dgsim.solver.motion import Motion, origin_near
from dgsim.solver.pipeline import Pipeline
from dgsim.solver.rigids import RigidMotion
from dgsim.solver.ripping import Ripping
from dgsim.solver.rods import RodElasticity
from dgsim.solver.rooting import held_vertices, strand_rows
from dgsim.solver.rules import meeting_rules
from dgsim.solver.sets import creases
from dgsim.solver.solids import Solids
from dgsim.solver.splitting import Tear
from dgsim.solver.state import NO_CROSSINGS, State
from dgsim.solver.stiff_solids import StiffSolids
from dgsim.solver.substeps import Distress, Pacer
from dgsim.solver.ties import Tying
from dgsim.solver.travel import travel_of

__all__ = ["Simulator", "State"]

_FEATURES: tuple[Callable[[Bench], Feature], ...] = (
    Impacts,
    Solids,
    *air.FEATURES,
    *fields.FEATURES,
    RodElasticity,
    ShapeHolding,
    InputGuides,
    Attracting,
    StiffSolids,
    Tying,
    LinkSorting,
    Particles,
    RigidMotion,  # last
)
_POINTS_PER_WORKER = 750  # with fewer, a thread would spend its time waiting for the others


class Simulator:
    """Holds what is built from the start frame. `step` is a pure function of its arguments.

    `rooms` is as in `Layout`. `workers` overrides the number of CPU threads. `backwards` runs every pass in
    reverse, to reveal races.
    """

    @stage("set up")
    def __init__(
        self, start: Inputs, *, rooms: Sequence[int] = (), workers: int | None = None, backwards: bool = False
    ) -> None:
        self._hardware, self._start = hardware(), start
        self._device, threads = self._hardware
        self._layout = layout = Layout(start.bodies, rooms)
        grains = sum(body.material.expected for body in start.bodies if isinstance(body.material, Grains))
        usual = min(threads, (layout.cloth_count + grains) // _POINTS_PER_WORKER + 1)
        self._workers = workers if workers and not is_gpu(self._device) else usual
        self._new_program = functools.partial(
            Program, device=self._device, workers=self._workers, backwards=backwards
        )
        self._motion, self._pacer = Motion(layout, self._device), Pacer(layout)
        bench = Bench(layout, self._motion.points, self._device, self._workers, self._motion.marks)
        self._bench, self._elasticity = bench, Elasticity(bench)
        self._ripping = Ripping(layout, self._elasticity)
        self._measuring = Measuring(layout, self._elasticity)
        self._all_features = [kind(bench) for kind in _FEATURES]
        self._features: list[Feature] = []
        self._changed = Changes()
        self._program: Program | None = None
        self._contact: ContactBuffers | None = None

    @functools.cached_property
    def start(self) -> State:
        positions = self._layout.start[: self._layout.cloth_count]
        return self.with_crossings(State(positions, np.zeros(positions.shape, np.float32)), self._start)

    @property
    def layout(self) -> Layout:
        return self._layout

    @stage("set up")
    def with_crossings(self, state: State, inputs: Inputs) -> State:
        """For a state that no step has led to."""
        state = attrs.evolve(state, crossed=NO_CROSSINGS)
        self._prepare(inputs, state)
        if not (contact := self._contact):
            return state
        places = self._motion.inputs(inputs.bodies)
        self._motion.load(state.positions, np.zeros_like(state.velocities), places, places)
        contact.load(state, 0.0, inputs.world)
        self._new_program(lambda do: Pipeline(contact, do).find_crossings()).run()
        return attrs.evolve(state, crossed=contact.crossed())

    def hardware_is_current(self) -> bool:
        return self._hardware == hardware()

    @stage("tear")
    def new_tears(self, state: State, inputs: Inputs) -> Mapping[int, Tear]:
        """By their indices, the cloths that the step just taken, to `state`, tears further."""
        return self._ripping.new_tears(state, inputs, self._pinned) if inputs.world.duration > 0 else {}

    @stage("tear")
    def torn(self, state: State, tears: Mapping[int, Tear], inputs: Inputs) -> State:
        """There must be room for them."""
        opened = self._ripping.opened(state, tears, inputs)
        return self.with_crossings(opened, inputs) if state.crossings else opened

    def points(self, state: State, body: int) -> np.ndarray:
        """[n, 3] a cloth's points, in the order of its input."""
        part = self._layout.part_of(body)
        return state.positions[part.rows].take(part.shape.of_input, axis=0)

    @stage("host work")
    def stretch(self, state: State) -> float:
        """The strain that 95 % of the solved bodies' edges stay under."""
        found = []
        self.follow_tears(state)
        for part, _ in self._layout.solved:
            rest, edges = state.memory.get((part.index, REST_LENGTHS)), part.shape.edges
            if rest is None:
                easing = self._elasticity.easings.get(part.index)
                rest = easing.started.edges if easing else lengths_of(part.shape.points, edges)
            found.append(lengths_of(state.positions[part.rows], edges[: len(rest)]) / rest)
        ratios = np.concatenate(found)
        return float(np.percentile(ratios, 95) - 1) if len(ratios) else 0.0

    def energies(self, state: State, inputs: Inputs) -> tuple[float, float]:
        """In joules: of motion, and of height above the origin."""
        self.follow_tears(state)
        masses = self._layout.masses(inputs.bodies)
        speeds = np.square(state.velocities, dtype=np.float64).sum(1)
        return float(masses @ speeds) / 2, -float(masses @ state.positions @ inputs.world.gravity)

    def pairs_listed(self) -> int:
        """How many pairs of elements were near enough to touch as the last step ended."""
        return sum(pairs.length() for pairs in self._contact.contacts) if self._contact else 0

    def crossing_places(self, state: State, inputs: Inputs) -> np.ndarray:
        """[n, 2] for each edge that passes through a face, its body and one of its vertices."""
        self._prepare(inputs, state)
        if not self._contact:
            return NO_CROSSINGS
        return self._layout.vertices(self._contact.forest.ids[state.crossed[:, 0], 0])

    @stage("host work")
    def step(self, state: State, before: Inputs, after: Inputs) -> State:
        """Colliders and pins move from `before` to `after`. All other values are those of `after`."""
        world, pace = after.world, state.pace
        if world.duration <= 0:
            return state
        self._prepare(after, state, before)
        path = self._motion.inputs(before.bodies), self._motion.inputs(after.bodies)
        travel = travel_of(self._layout, state, *path, world.duration) if self._contact else 0.0
        self._pacer.longest_substep = min((f.longest_substep() for f in self._features), default=np.inf)
        tied = np.concatenate([NO_LINKS, *(ids for own in self._features for ids in own.tied_points())])
        held = [ids for own in self._features for ids in own.held_points(world.duration)]
        is_good = False
        while not is_good:
            substeps = self._pacer.count(pace, after, travel)
            for feature in self._features:
                substeps = feature.fitted_substeps(substeps)
            interval = self._pacer.interval(substeps, pace, state, world, travel)
            frame = Frame(state, before, after, substeps, origin_near(state.positions), tied=tied, held=held)
            positions, velocities = self._attempt(frame, path, interval)
            frame = attrs.evolve(frame, ended=positions)
            memory = {**self._layout.remembered_tears(), **self._elasticity.remember(frame)}
            for feature in self._features:
                memory |= feature.remember(frame)
            ended = State(
                positions, velocities, pace, state.elapsed + world.duration, substeps, memory=memory
            )
            tensions = [feature.tensions(ended) for feature in self._features]
            distress = self._contact.distress(substeps) if self._contact else Distress()
            strains = self._ripping.measure(after, ended, self._strengths, tied)
            self._pacer.note_strains(strains, self._ripping.tautness, distress)
            self._pacer.burden = max((feature.burden() for feature in self._features), default=0.0)
            pace, is_good = self._pacer.review(ended, world, distress, tensions, self._elasticity.easings)
        crossed = self._contact.crossed(state) if self._contact else NO_CROSSINGS
        events = tuple(event for own in self._features for event in own.events(frame))
        ended = attrs.evolve(ended, pace=pace, events=events)
        memory |= self._measuring.remember(state, ended, after)
        return attrs.evolve(ended, crossed=crossed, traces=self._motion.traces(), memory=memory)

    def _attempt(
        self, frame: Frame, path: tuple[np.ndarray, np.ndarray], interval: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The positions and velocities one frame on."""
        state, inputs, substeps = frame.state, frame.after, frame.substeps
        world, motion, contact = inputs.world, self._motion, self._contact
        dt = np.float32(world.duration / substeps)
        while True:
            motion.load(state.positions, state.velocities * dt, *path)
            motion.load_traces(state.traces, world.duration)
            motion.set_world(world, substeps, interval)
            self._elasticity.load(frame)
            self._ripping.load(inputs)
            frame = attrs.evolve(frame, rest_lengths=self._elasticity.rest_lengths(), contact=contact)
            for feature in self._features:
                feature.load(frame)
            if contact:
                contact.load(state, state.elapsed + world.duration, world)
            self._program = self._program or self._new_program(self._record)
            self._program.run()
            if not (contact and contact.has_overflowed()) or contact.has_burst():
                break
            self._program = None
            contact.grow_lists(world.name)
        positions, steps = motion.result(state.positions, path[1])
        if contact and contact.has_burst():
            contact.clear_sums()
        velocities = steps / dt
        self._check(positions, velocities, inputs)
        return positions, velocities

    def _record(self, do: Recorder) -> None:
        motion, cloth = self._motion, self._layout.cloth_count
        contact = self._contact and Pipeline(self._contact, do, self._features)
        moves_all = contact or any(feature.needs_colliders for feature in self._features)

        def of_features(record: Callable[[Feature], None]) -> None:
            for feature in self._features:
                with do.stage(feature.stage):
                    record(feature)

        def substep() -> None:
            with do.stage("predict"):
                do.each(ADVANCE, motion.points, self._layout.count if moves_all else cloth)
            of_features(lambda feature: feature.record_prediction(do))
            of_features(lambda feature: feature.record_forces(do))
            if motion.has_soft_pins:
                do.each(PULL_TO_INPUT, motion.points, cloth)
            of_features(lambda feature: feature.record_solve(do))
            if contact:
                do.when(motion.condition(OPENS), contact.open_interval)
            self._elasticity.record(do)
            of_features(lambda feature: feature.record_constraints(do))
            if self._has_ground:
                do.each(REST_ON_GROUND, motion.points, cloth)
            with do.stage("steer"):
                do.once(COUNT_SUBSTEP, motion.points)
            if contact:
                contact.respond()
            of_features(lambda feature: feature.record_last(do))
            if contact:
                do.when(motion.condition(CHECKS), contact.check_interval)
                do.when(motion.condition(CLOSES), contact.close_interval)
            of_features(lambda feature: feature.record_end(do))

        do.loop(motion.condition(RUNNING), substep)
        if contact:
            contact.find_crossings()
        self._ripping.record(do)

    def _prepare(self, inputs: Inputs, state: State, before: Inputs | None = None) -> None:
        """Bring the device up to date with all that is not a position."""
        self.follow_tears(state)
        with self._changed:
            self._prepare_cloth(inputs)
            self._pacer.set_qualities(inputs)
            self._pacer.choose_solid_solvers(inputs.bodies, state.memory, self._bench.stiff_solids)
            tables = self._elasticity.prepare(inputs, state, self._pinned)
            measured = self._ripping.prepare(inputs)
            self._pacer.set_levels(self._elasticity.bend_steps())
            self._prepare_contact(inputs)
            for feature in self._all_features:
                feature.begin(before or inputs)
            uses = [feature.prepare(inputs, state) for feature in self._all_features]
        self._features = [f for f, use in zip(self._all_features, uses, strict=True) if use is not None]
        added = [own for f in self._features if (own := f.added_masses(inputs)) is not None]
        if self._changed("added masses", added, added and self._changed.keys["masses"]):
            self._motion.add_masses(added)
        self._has_ground = inputs.world.ground is not None
        features = self._motion.has_soft_pins, self._has_ground, self._contact and self._contact.rules_in_use
        if self._changed("structure", tables, measured, features, uses):
            self._program = None

    def follow_tears(self, state: State) -> bool:
        """Make the layout that of this state. Returns whether it was another."""
        if not self._layout.follow_tears(state.memory):
            return False
        self._changed.forget("pins", "masses")
        self._motion.follow_tears()
        self._pacer.follow_tears()
        if self._contact and not self._contact.follow_tears():
            self._program = None
        for place, feature in enumerate(self._all_features):
            if not feature.follow_tears():
                self._all_features[place] = type(feature)(self._bench)
                self._program = None if feature in self._features else self._program
        return True

    def _prepare_cloth(self, inputs: Inputs) -> None:
        bodies = inputs.bodies
        if self._changed("pins", [body.pins for body in bodies]):
            self._strengths = self._layout.pin_strengths(bodies)
            pinned = self._strengths >= 1
            for part, _ in self._layout.cloths:
                pinned[part.whole.rows.stop : part.rows.stop] = False
            self._pinned = frozen_array(pinned, bool)  # of the whole bodies
        if self._changed("materials", [(body.material, creases(body)) for body in bodies]):
            self._pacer.set_materials(bodies)
        keys, follows = self._changed.keys, list(map(follows_input, bodies))
        if self._changed("masses", keys["materials"], keys["pins"], follows, inputs.world.air_density):
            self._motion.set_bodies(bodies, self._strengths, inputs.world.air_density)

    def _prepare_contact(self, inputs: Inputs) -> None:
        surfaces = [(body.surface, body.effect(SelfPasses)) for body in inputs.bodies]
        if self._changed("surfaces", surfaces, inputs.world.layer_range):
            self._set_rules(inputs)
        held = held_vertices(inputs)
        if (
            self._changed("roots", list(held.values()), self._changed.keys["surfaces"])
            and held
            and self._contact
        ):
            self._contact.set_strands(strand_rows(self._layout, inputs.bodies, held))

    def _set_rules(self, inputs: Inputs) -> None:
        self._motion.set_surfaces(inputs.bodies)
        rules = meeting_rules(
            [inputs.bodies[part.index] for part in self._layout.parts], inputs.world.layer_range
        )
        if not rules.in_use:
            self._contact = None
            return
        if not self._contact:
            self._contact = ContactBuffers(self._layout, self._motion.points, self._device, self._workers)
            self._program = None
        self._contact.set_rules(rules, inputs.bodies)

    def _check(self, positions: np.ndarray, velocities: np.ndarray, inputs: Inputs) -> None:
        is_sound = (np.abs(velocities) < FASTEST / 2) & np.isfinite(positions)
        if not is_sound.all():
            ((body, vertex),) = self._layout.vertices(is_sound.all(1).argmin(keepdims=True))
            raise SimulationError(
                f"{inputs.bodies[body].name} blew up at vertex {vertex}. Look for a jump in its pins or "
                "colliders or for an extreme value, and check the scene's scale "
                f"({inputs.world.name}.spaceScale)."
            )
