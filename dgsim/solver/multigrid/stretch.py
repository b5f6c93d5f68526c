"""One cloth's levels of tension, in place of its cords. `dgsim.gpu.stretch_levels` has the method."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np
import scipy
import torch
import warp as wp
from scipy.sparse import csr_array, diags_array

from dgsim.geometry.adjacency import sides_of
from dgsim.gpu import stretch_levels as kernels
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.elements import Elements
from dgsim.solver.features import Bench
from dgsim.solver.inputs import Body
from dgsim.solver.multigrid.coarsening import (
    corner_means,
    interpolations,
    largest_of,
    links_of,
    normalised,
    per_corner,
    rising_from,
)
from dgsim.solver.multigrid.combing import combed
from dgsim.solver.rest import Change
from dgsim.solver.sheet import Sheet

_DIRECTIONS = np.array([[1, 0], [0, 1], [1, 1], [1, -1]]) / np.sqrt([[1], [1], [2], [2]])
_SWEEPS = 3, 4, 6, 8  # from the first level up; the last serves all that are coarser
_TRIANGLE_REACH = 1.6  # the most stiffness that one pass carries, times dt^2, over the mass of a cell
_DAMPING_ROOM = 0.025  # as in `dgsim.gpu.spring`, for the whole cloth's sag
_RIM = 4  # edges. Patches along a border have twins, so that the tension can fall to nothing there.
_MARGIN = 1.05  # over an eigenvalue that is only estimated


def _blocks(count: int, device: torch.device) -> Buffer:
    return Buffer.zeros((4 * count, 4), np.float32, device, wp.vec4)


class _Level:
    """`couplings` tell how a force along either axis of a patch moves either axis of another."""

    def __init__(self, bench: Bench, couplings: Sequence[csr_array], areas: np.ndarray, sweeps: int) -> None:
        device, self.count = bench.device, len(areas)
        self.goals, self.summaries, self.pulls, self.given, self.ahead, *self.stresses = (
            _blocks(self.count, device) for _ in range(7)
        )
        shared = {
            "goals": self.goals,
            "pulls": self.pulls,
            "ahead": self.ahead,
            "coupling": links_of([csr_array(own @ diags_array(areas)) for own in couplings], device),
            "mobilities": Buffer.of(_mobilities(couplings, areas).astype(np.float32), device),
        }
        # Nesterov's momentum. The last sweep takes none, so that the stress is that of the pulls.
        self._sweeps = [
            bundle(
                kernels.Sweep,
                **shared,
                stress=self.stresses[k % 2],
                next_stress=self.stresses[1 - k % 2],
                momentum=k / (k + 3) * (k + 1 < sweeps),
            )
            for k in range(sweeps)
        ]
        self.stress = self.stresses[sweeps % 2]

    def record(self, do: Recorder) -> None:
        for sweep in self._sweeps:
            do.each(kernels.RELAX, sweep, self.count)


def _inwards(sheet: Sheet, wedges: np.ndarray) -> np.ndarray:
    """For each wedge, from 0 on the border to 1 a patch's width inside."""
    is_border = np.zeros(wedges.max() + 1, bool)
    for turn in (1, 2):
        is_border[np.roll(wedges, turn, axis=1)[sheet.across < 0]] = True
    return rising_from(is_border, sides_of(wedges), _RIM)


def _mobilities(couplings: Sequence[csr_array], areas: np.ndarray) -> np.ndarray:
    """[patches, 2] large enough that no pattern of stress overshoots when all patches move at once."""
    uu, uv, vu, vv = couplings
    own = np.array([uu.diagonal(), vv.diagonal()])
    own = np.maximum(own, 1e-3 * own.mean() + 1e-30)  # pins may hold a whole patch
    scale = diags_array(own.ravel() ** -0.5)
    own *= (
        areas * _MARGIN * max(largest_of(scale @ scipy.sparse.block_array([[uu, uv], [vu, vv]]) @ scale), 1)
    )
    return own.T


