"""USD output: a Mesh or linear BasisCurves prim for each object, with points and extent at every frame."""

from __future__ import annotations

import itertools
import re
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path
from dgsim.formats.usd_curves import CLOSED
from dgsim.formats.usd_measures import without_measured, write_measures
from dgsim.formats.usd_reader import GROUP_WEIGHTS
from dgsim.formats.usd_samples import Samples
from dgsim.formats.writer import FrameWriter, Shot
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup, same_polygons
from dgsim.geometry.opening import counterparts
from dgsim.geometry.widths import WIDTH, widths_of


class UsdWriter(FrameWriter):
    """The frames stay in memory until the end, since a late tear changes how all are written.

    A time code is a frame.
    """

    def __init__(self, path: Path, shot: Shot) -> None:
        super().__init__(path, shot)
        self._frames: list[list[Mesh]] = []

    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        self._frames.append(meshes)

    def _finish(self, *, stopped: bool) -> None:
        from pxr import Tf, Usd, UsdGeom

        shot, stage = self._shot, Usd.Stage.CreateInMemory()
        UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
        UsdGeom.SetStageMetersPerUnit(stage, shot.metres_per_unit)
        stage.SetTimeCodesPerSecond(shot.fps)
        stage.SetFramesPerSecond(shot.fps)
        stage.SetStartTimeCode(shot.start)
        stage.SetEndTimeCode(shot.start + self.frame_count - 1)
        stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Root").GetPrim())
        objects = list(map(deque, zip(*self._frames[: self.frame_count], strict=True)))
        self._frames.clear()
        taken: set[str] = set()
        for name, frames in zip(shot.names, objects, strict=True):
            schema = UsdGeom.BasisCurves if frames[0].is_curves else UsdGeom.Mesh
            _set_frames(schema.Define(stage, f"/Root/{_identifier(name, taken)}"), frames, shot)
        with atomic_path(self._path) as scratch:
            try:
                saved = stage.GetRootLayer().Export(str(scratch))
            except Tf.ErrorException:
                saved = False
            if not saved:
                raise DgsimError(f"{self._path}: USD could not write it; free space or use another path.")
        self.paths.append(self._path)


def _set_frames(prim: Any, frames: deque[Mesh], shot: Shot) -> None:
    """Each frame is let go as the stage takes it."""
    from pxr import Vt

    # USD cannot blend points that change in number, and renderers then blur by velocities.
    has_velocities = not all(itertools.starmap(same_polygons, itertools.pairwise(frames)))
    is_periodic = all(mesh.topology.cyclic.all() for mesh in frames)
    samples, last = Samples(shot.start), None
    for frame in shot.start + np.arange(len(frames)):
        mesh = frames.popleft()
        if last and mesh.topology is last.topology:
            samples.keep()
        else:
            order = _set_topology(prim, without_measured(mesh), samples, is_periodic)
            radius = 0 if (widths := widths_of(mesh.topology)) is None else widths.max() / 2
        samples.end_frame()
        values = [
            (prim.GetPointsAttr(), mesh.points[order]),
            (prim.GetExtentAttr(), np.array([mesh.points.min(0) - radius, mesh.points.max(0) + radius])),
        ]
        if has_velocities:
            moves = _moves(last, mesh, frames[0] if frames else None)
            values.append((prim.GetVelocitiesAttr(), moves[order] * np.float32(shot.fps)))
        for attribute, rows in values:
            sample = Vt.Vec3fArray.FromNumpy(rows)
            attribute.Set(sample, frame)
            if last is None:
                attribute.Set(sample)  # for readers that ask for no particular time
        write_measures(prim, mesh.measures, order, frame)
        last = mesh


def _moves(before: Mesh | None, mesh: Mesh, after: Mesh | None) -> np.ndarray:
    """Of its points in a frame: on to the next, or failing that from the last."""
    for other, sign in (after, 1), (before, -1):
        if other and (same := counterparts(mesh, other)) is not None:
            return sign * (other.points[same] - mesh.points)
    return np.zeros_like(mesh.points)


def _set_topology(prim: Any, mesh: Mesh, samples: Samples, is_periodic: bool) -> np.ndarray | slice:
    """Returns the points to write."""
    order, written = _set_curves(prim, mesh, samples, is_periodic) if mesh.is_curves else (slice(None), mesh)
    if not mesh.is_curves:
        _set_polygons(prim, mesh.topology, samples)
    _set_primvars(prim, written.topology, samples)
    _set_groups(prim, written, samples)
    return order


