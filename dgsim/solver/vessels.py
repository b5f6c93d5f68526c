"""Shells of cloth whose volumes are measured in each substep, and on which a pressure acts."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.geometry.adjacency import edge_keys, islands, sides_of
from dgsim.geometry.shells import Patches, open_sides, turned
from dgsim.gpu import gas
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.solver.areas import Areas, point_rows
from dgsim.solver.features import Bench
from dgsim.solver.layout import Part
from dgsim.solver.pressure import Skin
from dgsim.solver.state import State

# Of the points that tears may add. Holes that need more room than this get new vessels.
_POINTS_PER_HOLE, _SIDES_PER_POINT = 16, 3


class Shells:
    """Those that some faces of one whole cloth make. However one tears, it stays one shell.

    `chosen` are rows of `Part.faces`, and `is_inward` marks some of those. `first` numbers the first shell.
    """

    def __init__(self, part: Part, chosen: np.ndarray, is_inward: np.ndarray, first: int) -> None:
        self._chosen, self._is_inward = chosen, is_inward
        points, faces = part.whole.shape.points, self.faces(part.whole)
        joined = islands(len(points), sides_of(faces))[faces[:, 0]]
        self.of_face = np.unique(joined, return_inverse=True)[1]
        self.rest = Patches(points, faces, self.of_face)
        self.sizes = self.rest.areas**1.5 / (6 * math.sqrt(math.pi))  # the volumes of balls with these areas
        self.rows = slice(first, first + len(self.sizes))
        self.skin = Skin(part, chosen, self.rest.areas.max())

    def faces(self, part: Part) -> np.ndarray:
        """Outward, and as this part has torn."""
        return turned(part.faces[self._chosen], self._is_inward)

    def volumes(self, part: Part, state: State) -> np.ndarray:
        return Patches(state.positions[part.rows], self.faces(part), self.of_face).volumes

    def rims(self, part: Part) -> np.ndarray:
        """[sides, 5] two points, the shell, the hole, and `gas.MODELLED` or `gas.TORN`."""
        rest = self.rest
        sides, shells, holes = rest.rim, rest.group_of_hole[rest.holes], rest.holes
        if part.torn:
            sides, shells, holes = open_sides(self.faces(part), self.of_face)
        is_modelled = np.isin(edge_keys(part.origins[sides]), edge_keys(rest.rim))
        return np.column_stack([sides, shells, holes, np.where(is_modelled, gas.MODELLED, gas.TORN)])


class Vessels:
    """The shells of some cloths, on the device."""

    def __init__(self, bench: Bench, parts: Sequence[Part], all_shells: Sequence[Shells]) -> None:
        self._layout, self._shells, self.count = bench.layout, all_shells, all_shells[-1].rows.stop
        lists, spare = self._lists_for(parts), sum(part.room for part in parts)
        self._holes = len(lists["hole_shells"]) + spare // _POINTS_PER_HOLE
        rooms = {name: len(ids) for name, ids in lists.items()} | {
            "hole_shells": self._holes,
            "hole_kinds": self._holes,
            "first_sides": self._holes + 1,
            "sides": len(lists["sides"]) + 2 * _SIDES_PER_POINT * spare,
        }
        # One more item, since a buffer cannot be empty.
        self._lists = {
            name: Buffer.zeros((room + 1,), np.int32, bench.device) for name, room in rooms.items()
        }
        self._write(lists)
        self._areas, self._caps = Areas(bench, parts, self._faces(parts)), point_rows(bench)
        self.rows = Buffer.zeros((self.count, gas.SHELL_ROWS, 4), np.float32, bench.device, wp.vec4)
        self.scales = Buffer.zeros((bench.layout.cloth_count,), np.float32, bench.device)
        self._arguments = bundle(
            gas.Gases,
            **{name: getattr(bench.points, name) for name in ("x", "s", "rate")},
            **self._lists,
            areas=self._areas.rows,
            caps=self._caps,
            scales=self.scales,
            shells=self.rows,
            sums=new_tally(self.count, bench.workers, bench.device),
            holes=Buffer.zeros((self._holes + 1, 4), np.float32, bench.device, wp.vec4),
        )

    def follow_tears(self, parts: Sequence[Part]) -> bool:
        """Returns whether there was room for their holes."""
        lists = self._lists_for(parts)
        if any(len(ids) >= len(self._lists[name].read()) for name, ids in lists.items()):
            return False
        self._write(lists)
        self._areas.follow_tears(parts, self._faces(parts))
        self._caps.write(0)
        return True

    def _faces(self, parts: Sequence[Part]) -> list[np.ndarray]:
        return [shells.faces(part) for part, shells in zip(parts, self._shells, strict=True)]

    def _lists_for(self, parts: Sequence[Part]) -> dict[str, np.ndarray]:
        """The fields of these names in `gas.Gases`."""
        shell_of, found, holes = np.full(self._layout.cloth_count, -1), [], 0
        for part, shells in zip(parts, self._shells, strict=True):
            shell_of[shells.faces(part) + part.first] = shells.rows.start + shells.of_face[:, None]
            found.append(shells.rims(part) + np.array([part.first, part.first, shells.rows.start, holes, 0]))
            holes = found[-1][:, 3].max(initial=holes - 1) + 1
        rims = np.concatenate(found)
        rims = rims[np.lexsort((rims[:, 3], rims[:, 2]))]
        first_sides = np.flatnonzero(np.diff(rims[:, 3], prepend=-1))
        numbers, first_points = np.unique(shell_of, return_index=True)
        return {
            "shell_of": shell_of,
            "origins": first_points[numbers >= 0],
            "first_holes": np.searchsorted(rims[first_sides, 2], np.arange(self.count + 1)),
            "hole_shells": rims[first_sides, 2],
            "hole_kinds": np.bitwise_or.reduceat(rims[:, 4], first_sides),
            "first_sides": np.append(first_sides, len(rims)),
            "sides": rims[:, :2].ravel(),
        }

    def _write(self, lists: dict[str, np.ndarray]) -> None:
        for name, ids in lists.items():
            self._lists[name].write(0)
            self._lists[name].write(ids.astype(np.int32), slice(len(ids)))

    def record(self, do: Recorder, settle: Pass) -> None:
        """`settle` takes each shell from its volume to its pressure."""
        self._areas.record(do)
        do.each(gas.CAP_HOLES, self._arguments, self._holes)
        do.each(gas.MEASURE_GAS, self._arguments, *self._areas.span)
        do.each(settle, self._arguments, self.count)
        do.each(gas.PRESS_GAS, self._arguments, *self._areas.span)
