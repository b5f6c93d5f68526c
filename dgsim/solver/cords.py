"""Where a cloth's cords run, and how much of its stiffness each carries.

One pass over the triangles carries tension only about one edge in a substep, so stiff cloth would sag like
rubber. Cords join points several edges apart along the yarns, and take the stiffness that is left over.
"""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.geometry.lengths import lengths_of
from dgsim.gpu.launch.host import share_on_host
from dgsim.gpu.tracing import measure_corners, trace_yarns
from dgsim.solver.material_inputs import Hierarchy
from dgsim.solver.sheet import Sheet

_USUAL_SPANS = (4.0, 16.0)  # in edges
_SHORTEST_SPAN = 2.0
_TRIANGLE_REACH = 2.0  # the triangles' own span, squared
_MEANS_KEPT = 7  # of the moduli, and of the rest states at the start and around a frame
_NO_VALUES, _NO_MARKS = np.zeros((0, 2)), np.zeros(0, np.int32)


@attrs.frozen
class Cords:
    ends: np.ndarray  # [c, 2]
    lengths: np.ndarray  # [c] of the cloth between the ends
    is_weft: np.ndarray  # [c]
    weights: np.ndarray  # [c] stiffness per unit of stretch modulus
    shorter_spans: np.ndarray  # [c] m^2: the squared spans of all that is shorter and pulls the same way
    paths: np.ndarray  # [c] its place among all that are traced; -1 for a sliver's


def spans_on(sheet: Sheet, hierarchy: Hierarchy | None) -> np.ndarray:
    """A reduced mesh has cords as long as its source's. Longer ones would lie slack round the same curves."""
    spans = np.array(hierarchy.spans if hierarchy else _USUAL_SPANS)
    return spans / min(sheet.coarseness, spans[0] / _SHORTEST_SPAN)


class Traced(NamedTuple):
    """The results of `trace_yarns`."""

    ends: np.ndarray
    lengths: np.ndarray
    asides: np.ndarray
    means: np.ndarray
    counts: np.ndarray
    mark_corners: np.ndarray
    mark_places: np.ndarray


def trace(
    sheet: Sheet,
    spans: np.ndarray,
    pinned: np.ndarray,
    values: np.ndarray = _NO_VALUES,
    first_marks: np.ndarray = _NO_MARKS,
) -> Traced:
    first_corner = np.full(len(pinned), -1, np.int32)
    first_corner[sheet.triangles.ravel()] = np.arange(sheet.triangles.size)
    first_corner[pinned] = -1
    ends = np.full((len(pinned), 4, len(spans)), -1, np.int32)
    lengths, asides, means = (np.zeros(ends.shape, np.float32) for _ in range(3))
    counts = np.zeros_like(ends)
    marks = [np.zeros((first_marks.max(initial=0), 2), scalar) for scalar in (np.int32, np.float32)]
    if len(sheet.triangles) and not pinned.all():
        surface = sheet.triangles.astype(np.int32), sheet.layouts.astype(np.float32), sheet.across
        corners = tuple(np.empty((sheet.triangles.size, 4), scalar) for scalar in (np.float32, np.int32))
        share_on_host(measure_corners, sheet.triangles.size, *surface, *corners)
        starts = first_corner, pinned.astype(np.int32), sheet.spacing.astype(np.float32)
        results = (
            spans.astype(np.float32),
            ends,
            lengths,
            asides,
            np.array(values, np.float32, order="C"),
            means,
        )
        marking = counts, first_marks, *marks
        share_on_host(trace_yarns, 4 * len(pinned), *surface, *corners, *starts, *results, *marking)
    return Traced(ends, lengths, asides, means, counts, *marks)


class PathMeans:
    def __init__(self, sheet: Sheet, spans: np.ndarray, pinned: np.ndarray) -> None:
        self._sheet, self._spans, self._pinned = sheet, spans, pinned
        self._kept: dict[bytes, np.ndarray] = {}

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """[paths] the means along each of positive values, given as [triangles, warp and weft]."""
        key = content_key(values)
        if (means := self._kept.pop(key, None)) is None:
            means = trace(self._sheet, self._spans, self._pinned, values).means.ravel()
            means = np.clip(means, values.min(), values.max()) if len(values) else means + 1
        self._kept = dict(list(self._kept.items())[1 - _MEANS_KEPT :]) | {key: means}
        return means


def trace_marks(
    sheet: Sheet, spans: np.ndarray, pinned: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """[paths] the first mark of each and how many it has; and the marks' corners and places."""
    counts = trace(sheet, spans, pinned).counts
    firsts = np.append(0, np.cumsum(counts.max(2))).astype(np.int32)
    traced = trace(sheet, spans, pinned, first_marks=firsts)
    return firsts[:-1].repeat(len(spans)), counts.ravel(), traced.mark_corners, traced.mark_places


def trace_cords(sheet: Sheet, spans: np.ndarray, points: np.ndarray, pinned: np.ndarray) -> list[Cords]:
    """One set for each span, the longest first, and last the cords that stand in for slivers."""
    ends, lengths = trace(sheet, spans, pinned)[:2]

    sets = []
    for level, span in reversed(list(enumerate(spans))):
        reached = ends[..., level]
        # Every stretch of yarn was traced from both its ends, unless one is a pin.
        start, direction = np.nonzero(
            (reached > np.arange(len(points))[:, None]) | (reached >= 0) & pinned[reached]
        )
        pairs, spacing = np.stack([start, reached[start, direction]], axis=1), sheet.spacing[start]
        length = np.maximum(
            lengths[start, direction, level], 0 if sheet.pattern else lengths_of(points, pairs), dtype=float
        )
        weights = sheet.point_areas[start] / (length * span * spacing)
        shorter = (_TRIANGLE_REACH + np.square(spans[:level]).sum()) * spacing**2
        sets.append(
            Cords(
                pairs,
                length,
                direction % 2 == 1,
                weights,
                shorter,
                (4 * start + direction) * len(spans) + level,
            )
        )
    none = np.zeros(len(sheet.slivers))
    return [
        *sets,
        Cords(
            sheet.slivers, lengths_of(points, sheet.slivers), none > 0, none + 1, none, np.full(len(none), -1)
        ),
    ]
