"""Changing a mesh itself: in place if it is stored in its shape, and else by a node after its history."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import set_all
from dgsim.cmds.resolve import find_geometry
from dgsim.cmds.shapes import cut_history, hand_over
from dgsim.graph import Node, Selected


def shift_points(item: Selected, shifts: np.ndarray) -> None:
    """By [n, 3] in object space. A solver's result is moved by way of its input, and so only at the start."""
    geometry, shape, vertices = find_geometry(item.node), item.node, np.array(item.vertices)
    if shape["worldSpaceInput"].get() or shape is not geometry.input_shape:
        shifts = shifts @ shape["worldMatrix"].get()[:3, :3]
        if geometry.body and shape is not geometry.input_shape:
            if scene().time > (start := geometry.body["startFrame"].get()):
                raise DgsimError(
                    f"{geometry.transform} is simulated; move its vertices at frame {start:g}, or those of a "
                    "duplicate."
                )
            shape = geometry.input_shape
        if not shape["worldSpaceInput"].get():
            shifts = shifts @ shape["worldInverseMatrix"].get()[:3, :3]
    source = shape["inMesh"].source
    if source and source.node.type_name == "polyTweak" and len(source.destinations) == 1:
        tweak = source.node
        vertices, places = np.unique(np.append(tweak["tweakedVertices"].get(), vertices), return_inverse=True)
        offsets = np.zeros((len(vertices), 3))
        np.add.at(offsets, places, np.vstack([tweak["offsets"].get(), shifts]))
        tweak["tweakedVertices"], tweak["offsets"] = vertices, offsets
        shape["inMesh"].get()
    else:
        _apply(shape, "polyTweak", "output", {"tweakedVertices": vertices, "offsets": shifts})


def transform_points(shape: Node, matrix: np.ndarray, *, flips: bool) -> None:
    """What is in world space, or comes from a solver, needs no change."""
    if not shape["worldSpaceInput"].get() and shape is find_geometry(shape).input_shape:
        _apply(shape, "transformGeometry", "outputGeometry", {"transform": matrix, "reverseNormals": flips})


def delete_faces(item: Selected) -> None:
    if item.kind != "f":
        raise DgsimError(f"delete: of the components of {item.node}, only faces can be deleted; give faces.")
    geometry = find_geometry(item.node)
    if geometry.body:
        raise DgsimError(f"delete: {geometry.transform} is simulated; delete faces before making it a body.")
    _apply(item.node, "deleteComponent", "outputGeometry", {"faceRuns": np.repeat(item.indices, 2)})


def _apply(shape: Node, type_name: str, output: str, values: dict[str, Any]) -> None:
    had_history, node = shape["inMesh"].source is not None, scene().create(type_name)
    set_all(node, values)
    hand_over(shape["inMesh"], node["inputGeometry"])
    node[output].connect(shape["inMesh"], force=True)
    mesh = shape["inMesh"].get()  # so that this command, and not a later one, refuses what cannot be done
    if not had_history:
        cut_history(shape, mesh)
