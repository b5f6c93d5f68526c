"""Rods: an implicit Euler step of each whole strand, by Gauss-Newton on its points and its twist together.

Segments carry frames as in Kugelstadt and Schömer 2016 (SOLVER.md §7), but those follow their segments
exactly and twist has no inertia, as in Bergou et al. 2008. Row k has point k, the segment that leaves it, and
the joint between that and the one behind. An open strand ends with two segments of no length: the frames
that its tip and its root are clamped to.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, choose, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.banded import (
    BRACE,
    FREE_COLUMN,
    JOINT,
    JOINT_TERM,
    LINK,
    POINT,
    SCRATCH_COLUMNS,
    SOLVED,
    TURN,
    solve_chain,
)
from dgsim.gpu.launch.chains import (
    AHEAD,
    BEHIND,
    HERE,
    LANE,
    OWN,
    USED,
    Columns,
    Place,
    along,
    chain_at,
    first,
)
from dgsim.gpu.launch.vector import each_block
from dgsim.gpu.points import FALL
from dgsim.gpu.rod_columns import (
    BEND,
    CURL,
    CURLING,
    DAMPING,
    DRAG,
    EXTENSION,
    FRAME,
    HELD,
    ID,
    KEPT_COLUMNS,
    LENGTH,
    PRETWIST,
    SPIN,
    STRAIN,
    STRETCH,
    TABLE_COLUMNS,
    TENSION,
    TIED,
    TWIST,
)

# Further columns of the scratch: the point's place, its displacement so far and as predicted; the segment's
# frame and 1 / length; the extension and the joint's strain, now and as the last substep left them.
_X, _S, _PREDICTED, _FRAME, _INVERSE, _NOW, _LAST = (
    wp.constant(FREE_COLUMN + k) for k in (0, 3, 6, 9, 13, 14, 18)
)
_IMMOVABLE = wp.constant(1e25)
_TINY = wp.constant(1e-20)
_ITERATIONS = wp.constant(6)
_SMALL_TURN = wp.constant(0.06)  # radians. A segment that is turned by this much ends 0.2 % too long.
_REGAINED = wp.constant(0.15)  # of a segment's length, in one substep
_ROLLING = wp.constant(1e-6)  # of a joint's stiffness: without it, nothing decides a free strand's roll

_table, _kept, _work = Columns(TABLE_COLUMNS), Columns(KEPT_COLUMNS), Columns(SCRATCH_COLUMNS)
given, given3 = _table.get, _table.get3
kept, kept3, keep, keep3 = _kept.get, _kept.get3, _kept.put, _kept.put3
get, get3, put, put3 = _work.get, _work.get3, _work.put, _work.put3


@wp.struct
class Rods:
    x: Rows
    s: Rows
    world: Rows
    blocks: Ints
    table: Floats
    kept: Floats  # what outlives a substep
    scratch: Floats
    matrix: wp.array[wp.float64]
    longest: int
    rate: Floats
    remaining: Floats


@wp.func
def quaternion(v: wp.vec3, w: float) -> wp.quat:
    return wp.quat(v[0], v[1], v[2], w)


@wp.func
def imaginary(q: wp.quat) -> wp.vec3:
    return wp.vec3(q[0], q[1], q[2])


@wp.func
def unit(q: wp.quat) -> wp.quat:
    return q * (1.0 / wp.sqrt(wp.dot(q, q) + _TINY))


@wp.func
def kept_frame(p: Rods, at: Place) -> wp.quat:
    return quaternion(kept3(p.kept, at, OWN, FRAME), kept(p.kept, at, OWN, FRAME + 3))


@wp.func
def keep_frame(p: Rods, at: Place, q: wp.quat) -> None:
    keep3(p.kept, at, OWN, FRAME, imaginary(q))
    keep(p.kept, at, OWN, FRAME + 3, q[3])


@wp.func
def frame_at(p: Rods, at: Place, which: int) -> wp.quat:
    return quaternion(get3(p.scratch, at, which, _FRAME), get(p.scratch, at, which, _FRAME + 3))


@wp.func
def fetch_point(p: Rods, at: Place) -> float:
    """The first guess leaves gravity out, so that a strand at rest is linearised where it is."""
    i = wp.max(int(given(p.table, at, OWN, ID)), 0)
    x, s = row(p.x, i), xyz(row(p.s, i))
    put3(p.scratch, at, HERE, _S, s - xyz(row(p.world, FALL)) * wp.where(x[3] > 0.0, 1.0, 0.0))
    put3(p.scratch, at, HERE, _X, xyz(x))
    put3(p.scratch, at, HERE, _PREDICTED, s)
    put(p.scratch, at, HERE, POINT, x[3])
    return 0.0


@wp.func
def begin_substep(p: Rods, at: Place) -> float:
    w, lightness = p.scratch, get(p.scratch, at, HERE, POINT)
    # Drag has slowed the predicted fall. It must slow the strand's own forces alike, or the sag changes.
    inertia = first(p.rate) * (first(p.rate) + given(p.table, at, OWN, DRAG))
    put(w, at, HERE, POINT, wp.where(lightness > 0.0, inertia / lightness, _IMMOVABLE))
    put(w, at, HERE, _LAST, kept(p.kept, at, OWN, EXTENSION))
    put3(w, at, HERE, _LAST + 1, kept3(p.kept, at, OWN, STRAIN))
    keep_frame(p, at, quaternion(given3(p.table, at, OWN, SPIN), 1.0) * kept_frame(p, at))
    return 0.0


@wp.func
def stretch_segment(p: Rods, at: Place) -> float:
    w, rest = p.scratch, given(p.table, at, OWN, LENGTH)
    s = get3(w, at, HERE, _S)
    put3(w, at, HERE, POINT + 1, (s - get3(w, at, HERE, _PREDICTED)) * get(w, at, HERE, POINT))
    chord = (get3(w, at, AHEAD, _X) - get3(w, at, HERE, _X)) + (get3(w, at, AHEAD, _S) - s)
    length = wp.sqrt(wp.dot(chord, chord) + _TINY)
    frame = unit(kept_frame(p, at))
    was = wp.quat_rotate(frame, wp.vec3(0.0, 0.0, 1.0))
    tangent = choose(wp.where(rest > 0.0, length, 0.0) > 1e-9, chord * (1.0 / length), was)
    # The least turn onto the tangent. For a segment that is reversed, any half turn will do.
    cosine = wp.dot(was, tangent)
    axis = choose(cosine > -0.9999, wp.cross(was, tangent), wp.quat_rotate(frame, wp.vec3(1.0, 0.0, 0.0)))
    frame = unit(quaternion(axis, 1.0 + cosine) * frame)
    put3(w, at, HERE, _FRAME, imaginary(frame))
    put(w, at, HERE, _FRAME + 3, frame[3])
    inverse = wp.where(rest > 0.0, 1.0 / most(length, 0.1 * rest), 0.0)
    put(w, at, HERE, _INVERSE, inverse)

    stiffness, viscosity = given(p.table, at, OWN, STRETCH), given(p.table, at, OWN, DAMPING) * first(p.rate)
    # What contact has added is taken back by degrees, or the strand would be torn through what holds it.
    # That bounds the pull, so it is not done at a tie, which would pay out for ever under a greater load.
    began = get3(w, at, AHEAD, _X) - get3(w, at, HERE, _X)
    added = wp.sqrt(wp.dot(began, began) + _TINY) - rest - get(w, at, HERE, _LAST)
    deferred = most(added - _REGAINED * rest, 0.0) * (1.0 - given(p.table, at, OWN, TIED))
    extension = wp.where(rest > 0.0, length - rest - deferred, 0.0)
    put(w, at, HERE, _NOW, extension)
    put(w, at, HERE, LINK, stiffness * (1.0 + viscosity))
    put(w, at, HERE, LINK + 1, stiffness * (extension + viscosity * (extension - get(w, at, HERE, _LAST))))
    put3(w, at, HERE, LINK + 2, tangent)
    # The sideways stiffness of tension (Tournier et al. 2015), without which a loaded rope zigzags.
    put(w, at, HERE, BRACE, most(kept(p.kept, at, OWN, TENSION), 0.0) * inverse)
    return 0.0


@wp.func
def put_gradient(w: Floats, at: Place, which: int, column: int, axis: wp.vec3) -> None:
    """Of a segment's rotation about `axis`: by the move of its far end, and by its turn about itself."""
    tangent = get3(w, at, which, LINK + 2)
    put3(w, at, HERE, column, wp.cross(axis, tangent) * get(w, at, which, _INVERSE))
    put(w, at, HERE, column + 3, wp.dot(axis, tangent))


