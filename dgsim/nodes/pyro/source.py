"""Where smoke, heat and fuel come from."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph import Bool, Context, Enum, Float, Float3, Generic, Plug
from dgsim.nodes.nucleus.descriptions import Values, links_behind, sent_to, values_behind
from dgsim.nodes.nucleus.events import trigger_attributes, trigger_of
from dgsim.nodes.nucleus.links import Link
from dgsim.nodes.nucleus.pyro import LARGEST, colour_attribute, colour_of
from dgsim.nodes.transform import Transform
from dgsim.solver.inputs import Vector
from dgsim.solver.pyro.inputs import Source

_OUT = Generic("osrc", name="outSource")


class SourceLink(Link):
    """A source's name and values."""


class PyroSource(Transform, type_name="pyroSource"):
    """Fills a sphere or a box with smoke, heat and fuel. It is one unit across before it is scaled."""

    _source = sent_to(_OUT, "Source")
    active = Bool("act", True, doc="It gives nothing while this is off.", **_source)
    volume_shape = Enum("vol", labels=("Sphere", "Box"), doc="The shape that it fills.", **_source)
    _amount = sent_to(_OUT, "Source", min=0, max=LARGEST)
    density = Float("den", 5, soft_max=50, unit="1/s", doc="The smoke that it adds in a second.", **_amount)
    temperature = Float("tmp", 1, soft_max=5, doc="It heats the gas within it to this.", **_amount)
    fuel = Float(
        "ful",
        0,
        soft_max=50,
        unit="1/s",
        doc="The fuel that it adds in a second, for the pyro's fire.",
        **_amount,
    )
    color = colour_attribute("col", 0.5, "Of its smoke, with the pyro's useColor.", **_source)
    velocity = Float3(
        "vel", unit="m/s", doc="That it gives to the gas within it. It turns with the node.", **_source
    )
    velocity_strength = Float(
        "vst", 0, soft_max=100, unit="1/s", doc="How quickly the gas takes on that velocity.", **_amount
    )
    trigger_event, trigger_body = trigger_attributes(_OUT)
    out_source = SourceLink(
        "osrc", affected_by=[Transform.placement], doc="For an element of the sources of a pyro."
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.out_source:
            return str(self), {**values_behind(plug, context), **links_behind(plug, context)}
        return super().compute(plug, context)


def source_of(name: str, values: Values, space_scale: float) -> Source | None:
    """None if it is off or flat."""
    placement = values["placement"]
    sizes = np.linalg.norm(placement[:3, :3], axis=1)
    if not (values["active"] and sizes.all()):
        return None
    if math.hypot(*values["velocity"]) > LARGEST:
        raise DgsimError(f"{name}.velocity is too large to simulate; keep it under {LARGEST:g} m/s.")
    x, y, z = map(_vector, placement[:3, :3] * (space_scale / 2))
    return Source(
        centre=_vector(placement[3, :3] * space_scale),
        axes=(x, y, z),
        is_box=bool(values["volumeShape"]),
        density=values["density"],
        temperature=values["temperature"],
        fuel=values["fuel"],
        velocity=_vector(values["velocity"] @ (placement[:3, :3] / sizes[:, None])),
        pull=values["velocityStrength"],
        colour=colour_of(values["color"]),
        trigger=trigger_of(values, values, name),
    )


def _vector(parts: np.ndarray) -> Vector:
    x, y, z = (parts + 0.0).tolist()
    return x, y, z
