"""A BasisCurves prim as polylines."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup
from dgsim.geometry.splines import BASES, Splines
from dgsim.geometry.widths import WIDTH

# A prim is periodic or not as a whole. In a mixed one, loops repeat their first point and this flags them.
CLOSED = "dgsim:closed"


class CurvesPrim:
    def __init__(self, prim: Any, control_points: np.ndarray, time: float, source: str) -> None:
        self._prim, self._time, self._source = prim, time, source
        self._splines = splines = self._read_splines(len(control_points))
        self._blend = splines.from_control_points()
        counts, lasts = splines.counts, np.cumsum(splines.counts) - 1
        flagged = np.array(self._get(CLOSED) or (), bool)
        self._cyclic = flagged if flagged.shape == counts.shape else np.full(len(counts), splines.periodic)
        self._cyclic &= counts > 2
        meets = (control_points[lasts] == control_points[lasts - counts + 1]).all(axis=1)
        repeats = self._cyclic & meets & (counts > 3) & (splines.basis == "linear")
        self._counts, self._kept = counts - repeats, np.delete(np.arange(counts.sum()), lasts[repeats])

    def _get(self, name: str) -> Any:
        return self._prim.GetAttribute(name).Get(self._time) if self._prim.HasAttribute(name) else None

    def _read_splines(self, point_count: int) -> Splines:
        counts, wrap = np.array(self._get("curveVertexCounts") or (), np.int64), self._get("wrap")
        basis = "linear" if self._get("type") == "linear" else self._get("basis")
        if basis not in BASES:
            raise DgsimError(f"{self._source}: the basis '{basis}' is not read; use {', '.join(BASES)}.")
        if counts.sum() != point_count or (counts < 0).any():
            raise DgsimError(
                f"{self._source}: its curves do not fit its {point_count} points; export it again."
            )
        splines = Splines(
            counts, basis, wrap == "periodic", wrap == "pinned" and basis in ("bspline", "catmullRom")
        )
        if (misfits := splines.misfits).any():
            raise DgsimError(
                f"{self._source}: curve {misfits.argmax()} has {counts[misfits.argmax()]} points, which make "
                f"no {wrap} {basis} curve; delete it, or export the curves as linear."
            )
        return splines

    def points(self, control_points: np.ndarray) -> np.ndarray:
        return self._blend(control_points)[self._kept]

    def mesh(self, points: np.ndarray, scale: float, groups: dict[str, VertexGroup]) -> Mesh:
        """`scale` is the transform's, and `groups` are of control points."""
        from pxr import UsdGeom

        attributes: dict[str, np.ndarray] = {}
        color_sets: dict[str, np.ndarray] = {}
        for primvar in UsdGeom.PrimvarsAPI(self._prim).GetPrimvarsWithAuthoredValues():
            name, values = primvar.GetPrimvarName(), np.array(primvar.ComputeFlattened(self._time), ndmin=1)
            if (
                values.dtype.kind not in "biuf"
                or values.ndim > 2
                or name == "widths"
                or name.startswith("skel:")
            ):
                continue
            if not primvar.GetTypeName().isArray and len(values) > 1:
                values = values[None]
            elif primvar.HasAuthoredElementSize() and len(values) % max(primvar.GetElementSize(), 1) == 0:
                values = values.reshape(-1, values[: max(primvar.GetElementSize(), 1)].size or 1)
            if (spread := self._spread(values, primvar.GetInterpolation(), name)) is not None:
                is_color = primvar.GetTypeName().role == "Color" and spread.shape[1:] in ((3,), (4,))
                (color_sets if is_color else attributes)[name] = spread
        attributes.pop(WIDTH, None)
        if (widths := self._widths()) is not None:
            attributes[WIDTH] = widths.clip(0) * scale
        groups = {name: VertexGroup.from_weights(group.dense()[self._kept]) for name, group in groups.items()}
        return Mesh(
            points, Topology((), (), None, None, attributes, color_sets, groups, self._counts, self._cyclic)
        )

    def _widths(self) -> np.ndarray | None:
        """The primvar overrides the attribute."""
        from pxr import UsdGeom

        primvar = UsdGeom.PrimvarsAPI(self._prim).GetPrimvar("widths")
        if primvar and primvar.HasAuthoredValue():
            given, interpolation = primvar.ComputeFlattened(self._time), primvar.GetInterpolation()
        else:
            given, interpolation = self._get("widths"), UsdGeom.Curves(self._prim).GetWidthsInterpolation()
        values = np.array(() if given is None else given).reshape(-1)
        return self._spread(values, interpolation, "widths") if len(values) else None

    def _spread(self, values: np.ndarray, interpolation: str, name: str) -> np.ndarray | None:
        """At each point. Exporters often leave the interpolation unsaid, so the size has the last word."""
        splines = self._splines
        counts = splines.counts
        sizes = {
            "vertex": counts.sum(),
            "varying": splines.joints.sum(),
            "uniform": len(counts),
            "constant": 1,
        }
        fitting = [kind for kind, size in sizes.items() if size == len(values)]
        if not fitting or values.dtype.kind not in "biuf" or not (np.abs(values) < 1e38).all():
            warn(f"{self._source}: its '{name}' does not fit the curves or is not finite, and is left out.")
            return None
        kind, values = interpolation if interpolation in fitting else fitting[0], values.astype(np.float64)
        if kind == "vertex":
            return self.points(values)
        if kind == "varying":
            return splines.from_joints()(values)[self._kept]
        return np.repeat(values, self._counts if kind == "uniform" else len(self._kept), axis=0)
