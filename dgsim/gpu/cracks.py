"""Running cracks along a cloth's edges, across the pull. One cut follows from another, so it is serial."""

import warp as wp

from dgsim.gpu.launch.arrays import Flags, Floats, Ints, Longs
from dgsim.gpu.tension import greatest_of

_SHARPEST = wp.constant(-0.25)  # the cosine of a crack's turn; further, and it would cut out scraps
# The cosine of a crack's whole turn in a frame. It steers by the tension from before it ran, and following
# that round a blunt load, it would punch out a plug.
_STEADINESS = wp.constant(0.6)
_LEAST_ACROSS = wp.constant(0.3)  # of the pull, on an edge where a crack begins
_MOMENTUM = wp.constant(1.5)  # of its heading, against its last edge
# How many times stronger the cloth beside a painted line is: where a crack begins to turn with it freely, and
# where it is drawn to it most.
_GUIDING, _MOST_CONTRAST = wp.constant(1.5), wp.constant(4.0)
_SHORT_OF_TEARING = wp.constant(0.999)
_SHATTERING = wp.constant(2.0)  # the load at which a crack begins though another is running


@wp.struct
class Web:
    """The points and edges of the whole cloth."""

    places: wp.array[wp.vec3]  # at the start
    edges: wp.array[wp.vec2i]
    can_cut: Flags
    first_end: Ints  # of each point, among
    ends: Ints  # 2 * edge + which end
    corners: Ints  # of a polygon, at each end
    is_on_rim: Flags
    pieces: Ints  # the shell that a point is in
    # In this frame:
    thresholds: Floats
    is_pinned: Flags
    point_at: Ints  # each corner, among the torn cloth's points that are not spare, which have
    origins: Longs
    loads: Floats  # over the strength there, by which a crack begins,
    near_loads: Floats  # and by which it runs
    tensors: wp.array[wp.mat33]
    is_cut: Flags  # of the edges; at first, the open ones
    # What the cracks keep as they run:
    cuts_at: Ints  # each point
    turns: Ints  # how many cuts had been made in this frame when the point was split
    is_running: Ints  # for each shell, whether a crack has run in this frame
    meetings: Ints  # [1] how often a crack has run into a border or a cut
    untried: Floats  # the loads, but 0 where no crack can begin
    tips: Ints  # a ring of those that may run on, with
    headings: wp.array[wp.vec3]
    courses: wp.array[wp.vec3]  # their first headings in this frame
    cuts: Ints  # a point of each edge that is cut in this frame


@wp.func
def point_of(web: Web, end: int) -> int:
    return web.point_at[web.corners[end]]


@wp.func
def is_open(web: Web, point: int) -> bool:
    return web.is_on_rim[point] or web.cuts_at[point] > 0


