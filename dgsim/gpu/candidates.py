"""Opening an interval: listing the pairs that come close if every point keeps its velocity."""

import warp as wp

from dgsim.gpu.closest import (
    direction_and_length,
    nearest_on_lines,
    pair_means,
    pair_normal,
    pair_sum,
    pair_weights,
    separation,
    weighted,
)
from dgsim.gpu.contact import (
    CLOSER,
    EDGE_SHARE,
    FRONT_ONLY,
    IN_FRONT,
    OUTWARD,
    RISING,
    ROUND_BODY,
    SAFE,
    SOLIDS,
    SPARED,
    Contact,
    cushion_of,
    is_caught,
    is_pinched,
    meeting,
    ties_between,
)
from dgsim.gpu.launch.arrays import Ints, item, least, most, row
from dgsim.gpu.launch.boxes import append_pairs
from dgsim.gpu.launch.passes import once
from dgsim.gpu.launch.tables import Table, append, clear, ids_at, set_cell
from dgsim.gpu.launch.vector import sieve, tabulation
from dgsim.gpu.law import TERM_COLUMNS, Terms, frequency_of
from dgsim.gpu.pinned_gaps import share_left_by_pins
from dgsim.gpu.tree import Query, Trees, search, search_blocks

_REST_SHARE = wp.constant(0.7)  # of their rest distance, the most gap that parts of one cloth keep
_SEAM_SHARE = wp.constant(0.4)  # of their gap, what elements at a seam keep
_UNUSED = wp.constant(0.6)  # of a cushion: reach that a collider, which keeps to its path, does not need
_END_ROOM = wp.constant(0.1)  # how far beyond their ends edges may cross, and still be expected to touch


@wp.struct
class Gathering:
    trees: Trees
    query: Query
    kept: Table
    edges: int  # 1 if the queries are edges
    # For points against points: the higher points that share a face with each, and where those begin.
    neighbours: Ints
    first_neighbour: Ints


# A pair's side and gap; 1 within one body; its difference of layers; and 1 between soft bodies.
Known = wp.types.vector(5, float)


@wp.func
def list_pairs(p: Gathering, worker: int, slot: int, block: int, lanes: int) -> None:
    append_pairs(p.kept, worker, p.trees.table, slot, 1 + p.edges, block, lanes)


@wp.func
def list_strangers(p: Gathering, worker: int, slot: int, other: int) -> None:
    """The corners of a face are always near, and the cloth itself keeps them apart."""
    a, b = ids_at(p.trees.table, slot)[0], ids_at(p.trees.table, other)[0]
    for k in range(item(p.first_neighbour, a), item(p.first_neighbour, a + 1)):
        if item(p.neighbours, k) == b:
            return
    append(p.kept, worker, wp.vec4i(a, b, b, b))


@wp.func
def nearness(start: wp.mat44, end: wp.mat44, edges: bool) -> float:
    """Positive unless one plane keeps the two apart by their reach all the way."""
    direction, _ = direction_and_length(weighted(start, pair_weights(start, edges)))
    return pair_sum(start, 3, edges) - least(
        separation(start, direction, edges), separation(end, direction, edges)
    )


@wp.func
def near_face(start: wp.mat44, end: wp.mat44, unused: wp.vec2) -> wp.vec3:
    _, height = pair_normal(start, False)
    return wp.vec3(nearness(start, end, False), 1.0, wp.where(height < 0.0, -1.0, 1.0))


@wp.func
def near_edge(start: wp.mat44, end: wp.mat44, unused: wp.vec2) -> wp.vec3:
    """Edges that come closest at an end are left to the point there and the faces that it meets."""
    first, last = nearest_on_lines(start), nearest_on_lines(end)
    past_start = least(most(first[0], last[0]), most(first[1], last[1]))
    before_end = 1.0 - most(least(first[0], last[0]), least(first[1], last[1]))
    return wp.vec3(nearness(start, end, True), least(past_start, before_end) + _END_ROOM, 0.0)


@wp.func
def is_free(p: Contact, a: int, b: int) -> bool:
    return row(p.x, a)[3] + row(p.x, b)[3] > 0.0


