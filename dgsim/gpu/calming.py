"""The damping of a soft body that its substeps cannot carry, taken from the body as a whole.

All motion that is not rigid is slowed alike (Müller et al. 2007), by as much as takes the power that the
missing viscosity would. That is right for a body that vibrates mostly in one mode.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, marks_at, row, rows_at, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.points import DONE, SUBSTEPS
from dgsim.gpu.tetrahedra import edges

TURNS = wp.constant(7)  # in a frame. With one, a vibration at half the frame rate would escape.
_PIN_WEIGHT = wp.constant(1e6)  # so that the rigid motion is the pins', as far as they fix it


@wp.struct
class Calmed:
    x: Rows
    s: Rows
    moving: Rows  # the last substep's displacement
    masses: Floats
    clock: Ints
    ranges: wp.array[wp.vec4i]  # for each body: the start and end of its points, and of its samples
    samples: wp.array[wp.vec4i]  # tetrahedra
    # Three for each sample: the gradients of its points 1 to 3. Beside the first stands the volume that it
    # stands for, times twice the missing viscosity, times the time between turns.
    gradients: Rows


@wp.func
def lost_energy(p: Calmed, first: int, last: int) -> float:
    total = float(0.0)
    for k in range(first, last):
        ids, one = marks_at(p.samples, k), row(p.gradients, 3 * k)
        gradients = wp.matrix_from_rows(
            xyz(one), xyz(row(p.gradients, 3 * k + 1)), xyz(row(p.gradients, 3 * k + 2))
        )
        change = edges(rows_at(p.moving, ids)) * gradients
        half = wp.transpose(edges(rows_at(p.x, ids)) * gradients - change * 0.5) * change
        strain = (half + wp.transpose(half)) * 0.5
        total += one[3] * wp.ddot(strain, strain)
    return total


@wp.func
def calm_body(p: Calmed, worker: int, body: int) -> None:
    own = marks_at(p.ranges, body)
    if own[2] == own[3] or item(p.clock, DONE) * TURNS % item(p.clock, SUBSTEPS) >= TURNS:
        return
    mass, place, momentum, turning, spread = wp.float64(0.0), wp.vec3d(), wp.vec3d(), wp.vec3d(), wp.mat33d()
    for i in range(own[0], own[1]):
        weight = wp.float64(p.masses[i] * wp.where(row(p.x, i)[3] > 0.0, 1.0, _PIN_WEIGHT))
        at, moved = wp.vec3d(xyz(row(p.x, i))), wp.vec3d(xyz(row(p.moving, i)))
        mass += weight
        place += at * weight
        momentum += moved * weight
        turning += wp.cross(at, moved) * weight
        spread += wp.outer(at, at * weight)
    place /= mass
    spread -= wp.outer(place, place * mass)
    inertia = wp.identity(3, wp.float64) * (wp.trace(spread) * wp.float64(1.000000001)) - spread
    spin = wp.vec3(
        wp.inverse(inertia / wp.trace(spread)) * (turning - wp.cross(place, momentum)) / wp.trace(spread)
    )
    centre, drift = wp.vec3(place), wp.vec3(momentum / mass)

    energy = float(1e-30)
    for i in range(own[0], own[1]):
        if row(p.x, i)[3] > 0.0:
            loose = xyz(row(p.moving, i)) - drift - wp.cross(spin, xyz(row(p.x, i)) - centre)
            energy += p.masses[i] * wp.dot(loose, loose)
    share = 1.0 - wp.exp(-lost_energy(p, own[2], own[3]) / energy)
    for i in range(own[0], own[1]):
        if row(p.x, i)[3] > 0.0:
            loose = xyz(row(p.moving, i)) - drift - wp.cross(spin, xyz(row(p.x, i)) - centre)
            set_row(p.s, i, row(p.s, i) - with_w(loose * share, 0.0))
            set_row(p.moving, i, row(p.moving, i) - with_w(loose * share, 0.0))


CALM = each(calm_body)
