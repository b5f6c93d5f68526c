"""The effects that tie a cloth to its input mesh, or to a shape of its own."""

from __future__ import annotations

import math

import attrs
import numpy as np

from dgsim.solver.inputs import Body, Varying


@attrs.frozen(kw_only=True)
class Limits:
    """Spheres that move with each point of the input mesh, in metres."""

    reach: Varying | None = None  # the point stays within this distance of its input
    backstop_radius: Varying = 0.0  # and out of a sphere of this radius,
    # whose surface lies this far behind the input, against its normal. If negative, the sphere is in front.
    backstop_offset: Varying = 0.0


@attrs.frozen(kw_only=True)
class Attraction:
    frequency: Varying = 0.0  # rad/s, of a spring from each point to its input
    damping: float = 0.5  # that spring's damping ratio
    drag: float = 0.0  # 1/s, at which a point takes on its input's velocity
    last_above: float = math.inf  # the frequency above which the spring acts after contact, and not before


@attrs.frozen(kw_only=True)
class Target:
    offsets: np.ndarray  # [n, 3] m, from each point of the input to its goal, so that both teleport together
    frequency: Varying  # rad/s, of a spring from the point to that
    damping: float  # the spring's damping ratio


@attrs.frozen(kw_only=True)
class Holding:
    """Springs and dampers to where each point would be if the cloth moved as one."""

    rigidity: Varying = 0.0  # rad/s, toward the rest shape
    firmness: Varying = 0.0  # rad/s, toward the shape that it has now, which gives way to a hard push
    damping: Varying = 0.0  # 1/s
    by_shell: bool = False  # each connected piece moves by itself
    # The rigidity and the firmness above which each acts once more, after contact.
    last_above: tuple[float, float] = (math.inf, math.inf)


def follows_input(body: Body) -> bool:
    return any(isinstance(effect, Attraction | Limits) for effect in body.effects)
