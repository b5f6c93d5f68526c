"""Which points of strands are pinned."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.curve_groups import curve_group
from dgsim.geometry.painted import find_group
from dgsim.graph import Bool, Enum, Float, is_among
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.nucleus.descriptions import BodyDescription, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.pin import ClothPinning
from dgsim.solver.inputs import Pin

CHOSEN_POINTS = {"None": "", "Roots": "roots", "Tips": "tips", "Both Ends": "ends", "Attribute": ""}


class StrandPinning:
    pin_points = Enum(
        "pnpt",
        labels=tuple(CHOSEN_POINTS),
        doc="The points that follow the input curves. A closed curve has a root and no tip.",
        **sent_to(BODY_STATE, "Pinning"),
    )
    pin_attribute = PaintedName(
        "pnat",
        applies_if=is_among("pinPoints", "Attribute"),
        doc="The point attribute or vertex group to pin. Its weights, from 0 to 1, scale pinStrength.",
        **sent_to(BODY_STATE, "Pinning", keyable=False),
    )
    pin_strength = Float(
        "pnst",
        1,
        min=0,
        max=1,
        doc="How firmly pinPoints, pinStrengthMap and pinGroup hold: 1 exactly, less softly.",
        **sent_to(BODY_STATE, "Pinning"),
    )
    pin_strength_maps = ClothPinning.pin_strength_maps.redeclared(of=pin_strength)
    clamp_ends = Bool(
        "clpe",
        doc="A firmly pinned or attached end keeps its direction and turn too, as hair does in a scalp. "
        "Off, it pivots.",
        **sent_to(BODY_STATE, "Pinning"),
    )


def chosen_pins(body: BodyDescription, name: object) -> Iterator[Pin]:
    """Those of pinPoints."""
    values, mesh = body.values, body.mesh
    choice = list(CHOSEN_POINTS)[values["pinPoints"]]
    if choice == "None" or not values["pinStrength"]:
        return
    if choice == "Attribute" and not values["pinAttribute"]:
        raise DgsimError(f"{name}.pinAttribute is empty; name a point attribute, or set pinPoints to None.")
    try:
        group = (
            find_group(mesh, values["pinAttribute"])
            if choice == "Attribute"
            else curve_group(mesh, CHOSEN_POINTS[choice])
        )
    except DgsimError as error:
        raise type(error)(f"{name}.pinAttribute: {error}") from None
    if len(group.vertices):
        yield Pin(group.vertices, frozen_array(values["pinStrength"] * group.weights, np.float64))
