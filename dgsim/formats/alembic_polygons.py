"""An Alembic PolyMesh, or the cage of a SubD, as a topology."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.alembic_properties import (
    Parameter,
    PointData,
    extra_parameters,
    members,
    parameter,
    values_of,
    wanted_name,
)
from dgsim.geometry.mesh import Topology, VertexGroup


def reversed_corners(counts: np.ndarray) -> np.ndarray:
    """Each polygon's corners backwards. Alembic's go clockwise."""
    return np.repeat(2 * np.cumsum(counts) - counts - 1, counts) - np.arange(counts.sum())


def polygons(
    shape: Any, geometry: dict[str, Any], point_count: int, is_mirrored: bool, source: str
) -> Topology:
    counts, indices = (values_of(geometry.get(name), source) for name in (".faceCounts", ".faceIndices"))
    if counts.sum() != len(indices) or (counts < 0).any() or ((indices < 0) | (indices >= point_count)).any():
        raise DgsimError(f"{source}: its faces do not fit its {point_count} points; export it again.")
    order = np.arange(len(indices)) if is_mirrored else reversed_corners(counts)
    if (counts < 3).any():
        warn(f"{source}: its faces of fewer than 3 corners are left out.")
        order = order[np.repeat(counts >= 3, counts)]
    sizes = {"vtx": point_count, "var": point_count, "fvr": len(indices), "uni": len(counts), "con": 1}
    extras = list(extra_parameters(geometry, source))
    # Further UV sets are among the extras, and some exporters put the only one there.
    uv_sets = [each for each in extras if each.scope == "fvr" and each.values.shape[1:] == (2,)]
    uvs, uv_indices = parameter(geometry.get("uv"), source) or next(iter(uv_sets), None), None
    if uvs and len(indices):
        scope = uvs.scope_among({scope: sizes[scope] for scope in ("fvr", "vtx", "var")})
        if scope and uvs.is_sound and uvs.values.shape[1:] == (2,):
            uv_indices = (uvs.rows if scope == "fvr" else uvs.rows[indices])[order]
        else:
            warn(f"{source}: its UVs do not fit the mesh or are not finite, and are left out.")
    data = _per_point(extras, sizes, counts, indices, source)
    return Topology(
        counts[counts >= 3],
        indices[order],
        uvs.values if uvs and uv_indices is not None else None,
        uv_indices,
        data.attributes,
        data.color_sets,
        _face_sets(shape, counts, indices, point_count, source) | data.groups,
    )


def _per_point(
    extras: list[Parameter], sizes: dict[str, int], counts: np.ndarray, indices: np.ndarray, source: str
) -> PointData:
    """Colours that are given for corners or faces are averaged."""
    data = PointData()
    for each in extras:
        if not each.is_color and each.scope in ("con", "uni", "fvr"):
            continue
        scope, point_count = each.scope_among(sizes), sizes["vtx"]
        if not (scope and each.is_sound):
            warn(f"{source}: its '{each.name}' does not fit the mesh or is not finite, and is left out.")
            continue
        values = each.values[each.rows]
        if scope in ("vtx", "var"):
            data.add(each, values)
        elif each.is_color:
            corners = np.repeat(values, counts if scope == "uni" else len(indices) // len(values), axis=0)
            sums = np.stack([np.bincount(indices, part, point_count) for part in corners.T], axis=1)
            data.add(each, sums / np.bincount(indices, None, point_count).clip(1)[:, None])
    return data


def _face_sets(
    shape: Any, counts: np.ndarray, indices: np.ndarray, point_count: int, source: str
) -> dict[str, VertexGroup]:
    groups = {}
    for child in map(shape.getChild, range(shape.getNumChildren())):
        if held := members(members(child.getProperties()).get(".faceset")):
            name, faces = wanted_name(child), values_of(held.get(".faces"), source)
            if ((faces < 0) | (faces >= len(counts))).any():
                warn(f"{source}: its face set '{name}' does not fit the mesh, and makes no vertex group.")
                continue
            corners = np.isin(np.arange(len(counts)), faces).repeat(counts)
            groups[name] = VertexGroup.of_vertices(indices[corners], point_count)
    return groups
