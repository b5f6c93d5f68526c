"""A cloth's true tension in the frame that was just solved. Its stretch would include the solver's error."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from dgsim.geometry.grouping import listed_by, spans
from dgsim.geometry.vectors import unit_rows
from dgsim.gpu.launch.host import start_sharing, view_on_host
from dgsim.gpu.tension import Bearing, gather_tensions
from dgsim.solver.layout import Part
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet


class Tensions(NamedTuple):
    tensors: np.ndarray  # [points, 3, 3] in the space of the cloth's start
    greatest: np.ndarray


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
        first_corner, corners = listed_by(points, count)
        self._bearing = view_on_host(
            Bearing(),
            first_corner=first_corner,
            corners=corners,
            areas=self._areas,
            yarns=np.pad(yarns, ((0, 0), (0, 1))).astype(np.float32),
            **_entries(cords, braces, points, count),
        )

    def start_gathering(
        self, part: Part, carried: np.ndarray, loads: np.ndarray, scales: np.ndarray
    ) -> Callable[[], Tensions]:
        """Call the result to get them, in N/m times `scales` [points, warp and weft].

        `part` may be torn. The rest are as in `Bearing`, and `carried` is overwritten.
        """
        assert part.sheet
        count = len(part.sheet.point_areas)
        found = Tensions(np.zeros((count, 3, 3), np.float32), np.zeros(count, np.float32))
        if not len(self._areas):
            return lambda: found
        self._bound(carried)
        view_on_host(
            self._bearing,
            triangles=np.ascontiguousarray(part.sheet.triangles, np.int32),
            carried=carried,
            loads=loads,
            origins=part.origins,
            point_areas=part.sheet.point_areas,
            scales=np.ascontiguousarray(scales, np.float32),
            **found._asdict(),
        )
        finish = start_sharing(gather_tensions, part.used, self._bearing)

        def gathered() -> Tensions:
            finish()
            return found

        return gathered

    def _bound(self, carried: np.ndarray) -> None:
        """A yarn that two pins force past its limit pulls without bound, on nothing that moves."""
        if len(held := self._held):
            forced, carried[:, held] = carried[:, held], 0
            most = (np.abs(carried).max(0) / self._areas).max() * self._areas[held]
            carried[:, held] = np.clip(forced, -most, most)


def _entries(cords: csr_array, braces: csr_array, points: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """As in `Bearing`. A path has one at each point, whose corners part only where it is cut."""
    reach = vstack([cords, braces]).tocoo()
    corners, ways = reach.col >> 1, (reach.col & 1) + 2 * (reach.row >= cords.shape[0])
    keys = (4 * points[corners].astype(np.int64) + ways) << 32 | reach.row
    keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    sizes = np.bincount(keys >> 32, minlength=4 * count)
    firsts = np.append(0, (-(-sizes // 4)).cumsum())
    entries = {
        "paths": reach.row[first],
        "shares": np.bincount(inverse, reach.data),
        "places": corners[first],
    }
    filled = spans(4 * firsts[:-1], sizes)
    for name, values in entries.items():
        entries[name] = np.zeros(4 * firsts[-1], np.float32 if name == "shares" else np.int32)
        entries[name][filled] = values
    return {"first_entry": firsts.astype(np.int32), **entries}
