"""New grains: when in a step each is born, where, and how fast. It loads no torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.solver.grains.inputs import MOST_GRAINS, Burst, Emitter, Grains
from dgsim.solver.grains.swarm import Swarm
from dgsim.solver.inputs import Body
from dgsim.solver.state import Memory

_ROUNDING = 1e-9  # of a grain, so that 24 frames of a rate of 100 make 100


def emitted(
    swarm: Swarm, before: Body, after: Body, duration: float, memory: Memory, index: int
) -> tuple[Swarm, Memory]:
    """With the grains that are born in this step, and the fraction of one that each emitter still owes."""
    grains, owing = after.material, {}
    assert isinstance(grains, Grains)
    earlier = {effect.key: effect for effect in before.effects if isinstance(effect, Emitter)}
    for emitter in (effect for effect in after.effects if isinstance(effect, Emitter)):
        random = np.random.default_rng([emitter.seed, emitter.key, int(swarm.made[0])])
        if emitter.burst:
            swarm = _with_burst(swarm, after, emitter, emitter.burst, random, duration)
            continue
        name = index, f"emitter {emitter.key} owes"
        owed = float(memory[name][0]) if name in memory else 0.0
        due, rest = divmod(owed + emitter.rate * duration + _ROUNDING, 1)
        owing[name] = np.array([rest - _ROUNDING])
        if count := _room_for(due, swarm, grains, emitter, after.name):
            shares = ((np.arange(count) + 1 - owed) / (emitter.rate * duration)).clip(0, 1)
            births = _Births(earlier.get(emitter.key, emitter), emitter, shares, random)
            swarm = swarm.with_new(*births.motion(grains.radius), -shares * duration)
    return swarm, owing


def _with_burst(
    swarm: Swarm, body: Body, emitter: Emitter, burst: Burst, random: np.random.Generator, duration: float
) -> Swarm:
    """As if the emitter stood at each place in turn, through the step."""
    grains = body.material
    assert isinstance(grains, Grains)
    if burst.places is None:
        return swarm
    if not (count := _room_for(burst.count * len(burst.places), swarm, grains, emitter, body.name)):
        return swarm
    shares = np.arange(count) / count
    positions, velocities = _Births(emitter, emitter, shares, random).motion(grains.radius)
    moves = np.resize(burst.places - emitter.placement[3], (count, 3))
    return swarm.with_new(positions + moves, velocities, -shares * duration)


def _room_for(due: float, swarm: Swarm, grains: Grains, emitter: Emitter, name: str) -> int:
    count = due if grains.most is None else min(due, max(grains.most - len(swarm), 0))
    if not len(swarm) + count <= MOST_GRAINS:
        amount = "burstCount" if emitter.burst else "rate"
        raise SimulationError(
            f"{name} would have over {MOST_GRAINS:,} particles; lower {emitter.name}.{amount}, or give "
            f"{name} a maxCount or a lifespan."
        )
    return int(count)


@attrs.frozen
class _Births:
    before: Emitter
    emitter: Emitter
    shares: np.ndarray  # [n] of the step
    random: np.random.Generator

    def motion(self, radius: float) -> tuple[np.ndarray, np.ndarray]:
        """[n, 3] positions and velocities."""
        emitter = self.emitter
        extra = emitter.speed_range * self._even(-0.5, 0.5)
        if emitter.kind == "volume":
            places = self._placed(self._in_volume())
            velocities = _unit(places - self._placed(np.zeros_like(places))) * emitter.speed
            velocities += np.multiply(emitter.direction, emitter.directed_speed)
            return places, velocities + _unit(velocities) * extra
        if emitter.kind == "surface":
            places, ways = self._on_surface()
            places += ways * radius
        else:
            places = self._placed(np.zeros((len(self.shares), 3)))
            ways = self._ways((0, 1, 0), np.pi) if emitter.kind == "omni" else self._ways(*self._cone)
        return places + ways * self._even(*emitter.distances), ways * (emitter.speed + extra)

    @property
    def _cone(self) -> tuple[tuple[float, float, float], float]:
        return self.emitter.direction, self.emitter.spread

    def _even(self, low: float, high: float, columns: int = 1) -> np.ndarray:
        return low + (high - low) * self.random.random((len(self.shares), columns))

    def _then(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """A moving emitter leaves an even trail."""
        return before + self.shares[:, None] * (after - before)

    def _placed(self, local: np.ndarray) -> np.ndarray:
        # Not a matrix product, which may round differently with the number of threads.
        ends = (own.placement for own in (self.before, self.emitter))
        return self._then(*(np.einsum("ni,ij->nj", local, end[:3]) + end[3] for end in ends))

    def _ways(self, axis: tuple[float, float, float], spread: float) -> np.ndarray:
        """Unit vectors, evenly over a cone."""
        first = _unit(np.cross(axis, np.eye(3)[np.abs(axis).argmin()]))
        along, turn = self._even(np.cos(spread), 1), self._even(0, 2 * np.pi)
        across = np.cos(turn) * first + np.sin(turn) * np.cross(axis, first)
        return along * axis + np.sqrt(np.maximum(1 - along**2, 0)) * across

    def _in_volume(self) -> np.ndarray:
        if self.emitter.shape == "cube":
            return self._even(-1, 1, 3)
        if self.emitter.shape == "sphere":
            return self._ways((0, 1, 0), np.pi) * np.cbrt(self._even(0, 1))
        out, turn = np.sqrt(self._even(0, 1)), self._even(0, 2 * np.pi)
        return np.hstack([out * np.cos(turn), self._even(-1, 1), out * np.sin(turn)])

    def _on_surface(self) -> tuple[np.ndarray, np.ndarray]:
        """Places, evenly by area, and the normals there."""
        corners, earlier = self.emitter.corners, self.before.corners
        assert corners is not None
        earlier = corners if earlier is None or earlier.shape != corners.shape else earlier
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1).cumsum()
        chosen = np.searchsorted(areas, self._even(0, areas[-1])[:, 0]).clip(max=len(areas) - 1)
        weights = np.diff(np.sort(self._even(0, 1, 2)), prepend=0, append=1)
        ends = (np.einsum("nk,nkj->nj", weights, own[chosen]) for own in (earlier, corners))
        return self._then(*ends), _unit(normals[chosen])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