@wp.func
def bend_joint(p: Rods, at: Place) -> float:
    """The strain is 4 tan(angle / 4) about the axis of the turn away from rest.

    That is nearly linear, and its gradient is just the frame that lies midway, scaled.
    """
    w, curl = p.scratch, given3(p.table, at, OWN, CURL)
    share = given(p.table, at, OWN, CURLING) - given(p.table, at, OWN, CURLING + 1) * first(p.remaining)
    half = unit(wp.quat(curl[0] * share, curl[1] * share, curl[2], 1.0))
    a, b = frame_at(p, at, BEHIND) * half, frame_at(p, at, HERE) * wp.quat_inverse(half)
    b = b * wp.where(wp.dot(a, b) < 0.0, -1.0, 1.0)
    turn = wp.quat_inverse(a) * b
    scale, midway = 2.0 / (1.0 + turn[3]), unit(a + b)
    strain = imaginary(turn) * (2.0 * scale) + wp.vec3(0.0, 0.0, given(p.table, at, OWN, PRETWIST))
    put3(w, at, HERE, _NOW + 1, strain)

    flex, twist = given(p.table, at, OWN, BEND), given(p.table, at, OWN, TWIST)
    stiffness, viscosity = wp.vec3(flex, flex, twist), given(p.table, at, OWN, DAMPING) * first(p.rate)
    moment = wp.cw_mul(stiffness, strain + (strain - get3(w, at, HERE, _LAST + 1)) * viscosity)
    for k in range(3):
        axis = wp.quat_rotate(midway, wp.vec3(float(k == 0), float(k == 1), float(k == 2))) * scale
        column = JOINT + k * JOINT_TERM
        put(w, at, HERE, column, stiffness[k] * (1.0 + viscosity))
        put(w, at, HERE, column + 1, moment[k])
        put_gradient(w, at, BEHIND, column + 2, -axis)
        put_gradient(w, at, HERE, column + 6, axis)

    # Bounds on the terms that Gauss-Newton leaves out. They steady a stressed strand and move no equilibrium.
    stress, inverse = wp.length(wp.cw_mul(stiffness, strain)), get(w, at, HERE, _INVERSE)
    put(w, at, HERE, BRACE, get(w, at, HERE, BRACE) + stress * inverse * inverse)
    rolling = 2.0 * stress * wp.length(imaginary(half)) + _ROLLING * (flex + twist) + _TINY
    put(w, at, HERE, TURN, wp.where(given(p.table, at, OWN, HELD) > 0.0, _IMMOVABLE, rolling))
    return 0.0


