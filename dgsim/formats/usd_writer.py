"""USD output: a Mesh, linear BasisCurves or Points prim for each object, with points at every frame."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path
from dgsim.formats.outline import Branch, outline
from dgsim.formats.spool import Spool
from dgsim.formats.usd_curves import CLOSED
from dgsim.formats.usd_measures import without_measured, write_measures
from dgsim.formats.usd_points import set_particle_frames
from dgsim.formats.usd_polygons import GROUP_WEIGHTS
from dgsim.formats.usd_samples import Samples
from dgsim.formats.velocities import velocities
from dgsim.formats.writer import FrameWriter, Shot
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup
from dgsim.geometry.widths import WIDTH, widths_of

_UNSAVED_BYTES = 16 << 20


class UsdWriter(FrameWriter):
    """The samples wait in a scratch file until the end, since a late tear changes how all are written.

    A time code is a frame.
    """

    holds_particles = True

    def __init__(self, path: Path, shot: Shot) -> None:
        super().__init__(path, shot)
        self._spools: list[Spool] = []

    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        if not self._spools:
            # Beside the output, since the system's scratch folder may be in memory.
            file = tempfile.TemporaryFile(dir=self._path.parent)  # noqa: SIM115
            self._resources.callback(_discard, file)
            self._spools = [Spool(file) for _ in meshes]
        for spool, mesh in zip(self._spools, meshes, strict=True):
            spool.append(mesh)

    def _finish(self, *, stopped: bool) -> None:
        from pxr import Sdf, Tf

        with atomic_path(self._path) as scratch:
            is_text = scratch.suffix.lower() == ".usda"
            binary = (scratch.with_name(f"{scratch.name}.usdc") if is_text else scratch).absolute()
            try:
                self._write_binary(binary)
                saved = not is_text or Sdf.Layer.FindOrOpen(str(binary)).Export(str(scratch))
            except Tf.ErrorException:
                saved = False
            finally:
                if is_text:
                    binary.unlink(missing_ok=True)
            if not saved:
                raise DgsimError(f"{self._path}: USD could not write it; free space or use another path.")
        self.paths.append(self._path)

    def _write_binary(self, path: Path) -> None:
        """Saving a binary layer adds the new samples to its file, and lets go of them."""
        from pxr import Usd, UsdGeom

        shot, count, stage = self._shot, self.frame_count, Usd.Stage.CreateNew(str(path))
        UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
        UsdGeom.SetStageMetersPerUnit(stage, shot.metres_per_unit)
        stage.SetTimeCodesPerSecond(shot.fps)
        stage.SetFramesPerSecond(shot.fps)
        stage.SetStartTimeCode(shot.start)
        stage.SetEndTimeCode(shot.frame(count - 1))
        branches, unsaved = outline(shot), 0
        if len(branches) > 1 or not branches[0].children:
            branches = [Branch("Root", None, branches)]
        for index, prim in _defined(stage.GetPseudoRoot(), branches, shot):
            set_frames = set_particle_frames if shot.meshes[index].is_particles else _set_frames
            for mesh in set_frames(prim, self._spools[index], count, shot):
                unsaved += 2 * mesh.points.nbytes + sum(values.nbytes for values in mesh.measures.values())
                if unsaved > _UNSAVED_BYTES:
                    stage.Save()
                    unsaved = 0
        stage.SetDefaultPrim(stage.GetPseudoRoot().GetChildren()[0])
        stage.Save()


def _discard(file: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # closing tries again to write to a full disk
        file.close()


def _defined(parent: Any, branches: list[Branch], shot: Shot) -> Iterator[tuple[int, Any]]:
    """Each mesh's prim. One may not be inside another, so an object with children is a group of its name."""
    from pxr import UsdGeom

    taken: set[str] = set()
    for branch in branches:
        if branch.mesh is None or branch.children:
            group = _child(UsdGeom.Xform, parent, branch.name, taken)
            own = [] if branch.mesh is None else [Branch(branch.name, branch.mesh)]
            yield from _defined(group.GetPrim(), own + branch.children, shot)
        else:
            mesh = shot.meshes[branch.mesh]
            schema = (
                UsdGeom.BasisCurves
                if mesh.is_curves
                else UsdGeom.Points
                if mesh.is_particles
                else UsdGeom.Mesh
            )
            yield branch.mesh, _child(schema, parent, branch.name, taken)


def _child(schema: Any, parent: Any, name: str, taken: set[str]) -> Any:
    identifier = _identifier(name, taken)
    child = schema.Define(parent.GetStage(), parent.GetPath().AppendChild(identifier))
    if identifier != name:
        child.GetPrim().SetDisplayName(name.encode(errors="replace").decode())
    return child


def _set_frames(prim: Any, spool: Spool, count: int, shot: Shot) -> Iterator[Mesh]:
    """Yields each sample once the stage has it."""
    from pxr import Vt

    moves = any(not np.array_equal(a.points, b.points) for a, b in itertools.pairwise(spool.first(count)))
    is_periodic = all(mesh.is_curves and mesh.topology.cyclic.all() for mesh in spool.first(count))
    samples, last = Samples(shot), None
    for index, (mesh, after) in enumerate(itertools.pairwise(itertools.chain(spool.first(count), [None]))):
        assert mesh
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
        if moves:
            values.append(
                (prim.GetVelocitiesAttr(), velocities(last, mesh, after, shot.seconds_apart)[order])
            )
        for attribute, rows in values:
            sample = Vt.Vec3fArray.FromNumpy(rows)
            attribute.Set(sample, shot.frame(index))
            if last is None:
                attribute.Set(sample)  # for readers that ask for no particular time
        write_measures(prim, mesh.measures, order, shot.frame(index))
        yield mesh
        last = mesh


def _set_topology(prim: Any, mesh: Mesh, samples: Samples, is_periodic: bool) -> np.ndarray | slice:
    """Returns the points to write."""
    order, written = _set_curves(prim, mesh, samples, is_periodic) if mesh.is_curves else (slice(None), mesh)
    if not mesh.is_curves:
        _set_polygons(prim, mesh.topology, samples)
    _set_primvars(prim, written.topology, samples)
    _set_groups(prim, written, samples)
    return order


def _identifier(name: str, taken: set[str]) -> str:
    """A new name of letters, digits and underscores."""
    from pxr import Sdf

    stem = "".join(
        each if each.isprintable() and Sdf.Path.IsValidIdentifier(f"_{each}") else "_" for each in name
    )
    stem = stem if Sdf.Path.IsValidIdentifier(stem) else f"_{stem}"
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
        subset = _child(UsdGeom.Subset, prim.GetPrim(), name, taken)
        subset.CreateElementTypeAttr(UsdGeom.Tokens.point)
        samples.set(subset.GetIndicesAttr(), group.vertices)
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
