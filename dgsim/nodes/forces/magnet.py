"""A force towards a point."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.graph import Float
from dgsim.nodes.forces.base import OUT_FORCE
from dgsim.nodes.forces.placed import PlacedForce
from dgsim.nodes.forces.quantities import (
    EARTH,
    LARGEST,
    centre,
    number,
    per_frame_squared,
)
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    Fade,
    Load,
)

_USUAL_PULL = 4 * EARTH


class SyMagnet(PlacedForce, type_name="syMagnet"):
    """Draws vertices to its own position: acceleration = strength (1 - d / distanceMax) at the distance d.

    Within a twentieth of distanceMax that falls evenly to 0, so that a vertex can come to rest there.
    """

    _section = sent_to(OUT_FORCE, "Magnet")
    distance_max = Float(
        "dmx",
        1,
        min=0,
        unit="scene units",
        doc="Beyond this it does nothing. Commands start it at a metre.",
        **_section,
    )
    strength = Float(
        "str",
        per_frame_squared(_USUAL_PULL),
        unit="scene units/frame^2",
        doc="The pull close by; a negative one repels. Commands start it at four times Earth's gravity.",
        **_section,
    )

    def suit_scene(self, metres_per_unit: float, frame_rate: float) -> None:
        self["distanceMax"] = 1 / metres_per_unit
        self["strength"] = per_frame_squared(_USUAL_PULL, metres_per_unit, frame_rate)

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        pull = number(force, "strength", setting.space_scale * setting.frame_rate**2)
        reach = min(force.values["distanceMax"] * setting.space_scale, LARGEST)
        if pull and reach > 1 / LARGEST:
            yield Load(
                key=force.key,
                vertices=force.vertices,
                centre=centre(force, setting),
                inward=pull,
                fade=Fade(reach=reach, power=1),
            )