@wp.func
def take_step(p: Rods, at: Place) -> float:
    """Positive if the step was too long to trust.

    Damping works from the strains that are kept here, so it does not hold on to what contact does later.
    """
    w = p.scratch
    move, roll = get3(w, at, HERE, SOLVED), get(w, at, HERE, SOLVED + 3)
    behind, ahead = move - get3(w, at, BEHIND, SOLVED), get3(w, at, AHEAD, SOLVED) - move
    put3(w, at, HERE, _S, get3(w, at, HERE, _S) + move)
    keep_frame(p, at, frame_at(p, at, HERE) * wp.quat(0.0, 0.0, 0.5 * roll, 1.0))
    lengthening = wp.dot(ahead, get3(w, at, HERE, LINK + 2))
    keep(p.kept, at, OWN, EXTENSION, get(w, at, HERE, _NOW) + lengthening)
    keep(p.kept, at, OWN, TENSION, get(w, at, HERE, LINK + 1) + get(w, at, HERE, LINK) * lengthening)
    for k in range(3):
        column = JOINT + k * JOINT_TERM
        change = wp.dot(get3(w, at, HERE, column + 2), behind) + wp.dot(get3(w, at, HERE, column + 6), ahead)
        change += get(w, at, HERE, column + 5) * get(w, at, BEHIND, SOLVED + 3)
        change += get(w, at, HERE, column + 9) * roll
        keep(p.kept, at, OWN, STRAIN + k, get(w, at, HERE, _NOW + 1 + k) + change)
    inverse = get(w, at, HERE, _INVERSE)
    return (wp.dot(ahead, ahead) - lengthening * lengthening) * inverse * inverse - _SMALL_TURN * _SMALL_TURN


@wp.func
def store_point(p: Rods, at: Place) -> float:
    i = int(given(p.table, at, OWN, ID))
    if i >= 0 and get(p.scratch, at, HERE, POINT) < _IMMOVABLE:
        set_row(p.s, i, with_w(get3(p.scratch, at, HERE, _S), 0.0))
    return 0.0


fetch, store = along(fetch_point, vector=False), along(store_point, vector=False)
begin, stretch, bend, step = map(along, (begin_substep, stretch_segment, bend_joint, take_step))


@wp.func
def solve_rods(p: Rods, worker: int, block: int, lanes: int) -> None:
    chain = chain_at(p.blocks, block, worker, lanes, p.longest)
    if chain[LANE] >= chain[USED]:
        return
    fetch(p, chain)
    begin(p, chain)
    left = int(_ITERATIONS)
    while left > 0:
        stretch(p, chain)
        bend(p, chain)
        solve_chain(p.scratch, p.matrix, chain)
        left = (left - 1) * step(p, chain)
    store(p, chain)


SOLVE_RODS = each_block(solve_rods)
