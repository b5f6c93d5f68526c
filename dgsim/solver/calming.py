"""What `dgsim.gpu.calming` reads: a sample of each soft body's tetrahedra, and the damping they miss."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.gpu import calming
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.features import Bench, Frame
from dgsim.solver.flesh import Flesh
from dgsim.solver.layout import Part

_SAMPLES = 2000  # of each body


class Calming:
    def __init__(self, bench: Bench, solids: Sequence[tuple[Part, Flesh]], moving: Buffer) -> None:
        self._layout, self._solids, device, points = bench.layout, solids, bench.device, bench.points
        self._chosen = [
            np.sort(np.random.default_rng(0).permutation(len(flesh.tets))[:_SAMPLES]) for _, flesh in solids
        ]
        samples = [
            flesh.tets[own] + part.first for (part, flesh), own in zip(solids, self._chosen, strict=True)
        ]
        self._ranges = Buffer.zeros((len(solids), 4), np.int32, device, wp.vec4i)
        self._gradients = Buffer.zeros((3 * sum(map(len, samples)), 4), np.float32, device, wp.vec4)
        self._masses = Buffer.zeros((self._layout.cloth_count,), np.float32, device)
        self._arguments = bundle(
            calming.Calmed,
            x=points.x,
            s=points.s,
            moving=moving,
            masses=self._masses,
            clock=points.clock,
            ranges=self._ranges,
            samples=Buffer.of(np.concatenate(samples).astype(np.int32), device, wp.vec4i),
            gradients=self._gradients,
        )

    def write(self, frame: Frame, viscosities: Sequence[np.ndarray]) -> None:
        """`viscosities` holds `Moduli.missing_damping` for each body."""
        between = frame.after.world.duration / min(calming.TURNS, frame.substeps)
        ranges, rows, first = [], [], 0
        for (part, flesh), own, missing in zip(self._solids, self._chosen, viscosities, strict=True):
            gradients = np.pad(flesh.gradients[own, 1:], ((0, 0), (0, 0), (0, 1)))
            gradients[:, 0, 3] = (flesh.volumes * missing)[own] * between * len(missing) / len(own)
            rows.append(gradients.reshape(-1, 4))
            ranges.append([part.rows.start, part.rows.stop, first, first + len(own) * missing[own].any()])
            first += len(own)
        self._ranges.write(np.array(ranges, np.int32))
        self._gradients.write(np.concatenate(rows))
        self._masses.write(self._layout.masses(frame.after.bodies))

    def record(self, do: Recorder) -> None:
        do.each(calming.CALM, self._arguments, len(self._solids))
