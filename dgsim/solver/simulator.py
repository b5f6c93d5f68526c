"""Stepping a state from one frame to the next."""

from __future__ import annotations

import numpy as np
import torch

from dgsim.base.content import content_key
from dgsim.base.errors import SimulationError
from dgsim.base.hardware import thread_count
from dgsim.gpu.device import torch_device
from dgsim.gpu.ground import REST_ON_GROUND
from dgsim.gpu.launch.program import Program, Recorder
from dgsim.gpu.motion import ADVANCE, COUNT_SUBSTEP, PULL_TO_INPUT
from dgsim.gpu.points import CLOSES, OPENS, RUNNING
from dgsim.solver import substeps as rules
from dgsim.solver.contact import ContactPipeline, meeting_rules
from dgsim.solver.elastic import Elasticity
from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Layout
from dgsim.solver.motion import Motion
from dgsim.solver.state import State

__all__ = ["Simulator", "State"]

_POINTS_PER_WORKER = 750  # with fewer, a thread would spend its time waiting for the others
INTERVAL = 4
_FASTEST = 1e4  # m/s; only a simulation that has burst is faster


def _hardware() -> tuple[torch.device, int]:
    device = torch_device()
    return device, thread_count() if device.type == "cpu" else 1


class Simulator:
    """Holds what is built from the start frame. `step` is a pure function of its arguments.

    `workers` overrides the number of CPU threads. `backwards` runs every pass in reverse, to reveal races.
    """

    def __init__(self, start: Inputs, *, workers: int | None = None, backwards: bool = False) -> None:
        self._hardware, self._backwards = _hardware(), backwards
        self._device, threads = self._hardware
        self._layout = layout = Layout(start.bodies)
        self._workers = workers or min(threads, layout.cloth_count // _POINTS_PER_WORKER + 1)
        self._motion = Motion(layout, self._device)
        self._stretch_steps = [rules.stretch_step(part.shape, sheet) for part, sheet in layout.cloths]
        self._keys: dict[str, bytes] = {}
        self._program: Program | None = None
        self._contact: ContactPipeline | None = None
        positions = layout.start[: layout.cloth_count]
        self.start = State(positions, np.zeros(positions.shape, np.float32))

    def hardware_is_current(self) -> bool:
        return self._hardware == _hardware()

    def points(self, state: State, body: int) -> np.ndarray:
        """[n, 3] a cloth's points, in the order of its input."""
        part = self._layout.part_of(body)
        return state.positions[part.rows].take(part.shape.of_input, axis=0)

    def stretch(self, state: State) -> float:
        """The strain that 95 % of the cloth's edges stay under."""
        a, b = np.concatenate([part.shape.edges + part.first for part, _ in self._layout.cloths]).T
        now, rest = (np.linalg.norm(points[a] - points[b], axis=1) for points in (state.positions, self._layout.start))
        return float(np.percentile(now / rest, 95) - 1) if len(a) else 0.0

    def step(self, state: State, before: Inputs, after: Inputs) -> State:
        """Colliders and pins move from `before` to `after`. All other values are those of `after`."""
        world, motion = after.world, self._motion
        if world.duration <= 0:
            return state
        try:
            substeps = self._substeps(after)
            dt = world.duration / substeps
            self._prepare(after, dt)
        except BaseException:
            self._keys.clear()  # some of what they stand for was never built
            raise
        targets = motion.inputs(after.bodies)
        while True:
            motion.load(state.positions, state.velocities * np.float32(dt), motion.inputs(before.bodies), targets)
            motion.set_world(world, substeps, INTERVAL)
            if self._contact:
                self._contact.load(state.elapsed + world.duration, state.crossings > 0)
            self._program = self._program or Program(self._record, self._device, self._workers, backwards=self._backwards)
            self._program.run()
            if not (self._contact and self._contact.grow_full_lists()):
                break
            self._program = None
        positions, steps = motion.result(state.positions, targets)
        self._check(positions, steps, dt, after)
        crossings = len(self._contact.crossing_edges()) if self._contact else 0
        return State(positions, steps / np.float32(dt), state.elapsed + world.duration, substeps, crossings)

    def statistics(self):
        return self._contact.statistics() if self._contact else {}

    def _record(self, do: Recorder) -> None:
        motion, contact, cloth = self._motion, self._contact, self._layout.cloth_count

        def substep() -> None:
            do.each(ADVANCE, motion.points, self._layout.count if contact else cloth)
            if motion.has_soft_pins:
                do.each(PULL_TO_INPUT, motion.points, cloth)
            if contact:
                do.when(motion.condition(OPENS), lambda: contact.open_interval(do))
            self._elasticity.record(do, motion.points)
            if self._has_ground:
                do.each(REST_ON_GROUND, motion.points, cloth)
            do.once(COUNT_SUBSTEP, motion.points)
            if contact:
                contact.respond(do)
                do.when(motion.condition(CLOSES), lambda: contact.close_interval(do))

        do.loop(motion.condition(RUNNING), substep)
        if contact:
            contact.find_crossings(do)

    def _changed(self, name: str, *values: object) -> bool:
        """Whether these values differ from the last that were given this name."""
        last, self._keys[name] = self._keys.get(name), content_key(*values)
        return last != self._keys[name]

    def _substeps(self, inputs: Inputs) -> int:
        cloths = [(part, sheet, inputs.bodies[part.index]) for part, sheet in self._layout.cloths]
        if self._changed("bending", [body.material for _, _, body in cloths]):
            self._bend_steps = [
                rules.bend_step(part.shape, sheet, body.material) for part, sheet, body in cloths if body.material
            ]
        factor = rules.gravity_factor(inputs.world)
        return max(
            rules.substeps_for(min(stretch * factor, bend), inputs.world, body.name)
            for stretch, bend, (_, _, body) in zip(self._stretch_steps, self._bend_steps, cloths, strict=True)
        )

    def _prepare(self, inputs: Inputs, dt: float) -> None:
        """Bring the device up to date with all that is not a position."""
        bodies, world = inputs.bodies, inputs.world
        if self._changed("pins", [body.pins for body in bodies]):
            self._strengths = self._layout.pin_strengths(bodies)
            if self._changed("hard pins", self._strengths >= 1):
                self._elasticity = Elasticity(self._layout, self._strengths >= 1, self._device)
        materials = self._keys["bending"], self._keys["hard pins"], dt
        if self._changed("materials", materials):
            self._elasticity.set_materials(bodies, dt)
        if self._changed("masses", materials, self._keys["pins"], world.air_density):
            self._motion.set_bodies(bodies, self._strengths, world.air_density, dt)
        if self._changed("surfaces", [body.surface for body in bodies]):
            self._motion.set_surfaces(bodies)
            meetings = meeting_rules(self._layout, bodies)
            if not meetings.any():
                self._contact = None
            else:
                self._contact = self._contact or ContactPipeline(self._layout, self._motion.points, self._device, self._workers)
                self._contact.forest.rules.write(meetings)
        self._has_ground = world.ground is not None
        if self._changed("structure", self._keys["hard pins"], self._motion.has_soft_pins, self._has_ground, self._contact is None):
            self._program = None

    def _check(self, positions: np.ndarray, steps: np.ndarray, dt: float, inputs: Inputs) -> None:
        is_sound = (np.abs(steps) < _FASTEST * dt) & np.isfinite(positions)
        if not is_sound.all():
            part = self._layout.part_at(point := int(is_sound.all(1).argmin()))
            raise SimulationError(
                f"{inputs.bodies[part.index].name} blew up at vertex {part.shape.source[point - part.first]}. "
                "Look for a jump in its pins or colliders or for an extreme value, and check the scene's scale "
                f"({inputs.world.name}.spaceScale)."
            )
