"""The feature that ties cloth to its input mesh."""

from __future__ import annotations

import functools

import numpy as np
import warp as wp

from dgsim.geometry.surface import vertex_normals
from dgsim.gpu import guides
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.features import Feature, Frame
from dgsim.solver.guide_inputs import Attraction, Limits
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.shape import Shape
from dgsim.solver.state import State

# Of a damping ratio. A stronger damper to the input would fling a point past an input that stops, so the
# rest is against the world.
_MOST_FOLLOWED = 0.5
_ANYWHERE = 1e10  # m
_CLOSING_SPEED = 2.0  # m/s; a limit that a point is already beyond brings it back no faster


class InputGuides(Feature):
    def prepare(self, inputs: Inputs, state: State) -> object:
        attractions = [found for body in inputs.bodies if (found := body.effect(Attraction))]
        self._attracts = bool(attractions)
        self._attracts_last = any(np.max(own.frequency) > own.last_above for own in attractions)
        self._confines = any(body.effect(Limits) for body in inputs.bodies)
        uses = self._attracts, self._attracts_last, self._confines
        return uses if any(uses) else None

    def follow_tears(self) -> bool:
        return True

    @functools.cached_property
    def _buffers(self) -> dict[str, Buffer]:
        shape = self.bench.layout.cloth_count, 4
        names = "pulls", "reaches", "first_stops", "last_stops"
        rows = {name: Buffer.zeros(shape, np.float32, self.bench.device, wp.vec4) for name in names}
        return rows | {"brakes": Buffer.zeros(shape[:1], np.float32, self.bench.device)}

    def load(self, frame: Frame) -> None:
        buffers = self._buffers
        for part, _ in self.bench.layout.solved:
            before, after = frame.before.bodies[part.index], frame.after.bodies[part.index]
            attraction, limits = after.effect(Attraction), after.effect(Limits)
            buffers["pulls"].write(_pulls(part.shape, attraction) if attraction else 0, part.rows)
            buffers["brakes"].write(_brakes(part.shape, attraction) if attraction else 0, part.rows)
            if not limits:
                buffers["reaches"].write(0, part.rows)
                continue
            strays = frame.state.positions[part.rows] - before.points[part.shape.source]
            first, last = (
                _stops(part.whole.shape, before, before.effect(Limits) or limits)[part.origins],
                _stops(part.whole.shape, after, limits)[part.origins],
            )
            reach = part.shape.values(_ANYWHERE if limits.reach is None else limits.reach)
            # Each limit sets off from where the point is, or a sudden one would fling it.
            stride, distance = _CLOSING_SPEED * frame.after.world.duration, np.linalg.norm(strays, axis=1)
            depth = np.maximum(first[:, 3] - np.linalg.norm(strays - first[:, :3], axis=1), 0)
            first[:, 3] -= depth
            last[:, 3] -= np.maximum(depth - stride, 0)
            reaches = (
                np.maximum(reach, distance),
                np.maximum(reach, distance - stride),
                reach * 0 + 1,
                reach * 0,
            )
            buffers["reaches"].write(np.stack(reaches, axis=1), part.rows)
            buffers["first_stops"].write(first, part.rows)
            buffers["last_stops"].write(last, part.rows)

    def _each(self, do: Recorder, work: Pass) -> None:
        arguments = bundle(guides.Guides, points=self.bench.points, **self._buffers)
        do.each(work, arguments, self.bench.layout.cloth_count)

    def record_forces(self, do: Recorder) -> None:
        if self._attracts:
            self._each(do, guides.ATTRACT)

    def record_constraints(self, do: Recorder) -> None:
        if self._confines:
            self._each(do, guides.CONFINE)

    def record_last(self, do: Recorder) -> None:
        if self._attracts_last:
            self._each(do, guides.ATTRACT_LAST)


def _pulls(shape: Shape, attraction: Attraction) -> np.ndarray:
    frequency = shape.values(attraction.frequency)
    spring = np.stack([frequency, 2 * attraction.damping * frequency], axis=1)
    is_last = frequency[:, None] > attraction.last_above
    return np.hstack([spring * ~is_last + (0, attraction.drag), spring * is_last])


def _brakes(shape: Shape, attraction: Attraction) -> np.ndarray:
    return 2 * max(attraction.damping - _MOST_FOLLOWED, 0) * shape.values(attraction.frequency)


def _stops(shape: Shape, body: Body, limits: Limits) -> np.ndarray:
    """[m, 4] from each point's input to its backstop's centre, and the radius."""
    if not np.any(limits.backstop_radius):
        return np.zeros((len(shape.points), 4))
    radius, offset = shape.values(limits.backstop_radius), shape.values(limits.backstop_offset)
    behind = offset + np.where(offset < 0, -radius, radius)
    normals = vertex_normals(body.points[shape.source], shape.triangles)
    return np.column_stack([-normals * behind[:, None], radius * normals.any(1)])
