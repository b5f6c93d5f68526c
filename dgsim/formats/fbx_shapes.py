"""The meshes and curves of an FBX file, each in the space of its own geometry."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from dgsim.formats.fbx_bytes import damaged
from dgsim.formats.fbx_scene import NO_INDEX, FbxScene, rows, whole_numbers
from dgsim.formats.limits import check_limit
from dgsim.geometry.build import build_curves, build_mesh
from dgsim.geometry.grouping import places_along
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup

_OPEN = 0  # of a NURBS curve; the others are periodic and closed


def polygons(scene: FbxScene, node: Any, source: str) -> Mesh:
    """Faces of fewer than three corners, which are loose edges, are left out."""
    mesh = node.mesh
    check_limit(mesh.num_indices, "corners", source)
    points, indices = rows(mesh.vertices, 3), whole_numbers(mesh.vertex_indices)
    starts, counts = rows(mesh.faces, 2, np.int64).T
    if (indices >= len(points)).any():
        raise damaged(source, f"its faces do not fit its {len(points):,} points")
    faces = np.full(len(indices), -1)  # of each corner
    owners, places = places_along(counts)
    faces[starts[owners] + places] = owners
    kept = np.append(counts >= 3, False)[faces]
    built = build_mesh(points, None, color_sets=_color_sets(mesh, indices, len(points)), source=source)
    uvs, uv_indices = _uvs(mesh, faces, source)
    members: dict[str, list[np.ndarray]] = {}
    for name, vertices in _members(scene, node, indices, faces):
        members.setdefault(name, []).append(vertices[vertices < len(points)])
    groups = {name: VertexGroup.of_vertices(np.hstack(parts), len(points)) for name, parts in members.items()}
    topology = attrs.evolve(
        built.topology,
        counts=counts[counts >= 3],
        indices=indices[kept],
        uvs=uvs,
        uv_indices=None if uv_indices is None else uv_indices[kept],
        groups={name: group for name, group in groups.items() if len(group.vertices)},
    )
    return Mesh(built.points, topology)


def turned_inside_out(topology: Topology) -> Topology:
    """For a mirrored mesh, so that its faces still look outwards. Each keeps its first corner."""
    starts, counts = topology.face_starts.repeat(topology.counts), topology.counts.repeat(topology.counts)
    order = starts + (starts - np.arange(len(starts))) % counts
    uv_indices = None if topology.uv_indices is None else topology.uv_indices[order]
    return attrs.evolve(topology, indices=topology.indices[order], uv_indices=uv_indices)


def _color_sets(mesh: Any, indices: np.ndarray, point_count: int) -> dict[str, np.ndarray]:
    """The colours of a point's corners are averaged. A point with none is white."""
    sets: dict[str, np.ndarray] = {}
    for number, color_set in enumerate(mesh.color_sets, 1):
        colors, chosen = rows(color_set.vertex_color.values, 4), whole_numbers(color_set.vertex_color.indices)
        if len(chosen) != len(indices):
            continue
        painted = chosen < len(colors)
        sums = [np.bincount(indices[painted], part, point_count) for part in colors[chosen[painted]].T]
        shares = np.bincount(indices[painted], minlength=point_count)[:, None]
        name = color_set.name or f"colorSet{number}"
        while name in sets:
            name += f"_{number}"
        sets[name] = np.where(shares > 0, np.stack(sums, 1) / shares.clip(1), 1)
    return sets


def _uvs(mesh: Any, faces: np.ndarray, source: str) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
    uvs, chosen = rows(mesh.vertex_uv.values, 2), whole_numbers(mesh.vertex_uv.indices)
    if not len(uvs) or len(chosen) != len(faces):
        return None, None
    if not (np.abs(uvs) < np.finfo(np.float32).max).all():
        raise damaged(source, "its UVs are not all finite")
    return uvs, np.where(np.isin(faces, faces[chosen >= len(uvs)]), -1, chosen)


def _members(
    scene: FbxScene, node: Any, indices: np.ndarray, faces: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """The name and the vertices of each material, polygon group and selection set."""
    mesh = node.mesh
    materials = [scene.name(one) or f"material{number}" for number, one in enumerate(node.materials, 1)]
    groups = [group.name or f"polygonGroup{group.id}" for group in mesh.face_groups]
    for names, of_faces in ((materials, mesh.face_material), (groups, mesh.face_group)):
        if len(of_faces) == mesh.num_faces:
            of_corners = np.append(whole_numbers(of_faces), NO_INDEX)[faces]
            order = of_corners.argsort(kind="stable")
            parts = np.split(indices[order], of_corners[order].searchsorted(np.arange(len(names)), "right"))
            yield from zip(names, parts, strict=False)
    for selection in scene.loaded.selection_sets:
        for part in selection.nodes:
            if part.target_mesh is mesh and part.target_node in (None, node):
                edges, chosen = rows(mesh.edges, 2, np.int64), whole_numbers(part.edges)
                on_edges = indices[edges[chosen[chosen < len(edges)]].ravel()]
                on_faces = indices[np.isin(faces, whole_numbers(part.faces))]
                name = scene.name(selection) or "set"
                yield name, np.hstack([whole_numbers(part.vertices), on_edges, on_faces])


def lines(curve: Any, source: str) -> Mesh | None:
    """A line that ends where it starts is closed."""
    points, indices = rows(curve.control_points, 3), whole_numbers(curve.point_indices)
    if (indices >= len(points)).any():
        raise damaged(source, f"its lines do not fit its {len(points):,} points")
    # In the file, a negative index is a line's last point. ufbx makes it the next one's first.
    firsts = [segment.index_begin + 1 for segment in curve.segments][1:]
    runs = [run for run in np.split(points[indices], firsts) if len(run) > 1]
    closed = [len(run) > 3 and np.array_equal(run[0], run[-1]) for run in runs]
    runs = [run[: len(run) - is_closed] for run, is_closed in zip(runs, closed, strict=True)]
    return build_curves(runs, closed, source=source) if runs else None


def nurbs_polyline(curve: Any, source: str) -> Mesh | None:
    """It lies on the curve, and has as many points as that has control points."""
    from scipy.interpolate import BSpline

    basis, control = curve.basis, rows(curve.control_points, 4)
    knots, count = rows(basis.knot_vector, 1).ravel(), len(control)
    needed = len(knots) - basis.order
    if not (basis.valid and 2 <= count <= needed and 2 <= basis.order <= needed):
        return None
    closed = basis.topology != _OPEN and count > 2
    if basis.order == 2:
        return build_curves([control[:, :3]], closed, source=source)
    control[:, :3] *= control[:, 3:]
    along = np.linspace(basis.t_min, basis.t_max, count, endpoint=not closed)
    weighted = BSpline(knots, control[np.arange(needed) % count], basis.order - 1)(along)
    return build_curves([weighted[:, :3] / weighted[:, 3:]], closed, source=source)
