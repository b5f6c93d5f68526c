"""A cloth's tearing."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.graph import Bool, Float, Int, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.material_inputs import Tearing


class ClothTearing:
    tearing = Bool(
        "tear",
        doc="Lets the cloth tear along its edges. The output mesh opens there, with new vertices at its end.",
        **sent_to(BODY_STATE, "Tearing"),
    )
    _tearing = sent_to(BODY_STATE, "Tearing", applies_if=is_on("tearing"))
    tear_threshold = Float(
        "tthr",
        0.1,
        min=1e-4,
        soft_max=1,
        doc="The strain at which a tear begins. It is judged by force: the cloth's strength in N/m is this "
        "times its stretch stiffness, at any resolution and quality.",
        **_tearing,
    )
    tear_resistance = Float(
        "tres",
        0.5,
        min=0.01,
        max=1,
        doc="The share of that strength which stops a tear that has begun. Low rips far, as paper does.",
        **_tearing,
    )
    tears_per_frame = Int(
        "tpfr",
        64,
        min=0,
        soft_max=500,
        doc="The most points that split in a frame. Few make a slow rip, and 0 holds the tears as they are.",
        **_tearing,
    )
    tear_threshold_maps = Maps("tearThreshold", ("ttmp", "ttpv", "ttmt"), of=tear_threshold, default=1.0)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    if values["tearing"]:
        yield Tearing(
            threshold=body.mapped("tearThreshold", values["tearThreshold"]),
            resistance=values["tearResistance"],
            most=values["tearsPerFrame"],
        )
