"""The command that makes constraints."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from dgsim.base.errors import DgsimError, suggestion
from dgsim.cmds.cloth_constraints import make_attach, make_seam
from dgsim.cmds.flags import attribute_flags, command
from dgsim.cmds.maya_constraints import MAYA_MAKERS
from dgsim.graph import Node
from dgsim.graph.schema import node_type

# For each type, what makes its node from the two sides, the name and the attributes. Either side may be None.
MAKERS: dict[str, Callable[[Any, Any, str | None, dict[str, Any]], Node]] = {
    "attach": make_attach,
    "stitch": partial(make_seam, "stitch"),
    "sew": partial(make_seam, "sew"),
    **MAYA_MAKERS,
}


@command(n="name")
def constrain(type: str, a: Any = None, b: Any = None, name: str | None = None, **attributes: Any) -> str:
    """Make a constraint on the nucleus of its cloth, after those that are there, and return its node.

    `type` is "attach", "stitch", "sew" or one of Maya's. A side is a name, a component such as
    `flag.vtx[0:9]` or `flag.group[hem]`, or a list of them. `attributes` are set on the new node.
    With no sides, this acts on the selection.
    """
    node_types = {kind: "dynamicConstraint" if kind in MAYA_MAKERS else kind for kind in MAKERS}
    meant = [node_types[type]] if type in MAKERS else node_types.values()
    attributes = attribute_flags("constrain", attributes, *map(node_type, meant))
    if type not in MAKERS:
        hint = suggestion(type, MAKERS) or f" It makes: {', '.join(MAKERS)}."
        raise DgsimError(f"constrain: there is no type '{type}'.{hint}")
    return str(MAKERS[type](a, b, name, attributes))
