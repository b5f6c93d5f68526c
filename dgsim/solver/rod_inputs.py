"""The material of strands, in SI. Nothing here loads torch."""

from __future__ import annotations

import attrs
import numpy as np

Varying = float | np.ndarray  # as in `inputs`
# In `State.memory`, once there are any: the input's vertices, in rising order, whose segments have broken.
BROKEN = "rod breaks"


@attrs.frozen(kw_only=True)
class Rod:
    """For each of the curves in the body's topology. Their radius is the surface's thickness.

    A hard pin on one point is a pivot. Hard pins on both ends of a segment also hold its turn about itself.
    """

    density: Varying = 0.01  # kg/m
    stretch: Varying = 1e5  # N: EA
    bend: Varying = 1e-4  # N m^2: EI
    twist: Varying = 1e-4  # N m^2: GJ
    damping: Varying = 0.0  # s: a mode of angular frequency w has the damping ratio w / 2 times this
    drag: Varying = 0.0  # as `Material.drag`
    is_straight: bool = False  # at rest, and not as it is drawn at the start
    clamps_ends: bool = True  # a hard pin on an end also holds the strand's direction and turn there
    loop_twist: float = 0.0  # radians that each closed curve was twisted by before its ends were joined


@attrs.frozen(kw_only=True)
class Breakage:
    """An effect of strands. A segment breaks once its tension has been over `strain` times its EA."""

    strain: Varying = 0.1  # of the segment that leaves each point
    delay: float = 0.0  # s, for which it must stay so
