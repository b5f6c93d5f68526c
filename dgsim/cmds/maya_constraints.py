"""The set-ups of Maya's nConstraint menu, as types for `constrain`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import nucleus_of
from dgsim.cmds.cloth import nRigid
from dgsim.cmds.components import is_component
from dgsim.cmds.constraint_wiring import join_nucleus
from dgsim.cmds.current import scene, scene_time
from dgsim.cmds.flags import set_all
from dgsim.cmds.maya_components import Part, create_component, find_parts, selected_names
from dgsim.cmds.resolve import find_body, find_geometry, find_node
from dgsim.cmds.shapes import create_shape
from dgsim.graph import Node, Selected
from dgsim.nodes.maya_constraints.elements import BORDERS, EDGE, OBJECT, POINT
from dgsim.nodes.nucleus import Deformable, NCloth
from dgsim.nodes.transform import Transform

_NO_STRENGTH = {"strength": 0, "tangentStrength": 0}
_EXCLUDING = _NO_STRENGTH | {"excludeCollisions": 1, "displayConnections": 0}
_NEAREST = {"connectionMethod": 2, "componentRelation": 1}
_WELD = {"constraintMethod": 0, "connectionMethod": 1, "componentRelation": 1, "connectWithinComponent": 1}
SET_UPS: dict[str, dict[str, Any]] = {
    "transform": {"constraintRelation": 0},
    "pointToPoint": _NEAREST,
    "pointToSurface": {},
    "slideOnSurface": {
        "connectionUpdate": 1,
        "friction": 0.1,
        "strength": 0.02,
        "tangentStrength": 0.2,
        "localCollide": 1,
    },
    "weldBorders": _WELD | {"maxDistance": 0.05},
    "match": {"strength": 0.8, "tangentStrength": 0.2, "restLengthScale": 0},
    "force": _NO_STRENGTH
    | {"constraintRelation": 0, "force": 1, "dropoffDistance": 1, "strengthDropoff[1]": (1, 0, 1)},
    "tearableSurface": _WELD | {"maxDistance": 0.01, "glueStrength": 0.1, "tearable": 1},
    "collisionExclusion": _NEAREST | _EXCLUDING,
    "disableCollision": {"constraintRelation": 0} | _EXCLUDING,
}
MENU_NAMES = {
    "componentToComponent": "pointToPoint",
    "weld": "weldBorders",
    "weldAdjacentBorders": "weldBorders",
    "attractToMatchingMesh": "match",
    "forceField": "force",
    "excludeCollidePairs": "collisionExclusion",
}
_ON_SURFACE = ("pointToSurface", "slideOnSurface")
_FLAT_RAMPS = {"connectionDensityRange[0]": (0, 1, 1), "strengthDropoff[0]": (0, 1, 1)}


def _make(kind: str, a: Any, b: Any, name: str | None, attributes: dict[str, Any]) -> Node:
    if a is None and b is None:
        a, b = selected_sides(kind)
    parent = _parent(b) if kind == "transform" else None
    parts = _parts(kind, find_parts(a), [] if parent else find_parts(b))
    nucleus = _nucleus(kind, parts)
    _make_colliders(kind, parts, nucleus)
    node = create_shape("dynamicConstraint", name or "dynamicConstraint#")
    for plug, value in (_FLAT_RAMPS | SET_UPS[kind]).items():
        node[plug] = value
    if kind in ("pointToPoint", "collisionExclusion") and len(parts) == 1:
        node["connectWithinComponent"] = True
    set_all(node, attributes)
    for index, part in enumerate(parts):
        create_component(part)["outComponent"].connect(node["componentIds"][index])
    scene_time().connect(node["currentTime"])
    join_nucleus(node, [find_body(part.geometry.input_shape) for part in parts])
    if not node["constraintRelation"].get():
        _place(node, parts, parent, nucleus["startFrame"].get())
    scene().selection = [Selected(node)]
    return node


def selected_sides(kind: str) -> tuple[list[str], list[str]]:
    """As in Maya, a surface is the last whole object, and so is a parent if it is not cloth."""
    names = selected_names()
    wholes = [name for name in names if not is_component(name)]
    if kind == "transform":
        wholes = [name for name in wholes if not _is_cloth(name)]
    last = wholes[-1:] if len(names) > 1 and kind in ("transform", *_ON_SURFACE) else []
    return [name for name in names if name not in last], last


def _is_cloth(name: Any) -> bool:
    try:
        return isinstance(find_geometry(name).body, Deformable)
    except DgsimError:  # it has no mesh
        return False


def _parent(name: Any) -> Node | None:
    """A transform constraint's second side, unless that is more cloth to hold."""
    if isinstance(name, list | tuple):
        name = name[0] if len(name) == 1 else None
    if name is None or is_component(name) or _is_cloth(name):
        return None
    node = find_node(name)
    return node if isinstance(node, Transform) else find_geometry(node).transform


