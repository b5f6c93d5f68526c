"""Commands that make curves from nothing: a rope, and hair on a mesh."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.components import find_items
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.hierarchy import parent
from dgsim.cmds.resolve import find_geometry
from dgsim.cmds.shapes import create_mesh_shape, select_transform
from dgsim.geometry.build import build_curves
from dgsim.geometry.follicles import follicles

_MOST_POINTS = 10_000_000


@command(l="length", s="segments", n="name")
def createRope(
    length: float | None = None, segments: float = 40, cyclic: bool = False, name: str | None = None
) -> str:
    """Make one level curve about the origin, and return its transform. `nStrands` then simulates it.

    It lies along X, or if `cyclic` is a ring. `length` is in scene units, and a metre by default.
    """
    length, count = (
        _length("createRope", length, 1),
        _count("createRope", "segments", segments, 1 + 2 * cyclic),
    )
    if cyclic:
        angles, radius = 2 * np.pi / count * np.arange(count), length / (2 * count * np.sin(np.pi / count))
        points = radius * np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1)
    else:
        points = np.linspace((-length / 2, 0, 0), (length / 2, 0, 0), count + 1)
    return select_transform(
        create_mesh_shape(build_curves([points], cyclic, source="createRope"), name or "rope#")
    )


@command(l="length", s="segments", c="count", n="name")
def growHair(
    scalp: Any = None,
    length: float | None = None,
    segments: float = 12,
    count: float | None = None,
    name: str | None = None,
) -> str:
    """Grow straight curves along the normals of a mesh or some of its vertices, and return their transform.

    Each vertex gets one, or `count` are spread over the faces between them. `length` is in scene units, and
    15 cm by default. The curves go under the mesh's transform, and so move with it.
    """
    items = find_items([scalp]) if scalp is not None else list(scene().selection)
    geometries = {find_geometry(item.node).input_shape for item in items}
    if len(geometries) != 1:
        raise DgsimError("growHair: name or select one mesh, or some of its vertices.")
    geometry = find_geometry(geometries.pop())
    mesh, chosen = geometry.mesh, [item.vertices for item in items if item.vertices]
    length, steps = _length("growHair", length, 0.15), _count("growHair", "segments", segments, 1)
    wanted = None if count is None else _count("growHair", "count", count, 1)
    is_chosen = np.isin(np.arange(len(mesh.points)), np.concatenate(chosen)) if chosen else None
    if (wanted or len(mesh.points)) * (steps + 1) > _MOST_POINTS:
        raise DgsimError(f"growHair: that is over {_MOST_POINTS:,} points; give a lower count or segments.")
    roots, normals = follicles(mesh, is_chosen, wanted)
    if not len(roots):
        remedy = "select all the corners of some faces" if wanted else "give vertices of a polygon mesh"
        raise DgsimError(f"growHair: there is no surface on {geometry.transform} to grow from; {remedy}.")
    curves = roots[:, None] + normals[:, None] * np.linspace(0, length, steps + 1)[:, None]
    shape = create_mesh_shape(build_curves(curves, source="growHair"), name or "hair#")
    parent(shape.parent, geometry.transform)
    return select_transform(shape)


def _length(command_name: str, given: float | None, metres: float) -> float:
    if given is not None and not 0 < given < np.inf:
        raise DgsimError(f"{command_name}: the length is {given:g}; give one above 0.")
    return given or metres / scene().settings.metres_per_unit


def _count(command_name: str, flag: str, given: float, least: int) -> int:
    if not least <= given <= _MOST_POINTS or given != int(given):
        raise DgsimError(
            f"{command_name}: {flag} is {given:g}; give a whole number, {least} to {_MOST_POINTS:,}."
        )
    return int(given)
