"""The tension at a cloth's points, from the forces that its triangles, cords and braces have carried."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, marks_at, number, row


@wp.kernel(enable_backward=False)
def gather_tensions(
    triangles: wp.array[wp.vec3i],
    areas: Floats,
    yarns: wp.array2d[wp.vec3],  # [triangles, warp and weft] their directions at the start
    carried: wp.array2d[float],  # [warp, weft and shear, triangles] tension times area
    corded: wp.array3d[float],  # [triangles, corners, warp and weft] the cords' forces times their lengths
    braced: wp.array3d[float],  # the same for each bias
    point_areas: Floats,
    scales: wp.array[wp.vec2],  # for each point, of its warp's and its weft's tension
    fans: Floats,  # zeros, to become the area of each point's triangles
    tensors: wp.array[wp.mat33],  # zeros
) -> None:
    for t in range(triangles.shape[0]):
        for k in range(3):
            fans[triangles[t][k]] = fans[triangles[t][k]] + areas[t]
    for t in range(triangles.shape[0]):
        warp, weft = yarns[t, 0], yarns[t, 1]
        along, across, skew = wp.outer(warp, warp), wp.outer(weft, weft), wp.outer(warp, weft)
        skew += wp.transpose(skew)
        for k in range(3):
            i = triangles[t][k]
            scale = scales[i]
            own, spread = 1.0 / fans[i], 1.0 / point_areas[i]
            shared, slant = (
                0.5 * (braced[t, k, 0] + braced[t, k, 1]),
                0.5 * (braced[t, k, 0] - braced[t, k, 1]),
            )
            tensors[i] = (
                tensors[i]
                + along * (scale[0] * (carried[0, t] * own + (corded[t, k, 0] + shared) * spread))
                + across * (scale[1] * (carried[1, t] * own + (corded[t, k, 1] + shared) * spread))
                + skew * (wp.sqrt(scale[0] * scale[1]) * (carried[2, t] * own + slant * spread))
            )


@wp.kernel(enable_backward=False)
def diffuse(
    edges: wp.array[wp.vec2i],
    areas: Floats,
    spacing: Floats,
    reach: float,  # the deviation that a value is spread by
    steps: int,
    degrees: Ints,  # zeros
    neighbours: wp.array[wp.vec4i],  # zeros, to become each point's first four, which are read at once
    shares: Rows,  # zeros
    further: wp.array[wp.vec2i],  # for each end of an edge; it lists a point and a further neighbour
    further_shares: Floats,
    values: Floats,  # twice the points: the first half is given, and the result is in half `steps % 2`
) -> None:
    """It keeps the sum of the values times the areas, and makes no new peak."""
    count, listed = areas.shape[0], int(0)
    for e in range(edges.shape[0]):
        for k in range(2):
            degrees[edges[e][k]] = degrees[edges[e][k]] + 1
    for i in range(count):
        values[count + i] = areas[i] / wp.max(float(degrees[i]), 1.0)
    for e in range(edges.shape[0]):
        a, b = edges[e][0], edges[e][1]
        cell = spacing[a] * spacing[b]
        # The mean over a point's faces has spread it by a third of a cell already.
        wanted = wp.max(reach * reach / cell - 1.0 / 3.0, 0.0) * 2.0 / float(steps)
        flow = wp.min(wanted, 0.8) * wp.min(values[count + a], values[count + b])
        for k in range(2):
            own, other = edges[e][k], edges[e][1 - k]
            slot = degrees[own] - 1
            degrees[own] = slot
            if slot < 4:
                neighbours[own][slot] = other
                shares[own][slot] = flow / areas[own]
            else:
                further[listed] = wp.vec2i(own, other)
                further_shares[listed] = flow / areas[own]
                listed += 1
    for step in range(steps):
        old, new = step % 2 * count, (1 - step % 2) * count
        for i in range(count):
            near, share, here = marks_at(neighbours, i), row(shares, i), number(values, old + i)
            change = float(0.0)
            for k in range(4):
                change += share[k] * (number(values, old + near[k]) - here)
            values[new + i] = here + change
        for n in range(listed):
            pair = further[n]
            rise = number(values, old + pair[1]) - number(values, old + pair[0])
            values[new + pair[0]] = number(values, new + pair[0]) + number(further_shares, n) * rise
