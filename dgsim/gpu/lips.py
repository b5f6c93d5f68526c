"""Moving the lips of a tear apart, so that contact can keep them so. It runs on the host."""

import warp as wp

from dgsim.gpu.crossings import first_height
from dgsim.gpu.launch.arrays import Doubles, Flags, Ints
from dgsim.gpu.splitting import Polygons

Places = wp.array[wp.vec3d]
_PARTING = wp.constant(wp.float64(0.1))  # of the distance to the middle of its faces


@wp.func
def parting(p: Polygons, point_at: Ints, points: Places, lip: int, origin: int) -> wp.vec3d:
    """A step into its own faces."""
    here, inward, spokes, count = points[lip], wp.vec3d(), wp.vec3d(), int(0)
    for k in range(p.first_corner[origin], p.first_corner[origin + 1]):
        corner = p.corners[k]
        if point_at[corner] == lip:
            start, spoke = p.starts[p.face_at[corner]], wp.vec3d()
            size = p.starts[p.face_at[corner] + 1] - start
            for other in range(start, start + size):
                spoke += (points[point_at[other]] - here) / wp.float64(size)
            # The inward normals of the sides between its faces cancel, and leave those of the lips. The way
            # to the middle of a lopsided fan may lead across a lip.
            for way in range(2):
                other = start + (corner - start + wp.where(way == 0, 1, size - 1)) % size
                side = wp.normalize(points[point_at[other]] - here)
                inward += wp.normalize(spoke - side * wp.dot(spoke, side))
            spokes += spoke
            count += 1
    return wp.normalize(inward) * (_PARTING * wp.length(spokes) / wp.float64(count))


@wp.kernel(enable_backward=False)
def part_lips(
    p: Polygons,
    point_at: Ints,
    lips: Ints,
    origins: Ints,  # their points in the whole cloth
    furthest: Doubles,
    steps: Places,  # room for one each
    points: Places,
) -> None:
    for n in range(lips.shape[0]):
        steps[n] = parting(p, point_at, points, lips[n], origins[n])
    for n in range(lips.shape[0]):
        length = wp.length(steps[n])
        points[lips[n]] += wp.where(length > furthest[n], steps[n] * (furthest[n] / length), steps[n])


@wp.func
def has(ids: wp.vec3i, point: int) -> bool:
    return ids[0] == point or ids[1] == point or ids[2] == point


@wp.func
def points_of(p: Polygons, point_at: Ints, triangle: int) -> wp.vec3i:
    corners = p.triangles[triangle]
    return wp.vec3i(point_at[corners[0]], point_at[corners[1]], point_at[corners[2]])


@wp.func
def pierces(points: Places, own: wp.vec3i, other: wp.vec3i) -> bool:
    """Whether an edge of one triangle passes through another."""
    a, b, c = points[other[0]], points[other[1]], points[other[2]]
    for k in range(3):
        tail, head = own[k], own[(k + 1) % 3]
        is_apart = not has(other, tail) and not has(other, head)
        if is_apart and first_height(points[tail], points[head], a, b, c) != 0:
            return True
    return False


@wp.func
def clash(p: Polygons, point_at: Ints, points: Places, corner: int, opposite: int) -> bool:
    """Whether the triangles at one corner pass through those at another."""
    face, far_face = p.face_at[corner], p.face_at[opposite]
    for triangle in range(p.first_triangle[face], p.first_triangle[face + 1]):
        for far_triangle in range(p.first_triangle[far_face], p.first_triangle[far_face + 1]):
            own, other = points_of(p, point_at, triangle), points_of(p, point_at, far_triangle)
            if has(own, point_at[corner]) and has(other, point_at[opposite]) and pierces(points, own, other):
                return True
    return False


@wp.kernel(enable_backward=False)
def find_clashes(
    p: Polygons, point_at: Ints, lips: Ints, origins: Ints, points: Places, is_clashing: Flags
) -> None:
    """For each of `lips`, which rise, whether its faces pass through those of another of the same origin."""
    for n in range(lips.shape[0]):
        first, last = p.first_corner[origins[n]], p.first_corner[origins[n] + 1]
        for far in range(first, last):
            other = point_at[p.corners[far]]
            if other != lips[n] and lips[wp.lower_bound(lips, other)] == other:
                for k in range(first, last):
                    corner = p.corners[k]
                    if point_at[corner] == lips[n] and clash(p, point_at, points, corner, p.corners[far]):
                        is_clashing[n] = True
