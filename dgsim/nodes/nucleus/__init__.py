"""The simulation nodes: the nucleus, its bodies, fabrics and pins. Importing this package registers them."""

from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.cloth import NCloth
from dgsim.nodes.nucleus.deformable import Deformable
from dgsim.nodes.nucleus.dynamic_collider import NDynamicCollider
from dgsim.nodes.nucleus.fabric import Fabric
from dgsim.nodes.nucleus.node import Nucleus
from dgsim.nodes.nucleus.pin import PinNode
from dgsim.nodes.nucleus.rigid import NRigid
from dgsim.nodes.nucleus.soft_body import NSoftBody
from dgsim.nodes.nucleus.strands import NStrands

__all__ = [
    "Deformable",
    "Fabric",
    "NBase",
    "NCloth",
    "NDynamicCollider",
    "NRigid",
    "NSoftBody",
    "NStrands",
    "Nucleus",
    "PinNode",
]
