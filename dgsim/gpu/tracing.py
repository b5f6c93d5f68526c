"""Following a yarn across any triangle mesh, by unfolding the triangles that it crosses into a plane."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, row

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
def measure_corners(
    triangles: wp.array[wp.vec3i],
    layouts: wp.array[wp.mat22],
    across: wp.array2d[int],
    shapes: wp.array[wp.vec4],
    links: wp.array[wp.vec4i],
    skipped: int,
) -> None:
    """What a path needs when it enters a triangle by the side that faces a corner.

    A shape is the corner, then the warp's direction, each along that side and inwards from it. A link is the
    corner's point, the side's first point, and the next corners if that point is left behind, or the other.
    """
    corner = skipped + wp.tid()
    t, k = corner // 3, corner % 3
    first, second = (k + 1) % 3, (k + 2) % 3
    origin = corner_of(layouts[t], first)
    side, tip = corner_of(layouts[t], second) - origin, corner_of(layouts[t], k) - origin
    inwards = quarter_turn(side) * wp.sign(wp.dot(quarter_turn(side), tip))
    shape = wp.vec4(wp.dot(tip, side), wp.dot(tip, inwards), side[0], inwards[0])
    shapes[corner] = shape / wp.length_sq(side)
    links[corner] = wp.vec4i(triangles[t][k], triangles[t][first], across[t, first], across[t, second])


@wp.func
def meets_pin(is_pinned: int, at: wp.vec2, spacing: float) -> bool:
    return is_pinned == 1 and at[0] > 0.0 and wp.abs(at[1]) < wp.min(0.6 * spacing, _OFF_GRAIN * at[0])


@wp.func
def corner_at(triangles: wp.array[wp.vec3i], t: int, point: int) -> int:
    return 3 * t + wp.where(triangles[t][0] == point, 0, wp.where(triangles[t][1] == point, 1, 2))


@wp.kernel(enable_backward=False)
def trace_yarns(
    triangles: wp.array[wp.vec3i],
    layouts: wp.array[wp.mat22],  # two edges, flat, with x along the warp
    across: wp.array2d[int],  # the corner that faces each corner over its far side, as 3 t + k; or -1
    shapes: Rows,  # from `measure_corners`
    links: wp.array[wp.vec4i],
    first_corner: Ints,  # of each point, as 3 t + k; or -1 where no yarn is to start
    pinned: Ints,
    spacing: Floats,
    spans: Floats,  # in spacings, rising
    ends: wp.array3d[int],  # [points, 4 directions, spans]: the point reached, left as it is if none
    lengths: wp.array3d[float],
    asides: wp.array3d[float],  # how far that point lies to the left of the yarn
    values: wp.array2d[float],  # [triangles, warp and weft], or empty
    means: wp.array3d[float],  # of those along each path
    counts: wp.array3d[int],  # of each path's marks
    first_marks: Ints,  # [points * 4 directions + 1], or empty to leave none
    mark_corners: wp.array[wp.vec2i],  # between which a mark lies
    mark_places: wp.array[wp.vec2],  # how far it is along the path, and its share of the way between those
    skipped: int,
) -> None:
    """In the plane, the start is at the origin and the yarn runs along x. It ends early at a pin.

    A path has a mark at its start, and one wherever it leaves a triangle.
    """
    start, direction = (skipped + wp.tid()) // 4, (skipped + wp.tid()) % 4
    if first_corner[start] < 0:
        return
    t, k = int(first_corner[start] // 3), first_corner[start] % 3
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

    span, best, goal, facing = int(0), float(1.0), spans[0] * h, int(across[t, behind])
    has_pin = bool(item(pinned, a) + item(pinned, b) > 0)
    averages, passed, total, value = values.shape[0] > 0, float(0.0), float(0.0), float(0.0)
    if averages:
        value = values[t, direction % 2]
    mark, last_mark = int(0), int(0)
    if first_marks.shape[0] > 0:
        mark = item(first_marks, 4 * start + direction)
        last_mark = item(first_marks, 4 * start + direction + 1)
    if mark < last_mark:
        mark_corners[mark] = wp.vec2i(first_corner[start], first_corner[start])
    for step in range(_MOST_TRIANGLES):
        front = wp.max(at_a[0], at_b[0])
        mark += 1
        if mark < last_mark:
            share = (line - at_a[1]) / (at_b[1] - at_a[1])
            mark_corners[mark] = wp.vec2i(corner_at(triangles, t, a), corner_at(triangles, t, b))
            mark_places[mark] = wp.vec2(wp.lerp(at_a[0], at_b[0], share), share)
        if averages:
            reached = at_a[0] + (at_b[0] - at_a[0]) * (line - at_a[1]) / (at_b[1] - at_a[1])
            total += value * (reached - passed)
            passed = reached
        if has_pin or front > goal - h:
            for side in range(2):
                point, at = wp.where(side == 0, a, b), wp.where(side == 0, at_a, at_b)
                if meets_pin(item(pinned, point), at, h):
                    for rest in range(span, spans.shape[0]):
                        ends[start, direction, rest] = point
                        counts[start, direction, rest] = step + 2
                        lengths[start, direction, rest] = wp.length(at)
                        asides[start, direction, rest] = at[1]
                        if averages:
                            means[start, direction, rest] = value + (total - value * passed) / at[0]
                    return
                miss = wp.length_sq(wp.vec2(at[0] - goal, 1.5 * at[1])) / (h * h)
                if miss < best:
                    best = miss
                    ends[start, direction, span] = point
                    counts[start, direction, span] = step + 2
                    lengths[start, direction, span] = wp.length(at)
                    asides[start, direction, span] = at[1]
                    if averages:
                        means[start, direction, span] = value + (total - value * passed) / at[0]
            if front > goal + 1.5 * h:
                span, best = span + 1, 1.0
                if span == spans.shape[0]:
                    return
                goal = spans[span] * h
        if facing < 0:
            return
        t = facing // 3
        if averages:
            value = values[t, direction % 2]
        shape, link, edge = row(shapes, facing), links[facing], at_b - at_a
        begins_at_a = link[1] == a
        warp = edge * wp.where(begins_at_a, shape[2], -shape[2]) + quarter_turn(edge) * shape[3]
        yarn = wp.where(direction % 2 == 0, warp, quarter_turn(warp))
        if wp.abs(yarn[1]) > _OFF_GRAIN * wp.abs(yarn[0]):
            return
        tip = at_a + edge * wp.where(begins_at_a, shape[0], 1.0 - shape[0]) + quarter_turn(edge) * shape[1]
        has_pin = item(pinned, link[0]) == 1
        facing = wp.where((tip[1] > line) == begins_at_a, link[2], link[3])
        if tip[1] > line:
            a, at_a = link[0], tip
        else:
            b, at_b = link[0], tip
