"""The part of a soft body's stress that comes from the mean strain round each point.

Tetrahedra alone are too stiff in bending, and those means alone are too soft, so the energy is a blend (Liu,
Nguyen-Thoi and Lam 2008). The pressure is smoothed too: with one for every point, flesh could not bulge
beside a face that is held.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.sparse import paired_sums, spread_sums
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import FALL, Points
from dgsim.gpu.tetrahedra import nearest_rotation

Stiffness = wp.types.vector(1, float)  # 2 mu dt^2, times the volume that a patch stands for


@wp.struct
class Patches:
    points: Points
    members: Ints  # the points of all soft bodies
    starts: Ints  # for each of them, its first link
    ends: Ints  # for each link, the point that it leads to
    # For each link: the gradient of its end's weight; and the end's share over the volume of its tetrahedra.
    outward: Rows
    inward: Rows  # the gradient of the link that leads back; and the end's share
    table: Table  # for each member, its three rows of `stresses`
    # Four for each point: the columns of F, which become the stress; and the swelling, smoothed once.
    stresses: Rows
    swelling: Rows
    moving: Rows


@wp.func
def strain_patch(p: Patches, worker: int, k: int) -> None:
    i, first, last = item(p.members, k), item(p.starts, k), item(p.starts, k + 1)
    sums = spread_sums(p.ends, p.outward, first, last, p.points.x, row(p.points.x, i), p.swelling)
    for c in range(4):
        set_row(p.stresses, 4 * i + c, sums[c])


@wp.func
def stress_patch(unused: wp.mat44, columns: wp.mat44, stiffness: Stiffness) -> wp.mat44:
    f = wp.matrix_from_rows(xyz(columns[0]), xyz(columns[1]), xyz(columns[2]))
    rotation, _ = nearest_rotation(f)
    stress = (f - rotation) * stiffness[0]
    return wp.matrix_from_rows(
        with_w(stress[0], 0.0), with_w(stress[1], 0.0), with_w(stress[2], 0.0), wp.vec4()
    )


@wp.func
def pull_point(p: Patches, worker: int, k: int) -> None:
    i = item(p.members, k)
    sums = paired_sums(p.ends, p.inward, item(p.starts, k), item(p.starts, k + 1), p.stresses)
    moved, inverse_mass = xyz(row(p.points.s, i)), row(p.points.x, i)[3]
    set_row(p.points.s, i, with_w(moved - xyz(sums[0] + sums[1] + sums[2]) * inverse_mass, 0.0))
    if inverse_mass > 0.0:  # or damping would hold up the points beside a pin
        moved -= xyz(row(p.points.world, FALL)) * (1.0 - p.points.ballast[i])
    set_row(p.moving, i, with_w(moved, sums[3, 0]))
    set_row(p.swelling, i, wp.vec4())


STRAIN_PATCHES = each(strain_patch)
STRESS_PATCHES = projection(stress_patch, Patches, rows=("stresses", "stresses"), width=3)
PULL_POINTS = each(pull_point)
