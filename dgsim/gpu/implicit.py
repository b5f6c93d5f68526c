"""A soft body's implicit substep: conjugate gradients from the last displacement, one island at a time.

Loads are kept over the mass and times dt^2, as displacements. A V-cycle of the body at rest preconditions
them, each turned back by its point's rotation. Whatever the few steps leave undone acts as more mass in the
modes that are too quick to see, and moves no shape at rest. An island with no pin has its rigid motion worked
out apart, so it keeps both momenta. Sums go by fixed runs of points, to give the same bits on any threads.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.skin import Skin, hand_over, take_load
from dgsim.gpu.vcycle import Levels, set_load

# Each run's rows in `sums`, and each island's in `totals`. With mass m at r and the load a, they are the sums
# of: m a, and the number of points that are touched; r x m a, and of pins; m r, and m; and m r r' in three.
FORCE, TORQUE, CENTRE, SPREAD = (wp.constant(k) for k in range(4))
SUMS = wp.constant(6)


@wp.struct
class Implicit:
    skin: Skin
    levels: Levels  # whose first nodes are the points
    order: Ints  # the points, island by island
    runs: Ints  # where each run begins in that
    islands: Ints  # each run's
    first_runs: Ints  # each island's

    x: Rows  # under the skin's dents; and the inverse mass, or 0 at a pin
    guess: Rows  # the displacement that the steps begin from
    loads: Rows  # what they have yet to balance
    found: Rows  # what they have added
    direction: Rows
    image: Rows  # the load that the direction takes
    turns: Rows

    sums: Rows
    totals: Rows
    # Two for each island: a shift and a turn about its centre; first that of the loads, then the error's.
    rigid: Rows
    products: Floats  # for each run
    # For each island: the loads times their V-cycle; the share of the last direction in the next; and the
    # length of the step.
    steps: Rows
    mismatch: Floats  # for each island, a sum over the substeps: by how much the V-cycle would overshoot
    is_first: int  # of the steps


@wp.func
def origin_of(p: Implicit, run: int) -> wp.vec3:
    return xyz(row(p.skin.points.x, item(p.skin.rows, item(p.order, item(p.runs, run)))))


@wp.func
def gather_loads(p: Implicit, worker: int, run: int) -> None:
    origin = origin_of(p, item(p.first_runs, item(p.islands, run)))
    force, torque, centre, spread = wp.vec4(), wp.vec4(), wp.vec4(), wp.mat33()
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        x, guess, load = take_load(p.skin, k)
        set_row(p.x, k, x)
        set_row(p.guess, k, with_w(guess, 0.0))
        set_row(p.found, k, with_w(xyz(load), 0.0))
        set_row(p.loads, k, wp.vec4())
        mass, arm = row(p.skin.traits, k)[0], xyz(x) - origin
        force += with_w(xyz(load) * mass, load[3])
        torque += with_w(wp.cross(arm, xyz(load)) * mass, wp.where(x[3] > 0.0, 0.0, 1.0))
        centre += with_w(arm, 1.0) * mass
        spread += wp.outer(arm, arm * mass)
    set_row(p.sums, SUMS * run + FORCE, force)
    set_row(p.sums, SUMS * run + TORQUE, torque)
    set_row(p.sums, SUMS * run + CENTRE, centre)
    for c in range(3):
        set_row(p.sums, SUMS * run + SPREAD + c, with_w(spread[c], 0.0))


@wp.func
def sum_of(p: Implicit, island: int, kind: int) -> wp.vec4:
    total = wp.vec4d()
    for run in range(item(p.first_runs, island), item(p.first_runs, island + 1)):
        total += wp.vec4d(row(p.sums, SUMS * run + kind))
    return wp.vec4(total)


@wp.func
def set_rigid(p: Implicit, island: int, force: wp.vec3, torque: wp.vec3) -> None:
    """The torque is about the centre."""
    at = SUMS * island
    is_free = wp.where(row(p.totals, at + TORQUE)[3] > 0.0, 0.0, 1.0)
    turn = wp.vec4()
    for c in range(3):
        turn += row(p.totals, at + SPREAD + c) * torque[c]
    set_row(p.rigid, 2 * island, with_w(force * (is_free / row(p.totals, at + CENTRE)[3]), 0.0))
    set_row(p.rigid, 2 * island + 1, turn * is_free)


@wp.func
def weigh_island(p: Implicit, worker: int, island: int) -> None:
    """Its totals then hold its centre, and the inverse of its inertia."""
    force, torque, moment = sum_of(p, island, FORCE), sum_of(p, island, TORQUE), sum_of(p, island, CENTRE)
    centre, spread = xyz(moment) / moment[3], wp.mat33()
    for c in range(3):
        spread[c] = xyz(sum_of(p, island, SPREAD + c)) - xyz(moment) * centre[c]
    size = most(wp.trace(spread), 1e-30)
    inverse = wp.inverse(wp.identity(3, float) * 1.000001 - spread / size) / size
    at, origin = SUMS * island, origin_of(p, item(p.first_runs, island))
    set_row(p.totals, at + FORCE, force)
    set_row(p.totals, at + TORQUE, torque)
    set_row(p.totals, at + CENTRE, with_w(origin + centre, moment[3]))
    for c in range(3):
        set_row(p.totals, at + SPREAD + c, with_w(inverse[c], 0.0))
    set_rigid(p, island, xyz(force), xyz(torque) - wp.cross(centre, xyz(force)))


@wp.func
def arm_of(p: Implicit, island: int, k: int) -> wp.vec3:
    return xyz(row(p.x, k) - row(p.totals, SUMS * island + CENTRE))


@wp.func
def rigid_move(p: Implicit, island: int, k: int) -> wp.vec4:
    turn = wp.cross(xyz(row(p.rigid, 2 * island + 1)), arm_of(p, island, k))
    return row(p.rigid, 2 * island) + with_w(turn, 0.0)


@wp.func
def take_step(p: Implicit, island: int, k: int) -> wp.vec4:
    """Returns all that has been found."""
    length = row(p.steps, island)[2]
    set_row(p.loads, k, row(p.loads, k) - row(p.image, k) * length)
    set_row(p.found, k, row(p.found, k) + row(p.direction, k) * length)
    return row(p.found, k)


@wp.func
def turn_loads(p: Implicit, worker: int, run: int) -> None:
    island = item(p.islands, run)
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        if p.is_first == 1:  # `found` has kept the outer loads apart so far
            rigid = rigid_move(p, island, k)
            set_row(p.loads, k, row(p.loads, k) + (row(p.found, k) - rigid))
            set_row(p.guess, k, row(p.guess, k) + rigid)
            set_row(p.found, k, wp.vec4())
            set_row(p.direction, k, wp.vec4())
        else:
            take_step(p, island, k)
        load, turned = row(p.loads, k) * row(p.skin.traits, k)[0], wp.vec4()
        for c in range(3):
            turned[c] = wp.dot(xyz(row(p.turns, 4 * k + c)), xyz(load))
        set_load(p.levels, k, turned)


@wp.func
def rate_answer(p: Implicit, worker: int, run: int) -> None:
    total = float(0.0)
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        total += wp.dot(row(p.levels.loads, k), row(p.levels.left, k))
    p.products[run] = total


@wp.func
def product_of(p: Implicit, island: int) -> float:
    total = wp.float64(0.0)
    for run in range(item(p.first_runs, island), item(p.first_runs, island + 1)):
        total += wp.float64(p.products[run])
    return most(float(total), 0.0)


@wp.func
def choose_direction(p: Implicit, worker: int, island: int) -> None:
    product, last = product_of(p, island), row(p.steps, island)[0]
    kept = wp.where(p.is_first == 1, 0.0, product / most(last, 1e-35))
    set_row(p.steps, island, wp.vec4(product, kept, 0.0, 0.0))


@wp.func
def turn_answer(p: Implicit, worker: int, run: int) -> None:
    kept = row(p.steps, item(p.islands, run))[1]
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        answer = row(p.levels.left, k) * wp.where(row(p.x, k)[3] > 0.0, 1.0, 0.0)
        direction = row(p.direction, k) * kept
        for c in range(3):
            direction += row(p.turns, 4 * k + c) * answer[c]
        set_row(p.direction, k, direction)
        set_row(p.image, k, direction)


@wp.func
def rate_direction(p: Implicit, worker: int, run: int) -> None:
    total = float(0.0)
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        total += wp.dot(row(p.direction, k) * row(p.skin.traits, k)[0], row(p.image, k))
    p.products[run] = total


@wp.func
def choose_length(p: Implicit, worker: int, island: int) -> None:
    step, curvature = row(p.steps, island), product_of(p, island)
    step[2] = wp.where(curvature > 1e-35, step[0] / curvature, 0.0)
    set_row(p.steps, island, step)
    if p.is_first == 1 and step[2] > 0.0:
        p.mismatch[island] = p.mismatch[island] + least(most(1.0 / step[2] - 1.0, 0.0), 100.0)


@wp.func
def gather_errors(p: Implicit, worker: int, run: int) -> None:
    island, force, torque = item(p.islands, run), wp.vec3(), wp.vec3()
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        momentum = xyz(take_step(p, island, k)) * row(p.skin.traits, k)[0]
        force += momentum
        torque += wp.cross(arm_of(p, island, k), momentum)
    set_row(p.sums, SUMS * run + FORCE, with_w(force, 0.0))
    set_row(p.sums, SUMS * run + TORQUE, with_w(torque, 0.0))


@wp.func
def weigh_errors(p: Implicit, worker: int, island: int) -> None:
    set_rigid(p, island, xyz(sum_of(p, island, FORCE)), xyz(sum_of(p, island, TORQUE)))


@wp.func
def move_points(p: Implicit, worker: int, run: int) -> None:
    island = item(p.islands, run)
    touched = row(p.totals, SUMS * island + FORCE)[3]
    for at in range(item(p.runs, run), item(p.runs, run + 1)):
        k = item(p.order, at)
        hand_over(p.skin, k, xyz(row(p.guess, k) + (row(p.found, k) - rigid_move(p, island, k))), touched)


GATHER_LOADS, WEIGH_ISLANDS = each(gather_loads), each(weigh_island)
TURN_LOADS, RATE_ANSWER, CHOOSE_DIRECTION = each(turn_loads), each(rate_answer), each(choose_direction)
TURN_ANSWER, RATE_DIRECTION, CHOOSE_LENGTH = each(turn_answer), each(rate_direction), each(choose_length)
GATHER_ERRORS, WEIGH_ERRORS, MOVE_POINTS = each(gather_errors), each(weigh_errors), each(move_points)
