"""A cloth's true tension in the frame that was just solved. Its stretch would include the solver's error."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.gpu.launch.host import run_on_host
from dgsim.gpu.tension import gather_tensions
from dgsim.solver.cord_paths import CordPaths
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet


class Tension:
    """Of one whole cloth."""

    def __init__(
        self, shape: Shape, sheet: Sheet, paths: CordPaths, biases: CordPaths, pinned: np.ndarray
    ) -> None:
        self._is_held = pinned[sheet.triangles].sum(1) > 1
        self._spreads, self._areas = (paths.reach.T, biases.reach.T), sheet.areas.astype(np.float32)
        corners = shape.points[sheet.triangles]
        yarns = np.linalg.solve(sheet.layouts, corners[:, 1:] - corners[:, :1])
        self._yarns = (yarns / np.maximum(np.linalg.norm(yarns, axis=2, keepdims=True), 1e-30)).astype(
            np.float32
        )

    def tensors(
        self, sheet: Sheet, carried: np.ndarray, pulls: Sequence[np.ndarray], scales: np.ndarray
    ) -> np.ndarray:
        """[points, 3, 3] in N/m times `scales` [points, warp and weft], in the space of the cloth's start.

        `sheet` may be torn. `carried` is as in `gather_tensions`, and `pulls` holds the newtons along the
        yarns' paths, and along those on the bias.
        """
        count = len(sheet.point_areas)
        tensors = np.zeros((count, 3, 3), np.float32)
        if len(sheet.triangles):
            run_on_host(
                gather_tensions,
                np.ascontiguousarray(sheet.triangles, np.int32),
                self._areas,
                self._yarns,
                self._bounded(carried),
                *((spread @ own).reshape(-1, 3, 2) for spread, own in zip(self._spreads, pulls, strict=True)),
                sheet.point_areas.astype(np.float32),
                np.ascontiguousarray(scales, np.float32),
                np.zeros(count, np.float32),
                tensors,
            )
        return tensors

    def _bounded(self, carried: np.ndarray) -> np.ndarray:
        """A yarn that two pins force past its limit pulls without bound, on nothing that moves."""
        if not self._is_held.any():
            return carried
        most = np.abs(carried / self._areas).max(initial=0, where=~self._is_held) * self._areas
        return np.clip(carried, -most, most)


def greatest(tensors: np.ndarray) -> np.ndarray:
    """The larger principal value of tensors that lie in a plane, or 0 where that is no tension."""
    trace, squares = np.einsum("nii->n", tensors), np.einsum("nij,nij->n", tensors, tensors)
    return np.maximum(trace + np.sqrt(np.maximum(2 * squares - trace**2, 0)), 0) / 2
