"""The tetrahedra and patches of several soft bodies on the device, and the passes that give their forces."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
import warp as wp

from dgsim.gpu import denting, patches, tetrahedra
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import LANES, FixedTable
from dgsim.gpu.points import Points
from dgsim.solver.flesh import Flesh

_COLUMNS = 17


class TetTables:
    """`solids` holds each body's first row in `points`, whose last row is spare."""

    def __init__(
        self, solids: Sequence[tuple[int, Flesh]], points: Points, device: torch.device, yields: bool = False
    ) -> None:
        self._yields, self._spare = yields, len(points.x) - 1
        more = denting.KEPT + denting.LAW if yields else 0
        tets = [flesh.tets + first for first, flesh in solids]
        ids = np.concatenate([*tets, np.full((1, 4), self._spare)], dtype=np.int32)
        # Pins count as free, since the swelling is summed at them too.
        self.slots, self.starts = colour(ids[:-1], np.ones(self._spare + 1, bool))
        self.ids = ids[self.slots]
        self.table = FixedTable(self.ids, _COLUMNS + more, self.starts, device)
        self.moving, swelling = (Buffer.zeros((len(points.x), 4), np.float32, device, wp.vec4) for _ in "ab")
        rows = {"moving": self.moving, "swelling": swelling}
        self._tets = bundle(tetrahedra.Tetrahedra, table=self.table.struct, x=points.x, s=points.s, **rows)

        members, sizes, ends, outward, inward = [], [], [], [], []
        for first, flesh in solids:
            own = flesh.patches
            members.append(first + np.arange(len(flesh.bulk)))
            sizes.append(np.diff(own.starts))
            ends.append(own.ends + first)
            outward.append(np.column_stack([own.gradients, own.shares / (4 * flesh.bulk[own.ends])]))
            inward.append(np.column_stack([own.gradients[own.back], own.shares]))
        self._count = sum(map(len, members))
        places = np.concatenate([*members, np.full(-self._count % LANES, self._spare)])
        self.patch_table = FixedTable(
            4 * places[:, None] + np.arange(3), 1 + more, np.array([0, len(places)]), device
        )
        self.patches = bundle(
            patches.Patches,
            points=points,
            members=Buffer.of(np.concatenate(members, dtype=np.int32), device),
            starts=Buffer.of(np.concatenate([[0], *sizes]).cumsum().astype(np.int32), device),
            ends=Buffer.of(np.concatenate(ends, dtype=np.int32), device),
            outward=Buffer.of(np.concatenate(outward, dtype=np.float32), device, wp.vec4),
            inward=Buffer.of(np.concatenate(inward, dtype=np.float32), device, wp.vec4),
            table=self.patch_table.struct,
            stresses=Buffer.zeros((4 * len(points.x), 4), np.float32, device, wp.vec4),
            **rows,
        )

    def in_slots(self, by_body: Sequence[np.ndarray]) -> np.ndarray:
        """Rows for each body's tetrahedra, in the order of the table."""
        return np.concatenate([*by_body, np.zeros((1, by_body[0].shape[1]))], dtype=np.float32)[self.slots]

    def write(self, columns: Sequence[np.ndarray], patch_stiffness: Sequence[np.ndarray]) -> None:
        """By body, as `Moduli` gives them."""
        self.table.write_columns(slice(_COLUMNS), self.in_slots(columns))
        unused = np.zeros(-self._count % LANES)
        self.patch_table.write_column(0, np.concatenate([*patch_stiffness, unused], dtype=np.float32))

    def record_strain(self, do: Recorder) -> None:
        """It leaves each patch's deformation in `patches.stresses`."""
        do.over_table((denting if self._yields else tetrahedra).SWELL, self._tets, self.table)
        do.each(patches.STRAIN_PATCHES, self.patches, self._count)

    def record_patches(self, do: Recorder) -> None:
        do.over_table((denting if self._yields else patches).STRESS_PATCHES, self.patches, self.patch_table)
        do.each(patches.PULL_POINTS, self.patches, self._count)

    def record_tetrahedra(self, do: Recorder) -> None:
        do.over_table((denting if self._yields else tetrahedra).STRESS, self._tets, self.table)
