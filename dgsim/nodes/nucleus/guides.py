"""What holds a cloth to a shape: its own, or its input's. docs/shape.md lists the conversion."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.graph import Bool, Enum, Float
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.nodes.nucleus.rest_shape import ClothRestShape
from dgsim.solver.guide_inputs import Attraction, Holding
from dgsim.solver.inputs import Pin, Varying

# In rad/s, at a strength of 1. Stiffness goes with the strength, and so these with its root.
ATTRACTION_FREQUENCY, RIGIDITY_FREQUENCY, FIRMNESS_FREQUENCY = 100.0, 300.0, 100.0
RATE_PER_MOTION_DRAG, RATE_PER_DAMP = 50.0, 2.0  # 1/s
_STRONGEST = 100.0  # of an attraction; its fifth power is as good as a pin already


class ClothGuides(ClothRestShape):
    _shape = sent_to(BODY_STATE, "Shape", type="float", min=0)
    rigidity = Float(
        "rity",
        0,
        soft_max=10,
        doc="Pulls the cloth toward its rest shape, moved and turned as one. From about 1 it is a solid.",
        **_shape,
    )
    deform_resistance = Float(
        "dety",
        0,
        soft_max=10,
        doc="Keeps the shape that the cloth has now. A push beyond about five times its weight for each step "
        "leaves a dent.",
        **_shape,
    )
    use_polygon_shells = Bool(
        "ussh",
        connectable=False,
        doc="Lets each connected piece of the mesh move by itself under rigidity and deformResistance.",
        **sent_to(BODY_STATE, "Shape"),
    )
    input_mesh_attract = Float(
        "imat",
        0,
        soft_max=2,
        doc="Pulls each vertex toward the input mesh. At 1 it sags by 1 mm, and at 0.5 by 3 cm.",
        **_shape,
    )
    input_attract_method = Enum(
        "iatm",
        "Non locking",
        labels=("Non locking", "Lock values of 1.0 or greater"),
        doc="Non locking has the strength value^5. The other has (1.5 value)^3, and pins vertices whose "
        "map, or with no map the value, is 1 or more.",
        **sent_to(BODY_STATE, "Shape", keyable=False),
    )
    input_attract_damp = Float(
        "iadm",
        0.5,
        soft_max=1,
        doc="The damping ratio of the attraction: at 0 it wobbles about the input, and at 1 it never "
        "overshoots, but trails a moving input a little.",
        **_shape,
    )
    input_motion_drag = Float(
        "imdr",
        0,
        soft_max=1,
        doc="Carries the cloth along with the input's motion, however far from the input it is.",
        **_shape,
    )
    collide_last_threshold = Float(
        "clth",
        0.2,
        soft_max=2,
        doc="Where inputMeshAttract, rigidity or deformResistance is above this, it acts after contact. "
        "Attraction then presses cloth into a collider's thickness.",
        **_shape,
    )
    rigidity_maps = Maps("rigidity", ("rimp", "rpv", "rmt"), of=rigidity, default=0.0)
    deform_maps = Maps("deform", ("demp", "dfpv", "dmmt"), of=deform_resistance, default=0.0)
    attract_maps = Maps("inputAttract", ("iamp", "iapv", "iamt"), of=input_mesh_attract, default=0.0)


def attraction_frequency(value: Varying, locks: bool) -> Varying:
    value = np.minimum(value, _STRONGEST)
    return ATTRACTION_FREQUENCY * np.sqrt((1.5 * value) ** 3 if locks else value**5)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values, threshold = body.values, body.values["collideLastThreshold"]
    attract, locks = (
        body.mapped("inputAttract", values["inputMeshAttract"]),
        values["inputAttractMethod"] == 1,
    )
    if np.any(attract) or values["inputMotionDrag"]:
        yield Attraction(
            frequency=attraction_frequency(attract, locks),
            damping=values["inputAttractDamp"],
            drag=RATE_PER_MOTION_DRAG * values["inputMotionDrag"],
            last_above=float(attraction_frequency(threshold, locks)),
        )
    rigidity, firmness = (
        body.mapped("rigidity", values["rigidity"]),
        body.mapped("deform", values["deformResistance"]),
    )
    damp = body.mapped("damp", values["damp"])
    if np.any(rigidity) or np.any(firmness) or np.any(damp):
        yield Holding(
            rigidity=RIGIDITY_FREQUENCY * np.sqrt(rigidity),
            firmness=FIRMNESS_FREQUENCY * np.sqrt(firmness),
            damping=RATE_PER_DAMP * damp,
            by_shell=values["usePolygonShells"],
            last_above=(RIGIDITY_FREQUENCY * np.sqrt(threshold), FIRMNESS_FREQUENCY * np.sqrt(threshold)),
        )


def locked_pins(cloth: BodyDescription) -> tuple[Pin, ...]:
    base, found = cloth.values["inputMeshAttract"], cloth.maps.get("inputAttract")
    if cloth.values["inputAttractMethod"] != 1 or not (base or (found and found.replaces)):
        return ()
    levels = cloth.mapped("inputAttract", 1.0) if found else base
    locked = np.flatnonzero(np.broadcast_to(levels, len(cloth.mesh.points)) >= 1)
    return (Pin(frozen_array(locked, np.int32)),) if len(locked) else ()
