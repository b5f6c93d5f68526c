"""The tension at a cloth's points, from the forces that its triangles and cords have carried."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints


@wp.kernel(enable_backward=False)
def gather_tensions(
    triangles: wp.array[wp.vec3i],
    areas: Floats,
    yarns: wp.array2d[wp.vec3],  # [triangles, warp and weft] their directions at the start
    carried: wp.array2d[float],  # [warp, weft and shear, triangles] tension times area
    corded: wp.array3d[float],  # [triangles, corners, warp and weft] the cords' forces times their lengths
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
            tensors[i] = (
                tensors[i]
                + along * (scale[0] * (carried[0, t] * own + corded[t, k, 0] * spread))
                + across * (scale[1] * (carried[1, t] * own + corded[t, k, 1] * spread))
                + skew * (wp.sqrt(scale[0] * scale[1]) * carried[2, t] * own)
            )


@wp.kernel(enable_backward=False)
def diffuse(
    edges: wp.array[wp.vec2i],
    areas: Floats,
    spacing: Floats,
    reach: float,  # the deviation that a value is spread by
    steps: int,
    degrees: Ints,  # zeros
    flows: Floats,  # for each edge
    changes: Floats,  # zeros
    values: Floats,
) -> None:
    """It keeps the sum of the values times the areas, and makes no new peak."""
    for e in range(edges.shape[0]):
        for k in range(2):
            degrees[edges[e][k]] = degrees[edges[e][k]] + 1
    for e in range(edges.shape[0]):
        a, b = edges[e][0], edges[e][1]
        cell = spacing[a] * spacing[b]
        # The mean over a point's faces has spread it by a third of a cell already.
        wanted = wp.max(reach * reach / cell - 1.0 / 3.0, 0.0) * 2.0 / float(steps)
        flows[e] = wp.min(wanted, 0.8) * wp.min(areas[a] / float(degrees[a]), areas[b] / float(degrees[b]))
    for _ in range(steps):
        for e in range(edges.shape[0]):
            a, b = edges[e][0], edges[e][1]
            flow = flows[e] * (values[b] - values[a])
            changes[a] = changes[a] + flow
            changes[b] = changes[b] - flow
        for i in range(values.shape[0]):
            values[i] = values[i] + changes[i] / areas[i]
            changes[i] = 0.0
