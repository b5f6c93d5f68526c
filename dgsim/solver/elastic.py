"""The tables of hinges, cords and triangles, and their compliances for a material."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import attrs
import numpy as np
import torch

from dgsim.gpu.colouring import colour
from dgsim.gpu.cord import PULL
from dgsim.gpu.hinge import BEND
from dgsim.gpu.launch.memory import bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import FixedTable
from dgsim.gpu.membrane import STRETCH
from dgsim.gpu.points import Constraints, Points
from dgsim.gpu.spring import LIMP
from dgsim.solver.cords import Cords, trace_cords
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Layout

_MOST_WRINKLING = 0.04  # the shortening beyond which the mesh itself has to fold
_SOFTEST = 0.01  # compression, as a share of stretch


class _Family:
    def __init__(
        self, work: Pass, ids: np.ndarray, columns: int, free: np.ndarray, device: torch.device
    ) -> None:
        self.work, self.ids = work, ids
        self._slots, starts = colour(ids, free)
        filler = np.full((1, ids.shape[1]), len(free) - 1)
        slotted = np.concatenate([ids, filler], dtype=np.int32).take(self._slots, 0)
        self.table = FixedTable(slotted, columns, starts, device)

    def mean(self, values: np.ndarray) -> np.ndarray | float:
        """A value of the points, over each element."""
        return float(values[0]) if values.min() == values.max() else values[self.ids].mean(1)

    def write(self, *columns: np.ndarray | float) -> None:
        data = np.ones((len(columns), len(self.ids) + 1), np.float32)
        for row, column in zip(data, columns, strict=True):
            row[:-1] = column
        self.table.write(data.take(self._slots, axis=1).T)


class Elasticity:
    """Built for one set of hard pins."""

    def __init__(self, layout: Layout, pinned: np.ndarray, device: torch.device) -> None:
        self._layout = layout
        free = np.zeros(layout.count + 1, bool)
        free[: layout.cloth_count] = ~pinned
        hinges = np.concatenate([sheet.hinges + part.first for part, sheet in layout.cloths])
        triangles = np.concatenate([sheet.triangles + part.first for part, sheet in layout.cloths])
        traced = [trace_cords(sheet, part.shape.points, pinned[part.rows]) for part, sheet in layout.cloths]
        self._cords = [self._joined(sets) for sets in zip(*traced, strict=True)]
        self._bending = _Family(BEND, hinges, 5, free, device)
        self._pulling = [_Family(PULL, cords.ends, 5, free, device) for cords in self._cords]
        self._stretching = _Family(STRETCH, triangles, 11, free, device)

    def _joined(self, sets: Sequence[Cords]) -> Cords:
        shifted = [
            attrs.astuple(attrs.evolve(cords, ends=cords.ends + part.first), recurse=False)
            for cords, (part, _) in zip(sets, self._layout.cloths, strict=True)
        ]
        return Cords(*(np.concatenate(field) for field in zip(*shifted, strict=True)))

    def record(self, do: Recorder, points: Points) -> None:
        for family in (self._bending, *self._pulling, self._stretching):
            arguments = bundle(
                Constraints, table=family.table.struct, x=points.x, s=points.s, rate=points.rate
            )
            do.over_table(family.work, arguments, family.table)

    def set_materials(self, bodies: Sequence[Body]) -> None:
        value = functools.cache(functools.partial(self._layout.cloth_values, bodies))

        def compliance(stiffness: np.ndarray) -> np.ndarray:
            return 1 / np.maximum(stiffness, LIMP)

        family, angles = self._bending, self._layout.of_sheets("hinge_angles")
        stiffness = family.mean(value("bend")) * self._layout.of_sheets("hinge_weights")
        family.write(
            np.cos(angles),
            np.sin(angles),
            compliance(stiffness),
            family.mean(value("bend_damping")),
            self._layout.of_sheets("hinge_limits"),
        )

        for family, cords in zip(self._pulling, self._cords, strict=True):
            modulus = np.where(
                cords.is_weft, family.mean(value("stretch_weft")), family.mean(value("stretch_warp"))
            )
            family.write(
                cords.lengths,
                modulus * cords.weights,
                family.mean(value("stretch_damping")),
                cords.lengths * (1 + family.mean(value("stretch_limit"))),
                family.mean(value("density")) * cords.shorter_spans * cords.weights,
            )

        family, areas = self._stretching, self._layout.of_sheets("areas")
        (x1, y1), (x2, y2) = self._layout.of_sheets("layouts").transpose(1, 2, 0)
        weights = np.array([y2, -y1, -x2, x1]) / (x1 * y2 - x2 * y1)
        buckling = _buckling(value("stretch_warp"), value("stretch_weft"), value("bend"), self._layout)
        compression = np.where(np.isnan(value("compression")), buckling, value("compression"))
        moduli = value("stretch_warp"), value("stretch_weft"), value("shear"), compression
        family.write(
            *weights,
            *(compliance(family.mean(modulus) * areas) for modulus in moduli),
            family.mean(value("stretch_damping")),
            family.mean(value("stretch_limit")),
            family.mean(np.where(np.isnan(value("compression")), -_MOST_WRINKLING, -1.0)),
        )


def _buckling(warp: np.ndarray, weft: np.ndarray, bend: np.ndarray, layout: Layout) -> np.ndarray:
    """Real cloth shortens by wrinkles finer than its mesh. With its full modulus, a mesh would lock."""
    stretch = np.minimum(warp, weft)
    return np.clip(100 * bend / layout.of_sheets("spacing") ** 2, _SOFTEST * stretch, stretch)
