"""Bending across an edge (Grinspun et al. 2003, "Discrete Shells"; Bridson, Marino and Fedkiw 2003)."""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, with_w, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import bounded, spring

# The cosine and sine of the rest angle, the compliance, damping, and the furthest fold.
HingeData = wp.types.vector(5, float)
FLAT = wp.constant(1e-30)  # squared areas are tiny themselves


@wp.func
def angle_of(sine: float, cosine: float) -> float:
    """atan2 to 1e-4, in a form that vectorises. Its slope at 0 is exact."""
    low, high = least(wp.abs(sine), wp.abs(cosine)), most(wp.abs(sine), wp.abs(cosine))
    t = low / (high + FLAT)
    q = t * t
    angle = t * (1.0 + q * (-0.3316825 + q * (0.1848884 + q * (-0.0905043 + q * 0.0226966))))
    angle = wp.where(wp.abs(sine) > wp.abs(cosine), wp.half_pi - angle, angle)
    angle = wp.where(cosine < 0.0, wp.pi - angle, angle)
    return wp.where(sine < 0.0, -angle, angle)


@wp.func
def bend_hinge(x: wp.mat44, s: wp.mat44, data: HingeData, rate: float) -> wp.mat44:
    """Points 0 and 1 are the edge, and 2 and 3 its wings."""
    m1, m2, m3 = xyz(s[1]) - xyz(s[0]), xyz(s[2]) - xyz(s[0]), xyz(s[3]) - xyz(s[0])
    edge = xyz(x[1]) - xyz(x[0]) + m1
    left, right = xyz(x[2]) - xyz(x[0]) + m2, xyz(x[3]) - xyz(x[0]) + m3
    n2, n3 = wp.cross(edge, left), wp.cross(right, edge)
    squared = wp.dot(edge, edge) + FLAT
    length = wp.sqrt(squared)
    sine, cosine = -length * wp.dot(n2, right), wp.dot(n2, n3)
    error = angle_of(sine * data[0] - cosine * data[1], cosine * data[0] + sine * data[1])

    g2, g3 = n2 * (-length / (wp.dot(n2, n2) + FLAT)), n3 * (-length / (wp.dot(n3, n3) + FLAT))
    per_squared = 1.0 / squared
    g1 = -(wp.dot(left, edge) * per_squared) * g2 - (wp.dot(right, edge) * per_squared) * g3
    g0 = -g1 - g2 - g3
    w0, w1, w2, w3 = x[0, 3], x[1, 3], x[2, 3], x[3, 3]
    mobility = w0 * wp.dot(g0, g0) + w1 * wp.dot(g1, g1) + w2 * wp.dot(g2, g2) + w3 * wp.dot(g3, g3)
    change = wp.dot(g1, m1) + wp.dot(g2, m2) + wp.dot(g3, m3)
    multiplier = spring(error, change, mobility, data[2], data[3], rate)
    multiplier = bounded(multiplier, error, -data[4], data[4], mobility)
    return wp.matrix_from_rows(
        with_w(xyz(s[0]) + (w0 * multiplier) * g0, 0.0),
        with_w(xyz(s[1]) + (w1 * multiplier) * g1, 0.0),
        with_w(xyz(s[2]) + (w2 * multiplier) * g2, 0.0),
        with_w(xyz(s[3]) + (w3 * multiplier) * g3, 0.0),
    )


BEND = projection(bend_hinge, Constraints, rows=("x", "s"), width=4)
