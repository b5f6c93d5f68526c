"""A strand has no faces. To the air it is a strip that always turns its side to the flow."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each


@wp.struct
class Neighbours:
    x: Rows
    areas: Rows
    ends: Ints  # for each point of a strand: itself, the one before it and the one after it


@wp.func
def note_tangent(p: Neighbours, worker: int, k: int) -> None:
    along = row(p.x, item(p.ends, 3 * k + 2)) - row(p.x, item(p.ends, 3 * k + 1))
    set_row(p.areas, item(p.ends, 3 * k), with_w(xyz(along), 1.0))


@wp.func
def facing_normal(area: wp.vec4, flow: wp.vec3) -> wp.vec3:
    """Of unit length, or 0. `area` is a row of `Faces.areas`, or a strand's tangent and 1."""
    normal = xyz(area)
    if area[3] > 0.0:
        normal *= 1.0 / wp.sqrt(wp.dot(normal, normal) + 1e-36)
        normal = flow - normal * wp.dot(normal, flow)
    return normal * (1.0 / wp.sqrt(wp.dot(normal, normal) + 1e-36))


NOTE_TANGENTS = each(note_tangent)