class StretchLevels:
    """Built for the whole cloth. `set_masses` must come before `record`."""

    def __init__(self, bench: Bench, elements: Elements) -> None:
        self._bench, self._elements, sheet = bench, elements, elements.sheet
        axes, wedges = combed(sheet)
        self._directions = _DIRECTIONS @ axes  # [t, 4, 2]
        finest, *self._interpolations = interpolations(
            wedges, sheet.areas, wedges.max() + 1, _inwards(sheet, wedges)
        )
        self._to_triangles = csr_array(corner_means(wedges, len(finest.indptr) - 1) @ finest)
        weighed = csr_array(self._to_triangles.T @ diags_array(sheet.areas))
        self._areas, self._means = weighed.sum(1), normalised(weighed)
        (x1, y1), (x2, y2) = sheet.layouts.transpose(1, 2, 0)
        slopes = np.array([[y1 - y2, y2, -y1], [x2 - x1, -x2, x1]]) / (x1 * y2 - x2 * y1)
        count, device = len(sheet.point_areas), bench.device
        self._gradients = [
            csr_array(self._means @ per_corner(np.einsum("ckt,tc->tk", slopes, axis), sheet.triangles, count))
            for axis in axes.transpose(1, 0, 2)
        ]
        self._material = _blocks(len(self._areas), device)
        self._loads = Buffer.zeros((len(self._areas), 4), np.float32, device, wp.vec4)

    def set_masses(self, inverse_masses: np.ndarray) -> None:
        bench, areas, device = self._bench, self._areas, self._bench.device
        moves = [csr_array(diags_array(inverse_masses) @ own.T) for own in self._gradients]
        couplings = [csr_array(own @ move) for own in self._gradients for move in moves]
        self._levels, self._up, self._down = [_Level(bench, couplings, areas, _SWEEPS[0])], [], []
        for depth, interpolation in enumerate(self._interpolations, 1):
            weighed = csr_array(interpolation.T @ diags_array(areas))
            areas, means = weighed.sum(1), normalised(weighed)
            couplings = [csr_array(means @ own @ means.T) for own in couplings]
            finer, level = (
                self._levels[-1],
                _Level(bench, couplings, areas, _SWEEPS[min(depth, len(_SWEEPS) - 1)]),
            )
            self._levels.append(level)
            links = links_of([means] * 4, device)
            self._up.append(
                bundle(
                    kernels.Transfer,
                    links=links,
                    source=finer.summaries,
                    target=level.summaries,
                    derived=level.goals,
                )
            )
            self._down.append(self._start(interpolation, level.pulls, finer))
        # The coarsest starts from nothing.
        self._down.append(self._start(csr_array((len(areas), 1)), self._levels[-1].pulls, self._levels[-1]))
        first, points, part = self._levels[0], bench.points, self._elements.part
        forces = [csr_array(own.T @ diags_array(self._areas)) for own in self._gradients]
        self._finest = bundle(
            kernels.Finest,
            **{name: getattr(points, name) for name in ("x", "s", "rate", "remaining")},
            first=part.first,
            gradients=links_of(self._gradients * 2, device, part.first),
            forces=links_of(forces * 2, device),
            material=self._material,
            goals=first.goals,
            summaries=first.summaries,
            stress=first.stress,
            pulls=first.pulls,
            loads=self._loads,
        )

    def _start(self, interpolation: csr_array, pulls: Buffer, finer: _Level) -> kernels.Start:
        links = links_of([interpolation] * 4, self._bench.device)
        return bundle(
            kernels.Start,
            links=links,
            coarser=pulls,
            given=finer.given,
            pulls=finer.pulls,
            ahead=finer.ahead,
            stress=finer.stresses[0],
        )

    def record(self, do: Recorder, is_measured: bool) -> None:
        levels = self._levels
        do.each(kernels.MEASURE, self._finest, levels[0].count)
        for transfer, level in zip(self._up, levels[1:], strict=True):
            do.each(kernels.AVERAGE, transfer, level.count)
        for transfer, level in reversed(list(zip(self._down, levels, strict=True))):
            do.each(kernels.INTERPOLATE, transfer, level.count)
            level.record(do)
        do.each(kernels.PULL, self._finest, len(self._elements.sheet.point_areas))
        if is_measured:
            do.each(kernels.ADD_LOADS, self._finest, levels[0].count)

    def write(self, body: Body, change: Change, sets: Sequence[Sequence[np.ndarray | float]]) -> None:
        """`sets` holds those of warp, weft and shear, at the frame's start and at its end."""
        elements, material, means = self._elements, body.fabric, self._means
        sheet = elements.sheet

        def mean(varying: np.ndarray | float) -> np.ndarray:
            return np.broadcast_to(elements.mean(varying, sheet.triangles), len(sheet.areas))

        growths = [rest.growth for rest in change] if change else [(1.0, 0.0, 1.0)] * 2
        earlier, lengths = itertools.starmap(self._lengths, zip(growths, sets, strict=True))
        moduli = material.stretch_warp, material.stretch_weft, material.shear
        warp, weft, shear = (1 / np.maximum(mean(own), 1e-9) for own in moduli)
        along, across = np.square(self._directions).T
        compliances = along**2 * warp + across**2 * weft + along * across * shear  # Kilby 1963
        compliances *= lengths**2 / (growths[1][0] * growths[1][2])
        density, size = mean(material.density), np.ptp(elements.part.shape.points, axis=0).max()
        others = (
            density * _TRIANGLE_REACH * np.square(sheet.spacing)[sheet.triangles].mean(1),
            mean(material.stretch_limit),
            mean(material.stretch_damping),
            _DAMPING_ROOM * size**2 * density * np.minimum(warp, weft),
        )
        rows = (
            means @ lengths.T,
            means @ (earlier - lengths).T,
            1 / (means @ compliances.T),
            means @ np.stack(others, 1),
        )
        self._material.write(np.stack(rows, axis=1).reshape(-1, 4))

    def _lengths(
        self, growth: Sequence[np.ndarray | float], sets: Sequence[np.ndarray | float]
    ) -> np.ndarray:
        """[4, t] of the directions at rest. `growth` is as in `Resting`."""
        (a, b, c), (x, y) = growth, self._directions.T
        x, y = a * x + b * y, c * y
        warp, weft = x * (1 + sets[0]), y * (1 + sets[1])
        return np.sqrt(np.maximum(warp**2 + weft**2 + 2 * warp * weft * sets[2], 1e-6))

    def load(self, details: np.ndarray | None, dt: float) -> None:
        """As `details` gave them at the end of the last frame."""
        self._loads.write(0)
        bounds = np.cumsum([0, *(4 * level.count for level in self._levels)])
        rows = np.zeros((bounds[-1], 4), np.float32)
        if details is not None:
            rows[:, :3] = details * np.float32(dt**2)
        for level, own in zip(self._levels, np.split(rows, bounds[1:-1]), strict=True):
            level.pulls.write(own)
            level.given.write(0)

    def details(self, dt: float) -> np.ndarray:
        """[n, 3] the tensions that each level has added to those of the one above."""
        added = np.concatenate([level.pulls.read() - level.given.read() for level in self._levels])
        return added[:, :3] / np.float32(dt**2)

    def loads(self) -> np.ndarray:
        """[warp, weft and shear, t] as the triangles add up theirs."""
        tensions = (self._to_triangles @ self._loads.read()).T * self._elements.sheet.areas
        x, y = self._directions.T
        return np.array([(tensions * own).sum(0) for own in (x * x, y * y, x * y)], np.float32)
