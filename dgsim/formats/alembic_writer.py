"""Alembic output: a transform for each group and object, over a PolyMesh or linear Curves in world space."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dgsim.base.files import atomic_path
from dgsim.formats.alembic_curves import CLOSED, LINEAR
from dgsim.formats.alembic_polygons import reversed_corners
from dgsim.formats.alembic_properties import GROUP_KEY
from dgsim.formats.alembic_reader import RATE_KEYS
from dgsim.formats.ogawa import Archive, Compound, Object, Property, kept_name, legal_name
from dgsim.formats.outline import Branch, outline
from dgsim.formats.usd_measures import without_measured
from dgsim.formats.velocities import velocities
from dgsim.formats.writer import FrameWriter, Shot
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.widths import WIDTH, widths_of

_MATRIX = 0x30  # among the operations of a transform
_Values = Iterator[tuple[Property, np.ndarray]]


class AlembicWriter(FrameWriter):
    """Streams to disk. A sample's velocities are written with the next sample."""

    def __init__(self, path: Path, shot: Shot) -> None:
        super().__init__(path, shot)
        self._archive: Archive | None = None
        self._shapes: dict[int, _Shape] = {}
        self._recent: dict[int, list[Mesh]] = {}

    def _open(self) -> Archive:
        scratch = self._resources.enter_context(atomic_path(self._path))
        archive = Archive(self._resources.enter_context(scratch.open("wb")))
        self._add_branches(archive.top, outline(self._shot), set())
        return archive

    def _add_branches(self, parent: Object, branches: list[Branch], taken: set[str]) -> None:
        for branch in branches:
            name, about = legal_name(branch.name, taken)
            transform, schema = _add_object(parent, name, "Xform_v3", ".xform", about)
            schema.scalar(".inherits").set(0, np.array([True]))
            schema.scalar(".ops").set(0, np.array([_MATRIX], np.uint8))
            schema.scalar(".vals").set(0, np.eye(4).ravel())
            within: set[str] = set()
            self._add_branches(transform, branch.children, within)
            if branch.mesh is not None:
                shape, _ = legal_name(f"{name}Shape", within)
                self._shapes[branch.mesh] = _Shape(transform, shape, self._shot.meshes[branch.mesh].is_curves)

    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        archive = self._archive = self._archive or self._open()
        index = self.frame_count
        self._recent[index] = meshes
        self._recent.pop(index - 3, None)
        boxes = np.array([shape.set(index, meshes[place]) for place, shape in self._shapes.items()])
        whole = np.concatenate([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])
        archive.top.properties.scalar(".childBnds", interpretation="box").set(index, whole)
        if index:
            self._set_velocities(index - 1)

    def _set_velocities(self, index: int) -> None:
        around = [self._recent.get(near) for near in (index - 1, index + 1)]
        for place, shape in self._shapes.items():
            before, after = (meshes[place] if meshes else None for meshes in around)
            mesh = self._recent[index][place]
            shape.set_velocities(index, mesh, velocities(before, mesh, after, self._shot.seconds_apart))

    def _finish(self, *, stopped: bool) -> None:
        assert self._archive
        shot, count = self._shot, self.frame_count
        self._recent.pop(count, None)
        self._set_velocities(count - 1)
        for shape in self._shapes.values():
            shape.finish()
        about = {
            "_ai_Application": "dgsim",
            "_ai_Description": f"Y up, and one unit is {shot.metres_per_unit:g} m",
            **dict.fromkeys(RATE_KEYS, shot.fps),
        }
        self._archive.finish(about, shot.start / shot.fps, shot.seconds_apart, count)
        self.paths.append(self._path)


def _add_object(
    parent: Object, name: str, kind: str, holder: str, about: dict[str, object]
) -> tuple[Object, Compound]:
    """And the compound property that holds its schema."""
    schema = {"schema": f"AbcGeom_{kind}"}
    if holder != ".xform":
        schema["schemaBaseType"] = "AbcGeom_GeomBase_v1"
    made = parent.child(name, **schema, **about, schemaObjTitle=f"AbcGeom_{kind}:{holder}")
    return made, made.properties.compound(holder, **schema)


def _walk(mesh: Mesh) -> np.ndarray | slice:
    """The points to write. A loop ends on its first again."""
    return mesh.topology.closed_walk if mesh.topology.cyclic.any() else slice(None)