def _parts(kind: str, first: list[Part], second: list[Part]) -> list[Part]:
    """In Maya's order, with each whole object as the elements that this type wants of it."""
    if not first:
        raise DgsimError(f"constrain: {kind} is given nothing to constrain; name or select some cloth.")
    if kind in _ON_SURFACE:
        if len(second) != 1:
            raise DgsimError(
                f"constrain: {kind} needs one surface; give a mesh or its faces as the second side."
            )
        return [second[0].as_surface(), *(part.as_points() for part in first)]
    parts = [*first, *second]
    others = [part.geometry.transform for part in parts if not isinstance(part.geometry.body, NCloth)]
    if kind == "tearableSurface" and others:
        raise DgsimError(
            f"constrain: {kind} tears only cloth, and {others[0]} is none; call nCloth on a mesh."
        )
    if kind == "weldBorders":
        return [part.whole_as(EDGE, BORDERS) for part in parts]
    if kind in ("collisionExclusion", "disableCollision"):
        return [part.whole_as(OBJECT) for part in parts]
    parts = [part.whole_as(POINT) for part in parts]
    if kind == "match":
        counts = [len(part.vertices) for part in parts]
        if len(parts) != 2 or counts[0] != counts[1]:
            given = " and ".join(f"{n} of {p.geometry.transform}" for n, p in zip(counts, parts, strict=True))
            raise DgsimError(
                f"constrain: match pairs vertices in order, but is given {given}; give two meshes with as "
                "many, or use pointToSurface."
            )
    return parts


def _nucleus(kind: str, parts: list[Part]) -> Node:
    bodies = [part.geometry.body for part in parts if part.geometry.body]
    cloths = [body for body in bodies if kind == "disableCollision" or isinstance(body, Deformable)]
    if not cloths:
        raise DgsimError(f"constrain: {parts[-1].geometry.transform} is not cloth; call nCloth on it first.")
    if nucleus := nucleus_of(cloths[0]):
        return nucleus
    raise DgsimError(f"constrain: {cloths[0]} is on no nucleus; connect it to one first.")


def _make_colliders(kind: str, parts: list[Part], nucleus: Node) -> None:
    for part in parts:
        geometry = find_geometry(part.geometry.input_shape)
        if kind == "transform" and not isinstance(geometry.body, Deformable):
            raise DgsimError(
                f"constrain: {geometry.transform} is not cloth; call nCloth on it first, or give it alone as "
                "the second side to carry the constraint."
            )
        if geometry.body is None:
            scene().selection = [Selected(nucleus)]
            collider = find_node(nRigid(geometry.input_shape))
            if kind == "match":  # cloth could never reach a shape that it collides with
                collider["collide"] = False


def _place(node: Node, parts: list[Part], parent: Node | None, frame: float) -> None:
    """At the centre of the vertices' bounding box, as they are at the start."""
    points = np.concatenate(
        [part.geometry.input_shape["worldMesh"].get(frame).points[part.vertices] for part in parts]
    )
    centre = np.append((points.min(0).astype(float) + points.max(0)) / 2, 1)
    transform: Any = node.parent
    if parent:
        transform.set_parent(parent)
        centre = centre @ parent["worldInverseMatrix"].get(frame)
    transform["translate"] = centre[:3]


MAYA_MAKERS: dict[str, Callable[..., Node]] = {
    **{kind: partial(_make, kind) for kind in SET_UPS},
    **{alias: partial(_make, kind) for alias, kind in MENU_NAMES.items()},
}
