"""The tension at a cloth's points, from the forces that its triangles, cords and braces have carried."""

import warp as wp

from dgsim.gpu.launch.arrays import Doubles, Floats, Ints, Longs, Rows, item, marks_at, most, number, row
from dgsim.gpu.launch.host import claim


@wp.struct
class Bearing:
    """What bears load at each point of the whole cloth. A corner is a triangle's, as 3 t + k."""

    first_corner: Ints  # of each point, among
    corners: Ints
    areas: Floats  # of the triangles
    yarns: Rows  # [triangles * 2] the directions of warp and weft at the start
    first_entry: Ints  # [points * 4] along warp, weft and each bias, among the entries, which come in fours:
    paths: wp.array[wp.vec4i]  # a cord or a brace's arm that passes there,
    shares: Rows  # what makes a force times a length of its load,
    places: wp.array[wp.vec4i]  # and a corner that it passes
    # In this frame:
    triangles: Ints
    carried: Floats  # [warp, weft and shear * triangles] tension times area
    loads: Floats  # of the paths
    origins: Longs  # for each point of the torn cloth,
    point_areas: Doubles
    scales: wp.array[wp.vec2]  # of its warp's and its weft's tension,
    tensors: wp.array[wp.mat33]  # and the result,
    greatest: Floats  # with its larger principal value, or 0 where that is no tension


@wp.func
def pulled(p: Bearing, i: int, slot: int, is_whole: bool) -> float:
    total = wp.vec4()
    for entry in range(item(p.first_entry, slot), item(p.first_entry, slot + 1)):
        paths, shares, loads = marks_at(p.paths, entry), row(p.shares, entry), wp.vec4()
        for k in range(4):
            loads[k] = number(p.loads, paths[k])
        if not is_whole:
            for k in range(4):
                loads[k] = wp.where(item(p.triangles, p.places[entry][k]) == i, loads[k], 0.0)
        total += wp.cw_mul(shares, loads)
    return (total[0] + total[1]) + (total[2] + total[3])


@wp.func
def rolled(v: wp.vec4) -> wp.vec4:
    return wp.vec4(v[1], v[2], v[0], v[3])


@wp.func
def greatest_of(tensor: wp.mat33) -> float:
    """It lies in a plane."""
    trace = wp.trace(tensor)
    return 0.5 * most(trace + wp.sqrt(most(2.0 * wp.ddot(tensor, tensor) - trace * trace, 0.0)), 0.0)


@wp.func
def gather_tension(p: Bearing, i: int) -> None:
    count, origin = p.areas.shape[0], int(p.origins[i])
    first, last = item(p.first_corner, origin), item(p.first_corner, origin + 1)
    fan, is_whole = float(0.0), bool(True)
    for k in range(first, last):
        is_own = item(p.triangles, item(p.corners, k)) == i
        fan += wp.where(is_own, number(p.areas, item(p.corners, k) // 3), 0.0)
        is_whole = is_whole and is_own
    pulls = wp.vec4()
    for way in range(4):
        pulls[way] = pulled(p, i, 4 * origin + way, is_whole)
    shared, slant = 0.5 * (pulls[2] + pulls[3]), 0.5 * (pulls[2] - pulls[3])
    corded = wp.vec3(pulls[0] + shared, pulls[1] + shared, slant) * (1.0 / float(p.point_areas[i]))
    scale = p.scales[i]
    weights = wp.vec3(scale[0], scale[1], wp.sqrt(scale[0] * scale[1])) * (1.0 / most(fan, 1e-30))
    a, b = wp.vec4(), wp.vec4()  # the diagonal, and what lies beside it
    for k in range(first, last):
        if item(p.triangles, item(p.corners, k)) == i:
            t = item(p.corners, k) // 3
            warp, weft = row(p.yarns, 2 * t), row(p.yarns, 2 * t + 1)
            load = wp.vec3(
                number(p.carried, t), number(p.carried, count + t), number(p.carried, 2 * count + t)
            )
            own = wp.cw_mul(load + corded * number(p.areas, t), weights)
            on_warp, on_weft = warp * own[0] + weft * own[2], warp * own[2] + weft * own[1]
            a += wp.cw_mul(warp, on_warp) + wp.cw_mul(weft, on_weft)
            b += wp.cw_mul(rolled(warp), on_warp) + wp.cw_mul(rolled(weft), on_weft)
    p.tensors[i] = wp.mat33(a[0], b[0], b[2], b[0], a[1], b[1], b[2], b[1], a[2])
    p.greatest[i] = greatest_of(p.tensors[i])


@wp.kernel(enable_backward=False)
def gather_tensions(p: Bearing, claimed: Ints) -> None:
    points = claim(claimed)
    while points[0] < points[1]:
        for i in range(points[0], points[1]):
            gather_tension(p, i)
        points = claim(claimed)