class _Shape:
    def __init__(self, transform: Object, name: str, is_curves: bool) -> None:
        kind = "Curve_v2" if is_curves else "PolyMesh_v1"
        self._object, self._schema = _add_object(transform, name, kind, ".geom", {})
        self._topology: Topology | None = None
        self._steady: list[tuple[Property, np.ndarray]] = []  # what that topology makes
        self._moves = False

    def set(self, index: int, mesh: Mesh) -> np.ndarray:
        """Returns its bounds."""
        schema, walk, widths = self._schema, _walk(mesh), widths_of(mesh.topology)
        radius = 0 if widths is None else widths.max() / 2
        box = np.concatenate([mesh.points.min(0) - radius, mesh.points.max(0) + radius], dtype=np.float64)
        schema.scalar(".selfBnds", interpretation="box").set(index, box)
        schema.array("P", geoScope="vtx", interpretation="point").set(index, mesh.points[walk])
        if mesh.topology is not self._topology:
            own = without_measured(mesh)
            elements = self._curves(own) if mesh.is_curves else self._polygons(own)
            self._steady, self._topology = [*elements, *self._extras(own)], mesh.topology
        for held, values in self._steady:
            held.set(index, values)
        for name, measured in mesh.measures.items():
            for held, values in _parameter(schema.compound(".arbGeomParams"), name, measured[walk]):
                held.set(index, values)
        return box

    def set_velocities(self, index: int, mesh: Mesh, values: np.ndarray) -> None:
        self._moves |= bool(values.any())
        self._schema.array(".velocities", interpretation="vector").set(index, values[_walk(mesh)])

    def finish(self) -> None:
        if not self._moves:
            self._schema.discard(".velocities")

    def _curves(self, mesh: Mesh) -> _Values:
        schema, cyclic = self._schema, mesh.topology.cyclic
        yield schema.array("nVertices"), mesh.topology.curve_counts + cyclic
        yield schema.scalar("curveBasisAndType"), np.array([LINEAR, cyclic.all(), 0, 0], np.uint8)
        if cyclic.any() and not cyclic.all():
            yield schema.compound(".userProperties").array(CLOSED), cyclic.astype(np.uint8)
        if (widths := widths_of(mesh.topology)) is not None:
            yield from _parameter(schema, "width", widths[_walk(mesh)])

    def _polygons(self, mesh: Mesh) -> _Values:
        schema, topology = self._schema, mesh.topology
        clockwise = reversed_corners(topology.counts)
        yield schema.array(".faceIndices"), topology.indices[clockwise]
        yield schema.array(".faceCounts"), topology.counts
        if topology.uvs is not None and topology.uv_indices is not None:
            unmapped = topology.uv_indices < 0
            uvs = np.vstack([topology.uvs, np.zeros((int(unmapped.any()), 2), np.float32)])
            rows = np.where(unmapped, len(topology.uvs), topology.uv_indices)
            yield from _parameter(schema, "uv", uvs, rows[clockwise])
        taken: set[str] = set()
        for name, weights in _group_weights(mesh).items():
            legal, about = legal_name(name, taken)
            least = np.minimum.reduceat(weights[topology.indices], topology.face_starts)
            if len(faces := np.flatnonzero(least).astype(np.int32)):
                _, held = _add_object(self._object, legal, "FaceSet_v1", ".faceset", about)
                yield held.scalar(".selfBnds", interpretation="box"), np.repeat([1.0, -1], 3)  # none
                yield held.array(".faces"), faces

    def _extras(self, mesh: Mesh) -> _Values:
        extras, topology, walk = self._schema.compound(".arbGeomParams"), mesh.topology, _walk(mesh)
        taken = set(mesh.measures)
        # Maya makes colour sets only of colours that are given for corners.
        corners = topology.indices[reversed_corners(topology.counts)] if len(topology.counts) else None
        for place, (name, colors) in enumerate(topology.color_sets.items()):
            legal, about = legal_name(name, taken)
            about |= {"interpretation": "rgba"[: colors.shape[1]], "mayaColorSet": int(place == 0)}
            yield from _parameter(extras, legal, colors[walk], corners, **about)
        for name, values in topology.attributes.items():
            if name != WIDTH or widths_of(topology) is None:
                legal, about = legal_name(name, taken)
                yield from _parameter(extras, legal, values[walk], None, **about)
        for name, weights in _group_weights(mesh).items():
            about = {GROUP_KEY: 1, **kept_name(name)}
            legal, _ = legal_name(f"{name}_weights", taken)
            yield from _parameter(extras, legal, weights[walk].astype(np.float32), None, **about)


def _group_weights(mesh: Mesh) -> dict[str, np.ndarray]:
    groups = mesh.topology.groups.items()
    return {name: group.dense() for name, group in groups if group.point_count == len(mesh.points)}


def _parameter(
    parent: Compound, name: str, values: np.ndarray, corners: np.ndarray | None = None, **more: object
) -> _Values:
    """Floats for each point, or with `corners` the row that each corner has."""
    width = values[:1].size
    extent = width if width in (2, 3) or "interpretation" in more else 1
    about = {
        "isGeomParam": "true",
        "geoScope": "vtx" if corners is None else "fvr",
        "podName": "float32_t",
        "podExtent": extent,
        "arrayExtent": width // extent,
        **({"interpretation": "vector"} if extent > 1 else {}),
        **more,
    }
    if corners is None:
        yield parent.array(name, **about), values.reshape(-1, extent)
    else:
        indexed = parent.compound(name, **about)
        yield indexed.array(".vals", **about), values
        yield indexed.array(".indices"), corners.astype(np.uint32)
