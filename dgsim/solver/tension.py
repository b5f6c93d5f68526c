"""A cloth's true tension in the frame that was just solved. Its stretch would include the solver's error."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from dgsim.geometry.vectors import unit_rows
from dgsim.gpu.launch.host import run_on_host
from dgsim.gpu.tension import gather_tensions, lay_pulls
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet


class Tension:
    """Of one whole cloth."""

    def __init__(
        self, shape: Shape, sheet: Sheet, cords: csr_array, braces: csr_array, pinned: np.ndarray
    ) -> None:
        """`cords` and `braces` are their reaches."""
        self._held = np.flatnonzero(pinned[sheet.triangles].sum(1) > 1)
        self._areas = sheet.areas.astype(np.float32)
        reaches = [_by_point(reach, sheet, column) for reach, column in ((cords, 0), (braces, 2))]
        counts, places, lengths = map(np.concatenate, zip(*reaches, strict=True))
        self._reach = (
            np.append(0, counts.cumsum()).astype(np.int32),
            places.astype(np.int32),
            lengths.astype(np.float32),
        )
        corners = shape.points[sheet.triangles]
        yarns = unit_rows(np.linalg.solve(sheet.layouts, corners[:, 1:] - corners[:, :1]).reshape(-1, 3))
        self._yarns = np.pad(yarns, ((0, 0), (0, 1))).astype(np.float32)

    def tensors(self, sheet: Sheet, carried: np.ndarray, pulls: np.ndarray, scales: np.ndarray) -> np.ndarray:
        """[points, 3, 3] in N/m times `scales` [points, warp and weft], in the space of the cloth's start.

        `sheet` may be torn. The loads are as in `lay_pulls` and `gather_tensions`.
        """
        count = len(sheet.point_areas)
        tensors, laid = np.zeros((count, 3, 3), np.float32), np.zeros((count, 4), np.float32)
        if not len(sheet.triangles):
            return tensors
        triangles = np.ascontiguousarray(sheet.triangles, np.int32).ravel()
        run_on_host(lay_pulls, *self._reach, pulls, triangles, laid.ravel())
        run_on_host(
            gather_tensions,
            triangles,
            self._areas,
            self._yarns,
            self._bounded(carried).ravel(),
            laid,
            sheet.point_areas.astype(np.float32),
            np.ascontiguousarray(scales, np.float32),
            np.zeros((3 * count, 4), np.float32),
            tensors,
        )
        return tensors

    def _bounded(self, carried: np.ndarray) -> np.ndarray:
        """A yarn that two pins force past its limit pulls without bound, on nothing that moves."""
        carried, held = np.array(carried, np.float32), self._held
        if len(held):
            forced, carried[:, held] = carried[:, held], 0
            most = (np.abs(carried).max(0) / self._areas).max() * self._areas[held]
            carried[:, held] = np.clip(forced, -most, most)
        return carried


def _by_point(reach: csr_array, sheet: Sheet, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How many entries each path has, and those, as in `lay_pulls`.

    It has one at each point, since the corners that it passes there part only if it is cut.
    """
    paths, corners = np.arange(reach.shape[0]).repeat(np.diff(reach.indptr)), reach.indices >> 1
    keys = paths << 32 | sheet.triangles.ravel()[corners]
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    places = 4 * corners[first] + column + (reach.indices[first] & 1)
    return np.bincount(paths[first], minlength=reach.shape[0]), places, np.bincount(inverse, reach.data)


def greatest(tensors: np.ndarray) -> np.ndarray:
    """The larger principal value of tensors that lie in a plane, or 0 where that is no tension."""
    trace, squares = np.einsum("nii->n", tensors), np.einsum("nij,nij->n", tensors, tensors)
    return np.maximum(trace + np.sqrt(np.maximum(2 * squares - trace**2, 0)), 0) / 2
