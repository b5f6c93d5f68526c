"""Kernels that cast rays at a triangle mesh, scaled to a radius of about 1, above a ground plane.

Each sample casts one ray at the key light and one at the sky, in directions that repeat every `TILE`
samples. Averaging over one tile, on the same surface, then sees each direction once and leaves no noise.
"""

import warp as wp

wp.set_module_options({"enable_backward": False})

TILE = wp.constant(8)
NOTHING = wp.constant(-2)
GROUND = wp.constant(-1)
FAR = wp.constant(100.0)
_SKY_REACH = wp.constant(0.45)
_LIFT = wp.constant(3.0e-4)
_KEY_SPREAD = wp.constant(0.22)


@wp.struct
class View:
    eye: wp.vec3
    forward: wp.vec3
    right: wp.vec3  # `right` and `down` lead from one sample's ray to the next
    down: wp.vec3
    key: wp.vec3  # towards each light
    fill: wp.vec3
    ground: float


@wp.struct
class Hit:
    surface: int  # a mesh's number, GROUND or NOTHING
    point: wp.vec3
    normal: wp.vec3
    color: wp.vec3


@wp.func
def _area_normal(mesh: wp.uint64, triangle: int) -> wp.vec3:
    a = wp.mesh_get_point(mesh, 3 * triangle)
    b = wp.mesh_get_point(mesh, 3 * triangle + 1)
    c = wp.mesh_get_point(mesh, 3 * triangle + 2)
    return wp.cross(b - a, c - a)


