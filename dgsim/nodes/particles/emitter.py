"""The node that adds particles to a system as time passes."""

from __future__ import annotations

import math
from typing import Any, get_args

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.triangulate import triangles_of
from dgsim.graph import Context, Enum, Float, Float3, Int, Node, Plug, is_among
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import Values, links_behind, sent_to, values_behind
from dgsim.nodes.nucleus.events import trigger_attributes, trigger_of
from dgsim.nodes.nucleus.links import Link
from dgsim.nodes.transform import Transform
from dgsim.solver.events import EVENT_KINDS
from dgsim.solver.grains.inputs import MOST_GRAINS, Burst, Emitter, EmitterKind, VolumeShape

_KINDS: dict[int, EmitterKind] = {0: "directional", 1: "omni", 2: "surface", 4: "volume"}
_LARGEST = 1e9


class EmitterLink(Link):
    """An `EmitterDescription`."""


@attrs.frozen(eq=False)
class EmitterDescription:
    """At one instant, in the scene's units."""

    node: Node  # for its name
    values: Values

    def converted(self, key: int, scale: float) -> Emitter:
        values, kind = self.values, _KINDS[self.values["emitterType"]]
        direction = values["direction"] @ values["placement"][:3, :3]
        length = math.hypot(*direction)
        if kind == "directional" and not length:
            raise DgsimError(f"{self.node}.direction has no length; give it one, such as (0, -1, 0).")
        x, y, z = (direction / (length or 1) + 0.0).tolist()
        least = values["minDistance"] * scale
        trigger = trigger_of(values, values, self.node)
        return Emitter(
            key=key,
            name=str(self.node),
            kind=kind,
            rate=values["rate"],
            seed=values["seed"],
            placement=frozen_array(values["placement"][:, :3] * scale, np.float64),
            speed=values["awayFromCenter" if kind == "volume" else "speed"] * scale,
            speed_range=values["speedRandom"] * scale,
            direction=(x, y, z),
            spread=values["spread"] * math.pi / 2,
            distances=(least, max(least, values["maxDistance"] * scale)),
            shape=get_args(VolumeShape)[values["volumeShape"]],
            directed_speed=values["directionalSpeed"] * scale,
            corners=self._corners(scale) if kind == "surface" else None,
            burst=Burst(trigger, values["burstCount"], values["burstSpacing"] * scale) if trigger else None,
        )

    def _corners(self, scale: float) -> np.ndarray:
        mesh = self.values["surfaceMesh"]
        if not len(mesh.topology.counts):
            raise DgsimError(
                f"{self.node}.surfaceMesh has no faces; connect a mesh's worldMesh, or use another "
                "emitterType."
            )
        corners = mesh.points[triangles_of(mesh)]
        return frozen_array(corners.astype(np.float64) * scale, np.float64)


class PointEmitter(Transform, type_name="pointEmitter"):
    """Emits into each particle system that its output is connected to."""

    default_name = "emitter"

    output = EmitterLink(
        "ot", affected_by=[Transform.placement], doc="For an element of nParticle.emitters, on any number."
    )

    _basic = sent_to(output, "Emitter")
    emitter_type = Enum(
        "emt",
        "Omni",
        labels={"Directional": 0, "Omni": 1, "Surface": 2, "Volume": 4},
        doc="From its position along direction, or all ways; from surfaceMesh along its normals; or from "
        "within volumeShape.",
        **_basic,
    )
    rate = Float(
        "rat",
        100,
        min=0,
        max=_LARGEST,
        soft_max=5000,
        unit="1/s",
        applies_if=is_among("triggerEvent", "none"),
        doc="How many it emits in all.",
        **_basic,
    )
    seed = Int("sd", 0, min=0, doc="Another seed gives other places and velocities.", **_basic)
    surface_mesh = MeshData(
        "sfm", storable=False, affects=[output], doc="For a surface emitter, from a mesh's worldMesh."
    )

    _from_points = is_among("emitterType", "Directional", "Omni", "Surface")
    _speed = sent_to(output, "Velocity", unit="scene units/s", min=-_LARGEST, max=_LARGEST, soft_max=10)
    speed = Float("spd", 1, soft_min=0, applies_if=_from_points, doc="How fast particles set off.", **_speed)
    speed_random = Float(
        "srnd", 0, soft_min=0, doc="The width of the range of speeds, about their mean.", **_speed
    )
    direction = Float3(
        "d",
        (1, 0, 0),
        applies_if=is_among("emitterType", "Directional", "Volume"),
        doc="In the emitter's own space. Its length does not matter.",
        **sent_to(output, "Velocity"),
    )
    spread = Float(
        "spr",
        0,
        min=0,
        max=1,
        applies_if=is_among("emitterType", "Directional"),
        doc="How far particles stray from direction: 1 is up to 90 degrees.",
        **sent_to(output, "Velocity"),
    )

    _distance = sent_to(
        output, "Distance", min=0, max=_LARGEST, soft_max=1, unit="scene units", applies_if=_from_points
    )
    min_distance = Float("min", 0, doc="Particles are born at least this far along their way.", **_distance)
    max_distance = Float("max", 0, doc="And at most this far, if it is above minDistance.", **_distance)

    _in_volume = is_among("emitterType", "Volume")
    volume_shape = Enum(
        "vol",
        labels=("Cube", "Sphere", "Cylinder"),
        applies_if=_in_volume,
        doc="It reaches from -1 to 1 along the emitter's own axes. The cylinder's is Y.",
        **sent_to(output, "Volume"),
    )
    _in_volumes = _speed | sent_to(output, "Volume", applies_if=_in_volume, soft_min=0)
    away_from_center = Float("afc", 1, doc="The speed outwards from a volume's centre.", **_in_volumes)
    directional_speed = Float("drs", 0, doc="A volume adds this speed along direction.", **_in_volumes)

    trigger_event, trigger_body = trigger_attributes(output)
    _burst = sent_to(output, "Trigger", applies_if=is_among("triggerEvent", *EVENT_KINDS))
    burst_count = Int(
        "bcnt", 20, min=0, max=MOST_GRAINS, soft_max=500, doc="How many it emits at each event.", **_burst
    )
    burst_spacing = Float(
        "bspc",
        0.1,
        min=1e-6,
        max=_LARGEST,
        soft_max=1,
        unit="scene units",
        doc="A frame's events in one cube of this width count as one, so that a finer mesh releases no more.",
        **_burst,
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute.name == "output":
            return EmitterDescription(self, {**values_behind(plug, context), **links_behind(plug, context)})
        return super().compute(plug, context)
