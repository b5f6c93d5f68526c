"""The strength that constraints give to a cloth's vertices, as that cloth's tearing."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.solver.inputs import Material
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.members import Member
from dgsim.solver.tie_inputs import Side


def weakened(member: Member, spots: Sequence[Side]) -> Member:
    """`spots` are as in `ConstraintDescription.weak_spots`. Where several say so, the weakest counts."""
    body, own = member.body, [spot for spot in spots if spot.body == member.identity]
    if not (own and isinstance(body.material, Material)):
        return member
    strengths = np.full(len(body.points), np.inf)
    for spot in own:
        np.minimum.at(strengths, spot.vertices, spot.glue)
    moduli = np.sqrt(np.multiply(body.material.stretch_warp, body.material.stretch_weft))
    tearing = body.effect(Tearing) or Tearing(threshold=np.inf)
    threshold = frozen_array(np.minimum(tearing.threshold, strengths / np.maximum(moduli, 1e-6)), np.float64)
    effects = (
        *(other for other in body.effects if other is not tearing),
        attrs.evolve(tearing, threshold=threshold),
    )
    return attrs.evolve(member, body=attrs.evolve(body, effects=effects))
