"""How a sticky surface holds a grain. As in `dgsim.gpu.law`, a hold is an acceleration that it can bear."""

import warp as wp

from dgsim.gpu.closest import direction_and_length, point_face_weights, weighted
from dgsim.gpu.grains.wall_tree import MOST_NEAR, Walls, corners_of, value_at, with_corners
from dgsim.gpu.launch.arrays import item, least, most, row
from dgsim.gpu.law import HOLDING_RANGE


@wp.func
def holder_of(p: Walls, i: int, stickiness: float) -> int:
    """The nearest sticky element, or -1. Only one holds, or a finer mesh would hold harder."""
    points, holder, nearest = p.swarm.points, int(-1), float(1e30)
    for slot in range(i * MOST_NEAR, i * MOST_NEAR + item(p.lengths, i)):
        ids = corners_of(p, item(p.near, slot))
        x = with_corners(row(p.swarm.x, i), points.x, ids)
        weights, _ = point_face_weights(x)
        tack = value_at(points.tack, ids, weights)
        distance = wp.length(weighted(x, weights)) - value_at(points.traits, ids, weights)[0]
        if tack[0] + tack[1] + stickiness > 0.0 and distance < nearest:
            holder, nearest = item(p.near, slot), distance
    return holder


@wp.func
def holds_of(adhesion: float, stickiness: float, clearance: float, radius: float, dt: float) -> wp.vec2:
    """The most that a substep takes back of a grain's pulling off, and of its sliding."""
    return wp.vec2(adhesion + stickiness, stickiness) * wp.where(
        clearance < HOLDING_RANGE * radius, dt * dt, 0.0
    )


@wp.func
def correction(normal: wp.vec3, moved: wp.vec3, depth: float, friction: float, holds: wp.vec2) -> wp.vec3:
    """Friction as in Macklin et al. 2014, which truly sticks. A negative depth is a grain that is leaving."""
    slip, length = direction_and_length(moved - normal * wp.dot(moved, normal))
    return normal * most(depth, -holds[0]) - slip * least(length, friction * most(depth, 0.0) + holds[1])


@wp.func
def borne(gain: wp.vec3, normal: wp.vec3, holds: wp.vec2) -> wp.vec3:
    """As much of what a surface does to a grain as holds alone can pass on."""
    return correction(normal, -gain, wp.dot(gain, normal), 0.0, holds)
