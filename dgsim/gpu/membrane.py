"""Warp, weft and shear of a triangle (Baraff and Witkin 1998; Müller et al. 2014)."""

import warp as wp

from dgsim.gpu.launch.arrays import most, with_w, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.plastic import yielded
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import TINY, bounded, lengthening, spring

# 0-3: the weights of the two edges in the warp, then in the weft. 4-7: the compliance of warp, weft, shear
# and compression. 8: damping. 9, 10: the most and the least strain.
MembraneData = wp.types.vector(11, float)
SHEAR_COMPLIANCE = 6
Yields = wp.types.vector(4, float)  # the yield strains of warp, weft and shear; and the `flow_share`


@wp.func
def pull_yarn(
    yarn: wp.vec3,
    moved: wp.vec3,
    mobility: float,
    compliance: float,
    data: MembraneData,
    rest: float,
    limit: float,
    share: float,
    yields: bool,
    rate: float,
) -> tuple[wp.vec3, float, float]:
    """The impulse along a yarn of rest length 1 + `rest`; its multiplier; and how much that grows."""
    length = wp.sqrt(wp.dot(yarn, yarn) + TINY)
    inverse, strain, flow = 1.0 / length, length - 1.0 - rest, 0.0
    yielding = wp.where(strain > 0.0, compliance, data[7])
    multiplier = spring(strain, lengthening(yarn, moved, inverse), mobility, yielding, data[8], rate)
    if yields:
        multiplier, flow = yielded(multiplier, most(strain, 0.0), yielding * (rate * rate), limit, share)
    multiplier = bounded(multiplier, strain, data[10], data[9] - most(rest, 0.0), mobility)
    return yarn * (inverse * multiplier), multiplier, flow


@wp.func
def solve_triangle(
    x: wp.mat44, s: wp.mat44, data: MembraneData, rest: wp.vec3, law: Yields, yields: bool, rate: float
) -> wp.mat44:
    """`rest` holds the strains of warp, weft and shear at rest.

    Their flows return beside the moves, and below those their tensions times the area and dt^2.
    """
    u1, u2, v1, v2 = data[0], data[1], data[2], data[3]
    u0, v0 = -u1 - u2, -v1 - v2
    w0, w1, w2 = x[0, 3], x[1, 3], x[2, 3]
    # How far the warp and the weft move for an impulse on either.
    uu = w0 * u0 * u0 + w1 * u1 * u1 + w2 * u2 * u2
    uv = w0 * u0 * v0 + w1 * u1 * v1 + w2 * u2 * v2
    vv = w0 * v0 * v0 + w1 * v1 * v1 + w2 * v2 * v2
    e1, e2 = xyz(x[1]) - xyz(x[0]), xyz(x[2]) - xyz(x[0])
    m1, m2 = xyz(s[1]) - xyz(s[0]), xyz(s[2]) - xyz(s[0])
    warp, weft = u1 * e1 + u2 * e2, v1 * e1 + v2 * e2
    du, dv = u1 * m1 + u2 * m2, v1 * m1 + v2 * m2

    fu, fv = warp + du, weft + dv
    per_u, per_v = 1.0 / wp.sqrt(wp.dot(fu, fu) + TINY), 1.0 / wp.sqrt(wp.dot(fv, fv) + TINY)
    along, across = fu * per_u, fv * per_v
    shear = wp.dot(along, across)
    gu, gv = (across - shear * along) * per_u, (along - shear * across) * per_v
    mobility = uu * wp.dot(gu, gu) + 2.0 * uv * wp.dot(gu, gv) + vv * wp.dot(gv, gv)
    # The gradient vanishes as the yarns line up, and a full step would then throw the points far away.
    mobility = most(mobility, 0.5 * (uu + vv))
    skew, shear_flow = shear - rest[2], 0.0
    multiplier = spring(skew, wp.dot(gu, du) + wp.dot(gv, dv), mobility, data[6], data[8], rate)
    if yields:
        multiplier, shear_flow = yielded(multiplier, skew, data[6] * (rate * rate), law[2], law[3])
    pu, pv = gu * multiplier, gv * multiplier

    # A yarn that runs along an edge between two pins has the length that they give it. The third point has
    # almost no say in that, and a full step would throw it far sideways.
    least = wp.where(w0 * w1 + w1 * w2 + w2 * w0 > 0.0, 0.0, 0.25 * (uu + vv))
    moved = du + uu * pu + uv * pv
    pull, on_warp, warp_flow = pull_yarn(
        warp + moved, moved, most(uu, least), data[4], data, rest[0], law[0], law[3], yields, rate
    )
    pu += pull
    moved = dv + uv * pu + vv * pv
    pull, on_weft, weft_flow = pull_yarn(
        weft + moved, moved, most(vv, least), data[5], data, rest[1], law[1], law[3], yields, rate
    )
    pv += pull
    return wp.matrix_from_rows(
        with_w(xyz(s[0]) + w0 * (u0 * pu + v0 * pv), warp_flow),
        with_w(xyz(s[1]) + w1 * (u1 * pu + v1 * pv), weft_flow),
        with_w(xyz(s[2]) + w2 * (u2 * pu + v2 * pv), shear_flow),
        wp.vec4(-on_warp, -on_weft, -multiplier, 0.0),
    )


@wp.func
def stretch_triangle(x: wp.mat44, s: wp.mat44, data: MembraneData, rate: float) -> wp.mat44:
    return solve_triangle(x, s, data, wp.vec3(), Yields(), False, rate)


STRETCH = projection(stretch_triangle, Constraints, rows=("x", "s"), width=3)
