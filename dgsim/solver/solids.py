"""Solving all soft bodies, in one table of tetrahedra."""

from __future__ import annotations

import numpy as np
import warp as wp

from dgsim.gpu import tetrahedra
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import FixedTable
from dgsim.solver.calming import Calming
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
        if self._solids:
            self._build()

    def _build(self) -> None:
        layout, device, points = self.bench.layout, self.bench.device, self.bench.points
        tets = [flesh.tets + part.first for part, flesh in self._solids]
        ids = np.concatenate([*tets, np.full((1, 4), layout.spare)], dtype=np.int32)
        # Pins count as free, since the swelling is summed at them too.
        self._slots, starts = colour(ids[:-1], np.ones(layout.count + 1, bool))
        self._table = FixedTable(ids[self._slots], _COLUMNS, starts, device)
        rows = {
            name: Buffer.zeros((layout.count + 1, 4), np.float32, device, wp.vec4)
            for name in ("swelling", "moving")
        }
        self._tets = bundle(tetrahedra.Tetrahedra, table=self._table.struct, x=points.x, s=points.s, **rows)
        members = np.concatenate([np.arange(layout.count)[part.rows] for part, _ in self._solids])
        self._count = len(members)
        volumes = np.concatenate([4 * flesh.bulk for _, flesh in self._solids])
        self._calming = Calming(self.bench, self._solids, rows["moving"])
        self._averaging = bundle(
            tetrahedra.Averaging,
            points=points,
            members=Buffer.of(members.astype(np.int32), device),
            per_volume=Buffer.of((1 / volumes).astype(np.float32), device),
            **rows,
        )

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        return True if self._solids else None

    def load(self, frame: Frame) -> None:
        bodies = frame.after.bodies
        with self._changed:
            if self._changed("materials", [bodies[part.index].material for part, _ in self._solids]):
                self._moduli = [Moduli(part, flesh, bodies[part.index]) for part, flesh in self._solids]
            if self._changed("columns", self._changed.keys["materials"], frame.dt, frame.substeps):
                columns = [moduli.columns(frame.dt) for moduli in self._moduli]
                filler = np.zeros((1, _COLUMNS))
                self._table.write(np.concatenate([*columns, filler], dtype=np.float32)[self._slots])
                self._softenings = [moduli.softening(frame.dt) for moduli in self._moduli]
                self._calming.write(frame, [moduli.missing_damping(frame.dt) for moduli in self._moduli])

    def record_forces(self, do: Recorder) -> None:
        do.over_table(tetrahedra.SWELL, self._tets, self._table)
        do.each(tetrahedra.AVERAGE_SWELLING, self._averaging, self._count)
        self._calming.record(do)
        do.over_table(tetrahedra.STRESS, self._tets, self._table)

    def remember(self, frame: Frame) -> Memory:
        return {
            (part.index, SOFTENING): np.array([softening])
            for (part, _), softening in zip(self._solids, self._softenings, strict=True)
            if softening
        }
