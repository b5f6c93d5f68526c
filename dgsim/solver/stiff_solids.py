"""Solving soft bodies implicitly, by multigrid. docs/architecture.md explains the method."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.geometry.adjacency import islands
from dgsim.gpu import implicit, skin, viscosity
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import FixedTable
from dgsim.gpu.points import Points
from dgsim.solver.coarse_grids import prolongations
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Part
from dgsim.solver.solid_levels import SolidLevels, stiffness_blocks
from dgsim.solver.solid_moduli import Moduli
from dgsim.solver.state import Memory, State
from dgsim.solver.tet_tables import TetTables

# In `State.memory`: the frame's deepest dent in metres, and its mean `Implicit.mismatch`.
SHORTFALLS = "shortfalls"
_KEPT = ("dents", "pushes", "forces", "past", "lags")  # of `Skin`
_STEPS = 2  # of conjugate gradients
_RUN = 32  # points
_LENT = 0.7  # of the most mass that is sure to be stable


class StiffSolids(Feature):
    """It must come just ahead of the ties. It numbers its own points from 0."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._changed = Changes()

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        solids = [
            (part, flesh)
            for part, flesh in self.bench.layout.solved
            if isinstance(flesh, Flesh) and part.index in self.bench.stiff_solids
        ]
        if not solids:
            return None
        with self._changed:
            if self._changed("bodies", [part.index for part, _ in solids]):
                self._build(solids)
        return self._changed.keys["bodies"]

    def _build(self, solids: Sequence[tuple[Part, Flesh]]) -> None:
        device, self._solids = self.bench.device, solids
        self._rows = np.concatenate([np.arange(part.rows.start, part.rows.stop) for part, _ in solids])
        self._count = count = len(self._rows)
        self._bounds = np.cumsum([0, *(len(flesh.bulk) for _, flesh in solids)])
        self._placed = list(zip(self._bounds.tolist(), (flesh for _, flesh in solids), strict=False))

        def rows(size: int) -> Buffer:
            return Buffer.zeros((size, 4), np.float32, device, wp.vec4)

        self._skin = {name: rows(count) for name in (*_KEPT, "traits", "ended", "solved", "led")}
        self._skin_struct = bundle(
            skin.Skin,
            points=self.bench.points,
            rows=Buffer.of(self._rows.astype(np.int32), device),
            **self._skin,
        )
        own = {name: rows(count + 1) for name in ("x", "guess", "loads", "found", "direction", "image")}
        own["turns"] = rows(4 * count + 4)
        still = {"world": rows(1), "ballast": Buffer.zeros((count + 1,), np.float32, device)}
        self._tables = tables = TetTables(
            self._placed, bundle(Points, x=own["x"], s=own["loads"], **still), device
        )
        self._viscous = FixedTable(tables.ids, viscosity.COLUMNS, tables.starts, device)
        self._damping, self._multiplying = (
            bundle(
                viscosity.Resisting,
                table=self._viscous.struct,
                x=own["x"],
                moves=own[moves],
                pulls=own[pulls],
            )
            for moves, pulls in (("guess", "loads"), ("direction", "image"))
        )
        self._turning = bundle(
            viscosity.Turning,
            table=tables.patch_table.struct,
            deformations=tables.patches.stresses,
            turns=own["turns"],
        )

        self._links = links = np.concatenate([first + flesh.links for first, flesh in self._placed])
        self._islands = islands(count, links)
        self._grids = prolongations(
            np.concatenate([part.shape.points for part, _ in solids]),
            links[links[:, 0] < links[:, 1]],
            self._islands,
            np.concatenate([flesh.spacing for _, flesh in solids]),
        )
        order, sizes = np.argsort(self._islands, kind="stable"), np.bincount(self._islands)
        runs = np.flatnonzero((np.arange(count) - (np.cumsum(sizes) - sizes).repeat(sizes)) % _RUN == 0)
        owners = self._islands[order[runs]]
        self._runs, self._island_count = len(runs), len(sizes)
        numbers = {"order": order, "runs": np.append(runs, count), "islands": owners}
        numbers["first_runs"] = np.searchsorted(owners, np.arange(len(sizes) + 1))
        self._mismatch = Buffer.zeros((len(sizes),), np.float32, device)
        self._fields = own | {name: Buffer.of(ids.astype(np.int32), device) for name, ids in numbers.items()}
        self._fields |= {
            "sums": rows(implicit.SUMS * len(runs)),
            "totals": rows(implicit.SUMS * len(sizes)),
            "rigid": rows(2 * len(sizes)),
            "products": Buffer.zeros((len(runs),), np.float32, device),
            "steps": rows(len(sizes)),
            "mismatch": self._mismatch,
        }
        self._levels = SolidLevels(links, *self._grids, device)

    def load(self, frame: Frame) -> None:
        bodies, keys = frame.after.bodies, self._changed.keys
        masses = np.concatenate([part.masses(bodies[part.index]) for part, _ in self._solids])
        free = self.bench.layout.pin_strengths(bodies)[self._rows] < 1
        is_tied = free & np.isin(self._rows, np.concatenate([[-1], *frame.held]))
        free &= ~is_tied
        with self._changed:
            materials = [bodies[part.index].material for part, _ in self._solids]
            if self._changed("materials", self._changed.counts["bodies"], materials):
                self._moduli = [Moduli(part, flesh, bodies[part.index]) for part, flesh in self._solids]
            if self._changed("terms", keys["materials"], masses, free):
                self._levels.set_terms(self._terms(masses), free)
            if self._changed("step", keys["terms"], is_tied, frame.dt):
                lent = _LENT * free / np.maximum(self._write_step(frame.dt), 1e-300)
                self._skin["traits"].write(np.column_stack([masses, lent, is_tied]), np.s_[:, :3])
        self._mismatch.write(0)
        self._skin["ended"].write(
            np.pad(frame.state.velocities[self._rows] * np.float32(frame.dt), ((0, 0), (0, 1)))
        )
        for name in _KEPT:
            self._skin[name].write(0)
            for (part, _), own in zip(self._solids, self._slices(), strict=True):
                if (vectors := frame.state.memory.get((part.index, f"skin {name} vectors"))) is not None:
                    self._skin[name].write(vectors, np.s_[own, :3])
                if (numbers := frame.state.memory.get((part.index, f"skin {name}"))) is not None:
                    self._skin[name].write(numbers, np.s_[own, 3])

    def _slices(self) -> list[slice]:
        return list(map(slice, self._bounds, self._bounds[1:]))

    def _terms(self, masses: np.ndarray) -> list[np.ndarray]:
        """The blocks of mass, stiffness and damping."""
        tets = np.concatenate([first + flesh.tets for first, flesh in self._placed], dtype=np.int64)
        gradients = np.concatenate([flesh.gradients for _, flesh in self._placed])
        moduli = np.concatenate([own.linear() for own in self._moduli], axis=2)
        of_mass = masses[self._links[:, 0]] * (self._links[:, 0] == self._links[:, 1])
        return [of_mass[:, None, None] * np.eye(3), *stiffness_blocks(tets, gradients, self._links, moduli)]

    def _write_step(self, dt: float) -> np.ndarray:
        """Returns the points' mobilities."""
        # An implicit step damps as much as a damping of dt would, so that is taken off.
        most = max(own.most_damping for own in self._moduli)
        damped = dt * max(1 - dt / most, 0) if most else 0.0
        self._tables.write(*zip(*(own.whole(dt) for own in self._moduli), strict=True))
        self._viscous.write(self._tables.in_slots([own.viscous(dt, damped) for own in self._moduli]))
        return self._levels.write([1, dt**2, damped])

    def record_solve(self, do: Recorder) -> None:
        first, later = (
            bundle(
                implicit.Implicit,
                skin=self._skin_struct,
                levels=self._levels.struct,
                is_first=k,
                **self._fields,
            )
            for k in (1, 0)
        )
        runs, count, tables = self._runs, self._island_count, self._tables
        do.each(implicit.GATHER_LOADS, first, runs)
        do.each(implicit.WEIGH_ISLANDS, first, count)
        tables.record_strain(do)
        do.over_table(viscosity.TURN_PATCHES, self._turning, tables.patch_table)
        tables.record_patches(do)
        tables.record_tetrahedra(do)
        do.over_table(viscosity.DAMP, self._damping, self._viscous)
        for step in (first, *[later] * (_STEPS - 1)):
            do.each(implicit.TURN_LOADS, step, runs)
            self._levels.record(do)
            do.each(implicit.RATE_ANSWER, step, runs)
            do.each(implicit.CHOOSE_DIRECTION, step, count)
            do.each(implicit.TURN_ANSWER, step, runs)
            do.over_table(viscosity.MULTIPLY, self._multiplying, self._viscous)
            do.each(implicit.RATE_DIRECTION, step, runs)
            do.each(implicit.CHOOSE_LENGTH, step, count)
        do.each(implicit.GATHER_ERRORS, later, runs)
        do.each(implicit.WEIGH_ERRORS, later, count)
        do.each(implicit.MOVE_POINTS, later, runs)

    def record_constraints(self, do: Recorder) -> None:
        do.each(skin.LEND_MASS, self._skin_struct, self._count)

    def record_end(self, do: Recorder) -> None:
        do.each(skin.NOTE_DENTS, self._skin_struct, self._count)

    def remember(self, frame: Frame) -> Memory:
        memory, mismatch = {}, self._mismatch.read()[self._islands] / frame.substeps
        for (part, _), own in zip(self._solids, self._slices(), strict=True):
            deepest = self._skin["ended"].read(np.s_[own, 3]).max()
            memory[part.index, SHORTFALLS] = np.array([deepest, mismatch[own].max()])
            kept = {name: self._skin[name].read(own) for name in _KEPT}
            if any(rows[:, :3].any() for rows in kept.values()):
                for name, rows in kept.items():
                    memory[part.index, f"skin {name} vectors"] = rows[:, :3].copy()
                    if rows[:, 3].any():
                        memory[part.index, f"skin {name}"] = rows[:, 3].copy()
        return memory
