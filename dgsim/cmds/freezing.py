"""The `makeIdentity` command."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds import placing
from dgsim.cmds.components import given_or_selected
from dgsim.cmds.flags import command
from dgsim.cmds.hierarchy import topmost
from dgsim.cmds.members import expanded
from dgsim.cmds.point_edits import transform_points
from dgsim.cmds.transforms import moved, transform_of
from dgsim.graph import Node, Selected, Shape
from dgsim.graph.dag import inverse
from dgsim.nodes.locator import Locator
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.transform import Transform

_CHANNELS = {"translate": ["translate"], "rotate": ["rotate", "rotateAxis"], "scale": ["scale", "shear"]}
_OFFSETS = ["rotatePivotTranslate", "scalePivotTranslate"]
_PIVOTS = ["rotatePivot", "scalePivot"]


@command(a="apply", t="translate", r="rotate", s="scale", n="normal", pn="preserveNormals", jo="jointOrient")
def makeIdentity(
    *objects: Any,
    apply: bool = False,
    translate: bool = False,
    rotate: bool = False,
    scale: bool = False,
    normal: float = 0,
    preserveNormals: bool = False,
    jointOrient: bool = False,
) -> None:
    """Reset the translation, rotation and scale of objects and all below them, or only those asked for.

    With `apply` nothing moves: the meshes' points take the change. `preserveNormals` turns the faces of a
    mirrored mesh over. There are no stored normals and no joints for `normal` and `jointOrient` to act on.
    """
    if normal not in (0, 1, 2):
        raise FlagError(f"makeIdentity: 'normal' cannot be {normal:g}; give 0, 1 or 2.")
    asked = {"translate": translate, "rotate": rotate, "scale": scale}
    names = [
        name for flag, is_on in asked.items() if is_on or not any(asked.values()) for name in _CHANNELS[flag]
    ]
    items = expanded(given_or_selected(objects, "makeIdentity"))
    for root in topmost([transform_of(Selected(item.node), "makeIdentity") for item in items]):
        if apply:
            _freeze(root, names, preserveNormals)
            continue
        for node in root.walk():
            if isinstance(node, Transform):
                _reset(node, names + (_OFFSETS + _PIVOTS if "translate" in names else []))


def _reset(node: Node, names: list[str]) -> None:
    for name in names:
        for plug in node[name].children:
            if not plug.settable and plug.get() == plug.attribute.default:
                continue
            if driver := plug.source or node[name].source:
                raise DgsimError(f"makeIdentity: {plug} is driven by {driver}; disconnect it first.")
        placing.set_changed(node, name, node.attribute(name).default)


def _freeze(root: Node, names: list[str], keeps_outside: bool) -> None:
    places = {node: node["worldMatrix"].get() for node in root.walk() if isinstance(node, Transform)}
    pivots = {node: [moved(node[name].get(), place) for name in _PIVOTS] for node, place in places.items()}
    for node, place in places.items():
        if node is not root and not placing.keep_place(node, place):
            continue
        if not _can_freeze(node):
            continue
        _reset(node, names + _OFFSETS)
        # Where both pivots are at one place, the matrix only translates that place.
        space = inverse(placing.space_matrix(node), node)
        for name, pivot in zip(_PIVOTS, pivots[node], strict=True):
            placing.set_changed(node, name, moved(pivot, space) - node["translate"].get())
        change = place @ inverse(node["worldMatrix"].get(), node)
        if np.allclose(change, np.eye(4), rtol=0, atol=1e-12):
            continue
        for shape in node.children:
            if isinstance(shape, MeshShape):
                transform_points(shape, change, flips=bool(keeps_outside and np.linalg.det(change) < 0))
            elif isinstance(shape, Locator):
                shape["localPosition"] = moved(shape["localPosition"].get(), change)


def _can_freeze(node: Node) -> bool:
    """A field, a nucleus or a constraint has nothing but its transform to place it."""
    shapes = [child for child in node.children if isinstance(child, Shape)]
    return type(node) is Transform and all(isinstance(shape, MeshShape | Locator) for shape in shapes)
