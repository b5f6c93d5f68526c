"""The area about each point, as a vector: the gradient of the volume that the faces enclose."""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, choose, with_w, xyz
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.vector import projection

FaceData = wp.types.vector(1, float)  # 1 for a triangle, which repeats its last corner


@wp.struct
class Faces:
    table: Table
    x: Rows
    areas: Rows  # added to, so whatever reads them sets them to 0 again


@wp.func
def share_area(x: wp.mat44, areas: wp.mat44, data: FaceData) -> wp.mat44:
    """A quad counts as the mean of its two ways to split, so that neither diagonal shows."""
    b, c, d = xyz(x[1]) - xyz(x[0]), xyz(x[2]) - xyz(x[0]), xyz(x[3]) - xyz(x[0])
    abc, acd, abd = (
        wp.cross(b, c) * (1.0 / 12.0),
        wp.cross(c, d) * (1.0 / 12.0),
        wp.cross(b, d) * (1.0 / 12.0),
    )
    whole = abc + acd
    third, fourth = 2.0 * whole - abd, whole + acd
    is_triangle = data[0] > 0.0
    return wp.matrix_from_rows(
        with_w(xyz(areas[0]) + whole + abd, 0.0),
        with_w(xyz(areas[1]) + whole + abc, 0.0),
        with_w(xyz(areas[2]) + choose(is_triangle, third + fourth, third), 0.0),
        with_w(xyz(areas[3]) + choose(is_triangle, third + fourth, fourth), 0.0),
    )


SHARE_AREAS = projection(share_area, Faces, rows=("x", "areas"), width=4)
