"""A cloth's true tension in the frame that was just solved. Its stretch would include the solver's error."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, vstack

from dgsim.geometry.vectors import unit_rows
from dgsim.gpu.launch.host import share_on_host, view_on_host
from dgsim.gpu.tension import Bearing, gather_tensions
from dgsim.solver.layout import Part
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
        count, points = len(shape.points), sheet.triangles.ravel()
        places = shape.points[sheet.triangles]
        yarns = unit_rows(np.linalg.solve(sheet.layouts, places[:, 1:] - places[:, :1]).reshape(-1, 3))
        self._bearing = view_on_host(
            Bearing(),
            first_corner=np.append(0, np.bincount(points, minlength=count).cumsum()).astype(np.int32),
            corners=points.argsort(kind="stable").astype(np.int32),
            areas=self._areas,
            yarns=np.pad(yarns, ((0, 0), (0, 1))).astype(np.float32),
            **_entries(cords, braces, points, count),
        )

    def tensors(self, part: Part, carried: np.ndarray, loads: np.ndarray, scales: np.ndarray) -> np.ndarray:
        """[points, 3, 3] in N/m times `scales` [points, warp and weft], in the space of the cloth's start.

        `part` may be torn. The rest are as in `Bearing`.
        """
        assert part.sheet
        tensors = np.zeros((len(part.sheet.point_areas), 3, 3), np.float32)
        if len(self._areas):
            view_on_host(
                self._bearing,
                triangles=np.ascontiguousarray(part.sheet.triangles, np.int32),
                carried=self._bounded(carried),
                loads=loads,
                origins=part.origins.astype(np.int32),
                point_areas=part.sheet.point_areas.astype(np.float32),
                scales=np.ascontiguousarray(scales, np.float32),
                tensors=tensors,
            )
            share_on_host(gather_tensions, part.used, self._bearing)
        return tensors

    def _bounded(self, carried: np.ndarray) -> np.ndarray:
        """A yarn that two pins force past its limit pulls without bound, on nothing that moves."""
        carried, held = np.array(carried, np.float32), self._held
        if len(held):
            forced, carried[:, held] = carried[:, held], 0
            most = (np.abs(carried).max(0) / self._areas).max() * self._areas[held]
            carried[:, held] = np.clip(forced, -most, most)
        return carried


def _entries(cords: csr_array, braces: csr_array, points: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """As in `Bearing`. A path has one at each point, whose corners part only where it is cut."""
    reach = vstack([cords, braces]).tocoo()
    corners, ways = reach.col >> 1, (reach.col & 1) + 2 * (reach.row >= cords.shape[0])
    keys = (4 * points[corners].astype(np.int64) + ways) << 32 | reach.row
    keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return {
        "first_entry": np.searchsorted(keys >> 32, np.arange(4 * count + 1)).astype(np.int32),
        "paths": reach.row[first].astype(np.int32),
        "shares": np.bincount(inverse, reach.data).astype(np.float32),
        "places": corners[first].astype(np.int32),
    }


def greatest(tensors: np.ndarray) -> np.ndarray:
    """The larger principal value of tensors that lie in a plane, or 0 where that is no tension."""
    cells = tensors.reshape(-1, 9)
    trace, squares = cells[:, 0] + cells[:, 4] + cells[:, 8], np.einsum("ni,ni->n", cells, cells)
    return np.maximum(trace + np.sqrt(np.maximum(2 * squares - trace**2, 0)), 0) / 2
