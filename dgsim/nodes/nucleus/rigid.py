"""The collider."""

from __future__ import annotations

import copy
from typing import TypeVar

from dgsim.graph import Attribute, Bool, Enum, Float, is_off, is_on
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.bookkeeping import NEVER_SOLVED, RigidBookkeeping
from dgsim.nodes.nucleus.descriptions import sent_to
from dgsim.nodes.nucleus.pyro import ColliderPyro
from dgsim.nodes.nucleus.reductions import SHARES

_Kind = TypeVar("_Kind", bound=Attribute)
_NEVER_MEETS_ITSELF = "A collider follows its input, and so never meets itself."


def _inert(inherited: _Kind, reason: str = NEVER_SOLVED) -> _Kind:
    """A copy to declare in place of an attribute that a cloth shares, and has a use for."""
    attribute = copy.deepcopy(inherited)
    for part in attribute.walk():
        part.inert, part.applies_if = reason, ()
    return attribute


def _without_zones(inherited: _Kind) -> _Kind:
    """A copy to declare in place of an attribute that the zones replace."""
    attribute = copy.deepcopy(inherited)
    attribute.applies_if = (is_off("useZones"),)
    return attribute


class NRigid(ColliderPyro, RigidBookkeeping, NBase, type_name="nRigid"):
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
        applies_if=is_on("useZones"),
        doc="How far in front of a face the repulsion starts.",
        **_zones,
    )
    inner_zone = Float(
        "izn",
        0.05,
        min=0,
        unit="scene units",
        applies_if=is_on("useZones"),
        doc="How far behind a face a point is still brought back out.",
        **_zones,
    )
    choke = Float(
        "chk",
        0.3,
        min=0,
        max=1,
        applies_if=is_on("useZones"),
        doc="Calms points in the zone: at 0 they spring back out.",
        **_zones,
    )

    collision_flag = _without_zones(NBase.collision_flag)
    collide_strength = _without_zones(NBase.collide_strength)
    collide_strength_maps = NBase.collide_strength_maps.redeclared(of=collide_strength)
    push_out = _without_zones(NBase.push_out)
    push_out_radius = _without_zones(NBase.push_out_radius)

    next_state = _inert(NBase.next_state)
    rest_length_scale = _inert(NBase.rest_length_scale)
    point_mass = _inert(NBase.point_mass)
    mass_maps = NBase.mass_maps.redeclared(of=point_mass)
    damp = _inert(NBase.damp)
    damp_maps = NBase.damp_maps.redeclared(of=damp)
    conserve = _inert(NBase.conserve)
    local_force = _inert(NBase.local_force)
    local_wind = _inert(NBase.local_wind)
    self_collide = _inert(NBase.self_collide, _NEVER_MEETS_ITSELF)
    self_collision_flag = _inert(NBase.self_collision_flag, _NEVER_MEETS_ITSELF)
    max_self_collision_iterations = _inert(NBase.max_self_collision_iterations, _NEVER_MEETS_ITSELF)
