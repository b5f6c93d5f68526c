"""What the passes of the contact pipeline share."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, marks_at, row, rows_at, xyz
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.tally import Tally
from dgsim.gpu.points import EVERYTHING, Points

# Bits of `Contact.rules`, for a body A that meets a body B.
(
    POINT_POINT,  # A's points meet B's points
    POINT_EDGE,
    POINT_FACE,
    EDGE_EDGE,
    COUNTED,  # their crossings are reported
    SAFE,  # and prevented, or undone
    RELEASED,  # where they cross, contact lets go
    FRONT_ONLY,  # B's zones repel A's points, and only from the front
    OUTWARD,  # where they cross, A belongs outside B
    LIFTED,  # B lifts A's points that are behind it
    PUSHED_OUT,  # also those that are squarely behind none of its faces
    COLLIDER,  # one of the two is no cloth
    ROUND_BODY,  # one of the two is strands, which have no faces
    SOLIDS,  # both are soft bodies
    HARD,  # one is rigid, and the other is rigid or a collider: they meet whole, in lists of their own
    PEELED,  # their crossings are undone, though nothing prevents them
    REBOUNDING,  # A is B, and its balls throw each other back
) = (wp.constant(1 << k) for k in range(17))

# Places in `Contact.control`.
(
    TOUCHING,  # there are contacts
    CRUSHED,  # some of them need another pass in this substep
    ITERATING,
    ITERATION,
    MOST_ITERATIONS,
    UNSAFE,  # the interval's motion may cross
    ROUND,
    STRAYED,  # some points have left the paths that were searched
    COLLIDING,
    ZONING,
    BURST,  # a point has flown further than any simulation that is sound would send it
    IDLE_ROUNDS,  # since a zone last grew
    TANGLED,  # crossings exist, or may
    FLAGGED,  # so `Contact.tangled` matters in this interval
    ROUNDS,  # of the whole frame
    SUNK,  # some points may have to be lifted
) = (wp.constant(k) for k in range(16))
CONTROL_SIZE = 16

# Places in `Contact.counts`.
STRAYS, SQUEEZES = wp.constant(0), wp.constant(1)
COUNTED_AS = wp.constant(2.0**-16)  # a tally holds only so much

# Bits of `Contact.tangled`. The first two have a byte each, since one pass sets both.
PIERCED = wp.constant(1 << 8)  # on an edge or a face that takes part in a crossing
NAILED = wp.constant(1 << 16)  # in place of that, where the crossing is with a collider
ASTRAY = wp.constant(2)  # in a region that lies on the wrong side of one
RISING = wp.constant(4)  # being lifted out of a surface

CLOSER, SPARED = wp.constant(1), wp.constant(2)
ROOT_BITS = wp.constant(24)  # as many as a float holds
# Between free bodies, edges keep this share of the gap. Flat layers then rest on their few points alone.
EDGE_SHARE = wp.constant(0.72)
_HALF_TURN = wp.constant(1.571)  # gaps along a strand: its tightest way back to touch itself

# A contact's side is 1 or -1 for the side of the face on which the point was last seen, or one of these.
IN_FRONT = wp.constant(2.0)  # times a side: it counts only from there
HELD = wp.constant(3.0)  # times the right side: the point is behind the face's plane, and may go no deeper


@wp.struct
class Contact:
    table: Table  # the list that this pass reads
    kept: Table  # the one that it adds to
    noted: Table  # and a second that it adds some to
    points: Points
    x: Rows  # as in `points`; vector passes need them here
    s: Rows
    traits: Rows
    grip: Rows
    tack: Rows
    rate: Floats
    start: Rows  # as in `Trees`
    end: Rows
    rest: Rows  # the place at the start frame, and the body's layer
    # A number for a point's strand, or 0; how far along that it is; the strand's length if it is a loop; and
    # a bit for the number of each body in which the point is rooted.
    strands: Rows
    has_strands: int
    cushions: Floats  # for each body, as in `dgsim.solver.rules.Rules`
    parted: Floats  # how far bodies that began too close may have parted by now
    firmness: Floats  # scales the share of a gap that passes after the first defend
    rules: Ints  # [bodies, bodies]
    # [bodies, bodies] how much A yields to B as they untangle; how quickly they do; how far B lifts what is
    # behind it. Where A is B, the last two are its own most passes, or 0, and the depth that it lifts from.
    relations: Rows
    bodies: int
    tangled: Ints
    # How deep a point lies in a region on the wrong side of a crossing, and that region's size; 1 if the
    # normals around the point face out of its body, else -1; and 1 if the region is pinched.
    regions: Rows
    heft: Rows  # the load on a point times its inverse mass, which is 0 if it is not pushed; its inverse mass
    crushed: Ints  # 1 where those pushes are not enough
    loads: Tally
    moves: Tally
    footing: Tally  # two for each point
    counts: Tally
    control: Ints
    cloth_count: int


@wp.struct
class Lists:
    """For the passes that steer the pipeline."""

    face_contacts: Table
    edge_contacts: Table
    face_suspects: Table
    edge_suspects: Table
    crushed_faces: Table
    crushed_edges: Table
    pushes: Table
    found: Table
    clock: Ints
    control: Ints


@wp.func
def meeting(p: Contact, a: int, b: int) -> int:
    """The place in `rules` and `relations` for the bodies of two points."""
    return int(row(p.traits, a)[2]) * p.bodies + int(row(p.traits, b)[2])


@wp.func
def cushion_of(p: Contact, i: int) -> float:
    if p.has_strands == 0:
        return 0.0
    return p.cushions[int(row(p.traits, i)[2])]


@wp.func
def is_pinched(p: Contact, i: int) -> bool:
    return wp.length_sq(xyz(row(p.points.fatigue, i))) > 2.0


@wp.func
def is_soft(p: Contact, ids: wp.vec4i) -> bool:
    """Whether these points, of two bodies, are meant to be able to pass through each other."""
    strengths = rows_at(p.grip, ids)
    weakest = wp.min(wp.min(strengths[0, 3], strengths[1, 3]), wp.min(strengths[2, 3], strengths[3, 3]))
    return weakest < 1.0 and row(p.traits, ids[0])[2] != row(p.traits, ids[3])[2]


@wp.func
def is_rooted(p: Contact, i: int, other: int) -> bool:
    """Whether a point is part of a strand's root, set in the body of the `other` point."""
    homes = int(row(p.strands, i)[3])
    if homes == 0:
        return False
    return (homes >> (int(row(p.traits, other)[2]) % ROOT_BITS)) & 1 == 1


