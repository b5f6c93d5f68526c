"""USD input: meshes and curves in world space, with the animation of their points and transforms."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, PointCache, Reading, bounds_of
from dgsim.formats.source import read_bytes
from dgsim.formats.usd_curves import CurvesPrim
from dgsim.geometry.build import build_mesh, checked_frames
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.geometry.widths import mean_scale

_MOST_FRAMES = 100_000
GROUP_WEIGHTS = "dgsim:weights"  # on a subset of points, one for each index


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    from pxr import UsdGeom

    with _opened(path) as stage:
        meshes, unread = [], []
        for prim in _point_prims(stage):
            if prim.IsA(UsdGeom.Mesh) or prim.IsA(UsdGeom.BasisCurves):
                meshes.append(_named_mesh(prim, f"{path}, {prim.GetPath()}"))
            elif prim.IsA(UsdGeom.Curves):
                unread.append(prim)
        if not meshes:
            raise DgsimError(
                f"{path}: it has no Mesh prim with points, and no BasisCurves; export one of those."
            )
        if unread:
            warn(f"{path}: {unread[0].GetTypeName()} are left out; export them as BasisCurves.")
        return GeometryFile(meshes, **_conventions(stage))


def summarize(path: Path) -> FileSummary:
    from pxr import UsdGeom

    with _opened(path) as stage:
        points, faces, curves, longest = [np.empty((0, 3), np.float32)], 0, 0, np.zeros(1)
        for prim in _point_prims(stage):
            source = f"{path}, {prim.GetPath()}"
            times = _sample_times(prim, source)
            longest = max(longest, times, key=len)
            points.append(_world_samples(prim, times[:1], source)[0])
            if prim.IsA(UsdGeom.Mesh):
                faces += len(_values(prim, "faceVertexCounts", times[0]))
            elif prim.IsA(UsdGeom.Curves):
                curves += len(_values(prim, "curveVertexCounts", times[0]))
        return FileSummary(
            format="USD",
            points=sum(map(len, points)),
            faces=faces,
            curves=curves,
            frames=len(longest),
            start=float(longest[0]) if len(longest) > 1 else None,
            step=float(longest[1] - longest[0]) if len(longest) > 1 else None,
            bounds=bounds_of(np.vstack(points)),
            **_conventions(stage),
        )


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pxr import Tf, Usd

    read_bytes(path, 32)
    try:
        yield Usd.Stage.Open(str(path))
    except (Tf.ErrorException, UnicodeDecodeError):  # USD's message may quote bytes that are not text
        raise DgsimError(f"{path}: this is no USD file, or it is damaged; export or copy it again.") from None


def _conventions(stage: Any) -> dict[str, Any]:
    """USD defines all three where a file is silent: centimetres, Y up and 24 frames a second."""
    from pxr import UsdGeom

    return {
        "metres_per_unit": UsdGeom.GetStageMetersPerUnit(stage),
        "up_axis": UsdGeom.GetStageUpAxis(stage).lower(),
        "fps": stage.GetTimeCodesPerSecond(),
    }


def _point_prims(stage: Any) -> list[Any]:
    from pxr import Usd, UsdGeom

    prims = (prim for prim in stage.Traverse(Usd.TraverseInstanceProxies()) if prim.IsA(UsdGeom.PointBased))
    return [prim for prim in prims if len(_values(prim, "points", Usd.TimeCode.EarliestTime()))]


def _lineage(prim: Any) -> Iterator[Any]:
    while not prim.IsPseudoRoot():
        yield prim
        prim = prim.GetParent()


def _values(prim: Any, attribute: str, time: Any) -> np.ndarray:
    values = prim.GetAttribute(attribute).Get(time)
    return np.empty(0, np.int32) if values is None else np.array(values, ndmin=1)


def _sample_times(prim: Any, source: str) -> np.ndarray:
    """The prim's own sample times if they are evenly spaced, or else every frame that they span."""
    from pxr import UsdGeom

    moves = [
        UsdGeom.Xformable(link).GetTimeSamples() for link in _lineage(prim) if link.IsA(UsdGeom.Xformable)
    ]
    times = np.unique(np.concatenate([prim.GetAttribute("points").GetTimeSamples(), *moves]))
    if len(times) < 2:
        return times if len(times) else np.zeros(1)
    if not times[-1] - times[0] < _MOST_FRAMES:
        raise DgsimError(f"{source}: its animation spans over {_MOST_FRAMES} frames; export a shorter range.")
    steps = np.diff(times)
    if steps[0] <= 1 and np.allclose(steps, steps[0], rtol=1e-3):
        return times
    return np.arange(math.floor(times[0]), math.ceil(times[-1]) + 1, dtype=float)


