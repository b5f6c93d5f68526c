"""Bending across an edge (Grinspun et al. 2003, "Discrete Shells"; Bridson, Marino and Fedkiw 2003)."""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, with_w, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import bounded, spring

# The cosine and sine of the rest angle, the compliance, damping, and the furthest fold. Then 1 if the hinge
# keeps count of its turns, and its angle from rest in the last substep.
HingeData = wp.types.vector(7, float)
COMPLIANCE, LAST_ANGLE = 2, wp.constant(6)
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
def measure_hinge(x: wp.mat44, s: wp.mat44, data: HingeData) -> tuple[float, wp.mat44, float, float]:
    """The angle from rest, its gradients, their mobility, and the angle's change in this substep.

    Points 0 and 1 are the edge, and 2 and 3 its wings.
    """
    m1, m2, m3 = xyz(s[1]) - xyz(s[0]), xyz(s[2]) - xyz(s[0]), xyz(s[3]) - xyz(s[0])
    edge = xyz(x[1]) - xyz(x[0]) + m1
    left, right = xyz(x[2]) - xyz(x[0]) + m2, xyz(x[3]) - xyz(x[0]) + m3
    n2, n3 = wp.cross(edge, left), wp.cross(right, edge)
    squared = wp.dot(edge, edge) + FLAT
    length = wp.sqrt(squared)
    sine, cosine = -length * wp.dot(n2, right), wp.dot(n2, n3)
    angle = angle_of(sine * data[0] - cosine * data[1], cosine * data[0] + sine * data[1])
    turns = float(int((data[LAST_ANGLE] - angle) * (1.0 / wp.tau) + 64.5) - 64)
    angle += turns * wp.tau * data[5]

    g2, g3 = n2 * (-length / (wp.dot(n2, n2) + FLAT)), n3 * (-length / (wp.dot(n3, n3) + FLAT))
    per_squared = 1.0 / squared
    g1 = -(wp.dot(left, edge) * per_squared) * g2 - (wp.dot(right, edge) * per_squared) * g3
    g0 = -g1 - g2 - g3
    w0, w1, w2, w3 = x[0, 3], x[1, 3], x[2, 3], x[3, 3]
    mobility = w0 * wp.dot(g0, g0) + w1 * wp.dot(g1, g1) + w2 * wp.dot(g2, g2) + w3 * wp.dot(g3, g3)
    gradients = wp.matrix_from_rows(with_w(g0, w0), with_w(g1, w1), with_w(g2, w2), with_w(g3, w3))
    return angle, gradients, mobility, wp.dot(g1, m1) + wp.dot(g2, m2) + wp.dot(g3, m3)


@wp.func
def turn_hinge(s: wp.mat44, gradients: wp.mat44, multiplier: float, kept: wp.vec4) -> wp.mat44:
    """The new displacements, with what is to be remembered beside them."""
    return wp.matrix_from_rows(
        with_w(xyz(s[0]) + (gradients[0, 3] * multiplier) * xyz(gradients[0]), kept[0]),
        with_w(xyz(s[1]) + (gradients[1, 3] * multiplier) * xyz(gradients[1]), kept[1]),
        with_w(xyz(s[2]) + (gradients[2, 3] * multiplier) * xyz(gradients[2]), kept[2]),
        with_w(xyz(s[3]) + (gradients[3, 3] * multiplier) * xyz(gradients[3]), kept[3]),
    )


@wp.func
def bend_hinge(x: wp.mat44, s: wp.mat44, data: HingeData, rate: float) -> wp.mat44:
    angle, gradients, mobility, change = measure_hinge(x, s, data)
    multiplier = spring(angle, change, mobility, data[2], data[3], rate)
    multiplier = bounded(multiplier, angle, -data[4], data[4], mobility)
    return turn_hinge(s, gradients, multiplier, wp.vec4(angle, 0.0, 0.0, 0.0))


BEND = projection(bend_hinge, Constraints, rows=("x", "s"), width=4, remember=[LAST_ANGLE])
