"""Shells of cloth whose volumes are measured in each substep, and on which a pressure acts."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.geometry.adjacency import islands, sides_of
from dgsim.geometry.shells import Patches
from dgsim.gpu import gas
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.solver.areas import Areas, point_rows
from dgsim.solver.cloth_features import Cloth
from dgsim.solver.features import Bench
from dgsim.solver.layout import Part
from dgsim.solver.pressure import Skin


class Shells:
    """Those that some outward faces of one cloth make. `first` is the number of the first."""

    def __init__(self, cloth: Cloth, faces: np.ndarray, first: int) -> None:
        points, self.faces = cloth.part.shape.points, faces
        joined = islands(len(points), sides_of(self.faces))[self.faces[:, 0]]
        self.of_face = np.unique(joined, return_inverse=True)[1]
        self.rest = Patches(points, self.faces, self.of_face)
        self.sizes = self.rest.areas**1.5 / (6 * math.sqrt(math.pi))  # the volumes of balls with these areas
        self.rows = slice(first, first + len(self.sizes))
        self.skin = Skin(cloth, self.faces, self.rest.areas.max())


class Vessels:
    """The shells of some cloths, on the device."""

    def __init__(self, bench: Bench, parts: Sequence[Part], all_shells: Sequence[Shells]) -> None:
        count = 0
        shell_of = np.full(bench.layout.cloth_count, -1)
        sides, side_shells, side_holes, holes = [], [], [], 0
        for part, shells in zip(parts, all_shells, strict=True):
            shell_of[shells.faces + part.first] = count + shells.of_face[:, None]
            sides.append(shells.rest.rim + part.first)
            side_shells.append(count + shells.rest.group_of_hole[shells.rest.holes])
            side_holes.append(holes + shells.rest.holes)
            count, holes = shells.rows.stop, holes + len(shells.rest.group_of_hole)
        side_shell, side_hole = np.concatenate(side_shells), np.concatenate(side_holes)
        order = np.lexsort((side_hole, side_shell))
        first_sides = np.flatnonzero(np.diff(side_hole[order], prepend=-1))
        hole_shells = side_shell[order[first_sides]]
        numbers, first_points = np.unique(shell_of, return_index=True)
        lists = {
            "shell_of": shell_of,
            "origins": first_points[numbers >= 0],
            "first_holes": np.searchsorted(hole_shells, np.arange(count + 1)),
            "hole_shells": hole_shells,
            "first_sides": np.append(first_sides, len(order)),
            "sides": np.concatenate(sides)[order],
        }
        self.count, self._holes = count, holes
        self._areas = Areas(bench, parts, [shells.faces for shells in all_shells])
        self.rows = Buffer.zeros((count, gas.SHELL_ROWS, 4), np.float32, bench.device, wp.vec4)
        self.scales = Buffer.zeros((bench.layout.cloth_count,), np.float32, bench.device)
        self._arguments = bundle(
            gas.Gases,
            **{name: getattr(bench.points, name) for name in ("x", "s", "rate")},
            # One more item, since a buffer cannot be empty.
            **{
                name: Buffer.of(np.append(ids, 0).astype(np.int32), bench.device)
                for name, ids in lists.items()
            },
            areas=self._areas.rows,
            caps=point_rows(bench),
            scales=self.scales,
            shells=self.rows,
            sums=new_tally(count, bench.workers, bench.device),
            holes=Buffer.zeros((holes + 1, 4), np.float32, bench.device, wp.vec4),
        )

    def record(self, do: Recorder, settle: Pass) -> None:
        """`settle` takes each shell from its volume to its pressure."""
        self._areas.record(do)
        do.each(gas.CAP_HOLES, self._arguments, self._holes)
        do.each(gas.MEASURE_GAS, self._arguments, *self._areas.span)
        do.each(settle, self._arguments, self.count)
        do.each(gas.PRESS_GAS, self._arguments, *self._areas.span)
