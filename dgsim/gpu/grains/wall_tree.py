"""Listing the faces and segments near each grain, through a binary tree of boxes.

Node 1 is the root, and node k has the children 2 k and 2 k + 1. A segment is a face with no area.
"""

import warp as wp

from dgsim.gpu.closest import direction_and_length, point_face_weights, weighted
from dgsim.gpu.grains.swarm import SKIN, Swarm, grain_count, horizon, is_born_in_time, stride_of
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, most, number, row, set_row, with_w, xyz
from dgsim.gpu.launch.counted import each_counted
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_item

LEAF = wp.constant(2)  # elements
GROUP = wp.constant(16)  # grains that lie together on the device, in no order
MOST_NEAR = wp.constant(16)
Stack = wp.types.vector(32, int)
_FAR = wp.constant(1e15)


@wp.struct
class Walls:
    swarm: Swarm
    ids: Ints  # [elements, 3]
    count: int  # of elements
    leaves: int  # a power of two, and the number of the first
    low: Rows  # of each node's box, which holds its elements until the next search
    high: Rows
    roots: Ints  # for each group, the node that holds all that it may meet, or 0
    lengths: Ints  # of each grain's list
    near: Ints  # [grains, MOST_NEAR] elements, the nearest first
    rooms: Floats  # for each of those, the least room that there can be until the next search


@wp.func
def walled_count(p: Walls) -> int:
    return grain_count(p.swarm)


@wp.func
def corners_of(p: Walls, element: int) -> wp.vec3i:
    return wp.vec3i(item(p.ids, 3 * element), item(p.ids, 3 * element + 1), item(p.ids, 3 * element + 2))


@wp.func
def with_corners(own: wp.vec4, rows: Rows, ids: wp.vec3i) -> wp.mat44:
    return wp.matrix_from_rows(own, row(rows, ids[0]), row(rows, ids[1]), row(rows, ids[2]))


@wp.func
def motion_against(p: Swarm, s: wp.vec3, ids: wp.vec3i, weights: wp.vec4) -> wp.vec3:
    """Of a grain that moves by `s` in a step, against a place on an element."""
    stride = stride_of(p)
    return weighted(with_corners(with_w(s * (1.0 / stride), 0.0), p.points.s, ids), weights) * stride


@wp.func
def value_at(rows: Rows, ids: wp.vec3i, weights: wp.vec4) -> wp.vec4:
    """`weights` are those of `point_face_weights`."""
    return -(row(rows, ids[0]) * weights[1] + row(rows, ids[1]) * weights[2] + row(rows, ids[2]) * weights[3])


@wp.func
def fit_wall_leaf(p: Walls, worker: int, leaf: int) -> None:
    points, ahead = p.swarm.points, horizon(p.swarm, 1) * stride_of(p.swarm)
    low, high = wp.vec3(_FAR), wp.vec3(-_FAR)
    for corner in range(3 * leaf * LEAF, 3 * wp.min(leaf * LEAF + LEAF, p.count)):
        i = item(p.ids, corner)
        start, thickness = xyz(row(points.x, i)), wp.vec3(row(points.traits, i)[0])
        end = start + xyz(row(points.s, i)) * ahead
        low, high = wp.min(low, wp.min(start, end) - thickness), wp.max(high, wp.max(start, end) + thickness)
    set_row(p.low, p.leaves + leaf, with_w(low, 0.0))
    set_row(p.high, p.leaves + leaf, with_w(high, 0.0))


@wp.func
def fit_wall_node(p: Walls, worker: int, node: int) -> None:
    set_row(p.low, node, wp.min(row(p.low, 2 * node), row(p.low, 2 * node + 1)))
    set_row(p.high, node, wp.max(row(p.high, 2 * node), row(p.high, 2 * node + 1)))


@wp.func
def overlaps(p: Walls, node: int, low: wp.vec3, high: wp.vec3) -> int:
    a, b = xyz(row(p.low, node)) - high, low - xyz(row(p.high, node))
    return int(most(most(most(a[0], a[1]), most(a[2], b[0])), most(b[1], b[2])) <= 0.0)


