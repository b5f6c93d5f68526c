"""Opening an interval: listing the pairs that come close if every point keeps its velocity."""

import warp as wp

from dgsim.gpu.closest import (
    direction_and_length,
    nearest_on_lines,
    pair_normal,
    pair_sum,
    pair_weights,
    separation,
    weighted,
)
from dgsim.gpu.contact import Contact
from dgsim.gpu.launch.arrays import item, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.tables import Table, append, clear, ids_at, set_cell
from dgsim.gpu.launch.vector import sieve, tabulation
from dgsim.gpu.motion import input_offset
from dgsim.gpu.points import DONE, INTERVAL, SUBSTEPS
from dgsim.gpu.tree import Query, Trees, search

CONTACT_COLUMNS = 3  # the side on which the pair lies, its gap, and its friction
_REACH = wp.constant(1.4)  # thicknesses
_REST_SHARE = wp.constant(0.7)  # of their rest distance, the most gap that parts of one cloth keep
_END_ROOM = wp.constant(0.1)  # how far beyond their ends edges may cross, and still be expected to touch


@wp.struct
class Gathering:
    trees: Trees
    query: Query
    kept: Table
    edges: int  # 1 if the queries are edges


@wp.func
def predict_path(p: Contact, worker: int, i: int) -> None:
    x, s, clock = row(p.x, i), xyz(row(p.s, i)), p.points.clock
    steps = wp.min(clock[INTERVAL], clock[SUBSTEPS] - clock[DONE])
    end = xyz(x) + s * float(steps)
    if x[3] == 0.0:
        end = xyz(row(p.points.base, i)) + input_offset(p.points, i, clock[DONE] + steps)
    set_row(p.start, i, with_w(xyz(x), _REACH * row(p.traits, i)[0]))
    set_row(p.end, i, with_w(end, 0.0))


@wp.func
def list_pair(p: Gathering, worker: int, slot: int, other: int) -> None:
    a, b = ids_at(p.trees.table, slot), ids_at(p.trees.table, other)
    if p.edges == 1:
        append(p.kept, worker, wp.vec4i(a[0], a[1], b[0], b[1]))
    else:
        append(p.kept, worker, wp.vec4i(a[0], b[0], b[1], b[2]))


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
def keep_near(p: Contact, worker: int, ids: wp.vec4i, found: wp.vec3) -> None:
    if item(p.tangled, ids[0]) != 0 and item(p.tangled, ids[3]) != 0:
        return
    append(p.suspects, worker, ids)
    if found[1] > 0.0:
        set_cell(p.kept, append(p.kept, worker, ids), 0, found[2])


@wp.func
def terms(rest: wp.mat44, traits: wp.mat44, side: float, edges: bool) -> wp.vec3:
    """What began closer than its thickness stays so within one cloth, and between two bodies parts slowly."""
    at_rest = wp.length(weighted(rest, pair_weights(rest, edges)))
    room = wp.where(traits[0, 2] == traits[3, 2], _REST_SHARE * at_rest, at_rest + rest[0, 3])
    return wp.vec3(side, least(pair_sum(traits, 0, edges), room), 0.5 * pair_sum(traits, 1, edges))


@wp.func
def face_terms(rest: wp.mat44, traits: wp.mat44, data: wp.vec2) -> wp.vec3:
    return terms(rest, traits, data[0], False)


@wp.func
def edge_terms(rest: wp.mat44, traits: wp.mat44, data: wp.vec2) -> wp.vec3:
    return terms(rest, traits, data[0], True)


@wp.func
def empty_lists(p: Contact) -> None:
    clear(p.table)
    clear(p.kept)
    clear(p.suspects)


PREDICT_PATHS = each(predict_path)
EMPTY_LISTS = once(empty_lists)
LIST_PAIRS = search(list_pair)
KEEP_NEAR = [sieve(near, keep_near, rows=("start", "end")) for near in (near_face, near_edge)]
SET_TERMS = [
    tabulation(function, Contact, rows=("rest", "traits"), columns=CONTACT_COLUMNS)
    for function in (face_terms, edge_terms)
]
