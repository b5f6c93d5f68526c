"""The command that makes constraints."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dgsim.base.errors import DgsimError, suggestion
from dgsim.cmds.flags import command
from dgsim.graph import Node

# For each type, what makes its node from the two sides, the name and the attributes. Either side may be None.
MAKERS: dict[str, Callable[[Any, Any, str | None, dict[str, Any]], Node]] = {}


@command(n="name")
def constrain(type: str, a: Any = None, b: Any = None, name: str | None = None, **attributes: Any) -> str:
    """Make a constraint on the nucleus of its cloth, after those that are there, and return its node.

    `type` is "attach", "stitch", "sew" or one of Maya's. A side is a name, a component such as
    `flag.vtx[0:9]` or `flag.group[hem]`, or a list of them. `attributes` are set on the new node.
    """
    if type not in MAKERS:
        hint = suggestion(type, MAKERS) or f" It makes: {', '.join(MAKERS)}."
        raise DgsimError(f"constrain: there is no type '{type}'.{hint}")
    return str(MAKERS[type](a, b, name, attributes))
