"""What the damage of heat does to a body's material."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.solver.inputs import Body, Material
from dgsim.solver.material_inputs import Tearing, Yielding
from dgsim.solver.rod_inputs import Breakage, Rod
from dgsim.solver.solid_inputs import Solid

_WEAKEST = 0.01  # of its stiffness and of its limits, that a material always keeps
_SOFTENED: dict[type, tuple[str, ...]] = {
    Material: ("stretch_warp", "stretch_weft", "compression", "shear", "bend"),
    Solid: ("shear_modulus",),  # what melts slumps, and keeps its volume
    Rod: ("stretch", "bend", "twist"),
    Yielding: ("strain", "tension", "angle"),
    Tearing: ("threshold",),
    Breakage: ("strain",),
}


def softened(body: Body, losses: np.ndarray) -> Body:
    """`losses` holds the share that is gone at each of the input's points."""
    kept = np.maximum(1 - losses.astype(float), _WEAKEST)

    def weaker(settings: Any) -> Any:
        given = {name: getattr(settings, name) for name in _SOFTENED.get(type(settings), ())}
        values = {name: frozen_array(own * kept, float) for name, own in given.items() if own is not None}
        return attrs.evolve(settings, **values) if values else settings

    return attrs.evolve(body, material=weaker(body.material), effects=tuple(map(weaker, body.effects)))
