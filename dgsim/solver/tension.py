"""A cloth's true tension in the frame that was just solved. Its stretch would include the solver's error."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import warp as wp
from scipy.sparse import csr_array, vstack

from dgsim.geometry.adjacency import listed_by
from dgsim.geometry.grouping import spans
from dgsim.geometry.vectors import unit_rows
from dgsim.gpu import tension
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Program, Recorder
from dgsim.gpu.launch.team import LINE
from dgsim.solver.elements import Elements
from dgsim.solver.features import Bench
from dgsim.solver.layout import Part

_VECTORS = {"yarns": wp.vec4, "paths": wp.vec4i, "shares": wp.vec4, "places": wp.vec4i}


class Tensions(NamedTuple):
    tensors: np.ndarray  # [points, 3, 3] in the space of the cloth's start
    greatest: np.ndarray


class Tension:
    """Of one cloth. The `sources` are its triangles', and then one for each column of its paths."""

    def __init__(self, bench: Bench, elements: Elements, sources: Sequence[Any], has_levels: bool) -> None:
        self._bench, sheet, device = bench, elements.sheet, bench.device
        self._count = rows = len(bench.layout.part_of(elements.part.index).shape.points)
        self._part: Part | None = None

        def zeros(scalar: type, *shape: int, dtype: Any = None) -> Buffer:
            return Buffer.zeros(shape, scalar, device, dtype)

        firsts = np.cumsum([0, *(len(source.slots) for source in sources[1:])]).tolist()
        loads, carried = zeros(np.float32, firsts[-1]), zeros(np.float32, len(sheet.areas), 4, dtype=wp.vec4)
        self._collectings = [
            bundle(tension.Collecting, source=source, loads=loads, first=first)
            for source, first in zip(sources[1:], firsts, strict=False)
        ]
        is_held = elements.pinned[sheet.triangles].sum(1) > 1
        self._peaks = zeros(np.float32, bench.workers * LINE)
        self._by_levels = zeros(np.float32, has_levels * len(is_held), 4, dtype=wp.vec4)
        self._carrying = bundle(
            tension.Carrying,
            source=sources[0],
            areas=Buffer.of(sheet.areas.astype(np.float32), device),
            by_levels=self._by_levels,
            carried=carried,
            is_held=Buffer.of(is_held.astype(np.int32), device),
            held=Buffer.of(np.flatnonzero(is_held).astype(np.int32), device),
            peaks=self._peaks,
        )
        self._buffers = {
            "triangles": zeros(np.int32, len(is_held), 3),
            "origins": zeros(np.int32, rows),
            "point_areas": zeros(np.float32, rows),
            "scales": zeros(np.float32, rows, 2, dtype=wp.vec2),
            "tensors": zeros(np.float32, rows, 3, 3, dtype=wp.mat33),
            "greatest": zeros(np.float32, rows),
        }
        fixed = {name: Buffer.of(own, device, _VECTORS.get(name)) for name, own in _bearers(elements).items()}
        self._bearing = bundle(tension.Bearing, **fixed, **self._buffers, carried=carried, loads=loads)

    def load(self, part: Part, scales: np.ndarray) -> None:
        """The results will be in the units of the loads times `scales` [points, warp and weft]."""
        assert part.sheet
        self._buffers["scales"].write(scales)
        self._peaks.write(0)
        if part is not self._part:
            self._buffers["triangles"].write(part.sheet.triangles)
            self._buffers["origins"].write(part.origins)
            self._buffers["origins"].write(-1, slice(part.used, None))
            self._buffers["point_areas"].write(part.sheet.point_areas)
            self._part = part

    def record(self, do: Recorder) -> None:
        with do.stage("tension"):
            for collecting in self._collectings:
                do.each(tension.COLLECT_LOADS, collecting, len(collecting.source.slots))
            do.each(tension.CARRY_LOADS, self._carrying, len(self._carrying.areas))
            do.each(tension.BOUND_LOADS, self._carrying, len(self._carrying.held))
            self._record_gathering(do)

    def _record_gathering(self, do: Recorder) -> None:
        do.each(tension.GATHER_TENSIONS, self._bearing, self._count)

    def run(self, by_levels: np.ndarray | None) -> None:
        """The same passes by themselves, given [warp, weft and shear, t] what any levels have carried."""
        if by_levels is not None:
            self._by_levels.write(by_levels.T, np.s_[:, :3])
        self._program.run()

    @functools.cached_property
    def _program(self) -> Program:
        return Program(self.record, self._bench.device, self._bench.workers)

    def rescaled(self, scales: np.ndarray) -> Tensions:
        """What was last found, in other units."""
        self._buffers["scales"].write(scales)
        self._gathering.run()
        return self.read()

    @functools.cached_property
    def _gathering(self) -> Program:
        return Program(self._record_gathering, self._bench.device, self._bench.workers)

    def read(self) -> Tensions:
        return Tensions(self._buffers["tensors"].read(), self._buffers["greatest"].read())


def _bearers(elements: Elements) -> dict[str, np.ndarray]:
    """The fields of `Bearing` that never change."""
    sheet, places = elements.sheet, elements.part.shape.points
    count, points, corners = len(places), sheet.triangles.ravel(), places[sheet.triangles]
    yarns = unit_rows(np.linalg.solve(sheet.layouts, corners[:, 1:] - corners[:, :1]).reshape(-1, 3))
    return {
        **dict(zip(("first_corner", "corners"), listed_by(points, count), strict=True)),
        "yarns": np.pad(yarns, ((0, 0), (0, 1))).astype(np.float32),
        **_entries(elements.paths.reach, elements.braces.reach, points, count),
    }


def _entries(cords: csr_array, braces: csr_array, points: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """As in `Bearing`. A path has one at each point, whose corners part only where it is cut."""
    reach = vstack([cords, braces], "csr")
    columns, paths = reach.indices, np.arange(reach.shape[0], dtype=np.int32).repeat(np.diff(reach.indptr))
    slots = 4 * points.take(columns >> 1) + (columns & 1) + np.int32(2) * (paths >= cords.shape[0])
    _, order = listed_by(slots, 4 * count)
    slots, paths = slots.take(order), paths.take(order)
    first = np.flatnonzero(np.diff(slots, prepend=-1) | np.diff(paths, prepend=-1))
    sizes = np.bincount(slots[first], minlength=4 * count)
    firsts = np.append(0, (-(-sizes // 4)).cumsum())
    shares = np.add.reduceat(reach.data.take(order), first) if len(first) else reach.data
    entries = {"paths": paths[first], "shares": shares, "places": columns.take(order[first]) >> 1}
    filled = spans(4 * firsts[:-1], sizes)
    for name, values in entries.items():
        entries[name] = np.zeros(4 * firsts[-1], np.float32 if name == "shares" else np.int32)
        entries[name][filled] = values
    return {"first_entry": firsts.astype(np.int32), **entries}
