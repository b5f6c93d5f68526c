"""glTF 2.0 and GLB input: a mesh for each node that shows one, moved by its node, its skin and its morphs."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, Reading, summary_of
from dgsim.formats.gltf_accessors import Accessors
from dgsim.formats.gltf_clips import Clip
from dgsim.formats.gltf_document import Entry, open_document
from dgsim.formats.gltf_meshes import JoinedMesh, surfaces
from dgsim.formats.gltf_nodes import PLACEMENT, Hierarchy, composed, node_rig, skin_rig
from dgsim.formats.limits import check_limit
from dgsim.formats.rig import Rig, mirrors, posed
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.skin import Skin


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    with np.errstate(all="ignore"):  # what overflows is refused as a point that is not finite
        return _Reader(path, reading or Reading()).read()


def summarize(path: Path) -> FileSummary:
    return summary_of("glTF", read(path))


class _Reader:
    def __init__(self, path: Path, reading: Reading) -> None:
        document, binary = open_document(path)
        self._path, self._step = path, reading.step
        self._accessors = Accessors(binary)
        self._clip = Clip(document, self._accessors, reading, path)
        self._tree = Hierarchy(document, self._clip, self._accessors)
        self._meshes: dict[str, JoinedMesh | None] = {}
        self._rigs: dict[str, Rig] = {}

    def read(self) -> GeometryFile:
        shown = [index for index in self._tree.shown() if "mesh" in self._tree.nodes[index]]
        meshes = [item for index in shown for item in self._objects(index)]
        if not meshes:
            raise DgsimError(f"{self._path}: its scene has no triangles; export it with a mesh.")
        return GeometryFile(meshes, 1.0, "y", takes=self._clip.takes)

    def _objects(self, index: int) -> Iterator[NamedMesh]:
        node = self._tree.nodes[index]
        entry = node.target("mesh", "meshes")
        if not (joined := self._joined(entry)):
            return
        name = node.name or entry.name or self._path.stem
        parents = tuple(map(self._tree.name, self._tree.lineage(index)[:-1]))
        copies = self._copies(node)
        self._accessors.claim(len(copies), "objects", node)
        self._accessors.claim(len(copies) * len(joined.points), "points", node)
        self._accessors.claim((len(copies) - 1) * len(joined.mesh.topology.indices), "corners", node)
        for number, copy in enumerate(copies):
            own_name = f"{name}_{number}" if len(copies) > 1 else name
            (skin, mesh), source = self._skin(index, joined, copy), f"{self._path}, {own_name}"
            item = posed(own_name, mesh, skin, float(self._clip.frames[0]), self._step, source)
            yield attrs.evolve(item, parents=parents)

    def _joined(self, mesh: Entry) -> JoinedMesh | None:
        if mesh.place not in self._meshes:
            primitives = surfaces(mesh)
            if len(primitives) < len(mesh.children("primitives")):
                warn(f"{self._path}: the points and lines of {mesh.name or mesh.place} are left out.")
            self._meshes[mesh.place] = JoinedMesh(primitives, self._accessors) if primitives else None
        return self._meshes[mesh.place]

    def _copies(self, node: Entry) -> np.ndarray:
        """[copies, 4, 4] within the node."""
        given = node.child("extensions").child("EXT_mesh_gpu_instancing").child("attributes")
        parts, count = {name: np.array([usual], float) for name, usual in PLACEMENT.items()}, None
        for name, usual in PLACEMENT.items():
            if name.upper() in given:
                parts[name] = self._accessors.floats(given, name.upper(), len(usual), count=count)
                count = len(parts[name])
        self._accessors.claim(32 * (count or 0), "numbers", node)
        return composed(**parts)

    def _skin(self, index: int, joined: JoinedMesh, copy: np.ndarray) -> tuple[Skin, Mesh]:
        """A skinned mesh ignores its own node. Any other is a skin of that one joint."""
        node, points = self._tree.nodes[index], joined.points
        morphs, morph_weights = self._morphs(index, joined)
        rig = self._rig(node.target("skin", "skins")) if "skin" in node else None
        if rig and (influences := joined.influences(len(rig.joints))):
            joints, weights = rig.joints[influences[0]], influences[1]
        else:
            rig = node_rig(self._tree, index)
            joints, weights = np.full((len(points), 1), rig.joints[0]), np.ones((len(points), 1))
        skin = rig.skin(points, joints, weights, morphs, morph_weights, within=copy)
        if mirrors(skin, copy @ rig.to_world):
            return skin, Mesh(points, joined.mesh.topology.flipped())
        return skin, joined.mesh

    def _rig(self, skin: Entry) -> Rig:
        if skin.place not in self._rigs:
            joints = skin.indices("joints", "nodes")
            check_limit(len(joints), "joints", self._path)
            if not joints:
                raise skin.fault("has no joints")
            unbinds = np.tile(np.eye(4), (len(joints), 1, 1))
            if "inverseBindMatrices" in skin:
                given = self._accessors.floats(skin, "inverseBindMatrices", 16).reshape(-1, 4, 4)
                if len(given) < len(joints):
                    raise skin.fault("has fewer inverse bind matrices than joints")
                unbinds[:, :, :3] = given[: len(joints), :, :3]
            self._rigs[skin.place] = skin_rig(self._tree, joints, unbinds)
        return self._rigs[skin.place]

    def _morphs(self, index: int, joined: JoinedMesh) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
        """The targets that the clip uses, and their weights."""
        node, still = self._tree.nodes[index], np.zeros(joined.morph_count)
        for owner in (node.target("mesh", "meshes"), node):
            still = owner.numbers("weights", still) if len(still) else still
        weights = self._clip.values(index, "weights", still)
        used = np.flatnonzero(weights.any(axis=0))
        return (joined.morphs(used), weights[:, used]) if len(used) else (None, None)
