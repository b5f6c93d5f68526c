"""Commands for named, weighted sets of vertices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.components import find_values, selected_vertices
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import Geometry, find_geometry
from dgsim.geometry.mesh import VertexGroup
from dgsim.geometry.painted import group_names


@command(w="weights")
def setVertexGroup(mesh: Any, name: str, vertices: Any = None, weights: Any = None, add: bool = False) -> str:
    """Make or replace a group, and return it as a component, such as `dress.group[hem]`.

    `weights`, from 0 to 1, is one number, one for each of `vertices`, or with no `vertices` one for every
    vertex. With neither, the selected vertices get 1. `add` keeps the weights of the other vertices.
    """
    geometry = find_geometry(mesh)
    if not name.strip():
        raise DgsimError(f"setVertexGroup: the group on {geometry.transform} has no name; give one.")
    if vertices is None and weights is None:
        vertices = selected_vertices(geometry, "setVertexGroup")
    before = np.zeros(geometry.point_count)
    if add and name in group_names(geometry.mesh):
        before = geometry.group(name).dense()
    place = f"{geometry.transform}.group[{name}]"
    after = find_values(1.0 if weights is None else weights, vertices, geometry, before, place)
    if (outside := (after < 0) | (after > 1)).any():
        raise DgsimError(
            f"{place} cannot have the weight {after[outside][0]:g} at vertex {outside.argmax()}; "
            "give weights from 0 to 1."
        )
    store_groups(geometry, {name: VertexGroup.from_weights(after)})
    return place


@command(edits=False)
def getVertexGroup(mesh: Any, name: str) -> np.ndarray:
    """The weight of every vertex, which is 0 outside the group."""
    return find_geometry(mesh).group(name).dense()


@command(edits=False)
def listVertexGroups(mesh: Any) -> list[str]:
    """The names that serve as groups on a mesh: its groups, and its point attributes of single numbers."""
    return group_names(find_geometry(mesh).mesh)


@command()
def removeVertexGroup(mesh: Any, name: str) -> None:
    """Take a group off a mesh, whether it was made by script or imported."""
    geometry = find_geometry(mesh)
    if name not in geometry.mesh.topology.groups:
        geometry.group(name)  # for its error
        raise DgsimError(f"{geometry.transform}: '{name}' is a point attribute, which stays; give a group.")
    store_groups(geometry, {name: None})


def store_groups(geometry: Geometry, groups: Mapping[str, VertexGroup | None]) -> None:
    plug = geometry.input_shape["vertexGroups"]
    plug.set({**plug.get(), **groups})
