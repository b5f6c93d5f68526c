"""Contact between soft bodies that keeps their angular momentum.

Friction across a gap is a couple, which would turn both bodies. So each push is moved along its pair's
elements until its two ends lie on its own line, where it has none.
"""

import warp as wp

from dgsim.gpu.closest import SMALL, direction_and_length, pair_means, weighted
from dgsim.gpu.launch.arrays import choose, least, most, xyz
from dgsim.gpu.law import Terms
from dgsim.gpu.pushes import load_of
from dgsim.gpu.response import Touch, touch_edge, touch_face, touch_passes

_FURTHEST_SHIFT = wp.constant(0.5)  # of an element


@wp.func
def shift_in_line(x: wp.mat44, across: wp.vec3, push: wp.vec3, edges: bool) -> wp.vec4:
    """The change of weights that puts a pair's two places, now `across` apart, on the line of its push."""
    u = xyz(x[1]) - choose(edges, xyz(x[0]), xyz(x[2]))
    v = xyz(x[2]) - xyz(x[3])
    couple, facing = wp.cross(push, across), wp.dot(wp.cross(u, v), push)
    along_u, along_v = -wp.dot(couple, v), wp.dot(couple, u)
    # It fades where the line misses the elements.
    reach = (along_u * along_u + along_v * along_v) * (1.0 / (_FURTHEST_SHIFT * _FURTHEST_SHIFT))
    scale = facing / (most(facing * facing, reach) + SMALL)
    along_u, along_v = along_u * scale, along_v * scale
    return wp.vec4(wp.where(edges, -along_u, 0.0), along_u, along_v - wp.where(edges, 0.0, along_u), -along_v)


@wp.func
def in_line(x: wp.mat44, plain: Touch, terms: Terms, edges: bool) -> Touch:
    # A pair with a side that is held, or in another layer, keeps no momentum anyway.
    mobility = pair_means(x, 3, edges)
    applies = least(least(mobility[0], mobility[1]), wp.where(terms[9] == 0.0, terms[10], 0.0)) > 0.0
    t, weights = Touch(plain), wp.vec4(plain[2], plain[3], plain[4], plain[5])
    push, _size = direction_and_length(wp.vec3(plain[6], plain[7], plain[8]) * (1.0 / (plain[0] + SMALL)))
    shifted = weights + shift_in_line(x, weighted(x, weights), push, edges)
    for k in range(4):
        t[2 + k] = wp.where(applies, shifted[k], weights[k])
        t[10 + k] = wp.where(applies, load_of(shifted[k], plain[0], x[k, 3]), plain[10 + k])
    return t


@wp.func
def touch_face_in_line(x: wp.mat44, s: wp.mat44, terms: Terms, rate: float) -> Touch:
    return in_line(x, touch_face(x, s, terms, rate), terms, False)


@wp.func
def touch_edge_in_line(x: wp.mat44, s: wp.mat44, terms: Terms, rate: float) -> Touch:
    return in_line(x, touch_edge(x, s, terms, rate), terms, True)


TOUCH = touch_passes(touch_face_in_line, touch_edge_in_line)