@wp.kernel
def corner_normals(
    mesh: wp.uint64, fan_starts: wp.array[int], fans: wp.array[int], normals: wp.array[wp.vec3]
) -> None:
    """Average the triangles round a corner's point, whichever way they are wound, but not across creases."""
    corner = wp.tid()
    point = wp.mesh_get_index(mesh, corner)
    own = wp.normalize(_area_normal(mesh, corner // 3))
    total = wp.vec3()
    for slot in range(fan_starts[point], fan_starts[point + 1]):
        other = _area_normal(mesh, fans[slot])
        cosine = wp.dot(own, wp.normalize(other))
        total += other * wp.sign(cosine) * wp.smoothstep(0.15, 0.5, wp.abs(cosine))
    normals[corner] = wp.normalize(total)


@wp.func
def _around(axis: wp.vec3, radius: float, turns: float) -> wp.vec3:
    """The direction above a point of the unit disc that is square to `axis`."""
    across = wp.normalize(wp.cross(axis, wp.vec3(0.0123, 0.0231, 1.0)))
    if wp.abs(axis[2]) > 0.999:
        across = wp.normalize(wp.cross(axis, wp.vec3(1.0, 0.0, 0.0)))
    angle = wp.tau * turns
    sideways = across * wp.cos(angle) + wp.cross(axis, across) * wp.sin(angle)
    return sideways * radius + axis * wp.sqrt(1.0 - radius * radius)


@wp.func
def sample_ray(view: View, row: int, column: int, rows: int, columns: int) -> wp.vec3:
    x = float(column) + 0.5 - 0.5 * float(columns) + (float(row % 2) - 0.5) * 0.5
    y = float(row) + 0.5 - 0.5 * float(rows) - (float(column % 2) - 0.5) * 0.5
    return wp.normalize(view.forward + view.right * x + view.down * y)


@wp.kernel
def trace(
    view: View,
    mesh: wp.uint64,
    normals: wp.array[wp.vec3],
    surfaces: wp.array[int],
    colors: wp.array[wp.vec3],
    hits: wp.array2d[Hit],
    light: wp.array2d[wp.vec2],
) -> None:
    """Find what each sample sees, and whether the key light and the sky reach it."""
    row, column = wp.tid()
    ray = sample_ray(view, row, column, hits.shape[0], hits.shape[1])
    hit = Hit()
    hit.surface = NOTHING
    origin = wp.vec3()
    query = wp.mesh_query_ray(mesh, view.eye, ray, FAR)
    if query.result:
        flat = wp.normalize(_area_normal(mesh, query.face))
        side = -wp.sign(wp.dot(flat, ray))
        weights = wp.vec3(query.u, query.v, 1.0 - query.u - query.v)
        hit.surface = surfaces[query.face]
        hit.point = wp.mesh_eval_position(mesh, query.face, query.u, query.v)
        origin = hit.point + flat * (side * _LIFT)
        for k in range(3):
            normal = normals[3 * query.face + k] * side
            hit.normal += normal * weights[k]
            hit.color += colors[wp.mesh_get_index(mesh, 3 * query.face + k)] * weights[k]
            # Start from the curved surface that the normals imply, or coarse facets cast shadows.
            below = wp.dot(wp.mesh_get_point(mesh, 3 * query.face + k) - hit.point, normal)
            origin += normal * (weights[k] * wp.max(below, 0.0))
        hit.normal = wp.normalize(hit.normal)
    elif ray[1] < -1.0e-3 and view.eye[1] > view.ground:
        hit.surface = GROUND
        hit.point = view.eye + ray * ((view.ground - view.eye[1]) / ray[1])
        hit.normal = wp.vec3(0.0, 1.0, 0.0)
        origin = hit.point
    hits[row, column] = hit

    reached = wp.vec2(1.0, 1.0)
    if hit.surface != NOTHING:
        # A sunflower spiral, shuffled so that any few neighbouring samples are far apart on it.
        seed = float(((row % TILE) * TILE + column % TILE) * 27 % (TILE * TILE))
        radius = wp.sqrt((seed + 0.5) / float(TILE * TILE))
        turns = seed * 0.381966
        to_key = _around(view.key, radius * _KEY_SPREAD, turns)
        if wp.dot(hit.normal, to_key) <= 0.0 or wp.mesh_query_ray_anyhit(mesh, origin, to_key, FAR):
            reached[0] = 0.0
        if wp.mesh_query_ray_anyhit(mesh, origin, _around(hit.normal, radius, turns), _SKY_REACH):
            reached[1] = 0.0
    light[row, column] = reached


@wp.kernel
def blur(
    view: View,
    hits: wp.array2d[Hit],
    row_step: int,
    column_step: int,
    light: wp.array2d[wp.vec2],
    blurred: wp.array2d[wp.vec2],
) -> None:
    """Average one tile's length in one direction, without crossing an outline or a crease."""
    row, column = wp.tid()
    hit = hits[row, column]
    total = light[row, column]
    weights = float(1.0)
    if hit.surface != NOTHING:
        slack = 5.0 * wp.length(view.right) * wp.length(hit.point - view.eye)
        for offset in range(-(TILE // 2), TILE // 2 + 1):
            i, j = row + offset * row_step, column + offset * column_step
            if offset != 0 and i >= 0 and j >= 0 and i < hits.shape[0] and j < hits.shape[1]:
                other = hits[i, j]
                near = wp.abs(wp.dot(other.point - hit.point, hit.normal)) < slack
                if other.surface == hit.surface and near and wp.dot(other.normal, hit.normal) > 0.5:
                    # The two ends are the same place in the tile.
                    weight = wp.where(wp.abs(offset) == TILE // 2, 0.5, 1.0)
                    total += light[i, j] * weight
                    weights += weight
    blurred[row, column] = total / weights


@wp.func
def _backdrop(across: float, down: float) -> wp.vec3:
    wall = wp.lerp(wp.vec3(0.60, 0.63, 0.67), wp.vec3(0.78, 0.77, 0.75), wp.smoothstep(0.0, 0.9, down))
    return wall * (1.0 - 0.2 * (across - 0.5) * (across - 0.5))


@wp.func
def _lit(view: View, hit: Hit, reached: wp.vec2, color: wp.vec3) -> wp.vec3:
    normal, to_eye = hit.normal, wp.normalize(view.eye - hit.point)
    key = reached[0] * wp.max(wp.dot(normal, view.key), 0.0)
    open_sky = 0.15 + 0.85 * reached[1]
    ambient = open_sky * (0.30 + 0.10 * normal[1] + 0.22 * wp.max(wp.dot(normal, view.fill), 0.0))
    diffuse = wp.vec3(1.0, 0.95, 0.88) * (0.85 * key) + wp.vec3(0.94, 0.98, 1.08) * ambient
    # Fibres catch the light at grazing angles, which outlines each fold.
    sheen = wp.pow(1.0 - wp.min(wp.abs(wp.dot(normal, to_eye)), 1.0), 3.0) * open_sky
    gloss = wp.pow(wp.max(wp.dot(normal, wp.normalize(view.key + to_eye)), 0.0), 20.0) * key
    return wp.cw_mul(color, diffuse) + (color + wp.vec3(0.35)) * (0.22 * sheen) + wp.vec3(0.04 * gloss)


@wp.kernel
def shade(
    view: View,
    hits: wp.array2d[Hit],
    light: wp.array2d[wp.vec2],
    veils: wp.array2d[wp.vec4],
    pixels: wp.array2d[wp.vec3],
) -> None:
    """Linear colour, from a pixel's four samples. The ground shows only as shadow on the backdrop.

    Where there is smoke, `veils` has the light that it adds to each sample, and the share that it passes.
    """
    row, column = wp.tid()
    backdrop = _backdrop(float(column) / float(pixels.shape[1]), float(row) / float(pixels.shape[0]))
    total = wp.vec3()
    for sample in range(4):
        i, j = 2 * row + sample // 2, 2 * column + sample % 2
        hit = hits[i, j]
        reached = light[i, j]
        seen = backdrop * (0.15 + 0.35 * reached[0] + 0.5 * reached[1])
        if hit.surface > GROUND:
            seen = _lit(view, hit, reached, hit.color)
        if veils.shape[0] > 0:
            veil = veils[i, j]
            seen = seen * veil[3] + wp.vec3(veil[0], veil[1], veil[2])
        total += seen
    pixels[row, column] = total * 0.25
