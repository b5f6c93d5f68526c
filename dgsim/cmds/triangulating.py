"""The `polyTriangulate` command."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.components import given_or_selected
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.members import merged
from dgsim.cmds.resolve import find_geometry
from dgsim.cmds.shapes import cut_history, hand_over, unfixed
from dgsim.graph import Selected
from dgsim.nodes.animator import Animator
from dgsim.nodes.pre_roll import PreRollMesh
from dgsim.nodes.wrap import Wrap


@command(ch="constructionHistory", n="name")
def polyTriangulate(
    *objects: Any, constructionHistory: bool = True, name: str | None = None
) -> list[str] | None:
    """Split the faces of meshes, or some faces, into triangles, and return the new nodes.

    The vertices keep their numbers. Without `constructionHistory`, a mesh that has none is changed in place.
    """
    items = merged(given_or_selected(objects, "polyTriangulate"))
    names = [_triangulate(item, name, constructionHistory) for item in items]
    return list(filter(None, names)) or None


def _triangulate(item: Selected, name: str | None, keeps_node: bool) -> str:
    geometry = find_geometry(item.node)
    if geometry.body:
        raise DgsimError(f"polyTriangulate: {geometry.transform} is simulated; do this before it is a body.")
    shape = geometry.input_shape
    if (item.vertices is not None and item.kind != "f") or shape.type_name != "mesh":
        raise DgsimError(f"polyTriangulate: what is given of {item.node} has no faces; give a mesh or faces.")
    had_history, end = shape["inMesh"].source is not None, unfixed(shape)
    # Ahead of the animation, so that the triangles are the same at every frame.
    while end.source and isinstance(end.source.node, Animator | PreRollMesh | Wrap):
        end = end.source.node["inputGeometry"]
    node = scene().create("polyTriangulate", name)
    if item.vertices is not None:
        node["faceRuns"] = np.repeat(item.indices, 2)
    hand_over(end, node["inputGeometry"])
    node["output"].connect(end, force=True)
    mesh = shape["inMesh"].get()
    if not (had_history or keeps_node):
        cut_history(shape, mesh)
    return str(node) if node.exists else ""
