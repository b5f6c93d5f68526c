"""A Mesh prim's polygons, primvars and subsets."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.usd_prims import name_of, values_of
from dgsim.geometry.build import build_mesh
from dgsim.geometry.mesh import Mesh, VertexGroup

GROUP_WEIGHTS = "dgsim:weights"  # on a subset of points, one for each index


def polygon_mesh(prim: Any, points: np.ndarray, time: float, source: str) -> Mesh:
    from pxr import UsdGeom

    counts, indices = values_of(prim, "faceVertexCounts", time), values_of(prim, "faceVertexIndices", time)
    if counts.sum() != len(indices) or (counts < 3).any() or ((indices < 0) | (indices >= len(points))).any():
        raise DgsimError(f"{source}: its faces do not fit its {len(points)} points; export it again.")
    authored = UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
    primvars = [primvar for primvar in authored if not primvar.GetPrimvarName().startswith("skel:")]
    mesh = build_mesh(points, None, None, *_per_point(primvars, len(points), indices, time), source=source)
    uvs, uv_indices = _uvs(primvars, indices, time, source)
    topology = attrs.evolve(
        mesh.topology,
        counts=counts,
        indices=indices,
        uvs=uvs,
        uv_indices=uv_indices,
        groups=subset_groups(prim, counts, indices, len(points), time, source),
    )
    is_clockwise = UsdGeom.Mesh(prim).GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded
    return Mesh(points, topology.flipped() if is_clockwise else topology)


def subset_groups(
    prim: Any, counts: np.ndarray, indices: np.ndarray, point_count: int, time: float, source: str
) -> dict[str, VertexGroup]:
    """The subsets of faces, edges and points."""
    from pxr import UsdGeom

    groups = {}
    for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim)):
        child, kind = subset.GetPrim(), subset.GetElementTypeAttr().Get()
        members, weights = values_of(child, "indices", time), np.zeros(point_count)
        given = (
            values_of(child, GROUP_WEIGHTS, time)
            if child.HasAttribute(GROUP_WEIGHTS)
            else np.ones(len(members))
        )
        limit = len(counts) if kind == "face" else point_count
        if (
            given.shape != members.shape
            or not ((members >= 0) & (members < limit) & np.isfinite(given)).all()
        ):
            warn(
                f"{source}: its subset '{child.GetName()}' does not fit the mesh, and makes no vertex group."
            )
            continue
        if kind == "face":
            weights[indices[np.isin(np.arange(len(counts)), members).repeat(counts)]] = 1
        elif kind in ("point", "edge"):
            weights[members] = given.clip(0, 1)
        else:
            continue
        groups[name_of(child)] = VertexGroup.from_weights(weights)
    return groups


def _is_uv_set(primvar: Any) -> bool:
    return primvar.GetTypeName().role == "TextureCoordinate" or primvar.GetPrimvarName() == "st"


def _per_point(
    primvars: list[Any], point_count: int, indices: np.ndarray, time: float
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Attributes and colour sets: the numeric primvars that have one value for each point.

    Maya and Blender write colours for each corner, and those are averaged.
    """
    attributes: dict[str, np.ndarray] = {}
    color_sets: dict[str, np.ndarray] = {}
    for primvar in primvars:
        is_color, interpolation = primvar.GetTypeName().role == "Color", primvar.GetInterpolation()
        if is_color and interpolation == "faceVarying":
            colors = np.array(primvar.ComputeFlattened(time), ndmin=1)
            if colors.ndim == 2 and len(colors) == len(indices) and np.isfinite(colors).all():
                sums = np.stack([np.bincount(indices, part, point_count) for part in colors.T], 1)
                color_sets[primvar.GetPrimvarName()] = (
                    sums / np.bincount(indices, None, point_count).clip(1)[:, None]
                )
        if interpolation not in ("vertex", "varying") or _is_uv_set(primvar):
            continue
        values, width = np.array(primvar.ComputeFlattened(time), ndmin=1), primvar.GetElementSize()
        if values.dtype.kind in "biuf" and values.ndim <= 2 and len(values) == point_count * width:
            kind = color_sets if is_color else attributes
            has_rows = primvar.HasAuthoredElementSize()
            kind[primvar.GetPrimvarName()] = values.reshape(point_count, -1) if has_rows else values
    return attributes, color_sets


def _uvs(
    primvars: list[Any], indices: np.ndarray, time: float, source: str
) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
    sets = [
        primvar for primvar in primvars if _is_uv_set(primvar) and primvar.GetInterpolation() != "uniform"
    ]
    if not sets or len(indices) == 0:
        return None, None
    primvar = min(sets, key=lambda candidate: candidate.GetPrimvarName() != "st")
    uvs = np.array(primvar.Get(time), np.float32, ndmin=2)[:, :2]
    rows = np.array(primvar.GetIndices(time), int) if primvar.IsIndexed() else np.arange(len(uvs))
    if primvar.GetInterpolation() != "faceVarying" and len(rows) > indices.max():
        rows = rows[indices]
    fits = len(rows) == len(indices) and rows.min() >= 0 and rows.max() < len(uvs)
    if not (fits and uvs.shape[1] == 2 and np.isfinite(uvs).all()):
        raise DgsimError(f"{source}: its UVs '{primvar.GetPrimvarName()}' are damaged; export it again.")
    return uvs, np.where(rows == primvar.GetUnauthoredValuesIndex(), -1, rows)
