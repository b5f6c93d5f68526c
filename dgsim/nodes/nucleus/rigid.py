"""The collider."""

from __future__ import annotations

from dgsim.graph import Enum, is_off
from dgsim.nodes.nucleus.aiming import ColliderAim
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.bookkeeping import NEVER_SOLVED, RigidBookkeeping
from dgsim.nodes.nucleus.descriptions import sent_to
from dgsim.nodes.nucleus.pyro import ColliderPyro
from dgsim.nodes.nucleus.redeclaring import applying_if, inert
from dgsim.nodes.nucleus.reductions import SHARES
from dgsim.nodes.nucleus.repulsion import OwnZones

_NEVER_MEETS_ITSELF = "A collider follows its input, and so never meets itself."
_WITHOUT_ZONES = is_off("useZones")


class NRigid(ColliderAim, ColliderPyro, RigidBookkeeping, OwnZones, NBase, type_name="nRigid"):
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

    collision_flag = applying_if(NBase.collision_flag, _WITHOUT_ZONES)
    collide_strength = applying_if(NBase.collide_strength, _WITHOUT_ZONES)
    collide_strength_maps = NBase.collide_strength_maps.redeclared(of=collide_strength)
    push_out = applying_if(NBase.push_out, _WITHOUT_ZONES)
    push_out_radius = applying_if(NBase.push_out_radius, _WITHOUT_ZONES)

    next_state = inert(NBase.next_state, NEVER_SOLVED)
    rest_length_scale = inert(NBase.rest_length_scale, NEVER_SOLVED)
    point_mass = inert(NBase.point_mass, NEVER_SOLVED)
    mass_maps = NBase.mass_maps.redeclared(of=point_mass)
    damp = inert(NBase.damp, NEVER_SOLVED)
    damp_maps = NBase.damp_maps.redeclared(of=damp)
    conserve = inert(NBase.conserve, NEVER_SOLVED)
    local_force = inert(NBase.local_force, NEVER_SOLVED)
    local_wind = inert(NBase.local_wind, NEVER_SOLVED)
    self_collide = inert(NBase.self_collide, _NEVER_MEETS_ITSELF)
    self_collision_flag = inert(NBase.self_collision_flag, _NEVER_MEETS_ITSELF)
    max_self_collision_iterations = inert(NBase.max_self_collision_iterations, _NEVER_MEETS_ITSELF)
