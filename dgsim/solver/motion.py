"""The shared point arrays on the device: loading a frame into them, and reading its end back."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
import warp as wp

from dgsim.gpu import points
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.solver.guide_inputs import follows_input
from dgsim.solver.inputs import Body, World
from dgsim.solver.layout import Layout
from dgsim.solver.spin import find_spin
from dgsim.solver.surfaces import HOLD, surface_rows

_RECOVERY = 1.0  # 1/s, at which fatigue wears off
_WIDEST_ARC = 0.15  # radians in one interval, over which contact takes paths to be straight
_PIN_FREQUENCY = 30.0  # rad/s, at a strength of one half


def origin_near(positions: np.ndarray) -> np.ndarray:
    """In whole quarters of a metre, so that cloth at rest keeps its rounding from frame to frame."""
    return np.round(4 * positions[:: len(positions) // 64 + 1].mean(0)) / 4


def no_traces(layout: Layout) -> np.ndarray:
    """As `State.traces`, all 0."""
    return np.zeros((layout.count + 1, 5), np.float32)


def _first_three(rows: np.ndarray) -> np.ndarray:
    """[n, 3] of [n, 4] floats. Each is copied as one item, which is several times quicker."""
    return np.ndarray(len(rows), "V12", rows, strides=(16,)).copy().view(np.float32).reshape(-1, 3)


class Motion:
    def __init__(self, layout: Layout, device: torch.device) -> None:
        self._layout = layout
        names = ("x", "s", "base", "offset", "travel", "anchor", "traits", "grip", "tack")
        self._host = {name: np.zeros((layout.count + 1, 4), np.float32) for name in names}
        self._rows = {name: Buffer.of(rows, device, wp.vec4) for name, rows in self._host.items()}
        self._world = Buffer.zeros((points.SPINS + 2 * len(layout.parts), 4), np.float32, device, wp.vec4)
        self._clock = Buffer.zeros((points.CLOCK_SIZE,), np.int32, device)
        self._rate = Buffer.zeros((1,), np.float32, device)
        self._remaining = Buffer.zeros((1,), np.float32, device)
        self.marks = Buffer.zeros((layout.count + 1, 4), np.int32, device, wp.vec4i)
        self._traces = {
            "ballast": Buffer.zeros((layout.count + 1,), np.float32, device),
            "fatigue": Buffer.zeros((layout.count + 1, 4), np.float32, device, wp.vec4),
        }
        self.points = bundle(
            points.Points,
            **self._traces,
            **self._rows,
            world=self._world,
            rate=self._rate,
            remaining=self._remaining,
            marks=self.marks,
            clock=self._clock,
        )
        self.has_soft_pins = False

    def condition(self, place: int) -> wp.array:
        return self._clock.array[place : place + 1]

    def set_bodies(self, bodies: Sequence[Body], strengths: np.ndarray, air_density: float) -> None:
        layout, host, cloth = self._layout, self._host, slice(self._layout.cloth_count)
        self._is_free, self._masses = strengths < 1, layout.masses(bodies)
        for part, _ in layout.cloths:
            self._is_free[part.rows][part.used :] = False
        # A point that is no longer led must not keep its last path.
        host["travel"][:] = host["anchor"][:] = 0
        self._drags = air_density * layout.cloth_values(bodies, "drag") / layout.areal_densities(bodies)
        self.add_masses([])
        soft = np.where(strengths < 1, strengths, 0)
        host["anchor"][cloth, 3] = _PIN_FREQUENCY * soft / (1 - soft)
        self.has_soft_pins = bool(soft.any())
        follows = layout.values(bodies, follows_input)[cloth] | (strengths > 0)
        self._led = np.append(np.flatnonzero(follows), np.arange(layout.cloth_count, layout.count))
        self._held = host["base"][self._led, 3] == 0

    def add_masses(self, added: Sequence[np.ndarray]) -> None:
        """In place of any that were added before."""
        masses = sum(added, self._masses)
        self._host["base"][: len(masses), 3] = self._is_free / masses
        self._host["travel"][: len(masses), 3] = self._drags * (self._masses / masses)

    def set_surfaces(self, bodies: Sequence[Body]) -> None:
        for name, rows in surface_rows(self._layout, bodies).items():
            self._rows[name].write(rows)

    def follow_tears(self) -> None:
        """The bodies must then be set again, but not the surfaces."""
        for name in ("traits", "grip", "tack"):
            self._layout.hand_down(self._rows[name])

    def inputs(self, bodies: Sequence[Body]) -> np.ndarray:
        """Where the inputs put the points that follow them."""
        led, found = self._led, []
        for part in self._layout.parts:
            own = led[slice(*np.searchsorted(led, [part.rows.start, part.rows.stop]))]
            found.append(bodies[part.index].points[part.shape.source[own - part.first]])
        return np.concatenate(found)

    def load(self, positions: np.ndarray, steps: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        """Begin at `positions`, the last substep having moved by `steps`. The rest come from `inputs`."""
        host, led, cloth = self._host, self._led, slice(self._layout.cloth_count)
        self._clock.write(0)
        self.origin = origin_near(positions)
        solved = np.searchsorted(led, len(positions))
        start = np.concatenate([positions.take(led[:solved], axis=0), before[solved:]])
        for axis in range(3):  # numpy is several times slower over rows of three
            np.subtract(positions[:, axis], self.origin[axis], out=host["base"][cloth, axis])
            host["s"][cloth, axis] = steps[:, axis]
        host["base"][len(positions) : -1, :3] = start[solved:] - self.origin
        host["anchor"][led, :3] = before - start
        host["travel"][led, :3] = after - np.where(self._held[:, None], start, before)
        bounds = np.searchsorted(led, [[part.rows.start, part.rows.stop] for part in self._layout.parts])
        self._spins = np.concatenate([find_spin(before[a:b], after[a:b]) for a, b in bounds])
        self._spins[1::2, :3] -= self.origin
        # The first substep begins by adding s.
        np.negative(host["s"], out=host["offset"])
        np.subtract(host["base"], host["s"], out=host["x"])
        for name in ("x", "s", "base", "offset", "travel", "anchor"):
            self._rows[name].write(host[name])

    def load_traces(self, traces: np.ndarray | None, duration: float) -> None:
        self._traces["ballast"].write(0 if traces is None else traces[:, 0])
        if traces is None or not traces[:, 4].max() > 0:
            self._traces["fatigue"].write(0)
            return
        fatigue = traces[:, 1:].copy()
        fatigue[:, 3] -= _RECOVERY * duration
        self._traces["fatigue"].write(fatigue * (fatigue[:, 3:] > 0))

    def traces(self) -> np.ndarray | None:
        ballast, fatigue = (buffer.read() for buffer in self._traces.values())
        if fatigue.any():
            return np.column_stack([ballast, fatigue])
        if not ballast.any():
            return None
        traces = no_traces(self._layout)
        traces[:, 0] = ballast
        return traces

    def set_world(self, world: World, substeps: int, interval: int) -> None:
        dt, rows = world.duration / substeps, np.concatenate([np.zeros((points.SPINS, 4)), self._spins])
        rows[points.FALL] = (*np.multiply(world.gravity, dt**2), dt)
        if ground := world.ground:
            rows[points.PLANE] = (*ground.normal, np.dot(ground.normal, ground.origin - self.origin))
            rows[points.GROUND] = 1, ground.friction, ground.bounce, HOLD * ground.stickiness
        self._world.write(rows)
        self._rate.write(1 / dt)
        self._remaining.write(1 - 1 / substeps)
        clock = np.zeros(points.CLOCK_SIZE, np.int32)
        clock[[points.RUNNING, points.OPENS, points.SUBSTEPS]] = 1, 1, substeps
        clock[[points.SHORTEST, points.HORIZON]] = interval, 2 * interval
        clock[points.LONGEST] = max(substeps / max(self._spins[::2, 3].max() / _WIDEST_ARC, 1), 1)
        self._clock.write(clock)

    def result(self, positions: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the cloth that began at `positions` is now, and its last displacement."""
        last, moves = (self._rows[name].read(slice(len(positions))) for name in ("s", "offset"))
        moves += last
        positions, steps = positions + _first_three(moves), _first_three(last)
        is_pin = self._held & (self._led < len(positions))
        positions[self._led[is_pin]] = after[is_pin]
        self._layout.shadow(positions, steps)
        return positions, steps
