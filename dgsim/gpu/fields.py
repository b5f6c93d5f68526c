"""Force fields around a body's faces or points, found through a binary tree of boxes.

Node 1 is the root, and node k has the children 2 k and 2 k + 1. Each point walks the tree by itself and in a
fixed order, so its sum does not depend on the threads.
"""

import warp as wp

from dgsim.gpu.closest import direction_and_length, point_face_weights, weighted
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, rows_at, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.motion import input_offset
from dgsim.gpu.points import DONE, FALL, SUBSTEPS, Points

LEAF = wp.constant(4)  # elements
ALONG_NORMAL, FRONT, BOTH = (wp.constant(k) for k in range(3))
# Places in `Pushes.control`.
DUE = wp.constant(0)  # 1 if this substep looks the fields up afresh
PERIOD = wp.constant(1)  # substeps from one look to the next

Stack = wp.types.vector(32, int)
Gaps = wp.types.vector(32, float)
_FAR = wp.constant(1e15)
# A node that looks smaller than this, across its diagonal, pushes as one point (Barnes and Hut 1986).
_OPENING = wp.constant(0.6)
_SMALL_IN_REACH = wp.constant(0.4)  # and only if it is this small against the reach, where the field ends


@wp.struct
class Pushes:
    points: Points
    places: Rows  # where each point is halfway to the next look
    pushes: Rows  # in m/s^2, for each point of cloth
    weights: Floats  # how much each of those feels
    control: Ints
    cloth_count: int


@wp.struct
class Source:
    """One body's field."""

    shared: Pushes
    ids: Ints  # [elements, 3]; a point is given three times
    count: int  # of elements
    leaves: int  # a power of two, and the number of the first
    first: int  # the body's points
    last: int
    values: Rows  # for each of those: its strength or share, and its reach
    low: Rows  # of each node's box, and the longest reach in it
    high: Rows  # and the mean reach
    centre: Rows  # and the sum of the shares
    # Of faces, also the disc around each node. From afar, a box would hardly tell slanted neighbours apart.
    hub: Rows  # its middle and its radius
    axis: Rows  # its normal and half its thickness
    falloff: Floats
    terms: Rows  # one row: the strength on others, the strength on itself, and the sides
    nearest: Ints  # for each point of cloth, the face that was nearest at the last look; or -1


@wp.func
def plan_look(p: Pushes) -> None:
    p.control[DUE] = int(p.points.clock[DONE] % p.control[PERIOD] == 0)


@wp.func
def place_point(p: Pushes, worker: int, i: int) -> None:
    """Looking halfway ahead makes this a leapfrog step. A force that lagged would add energy."""
    points = p.points
    done = item(points.clock, DONE)
    ahead = wp.min(item(p.control, PERIOD), item(points.clock, SUBSTEPS) - done) - 1
    if i < p.cloth_count:
        place = xyz(row(points.x, i)) + xyz(row(points.s, i)) * (0.5 * float(ahead))
        set_row(p.pushes, i, wp.vec4())
    else:  # colliders are not advanced unless there is contact
        place = xyz(row(points.base, i))
        place += 0.5 * (input_offset(points, i, done) + input_offset(points, i, done + ahead))
    set_row(p.places, i, with_w(place, 0.0))


@wp.func
def pair_with(p: Source, i: int, face: int) -> wp.vec4i:
    return wp.vec4i(i, item(p.ids, 3 * face), item(p.ids, 3 * face + 1), item(p.ids, 3 * face + 2))


@wp.func
def middle_of(p: Source, node: int) -> wp.vec3:
    return 0.5 * xyz(row(p.low, node) + row(p.high, node))


@wp.func
def fit_field_leaf(p: Source, worker: int, leaf: int) -> None:
    low, high, centre = wp.vec3(_FAR), wp.vec3(-_FAR), wp.vec3()
    longest, reach, share = float(0.0), float(0.0), float(0.0)
    for element in range(leaf * LEAF, wp.min(leaf * LEAF + LEAF, p.count)):
        for corner in range(3):
            place = xyz(row(p.shared.places, item(p.ids, 3 * element + corner)))
            low, high = wp.min(low, place), wp.max(high, place)
        i = item(p.ids, 3 * element)
        values = row(p.values, i - p.first)
        weight = wp.abs(values[0])
        centre += xyz(row(p.shared.places, i)) * weight
        longest, reach, share = most(longest, values[1]), reach + weight * values[1], share + weight
    set_row(p.low, p.leaves + leaf, with_w(low, longest))
    set_row(p.high, p.leaves + leaf, with_w(high, reach / most(share, 1e-30)))
    set_row(p.centre, p.leaves + leaf, with_w(centre / most(share, 1e-30), share))


