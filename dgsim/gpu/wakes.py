"""What one body does to the air at the points of cloth: it stops the wind, and drags air along."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Rows, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each

# Rows of `Wake.settings`.
SHADOW = wp.constant(0)  # its length, how many rays, and 1 if it falls on the body itself
PUSH = wp.constant(1)  # its reach and vorticity
RAYS = wp.constant(2)  # the directions in which to look for shelter
MOST_RAYS = 8


@wp.struct
class Wake:
    mesh: wp.uint64
    first: int  # of the body's own points
    last: int
    x: Rows
    spacings: Floats
    settings: Rows
    wakes: Rows  # as in `dgsim.gpu.aerodynamics.Airflow`


@wp.func
def shelter(p: Wake, x: wp.vec3, nearest: float) -> float:
    """The share of the wind that is stopped. Faces closer than `nearest` do not count."""
    length, rays = row(p.settings, SHADOW)[0], int(row(p.settings, SHADOW)[1])
    stopped = float(0.0)
    for ray in range(rays):
        direction = xyz(row(p.settings, RAYS + ray))
        hit = wp.mesh_query_ray(p.mesh, x + direction * nearest, direction, wp.max(length - nearest, 0.0))
        if hit.result:
            share = (hit.t + nearest) / length
            stopped += (1.0 - share * share) / float(rays)
    return stopped


@wp.func
def pushed_air(p: Wake, x: wp.vec3) -> wp.vec3:
    reach, vorticity = row(p.settings, PUSH)[0], row(p.settings, PUSH)[1]
    if reach > 0.0:
        near = wp.mesh_query_point_no_sign(p.mesh, x, reach)
        if near.result:
            away = x - wp.mesh_eval_position(p.mesh, near.face, near.u, near.v)
            velocity = wp.mesh_eval_velocity(p.mesh, near.face, near.u, near.v)
            share, outwards = wp.min(wp.length(away) / reach, 1.0), wp.normalize(away)
            # Air that runs outwards in front, back along the sides and inwards behind is a vortex ring.
            back = outwards * wp.dot(velocity, outwards) - velocity
            return (velocity + back * (4.0 * vorticity * share)) * (1.0 - share)
    return wp.vec3()


@wp.func
def add_wake(p: Wake, worker: int, i: int) -> None:
    x, wake = row(p.x, i), row(p.wakes, i)
    if x[3] > 0.0:
        air, stopped = xyz(wake), float(0.0)
        if i < p.first or i >= p.last:
            air += pushed_air(p, xyz(x))
            stopped = shelter(p, xyz(x), 0.0)
        elif row(p.settings, SHADOW)[2] > 0.0:
            stopped = shelter(p, xyz(x), p.spacings[i])
        set_row(p.wakes, i, with_w(air, wake[3] + stopped * (1.0 - wake[3])))


ADD_WAKE = each(add_wake)
