"""One step of the gas and the bodies together."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.base.profile import stage
from dgsim.gpu.device import hardware
from dgsim.solver.air_inputs import STILL, Wind
from dgsim.solver.inputs import Body, Inputs, World
from dgsim.solver.layout import Part
from dgsim.solver.pyro import obstacles, tables
from dgsim.solver.pyro.gas import Gas, Presence, Sizes
from dgsim.solver.pyro.guests import Guest, is_guest
from dgsim.solver.pyro.inputs import Permeable, Pyro
from dgsim.solver.pyro.sampling import samples_on
from dgsim.solver.pyro.state import Smoke
from dgsim.solver.pyro.tiling import awake_tiles
from dgsim.solver.rigid_inputs import Rigid
from dgsim.solver.state import State

if TYPE_CHECKING:
    from dgsim.solver.simulator import Simulator

_GROWTH = 1.25  # of the room for tiles, each time that it runs out
_NO_ROWS = np.zeros((0, 4), np.float32)


@attrs.frozen(eq=False)
class _Wall:
    triangles: np.ndarray  # as in `Walls`
    points: np.ndarray  # as the step begins
    velocities: np.ndarray
    is_held: np.ndarray


class Stepper:
    """`step` is a pure function of its arguments. `backwards` is as in `Program`."""

    def __init__(self, backwards: bool = False) -> None:
        self.gas: Gas | None = None
        self._backwards, self._hardware = backwards, hardware()
        self._kept: dict[tuple[str, int], tuple[object, Any]] = {}

    @stage("gas: host work")
    def step(
        self,
        smoke: Smoke | None,
        state: State,
        starts: Sequence[Body],
        before: Inputs,
        after: Inputs,
        simulator: Simulator | None,
    ) -> tuple[Smoke, State]:
        """`starts` are the bodies as they began. `simulator` is None while none of them is solved."""
        world, pyro = after.world, after.world.effect(Pyro)
        assert pyro
        grid, dt = pyro.grid, world.duration * pyro.pace
        smoke = smoke if smoke and smoke.grid == grid else Smoke(grid)
        guests = self._guests(pyro, dt, state, after, simulator) if simulator else []
        colliders = [k for k, own in enumerate(after.bodies) if not (own.material or own.effect(Permeable))]
        held = [self._collider(index, starts[index], before, after, dt) for index in colliders]
        rigid = _rigid_parts(after, simulator) if simulator else []
        held += [self._rigid_wall(part, state) for part in rigid]
        walls = [*held, *(self._own_wall(guest) for guest in guests if guest.is_wall)]
        rows = [guest.rows() for guest in guests]
        samples = {name: np.concatenate([own[name] for own in rows]) for name in (rows[0] if rows else ())}
        presence, wind = Presence(_surfaces(pyro, walls), samples), _wind(pyro, world)
        boxes = [tables.box_of(grid, source) for source in pyro.sources]
        for wall in (own for own in held if grid.is_sparse and own.velocities.any()):
            boxes.append(tables.in_cells(grid, np.array([wall.points.min(0), wall.points.max(0)])))
        tiles = awake_tiles(pyro, smoke.base, wind, dt, samples.get("places", _NO_ROWS)[:, :3], boxes)
        gas = self._gas_for(pyro, len(tiles), presence)
        values = tables.values_of(pyro, world.gravity, dt, smoke.elapsed)
        given = gas.stir(smoke, pyro, tiles, wind, values, tables.source_rows(pyro, dt), presence)
        if simulator:
            state = _stepped(simulator, state, before, after, guests, given)
        ends = [after.bodies[index].points for index in colliders]
        ends += [state.positions[part.rows] for part in rigid]
        ends += [state.positions[guest.part.rows] for guest in guests if guest.is_wall]
        smoke = gas.carry(tables.in_cells(grid, np.concatenate([_NO_ROWS[:, :3], *ends])), smoke.elapsed + dt)
        if not all(np.isfinite(values).all() for values in smoke.arrays):
            raise SimulationError(f"{pyro.name} blew up. Look for an extreme value on it or on its sources.")
        return smoke, state

    def _guests(
        self, pyro: Pyro, dt: float, state: State, after: Inputs, simulator: Simulator
    ) -> list[Guest]:
        if not any(map(is_guest, after.bodies)):
            return []
        simulator.follow_tears(state)
        layout, found = simulator.layout, []
        is_pinned = layout.pin_strengths(after.bodies) >= 1
        for part in layout.parts:
            if is_guest(body := after.bodies[part.index]):
                name, cell = f"samples at {pyro.grid.cell}", pyro.grid.cell
                samples = self._made((name, part.index), part.shape, samples_on, part, cell, body.name)
                found.append(Guest(pyro, dt, part, samples, body, state, is_pinned[part.rows]))
        return found

    def _collider(self, index: int, start: Body, before: Inputs, after: Inputs, dt: float) -> _Wall:
        body, points = after.bodies[index], before.bodies[index].points
        triangles = self._made(("walls", index), start, obstacles.collider_walls, start)
        return _Wall(triangles, points, (body.points - points) / dt, np.ones(len(points), bool))

    def _own_wall(self, guest: Guest) -> _Wall:
        """The air inside closed cloth is gas like any other."""
        part = guest.part
        triangles = obstacles.without_insides(part.shape.triangles) if part.sheet else self._filled(part)
        return _Wall(triangles, guest.points, guest.expected, guest.is_pinned)

    def _rigid_wall(self, part: Part, state: State) -> _Wall:
        points = state.positions[part.rows]
        return _Wall(self._filled(part), points, state.velocities[part.rows], np.ones(len(points), bool))

    def _filled(self, part: Part) -> np.ndarray:
        shape = part.shape
        return self._made(("walls", part.index), shape, obstacles.with_insides, shape.points, shape.triangles)

    def _made(self, name: tuple[str, int], key: object, make: Callable[..., Any], *arguments: Any) -> Any:
        """It is kept for as long as the key is the very same object."""
        if name not in self._kept or self._kept[name][0] is not key:
            self._kept[name] = key, make(*arguments)
        return self._kept[name][1]

    def _gas_for(self, pyro: Pyro, tiles: int, presence: Presence) -> Gas:
        """The room changes no result."""
        grid, surfaces, samples = pyro.grid, presence.surfaces, presence.samples
        room = self.gas.sizes.tiles if self.gas else 0
        if not (room > 0 and tiles <= room <= _GROWTH**3 * max(tiles, 8)):
            room = min(math.ceil(_GROWTH * max(tiles, 8)), math.prod(grid.tile_counts().tolist()))
        sources = max(len(pyro.sources), self.gas.sizes.sources if self.gas else 0)
        counts = sources, len(surfaces["earlier"]), len(surfaces["triangles"])
        releases = samples.get("releases", _NO_ROWS)
        sizes = Sizes(grid, room, *counts, len(releases), bool(releases.any()))
        if not (self.gas and self.gas.sizes == sizes and self._hardware == hardware()):
            self.gas, self._hardware = None, hardware()  # free the old one first
            self.gas = Gas(sizes, *self._hardware, self._backwards)
        return self.gas


def _rigid_parts(after: Inputs, simulator: Simulator) -> list[Part]:
    bodies = ((part, after.bodies[part.index]) for part in simulator.layout.parts)
    return [part for part, body in bodies if isinstance(body.material, Rigid) and not body.effect(Permeable)]


def _stepped(
    simulator: Simulator,
    state: State,
    before: Inputs,
    after: Inputs,
    guests: list[Guest],
    given: tuple[np.ndarray, np.ndarray],
) -> State:
    bodies, first = list(after.bodies), 0
    for guest in guests:
        bodies[guest.part.index] = guest.affected(
            after.world, *(rows[first : first + guest.count] for rows in given)
        )
        first += guest.count
    ended = simulator.step(state, before, attrs.evolve(after, bodies=tuple(bodies)))
    memory = {key: kept for guest in guests for key, kept in guest.remembered(ended).items()}
    return attrs.evolve(ended, memory={**ended.memory, **memory})


def _surfaces(pyro: Pyro, walls: list[_Wall]) -> dict[str, np.ndarray]:
    firsts = np.cumsum([0, *(len(wall.points) for wall in walls)])
    parts = {
        "triangles": [
            np.add(wall.triangles, [at, at, at, 0]) for wall, at in zip(walls, firsts, strict=False)
        ],
        "earlier": [tables.in_cells(pyro.grid, wall.points) for wall in walls],
        "velocities": [np.column_stack([wall.velocities, wall.is_held]) for wall in walls],
    }
    return {name: np.concatenate(own) if own else _NO_ROWS for name, own in parts.items()}


def _wind(pyro: Pyro, world: World) -> np.ndarray:
    """None blows along an axis that has a closed side."""
    wind = world.effect(Wind)
    return np.where(
        np.logical_or(pyro.grid.shut_low, pyro.grid.shut_high), 0, wind.velocity if wind else STILL
    )