@wp.func
def fit_field_node(p: Source, worker: int, node: int) -> None:
    a, b = 2 * node, 2 * node + 1
    low_a, low_b, high_a, high_b = row(p.low, a), row(p.low, b), row(p.high, a), row(p.high, b)
    centre_a, centre_b = row(p.centre, a), row(p.centre, b)
    share = centre_a[3] + centre_b[3]
    t = centre_b[3] / most(share, 1e-30)
    set_row(p.low, node, with_w(wp.min(xyz(low_a), xyz(low_b)), most(low_a[3], low_b[3])))
    set_row(p.high, node, with_w(wp.max(xyz(high_a), xyz(high_b)), wp.lerp(high_a[3], high_b[3], t)))
    set_row(p.centre, node, with_w(wp.lerp(xyz(centre_a), xyz(centre_b), t), share))


@wp.func
def set_disc(p: Source, node: int, normal: wp.vec3, bottom: float, top: float) -> None:
    """`bottom` and `top` are measured along `normal` from the middle of the node's box."""
    radius = 0.5 * wp.length(xyz(row(p.high, node) - row(p.low, node)))
    set_row(p.hub, node, with_w(middle_of(p, node) + normal * (0.5 * (bottom + top)), radius))
    set_row(p.axis, node, with_w(normal, 0.5 * (top - bottom)))


@wp.func
def fit_disc_leaf(p: Source, worker: int, leaf: int) -> None:
    fit_field_leaf(p, worker, leaf)
    first, last, normal = leaf * LEAF, wp.min(leaf * LEAF + LEAF, p.count), wp.vec3()
    for face in range(first, last):
        x = rows_at(p.shared.places, pair_with(p, 0, face))
        normal += wp.cross(xyz(x[2] - x[1]), xyz(x[3] - x[1]))
    normal = wp.normalize(normal)
    middle, bottom, top = middle_of(p, p.leaves + leaf), float(_FAR), float(-_FAR)
    for corner in range(3 * first, 3 * last):
        height = wp.dot(xyz(row(p.shared.places, item(p.ids, corner))) - middle, normal)
        bottom, top = least(bottom, height), most(top, height)
    set_disc(p, p.leaves + leaf, normal, bottom, top)


@wp.func
def fit_disc_node(p: Source, worker: int, node: int) -> None:
    fit_field_node(p, worker, node)
    normal = wp.normalize(xyz(row(p.axis, 2 * node) + row(p.axis, 2 * node + 1)))
    middle, bottom, top = middle_of(p, node), float(_FAR), float(-_FAR)
    for child in range(2 * node, 2 * node + 2):
        hub, axis = row(p.hub, child), row(p.axis, child)
        if axis[3] >= 0.0:  # or it is empty
            tilt = wp.where(wp.length_sq(xyz(axis)) > 0.0, wp.length(wp.cross(xyz(axis), normal)), 1.0)
            height, spread = wp.dot(xyz(hub) - middle, normal), axis[3] + hub[3] * tilt
            bottom, top = least(bottom, height - spread), most(top, height + spread)
    set_disc(p, node, normal, bottom, top)


@wp.func
def squared_gap(p: Source, node: int, place: wp.vec3) -> float:
    low, high = xyz(row(p.low, node)) - place, place - xyz(row(p.high, node))
    x, y, z = (
        most(most(low[0], high[0]), 0.0),
        most(most(low[1], high[1]), 0.0),
        most(most(low[2], high[2]), 0.0),
    )
    return x * x + y * y + z * z


@wp.func
def squared_gap_to_faces(p: Source, node: int, place: wp.vec3) -> float:
    hub, axis = row(p.hub, node), row(p.axis, node)
    way = place - xyz(hub)
    height = wp.dot(way, xyz(axis))
    above = most(wp.abs(height) - axis[3], 0.0)
    beside = most(wp.length(way - xyz(axis) * height) - hub[3], 0.0)
    return most(above * above + beside * beside, squared_gap(p, node, place))


@wp.func
def falloff_at(p: Source, distance: float, reach: float) -> float:
    if not distance < reach:
        return 0.0
    last = p.falloff.shape[0] - 1
    along = distance / reach * float(last)
    k = wp.min(int(along), last - 1)
    return wp.lerp(p.falloff[k], p.falloff[k + 1], along - float(k))


@wp.func
def remoteness(p: Source, i: int, face: int, best: float) -> float:
    """The distance, and a little more for a face that looks askew at the point, since the squarest face at
    an edge or a corner tells the side. It is `best` for a face that cannot be nearer than that."""
    x = rows_at(p.shared.places, pair_with(p, i, face))
    normal = wp.cross(xyz(x[2] - x[1]), xyz(x[3] - x[1]))
    volume, area = wp.dot(normal, xyz(x[0] - x[1])), wp.length_sq(normal)
    if volume * volume >= area * best * best:
        return best
    weights, _ = point_face_weights(x)
    return 1.001 * wp.length(weighted(x, weights)) - 0.001 * wp.abs(volume) / wp.sqrt(area)


