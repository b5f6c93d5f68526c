"""The feature that draws a body to another take of itself."""

from __future__ import annotations

import functools

import numpy as np
import warp as wp

from dgsim.gpu import attraction
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.features import Feature, Frame
from dgsim.solver.guide_inputs import Target
from dgsim.solver.inputs import Inputs
from dgsim.solver.state import State


class Attracting(Feature):
    def prepare(self, inputs: Inputs, state: State) -> object:
        return any(body.effect(Target) for body in inputs.bodies) or None

    def follow_tears(self) -> bool:
        return True

    @functools.cached_property
    def _buffers(self) -> dict[str, Buffer]:
        shape = self.bench.layout.cloth_count, 4
        return {
            name: Buffer.zeros(shape, np.float32, self.bench.device, wp.vec4) for name in ("firsts", "paces")
        }

    def load(self, frame: Frame) -> None:
        for part, _ in self.bench.layout.solved:
            before, after = frame.before.bodies[part.index], frame.after.bodies[part.index]
            if not (target := after.effect(Target)):
                self._buffers["firsts"].write(0, part.rows)
                continue
            source, frequency = part.shape.source, part.shape.values(target.frequency)
            places, last = frame.state.positions[part.rows], (after.points + target.offsets)[source]
            if earlier := before.effect(Target):
                first = (before.points + earlier.offsets)[source]
            else:  # it has only now come on, and is taken to move as the body does
                first = last - frame.state.velocities[part.rows] * frame.after.world.duration
            paces = np.column_stack([(last - first) / frame.substeps, 2 * target.damping * frequency])
            self._buffers["firsts"].write(np.column_stack([first - places, frequency]), part.rows)
            self._buffers["paces"].write(paces, part.rows)

    def record_forces(self, do: Recorder) -> None:
        arguments = bundle(attraction.Goals, points=self.bench.points, **self._buffers)
        do.each(attraction.DRAW_TO_GOAL, arguments, self.bench.layout.cloth_count)
