"""An item for each type of constraint and of force that there is now, those of plug-ins included."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import dgsim
from dgsim import cmds
from dgsim.cmds.constraints import MAKERS
from dgsim.cmds.maya_constraints import MAYA_MAKERS, SET_UPS
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.forces.base import Force
from dgsim.nodes.forces.flow import FlowField
from dgsim_ui.menus import operands as on
from dgsim_ui.menus import recipes
from dgsim_ui.menus.fields import title_case
from dgsim_ui.menus.item import Item

# The names in Maya's menu. These types share one node, whose description fits none in particular.
_MAYA_ITEMS = {
    "transform": ("Transform", "Hold the vertices to a transform, under the object selected last if any."),
    "pointToPoint": ("Component to Component", "Link each selected vertex to the nearest of the others."),
    "pointToSurface": ("Point to Surface", "Hold the vertices to the mesh selected last."),
    "slideOnSurface": ("Slide on Surface", "Let the vertices slide over the mesh selected last."),
    "weldBorders": ("Weld Adjacent Borders", "Join the borders of the selected meshes where they are near."),
    "match": ("Attract to Matching Mesh", "Draw a cloth to a second mesh that has as many vertices."),
    "force": ("Force Field", "Push the vertices away from a point, or draw them to it."),
    "tearableSurface": ("Tearable Surface", "Let the selected cloth, or its selected vertices, tear."),
    "collisionExclusion": ("Exclude Collide Pairs", "Let the selected parts pass through each other."),
    "disableCollision": ("Disable Collision", "Let the selected parts pass through everything."),
}


def constraint_items() -> Iterator[Item | str]:
    for kind in MAKERS:
        if kind not in MAYA_MAKERS:
            node = NODE_TYPES.get(kind)
            path, doc = f"Constraints/{title_case(kind)}", node.__doc__ if node else ""
            yield Item(path, "constrain", on.two_sides, (kind,), node=kind if node else "", doc=doc or "")
    yield "Constraints/"
    for kind in SET_UPS:
        title, doc = _MAYA_ITEMS.get(kind, (title_case(kind), ""))
        sides = partial(on.maya_sides, kind)
        yield Item(f"Constraints/{title}", "constrain", sides, (kind,), node="dynamicConstraint", doc=doc)


def force_items() -> Iterator[Item]:
    """Syflex's forces first, then fields, as `Forces/Wind` and `Forces/Air Field`."""
    kinds = [kind for kind in dgsim.node_types() if issubclass(kind, Force)]
    for kind in sorted(kinds, key=lambda kind: kind.type_name.endswith("Field")):
        name = kind.type_name
        is_syflex = name.startswith("sy") and name[2:3].isupper()
        item = partial(Item, f"Forces/{title_case(name[2:] if is_syflex else name)}", node=name)
        doc, command = kind.__doc__ or "", name.removesuffix("Field")
        if command in cmds.fields.__all__:
            yield item(command, doc=doc, perform=partial(recipes.make_field, command))
        else:
            operands = on.cloth_parts_or_nucleus if issubclass(kind, FlowField) else on.cloth_parts
            yield item("force", operands, (name,), doc=doc)