def _identifier(name: str, taken: set[str]) -> str:
    """A new name in plain ASCII, which is all that USD before version 24.03 reads."""
    stem = re.sub(r"^(?=\d|$)|\W", "_", name, flags=re.ASCII)
    identifier, number = stem, 1
    while identifier in taken:
        identifier, number = f"{stem}_{number}", number + 1
    taken.add(identifier)
    return identifier


def _set_polygons(prim: Any, topology: Topology, samples: Samples) -> None:
    from pxr import UsdGeom

    samples.set(prim.GetFaceVertexCountsAttr(), topology.counts)
    samples.set(prim.GetFaceVertexIndicesAttr(), topology.indices)
    # USD's default would smooth the mesh, moving the cloth off the points that were simulated.
    prim.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    prim.CreateDoubleSidedAttr(True)


def _set_curves(prim: Any, curves: Mesh, samples: Samples, is_periodic: bool) -> tuple[np.ndarray, Mesh]:
    """The points to write, and what is left to write at them."""
    from pxr import Sdf, UsdGeom

    topology, widths = curves.topology, widths_of(curves.topology)
    counts, cyclic, order = topology.curve_counts, topology.cyclic, np.arange(len(curves.points))
    if cyclic.any() and not is_periodic:
        counts, order = counts + cyclic, topology.closed_walk
        samples.set(prim.GetPrim().CreateAttribute(CLOSED, Sdf.ValueTypeNames.BoolArray), cyclic)
    prim.CreateTypeAttr(UsdGeom.Tokens.linear)
    prim.CreateWrapAttr(UsdGeom.Tokens.periodic if is_periodic else UsdGeom.Tokens.nonperiodic)
    samples.set(prim.GetCurveVertexCountsAttr(), counts)
    attributes = {name: values[order] for name, values in topology.attributes.items()}
    if widths is not None:
        samples.set(prim.GetWidthsAttr(), attributes.pop(WIDTH).ravel())
        prim.SetWidthsInterpolation(UsdGeom.Tokens.vertex)
    color_sets = {name: colors[order] for name, colors in topology.color_sets.items()}
    groups = {
        name: VertexGroup.from_weights(group.dense()[order])
        for name, group in topology.groups.items()
        if group.point_count == len(curves.points)
    }
    return order, Mesh(curves.points[order], Topology((), (), None, None, attributes, color_sets, groups))


def _set_groups(prim: Any, mesh: Mesh, samples: Samples) -> None:
    from pxr import Sdf, UsdGeom

    taken: set[str] = set()
    for name, group in mesh.topology.groups.items():
        if group.point_count != len(mesh.points):
            continue
        identifier = _identifier(name, taken)
        subset = UsdGeom.Subset.Define(prim.GetPrim().GetStage(), prim.GetPath().AppendChild(identifier))
        subset.CreateElementTypeAttr(UsdGeom.Tokens.point)
        samples.set(subset.GetIndicesAttr(), group.vertices)
        if identifier != name:
            subset.GetPrim().SetDisplayName(name)
        if (group.weights < 1).any():
            weights = subset.GetPrim().CreateAttribute(GROUP_WEIGHTS, Sdf.ValueTypeNames.DoubleArray)
            samples.set(weights, group.weights)


def _set_primvars(prim: Any, topology: Topology, samples: Samples) -> None:
    from pxr import Sdf, UsdGeom

    types, taken = Sdf.ValueTypeNames, {"st"}

    def create(name: str, kind: Any, values: np.ndarray, interpolation: str = "vertex") -> Any:
        primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, kind, interpolation)
        samples.set(primvar.GetAttr(), values)
        return primvar

    if topology.uvs is not None and topology.uv_indices is not None:
        uvs, unmapped = topology.uvs, topology.uv_indices < 0
        spare_row = np.zeros((int(unmapped.any()), 2), np.float32)
        st = create("st", types.TexCoord2fArray, np.vstack([uvs, spare_row]), "faceVarying")
        samples.set(st.CreateIndicesAttr(), np.where(unmapped, len(uvs), topology.uv_indices))
        if unmapped.any():
            st.SetUnauthoredValuesIndex(len(uvs))
    for name, colors in topology.color_sets.items():
        if name == "displayColor":  # USD fixes this one's type
            colors = colors[:, :3]
        kind = types.Color3fArray if colors.shape[1] == 3 else types.Color4fArray
        create(_identifier(name, taken), kind, colors)
    vector_types = {(2,): types.Float2Array, (3,): types.Float3Array, (4,): types.Float4Array}
    for name, values in topology.attributes.items():
        if values.shape[1:] in vector_types:
            create(_identifier(name, taken), vector_types[values.shape[1:]], values)
        else:
            primvar = create(_identifier(name, taken), types.FloatArray, values.ravel())
            if values.ndim == 2:
                primvar.SetElementSize(values.shape[1])
