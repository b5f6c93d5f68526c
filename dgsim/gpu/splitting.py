"""Parting the faces round a cloth's points along cut edges, on the host.

A corner is a polygon's. A *fan* is the corners at one point that uncut edges join, and its first *leads* it.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Flags, Ints, item
from dgsim.gpu.launch.host import push


@wp.struct
class Polygons:
    """Of the whole cloth."""

    point_at: Ints  # each corner
    vertex_at: Ints  # the input's
    face_at: Ints
    starts: Ints  # [faces + 1] their first corners
    first_corner: Ints  # of each point, among
    corners: Ints
    first_triangle: Ints  # of each face, among
    triangles: wp.array[wp.vec3i]  # the corners of the surface that collides


@wp.struct
class Joins:
    ends: wp.array[wp.vec2i]  # of the polygons' edges
    edges: wp.array[wp.vec2i]  # the two at each corner,
    partners: wp.array[wp.vec2i]  # and the corner at the same point on the first side of each
    twins: Ints  # the first corner at the same point in a face that is the same as its own
    leaders: Ints  # of the corners that were last looked at


@wp.func
def has_parted(joins: Joins, point_at: Ints, corner: int, side: int) -> bool:
    """Whether one of a corner's edges has, at this end."""
    return point_at[joins.partners[corner][side]] != point_at[corner]


@wp.func
def first_copy(p: Polygons, point_at: Ints, point: int) -> int:
    """Of a point of the whole cloth, or itself if it has none."""
    found = int(point)
    for k in range(p.first_corner[point], p.first_corner[point + 1]):
        own = point_at[p.corners[k]]
        if own != point and (found == point or own < found):
            found = own
    return found


@wp.func
def join(joins: Joins, corner: int, other: int) -> int:
    """1 if they had different leaders."""
    own, theirs = item(joins.leaders, corner), item(joins.leaders, other)
    joins.leaders[corner] = wp.min(own, theirs)
    joins.leaders[other] = wp.min(own, theirs)
    return int(own != theirs)


@wp.func
def find_leaders(p: Polygons, joins: Joins, is_cut: Flags, first: int, last: int) -> None:
    for k in range(first, last):
        joins.leaders[p.corners[k]] = p.corners[k]
    changes = int(1)
    while changes > 0:
        changes = int(0)
        for k in range(first, last):
            corner = p.corners[k]
            changes += join(joins, corner, joins.twins[corner])
            for side in range(2):
                if not is_cut[joins.edges[corner][side]]:
                    changes += join(joins, corner, joins.partners[corner][side])


@wp.func
def list_loose_fans(p: Polygons, joins: Joins, is_cut: Flags, point_at: Ints, point: int, fans: Ints) -> None:
    first, last = p.first_corner[point], p.first_corner[point + 1]
    find_leaders(p, joins, is_cut, first, last)
    for k in range(first, last):
        corner = p.corners[k]
        if joins.leaders[corner] == corner:
            for earlier in range(first, k):
                if point_at[p.corners[earlier]] == point_at[corner]:
                    push(fans, corner)
                    break


@wp.kernel(enable_backward=False)
def find_loose_fans(
    p: Polygons, joins: Joins, is_cut: Flags, point_at: Ints, is_settled: Flags, fans: Ints
) -> None:
    """List the leaders of those that need a copy of their point, which the first fan there keeps."""
    for edge in range(is_cut.shape[0]):
        if is_cut[edge]:
            for k in range(2):
                point = joins.ends[edge][k]
                if not is_settled[point]:
                    is_settled[point] = True
                    list_loose_fans(p, joins, is_cut, point_at, point, fans)


@wp.func
def is_left_behind(p: Polygons, joins: Joins, fan: int, vertex_at: Ints, vertex: int) -> bool:
    point = p.point_at[fan]
    for k in range(p.first_corner[point], p.first_corner[point + 1]):
        if vertex_at[p.corners[k]] == vertex and joins.leaders[p.corners[k]] != fan:
            return True
    return False


@wp.kernel(enable_backward=False)
def move_fans(
    p: Polygons,
    joins: Joins,
    fans: Ints,  # of those that were last found
    points: int,  # how many there are so far
    vertices: int,
    point_at: Ints,
    vertex_at: Ints,
    copied: Ints,  # a list of the input's vertex for each new one
) -> None:
    """Each gets a new point. Vertices that were only welded part with no copy."""
    for n in range(fans.shape[0]):
        fan = fans[n]
        first, last = p.first_corner[p.point_at[fan]], p.first_corner[p.point_at[fan] + 1]
        for k in range(first, last):
            corner = p.corners[k]
            if joins.leaders[corner] == fan:
                point_at[corner] = points + n
                vertex = vertex_at[corner]
                if is_left_behind(p, joins, fan, vertex_at, vertex):
                    for later in range(k, last):
                        if vertex_at[p.corners[later]] == vertex and joins.leaders[p.corners[later]] == fan:
                            vertex_at[p.corners[later]] = vertices + copied[0]
                    push(copied, p.vertex_at[corner])
