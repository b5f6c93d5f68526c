"""The shape that marks a place."""

from __future__ import annotations

from dgsim.graph import Float3, Shape


class Locator(Shape, type_name="locator"):
    """Marks a place, to carry a constraint or to measure from. Pictures do not show it."""

    default_name = "locatorShape"

    local_position = Float3(
        "lp",
        child_type="doubleLinear",
        unit="scene units",
        section="Locator",
        doc="The place, in object space.",
    )