def _world_samples(prim: Any, times: np.ndarray, source: str) -> np.ndarray:
    from pxr import UsdGeom

    count = len(_values(prim, "points", times[0]))
    samples = np.empty((len(times), count, 3), np.float32)
    for sample, time in zip(samples, times, strict=True):
        points = _values(prim, "points", time)
        if points.shape != sample.shape:
            raise DgsimError(
                f"{source}: its points change in number at frame {time:g}, as where cloth tears; export one "
                "topology, or a single frame."
            )
        matrix = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time))
        with np.errstate(all="ignore"):
            sample[:] = points @ matrix[:3, :3] + matrix[3, :3]
    samples.flags.writeable = False
    return checked_frames(samples, count, source=source)


def _named_mesh(prim: Any, source: str) -> NamedMesh:
    if any(link.HasRelationship("skel:skeleton") for link in _lineage(prim)):
        raise DgsimError(f"{source}: skeletons are not read; bake the skinning to points when exporting.")
    if any(link.GetTypeName() == "PointInstancer" for link in _lineage(prim)):
        raise DgsimError(f"{source}: point instancers are not read; export the copies as meshes.")
    times = _sample_times(prim, source)
    samples = _world_samples(prim, times, source)
    if prim.GetTypeName() == "BasisCurves":
        mesh, samples = _curves(prim, samples, times[0], source)
    else:
        mesh = _mesh(prim, samples[0], times[0], source)
    cache = PointCache(samples, float(times[0]), float(times[1] - times[0])) if len(times) > 1 else None
    return NamedMesh(prim.GetName(), mesh, cache)


def _curves(prim: Any, control_points: np.ndarray, time: float, source: str) -> tuple[Mesh, np.ndarray]:
    """The polylines, and their points at each sample."""
    from pxr import UsdGeom

    curves, no_faces = CurvesPrim(prim, control_points[0], time, source), np.empty(0, np.int64)
    frames = np.stack([curves.points(sample).astype(np.float32) for sample in control_points])
    samples = checked_frames(frames, frames.shape[1], source=source)
    scale = mean_scale(np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time)))
    groups = _groups(prim, no_faces, no_faces, control_points.shape[1], time, source)
    return curves.mesh(samples[0], scale, groups), samples


def _mesh(prim: Any, points: np.ndarray, time: float, source: str) -> Mesh:
    from pxr import UsdGeom

    counts, indices = _values(prim, "faceVertexCounts", time), _values(prim, "faceVertexIndices", time)
    if counts.sum() != len(indices) or (counts < 3).any() or ((indices < 0) | (indices >= len(points))).any():
        raise DgsimError(f"{source}: its faces do not fit its {len(points)} points; export it again.")
    order = np.arange(len(indices))
    mirrored = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time).GetDeterminant() < 0
    if mirrored != (UsdGeom.Mesh(prim).GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded):
        order = np.repeat(2 * np.cumsum(counts) - counts - 1, counts) - order
    primvars = UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
    mesh = build_mesh(points, None, None, *_per_point(primvars, len(points), indices, time), source=source)
    uvs, uv_indices = _uvs(primvars, indices, time, source)
    topology = attrs.evolve(
        mesh.topology,
        counts=counts,
        indices=indices[order],
        uvs=uvs,
        uv_indices=None if uv_indices is None else uv_indices[order],
        groups=_groups(prim, counts, indices, len(points), time, source),
    )
    return Mesh(points, topology)


def _groups(
    prim: Any, counts: np.ndarray, indices: np.ndarray, point_count: int, time: float, source: str
) -> dict[str, VertexGroup]:
    """The subsets of faces, edges and points."""
    from pxr import UsdGeom

    groups = {}
    for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim)):
        child, kind = subset.GetPrim(), subset.GetElementTypeAttr().Get()
        members, weights = _values(child, "indices", time), np.zeros(point_count)
        given = (
            _values(child, GROUP_WEIGHTS, time)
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
        groups[child.GetDisplayName() or child.GetName()] = VertexGroup.from_weights(weights)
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
