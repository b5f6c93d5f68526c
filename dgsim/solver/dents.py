"""What a soft body that yields adds to the columns of its tetrahedra and patches."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.gpu.denting import KEPT, LAW
from dgsim.gpu.launch.tables import LANES, FixedTable
from dgsim.solver.features import Changes, Frame
from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Yielding
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.state import Memory

DENTS, PATCH_DENTS = "dents", "patch dents"  # in `State.memory`, with the columns of `dgsim.gpu.denting`
_STATE, _LAW = slice(-KEPT - LAW, -LAW), slice(-LAW, None)
_MOST = 1e10  # of a yield or a hardening, so that it fits a float


def is_dented(body: Body, index: int, memory: Memory) -> bool:
    """Or may become so. A dent stays when its cause is gone."""
    return body.effect(Yielding) is not None or (index, DENTS) in memory


def _law_columns(part: Part, flesh: Flesh, body: Body, dt: float) -> tuple[np.ndarray, np.ndarray]:
    """For the tetrahedra and the patches, such that a bar that is pulled follows the law."""
    assert isinstance(body.material, Solid)
    if not (law := body.effect(Yielding)):
        return np.zeros((len(flesh.tets), LAW)), np.zeros((len(flesh.bulk), LAW))
    given = law.strain, law.flow, law.hardening, body.material.shear_modulus, body.material.bulk_modulus
    at_points = np.array([part.shape.values(own) for own in given], float)

    def columns(values: np.ndarray) -> np.ndarray:
        (strain, flow, hardening), (shear, bulk) = np.minimum(values[:3], _MOST), np.maximum(values[3:], 1e-6)
        shape = 3 * bulk / (3 * bulk + shear)  # the share of a bar's strain that is a change of shape
        share = np.minimum(-np.expm1(-flow * dt) / (shape * (1 + hardening)), 1 / (1 + shape * hardening))
        return np.column_stack([shape * strain, share, shape * hardening])

    return columns(at_points[:, flesh.tets].mean(2)), columns(at_points)


def rest_deformations(memory: Memory, index: int) -> np.ndarray | None:
    """[t, 3, 3] of the tetrahedra, or None if the body has never been able to yield."""
    dents = memory.get((index, DENTS))
    return None if dents is None else dents[:, :9].reshape(-1, 3, 3) + np.eye(3)


class Dents:
    """The last columns of the two tables of all soft bodies. `slots` gives each row's tetrahedron, or -1."""

    def __init__(
        self, solids: Sequence[tuple[Part, Flesh]], tets: FixedTable, slots: np.ndarray, patches: FixedTable
    ) -> None:
        self._solids, self._changed = solids, Changes()
        points = [len(flesh.bulk) for _, flesh in solids]
        in_order = np.append(np.arange(sum(points)), np.full(patches.blocks * LANES - sum(points), -1))
        self._tables = {
            DENTS: (tets, slots, [len(flesh.tets) for _, flesh in solids]),
            PATCH_DENTS: (patches, in_order, points),
        }

    def load(self, frame: Frame) -> None:
        bodies = [frame.after.bodies[part.index] for part, _ in self._solids]
        with self._changed:
            if self._changed("laws", [(body.material, body.effect(Yielding)) for body in bodies], frame.dt):
                laws = [
                    _law_columns(*own, body, frame.dt) for own, body in zip(self._solids, bodies, strict=True)
                ]
                for name, by_body in zip(self._tables, zip(*laws, strict=True), strict=True):
                    self._write(name, _LAW, by_body)
        for name, (_, _, counts) in self._tables.items():
            kept = [
                frame.state.memory.get((part.index, name), np.zeros((count, KEPT), np.float32))
                for (part, _), count in zip(self._solids, counts, strict=True)
            ]
            self._write(name, _STATE, kept)

    def remember(self, frame: Frame) -> Memory:
        memory = {}
        for name, (table, slots, counts) in self._tables.items():
            values = np.empty((sum(counts) + 1, KEPT), np.float32)
            values[slots] = table.read_columns(_STATE)
            for (part, _), own in zip(self._solids, np.split(values, np.cumsum(counts)), strict=False):
                if is_dented(frame.after.bodies[part.index], part.index, frame.state.memory):
                    memory[part.index, name] = own.copy()
        return memory

    def _write(self, name: str, columns: slice, by_body: Sequence[np.ndarray]) -> None:
        table, slots, _ = self._tables[name]
        filler = np.zeros((1, by_body[0].shape[1]))
        table.write_columns(columns, np.concatenate([*by_body, filler], dtype=np.float32)[slots])
