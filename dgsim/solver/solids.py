"""Solving all soft bodies, in one table of tetrahedra."""

from __future__ import annotations

import numpy as np
import warp as wp

from dgsim.gpu import denting, patches, tetrahedra
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import LANES, FixedTable
from dgsim.solver.calming import Calming
from dgsim.solver.dents import Dents, is_dented
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Inputs
from dgsim.solver.solid_moduli import Moduli
from dgsim.solver.state import Memory, State

SOFTENING = "softening"  # in `State.memory`, if there is any
_COLUMNS = 17


class Solids(Feature):
    """It must be the first force, since it takes the points' velocities from their displacements."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._solids = [(part, flesh) for part, flesh in bench.layout.solved if isinstance(flesh, Flesh)]
        self._changed = Changes()

    def _build(self, yields: bool) -> None:
        more = denting.KEPT + denting.LAW if yields else 0
        layout, device, points = self.bench.layout, self.bench.device, self.bench.points
        tets = [flesh.tets + part.first for part, flesh in self._solids]
        ids = np.concatenate([*tets, np.full((1, 4), layout.spare)], dtype=np.int32)
        # Pins count as free, since the swelling is summed at them too.
        self._slots, starts = colour(ids[:-1], np.ones(layout.count + 1, bool))
        self._table = FixedTable(ids[self._slots], _COLUMNS + more, starts, device)
        rows = {
            name: Buffer.zeros((layout.count + 1, 4), np.float32, device, wp.vec4)
            for name in ("swelling", "moving")
        }
        self._tets = bundle(tetrahedra.Tetrahedra, table=self._table.struct, x=points.x, s=points.s, **rows)
        self._calming = Calming(self.bench, self._solids, rows["moving"])
        self._build_patches(rows, 1 + more)
        self._dents = Dents(self._solids, self._table, self._slots, self._patch_table) if yields else None

    def _build_patches(self, rows: dict[str, Buffer], columns: int) -> None:
        layout, device = self.bench.layout, self.bench.device
        members, sizes, ends, outward, inward = [], [], [], [], []
        for part, flesh in self._solids:
            own = flesh.patches
            members.append(np.arange(layout.count)[part.rows])
            sizes.append(np.diff(own.starts))
            ends.append(own.ends + part.first)
            outward.append(np.column_stack([own.gradients, own.shares / (4 * flesh.bulk[own.ends])]))
            inward.append(np.column_stack([own.gradients[own.back], own.shares]))
        self._count = sum(map(len, members))
        places = np.concatenate([*members, np.full(-self._count % LANES, layout.spare)])
        self._patch_table = FixedTable(
            4 * places[:, None] + np.arange(3), columns, np.array([0, len(places)]), device
        )
        self._patches = bundle(
            patches.Patches,
            points=self.bench.points,
            members=Buffer.of(np.concatenate(members, dtype=np.int32), device),
            starts=Buffer.of(np.concatenate([[0], *sizes]).cumsum().astype(np.int32), device),
            ends=Buffer.of(np.concatenate(ends, dtype=np.int32), device),
            outward=Buffer.of(np.concatenate(outward, dtype=np.float32), device, wp.vec4),
            inward=Buffer.of(np.concatenate(inward, dtype=np.float32), device, wp.vec4),
            table=self._patch_table.struct,
            stresses=Buffer.zeros((4 * layout.count + 4, 4), np.float32, device, wp.vec4),
            **rows,
        )

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        if not self._solids:
            return None
        yields = any(
            is_dented(inputs.bodies[part.index], part.index, state.memory) for part, _ in self._solids
        )
        with self._changed:
            if self._changed("tables", yields):
                self._build(yields)
        return yields

    def load(self, frame: Frame) -> None:
        bodies = frame.after.bodies
        with self._changed:
            if self._changed("materials", [bodies[part.index].material for part, _ in self._solids]):
                self._moduli = [Moduli(part, flesh, bodies[part.index]) for part, flesh in self._solids]
            keys = self._changed.keys
            if self._changed("columns", keys["tables"], keys["materials"], frame.dt, frame.substeps):
                columns = [moduli.columns(frame.dt) for moduli in self._moduli]
                filler = np.zeros((1, _COLUMNS))
                values = np.concatenate([*columns, filler], dtype=np.float32)
                self._table.write_columns(slice(_COLUMNS), values[self._slots])
                stiffness = [moduli.patch_stiffness(frame.dt) for moduli in self._moduli]
                unused = np.zeros(-self._count % LANES)
                self._patch_table.write_column(0, np.concatenate([*stiffness, unused], dtype=np.float32))
                self._softenings = [moduli.softening(frame.dt) for moduli in self._moduli]
                self._calming.write(frame, [moduli.missing_damping(frame.dt) for moduli in self._moduli])
        if self._dents:
            self._dents.load(frame)

    def record_forces(self, do: Recorder) -> None:
        do.over_table((denting if self._dents else tetrahedra).SWELL, self._tets, self._table)
        do.each(patches.STRAIN_PATCHES, self._patches, self._count)
        do.over_table((denting if self._dents else patches).STRESS_PATCHES, self._patches, self._patch_table)
        do.each(patches.PULL_POINTS, self._patches, self._count)
        self._calming.record(do)
        do.over_table((denting if self._dents else tetrahedra).STRESS, self._tets, self._table)

    def remember(self, frame: Frame) -> Memory:
        softenings = {
            (part.index, SOFTENING): np.array([softening])
            for (part, _), softening in zip(self._solids, self._softenings, strict=True)
            if softening
        }
        return {**softenings, **self._dents.remember(frame)} if self._dents else softenings
