"""From a command's arguments, or the selection, to vertices, edges and faces."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, MissingNameError
from dgsim.cmds.current import scene
from dgsim.cmds.resolve import Geometry, find_geometry, find_node, find_nodes, flattened
from dgsim.geometry.components import NOUNS, count_of, vertices_of
from dgsim.graph import Node, Selected
from dgsim.graph.attribute import plain
from dgsim.graph.values import finite_array
from dgsim.nodes.mesh import MeshShape

_NUMBERED = re.compile(r"([^.]+)\.(vtx|cv|vrts|pnts|pt|e|f)\[(?:[*:]|(\d{1,18})(?::(\d{1,18}))?)\]")
_GROUP = re.compile(r"([^.]+)\.group\[(.+)\]")
_OTHER_COMPONENT = re.compile(r"[^.]+\.(?:e|f|map|vtxFace)\[.*")


def is_component(name: Any) -> bool:
    return isinstance(name, str) and any(it.fullmatch(name) for it in (_NUMBERED, _GROUP, _OTHER_COMPONENT))


def _component_owner(name: str) -> tuple[Node, Geometry, int]:
    node = find_node(name)
    geometry = find_geometry(node)
    return node if isinstance(node, MeshShape) else geometry.visible_shape, geometry, geometry.point_count


def find_component(name: str, owner_of: Callable[[str], Any] = _component_owner) -> Selected:
    """The shape and the vertices of `mesh.vtx[3]`, `mesh.vtx[3:7]` (7 included), `mesh.vtx[*]` or
    `mesh.group[hem]`; or the edges of `mesh.e[3]` or the faces of `mesh.f[3]`."""
    parts = _NUMBERED.fullmatch(name) or _GROUP.fullmatch(name)
    if not parts:
        raise DgsimError(f"{name}: only vertices, edges and faces can be named, as in 'mesh.vtx[3:7]'.")
    shape, geometry, count = owner_of(parts[1])
    if parts.re is _GROUP:
        return Selected(shape, tuple(geometry.group(parts[2]).vertices.tolist()))
    kind = parts[2] if parts[2] in NOUNS else "vtx"
    count = count if kind == "vtx" else count_of(geometry.input_shape["inMesh"].get(), kind)
    first, last = (int(parts[3]), int(parts[4] or parts[3])) if parts[3] else (0, count - 1)
    if not first <= last < count:
        raise MissingNameError(f"{name}: the mesh has {count} {NOUNS[kind]}; give a rising range below that.")
    if kind == "vtx":
        return Selected(shape, tuple(range(first, last + 1)))
    return components_of(shape, geometry, kind, np.arange(first, last + 1))


def components_of(shape: Node, geometry: Geometry, kind: str, indices: Any) -> Selected:
    present, vertices = vertices_of(geometry.input_shape["inMesh"].get(), kind, np.asarray(indices, int))
    return Selected.of(shape, kind, present.tolist(), vertices.tolist())


def find_items(names: Iterable[Any]) -> list[Selected]:
    """Nodes and components, in the order given."""
    found: list[Selected] = []
    owner_of = functools.cache(_component_owner)  # a box of vertices is thousands of runs on one mesh
    for name in flattened(names):
        if isinstance(name, Selected):
            found.append(name)
        elif is_component(name):
            found.append(find_component(name, owner_of))
        else:
            found += map(Selected, find_nodes([name]))
    return found


def given_or_selected(objects: Sequence[Any], command_name: str) -> list[Selected]:
    if items := find_items(objects) if objects else list(scene().selection):
        return items
    raise DgsimError(f"{command_name}: no object is named or selected; name one.")


def split_groups(vertices: Any, geometry: Geometry) -> tuple[list[str], Any]:
    """The groups among some vertices, given by name or as components, and the rest."""
    if not _is_text(vertices):
        return [], vertices
    groups, rest = [], []
    for name in map(str, flattened([vertices])):
        if parts := _GROUP.fullmatch(name):
            _own_vertices(name, geometry)
            groups.append(parts[2])
        elif is_component(name):
            rest.append(name)
        else:
            geometry.group(name)
            groups.append(name)
    return list(dict.fromkeys(groups)), rest


def _is_text(vertices: Any) -> bool:
    first = vertices[0] if isinstance(vertices, list | tuple) and vertices else vertices
    return isinstance(first, str)


def _own_vertices(name: str, geometry: Geometry) -> np.ndarray:
    if not is_component(name):
        return geometry.group(name).vertices
    item = find_component(name)
    if item.node not in (geometry.input_shape, geometry.visible_shape):
        raise DgsimError(f"Those vertices are on {item.node}; give vertices of {geometry.transform}.")
    return np.array(item.vertices, np.int32)


def find_vertices(vertices: Any, geometry: Geometry) -> np.ndarray:
    """Distinct int32 indices in rising order, from indices, a boolean mask, components or groups' names."""
    return np.unique(listed_vertices(vertices, geometry))


def listed_vertices(vertices: Any, geometry: Geometry) -> np.ndarray:
    owner, count = geometry.transform, geometry.point_count
    if _is_text(vertices):
        vertices = np.concatenate([_own_vertices(str(name), geometry) for name in flattened([vertices])])
    try:
        values = list(vertices) if isinstance(vertices, set | frozenset) else plain(vertices)
        indices = np.asarray(values).reshape(-1)
    except (TypeError, ValueError):
        indices = np.array([None])
    if indices.dtype == bool and len(indices) == count:
        indices = np.flatnonzero(indices)
    if indices.dtype.kind not in "iuf":
        raise DgsimError(f"{owner}: give vertices as indices, as a mask of {count} or as '{owner}.vtx[3:7]'.")
    valid = (indices >= 0) & (indices < count) & (indices == np.floor(indices))
    if not valid.all():
        raise DgsimError(f"{owner} has no vertex {indices[valid.argmin()]}; give 0 to {count - 1}.")
    return indices.astype(np.int32)


def find_values(values: Any, vertices: Any, geometry: Geometry, before: np.ndarray, place: str) -> np.ndarray:
    """`before` with one value, or one for each, written at `vertices`; with None, at every vertex."""
    given = finite_array(values, place, "a number or a flat list of numbers")
    indices = np.arange(len(before)) if vertices is None else listed_vertices(vertices, geometry)
    if given.shape not in ((), indices.shape):
        got = f"{len(given)} values" if given.ndim == 1 else f"an array of shape {list(given.shape)}"
        raise DgsimError(f"{place} cannot take {got} for {len(indices)} vertices; give one for each.")
    after = before.copy()
    after[indices] = given
    return after


def selected_vertices(geometry: Geometry, command_name: str) -> np.ndarray:
    shapes = geometry.input_shape, geometry.visible_shape
    chosen = [item.vertices for item in scene().selection if item.vertices and item.node in shapes]
    if not chosen:
        raise DgsimError(
            f"{command_name}: no vertices of {geometry.transform} are given or selected; give some."
        )
    return np.concatenate(chosen)
