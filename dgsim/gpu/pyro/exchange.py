"""What samples of the bodies and the gas give each other.

A sample lends its mass to the walls round it, and what its drag amounts to, to the other faces. It then gets
the change of velocity that those faces get, so momentum is kept exactly (SOLVER.md §11).
"""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, item, row, set_row, with_w
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_mark
from dgsim.gpu.launch.tally import Tally, add
from dgsim.gpu.pyro.cells import (
    MARGIN,
    TOUCHED,
    Cells,
    Corners,
    Weights,
    along,
    live_cell,
    lowest_corner,
    on_grid,
    weights_from,
)
from dgsim.gpu.pyro.walls import burden_face


@wp.struct
class Exchange:
    cells: Cells
    places: Rows  # and the mass that each lends to walls, in cells of air
    velocities: Rows  # and the mass that stands for its drag
    normals: Rows  # along which it has no drag
    releases: Rows  # density and fuel for one cell of the base grid; and how much of a face of one it tints
    colours: Rows
    burdens: Tally
    emitted: Tally  # two for each cell: the sums of the releases, and of the colours
    flow: Rows  # on each cell's low faces
    carried: Rows  # the mean velocity of what is on those
    gas: Rows  # density, temperature, fuel and flame
    impulses: Rows  # in cells of air times m/s
    heats: Rows  # `gas` at each sample


@wp.func
def is_near(g: Cells, place: wp.vec3) -> bool:
    beyond = wp.vec3(float(g.stop[0]), float(g.stop[1]), float(g.stop[2])) - place
    return wp.min(place) > float(MARGIN - 1) and wp.min(beyond) > -1.0


@wp.func
def live_corners(g: Cells, low: wp.vec3i) -> Corners:
    found = Corners()
    for k in range(8):
        found[k] = live_cell(g, low + wp.vec3i(k >> 2, (k >> 1) & 1, k & 1))
    return found


@wp.func
def lent_masses(p: Exchange, s: int, a: int) -> tuple[Corners, Weights]:
    """The cells round a sample on whose low faces along this axis it bears, and with what mass."""
    g = p.cells
    place = on_grid(g, row(p.places, s)) + wp.vec3(along(a)) * 0.5
    low = lowest_corner(place)
    corners, masses, on_walls = live_corners(g, low), weights_from(low, place), float(1e-6)
    for k in range(8):
        on_walls += masses[k] * float((item(g.flags, corners[k]) >> a) & 1)
    normal = row(p.normals, s)[a]
    drag, mass = row(p.velocities, s)[3] * (1.0 - normal * normal), row(p.places, s)[3] / on_walls
    for k in range(8):
        is_wall = (item(g.flags, corners[k]) >> a) & 1 != 0
        masses[k] = masses[k] * wp.where(corners[k] == 0, 0.0, wp.where(is_wall, mass, drag))
    return corners, masses


@wp.func
def is_sampled(p: Exchange, s: int) -> bool:
    return is_near(p.cells, on_grid(p.cells, row(p.places, s)))


@wp.func
def lend_mass(p: Exchange, worker: int, s: int) -> None:
    if not is_sampled(p, s):
        return
    for a in range(3):
        corners, masses = lent_masses(p, s, a)
        for k in range(8):
            if masses[k] > 0.0:
                burden_face(p.burdens, worker, corners[k], a, masses[k], row(p.velocities, s)[a])
                set_mark(p.cells.marks, corners[k], TOUCHED)


@wp.func
def take_back(p: Exchange, worker: int, s: int) -> None:
    impulse, heat = wp.vec3(), wp.vec4()
    if is_sampled(p, s):
        for a in range(3):
            corners, masses = lent_masses(p, s, a)
            for k in range(8):
                if masses[k] > 0.0:
                    impulse[a] += masses[k] * (row(p.flow, corners[k])[a] - row(p.carried, corners[k])[a])
        place = on_grid(p.cells, row(p.places, s))
        low = lowest_corner(place)
        around, weights = live_corners(p.cells, low), weights_from(low, place)
        for k in range(8):
            heat += row(p.gas, around[k]) * weights[k]
    set_row(p.impulses, s, with_w(impulse, 0.0))
    set_row(p.heats, s, heat)


@wp.func
def release(p: Exchange, worker: int, s: int) -> None:
    g, given = p.cells, row(p.releases, s)
    if not is_sampled(p, s) or wp.max(given) == 0.0:
        return
    place, fine = on_grid(g, row(p.places, s)), g.fineness
    low = lowest_corner(place)
    corners, weights = live_corners(g, low), weights_from(low, place)
    amounts = wp.vec4(given[0] * fine, given[1] * fine, given[2], 0.0) * fine * fine
    for k in range(8):
        if corners[k] != 0:
            add(p.emitted, worker, 2 * corners[k], amounts * weights[k])
            add(p.emitted, worker, 2 * corners[k] + 1, row(p.colours, s) * (amounts[2] * weights[k]))
            set_mark(g.marks, corners[k], TOUCHED)


LEND_MASS, TAKE_BACK, RELEASE = each(lend_mass), each(take_back), each(release)