@wp.func
def keep_near(p: Contact, worker: int, ids: wp.vec4i, found: wp.vec3) -> None:
    edges, rule = found[2] == 0.0, item(p.rules, meeting(p, ids[0], ids[3]))
    # Sweeping a strand's edges sweeps their ends too.
    is_on_strand = rule & ROUND_BODY != 0 and ids[2] == ids[3]
    if rule & SAFE != 0 and not is_on_strand:
        append(p.noted, worker, ids)
    first, second = row(p.traits, ids[0]), row(p.traits, ids[3])
    # The search reaches as far as self-contact needs, which may be further than other bodies do.
    surplus = most(first[1] - first[0], 0.0) + most(second[1] - second[0], 0.0)
    if rule & ROUND_BODY != 0:
        surplus += _UNUSED * most(cushion_of(p, ids[0]), cushion_of(p, ids[3]))
    if found[1] <= 0.0 or (first[2] != second[2] and found[0] < surplus):
        return
    tied = ties_between(p, ids, edges)
    if tied == SPARED:
        return
    side = wp.where(rule & FRONT_ONLY != 0, IN_FRONT, found[2])
    if is_caught(p, ids, edges, True):
        # Where it is known which side is out, what has come out must not sink back in.
        if (
            edges
            or rule & OUTWARD == 0
            or item(p.tangled, ids[0]) & RISING != 0
            or is_pinched(p, ids[0])
            or row(p.regions, ids[0])[3] > 0.0
        ):
            return
        side = IN_FRONT * row(p.regions, ids[1])[2]
    share = least(wp.where(tied == CLOSER, _SEAM_SHARE, 1.0), share_left_by_pins(p, ids, edges, rule))
    if rule & ROUND_BODY != 0:
        share = -share
        if edges and is_free(p, ids[0], ids[1]) and is_free(p, ids[2], ids[3]):
            share /= EDGE_SHARE  # a strand rests on its edges, so they keep the whole gap
    # With a first side of no length the face has exactly no area, however its normal is rounded.
    slot = append(p.kept, worker, wp.vec4i(ids[0], ids[1], wp.where(is_on_strand, ids[1], ids[2]), ids[3]))
    set_cell(p.kept, slot, 0, side)
    set_cell(p.kept, slot, 1, share)
    set_cell(p.kept, slot, 2, float(rule & SOLIDS != 0))


@wp.func
def gap_of(rest: wp.mat44, traits: wp.mat44, data: wp.vec3, parted: float, edges: bool) -> Known:
    """What began closer than its thickness stays so within one cloth, and between two bodies parts slowly.

    `data` is the side, the share of the gap that is wanted, and 1 between soft bodies. The share is negative
    for strands, whose parts part as two bodies do.
    """
    at_rest, is_self = wp.length(weighted(rest, pair_weights(rest, edges))), traits[0, 2] == traits[3, 2]
    within = least(
        pair_sum(traits, 1, edges), wp.where(data[1] < 0.0, at_rest + parted, _REST_SHARE * at_rest)
    )
    between = least(pair_sum(traits, 0, edges), at_rest + parted)
    return Known(
        data[0],
        wp.abs(data[1]) * wp.where(is_self, within, between),
        wp.where(is_self, 1.0, 0.0),
        rest[3, 3] - rest[0, 3],
        data[2],
    )


@wp.func
def terms_of(grip: wp.mat44, tack: wp.mat44, known: Known, edges: bool) -> Terms:
    is_self, stickiness = known[2] > 0.0, pair_sum(tack, 1, edges)
    strengths = pair_means(grip, 3, edges)
    return Terms(
        known[0],
        known[1],
        0.5 * pair_sum(grip, 0, edges),
        0.5 * pair_sum(grip, 1, edges),
        0.5 * pair_sum(grip, 2, edges),
        pair_sum(tack, 0, edges) + stickiness,
        stickiness,
        frequency_of(wp.where(is_self, tack[0, 3], least(strengths[0], strengths[1])) + 1e-6),
        wp.where(is_self, tack[0, 2], 1.0),
        known[3],
        known[4],
    )


@wp.func
def face_gap(rest: wp.mat44, traits: wp.mat44, data: wp.vec3, parted: float) -> Known:
    return gap_of(rest, traits, data, parted, False)


@wp.func
def edge_gap(rest: wp.mat44, traits: wp.mat44, data: wp.vec3, parted: float) -> Known:
    return gap_of(rest, traits, data, parted, True)


@wp.func
def face_terms(grip: wp.mat44, tack: wp.mat44, data: Known) -> Terms:
    return terms_of(grip, tack, data, False)


@wp.func
def edge_terms(grip: wp.mat44, tack: wp.mat44, data: Known) -> Terms:
    return terms_of(grip, tack, data, True)


@wp.func
def empty_list(p: Contact) -> None:
    clear(p.table)


EMPTY_LIST = once(empty_list)
LIST_PAIRS = search_blocks(list_pairs)
LIST_STRANGERS = search(list_strangers)
KEEP_NEAR = [sieve(near, keep_near, rows=("start", "end")) for near in (near_face, near_edge)]
SET_GAPS = [tabulation(gap, Contact, rows=("rest", "traits"), columns=5) for gap in (face_gap, edge_gap)]
SET_TERMS = [
    tabulation(terms, Contact, rows=("grip", "tack"), columns=TERM_COLUMNS)
    for terms in (face_terms, edge_terms)
]
