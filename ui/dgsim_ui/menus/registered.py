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

# Where the name in Maya's menu is not that of the type.
_MAYA_TITLES = {
    "pointToPoint": "Component to Component",
    "weldBorders": "Weld Adjacent Borders",
    "match": "Attract to Matching Mesh",
    "force": "Force Field",
    "collisionExclusion": "Exclude Collide Pairs",
}


def constraint_items() -> Iterator[Item | str]:
    for kind in MAKERS:
        if kind not in MAYA_MAKERS:
            node = NODE_TYPES.get(kind)
            path, doc = f"Constraints/{title_case(kind)}", node.__doc__ if node else ""
            yield Item(path, "constrain", on.two_sides, (kind,), node=kind if node else "", doc=doc or "")
    yield "Constraints/"
    for kind in SET_UPS:
        path = f"Constraints/{_MAYA_TITLES.get(kind) or title_case(kind)}"
        yield Item(path, "constrain", partial(on.maya_sides, kind), (kind,), node="dynamicConstraint")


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
