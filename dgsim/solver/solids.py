"""Solving soft bodies by their forces alone, in one table of tetrahedra."""

from __future__ import annotations

import numpy as np

from dgsim.gpu.launch.program import Recorder
from dgsim.solver.calming import Calming
from dgsim.solver.dents import Dents, is_dented
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Inputs
from dgsim.solver.solid_moduli import Moduli
from dgsim.solver.state import Memory, State
from dgsim.solver.tet_tables import TetTables

SOFTENING = "softening"  # in `State.memory`, if there is any


class Solids(Feature):
    """It must be the first force, since it takes the points' velocities from their displacements."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._changed = Changes()

    def _build(self, yields: bool) -> None:
        firsts = [(part.first, flesh) for part, flesh in self._solids]
        self._tables = tables = TetTables(firsts, self.bench.points, self.bench.device, yields)
        self._calming = Calming(self.bench, self._solids, tables.moving)
        self._dents = Dents(self._solids, tables.table, tables.slots, tables.patch_table) if yields else None

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        self._solids = [
            (part, flesh)
            for part, flesh in self.bench.layout.solved
            if isinstance(flesh, Flesh) and part.index not in self.bench.stiff_solids
        ]
        if not self._solids:
            return None
        yields = any(
            is_dented(inputs.bodies[part.index], part.index, state.memory) for part, _ in self._solids
        )
        with self._changed:
            if self._changed("tables", yields, [part.index for part, _ in self._solids]):
                self._build(yields)
        return self._changed.keys["tables"]

    def load(self, frame: Frame) -> None:
        bodies, keys = frame.after.bodies, self._changed.keys
        with self._changed:
            materials = [bodies[part.index].material for part, _ in self._solids]
            if self._changed("materials", self._changed.counts["tables"], materials):
                self._moduli = [Moduli(part, flesh, bodies[part.index]) for part, flesh in self._solids]
            if self._changed("columns", keys["materials"], frame.dt, frame.substeps):
                self._tables.write(
                    [moduli.columns(frame.dt) for moduli in self._moduli],
                    [moduli.patch_stiffness(frame.dt) for moduli in self._moduli],
                )
                self._softenings = [moduli.softening(frame.dt) for moduli in self._moduli]
                self._calming.write(frame, [moduli.missing_damping(frame.dt) for moduli in self._moduli])
        if self._dents:
            self._dents.load(frame)

    def record_forces(self, do: Recorder) -> None:
        self._tables.record_strain(do)
        self._tables.record_patches(do)
        self._calming.record(do)
        self._tables.record_tetrahedra(do)

    def remember(self, frame: Frame) -> Memory:
        softenings = {
            (part.index, SOFTENING): np.array([softening])
            for (part, _), softening in zip(self._solids, self._softenings, strict=True)
            if softening
        }
        return {**softenings, **self._dents.remember(frame)} if self._dents else softenings