@wp.func
def nearest_face(p: Source, i: int) -> int:
    place, best, found = xyz(row(p.shared.places, i)), 1.001 * row(p.low, 1)[3], item(p.nearest, i)
    if found >= 0:
        distance = remoteness(p, i, found, best)
        found, best = wp.where(distance < best, found, -1), least(distance, best)
    stack, gaps, size = Stack(), Gaps(), int(1)
    stack[0] = 1
    gaps[0] = squared_gap(p, 1, place)
    while size > 0:
        size -= 1
        node = stack[size]
        if gaps[size] < best * best:
            if node >= p.leaves:
                first = (node - p.leaves) * LEAF
                for face in range(first, wp.min(first + LEAF, p.count)):
                    distance = remoteness(p, i, face, best)
                    found, best = wp.where(distance < best, face, found), least(distance, best)
            else:
                a, b = squared_gap_to_faces(p, 2 * node, place), squared_gap_to_faces(p, 2 * node + 1, place)
                nearer = int(b < a)
                gaps[size] = most(a, b)
                gaps[size + 1] = least(a, b)
                stack[size] = 2 * node + 1 - nearer
                stack[size + 1] = 2 * node + nearer
                size += 2
    return found


@wp.func
def feel_surface(p: Source, worker: int, i: int) -> None:
    if (i >= p.first and i < p.last) or p.shared.weights[i] == 0.0:
        return
    face = nearest_face(p, i)
    p.nearest[i] = face
    if face < 0:
        return
    ids = pair_with(p, i, face)
    x = rows_at(p.shared.places, ids)
    weights, _ = point_face_weights(x)
    away, distance = direction_and_length(weighted(x, weights))
    normal = wp.normalize(wp.cross(xyz(x[2] - x[1]), xyz(x[3] - x[1])))
    values = wp.vec4()
    for corner in range(1, 4):
        values -= row(p.values, ids[corner] - p.first) * weights[corner]
    sides = int(row(p.terms, 0)[2])
    # On the surface itself, rounding alone would decide the side.
    if sides == ALONG_NORMAL or distance < 1e-6:
        away = normal
    if sides != FRONT or wp.dot(away, normal) > -1e-3:
        push = away * (values[0] * falloff_at(p, distance, values[1]))
        set_row(p.shared.pushes, i, row(p.shared.pushes, i) + with_w(push, 0.0))


@wp.func
def push_from(p: Source, way: wp.vec3, share: float, reach: float) -> wp.vec3:
    distance = wp.length(way)
    return way * (share * falloff_at(p, distance, reach) / most(distance, 1e-6))


@wp.func
def feel_points(p: Source, worker: int, i: int) -> None:
    strength = row(p.terms, 0)[int(i >= p.first and i < p.last)]
    if strength * p.shared.weights[i] == 0.0:
        return
    place, push = xyz(row(p.shared.places, i)), wp.vec3()
    stack, size = Stack(), int(1)
    stack[0] = 1
    while size > 0:
        size -= 1
        node = stack[size]
        low, high, centre = row(p.low, node), row(p.high, node), row(p.centre, node)
        if squared_gap(p, node, place) < low[3] * low[3]:
            way, across = place - xyz(centre), wp.length_sq(xyz(high - low))
            widest = _SMALL_IN_REACH * high[3]
            small = least(_OPENING * _OPENING * wp.length_sq(way), widest * widest)
            if across < small:
                push += push_from(p, way, centre[3], high[3])
            elif node >= p.leaves:
                first = (node - p.leaves) * LEAF
                for element in range(first, wp.min(first + LEAF, p.count)):
                    j = item(p.ids, 3 * element)
                    values = row(p.values, j - p.first)
                    push += push_from(p, place - xyz(row(p.shared.places, j)), values[0], values[1])
            else:
                stack[size] = 2 * node
                stack[size + 1] = 2 * node + 1
                size += 2
    set_row(p.shared.pushes, i, row(p.shared.pushes, i) + with_w(push * strength, 0.0))


@wp.func
def accelerate(p: Pushes, worker: int, i: int) -> None:
    points = p.points
    if row(points.x, i)[3] > 0.0:
        dt = row(points.world, FALL)[3]
        scale = p.weights[i] * (1.0 - points.ballast[i]) * dt * dt
        set_row(points.s, i, row(points.s, i) + row(p.pushes, i) * scale)


PLAN_LOOK = once(plan_look)
PLACE_POINTS = each(place_point)
# Each fits the leaves, then a level of nodes, and then has the cloth feel the field.
OF_SURFACE = each(fit_disc_leaf), each(fit_disc_node), each(feel_surface)
OF_POINTS = each(fit_field_leaf), each(fit_field_node), each(feel_points)
ACCELERATE = each(accelerate)
