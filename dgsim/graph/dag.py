"""Nodes that have a place in the hierarchy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph import changes, wiring
from dgsim.graph.node import Node
from dgsim.graph.numbers import Bool
from dgsim.graph.values import IDENTITY, Matrix

if TYPE_CHECKING:
    from dgsim.graph.evaluation import Context
    from dgsim.graph.plug import Plug


def inverse(matrix: np.ndarray, place: object) -> np.ndarray:
    try:
        return np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        raise DgsimError(f"{place}: a flat matrix has no inverse; use a scale other than 0.") from None


class DagNode(Node, type_name="dagNode", abstract=True):
    """A node with a parent and a place in the world."""

    in_hierarchy = True

    visibility = Bool("v", True, keyable=True, section="Display", doc="Off hides it and all below it.")
    intermediate_object = Bool(
        "io", section="Display", doc="Marks a hidden shape that only serves as the input of another."
    )
    # Parenting is a private connection, so the hierarchy is dirtied and evaluated like any other chain.
    inherited_matrix = Matrix(
        "ihm", connectable=False, storable=False, hidden=True, input=False, doc="What the parent hands down."
    )
    placement = Matrix(
        "plm",
        affected_by=[inherited_matrix],
        connectable=False,
        hidden=True,
        doc="The world matrix, as the node's own outputs and its children read it.",
    )
    world_matrix = Matrix("wm", affected_by=[placement], per_instance=True, doc="From object to world space.")
    world_inverse_matrix = Matrix(
        "wim", affected_by=[placement], per_instance=True, doc="From world to object space."
    )
    parent_matrix = Matrix(
        "pm", affected_by=[inherited_matrix], per_instance=True, doc="The parent's world matrix."
    )
    parent_inverse_matrix = Matrix(
        "pim", affected_by=[inherited_matrix], per_instance=True, doc="The inverse of parentMatrix."
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "placement" | "parentMatrix":
                return context[self.inherited_matrix]
            case "worldMatrix":
                return context[self.placement]
            case "worldInverseMatrix":
                return inverse(context[self.placement], plug)
            case "parentInverseMatrix":
                matrix = context[self.inherited_matrix]
                return matrix if matrix is IDENTITY else inverse(matrix, plug)
        return super().compute(plug, context)

    def set_parent(self, parent: Node | None) -> None:
        """Move under `parent`, or with None to the top, keeping local values. A taken name is raised."""
        with self.graph.edit():
            self.check_alive()
            self.check_unlocked("change its parent")
            self._move(self.name, parent)

    def _move(self, name: str, parent: Node | None) -> None:
        if parent is not None:
            parent.check_alive()
            if not isinstance(parent, DagNode) or isinstance(parent, Shape) or parent.graph is not self.graph:
                raise DgsimError(f"{parent} cannot be a parent; give a transform of this scene.")
            if parent is self or (self._children and self in parent.lineage()):
                raise DgsimError(f"{self} cannot go under {parent}, which is part of it; use another parent.")
        is_new, had_parent = not self._exists, self._parent is not None and self._exists
        changes.place(self, self.graph._next_place(self, name, parent))
        if parent is not None and is_new:  # nothing reads it yet, so it closes no cycle
            changes.link(self["inheritedMatrix"], parent["placement"])
        elif parent is not None:
            wiring.link_acyclic(parent["placement"], self["inheritedMatrix"])
        elif had_parent:
            changes.link(self["inheritedMatrix"], None)

    @property
    def is_visible(self) -> bool:
        return all(
            node["visibility"].get() and not node["intermediateObject"].get() for node in self.lineage()
        )


class Shape(DagNode, type_name="shape", abstract=True):
    """A leaf of the hierarchy, placed by the transform above it."""
