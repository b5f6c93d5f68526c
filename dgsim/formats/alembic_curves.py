"""An Alembic Curves object as polylines."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.alembic_properties import (
    Parameter,
    PointData,
    extra_parameters,
    members,
    parameter,
    values_of,
)
from dgsim.geometry.grouping import places_along
from dgsim.geometry.mesh import Topology
from dgsim.geometry.nurbs import knots_fit, nurbs_blend, repeated_points
from dgsim.geometry.splines import Blend, Splines
from dgsim.geometry.widths import WIDTH

# An object is periodic or not as a whole. In a mixed one, this user property flags the loops.
CLOSED = "dgsim:closed"
CUBIC, LINEAR, VARIABLE_ORDER = range(3)
_BASES = {0: "bspline", 1: "bezier", 2: "bspline", 3: "catmullRom"}
_HIGHEST_DEGREE = 15


class Curves:
    def __init__(self, geometry: dict[str, Any], control_points: np.ndarray, source: str) -> None:
        self._geometry, self._source = geometry, source
        self._counts = counts = self._get("nVertices").astype(np.int64)
        if counts.sum() != len(control_points) or "curveBasisAndType" not in geometry:
            raise DgsimError(
                f"{source}: its curves do not fit its {len(control_points)} points; export it again."
            )
        if counts.min() < 2:
            raise DgsimError(f"{source}: curve {counts.argmin()} has {counts.min()} points; delete it.")
        kind, wrap, basis, _ = geometry["curveBasisAndType"].getValue(0)
        flagged = values_of(members(geometry.get(".userProperties")).get(CLOSED), source)
        self._closed = (flagged != 0 if flagged.shape == counts.shape else wrap == 1) & (counts > 2)
        self._joints, self._dropped = counts, np.zeros(len(counts), bool)
        if kind == LINEAR:
            self._blend = self._splines("linear", control_points)
        elif basis not in _BASES:
            raise DgsimError(f"{source}: Hermite and power bases are not read; export linear curves.")
        elif kind == VARIABLE_ORDER or _BASES[basis] == "bspline":
            self._blend = self._nurbs(kind, control_points)
        else:
            self._blend = self._splines(_BASES[basis], control_points)
        self._kept = np.delete(np.arange(counts.sum()), np.cumsum(counts)[self._dropped] - 1)

    def _get(self, name: str) -> np.ndarray:
        return values_of(self._geometry.get(name), self._source)

    def _splines(self, basis: str, control_points: np.ndarray) -> Blend:
        """A loop that ends on its first point is an open curve without its last."""
        counts, closed = self._counts, self._closed
        if basis != "catmullRom":
            self._dropped = repeated_points(control_points, counts, closed.astype(int)) > 0
        splines = Splines(counts, basis, basis != "linear" and closed.all() and not self._dropped.any())
        if (misfits := splines.misfits).any():
            raise DgsimError(
                f"{self._source}: curve {misfits.argmax()} has {counts[misfits.argmax()]} points, which make "
                f"no {basis} curve; delete it, or export the curves as linear."
            )
        self._joints = splines.joints
        return splines.from_control_points()

    def _nurbs(self, kind: int, control_points: np.ndarray) -> Blend:
        counts, closed = self._counts, self._closed
        orders, knots, weights = self._get(".orders"), self._get(".knots").astype(float), self._get("w")
        degrees = orders.astype(int) - 1 if kind == VARIABLE_ORDER and orders.shape == counts.shape else 3
        degrees = np.minimum(np.clip(degrees, 1, _HIGHEST_DEGREE), counts - 1)
        repeats = repeated_points(control_points, counts, degrees * closed)
        self._joints = np.where(closed, counts - repeats, counts - degrees + 1)
        has_knots = knots_fit(knots, counts, degrees) and repeats[closed].all()
        has_weights = len(weights) == counts.sum() and ((weights > 0) & np.isfinite(weights)).all()
        return nurbs_blend(
            counts, degrees, closed, repeats, knots if has_knots else None, weights if has_weights else None
        )

    def points(self, control_points: np.ndarray) -> np.ndarray:
        return self._blend(control_points)[self._kept]

    def topology(self, scale: float) -> Topology:
        """`scale` is the transform's."""
        data, widths = PointData(), parameter(self._geometry.get(WIDTH), self._source)
        for each in [*extra_parameters(self._geometry, self._source), *filter(None, [widths])]:
            if each.scope == "con" and len(each.rows) > 1 and each is not widths:
                continue
            if (values := self._spread(each)) is not None:
                data.add(each, values)
        if WIDTH in data.attributes:
            data.attributes[WIDTH] = data.attributes[WIDTH].clip(0) * scale
        counts = self._counts - self._dropped
        return Topology(
            (), (), None, None, data.attributes, data.color_sets, data.groups, counts, self._closed
        )

    def _spread(self, given: Parameter) -> np.ndarray | None:
        counts, joints = self._counts, self._joints
        scope = given.scope_among({"vtx": counts.sum(), "var": joints.sum(), "uni": len(counts), "con": 1})
        if not (scope and given.is_sound):
            warn(f"{self._source}: its '{given.name}' does not fit the curves or is not finite: left out.")
            return None
        values = given.values[given.rows]
        if scope == "vtx":
            return self.points(values)
        if scope == "var":
            return self._from_joints()(values)[self._kept]
        return np.repeat(values, counts - self._dropped if scope == "uni" else len(self._kept), axis=0)

    def _from_joints(self) -> Blend:
        """Values that are given at the ends of spans, spread evenly along each curve."""
        curves, places = places_along(self._counts)
        joints, is_open = self._joints, ~self._closed | self._dropped
        along = places * (joints - is_open)[curves] / (self._counts - is_open)[curves]
        rows = (along.astype(int)[:, None] + np.arange(2)) % joints[curves, None]
        return Blend(
            (np.cumsum(joints) - joints)[curves, None] + rows, np.stack([1 - along % 1, along % 1], 1)
        )
