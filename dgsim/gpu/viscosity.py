"""The linear part of a soft body's implicit step: what its tetrahedra set against a displacement.

Both terms measure the change of Green's strain and of volume, to which no turn adds, however far the body is
bent. Stress and crushing stiffen a tetrahedron in ways that they miss; a term that resists any change of F,
in proportion to the strain, bounds those.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, least, most, with_w, xyz
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.tetrahedra import cofactors_of, edges, nearest_rotation

# 0: the rest volume. 1-9: the gradients of the weights of points 1 to 3. Then moduli, times dt^2 or with
# damping more. 10: 2 mu. 11: lambda. 12: what crushing adds to that. 13: 2 mu, never with damping.
COLUMNS = 14
Data = wp.types.vector(COLUMNS, float)
Unused = wp.types.vector(1, float)
_CRUSHING = wp.constant(0.8)  # of the rest volume; well above where the force against it begins


@wp.struct
class Resisting:
    table: Table
    x: Rows
    moves: Rows
    pulls: Rows  # to which the force over the mass is added, times dt^2


@wp.struct
class Turning:
    table: Table
    deformations: Rows  # as `Patches.stresses`
    turns: Rows  # four for each point: where its rotation takes the three axes


@wp.func
def resist(x: wp.mat44, moves: wp.mat44, data: Data, is_whole: float) -> wp.mat44:
    """`is_whole` is 1 for a substep's whole displacement, and 0 for a small change of that."""
    gradients = wp.mat33(data[1], data[2], data[3], data[4], data[5], data[6], data[7], data[8], data[9])
    f, change = edges(x) * gradients, edges(moves) * gradients
    cofactors, green = cofactors_of(f), wp.transpose(f) * f - wp.identity(3, float)
    volume, strain = wp.dot(f[0], cofactors[0]), least(wp.sqrt(wp.ddot(green, green)), 1.0)

    # The square makes a turn's chord count as no strain. It is bounded, for where a pin has jerked.
    square = wp.transpose(change) * change
    square *= is_whole / (1.0 + 2.0 * wp.trace(square))
    half = wp.transpose(f) * change
    shearing = f * (half + wp.transpose(half) + square) * (0.5 * data[10] / most(wp.ddot(f, f) - 2.0, 1.0))
    lame = data[11] + wp.where(volume < _CRUSHING, data[12], 0.0)
    swelling = (wp.ddot(cofactors, change) + 0.5 * wp.trace(square)) * lame
    # Of the whole displacement this is damping, which must leave a slightly strained body free to turn.
    loose = (data[13] + lame * least(wp.abs(volume - 1.0), 1.0)) * strain * (1.0 - is_whole * (1.0 - strain))
    stress = (
        shearing + cofactors * (swelling / most(wp.ddot(cofactors, cofactors) - 2.0, 1.0)) + change * loose
    )

    pulls = gradients * wp.transpose(stress) * (data[0] * (1.0 - 2.0 * is_whole))
    return wp.matrix_from_rows(
        with_w(xyz(moves[0]) - (pulls[0] + pulls[1] + pulls[2]) * x[0, 3], 0.0),
        with_w(xyz(moves[1]) + pulls[0] * x[1, 3], 0.0),
        with_w(xyz(moves[2]) + pulls[1] * x[2, 3], 0.0),
        with_w(xyz(moves[3]) + pulls[2] * x[3, 3], 0.0),
    )


@wp.func
def damp_motion(x: wp.mat44, moves: wp.mat44, data: Data) -> wp.mat44:
    """The force against this displacement."""
    return resist(x, moves, data, 1.0)


@wp.func
def multiply_direction(x: wp.mat44, moves: wp.mat44, data: Data) -> wp.mat44:
    """The force that this change of the displacement takes."""
    return resist(x, moves, data, 0.0)


@wp.func
def turn_patch(columns: wp.mat44, turns: wp.mat44, unused: Unused) -> wp.mat44:
    axes, _ = nearest_rotation(wp.matrix_from_rows(xyz(columns[0]), xyz(columns[1]), xyz(columns[2])))
    return wp.matrix_from_rows(with_w(axes[0], 0.0), with_w(axes[1], 0.0), with_w(axes[2], 0.0), wp.vec4())


DAMP = projection(damp_motion, Resisting, rows=("x", "moves"), width=4, into="pulls")
MULTIPLY = projection(multiply_direction, Resisting, rows=("x", "moves"), width=4, into="pulls")
TURN_PATCHES = projection(turn_patch, Turning, rows=("deformations", "turns"), width=3)
