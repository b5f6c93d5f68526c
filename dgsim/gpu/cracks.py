"""Running cracks along a cloth's edges, across the pull. One cut follows from another, so it is serial."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints

UNCUT, CUT, UNCUTTABLE = wp.constant(0), wp.constant(1), wp.constant(2)
_SHARPEST = wp.constant(-0.25)  # the cosine of a crack's turn; further, and it would cut out scraps
# The cosine of a crack's whole turn in a frame. It steers by the tension from before it ran, and following
# that round a blunt load, it would punch out a plug.
_STEADINESS = wp.constant(0.6)
_LEAST_ACROSS = wp.constant(0.3)  # of the pull, on an edge where a crack begins
_MOMENTUM = wp.constant(1.5)  # of its heading, against its last edge
# How many times stronger the cloth beside a painted line is: where a crack begins to turn with it freely, and
# where it is drawn to it most.
_GUIDING, _MOST_CONTRAST = wp.constant(1.5), wp.constant(4.0)
_SHATTERING = wp.constant(2.0)  # the load at which a crack begins though another is running


@wp.struct
class Web:
    """The points and edges of the whole cloth."""

    places: wp.array[wp.vec3]  # at the start
    thresholds: Floats
    edges: wp.array[wp.vec2i]
    first_end: Ints  # of each point, among
    ends: Ints  # 2 * edge + which end
    fates: Ints  # of the edges
    points: Ints  # at each end, among the torn cloth's, which have
    loads: Floats  # over the strength there
    tensors: wp.array[wp.mat33]
    is_open: Ints  # 1 on a border or a cut
    turns: Ints  # how many cuts had been made in this frame when the point was split
    pieces: Ints  # the shell that a point is in
    is_running: Ints  # for each shell, whether a crack has run in this frame
    meetings: Ints  # [1] how often a crack has run into a border or a cut
    tips: Ints  # a ring of those that may run on, with
    headings: wp.array[wp.vec3]
    courses: wp.array[wp.vec3]  # their first headings in this frame


@wp.func
def direction_of(web: Web, end: int) -> wp.vec3:
    edge = web.edges[end // 2]
    return wp.normalize(web.places[edge[1 - end % 2]] - web.places[edge[end % 2]])


@wp.func
def load_at(web: Web, end: int) -> float:
    return web.loads[web.points[end]]


@wp.func
def share_across(web: Web, end: int) -> float:
    """Of the greatest tension about an edge, what pulls its sides apart."""
    tensor, along = web.tensors[web.points[end]] + web.tensors[web.points[end ^ 1]], direction_of(web, end)
    trace = wp.trace(tensor)
    greatest = 0.5 * (trace + wp.sqrt(wp.max(2.0 * wp.ddot(tensor, tensor) - trace * trace, 0.0)))
    return wp.clamp((trace - wp.dot(along, tensor * along)) / wp.max(greatest, 1e-20), 0.0, 1.0)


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
        if web.fates[end // 2] == UNCUT and load_at(web, end) >= resistance:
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
    web.fates[end // 2] = CUT
    splits = int(0)
    for k in range(2):
        point = web.edges[end // 2][(end + k) % 2]
        if web.is_open[point] == 1:
            web.turns[point] = turn + splits
            splits += 1
        web.is_open[point] = 1
        web.is_running[web.pieces[point]] = 1
    web.meetings[0] = web.meetings[0] + splits // 2
    return splits


@wp.func
def is_relieved(web: Web, point: int, cuts: Ints, count: int, relief: float) -> bool:
    nearest = float(1e30)
    for k in range(count):
        nearest = wp.min(nearest, wp.length(web.places[cuts[k]] - web.places[point]))
    return nearest < relief


@wp.func
def weakest_end(web: Web, point: int) -> int:
    best, highest = int(-1), float(0.0)
    for k in range(web.first_end[point], web.first_end[point + 1]):
        end = web.ends[k]
        if web.fates[end // 2] == UNCUT and load_at(web, end) >= 1.0:
            across = share_across(web, end)
            if across > _LEAST_ACROSS and across * load_at(web, end ^ 1) > highest:
                best, highest = end, across * load_at(web, end ^ 1)
    return best


@wp.kernel(enable_backward=False)
def run_cracks(
    web: Web,
    tips: int,  # how many the ring holds
    overloaded: Ints,  # points, the worst first
    overloads: Floats,
    resistance: float,  # the load at which a crack runs on
    relief: float,  # the distance from a running crack within which no other begins
    most: int,  # points to split
    cuts: Ints,  # room for a point of each edge that is cut
) -> None:
    """Cracks that exist take turns to run. Only when they have all stopped does a new one begin."""
    size, head, tail, splits, count, tried = web.tips.shape[0], int(0), int(tips), int(0), int(0), int(0)
    while splits < most and count < cuts.shape[0] and (head < tail or tried < overloaded.shape[0]):
        end, point, heading, course = int(-1), int(0), wp.vec3(), wp.vec3()
        if head < tail:
            point = web.tips[head % size]
            heading = web.headings[head % size]
            course = web.courses[head % size]
            end = way_on(web, point, heading, course, resistance)
            head += 1
        else:
            point = overloaded[tried]
            may_begin = web.is_running[web.pieces[point]] == 0 or overloads[tried] >= _SHATTERING
            if may_begin and not is_relieved(web, point, cuts, count, relief):
                end = weakest_end(web, point)
            tried += 1
            if end >= 0:
                course = direction_of(web, end)
                if web.is_open[point] == 0:
                    add_tip(web, tail, point, -course, -course)
                    tail += 1
        if end >= 0:
            reached = web.edges[end // 2][1 - end % 2]
            if web.is_open[reached] == 0:
                heading = steered(web, heading, end)
                if contrast(web, point, end) > _GUIDING:
                    course = heading
                add_tip(web, tail, reached, heading, course)
                tail += 1
            splits += cut(web, end, splits + 1)
            cuts[count] = point
            count += 1
