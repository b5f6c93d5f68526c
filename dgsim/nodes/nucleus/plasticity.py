"""The plasticity of cloth and soft bodies."""

from __future__ import annotations

from dgsim.graph import Bool, Float, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.material_inputs import Yielding


class Plasticity:
    plasticity = Bool(
        "plas",
        doc="Lets the body keep a dent, a crease or a stretch. That stays when this is turned off.",
        **sent_to(BODY_STATE, "Plasticity"),
    )
    _plasticity = sent_to(BODY_STATE, "Plasticity", applies_if=is_on("plasticity"), min=0)
    yield_strain = Float(
        "yld",
        0.02,
        name="yield",
        soft_max=0.2,
        doc="The strain that the body springs back from; more begins to stay. A cloth that is bent is "
        "strained by its curvature times half its fabric's thickness, or that of a solid plate as stiff.",
        **_plasticity,
    )
    flow = Float(
        "flw",
        1000,
        soft_max=2000,
        unit="1/s",
        doc="How quickly strain beyond the yield stays: 63 % of it in 1 / flow seconds. High dents at a "
        "blow, as metal does, and low creeps under a long load.",
        **_plasticity,
    )
    hardening = Float(
        "hard",
        0,
        soft_max=2,
        doc="The yield rises by this times the strain that has stayed. At 0, a load that starts the flow "
        "keeps it going.",
        **_plasticity,
    )
    yield_maps = Maps("yield", ("ylmp", "ylpv", "ylmt"), of=yield_strain)
    flow_maps = Maps("flow", ("flmp", "flpv", "flmt"), of=flow)
    hardening_maps = Maps("hardening", ("hdmp", "hdpv", "hdmt"), of=hardening)


def yielding(body: BodyDescription) -> Yielding | None:
    if not body.values["plasticity"]:
        return None
    strain, flow, hardening = (
        body.mapped(name, body.values[name]) for name in ("yield", "flow", "hardening")
    )
    return Yielding(strain=strain, flow=flow, hardening=hardening)
