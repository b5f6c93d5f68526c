"""The stress in a soft body's tetrahedra, as a force at the start of the substep.

The material is fixed corotated (Stomakhin et al. 2012): mu |F - R|^2 + lambda (J - 1)^2 / 2. Most of the
change of volume is averaged at the points (Bonet and Burton 1998), or a lattice of flesh would lock.
`dgsim.gpu.patches` does that, and carries a share of mu.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, least, most, with_w, within, xyz
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.spring import TINY

# Moduli are multiplied by dt^2. 0: the rest volume. 1: the root of the part of lambda that is averaged.
SwellingData = wp.types.vector(2, float)
# 2-10: the gradients of the weights of points 1 to 3. 11: 2 mu. 12: the rest of lambda. 13: the modulus
# against crushing. 14: damping over dt. 15: how many times stiffer the volume may get, and stay stable.
# 16: the same for pressure, which stiffens as a shear modulus does.
StressData = wp.types.vector(17, float)
PATCH_SHARE = wp.constant(0.6)  # of mu. More makes coarse beams too soft, and single points a weak hold
_CRUSHED = wp.constant(0.5)  # of the rest volume


@wp.struct
class Tetrahedra:
    table: Table
    x: Rows
    s: Rows
    swelling: Rows  # summed over the tetrahedra at each point
    moving: Rows  # the last substep's displacement, and the mean swelling


@wp.func
def edges(rows: wp.mat44) -> wp.mat33:
    origin = xyz(rows[0])
    return wp.matrix_from_cols(xyz(rows[1]) - origin, xyz(rows[2]) - origin, xyz(rows[3]) - origin)


@wp.func
def swell(x: wp.mat44, sums: wp.mat44, data: SwellingData) -> wp.mat44:
    # Bounded, so that one wild tetrahedron does not throw its neighbours about.
    growth = within(wp.determinant(edges(x)) * (1.0 / 6.0) - data[0], -data[0], data[0])
    change = wp.vec4(data[1] * growth, 0.0, 0.0, 0.0)
    return wp.matrix_from_rows(sums[0] + change, sums[1] + change, sums[2] + change, sums[3] + change)


@wp.func
def nearer_trace(trace: float, size: float, areas: float, volume: float) -> float:
    """Newton's step towards the sum of the signed stretches, which is the largest root of a quartic."""
    excess = trace * trace - size
    slope = most(4.0 * (trace * excess - 2.0 * volume), 1e-3 * size * trace + TINY)
    return trace - (excess * excess - 8.0 * volume * trace - 4.0 * areas) / slope


@wp.func
def cofactors_of(f: wp.mat33) -> wp.mat33:
    return wp.matrix_from_rows(wp.cross(f[1], f[2]), wp.cross(f[2], f[0]), wp.cross(f[0], f[1]))


@wp.func
def nearest_rotation(f: wp.mat33) -> tuple[wp.mat33, float]:
    """And the sum of the signed stretches."""
    cofactors = cofactors_of(f)
    size, areas, volume = wp.ddot(f, f), wp.ddot(cofactors, cofactors), wp.dot(f[0], cofactors[0])

    # The nearest rotation is that sum's gradient (Lin, Chitalu and Komura 2022), inverted or not. Coming
    # from above, an unfinished root gives a blend of rotations, which is harmless.
    trace = wp.sqrt(size + 2.0 * wp.sqrt(3.0 * areas))
    trace = nearer_trace(trace, size, areas, volume)
    trace = nearer_trace(trace, size, areas, volume)
    trace = nearer_trace(trace, size, areas, volume)
    slope = most(trace * (trace * trace - size) - 2.0 * volume, 1e-3 * size * trace + TINY)
    cubed = f * (wp.transpose(f) * f)
    return (f * (trace * trace + size) - cubed * 2.0 + cofactors * (2.0 * trace)) * (1.0 / slope), trace


@wp.func
def gradients_of(data: StressData) -> wp.mat33:
    return wp.mat33(data[2], data[3], data[4], data[5], data[6], data[7], data[8], data[9], data[10])


@wp.func
def pull_corners(
    x: wp.mat44, moving: wp.mat44, data: StressData, f: wp.mat33, of_shape: wp.mat33
) -> wp.mat44:
    """By the stress `of_shape`, and those of pressure and damping."""
    gradients, cofactors = gradients_of(data), cofactors_of(f)
    size, areas, volume = wp.ddot(f, f), wp.ddot(cofactors, cofactors), wp.dot(f[0], cofactors[0])
    shear, own = data[11], most(data[12], 0.0)

    swelling = 0.25 * (moving[0, 3] + moving[1, 3] + moving[2, 3] + moving[3, 3])
    tension = data[1] * swelling + own * (volume - 1.0) + data[13] * least(volume - _CRUSHED, 0.0)
    stretched = most(size - 2.0, 1.0)  # about the square of the largest stretch
    strongest = data[16] / wp.sqrt(stretched)
    stress = of_shape + cofactors * within(
        tension * least(data[15] / most(areas - 2.0, 1.0), 1.0), -strongest, strongest
    )

    # The change of Green's strain over the last substep, to which no turn adds, however large.
    change = edges(moving) * gradients
    half = wp.transpose(f - change * 0.5) * change
    viscous = (half + wp.transpose(half)) * (0.5 * shear) + wp.identity(3, float) * (own * wp.trace(half))
    stress += f * viscous * (data[14] / (stretched + wp.ddot(change, change)))

    pulls = gradients * wp.transpose(stress) * data[0]
    return wp.matrix_from_rows(
        with_w(xyz(moving[0]) + (pulls[0] + pulls[1] + pulls[2]) * x[0, 3], 0.0),
        with_w(xyz(moving[1]) - pulls[0] * x[1, 3], 0.0),
        with_w(xyz(moving[2]) - pulls[1] * x[2, 3], 0.0),
        with_w(xyz(moving[3]) - pulls[2] * x[3, 3], 0.0),
    )


@wp.func
def stress_tetrahedron(x: wp.mat44, moving: wp.mat44, data: StressData) -> wp.mat44:
    f = edges(x) * gradients_of(data)
    rotation, trace = nearest_rotation(f)
    stress = (f - rotation) * (data[11] * (1.0 - PATCH_SHARE)) + rotation * (
        least(data[12], 0.0) * (trace - 3.0)
    )
    return pull_corners(x, moving, data, f, stress)


SWELL = projection(swell, Tetrahedra, rows=("x", "swelling"), width=4)
STRESS = projection(stress_tetrahedron, Tetrahedra, rows=("x", "moving"), width=4, into="s")
