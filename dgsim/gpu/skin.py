"""How contact and ties act on a soft body that is solved implicitly.

They move single points after the solve, and to a stiff body such a *dent* would be a violent strain. So the
solve sees the body without its dents, and takes the force that made each as a load in the next substep. That
is what an exact implicit step would do with them: a spring and a damper, of mass / dt^2 and mass / dt.

A point's own mass would make far too soft a spring. One that is touched is therefore *lent* the mass that the
solve moves with it, shared among all that are touched. Both sides of a contact get the same impulse, and no
lent mass ever moves, so momentum is kept.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.points import FALL, Points

_HEALING = wp.constant(40.0)  # 1/s, of a dent that is deeper than its force needs
_LENT_DAMPING = wp.constant(2.0)  # substeps; a point's own mass has 1


@wp.struct
class Skin:
    points: Points
    rows: Ints  # of each point in those
    # The mass; the mass that the solve moves with it, or 0 at a pin; and 1 if that pin is a rigid tie.
    traits: Rows
    # These outlive a frame.
    dents: Rows  # and the N/m of the last push
    pushes: Rows  # the part of the dent that the last substep made; and 1 if contact or a tie had a part
    forces: Rows  # that made it
    past: Rows  # the damper's share of the force before that
    lags: Rows  # the velocity under the dent, less the point's

    ended: Rows  # the last substep's displacement; and the deepest dent so far
    solved: Rows  # the displacement that the solve gave; and the mass that contact is to see
    led: Rows  # the same, as ties and contact found it


@wp.func
def take_load(p: Skin, k: int) -> tuple[wp.vec4, wp.vec3, wp.vec4]:
    """The place under the dent, with the inverse mass; the last displacement; the load, and 1 if touched."""
    i, dt, traits = item(p.rows, k), row(p.points.world, FALL)[3], row(p.traits, k)
    x, s, last, dent = row(p.points.x, i), xyz(row(p.points.s, i)), xyz(row(p.ended, k)), row(p.dents, k)
    if traits[1] == 0.0:
        set_row(p.past, k, wp.vec4())
        # The tie has yet to act, so its point is taken to keep its speed, and to catch up with its dent.
        behind = xyz(dent) * traits[2]
        return with_w(xyz(x) - behind, 0.0), wp.where(traits[2] > 0.0, last + behind, s), wp.vec4()
    traits[0] = 1.0 / x[3]  # a strand may have borrowed some
    set_row(p.traits, k, traits)
    force, own = xyz(row(p.forces, k)), traits[0] / (dt * dt)
    damper = force * wp.lerp(_LENT_DAMPING, 1.0, own / most(dent[3], own))
    load = s - last + (force + damper - xyz(row(p.past, k))) / own
    set_row(p.past, k, with_w(damper, 0.0))
    guess = last + xyz(row(p.lags, k)) * dt
    return with_w(xyz(x - dent), x[3]), guess, with_w(load, row(p.pushes, k)[3])


@wp.func
def hand_over(p: Skin, k: int, move: wp.vec3, touched: float) -> None:
    """`move` is the displacement under the dent. `touched` counts the points of its island that were."""
    i, dt, traits = item(p.rows, k), row(p.points.world, FALL)[3], row(p.traits, k)
    dent, push = row(p.dents, k), row(p.pushes, k)
    if traits[1] == 0.0:
        s = move - xyz(dent) * traits[2]
        set_row(p.points.s, i, with_w(s, 0.0))
        set_row(p.solved, k, with_w(s, 0.0))
        return
    mass = traits[0] + push[3] * traits[1] / most(touched, 1.0)
    stiffness = mass / (dt * dt)
    # A spring that stiffens keeps its force, or it would throw the body. The rest of its dent is slack.
    slack = (xyz(dent) - xyz(push) * least(dent[3] / stiffness, 1.0)) / (1.0 + _HEALING * dt)
    s = move - xyz(dent) + slack
    set_row(p.points.s, i, with_w(s, 0.0))
    set_row(p.solved, k, with_w(s, mass))
    set_row(p.lags, k, with_w(xyz(dent) - slack, 0.0))
    set_row(p.dents, k, with_w(slack, stiffness))


@wp.func
def lend_mass(p: Skin, worker: int, k: int) -> None:
    i = item(p.rows, k)
    set_row(p.led, k, row(p.points.s, i))
    if row(p.pushes, k)[3] * row(p.traits, k)[1] > 0.0:
        set_row(p.points.x, i, with_w(xyz(row(p.points.x, i)), 1.0 / row(p.solved, k)[3]))


@wp.func
def note_dent(p: Skin, worker: int, k: int) -> None:
    i, rate, traits = item(p.rows, k), p.points.rate[0], row(p.traits, k)
    s, solved, led = xyz(row(p.points.s, i)), row(p.solved, k), xyz(row(p.led, k))
    early, late, deepest = led - xyz(solved), s - led, row(p.ended, k)[3]
    dent, push, force, lag = with_w((early + late) * traits[2], 0.0), wp.vec4(), wp.vec3(), wp.vec3()
    if traits[1] > 0.0:
        push = with_w(early + late, wp.where(wp.length_sq(late) > 0.0, 1.0, 0.0))
        dent = row(p.dents, k) + with_w(xyz(push), 0.0)
        force = (early * traits[0] + late * solved[3]) * (rate * rate)
        lag = xyz(row(p.lags, k) - push) * rate
        deepest = most(deepest, wp.length(xyz(dent)))
    set_row(p.dents, k, dent)
    set_row(p.pushes, k, push)
    set_row(p.forces, k, with_w(force, 0.0))
    set_row(p.lags, k, with_w(lag, 0.0))
    set_row(p.ended, k, with_w(s, deepest))
    p.points.ballast[i] = 0.0  # lent mass does its work


LEND_MASS, NOTE_DENTS = each(lend_mass), each(note_dent)
