"""Links from a point to a place on a triangle, an edge or a point, of cloth or of something that is led."""

import warp as wp

from dgsim.gpu.closest import direction_and_length, point_face_weights
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.points import FALL, SUBSTEPS, Points
from dgsim.gpu.spring import TINY

# Bits of `Links.kinds`. A link with none is absent.
PRESENT, PULLS_ONLY, FRAMED, SLIDES, KEEPS_CLEAR = (wp.constant(1 << k) for k in range(5))
RIGID = wp.constant(1e20)  # N/m
_RISING_SPEED = wp.constant(0.2)  # m/s, of a point that begins within its clearance
_MOST_STRIDES = wp.constant(8)  # from face to face in one substep


@wp.struct
class Links:
    points: Points
    anchors: Rows  # two for each point that is led: where it is when the frame ends, and how far it has come
    first_anchor: int  # the index of the first of those
    faces: wp.array[wp.vec4i]  # over which links slide
    beyond: wp.array[wp.vec4i]  # the face over the side that is opposite each corner, or -1

    kinds: Ints
    ids: wp.array[wp.vec4i]  # the point, then the corners
    face: Ints
    hardest: Floats  # the most that it draws in at once
    weights: Rows  # of the corners; and the length at the frame's end
    offsets: Rows  # what to add to the weights, and the height above there, for a length of 1
    springs: Rows  # stiffness along and sideways, damping along, and the length at the frame's start
    pushes: Rows  # the pull in m/s^2, drag and the drag of sliding in 1/s, and the clearance
    yielding: Rows  # how much the point and the corners give way; then as `dgsim.solver.seams.overlaps`


@wp.func
def place_and_move(p: Links, i: int) -> tuple[wp.vec4, wp.vec3]:
    """Where a point's substep began, with its inverse mass; and its displacement."""
    if i < p.first_anchor:
        return row(p.points.x, i), xyz(row(p.points.s, i))
    at = 2 * (i - p.first_anchor)
    travel = xyz(row(p.anchors, at + 1))
    move = travel / float(item(p.points.clock, SUBSTEPS))
    return with_w(xyz(row(p.anchors, at)) - travel * p.points.remaining[0] - move, 0.0), move


@wp.func
def gather(p: Links, ids: wp.vec4i) -> tuple[wp.mat44, wp.mat44]:
    """The places, from the first one's start and with their inverse masses; and the displacements."""
    x, s = wp.mat44(), wp.mat44()
    origin, _ = place_and_move(p, ids[0])
    for k in range(4):
        place, move = place_and_move(p, ids[k])
        x[k] = with_w(xyz(place - origin) + move, place[3])
        s[k] = with_w(move, 0.0)
    return x, s


@wp.func
def from_foot(rows: wp.mat44, weights: wp.vec3) -> wp.vec3:
    return xyz(
        (rows[0] - rows[1]) * weights[0] + (rows[0] - rows[2]) * weights[1] + (rows[0] - rows[3]) * weights[2]
    )


@wp.func
def foot_on(x: wp.mat44) -> tuple[wp.vec3, bool]:
    weights, is_over = point_face_weights(x)
    return -wp.vec3(weights[1], weights[2], weights[3]), is_over


@wp.func
def slide(p: Links, link: int) -> None:
    """Walk to the nearest face. Around a corner, the way may lead over faces that are no nearer."""
    ids, face, came_from = p.ids[link], item(p.face, link), int(-1)
    nearest = float(1e30)
    for _ in range(_MOST_STRIDES):
        corners = p.faces[face]
        tried = wp.vec4i(ids[0], corners[0], corners[1], corners[2])
        x, _moves = gather(p, tried)
        weights, is_over = foot_on(x)
        distance = wp.length_sq(from_foot(x, weights))
        if distance < 0.9999 * nearest:
            nearest = distance
            p.ids[link] = tried
            p.face[link] = face
        following = int(-1)
        for k in range(3):
            if weights[k] < 1e-6 and p.beyond[face][k] != came_from and p.beyond[face][k] >= 0:
                following = p.beyond[face][k]
        if is_over or following < 0 or distance > 1.001 * nearest + 1e-12:
            return
        came_from = face
        face = following


@wp.func
def moves_for(
    x: wp.mat44, weights: wp.vec3, lever: wp.vec3, normal: wp.vec3, direction: wp.vec3
) -> tuple[wp.mat44, float]:
    """How each point moves for an impulse along `direction`, and how far the link then opens.

    `lever` is how much the face's tilting by each corner moves the link's end that way.
    """
    moves, mobility = wp.mat44(), x[0, 3]
    moves[0] = with_w(direction * x[0, 3], 0.0)
    for k in range(3):
        gradient = normal * lever[k] - direction * weights[k]
        moves[k + 1] = with_w(gradient * x[k + 1, 3], 0.0)
        mobility += x[k + 1, 3] * wp.length_sq(gradient)
    return moves, mobility + TINY


@wp.func
def levers(x: wp.mat44, normal: wp.vec3, doubled_area: float, height: float, direction: wp.vec3) -> wp.vec3:
    across = wp.cross(direction, normal) * (height / doubled_area)
    return wp.vec3(
        wp.dot(across, xyz(x[3] - x[2])), wp.dot(across, xyz(x[1] - x[3])), wp.dot(across, xyz(x[2] - x[1]))
    )


