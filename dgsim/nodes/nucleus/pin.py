"""Vertices of a cloth that follow its input mesh."""

from __future__ import annotations

from dgsim.graph import Context, Float, IntArray, Node, Plug
from dgsim.nodes.nucleus.links import PinLink
from dgsim.solver.inputs import Pin


class PinNode(Node, type_name="pin"):
    """Holds some of a cloth's vertices to where its input mesh has them."""

    is_history = True

    vertices = IntArray("vts", section="Pin", doc="The indices of the held vertices.")
    strength = Float(
        "str",
        1,
        min=0,
        max=1,
        keyable=True,
        section="Pin",
        doc="1 holds the vertices exactly, less holds them softly, and 0 lets them go.",
    )
    out_pin = PinLink("opn", affected_by=[vertices, strength], doc="The pin, for an element of nCloth.pins.")

    def compute(self, plug: Plug, context: Context) -> Pin:
        return Pin(context[self.vertices], context[self.strength])
