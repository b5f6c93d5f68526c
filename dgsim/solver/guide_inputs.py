"""The effects that tie a cloth to its input mesh, or to a shape of its own."""

from __future__ import annotations

import attrs

from dgsim.solver.inputs import Varying


@attrs.frozen(kw_only=True)
class Limits:
    """Spheres that move with each point of the input mesh, in metres."""

    reach: Varying | None = None  # the point stays within this distance of its input
    backstop_radius: Varying = 0.0  # and out of a sphere of this radius,
    # whose surface lies this far behind the input, against its normal. If negative, the sphere is in front.
    backstop_offset: Varying = 0.0
