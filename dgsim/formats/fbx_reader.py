"""FBX input, binary or text: meshes and curves in world space, moved by one take."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.base.extras import require_extra
from dgsim.formats import fbx_shapes
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, Reading, summary_of
from dgsim.formats.fbx_scene import FbxScene, lineage, matrix
from dgsim.formats.fbx_skin import Skins, first_skin
from dgsim.formats.fbx_take import Take, take_names
from dgsim.formats.isolated import read_isolated
from dgsim.formats.limits import check_limit
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.skin import Skin


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    require_extra("fbx", f"{path}: reading FBX", otherwise="export the file as USD or glTF")
    return read_isolated(_read, path, reading or Reading(), alone=True)


def summarize(path: Path) -> FileSummary:
    return summary_of("FBX", read(path))


def _read(path: Path, reading: Reading) -> GeometryFile:
    scene = FbxScene(path)
    loaded, take = scene.loaded, Take(scene, reading)
    shapes = _shapes(scene)
    if not shapes:
        raise DgsimError(f"{path}: it has no mesh and no curve; export it with its geometry, as polygons.")
    if len(loaded.nurbs_surfaces):
        warn(f"{path}: NURBS surfaces are left out; export them as polygons.")
    skins = Skins(scene, take)
    meshes = [_named_mesh(scene, node, mesh, skins, take) for node, mesh in shapes]
    return GeometryFile(
        meshes, loaded.settings.unit_meters, scene.up_axis, scene.fps, takes=take_names(scene)
    )


def _source(scene: FbxScene, node: Any) -> str:
    return f"{scene.path}, {scene.name(node)}"


def _shapes(scene: FbxScene) -> list[tuple[Any, Mesh]]:
    """One for each instance, in the order of the file's nodes."""
    loaded = scene.loaded
    check_limit(sum(mesh.num_vertices * len(mesh.instances) for mesh in loaded.meshes), "points", scene.path)
    check_limit(sum(mesh.num_indices * len(mesh.instances) for mesh in loaded.meshes), "corners", scene.path)
    shapes = [
        (node, fbx_shapes.polygons(scene, node, _source(scene, node)))
        for node in loaded.nodes
        if node.mesh is not None and node.mesh.num_vertices and not node.is_root
    ]
    for curves, make in (
        (loaded.line_curves, fbx_shapes.lines),
        (loaded.nurbs_curves, fbx_shapes.nurbs_polyline),
    ):
        for curve in curves:
            for node in curve.instances:
                if node.mesh is None and not node.is_root and (mesh := make(curve, _source(scene, node))):
                    shapes.append((node, mesh))
    return sorted(shapes, key=lambda shape: shape[0].element_id)


def _named_mesh(scene: FbxScene, node: Any, mesh: Mesh, skins: Skins, take: Take) -> NamedMesh:
    *parents, name = map(scene.name, lineage(node))
    source, placement = _source(scene, node), matrix(node.geometry_to_node) @ take.world(node)[0]
    skin = skins.of(node, mesh.points, source)
    if np.linalg.det(placement) < 0:
        mesh = Mesh(mesh.points, fbx_shapes.turned_inside_out(mesh.topology))
    item = NamedMesh.skinned(name, mesh, skin, take.start, take.step, source=source)
    # A character that holds still keeps its skin, since its pose may not be the bind pose.
    if not (_moves(skin) or (first_skin(node) is not None and len(take.times) > 1)):
        item = NamedMesh(name, item.mesh)
    is_cached = node.mesh is not None and len(node.mesh.cache_deformers) > 0
    return attrs.evolve(item, parents=tuple(parents), cache_matrix=placement if is_cached else None)


def _moves(skin: Skin) -> bool:
    tracks = skin.skeleton.poses[:, np.unique(skin.joints)], skin.morph_weights
    return any((track != track[0]).any() for track in tracks if track is not None)
