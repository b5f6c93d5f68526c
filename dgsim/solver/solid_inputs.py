"""A soft body's material, in SI. Nothing here loads torch."""

from __future__ import annotations

import attrs
import numpy as np

Varying = float | np.ndarray  # as in `inputs`


@attrs.frozen(kw_only=True)
class Solid:
    """The body's points are those of its tetrahedra, and its topology has their outer faces."""

    tets: np.ndarray  # [t, 4] frozen, in either winding
    density: Varying = 1000.0  # kg/m^3
    shear_modulus: Varying = 2e4  # Pa
    bulk_modulus: Varying = 2e5  # Pa
    damping: Varying = 0.0  # s: a mode of angular frequency w has the damping ratio w / 2 times this
    drag: Varying = 0.0  # as `Material.drag`