@wp.func
def is_strand_spared(p: Contact, ids: wp.vec4i, split: int) -> bool:
    """Roots do not meet what they are set in, nor do neighbours along a strand meet each other."""
    if p.has_strands == 0:
        return False
    first, last = row(p.strands, ids[0]), row(p.strands, ids[3])
    if first[0] == 0.0:
        return last[0] != 0.0 and (
            is_rooted(p, ids[3], ids[0]) or is_rooted(p, ids[2], ids[0]) or is_rooted(p, ids[split], ids[0])
        )
    if last[0] == 0.0:
        return is_rooted(p, ids[0], ids[3]) or is_rooted(p, ids[split - 1], ids[3])
    if first[0] == last[0]:
        for a in range(split):
            for b in range(split, 4):
                way = wp.abs(row(p.strands, ids[a])[1] - row(p.strands, ids[b])[1])
                if first[2] > 0.0:
                    way = wp.min(way, first[2] - way)
                if way < _HALF_TURN * (row(p.traits, ids[a])[1] + row(p.traits, ids[b])[1]):
                    return True
    return False


@wp.func
def ties_between(p: Contact, ids: wp.vec4i, edges: bool) -> int:
    """0 if ties leave a pair as it is; or else they let it come `CLOSER`, or it is `SPARED` contact."""
    first, second, split = wp.vec4i(), wp.vec4i(), wp.where(edges, 2, 1)
    if is_strand_spared(p, ids, split):
        return SPARED
    for k in range(4):
        if k < split:
            first = first | marks_at(p.points.marks, ids[k])
        else:
            second = second | marks_at(p.points.marks, ids[k])
    if first[2] == EVERYTHING or second[2] == EVERYTHING or first[1] & second[2] != 0:
        return SPARED
    if first[0] == 0 or second[0] == 0:
        return 0
    for a in range(split):
        for b in range(split, 4):
            seam = marks_at(p.points.marks, ids[a])[0]
            if seam > 0 and seam == marks_at(p.points.marks, ids[b])[0]:
                return SPARED
    return CLOSER


@wp.func
def is_caught(p: Contact, ids: wp.vec4i, edges: bool, asked: bool) -> bool:
    """Whether keeping this pair apart would only preserve a crossing; if `asked`, the rules must agree."""
    if item(p.control, FLAGGED) == 0:
        return False
    first, second = item(p.tangled, ids[0]), item(p.tangled, ids[2]) | item(p.tangled, ids[3])
    if edges:
        first |= item(p.tangled, ids[1])
    else:
        second |= item(p.tangled, ids[1])
    if (first | second) == 0:
        return False
    rule, back = item(p.rules, meeting(p, ids[0], ids[3])), item(p.rules, meeting(p, ids[3], ids[0]))
    if rule & COLLIDER == 0:  # layers that one spike has pierced must still keep apart
        first, second = first & ~NAILED, second & ~NAILED
    is_lifted = (first & RISING != 0 and rule & LIFTED != 0) or (second & RISING != 0 and back & LIFTED != 0)
    if is_lifted or not asked or rule & RELEASED != 0:
        return (
            is_lifted
            or (first & ~RISING != 0 and second & ~RISING != 0)
            or ((first | second) & ASTRAY != 0 and rule & COLLIDER != 0)
        )
    return False


@wp.func
def raise_flag(flags: Ints, place: int) -> None:
    """Any thread may, in any order. Looking first keeps the cache line shared."""
    if item(flags, place) == 0:
        flags[place] = 1
