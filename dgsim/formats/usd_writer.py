"""USD output: a Mesh or linear BasisCurves prim for each object, with points and extent at every frame."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path
from dgsim.formats.usd_curves import CLOSED
from dgsim.formats.usd_reader import GROUP_WEIGHTS
from dgsim.formats.writer import FrameWriter, Shot
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup
from dgsim.geometry.widths import WIDTH, widths_of


class UsdWriter(FrameWriter):
    """The stage stays in memory until the end. A time code is a frame."""

    def __init__(self, path: Path, shot: Shot) -> None:
        from pxr import Usd, UsdGeom

        super().__init__(path, shot)
        self._stage = stage = Usd.Stage.CreateInMemory()
        UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
        UsdGeom.SetStageMetersPerUnit(stage, shot.metres_per_unit)
        stage.SetTimeCodesPerSecond(shot.fps)
        stage.SetFramesPerSecond(shot.fps)
        stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Root").GetPrim())
        self._prims = []
        self._layouts: list[tuple[np.ndarray | slice, float]] = []  # the points to write, and their radius
        taken: set[str] = set()
        for name, mesh in zip(shot.names, shot.meshes, strict=True):
            schema = UsdGeom.BasisCurves if mesh.is_curves else UsdGeom.Mesh
            prim, widths = schema.Define(stage, f"/Root/{_identifier(name, taken)}"), widths_of(mesh.topology)
            order, written = _set_curves(prim, mesh) if mesh.is_curves else (slice(None), mesh)
            if not mesh.is_curves:
                _set_polygons(prim, mesh.topology)
            _set_primvars(prim, written.topology)
            _set_groups(prim, written)
            self._prims.append(prim)
            self._layouts.append((order, 0 if widths is None else widths.max() / 2))

    def _append(self, frame: float, points: list[np.ndarray]) -> None:
        from pxr import Vt

        for prim, (order, radius), positions in zip(self._prims, self._layouts, points, strict=True):
            extent = np.array([positions.min(0) - radius, positions.max(0) + radius])
            for attribute, values in (prim.GetPointsAttr(), positions[order]), (prim.GetExtentAttr(), extent):
                sample = Vt.Vec3fArray.FromNumpy(values)
                attribute.Set(sample, frame)
                if self.frame_count == 0:
                    attribute.Set(sample)  # for readers that ask for no particular time

    def _finish(self, *, stopped: bool) -> None:
        from pxr import Tf

        start = self._shot.start
        for prim in self._prims:
            prim.GetPointsAttr().ClearAtTime(start + self.frame_count)
            prim.GetExtentAttr().ClearAtTime(start + self.frame_count)
        self._stage.SetStartTimeCode(start)
        self._stage.SetEndTimeCode(start + self.frame_count - 1)
        with atomic_path(self._path) as scratch:
            try:
                saved = self._stage.GetRootLayer().Export(str(scratch))
            except Tf.ErrorException:
                saved = False
            if not saved:
                raise DgsimError(f"{self._path}: USD could not write it; free space or use another path.")
        self.paths.append(self._path)


def _identifier(name: str, taken: set[str]) -> str:
    """A new name in plain ASCII, which is all that USD before version 24.03 reads."""
    stem = re.sub(r"^(?=\d|$)|\W", "_", name, flags=re.ASCII)
    identifier, number = stem, 1
    while identifier in taken:
        identifier, number = f"{stem}_{number}", number + 1
    taken.add(identifier)
    return identifier


def _set_polygons(prim: Any, topology: Topology) -> None:
    from pxr import UsdGeom, Vt

    prim.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(topology.counts))
    prim.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(topology.indices))
    # USD's default would smooth the mesh, moving the cloth off the points that were simulated.
    prim.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    prim.CreateDoubleSidedAttr(True)


def _set_curves(prim: Any, curves: Mesh) -> tuple[np.ndarray, Mesh]:
    """The points to write, and what is left to write at them."""
    from pxr import Sdf, UsdGeom, Vt

    topology, widths = curves.topology, widths_of(curves.topology)
    counts, cyclic, order = topology.curve_counts, topology.cyclic, np.arange(len(curves.points))
    if cyclic.any() and not cyclic.all():
        counts, order = counts + cyclic, topology.closed_walk
        prim.GetPrim().CreateAttribute(CLOSED, Sdf.ValueTypeNames.BoolArray).Set(cyclic.tolist())
    prim.CreateTypeAttr(UsdGeom.Tokens.linear)
    prim.CreateWrapAttr(UsdGeom.Tokens.periodic if cyclic.all() else UsdGeom.Tokens.nonperiodic)
    prim.CreateCurveVertexCountsAttr(Vt.IntArray.FromNumpy(counts))
    attributes = {name: values[order] for name, values in topology.attributes.items()}
    if widths is not None:
        prim.CreateWidthsAttr(Vt.FloatArray.FromNumpy(attributes.pop(WIDTH).ravel()))
        prim.SetWidthsInterpolation(UsdGeom.Tokens.vertex)
    color_sets = {name: colors[order] for name, colors in topology.color_sets.items()}
    groups = {
        name: VertexGroup.from_weights(group.dense()[order])
        for name, group in topology.groups.items()
        if group.point_count == len(curves.points)
    }
    return order, Mesh(curves.points[order], Topology((), (), None, None, attributes, color_sets, groups))


def _set_groups(prim: Any, mesh: Mesh) -> None:
    from pxr import Sdf, UsdGeom, Vt

    taken: set[str] = set()
    for name, group in mesh.topology.groups.items():
        if group.point_count != len(mesh.points):
            continue
        identifier, members = _identifier(name, taken), Vt.IntArray.FromNumpy(group.vertices)
        subset = UsdGeom.Subset.CreateGeomSubset(prim, identifier, UsdGeom.Tokens.point, members).GetPrim()
        if identifier != name:
            subset.SetDisplayName(name)
        if (group.weights < 1).any():
            weights = Vt.DoubleArray.FromNumpy(group.weights)
            subset.CreateAttribute(GROUP_WEIGHTS, Sdf.ValueTypeNames.DoubleArray).Set(weights)


def _set_primvars(prim: Any, topology: Topology) -> None:
    from pxr import Sdf, UsdGeom, Vt

    types, taken = Sdf.ValueTypeNames, {"st"}

    def create(name: str, kind: Any, values: np.ndarray, interpolation: str = "vertex") -> Any:
        primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, kind, interpolation)
        primvar.Set(kind.type.pythonClass.FromNumpy(np.ascontiguousarray(values)))
        return primvar

    if topology.uvs is not None and topology.uv_indices is not None:
        uvs, unmapped = topology.uvs, topology.uv_indices < 0
        spare_row = np.zeros((int(unmapped.any()), 2), np.float32)
        st = create("st", types.TexCoord2fArray, np.vstack([uvs, spare_row]), "faceVarying")
        st.SetIndices(Vt.IntArray.FromNumpy(np.where(unmapped, len(uvs), topology.uv_indices)))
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
