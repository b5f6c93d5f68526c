"""The closest points of a pair, without branches.

A pair is four rows: a point and a triangle, or two edges. Its weights sum the rows to the shortest vector
from the second element to the first.
"""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, within, xyz

SMALL = wp.constant(1e-30)


@wp.func
def weighted(rows: wp.mat44, weights: wp.vec4) -> wp.vec3:
    """The weights sum to 0, so differences do the same and round less."""
    first = xyz(rows[0])
    return (
        (xyz(rows[1]) - first) * weights[1]
        + (xyz(rows[2]) - first) * weights[2]
        + (xyz(rows[3]) - first) * weights[3]
    )


@wp.func
def point_face_weights(x: wp.mat44) -> tuple[wp.vec4, bool]:
    """Also whether the point lies over the face. A face may have no area, or no size."""
    d, e1, e2 = xyz(x[0]) - xyz(x[1]), xyz(x[2]) - xyz(x[1]), xyz(x[3]) - xyz(x[1])
    e3, normal = e2 - e1, wp.cross(e1, e2)
    t1 = within(wp.dot(d, e1) / (wp.dot(e1, e1) + SMALL), 0.0, 1.0)
    t2 = within(wp.dot(d, e2) / (wp.dot(e2, e2) + SMALL), 0.0, 1.0)
    t3 = within(wp.dot(d - e1, e3) / (wp.dot(e3, e3) + SMALL), 0.0, 1.0)
    far1, far2, far3 = wp.length_sq(d - t1 * e1), wp.length_sq(d - t2 * e2), wp.length_sq(d - e1 - t3 * e3)
    u, v = wp.where(far1 < far2, t1, 0.0), wp.where(far1 < far2, 0.0, t2)
    third = far3 < least(far1, far2)
    u, v = wp.where(third, 1.0 - t3, u), wp.where(third, t3, v)

    area = wp.dot(normal, normal)
    sideways = wp.cross(normal, d) * (1.0 / (area + SMALL))
    flat_u, flat_v = wp.dot(sideways, e2), -wp.dot(sideways, e1)
    has_area = area - 1e-10 * wp.dot(e1, e1) * wp.dot(e2, e2)
    over = least(least(flat_u, flat_v), least(1.0 - flat_u - flat_v, has_area)) > 0.0
    u, v = wp.where(over, flat_u, u), wp.where(over, flat_v, v)
    return wp.vec4(1.0, u + v - 1.0, -u, -v), over


@wp.func
def nearest_on_lines(x: wp.mat44) -> wp.vec2:
    """How far along each edge their lines come closest."""
    a, b, d = xyz(x[1]) - xyz(x[0]), xyz(x[3]) - xyz(x[2]), xyz(x[2]) - xyz(x[0])
    normal = wp.cross(a, b)
    sideways = wp.cross(normal, d) * (1.0 / (wp.dot(normal, normal) + SMALL))
    return wp.vec2(wp.dot(sideways, b), wp.dot(sideways, a))


@wp.func
def edge_edge_weights(x: wp.mat44) -> wp.vec4:
    a, b, d = xyz(x[1]) - xyz(x[0]), xyz(x[3]) - xyz(x[2]), xyz(x[2]) - xyz(x[0])
    t = within(nearest_on_lines(x)[0], 0.0, 1.0)
    u = within(wp.dot(t * a - d, b) / (wp.dot(b, b) + SMALL), 0.0, 1.0)
    t = within(wp.dot(u * b + d, a) / (wp.dot(a, a) + SMALL), 0.0, 1.0)
    return wp.vec4(1.0 - t, t, u - 1.0, -u)


@wp.func
def pair_weights(x: wp.mat44, edges: bool) -> wp.vec4:
    if edges:
        return edge_edge_weights(x)
    weights, _ = point_face_weights(x)
    return weights


@wp.func
def pair_normal(x: wp.mat44, edges: bool) -> tuple[wp.vec3, float]:
    """At right angles to the face or to both edges, of any length; and how far apart they are along it."""
    if edges:
        normal = wp.cross(xyz(x[1]) - xyz(x[0]), xyz(x[3]) - xyz(x[2]))
    else:
        normal = wp.cross(xyz(x[2]) - xyz(x[1]), xyz(x[3]) - xyz(x[1]))
    return normal, wp.dot(normal, xyz(x[0]) - xyz(x[2]))


@wp.func
def separation(x: wp.mat44, direction: wp.vec3, edges: bool) -> float:
    """How far the whole first element lies beyond the whole second."""
    first = xyz(x[0])
    h1, h2 = wp.dot(xyz(x[1]) - first, direction), wp.dot(xyz(x[2]) - first, direction)
    second = most(h2, wp.dot(xyz(x[3]) - first, direction))
    return wp.where(edges, least(0.0, h1) - second, -most(h1, second))


@wp.func
def pair_means(rows: wp.mat44, column: int, edges: bool) -> wp.vec2:
    """Each element's mean of a column."""
    last_two = rows[2, column] + rows[3, column]
    if edges:
        return wp.vec2(0.5 * (rows[0, column] + rows[1, column]), 0.5 * last_two)
    return wp.vec2(rows[0, column], (rows[1, column] + last_two) * (1.0 / 3.0))


@wp.func
def pair_sum(rows: wp.mat44, column: int, edges: bool) -> float:
    means = pair_means(rows, column, edges)
    return means[0] + means[1]


@wp.func
def direction_and_length(v: wp.vec3) -> tuple[wp.vec3, float]:
    length = wp.sqrt(wp.dot(v, v) + SMALL)
    return v * (1.0 / length), length