@wp.func
def list_if_near(p: Walls, i: int, element: int, count: int) -> int:
    """Returns the list's new length."""
    swarm, points, ids = p.swarm, p.swarm.points, corners_of(p, element)
    x = with_corners(row(swarm.x, i), points.x, ids)
    weights, _ = point_face_weights(x)
    away, distance = direction_and_length(weighted(x, weights))
    traits = value_at(points.traits, ids, weights)
    # Distance is convex along a straight path, so it stays above this tangent.
    closing = wp.dot(away, motion_against(swarm, xyz(row(swarm.s, i)), ids, weights))
    room = distance + wp.min(closing, 0.0) * horizon(swarm, 1) - traits[0] - x[0, 3]
    rule = (
        int(row(swarm.traits, i)[2]) * swarm.stride + swarm.bodies_from + int(row(points.traits, ids[0])[2])
    )
    if room > SKIN * x[0, 3] or item(swarm.meets, rule) == 0:
        return count
    if value_at(points.grip, ids, weights)[3] <= 0.0:  # collideStrength
        return count
    first, slot = i * MOST_NEAR, i * MOST_NEAR + count
    while slot > first and number(p.rooms, slot - 1) > room:
        if slot < first + MOST_NEAR:
            set_item(p.near, slot, item(p.near, slot - 1))
            p.rooms[slot] = number(p.rooms, slot - 1)
        slot -= 1
    if slot < first + MOST_NEAR:
        set_item(p.near, slot, element)
        p.rooms[slot] = room
    return wp.min(count + 1, MOST_NEAR)


@wp.func
def swept_box(p: Swarm, i: int) -> tuple[wp.vec3, wp.vec3]:
    x = row(p.x, i)
    end, reach = xyz(x) + xyz(row(p.s, i)) * horizon(p, 1), wp.vec3((1.0 + SKIN) * x[3])
    return wp.min(xyz(x), end) - reach, wp.max(xyz(x), end) + reach


@wp.func
def group_count(p: Walls) -> int:
    return (grain_count(p.swarm) + GROUP - 1) // GROUP


@wp.func
def outermost_leaf(p: Walls, low: wp.vec3, high: wp.vec3, side: int) -> int:
    """The first or the last that overlaps this box, or 0."""
    stack, size = Stack(), int(overlaps(p, 1, low, high))
    stack[0] = 1
    while size > 0:
        size -= 1
        node = stack[size]
        if node >= p.leaves:
            return node
        for turn in range(2):
            child = 2 * node + (turn ^ side)
            stack[size] = child
            size += overlaps(p, child, low, high)
    return 0


@wp.func
def find_root(p: Walls, worker: int, group: int) -> None:
    """Most of a pile is far from any wall, which one walk can tell for a whole group."""
    low, high = wp.vec3(_FAR), wp.vec3(-_FAR)
    for i in range(group * GROUP, wp.min(group * GROUP + GROUP, grain_count(p.swarm))):
        own_low, own_high = swept_box(p.swarm, i)
        low, high = wp.min(low, own_low), wp.max(high, own_high)
    root = int(outermost_leaf(p, low, high, 0))
    if root > 0:
        other = int(outermost_leaf(p, low, high, 1))
        while root != other:
            root, other = root // 2, other // 2
    set_item(p.roots, group, root)


@wp.func
def find_walls(p: Walls, worker: int, i: int) -> None:
    root = item(p.roots, i // GROUP)
    set_item(p.lengths, i, 0)
    if root == 0 or not is_born_in_time(p.swarm, i, 1):
        return
    low, high = swept_box(p.swarm, i)
    stack, count, size = Stack(), int(0), int(overlaps(p, root, low, high))
    stack[0] = root
    while size > 0:
        size -= 1
        node = stack[size]
        if node >= p.leaves:
            first = (node - p.leaves) * LEAF
            for element in range(first, wp.min(first + LEAF, p.count)):
                count = list_if_near(p, i, element, count)
        else:
            for child in range(2):
                stack[size] = 2 * node + child
                size += overlaps(p, 2 * node + child, low, high)
    set_item(p.lengths, i, count)


FIT_WALL_LEAVES = each(fit_wall_leaf)
FIT_WALL_NODES = each(fit_wall_node)
FIND_WALLS = each_counted(find_walls, walled_count)
FIND_ROOTS = each_counted(find_root, group_count)
