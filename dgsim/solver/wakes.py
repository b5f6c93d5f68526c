"""Wind shadows, and air that moving bodies push. Both are found once a frame, as it begins."""

from __future__ import annotations

import numpy as np
import warp as wp

from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.wakes import ADD_WAKE, MOST_RAYS, PUSH, RAYS, SHADOW, Wake
from dgsim.solver.air_inputs import AirPush, Wind, WindShadow
from dgsim.solver.areas import point_rows
from dgsim.solver.features import Bench, Frame
from dgsim.solver.inputs import Inputs, Vector
from dgsim.solver.layout import Part


class _Maker:
    """A body that has a wake."""

    def __init__(self, bench: Bench, part: Part, wakes: Buffer) -> None:
        self._layout, shape, device = bench.layout, part.whole.shape, bench.device
        # The tree is built on the whole start shape and only refitted, so that ties fall alike in every run.
        points = shape.points[part.origins] - shape.points[0]
        self._points = Buffer.of(points.astype(np.float32), device, wp.vec3)
        self._velocities = Buffer.zeros(points.shape, np.float32, device, wp.vec3)
        self._spacings = Buffer.zeros((bench.layout.cloth_count,), np.float32, device)
        self._corners = Buffer.of(shape.triangles.astype(np.int32), device)
        self._mesh = wp.Mesh(self._points.array, self._corners.array, self._velocities.array)
        self._settings = Buffer.zeros((RAYS + MOST_RAYS, 4), np.float32, device, wp.vec4)
        self.arguments = bundle(
            Wake,
            mesh=self._mesh.id,
            first=part.first,
            last=part.rows.stop,
            x=bench.points.x,
            spacings=self._spacings,
            settings=self._settings,
            wakes=wakes,
        )
        self.follow_tears(part)

    def follow_tears(self, part: Part) -> None:
        self._part = part
        self._corners.write(part.shape.triangles.astype(np.int32))
        self._spacings.write(self._layout.gathered("spacing"))

    def load(self, frame: Frame) -> None:
        part, world = self._part, frame.after.world
        body, settings = frame.after.bodies[part.index], np.zeros((RAYS + MOST_RAYS, 4))
        if part.structure:
            points, velocities = frame.state.positions[part.rows], frame.state.velocities[part.rows]
        else:
            points = frame.before.bodies[part.index].points[part.shape.source]
            velocities = (body.points[part.shape.source] - points) / world.duration
        if (shadow := body.effect(WindShadow)) and (wind := world.effect(Wind)):
            rays = _rays(wind.velocity, shadow.diffusion)
            settings[SHADOW, :3] = shadow.distance, len(rays), shadow.on_itself
            settings[RAYS : RAYS + len(rays), :3] = rays
        if push := body.effect(AirPush):
            settings[PUSH, :2] = push.distance, push.vorticity
        self._settings.write(settings)
        self._points.write(points - frame.origin)
        self._velocities.write(velocities)
        self._mesh.refit()
        wp.synchronize_device(self._mesh.device)  # the step runs on another stream


def _rays(wind: Vector, diffusion: float) -> np.ndarray:
    """Upwind, spread evenly over a cone."""
    upwind = np.divide(wind, -(np.linalg.norm(wind) or 1))
    if not diffusion or not upwind.any():
        return upwind[None] if upwind.any() else np.zeros((0, 3))
    one = np.cross(upwind, np.eye(3)[np.abs(upwind).argmin()])
    one /= np.linalg.norm(one)
    k = np.arange(MOST_RAYS)[:, None]
    turn, spread = np.pi * (3 - np.sqrt(5)) * k, diffusion * np.sqrt((k + 0.5) / MOST_RAYS)
    rays = upwind + spread * (one * np.cos(turn) + np.cross(upwind, one) * np.sin(turn))
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


class Wakes:
    def __init__(self, bench: Bench) -> None:
        self._bench, self.rows = bench, point_rows(bench)
        self._makers: dict[int, _Maker] = {}
        self._in_use: list[int] = []

    @property
    def are_in_use(self) -> bool:
        return bool(self._in_use)

    def follow_tears(self) -> None:
        for index, maker in self._makers.items():
            maker.follow_tears(self._bench.layout.part_of(index))

    def prepare(self, inputs: Inputs) -> list[int]:
        """Returns the bodies that have one."""
        if self._in_use:
            self.rows.write(0)
        self._in_use, is_windy = [], inputs.world.effect(Wind) is not None
        for part in self._bench.layout.parts:
            body = inputs.bodies[part.index]
            pushes, shelters = body.effect(AirPush) is not None, body.effect(WindShadow) is not None
            if len(part.shape.triangles) and (pushes or (is_windy and shelters)):
                if part.index not in self._makers:
                    self._makers[part.index] = _Maker(self._bench, part, self.rows)
                self._in_use.append(part.index)
        return self._in_use

    def load(self, frame: Frame) -> None:
        if self._in_use:
            self.rows.write(0)
        for index in self._in_use:
            self._makers[index].load(frame)

    def record(self, do: Recorder, span: tuple[int, int]) -> None:
        for index in self._in_use:
            do.each(ADD_WAKE, self._makers[index].arguments, *span)
