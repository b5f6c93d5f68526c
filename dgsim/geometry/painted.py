"""Reading what a mesh holds at each vertex, by name. An error here leaves it to the caller to say where."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

import numpy as np

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.geometry.curve_groups import CURVE_GROUPS, curve_group
from dgsim.geometry.mesh import Mesh, VertexGroup

__all__ = [
    "CHANNELS",
    "Painted",
    "attribute_channel",
    "color_channel",
    "find_group",
    "group_names",
    "painted_names",
]

Painted = Literal["vertex group", "point attribute", "colour set"]
CHANNELS = ("R", "G", "B", "A")
_NAMES_SHOWN = 8


def group_names(mesh: Mesh) -> list[str]:
    """A point attribute of single numbers serves as a group too, as that is how most programs export one."""
    topology = mesh.topology
    scalars = [name for name, values in topology.attributes.items() if values.size == len(values)]
    return sorted({*topology.groups, *scalars, *(CURVE_GROUPS if len(topology.curve_counts) else ())})


def painted_names(mesh: Mesh, what: Painted) -> list[str]:
    if what == "vertex group":
        return group_names(mesh)
    return sorted(mesh.topology.color_sets if what == "colour set" else mesh.topology.attributes)


def find_group(mesh: Mesh, name: str) -> VertexGroup:
    if name not in (known := group_names(mesh)):
        raise _missing("vertex group", name, known, "make it with setVertexGroup")
    if name not in mesh.topology.groups:
        if name in CURVE_GROUPS and name not in mesh.topology.attributes:
            return curve_group(mesh, name)
        return VertexGroup.from_weights(mesh.topology.attributes[name].ravel().clip(0, 1))
    group = mesh.topology.groups[name]
    if group.point_count != len(mesh.points):
        raise DgsimError(
            f"the vertex group '{name}' was made for {group.point_count} vertices, and the mesh now has "
            f"{len(mesh.points)}; set it again, or bring it from the earlier mesh with loadMaps."
        )
    return group


def attribute_channel(mesh: Mesh, name: str, channel: int) -> np.ndarray:
    attributes = mesh.topology.attributes
    if name not in attributes:
        raise _missing("point attribute", name, attributes, "export the mesh with it")
    return _channel(attributes[name], channel, f"the point attribute '{name}'")


def color_channel(mesh: Mesh, name: str, channel: int) -> np.ndarray:
    color_sets = mesh.topology.color_sets
    if name not in color_sets:
        raise _missing("colour set", name, color_sets, "export the mesh with it")
    return _channel(color_sets[name], channel, f"the colour set '{name}'")


def _channel(values: np.ndarray, channel: int, what: str) -> np.ndarray:
    rows = values.reshape(len(values), -1)
    if channel >= rows.shape[1]:
        raise DgsimError(
            f"{what} has no channel {CHANNELS[channel]}; use {', '.join(CHANNELS[: rows.shape[1]])}."
        )
    return rows[:, channel].astype(np.float64)


def _missing(kind: str, name: str, known: Collection[str], remedy: str) -> MissingNameError:
    shown = [f"'{other}'" for other in list(known)[:_NAMES_SHOWN]] + ["..."] * (len(known) > _NAMES_SHOWN)
    choice = f", or use one that it has: {', '.join(shown)}" if known else ""
    return MissingNameError(f"the mesh has no {kind} '{name}'; {remedy}{choice}.{suggestion(name, known)}")