@wp.func
def may_cut(web: Web, end: int) -> bool:
    edge = web.edges[end // 2]
    is_held = web.is_pinned[edge[0]] and web.is_pinned[edge[1]]
    return web.can_cut[end // 2] and not web.is_cut[end // 2] and not is_held


@wp.func
def direction_of(web: Web, end: int) -> wp.vec3:
    edge = web.edges[end // 2]
    return wp.normalize(web.places[edge[1 - end % 2]] - web.places[edge[end % 2]])


@wp.func
def load_at(web: Web, end: int) -> float:
    return web.near_loads[point_of(web, end)]


@wp.func
def share_across(web: Web, end: int) -> float:
    """Of the greatest tension about an edge, what pulls its sides apart."""
    tensor = web.tensors[point_of(web, end)] + web.tensors[point_of(web, end ^ 1)]
    along = direction_of(web, end)
    across = wp.trace(tensor) - wp.dot(along, tensor * along)
    return wp.clamp(across / wp.max(greatest_of(tensor), 1e-20), 0.0, 1.0)


@wp.func
def far_threshold(web: Web, end: int) -> float:
    return web.thresholds[web.edges[end // 2][1 - end % 2]]


@wp.func
def contrast(web: Web, point: int, end: int) -> float:
    """The threshold of the point's strongest neighbour, over that of the one which `end` leads to."""
    strongest = float(0.0)
    for k in range(web.first_end[point], web.first_end[point + 1]):
        strongest = wp.max(strongest, far_threshold(web, web.ends[k]))
    return wp.min(strongest / far_threshold(web, end), _MOST_CONTRAST)


@wp.func
def steered(web: Web, heading: wp.vec3, end: int) -> wp.vec3:
    return wp.normalize(_MOMENTUM * heading + direction_of(web, end))


@wp.func
def add_tip(web: Web, place: int, point: int, heading: wp.vec3, course: wp.vec3) -> None:
    slot = place % web.tips.shape[0]
    web.tips[slot] = point
    web.headings[slot] = heading
    web.courses[slot] = course


@wp.func
def way_on(web: Web, tip: int, heading: wp.vec3, course: wp.vec3, resistance: float) -> int:
    """The end at `tip` of the edge that is cut next, or -1."""
    best, highest = int(-1), float(0.0)
    for k in range(web.first_end[tip], web.first_end[tip + 1]):
        end = web.ends[k]
        if may_cut(web, end) and load_at(web, end) >= resistance:
            straightness = wp.dot(heading, direction_of(web, end))
            score = (load_at(web, end ^ 1) + 1e-6) * (0.1 + share_across(web, end)) * (1.0 + straightness)
            # On a grid, a slanting line is a staircase, and no pull favours its treads.
            weaker = contrast(web, tip, end)
            score *= wp.pow(weaker, 4.0)
            keeps_course = weaker > _GUIDING or wp.dot(steered(web, heading, end), course) > _STEADINESS
            if straightness > _SHARPEST and keeps_course and score > highest:
                best, highest = end, score
    return best


@wp.func
def cut(web: Web, end: int, turn: int) -> int:
    """Returns how many points that splits."""
    web.is_cut[end // 2] = True
    splits, edge = int(0), web.edges[end // 2]
    web.meetings[0] += int(is_open(web, edge[0]) and is_open(web, edge[1]))
    for k in range(2):
        point = edge[(end + k) % 2]
        if is_open(web, point) and not web.is_pinned[point]:
            web.turns[point] = turn + splits
            splits += 1
        web.cuts_at[point] += 1
        web.is_running[web.pieces[point]] = 1
    return splits


@wp.func
def is_relieved(web: Web, point: int, count: int, relief: float) -> bool:
    nearest = float(1e30)
    for k in range(count):
        nearest = wp.min(nearest, wp.length(web.places[web.cuts[k]] - web.places[point]))
    return nearest < relief


@wp.func
def weakest_end(web: Web, point: int) -> int:
    best, highest = int(-1), float(0.0)
    for k in range(web.first_end[point], web.first_end[point + 1]):
        end = web.ends[k]
        if may_cut(web, end) and web.loads[point_of(web, end)] >= 1.0:
            across = share_across(web, end)
            if across > _LEAST_ACROSS and across * load_at(web, end ^ 1) > highest:
                best, highest = end, across * load_at(web, end ^ 1)
    return best


@wp.func
def start_afresh(web: Web) -> None:
    web.meetings[0] = 0
    for point in range(web.places.shape[0]):
        web.cuts_at[point] = 0
        web.turns[point] = 0
        web.is_running[point] = 0
        if web.is_pinned[point]:
            web.loads[point] = wp.min(web.loads[point], _SHORT_OF_TEARING)
            web.near_loads[point] = wp.min(web.near_loads[point], _SHORT_OF_TEARING)
    for point in range(web.origins.shape[0]):
        web.untried[point] = web.loads[point]
    for edge in range(web.edges.shape[0]):
        if web.is_cut[edge]:
            for k in range(2):
                web.cuts_at[web.edges[edge][k]] += 1


@wp.func
def cut_end(web: Web, point: int, but: int) -> int:
    """The end at `point` of a cut edge other than `but`."""
    found = int(-1)
    for k in range(web.first_end[point], web.first_end[point + 1]):
        if web.is_cut[web.ends[k] // 2] and web.ends[k] // 2 != but:
            found = web.ends[k]
    return found


@wp.func
def way_come(web: Web, tip: int, memory: float) -> tuple[wp.vec3, wp.vec3]:
    """The heading and the course of the crack that ends here, from its last stretch.

    By its last edge alone, a slow crack would be free to turn anew in every frame, and to double back.
    """
    heading, course, weight, gone = wp.vec3(), wp.vec3(), float(1.0), float(0.0)
    end = cut_end(web, tip, -1)
    while end >= 0:
        edge = web.edges[end // 2]
        behind = edge[1 - end % 2]
        heading -= weight * direction_of(web, end)
        weight *= _MOMENTUM / (1.0 + _MOMENTUM)
        course = web.places[tip] - web.places[behind]
        gone += wp.length(web.places[edge[0]] - web.places[edge[1]])
        end = wp.where(web.cuts_at[behind] == 2 and gone < memory, cut_end(web, behind, end // 2), -1)
    return wp.normalize(heading), wp.normalize(course)


@wp.func
def list_tips(web: Web, memory: float) -> int:
    """Those of the cracks so far, the most loaded first. Returns how many."""
    count = int(0)
    for point in range(web.places.shape[0]):
        if web.cuts_at[point] == 1 and not web.is_on_rim[point]:
            place = int(count)
            while place > 0 and web.near_loads[web.tips[wp.max(place - 1, 0)]] < web.near_loads[point]:
                add_tip(web, place, web.tips[place - 1], web.headings[place - 1], web.courses[place - 1])
                place -= 1
            heading, course = way_come(web, point, memory)
            add_tip(web, place, point, heading, course)
            count += 1
    return count


@wp.func
def beginning(web: Web, count: int, relief: float) -> int:
    """The end at which a new crack is cut, at the most loaded point where one can be; or -1."""
    best, highest = int(-1), float(0.0)
    for torn_point in range(web.origins.shape[0]):
        load = web.untried[torn_point]
        if load > highest and load >= 1.0:
            point, end = int(web.origins[torn_point]), int(-1)
            may_begin = web.is_running[web.pieces[point]] == 0 or load >= _SHATTERING
            if may_begin and not is_relieved(web, point, count, relief):
                end = weakest_end(web, point)
            if end >= 0:
                best, highest = end, load
            else:
                web.untried[torn_point] = 0.0
    return best


@wp.kernel(enable_backward=False)
def run_cracks(
    web: Web,
    resistance: float,  # the load at which a crack runs on
    relief: float,  # the distance from a running crack within which no other begins
    memory: float,  # the length of a crack that gives it its course
    most: int,  # points to split
) -> None:
    """Cracks that exist take turns to run. Only when they have all stopped does a new one begin."""
    start_afresh(web)
    size, head, tail, splits, count = web.tips.shape[0], int(0), list_tips(web, memory), int(0), int(0)
    while splits < most and count <= 2 * most:
        end, heading, course = int(-1), wp.vec3(), wp.vec3()
        if head < tail:
            heading = web.headings[head % size]
            course = web.courses[head % size]
            end = way_on(web, web.tips[head % size], heading, course, resistance)
            head += 1
        else:
            end = beginning(web, count, relief)
            if end < 0:
                return
            course = direction_of(web, end)
            if not is_open(web, web.edges[end // 2][end % 2]):
                add_tip(web, tail, web.edges[end // 2][end % 2], -course, -course)
                tail += 1
        if end >= 0:
            point, reached = web.edges[end // 2][end % 2], web.edges[end // 2][1 - end % 2]
            if not is_open(web, reached):
                heading = steered(web, heading, end)
                if contrast(web, point, end) > _GUIDING:
                    course = heading
                add_tip(web, tail, reached, heading, course)
                tail += 1
            splits += cut(web, end, splits + 1)
            web.cuts[count] = point
            count += 1
