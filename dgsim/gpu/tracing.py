"""Following a yarn across any triangle mesh, by unfolding the triangles that it crosses into a plane."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints

_OFF_GRAIN = wp.constant(0.3)  # the tangent of the angle at which a path no longer follows a yarn
_MOST_TRIANGLES = wp.constant(1000)


@wp.func
def corner_of(layout: wp.mat22, corner: int) -> wp.vec2:
    if corner == 0:
        return wp.vec2()
    return layout[corner - 1]


@wp.func
def quarter_turn(v: wp.vec2) -> wp.vec2:
    return wp.vec2(-v[1], v[0])


@wp.func
def turned(v: wp.vec2, turns: int) -> wp.vec2:
    result = v
    for _ in range(turns):
        result = quarter_turn(result)
    return result


@wp.kernel(enable_backward=False)
def trace_yarns(
    triangles: wp.array[wp.vec3i],
    layouts: wp.array[wp.mat22],  # two edges, flat, with x along the warp
    across: wp.array2d[int],  # the corner that faces each corner over its far side, as 3 t + k; or -1
    first_corner: Ints,  # of each point, as 3 t + k; or -1 where no yarn is to start
    pinned: Ints,
    spacing: Floats,
    spans: Floats,  # in spacings, rising
    ends: wp.array3d[int],  # [points, 4 directions, spans]: the point reached, left as it is if none
    lengths: wp.array3d[float],
) -> None:
    """In the plane, the start is at the origin and the yarn runs along x. It ends early at a pin."""
    start, direction = wp.tid() // 4, wp.tid() % 4
    if first_corner[start] < 0:
        return
    t, k = first_corner[start] // 3, first_corner[start] % 3
    h = spacing[start]
    origin = corner_of(layouts[t], k)
    flat = wp.matrix_from_rows(
        turned(-origin, direction),
        turned(layouts[t][0] - origin, direction),
        turned(layouts[t][1] - origin, direction),
    )
    # The path keeps a little inside the first triangle, or on a grid it would run along edges.
    line = 0.02 * (flat[0, 1] + flat[1, 1] + flat[2, 1]) + 0.01 * flat[(k + 1) % 3, 1]
    behind = int(-1)  # the corner that faces the side by which the path leaves
    furthest = float(-1e30)
    for c in range(3):
        p, q = flat[(c + 1) % 3], flat[(c + 2) % 3]
        if (p[1] > line) != (q[1] > line):
            x = p[0] + (q[0] - p[0]) * (line - p[1]) / (q[1] - p[1])
            if x > furthest:
                behind, furthest = c, x
    if behind < 0:
        return
    a, b = triangles[t][(behind + 1) % 3], triangles[t][(behind + 2) % 3]
    at_a, at_b = flat[(behind + 1) % 3], flat[(behind + 2) % 3]
    if at_a[1] <= line:  # from here on, a is above the path and b below
        a, b = b, triangles[t][(behind + 1) % 3]
        at_a, at_b = at_b, flat[(behind + 1) % 3]

    span, best = int(0), float(1.0)
    for _ in range(_MOST_TRIANGLES):
        for side in range(2):
            point, at = wp.where(side == 0, a, b), wp.where(side == 0, at_a, at_b)
            miss = wp.length_sq(wp.vec2(at[0] / h - spans[span], 1.5 * at[1] / h))
            if pinned[point] == 1 and at[0] > 0.0 and wp.abs(at[1]) < wp.min(0.6 * h, _OFF_GRAIN * at[0]):
                for rest in range(span, spans.shape[0]):
                    ends[start, direction, rest] = point
                    lengths[start, direction, rest] = wp.length(at)
                return
            if miss < best:
                best = miss
                ends[start, direction, span] = point
                lengths[start, direction, span] = wp.length(at)
        if wp.max(at_a[0], at_b[0]) > (spans[span] + 1.5) * h:
            span, best = span + 1, 1.0
        facing = across[t, behind]
        if span == spans.shape[0] or facing < 0:
            return
        t, k = facing // 3, facing % 3
        corner_a = wp.where(triangles[t][(k + 1) % 3] == a, (k + 1) % 3, (k + 2) % 3)
        corner_b = 3 - k - corner_a
        own_a = corner_of(layouts[t], corner_a)
        own_side, own_tip = corner_of(layouts[t], corner_b) - own_a, corner_of(layouts[t], k) - own_a
        own_out = quarter_turn(own_side) * wp.sign(wp.dot(quarter_turn(own_side), own_tip))
        unfold = wp.outer(at_b - at_a, own_side) + wp.outer(quarter_turn(at_b - at_a), own_out)
        unfold = unfold / wp.length_sq(own_side)
        yarn = unfold * wp.vec2(float(1 - direction % 2), float(direction % 2))
        if wp.abs(yarn[1]) > _OFF_GRAIN * wp.abs(yarn[0]):
            return
        tip = at_a + unfold * own_tip
        if tip[1] > line:
            a, at_a, behind = triangles[t][k], tip, corner_a
        else:
            b, at_b, behind = triangles[t][k], tip, corner_b
