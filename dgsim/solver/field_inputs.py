"""The effects that make a body a force field, in SI. Nothing here loads torch."""

from __future__ import annotations

from typing import Literal

import attrs
import numpy as np

from dgsim.solver.inputs import Varying

Sides = Literal["along normal", "front", "both"]
FALLOFF_SAMPLES = 257


@attrs.frozen(kw_only=True)
class SurfaceField:
    """Pushes the points of other bodies from the nearest place on this one."""

    sides: Sides
    strength: Varying  # m/s^2; negative pulls
    reach: float  # m
    falloff: np.ndarray  # [FALLOFF_SAMPLES] the share of the strength, evenly from no distance to `reach`


@attrs.frozen(kw_only=True)
class PointField:
    """Each point pushes with its share of the area within reach, so that the resolution does not matter."""

    strength: float  # m/s^2 on other bodies; negative pulls
    own_strength: float  # on this one
    reach: Varying  # m
    falloff: np.ndarray


@attrs.frozen
class FieldWeight:
    """Scales every field on this body. Without it, the scale is 1."""

    scale: float
