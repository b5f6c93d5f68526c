"""What a cloth's tears have made of its mesh, on the host. A *lip* is a point that is a copy or has some."""

import warp as wp

from dgsim.gpu.launch.arrays import Doubles, Ints, Places
from dgsim.gpu.launch.host import push
from dgsim.gpu.lips import parting
from dgsim.gpu.splitting import Joins, Polygons, first_copy, has_parted


@wp.struct
class Survey:
    """Of the whole cloth, with room for the results. The lists are those of `push`."""

    places: Places
    corner_areas: Doubles
    edges: wp.array[wp.vec2i]  # [triangles * 3] the corners at which the mesh's edge under each side ends
    moved: Ints  # the corners that are on copies
    open_edges: Ints  # of the polygons; some come twice
    new_sides: Ints  # pairs of points, of the triangles' sides that have left their edges; likewise
    lips: Ints  # with their
    areas: Doubles
    steps: Places  # and how far they part at rest


@wp.func
def survey_lip(p: Polygons, survey: Survey, point_at: Ints, lip: int, origin: int) -> None:
    area = wp.float64(0.0)
    for k in range(p.first_corner[origin], p.first_corner[origin + 1]):
        if point_at[p.corners[k]] == lip:
            area += survey.corner_areas[p.corners[k]]
    survey.areas[survey.lips[0]] = area
    survey.steps[survey.lips[0]] = parting(p, point_at, lip, origin, survey.places, p.point_at)
    push(survey.lips, lip)


@wp.func
def survey_corner(p: Polygons, joins: Joins, survey: Survey, point_at: Ints, corner: int) -> None:
    if point_at[corner] != p.point_at[corner]:
        push(survey.moved, corner)
    for side in range(2):
        if has_parted(joins, point_at, corner, side):
            push(survey.open_edges, joins.edges[corner][side])
    for side in range(3 * p.first_triangle[p.face_at[corner]], 3 * p.first_triangle[p.face_at[corner] + 1]):
        tail, head = p.triangles[side // 3][side % 3], p.triangles[side // 3][(side + 1) % 3]
        if tail == corner or head == corner:
            a, b = point_at[tail], point_at[head]
            c, d = point_at[survey.edges[side][0]], point_at[survey.edges[side][1]]
            if wp.min(a, b) != wp.min(c, d) or wp.max(a, b) != wp.max(c, d):
                push(survey.new_sides, a)
                push(survey.new_sides, b)


@wp.kernel(enable_backward=False)
def survey_gaps(p: Polygons, joins: Joins, survey: Survey, point_at: Ints, parents: Ints) -> None:
    survey.moved[0] = 0
    survey.open_edges[0] = 0
    survey.new_sides[0] = 0
    survey.lips[0] = 0
    count = survey.places.shape[0]
    for n in range(parents.shape[0]):
        origin = parents[n]
        survey_lip(p, survey, point_at, count + n, origin)
        if first_copy(p, point_at, origin) == count + n:
            survey_lip(p, survey, point_at, origin, origin)
            for k in range(p.first_corner[origin], p.first_corner[origin + 1]):
                survey_corner(p, joins, survey, point_at, p.corners[k])
