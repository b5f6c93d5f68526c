"""Wind, drag and lift."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.graph import Float
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, ENVIRONMENT
from dgsim.solver.inputs import Varying

DRAG_SPEED = 4.8  # m/s: cloth of pointMass 1 then loses `drag` of its speed in 1/24 s, as Maya's particles do


class BodyAir:
    pass


class ClothAir:
    drag = Float(
        "drg",
        0.05,
        type="float",
        min=0,
        soft_max=2,
        doc="How much the air slows the cloth.",
        **sent_to(BODY_STATE, "Air"),
    )


class SolverAir:
    air_density = Float(
        "ady",
        1,
        type="float",
        min=0,
        unit="kg/m^3",
        doc="Scales each cloth's drag; 0 is a vacuum.",
        **sent_to(ENVIRONMENT, "Gravity and Wind"),
    )


def linear_drag(cloth: BodyDescription) -> Varying:
    """For `Material.drag`."""
    return DRAG_SPEED * cloth.values["drag"]


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    yield from ()


def world_effects(values: Values, placement: np.ndarray, space_scale: float) -> Iterator[object]:
    yield from ()