@wp.func
def spring_impulse(
    error: float, change: float, mobility: float, stiffness: float, damping: float, dt: float
) -> float:
    """The impulse of a spring and a damper. A slow one acts from where it began, to keep its energy."""
    k = stiffness * dt * dt
    c = damping * dt - k * most(1.0 - 2.0 * k * mobility, 0.0)
    return -(k * error + c * change) / (1.0 + (k + c) * mobility)


@wp.func
def slowing(rate: float, dt: float) -> float:
    return rate * dt / (1.0 + rate * dt)


@wp.func
def solve_link(p: Links, worker: int, link: int) -> None:
    kind = item(p.kinds, link)
    if kind == 0:
        return
    if kind & SLIDES != 0 and item(p.face, link) >= 0:
        slide(p, link)
    ids, springs, pushes, offset = (
        p.ids[link],
        row(p.springs, link),
        row(p.pushes, link),
        row(p.offsets, link),
    )
    x, s = gather(p, ids)
    for k in range(4):
        x[k, 3] = x[k, 3] * row(p.yielding, link)[wp.min(k, 1)]
    if x[0, 3] + x[1, 3] + x[2, 3] + x[3, 3] == 0.0:
        return
    dt, foot, total = row(p.points.world, FALL)[3], xyz(row(p.weights, link)), wp.mat44()
    length = wp.lerp(row(p.weights, link)[3], springs[3], p.points.remaining[0])
    normal, doubled_area = direction_and_length(wp.cross(xyz(x[2] - x[1]), xyz(x[3] - x[1])))
    side = wp.where(offset[3] < 0.0, -1.0, 1.0)
    if kind & SLIDES != 0:
        foot, _is_over = foot_on(x)
        set_row(p.weights, link, with_w(foot, row(p.weights, link)[3]))

    # The link's end should be `length` from its foot, along `axis`.
    weights, height, opening = foot, 0.0, from_foot(x, foot)
    axis, distance = direction_and_length(opening)
    error = distance - length
    if kind & SLIDES != 0 and wp.dot(opening, normal) * side <= 0.0:
        axis, error = direction_and_length(opening - normal * (side * length))
    if kind & FRAMED != 0:
        weights, height = foot + xyz(offset) * length, offset[3] * length
        axis = wp.normalize(normal * offset[3] - from_foot(x, xyz(offset)))
        miss = from_foot(x, weights) - normal * height
        error = wp.dot(miss, axis)
        aside, stray = direction_and_length(miss - axis * error)
        moves, mobility = moves_for(x, weights, levers(x, normal, doubled_area, height, aside), normal, aside)
        change = wp.dot(from_foot(s, weights), aside)
        total += moves * spring_impulse(stray, change, mobility, springs[1], springs[2], dt)

    moves, mobility = moves_for(x, weights, levers(x, normal, doubled_area, height, axis), normal, axis)
    share = 1.0 / (1.0 + (row(p.yielding, link)[2] * dt + row(p.yielding, link)[3]) * dt)
    pulled = least(pushes[0] * dt * dt, distance)  # the spring and the damper must see this move too
    opened = wp.dot(from_foot(s, weights), axis) - pulled
    impulse = spring_impulse(error - pulled, opened, mobility, springs[0] * share, springs[2] * share, dt)
    if kind & PULLS_ONLY != 0:
        impulse = wp.where(error > 0.0, least(impulse, 0.0), 0.0)
    impulse = most(impulse, -p.hardest[link] / mobility)
    total += moves * (impulse - pulled / mobility)
    if springs[2] > 0.0 and length < 1e-6 and kind & (FRAMED | SLIDES) == 0:
        # With no length it has no direction of its own, and its end would circle its foot for ever.
        circling = from_foot(s, foot)
        around, turn = direction_and_length(circling - axis * wp.dot(circling, axis))
        moves, mobility = moves_for(x, foot, wp.vec3(), normal, around)
        total += moves * spring_impulse(0.0, turn, mobility, 0.0, springs[2] * share, dt)

    if pushes[1] + pushes[2] > 0.0:
        moved = from_foot(s + total, foot)
        sliding = moved - normal * wp.dot(moved, normal)
        way, size = direction_and_length(
            sliding * slowing(pushes[2], dt) * (1.0 - slowing(pushes[1], dt)) + moved * slowing(pushes[1], dt)
        )
        moves, mobility = moves_for(x, foot, wp.vec3(), normal, way)
        total -= moves * (size / mobility)
    depth = pushes[3] - side * wp.dot(from_foot(x + total, foot), normal)
    if kind & KEEPS_CLEAR != 0 and depth > 0.0:
        moves, mobility = moves_for(x, foot, wp.vec3(), normal, normal * side)
        total += moves * (
            least(depth, most(-side * wp.dot(from_foot(s + total, foot), normal), 0.0) + _RISING_SPEED * dt)
            / mobility
        )

    for k in range(4):
        if x[k, 3] > 0.0:  # a corner may come twice, so each is read again
            set_row(p.points.s, ids[k], row(p.points.s, ids[k]) + total[k])


SOLVE_LINKS = each(solve_link)
