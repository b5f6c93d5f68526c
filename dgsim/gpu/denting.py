"""Tetrahedra and patches that yield, by the law of `dgsim.gpu.plastic` with the criterion of von Mises.

Each rests in a deformation P of its own, whose determinant stays 1, and stores mu |F - R P|^2 for the best
rotation R. Measuring strain against the first shape, and not against P, keeps a flattened tetrahedron as slow
as it was, so a dent asks for no more substeps.
"""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, with_w, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.patches import Patches
from dgsim.gpu.spring import TINY
from dgsim.gpu.tetrahedra import (
    PATCH_SHARE,
    StressData,
    SwellingData,
    Tetrahedra,
    cofactors_of,
    edges,
    gradients_of,
    nearest_rotation,
    pull_corners,
    swell,
)

# These follow the columns of the plain kind. 0-8: P less the identity. 9: the work. 10: the yield strain.
# 11: the share of the strain beyond it that stays in a substep. 12: hardening.
Dent = wp.types.vector(13, float)
KEPT, LAW = 10, 3  # how many of those columns are the state, and the law
DentedTetrahedron, DentedPatch = wp.types.vector(17 + 13, float), wp.types.vector(1 + 13, float)
Results = wp.types.matrix((7, 4), float)  # the four rows of a projection, and then the state
# |P|^2 at three times the length, or a fifth of the height. A lattice that flowed further would fold.
_FURTHEST = wp.constant(10.0)


@wp.func
def bulk_share(data: DentedTetrahedron) -> float:
    """A flat tetrahedron changes its volume more readily, and at its full stiffness it would buzz."""
    faces = cofactors_of(
        wp.mat33(
            data[17] + 1.0,
            data[18],
            data[19],
            data[20],
            data[21] + 1.0,
            data[22],
            data[23],
            data[24],
            data[25] + 1.0,
        )
    )
    return 1.0 / most(wp.ddot(faces, faces) - 2.0, 1.0)


@wp.func
def swell_dented(x: wp.mat44, sums: wp.mat44, data: DentedTetrahedron) -> wp.mat44:
    plain = SwellingData()
    plain[0] = data[0]
    plain[1] = data[1] * wp.sqrt(bulk_share(data))
    return swell(x, sums, plain)


@wp.func
def give_way(f: wp.mat33, dent: Dent) -> tuple[wp.mat33, wp.mat33, float]:
    """R P, the new P less the identity, and the new work."""
    one = wp.identity(3, float)
    kept = wp.mat33(dent[0], dent[1], dent[2], dent[3], dent[4], dent[5], dent[6], dent[7], dent[8])
    rest = one + kept
    rotation, _ = nearest_rotation(f * wp.transpose(rest))
    strain, swelling = wp.transpose(rotation) * f - rest, cofactors_of(rest)
    per_swelling = 1.0 / wp.ddot(swelling, swelling)
    strain -= swelling * (wp.ddot(strain, swelling) * per_swelling)
    size = wp.sqrt(wp.ddot(strain, strain) * (2.0 / 3.0) + TINY)
    flow = dent[11] * most(size - dent[10] - dent[12] * dent[9], 0.0)
    room = wp.where(wp.ddot(strain, rest) > 0.0, most(_FURTHEST - wp.ddot(rest, rest), 0.0), 1.0)
    flow = least(flow * least(room, 1.0), 0.25)
    kept += strain * (flow / size)
    # That kept the volume to first order, and one step of Newton's takes away the rest.
    kept -= swelling * wp.where(flow > 0.0, (wp.determinant(one + kept) - 1.0) * per_swelling, 0.0)
    return rotation * (one + kept), kept, dent[9] + flow


@wp.func
def results(rows: wp.mat44, kept: wp.mat33, work: float) -> Results:
    return wp.matrix_from_rows(
        rows[0],
        rows[1],
        rows[2],
        rows[3],
        with_w(kept[0], kept[1, 0]),
        wp.vec4(kept[1, 1], kept[1, 2], kept[2, 0], kept[2, 1]),
        wp.vec4(kept[2, 2], work, 0.0, 0.0),
    )


@wp.func
def dent_tetrahedron(x: wp.mat44, moving: wp.mat44, data: DentedTetrahedron) -> Results:
    plain, dent = StressData(), Dent()
    for column in range(13):
        plain[column] = data[column]
        dent[column] = data[17 + column]
    for column in range(13, 17):
        plain[column] = data[column]
    f = edges(x) * gradients_of(plain)
    aim, kept, work = give_way(f, dent)
    size = most(wp.ddot(aim, aim), 3.0)
    growth = 3.0 * (wp.ddot(f, aim) / size - 1.0)
    stress = (f - aim) * (plain[11] * (1.0 - PATCH_SHARE)) + aim * (least(plain[12], 0.0) * growth)
    share = bulk_share(data)
    plain[1] = data[1] * wp.sqrt(share)
    plain[12] = data[12] * share
    plain[13] = data[13] * share
    plain[15] = data[15] / share
    return results(pull_corners(x, moving, plain, f, stress), kept, work)


@wp.func
def dent_patch(unused: wp.mat44, columns: wp.mat44, data: DentedPatch) -> Results:
    dent = Dent()
    for column in range(13):
        dent[column] = data[1 + column]
    f = wp.matrix_from_cols(xyz(columns[0]), xyz(columns[1]), xyz(columns[2]))
    aim, kept, work = give_way(f, dent)
    stress = wp.transpose(f - aim) * data[0]
    rows = wp.matrix_from_rows(
        with_w(stress[0], 0.0), with_w(stress[1], 0.0), with_w(stress[2], 0.0), wp.vec4()
    )
    return results(rows, kept, work)


SWELL = projection(swell_dented, Tetrahedra, rows=("x", "swelling"), width=4)
STRESS = projection(
    dent_tetrahedron, Tetrahedra, rows=("x", "moving"), width=4, into="s", rewrite=range(17, 17 + KEPT)
)
STRESS_PATCHES = projection(
    dent_patch, Patches, rows=("stresses", "stresses"), width=3, rewrite=range(1, 1 + KEPT)
)
