"""The two halves of the gas's step, between which the bodies take theirs."""

from __future__ import annotations

import functools

import attrs
import numpy as np
import torch
import warp as wp

from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Program, Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.gpu.pyro import advection, burning, cells, exchange, flow
from dgsim.solver.pyro.far_field import drift
from dgsim.solver.pyro.inputs import Grid, Pyro
from dgsim.solver.pyro.lattice import Lattice, Shared
from dgsim.solver.pyro.projection import Projection
from dgsim.solver.pyro.state import PER_TILE, Contents, Smoke
from dgsim.solver.pyro.tiling import fine_tiles

_TILES_PER_WORKER = 8


@attrs.frozen
class Sizes:
    """All that the recorded passes depend on."""

    grid: Grid
    tiles: int  # there is room for so many, and for so many sources
    sources: int
    points: int
    triangles: int
    samples: int
    emits: bool


@attrs.frozen(eq=False)
class Presence:
    """The bodies as a step begins. The arrays are those of `Walls` and of `Exchange`, by their names."""

    surfaces: dict[str, np.ndarray]
    samples: dict[str, np.ndarray]


class Gas:
    """`backwards` is as in `Program`."""

    def __init__(self, sizes: Sizes, device: torch.device, threads: int, backwards: bool = False) -> None:
        self.sizes, grid, workers = sizes, sizes.grid, min(threads, sizes.tiles // _TILES_PER_WORKER + 1)

        def rows(count: int) -> Buffer:
            return Buffer.zeros((max(count, 1), 4), np.float32, device, wp.vec4)

        of_samples = "places", "velocities", "normals", "releases", "colours", "impulses", "heats"
        self._shared = shared = Shared(
            grid=grid,
            device=device,
            workers=workers,
            values=Buffer.zeros((cells.VALUES_SIZE,), np.float32, device),
            sources=rows(sizes.sources * burning.SOURCE_ROWS),
            surfaces={name: rows(sizes.points) for name in ("places", "earlier", "velocities")}
            | {"triangles": Buffer.zeros((max(sizes.triangles, 1), 4), np.int32, device, wp.vec4i)},
            samples={name: rows(sizes.samples) for name in of_samples},
            triangle_count=sizes.triangles,
            sample_count=sizes.samples,
            emits=sizes.emits,
        )
        self._base = base = Lattice(shared, sizes.tiles)
        self._lattices = [base]
        if grid.upres > 1:
            self._lattices.append(Lattice(shared, sizes.tiles * grid.upres**3, grid.upres))
        self._projection = Projection(base)
        self._flow, self._ahead, self._next, self._centred, self._curls = (base.rows() for _ in range(5))
        burdens = 6 * (sizes.tiles + 1) * PER_TILE if sizes.triangles or sizes.samples else 1
        self._burdens = new_tally(burdens, workers, device, width=1)
        common = {"cells": base.cells, "flow": self._flow, "gas": base.gas}
        common |= {"burdens": self._burdens, "carried": base.rows()}
        self._exchange = bundle(exchange.Exchange, **common, **shared.samples)
        self._drift = rows(int(np.prod(grid.tile_counts() + 1)) * grid.is_sparse)
        self._arguments = bundle(
            flow.Flow,
            **common,
            **{name: getattr(self._projection, name) for name in ("links", "residuals", "pressures")},
            centred=self._centred,
            curls=self._curls,
            ease=base.rows(),
            drift=self._drift,
        )
        program = functools.partial(Program, device=device, workers=workers, backwards=backwards)
        self._stirring, self._carrying = program(self._record_stirring), program(self._record_carrying)

    def stir(
        self,
        last: Smoke,
        pyro: Pyro,
        tiles: np.ndarray,
        wind: np.ndarray,
        values: np.ndarray,
        sources: np.ndarray,
        presence: Presence,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to the pressure. Gives each sample's impulse and the gas at it, as in `Exchange`."""
        shared, base, outside = self._shared, self._base, np.append(wind, 0)
        base.load(tiles, last.base, len(sources))
        for fine in self._lattices[1:]:
            fine.load(fine_tiles(shared.grid, tiles), last.fine, len(sources))
        base.fill(self._flow, last.base.tiles, last.base.flow, outside)
        for buffer in (self._ahead, self._centred):
            buffer.write(outside, 0)
        self._projection.load(pyro.iterations)
        shared.values.write(values)
        _write({"rows": shared.sources}, {"rows": sources.reshape(-1, 4)})
        _write(shared.surfaces, presence.surfaces)
        _write(shared.samples, presence.samples)
        self._stirring.run()
        if shared.grid.is_sparse:
            found = drift(shared.grid, tiles, self.projected(), wind)
            self._drift.write(found.reshape(-1, 3), np.s_[:, :3])
        impulses, heats = (
            shared.samples[name].read(slice(self.sizes.samples)) for name in ("impulses", "heats")
        )
        return impulses[:, :3], heats

    def projected(self) -> np.ndarray:
        """As `Contents.flow`, between the two halves."""
        return self._base.read(self._flow)

    def carry(self, places: np.ndarray, elapsed: float) -> Smoke:
        """The rest of the step. `places` are those of `Walls` at its end."""
        _write(self._shared.surfaces, {"places": places})
        self._carrying.run()
        base, *fine = (lattice.contents() for lattice in self._lattices)
        base, left = attrs.evolve(base, flow=self._base.read(self._next)), self._projection.share_left()
        return Smoke(self.sizes.grid, base, fine[0] if fine else Contents(), elapsed, left)

    def _record_stirring(self, do: Recorder) -> None:
        base, arguments, samples = self._base, self._arguments, self.sizes.samples
        with do.stage("gas: walls"):
            base.record_walls(do, burdens=self._burdens, weighs=1)
            for fine in self._lattices[1:]:
                fine.record_walls(do)
        with do.stage("gas: forces"):
            for lattice in self._lattices:
                lattice.record_burning(do, self._flow if lattice is base else None)
            for work in (flow.CENTRE_FLOW, flow.FIND_CURL, flow.FIND_FORCE):
                base.each(do, work, arguments)
            do.each(exchange.LEND_MASS, self._exchange, samples)
            base.each(do, flow.LOAD_FACES, arguments)
        with do.stage("gas: pressure"):
            base.each(do, flow.POSE_PRESSURE, arguments)
            self._projection.record(do)
            base.each(do, flow.APPLY_PRESSURE, arguments)
            do.each(exchange.TAKE_BACK, self._exchange, samples)

    def _record_carrying(self, do: Recorder) -> None:
        base = self._base
        flows = {"old": self._flow, "ahead": self._ahead, "ended": self._next}
        own = bundle(advection.Advection, cells=base.cells, paths=base.paths, **flows)
        with do.stage("gas: advection"):
            base.each(do, flow.CENTRE_FLOW, self._arguments)
            if self.sizes.grid.is_sparse:
                base.each(do, flow.ADD_DRIFT, self._arguments)
            for lattice in self._lattices:
                lattice.record_carrying(do, base=base.cells, centred=self._centred, curls=self._curls)
            base.each(do, advection.CARRY_FLOW, own)
            base.each(do, advection.CORRECT_FLOW, own)
        with do.stage("gas: walls"):
            for lattice in self._lattices:
                lattice.record_refilling(do)


def _write(buffers: dict[str, Buffer], arrays: dict[str, np.ndarray]) -> None:
    for name, values in arrays.items():
        buffers[name].write(values, (slice(len(values)), slice(values.shape[1])))
