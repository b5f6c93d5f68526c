"""Commands that make, query and edit Maya's polygon primitives."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import check_flags, check_type, command, one_flag, set_all
from dgsim.cmds.resolve import find_geometry, find_nodes
from dgsim.cmds.shapes import create_shape, select_transform
from dgsim.graph import Node
from dgsim.graph.schema import node_type

_COMMON = {"n": "name", "ch": "constructionHistory", "o": "object", "q": "query", "e": "edit"}
_COMMON |= {"ax": "axis", "cuv": "createUVs"}
_SHEET = {"w": "width", "h": "height", **_COMMON}
_SHEET |= dict.fromkeys(["sx", "sw", "subdivisionsX"], "subdivisionsWidth")
_SHEET |= dict.fromkeys(["sy", "sh", "subdivisionsY"], "subdivisionsHeight")
_BOX = {"d": "depth", **_SHEET, **dict.fromkeys(["sz", "sd", "subdivisionsZ"], "subdivisionsDepth")}
_BALL = {"r": "radius", **_COMMON, **dict.fromkeys(["sx", "sa", "subdivisionsX"], "subdivisionsAxis")}
_BALL |= dict.fromkeys(["sy", "sh", "subdivisionsY"], "subdivisionsHeight")
_TUBE = {"h": "height", "rcp": "roundCap", **_BALL}
_TUBE |= dict.fromkeys(["sz", "sc", "subdivisionsZ"], "subdivisionsCaps")
_CONE = {"h": "height", **_BALL, **dict.fromkeys(["sz", "sc", "subdivisionsZ"], "subdivisionsCap")}
_RING = {"sr": "sectionRadius", "tw": "twist", **_BALL}


@command(edits=True, **_SHEET)
def polyPlane(*objects: Any, **flags: Any) -> Any:
    """A sheet in XZ, from width, height, subdivisionsX and subdivisionsY. Returns [transform, history]."""
    return _primitive("polyPlane", _SHEET, objects, flags)


@command(edits=True, **_BOX)
def polyCube(*objects: Any, **flags: Any) -> Any:
    """A box, from width, height, depth and subdivisionsX, Y and Z. Returns [transform, history]."""
    return _primitive("polyCube", _BOX, objects, flags)


@command(edits=True, **_BALL)
def polySphere(*objects: Any, **flags: Any) -> Any:
    """A sphere, from radius, subdivisionsAxis and subdivisionsHeight. Returns [transform, history]."""
    return _primitive("polySphere", _BALL, objects, flags)


@command(edits=True, **_TUBE)
def polyCylinder(*objects: Any, **flags: Any) -> Any:
    """A cylinder, from radius, height and subdivisionsAxis, Height and Caps. Returns [transform, history]."""
    return _primitive("polyCylinder", _TUBE, objects, flags)


@command(edits=True, **_CONE)
def polyCone(*objects: Any, **flags: Any) -> Any:
    """A cone, from radius, height and subdivisionsAxis, Height and Cap. Returns [transform, history]."""
    return _primitive("polyCone", _CONE, objects, flags)


@command(edits=True, **_RING)
def polyTorus(*objects: Any, **flags: Any) -> Any:
    """A ring, from radius, sectionRadius and subdivisionsAxis and Height. Returns [transform, history]."""
    return _primitive("polyTorus", _RING, objects, flags)


def _primitive(type_name: str, known: dict[str, str], objects: tuple[Any, ...], flags: dict[str, Any]) -> Any:
    check_flags(type_name, flags, dict.fromkeys(known.values()))
    declared = node_type(type_name).schema.by_name
    flags = {flag: value for flag, value in flags.items() if value is not None}
    values = {flag: value for flag, value in flags.items() if flag in declared}
    for flag in flags.keys() - values:
        check_type(type_name, flag, flags[flag], "str" if flag == "name" else "bool")
    if flags.get("query") or flags.get("edit"):
        nodes = [_history(node, type_name) for node in find_nodes(objects, or_selection=type_name)]
        if flags.get("query"):
            inputs = {name: False for name in known.values() if name in declared}
            answer = nodes[0][one_flag(type_name, **(inputs | values))].get()
            return list(answer) if isinstance(answer, tuple) else answer
        for node in nodes:
            set_all(node, values)
        return None
    name = flags.get("name") or f"p{type_name.removeprefix('poly')}#"
    if objects:
        raise FlagError(f"{type_name}: an object is only named to edit or query it; give a new one name=.")
    history = scene().create(type_name)
    set_all(history, values)
    if not flags.get("object", True):
        return [str(history)]
    shape = create_shape("mesh", name)
    history["output"].connect(shape["inMesh"])
    shape["inMesh"].get()  # so that this command, and not a later one, refuses a mesh that is too large
    if flags.get("constructionHistory", True):
        return [select_transform(shape), str(history)]
    scene().delete([history])
    return [select_transform(shape)]


def _history(node: Node, type_name: str) -> Node:
    if node.type_name == type_name:
        return node
    source = find_geometry(node).input_shape["inMesh"].source
    while source and "inputGeometry" in source.node:
        source = source.node["inputGeometry"].source
    if not source or source.node.type_name != type_name:
        raise DgsimError(f"{node} has no {type_name} in its history; give an object that {type_name} made.")
    return source.node
