"""The state of one particle system. It loads no torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.particles import particle_mesh
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.state import Memory

_GOLDEN = (5**0.5 - 1) / 2
_SAME_TIME = 1e-9  # s


@attrs.frozen(eq=False)
class Swarm:
    """The grains are in the order of their ids."""

    positions: np.ndarray  # [n, 3] float64
    velocities: np.ndarray  # [n, 3] float32
    ids: np.ndarray  # [n] int64
    ages: np.ndarray  # [n] s. Within a step, it is below 0 for a grain that is yet to be born.
    made: np.ndarray  # [1] how many it has ever had
    radius: np.ndarray  # [1] m

    @classmethod
    def first(cls, grains: Grains) -> Swarm:
        positions = grains.first_positions[: grains.most]
        count = len(positions)
        velocities = grains.first_velocities[:count].astype(np.float32)
        made, radius = np.array([count]), np.array([grains.radius])
        return cls(positions, velocities, np.arange(count), np.zeros(count), made, radius)

    @classmethod
    def recalled(cls, memory: Memory, index: int, start: Grains) -> Swarm:
        if (index, "grain ids") not in memory:
            return cls.first(start)
        return cls(*(memory[index, f"grain {field.name}"] for field in attrs.fields(cls)))

    def remembered(self, index: int) -> Memory:
        return {(index, f"grain {name}"): values for name, values in attrs.asdict(self).items()}

    def __len__(self) -> int:
        return len(self.ids)

    def with_new(self, positions: np.ndarray, velocities: np.ndarray, ages: np.ndarray) -> Swarm:
        return Swarm(
            np.concatenate([self.positions, positions]),
            np.concatenate([self.velocities, velocities], dtype=np.float32),
            np.append(self.ids, self.made + np.arange(len(ages))),
            np.append(self.ages, ages),
            self.made + len(ages),
            self.radius,
        )

    def alive(self, grains: Grains) -> np.ndarray:
        """[n] marks those whose time is not up. An id alone gives a grain its place in the range."""
        lifespans = grains.lifespan + grains.lifespan_range * ((self.ids + 1) * _GOLDEN % 1 - 0.5)
        return self.ages < lifespans - _SAME_TIME

    def only(self, kept: np.ndarray) -> Swarm:
        if kept.all():
            return self
        rows = self.positions[kept], self.velocities[kept], self.ids[kept], self.ages[kept]
        return Swarm(*rows, self.made, self.radius)

    def towards(self, later: Swarm, share: float, duration: float) -> Swarm:
        """Between two frames, it has the grains of the earlier. One that dies keeps its velocity."""
        _, own, other = np.intersect1d(self.ids, later.ids, assume_unique=True, return_indices=True)
        ends, velocities = self.positions + self.velocities * duration, self.velocities.copy()
        ends[own] = later.positions[other]
        velocities[own] += share * (later.velocities[other] - velocities[own])
        positions = self.positions + share * (ends - self.positions)
        radius = self.radius + share * (later.radius - self.radius)
        return Swarm(positions, velocities, self.ids, self.ages + share * duration, self.made, radius)

    def mesh(self, space_scale: float) -> Mesh:
        """In the scene's units."""
        positions, velocities = self.positions / space_scale, self.velocities / space_scale
        return particle_mesh(positions, self.ids, 2 * self.radius[0] / space_scale, velocities, self.ages)
