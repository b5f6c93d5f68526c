"""One solved body in the gas, for one step: what it brings there, and what it takes away."""

from __future__ import annotations

import math

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.gpu.pyro.walls import HEAVIEST
from dgsim.solver.air_inputs import Aerodynamics, steady_acceleration
from dgsim.solver.inputs import Body, Material, World
from dgsim.solver.layout import Part
from dgsim.solver.pyro.heat import softened
from dgsim.solver.pyro.inputs import Buffet, Coupling, Emission, Pyro, Scorching
from dgsim.solver.pyro.sampling import Samples
from dgsim.solver.pyro.tables import in_cells
from dgsim.solver.rod_inputs import Rod
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.state import PER_POINT, Memory, State
from dgsim.solver.wear import SCORCH

# What all else but the gas added to the velocity in the last step. The gas counts on the same again: cloth
# that is held taut would otherwise give way in its eyes, and let it through.
_DRIFT = f"{PER_POINT}drift vectors"
_DRIFT_KEPT = 0.95
# Cells of air whose inertia even the lightest cloth has, without their weight. With less, a gust between two
# steps of the gas would whip it.
_LEAST_INERTIA = 2.0


def is_guest(body: Body) -> bool:
    is_wanted = any(map(body.effect, (Coupling, Scorching, Emission)))
    return is_wanted and isinstance(body.material, Material | Solid | Rod)


class Guest:
    """`body` is as the step ends. `is_pinned` marks its hard pins."""

    def __init__(
        self,
        pyro: Pyro,
        dt: float,
        part: Part,
        samples: Samples,
        body: Body,
        state: State,
        is_pinned: np.ndarray,
    ) -> None:
        self.part, self._samples, self._body, self._pyro, self._dt = part, samples, body, pyro, dt
        self._coupling = body.effect(Coupling) if pyro.air_density > 0 else None
        is_surface = not isinstance(body.material, Rod) and len(part.shape.triangles) > 0
        self.is_wall = bool(self._coupling) and is_surface
        self.is_pinned, masses = is_pinned, part.masses(body)
        least = _LEAST_INERTIA * pyro.air_density * pyro.grid.cell * samples.around * self.is_wall
        self._masses = np.maximum(masses, least)
        self._added = self._masses - masses
        self.points, self._velocities = state.positions[part.rows], state.velocities[part.rows]
        self._scorch = state.memory.get((part.index, SCORCH), np.zeros(len(self.points), np.float32))
        self.expected = self._velocities + _DRIFT_KEPT * state.memory.get((part.index, _DRIFT), np.zeros(3))
        goals = body.points[part.shape.source[is_pinned]]
        self.expected[is_pinned] = (goals - self.points[is_pinned]) / dt
        self._cell_mass = pyro.air_density * pyro.grid.cell**3

    @property
    def count(self) -> int:
        return len(self._samples.areas)

    def rows(self) -> dict[str, np.ndarray]:
        """As in `Exchange`."""
        samples, grid = self._samples, self._pyro.grid
        names = "places", "velocities", "normals", "releases", "colours"
        rows = {name: np.zeros((self.count, 4), np.float32) for name in names}
        rows["places"][:, :3] = samples.weights @ in_cells(grid, self.points)
        if coupling := self._coupling:
            rows["velocities"][:, :3] = samples.weights @ self.expected
            masses = np.minimum(samples.shares_of(self._masses) / self._cell_mass, HEAVIEST)
            if self.is_wall:
                drags = coupling.drag * self._dt * samples.areas / grid.cell**3
                rows["places"][:, 3], rows["velocities"][:, 3] = (
                    masses,
                    drags * masses / (drags + masses + 1e-30),
                )
                rows["normals"][:, :3] = self._normals()[samples.elements]
            else:
                rows["velocities"][:, 3] = masses * -math.expm1(-coupling.influence * self._dt)
        if emission := self._body.effect(Emission):
            rates = emission.smoke / grid.cell, emission.fuel / grid.cell, emission.tinting
            rows["releases"][:, :3] = np.outer(samples.areas * (self._dt / grid.cell**2), rates)
            rows["releases"][:, 1] *= np.maximum(1 - samples.weights @ self._scorch, 0)
            rows["colours"][:, :3] = emission.colour
        return rows

    def affected(self, world: World, impulses: np.ndarray, heats: np.ndarray) -> Body:
        """With what the gas does to it, given the samples' rows of `Exchange`."""
        body, samples = self._body, self._samples
        if scorching := body.effect(Scorching):
            heat = samples.means_of(np.maximum(heats[:, 1] - scorching.threshold, 0) + heats[:, 3])
            self._scorch = np.minimum(self._scorch + scorching.rate * self._dt * heat, 1).astype(np.float32)
            if scorching.softening and self._scorch.any():
                body = softened(body, scorching.softening * self._scorch[self.part.shape.of_input])
        if not self._coupling:
            return body
        self._impulses = samples.weights.T @ impulses.astype(float) * self._cell_mass
        effects = (self._in_still_air(own) if isinstance(own, Aerodynamics) else own for own in body.effects)
        newtons = self._impulses / self._dt - np.outer(self._added, steady_acceleration(body, world))
        return attrs.evolve(body, effects=(*effects, Buffet(newtons, self._added)))

    def remembered(self, ended: State) -> Memory:
        index = self.part.index
        memory = {(index, SCORCH): self._scorch} if self._body.effect(Scorching) else {}
        if self.is_wall:
            drift = (
                ended.velocities[self.part.rows] - self._velocities - self._impulses / self._masses[:, None]
            )
            memory[index, _DRIFT] = (drift * ~self.is_pinned[:, None]).astype(np.float32)
        return memory

    def _normals(self) -> np.ndarray:
        a, b, c = self.points[self.part.shape.triangles.T]
        normals = np.cross(b - a, c - a)
        return normals / np.sqrt(np.einsum("tc,tc->t", normals, normals) + 1e-40)[:, None]

    def _in_still_air(self, air: Aerodynamics) -> Aerodynamics:
        """Within the box, the gas takes the place of drag and lift."""
        places = in_cells(self._pyro.grid, self.points[self.part.shape.of_input])
        is_outside = ((places < 0) | (places > self._pyro.grid.shape)).any(1)
        drag, lift = (frozen_array(own * is_outside, float) for own in (air.drag, air.lift))
        return attrs.evolve(air, drag=drag, lift=lift)
