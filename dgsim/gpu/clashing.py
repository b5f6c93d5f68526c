"""Whether the lips of a tear have crossed anything in parting. It runs on the host."""

import warp as wp

from dgsim.gpu.crossings import first_height
from dgsim.gpu.launch.arrays import Flags, Ints, Places
from dgsim.gpu.lips import Opening
from dgsim.gpu.splitting import Polygons

_FAR = wp.constant(wp.float64(1e300))


@wp.struct
class Obstacle:
    """Triangles, whose corners are numbers in `point_at`. A strand's segment repeats one of its ends."""

    triangles: wp.array[wp.vec3i]
    point_at: Ints
    places: Places
    is_own: bool  # whether it is the cloth that tears


@wp.func
def overlap(low: wp.vec3d, high: wp.vec3d, far_low: wp.vec3d, far_high: wp.vec3d) -> bool:
    return wp.max(wp.max(low - far_high, far_low - high)) <= wp.float64(0.0)


@wp.func
def points_of(point_at: Ints, corners: wp.vec3i) -> wp.vec3i:
    return wp.vec3i(point_at[corners[0]], point_at[corners[1]], point_at[corners[2]])


@wp.func
def places_of(places: Places, ids: wp.vec3i) -> wp.mat33d:
    return wp.matrix_from_rows(places[ids[0]], places[ids[1]], places[ids[2]])


@wp.func
def has(ids: wp.vec3i, point: int) -> bool:
    return ids[0] == point or ids[1] == point or ids[2] == point


@wp.func
def pierces(own: wp.mat33d, own_ids: wp.vec3i, other: wp.mat33d, other_ids: wp.vec3i) -> bool:
    """Whether an edge of one triangle passes through another."""
    for k in range(3):
        head = (k + 1) % 3
        is_apart = not has(other_ids, own_ids[k]) and not has(other_ids, own_ids[head])
        if is_apart and first_height(own[k], own[head], other[0], other[1], other[2]) != 0:
            return True
    return False


@wp.func
def cross(point_at: Ints, places: Places, corners: wp.vec3i, obstacle: Obstacle, t: int) -> bool:
    """Whether a triangle of the cloth, with these points and places, crosses one of the obstacle's."""
    ids, far_ids = points_of(point_at, corners), wp.vec3i(-1)
    own, far = places_of(places, ids), wp.mat33d()
    if obstacle.is_own:
        far_ids = points_of(point_at, obstacle.triangles[t])
        far = places_of(places, far_ids)
    else:
        far = places_of(obstacle.places, points_of(obstacle.point_at, obstacle.triangles[t]))
    return pierces(own, ids, far, far_ids) or pierces(far, far_ids, own, ids)


@wp.func
def has_crossed(p: Polygons, opening: Opening, origin: int, obstacle: Obstacle, t: int) -> bool:
    """A crossing that was there before holds up no tear."""
    for k in range(p.first_corner[origin], p.first_corner[origin + 1]):
        face = p.face_at[p.corners[k]]
        for triangle in range(p.first_triangle[face], p.first_triangle[face + 1]):
            own = p.triangles[triangle]
            crosses = has(own, p.corners[k]) and cross(opening.point_at, opening.parted, own, obstacle, t)
            if crosses and not cross(opening.earlier, opening.places, own, obstacle, t):
                return True
    return False


@wp.kernel(enable_backward=False)
def find_clashes(
    p: Polygons,
    opening: Opening,
    obstacle: Obstacle,
    bounds: Places,  # room for two for each new point
    is_clashing: Flags,  # of the new points; none is cleared
) -> None:
    count, lowest, highest = opening.parents.shape[0], wp.vec3d(_FAR), wp.vec3d(-_FAR)
    for n in range(count):
        low, high = wp.vec3d(_FAR), wp.vec3d(-_FAR)
        for k in range(p.first_corner[opening.parents[n]], p.first_corner[opening.parents[n] + 1]):
            face = p.face_at[p.corners[k]]
            for corner in range(p.starts[face], p.starts[face + 1]):
                low = wp.min(low, opening.parted[opening.point_at[corner]])
                high = wp.max(high, opening.parted[opening.point_at[corner]])
        bounds[2 * n] = low
        bounds[2 * n + 1] = high
        lowest = wp.min(lowest, low)
        highest = wp.max(highest, high)
    for t in range(obstacle.triangles.shape[0]):
        x = places_of(obstacle.places, points_of(obstacle.point_at, obstacle.triangles[t]))
        least, most = wp.min(wp.min(x[0], x[1]), x[2]), wp.max(wp.max(x[0], x[1]), x[2])
        if overlap(least, most, lowest, highest):
            for n in range(count):
                is_near = overlap(least, most, bounds[2 * n], bounds[2 * n + 1])
                if is_near and has_crossed(p, opening, opening.parents[n], obstacle, t):
                    is_clashing[n] = True
