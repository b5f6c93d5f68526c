"""Multigrid for a cloth's tension.

A patch has the mean of its triangles' two *axes*. That is never longer than they are, so it may be held to
their mean length at rest however the cloth is folded. The unknowns are four *pulls* for each patch, along
each axis and each bias: vectors of tension times dt^2. Cloth that only pulls is a convex problem in those,
and whatever values they have, their forces keep momentum.

Each substep solves the coarsest level, and each finer one from the pulls of the last. To those it first adds
most of the *detail* that it added a substep ago, so a steady load is solved better than a few sweeps could.

Blocks of four rows hold, for each patch:
- a *goal*: the axes if nothing pulled, each with its length at the stretch limit; then the lengths at rest,
  and the compliances over dt^2, of the four directions;
- a *summary*: the same, with the present lengths taken from those at rest. Coarser levels average this, so
  that they see the strain of the first and not the shorter way across its folds;
- the pulls;
- a *stress*: what the pulls add up to on either axis, twice over.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Rows, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.sparse import halved_sums
from dgsim.gpu.levels import Links, block, linked_sums, set_block
from dgsim.gpu.spring import TINY

_DIAGONAL = wp.constant(0.5**0.5)
_FALSE_SOFTNESS = wp.constant(0.5)  # that one pass adds to the triangles, over the most that they carry
_KEPT = wp.constant(0.9)  # of a detail, from one substep to the next
_NO_LIMIT = wp.constant(1e6)
_LIMPEST = wp.constant(1e-9)  # N/m


@wp.struct
class Finest:
    """Between the points and the first level."""

    x: Rows
    s: Rows
    rate: Floats
    remaining: Floats
    first: int  # of the cloth's points
    gradients: Links  # of the patches' axes, twice over
    forces: Links  # on the points, of the stress
    # A block for each patch, over the four directions: the lengths at rest, their lags, the stiffnesses; and
    # last the stiffness that the triangles carry times dt^2, the stretch limit, damping, and room for that.
    material: Rows
    goals: Rows
    summaries: Rows
    stress: Rows
    pulls: Rows
    loads: Rows  # the pulls' lengths, added up


@wp.struct
class Transfer:
    links: Links
    source: Rows
    target: Rows
    derived: Rows  # from the target: its goals


@wp.struct
class Start:
    links: Links
    coarser: Rows  # the pulls of the level above
    given: Rows  # what that gave in the last substep
    pulls: Rows
    ahead: Rows
    stress: Rows


@wp.struct
class Sweep:
    goals: Rows
    coupling: Links  # how the neighbours' stress shortens the axes
    mobilities: Floats  # for each patch and axis, what stands for its own part of that while all move at once
    stress: Rows
    next_stress: Rows
    pulls: Rows
    ahead: Rows  # the pulls carried on by their momentum, of which `stress` is made
    momentum: float


@wp.func
def lengths_of(u: wp.vec3, v: wp.vec3) -> wp.vec4:
    return wp.vec4(wp.length(u), wp.length(v), _DIAGONAL * wp.length(u + v), _DIAGONAL * wp.length(u - v))


@wp.func
def with_lengths(goal: wp.mat44, sign: float) -> wp.mat44:
    """A goal as a summary, or with a positive sign the reverse."""
    lengths = lengths_of(xyz(goal[0]), xyz(goal[1]))
    return wp.matrix_from_rows(goal[0], goal[1], goal[2] + lengths * sign, goal[3])


@wp.func
def measure_patch(p: Finest, worker: int, i: int) -> None:
    links, rate = p.gradients, p.rate[0]
    first, last = item(links.starts, i), item(links.starts, i + 1)
    sums = halved_sums(links.ends, links.weights, first, last, p.x, row(p.x, item(links.ends, first)), p.s)
    u, v, material = xyz(sums[0]), xyz(sums[1]), block(p.material, i)
    rest = material[0] + material[1] * p.remaining[0]
    was = lengths_of(u, v)
    limits = rest * (1.0 + material[3, 1])
    # A bias that only keeps up with stretched yarns is not sheared.
    grown = 0.5 * (
        most(was[0] * was[0] - rest[0] * rest[0], 0.0) + most(was[1] * was[1] - rest[1] * rest[1], 0.0)
    )
    rest = wp.vec4(rest[0], rest[1], wp.sqrt(rest[2] * rest[2] + grown), wp.sqrt(rest[3] * rest[3] + grown))
    damped = within(material[3, 3] * rate * rate - 1.0, 0.0, material[3, 2] * rate)
    softness = wp.vec4()
    for d in range(4):
        rest[d] = (rest[d] + damped * most(was[d], rest[d])) / (1.0 + damped)
        carried = material[3, 0] * rate * rate * wp.where(d < 2, 1.0, 2.0)
        carried = 1.0 / (1.0 / least(material[2, d], carried) + _FALSE_SOFTNESS / carried)
        softness[d] = rate * rate / (most(material[2, d] - carried, _LIMPEST) * (1.0 + damped))
    ended_u, ended_v = with_w(u + xyz(sums[2]), limits[0]), with_w(v + xyz(sums[3]), limits[1])
    goal = wp.matrix_from_rows(ended_u, ended_v, rest, softness)
    set_block(p.goals, i, goal)
    set_block(p.summaries, i, with_lengths(goal, -1.0))


@wp.func
def stress_of(pulls: wp.mat44) -> wp.mat44:
    on_u, on_v = pulls[0] + (pulls[2] + pulls[3]) * _DIAGONAL, pulls[1] + (pulls[2] - pulls[3]) * _DIAGONAL
    return wp.matrix_from_rows(on_u, on_v, on_u, on_v)


@wp.func
def average_goals(p: Transfer, worker: int, i: int) -> None:
    summary = linked_sums(p.links, i, p.source)
    set_block(p.target, i, summary)
    set_block(p.derived, i, with_lengths(summary, 1.0))


@wp.func
def interpolate_pulls(p: Start, worker: int, i: int) -> None:
    given = linked_sums(p.links, i, p.coarser)
    pulls = given + (block(p.pulls, i) - block(p.given, i)) * _KEPT
    set_block(p.given, i, given)
    set_block(p.ahead, i, pulls)
    set_block(p.stress, i, stress_of(pulls))


@wp.func
def pull_for(
    axis: wp.vec4, pull: wp.vec4, mobility: float, rest: float, softness: float, limit: float
) -> wp.vec4:
    """The pull that balances a direction which is `axis` under `pull`. It turns with it, implicitly."""
    free = axis + pull * mobility
    length = wp.sqrt(wp.dot(free, free) + TINY)
    return free * (
        most(most((length - rest) / (mobility + softness), (length - limit) / mobility), 0.0) / length
    )


@wp.func
def relax_patch(p: Sweep, worker: int, i: int) -> None:
    goal, ahead = block(p.goals, i), block(p.ahead, i)
    shortened = linked_sums(p.coupling, i, p.stress)
    u = with_w(xyz(goal[0]), 0.0) - shortened[0] - shortened[1]
    v = with_w(xyz(goal[1]), 0.0) - shortened[2] - shortened[3]
    uu, vv = p.mobilities[2 * i], p.mobilities[2 * i + 1]
    on_u = pull_for(u, ahead[0], uu, goal[2, 0], goal[3, 0], goal[0, 3])
    on_v = pull_for(v, ahead[1], vv, goal[2, 1], goal[3, 1], goal[1, 3])
    u -= (on_u - ahead[0]) * uu
    v -= (on_v - ahead[1]) * vv
    both = 0.5 * (uu + vv)
    on_sum = pull_for((u + v) * _DIAGONAL, ahead[2], both, goal[2, 2], goal[3, 2], _NO_LIMIT)
    on_difference = pull_for((u - v) * _DIAGONAL, ahead[3], both, goal[2, 3], goal[3, 3], _NO_LIMIT)
    pulls = wp.matrix_from_rows(on_u, on_v, on_sum, on_difference)
    carried_on = pulls
    if p.momentum > 0.0:
        carried_on += (pulls - block(p.pulls, i)) * p.momentum
    set_block(p.pulls, i, pulls)
    set_block(p.ahead, i, carried_on)
    set_block(p.next_stress, i, stress_of(carried_on))


@wp.func
def pull_point(p: Finest, worker: int, i: int) -> None:
    forces, point = linked_sums(p.forces, i, p.stress), p.first + i
    set_row(p.s, point, row(p.s, point) - (forces[0] + forces[1]) * row(p.x, point)[3])


@wp.func
def add_loads(p: Finest, worker: int, i: int) -> None:
    pulls = block(p.pulls, i)
    lengths = wp.vec4(wp.length(pulls[0]), wp.length(pulls[1]), wp.length(pulls[2]), wp.length(pulls[3]))
    set_row(p.loads, i, row(p.loads, i) + lengths)


MEASURE = each(measure_patch)
AVERAGE = each(average_goals)
INTERPOLATE = each(interpolate_pulls)
RELAX = each(relax_patch)
PULL = each(pull_point)
ADD_LOADS = each(add_loads)
