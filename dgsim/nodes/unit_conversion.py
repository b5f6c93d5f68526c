"""The node that Maya puts between plugs of different units."""

from __future__ import annotations

from typing import Any

from dgsim.graph import Context, Float, Node, Plug


class UnitConversion(Node, type_name="unitConversion"):
    """Multiplies a number."""

    is_history = True

    input = Float("i", doc="The number.")
    conversion_factor = Float("cf", 1, doc="Between the values as they are shown, so with angles in degrees.")
    output = Float("o", affected_by=[input, conversion_factor], doc="The product.")

    def compute(self, plug: Plug, context: Context) -> Any:
        return context[self.input] * context[self.conversion_factor]
