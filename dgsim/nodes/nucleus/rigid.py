"""The collider."""

from __future__ import annotations

from dgsim.graph import Bool, Enum, Float
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.bookkeeping import RigidBookkeeping
from dgsim.nodes.nucleus.descriptions import sent_to
from dgsim.nodes.nucleus.reductions import SHARES


class NRigid(RigidBookkeeping, NBase, type_name="nRigid"):
    """A collider. It follows its input mesh, however that moves or deforms, and nothing pushes it back."""

    default_name = "nRigidShape"

    collider_resolution = Enum(
        "cres",
        "full",
        labels=tuple(SHARES),
        doc="The share of the mesh's triangles that cloth meets. The rest are made up for by thickness. "
        "It is read at the start frame.",
        **sent_to(NBase.current_state, "Collisions", keyable=False),
    )

    _zones = sent_to(NBase.current_state, "Zones")
    use_zones = Bool(
        "uzn",
        doc="Repel cloth's points softly along the normals, instead of stopping its surface. Cloth may "
        "cross. It replaces thickness, collisionFlag, collideStrength, pushOut and pushOutRadius.",
        **_zones,
    )
    outer_zone = Float(
        "ozn",
        0.01,
        min=0,
        unit="scene units",
        doc="How far in front of a face the repulsion starts.",
        **_zones,
    )
    inner_zone = Float(
        "izn",
        0.05,
        min=0,
        unit="scene units",
        doc="How far behind a face a point is still brought back out.",
        **_zones,
    )
    choke = Float(
        "chk", 0.3, min=0, max=1, doc="Calms points in the zone: at 0 they spring back out.", **_zones
    )
