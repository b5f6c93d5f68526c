"""Moving the lips of a tear apart, so that contact can keep them so. It runs on the host."""

import warp as wp

from dgsim.gpu.launch.arrays import Doubles, Flags, Ints, Places
from dgsim.gpu.splitting import Joins, Polygons, first_copy, has_parted

_PARTING = wp.constant(wp.float64(0.1))  # of the distance to the middle of its faces


@wp.struct
class Opening:
    """What one frame adds to a cloth's tears."""

    earlier: Ints  # the point at each corner before, and
    places: Places  # where those are
    point_at: Ints
    parents: Ints  # of the new points, in the whole cloth
    furthest: Doubles  # that each may be moved, and the one that it comes from
    # The results.
    parted: Places  # at first as `places`, with room for the new points
    old: Ints  # the point that each new one comes from
    is_round_tip: Flags  # of all points: whether in a face at the tip of a crack that has run


@wp.func
def parting(p: Polygons, point_at: Ints, lip: int, origin: int, places: Places, place_at: Ints) -> wp.vec3d:
    """A step into its own faces. `place_at` says which of the `places` each corner is at before it parts."""
    inward, spokes, count = wp.vec3d(), wp.vec3d(), int(0)
    for k in range(p.first_corner[origin], p.first_corner[origin + 1]):
        corner = p.corners[k]
        if point_at[corner] == lip:
            here, start, spoke = places[place_at[corner]], p.starts[p.face_at[corner]], wp.vec3d()
            size = p.starts[p.face_at[corner] + 1] - start
            for other in range(start, start + size):
                spoke += (places[place_at[other]] - here) / wp.float64(size)
            # The inward normals of the sides between its faces cancel, and leave those of the lips. The way
            # to the middle of a lopsided fan may lead across a lip.
            for way in range(2):
                other = start + (corner - start + wp.where(way == 0, 1, size - 1)) % size
                side = wp.normalize(places[place_at[other]] - here)
                inward += wp.normalize(spoke - side * wp.dot(spoke, side))
            spokes += spoke
            count += 1
    return wp.normalize(inward) * (_PARTING * wp.length(spokes) / wp.float64(count))


@wp.func
def part_lip(p: Polygons, opening: Opening, lip: int, old: int, n: int) -> None:
    step = parting(p, opening.point_at, lip, opening.parents[n], opening.places, opening.earlier)
    length, furthest = wp.length(step), opening.furthest[n]
    opening.parted[lip] = opening.places[old] + wp.where(length > furthest, step * (furthest / length), step)


@wp.func
def mark_round_tips(p: Polygons, joins: Joins, opening: Opening, corner: int) -> None:
    for side in range(2):
        ends = joins.ends[joins.edges[corner][side]]
        tip = ends[0] + ends[1] - p.point_at[corner]
        if has_parted(joins, opening.point_at, corner, side) and first_copy(p, opening.point_at, tip) == tip:
            for k in range(p.first_corner[tip], p.first_corner[tip + 1]):
                face = p.face_at[p.corners[k]]
                for other in range(p.starts[face], p.starts[face + 1]):
                    opening.is_round_tip[opening.point_at[other]] = True


@wp.kernel(enable_backward=False)
def open_lips(p: Polygons, joins: Joins, opening: Opening) -> None:
    first = opening.places.shape[0]
    for n in range(opening.parents.shape[0]):
        for k in range(p.first_corner[opening.parents[n]], p.first_corner[opening.parents[n] + 1]):
            mark_round_tips(p, joins, opening, p.corners[k])
            if opening.point_at[p.corners[k]] == first + n:
                opening.old[n] = opening.earlier[p.corners[k]]
        part_lip(p, opening, first + n, opening.old[n], n)
        part_lip(p, opening, opening.old[n], opening.old[n], n)
