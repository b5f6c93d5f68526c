"""Kernels that add smoke and flame to the ray caster's samples. Smoke scatters light once, and evenly."""

import warp as wp

from dgsim.gpu.render_kernels import FAR, NOTHING, Hit, View, sample_ray

# With its eight rays unrolled, `light_cells` as compiled by CUDA 13.0 reads outside its own stack.
wp.set_module_options({"enable_backward": False, "max_unroll": 4})

_SEEN_STEP = wp.constant(0.75)  # in cells
_SHADOW_STEP = wp.constant(1.5)
_OPAQUE = wp.constant(0.004)  # the share of the light at which a ray may stop


@wp.struct
class Grid:
    """As a `Fog`, in the ray caster's space."""

    corner: wp.vec3
    cell: float
    smoke: wp.array3d[wp.vec4]
    flame: wp.array3d[wp.vec4]
    lit: wp.array3d[wp.vec4]  # both together, with the light that leaves them as their colour


@wp.func
def _in_cells(grid: Grid, point: wp.vec3) -> wp.vec3:
    """Cells' centres are whole numbers."""
    return (point - grid.corner) / grid.cell - wp.vec3(0.5)


@wp.func
def _sample(values: wp.array3d[wp.vec4], at: wp.vec3) -> wp.vec4:
    i = wp.clamp(int(at[0]), 0, values.shape[0] - 2)
    j = wp.clamp(int(at[1]), 0, values.shape[1] - 2)
    k = wp.clamp(int(at[2]), 0, values.shape[2] - 2)
    x, y, z = at[0] - float(i), at[1] - float(j), at[2] - float(k)
    near_low = wp.lerp(values[i, j, k], values[i, j, k + 1], z)
    near_high = wp.lerp(values[i, j + 1, k], values[i, j + 1, k + 1], z)
    far_low = wp.lerp(values[i + 1, j, k], values[i + 1, j, k + 1], z)
    far_high = wp.lerp(values[i + 1, j + 1, k], values[i + 1, j + 1, k + 1], z)
    return wp.lerp(wp.lerp(near_low, near_high, y), wp.lerp(far_low, far_high, y), x)


@wp.func
def _span(grid: Grid, start: wp.vec3, ray: wp.vec3) -> wp.vec2:
    """How many cells along a ray it enters the grid, and leaves it."""
    enters, leaves = float(0.0), float(1.0e30)
    last = wp.vec3(float(grid.smoke.shape[0]), float(grid.smoke.shape[1]), float(grid.smoke.shape[2]))
    for axis in range(3):
        slope = wp.where(wp.abs(ray[axis]) < 1.0e-9, 1.0e-9, ray[axis])
        low, high = -start[axis] / slope, (last[axis] - 1.0 - start[axis]) / slope
        enters, leaves = wp.max(enters, wp.min(low, high)), wp.min(leaves, wp.max(low, high))
    return wp.vec2(enters, leaves)


@wp.func
def _smoke_along(grid: Grid, start: wp.vec3, ray: wp.vec3) -> float:
    """Its optical depth."""
    span, depth = _span(grid, start, ray), float(0.0)
    along = span[0] + 0.5 * _SHADOW_STEP
    while along < span[1] and depth < 20.0:
        depth += _sample(grid.smoke, start + ray * along)[3] * _SHADOW_STEP
        along += _SHADOW_STEP
    return depth


@wp.kernel
def light_cells(view: View, mesh: wp.uint64, grid: Grid) -> None:
    """By the key light and the sky. Their shadows are thinned, to stand for repeated scattering."""
    i, j, k = wp.tid()
    smoke, at = grid.smoke[i, j, k], wp.vec3(float(i), float(j), float(k))
    light = wp.vec3()
    if smoke[3] > 1.0e-5:
        key = float(0.0)
        for n in range(8):  # from all over the cell, or a mesh's shadow would have steps
            within = wp.vec3(float(n), float(3 * n % 8), float((5 * n + 2) % 8)) / 8.0 + wp.vec3(0.0625)
            if not wp.mesh_query_ray_anyhit(mesh, grid.corner + (at + within) * grid.cell, view.key, FAR):
                key += 0.125
        key *= wp.exp(-0.6 * _smoke_along(grid, at, view.key))
        sky = 0.35 + 0.65 * wp.exp(-0.25 * _smoke_along(grid, at, wp.vec3(0.0, 1.0, 0.0)))
        light = wp.vec3(1.0, 0.95, 0.88) * (0.8 * key) + wp.vec3(0.94, 0.98, 1.08) * (0.42 * sky)
    grid.lit[i, j, k] = grid.flame[i, j, k] + wp.cw_mul(smoke, wp.vec4(light[0], light[1], light[2], 1.0))


@wp.kernel
def cast_shadow(view: View, grid: Grid, hits: wp.array2d[Hit], light: wp.array2d[wp.vec2]) -> None:
    row, column = wp.tid()
    hit, reached = hits[row, column], light[row, column]
    if hit.surface != NOTHING and reached[0] > 0.0:
        passed = wp.exp(-0.6 * _smoke_along(grid, _in_cells(grid, hit.point), view.key))
        light[row, column] = wp.vec2(reached[0] * passed, reached[1])


@wp.func
def _gather(grid: Grid, start: wp.vec3, ray: wp.vec3, enters: float, leaves: float) -> wp.vec4:
    """The light that a stretch of a ray adds, and the share that it lets through."""
    total, passed = wp.vec4(), float(1.0)
    steps = int(wp.ceil((leaves - enters) / _SEEN_STEP))
    step = (leaves - enters) / float(wp.max(steps, 1))
    for n in range(steps):
        value = _sample(grid.lit, start + ray * (enters + (float(n) + 0.5) * step))
        if value[3] > 1.0e-5:
            stopped = passed * (1.0 - wp.exp(-value[3] * step))
            total += value * (stopped / value[3])
            passed -= stopped
            if passed < _OPAQUE:
                break
    return wp.vec4(total[0], total[1], total[2], passed)


@wp.kernel
def veil_pixels(view: View, grid: Grid, hits: wp.array2d[Hit], veils: wp.array2d[wp.vec4]) -> None:
    """Put this grid behind those so far. A pixel's four samples share a ray, but each ends at its own hit."""
    row, column = wp.tid()
    rows, columns = hits.shape[0], hits.shape[1]
    first = sample_ray(view, 2 * row, 2 * column, rows, columns)
    ray = wp.normalize(first + sample_ray(view, 2 * row + 1, 2 * column + 1, rows, columns))
    start = _in_cells(grid, view.eye)
    span = _span(grid, start, ray)
    if span[1] <= span[0]:
        return
    own, known = wp.vec4(), float(-1.0e30)
    for sample in range(4):
        i, j = 2 * row + sample // 2, 2 * column + sample % 2
        end = span[1]
        if hits[i, j].surface >= 0:  # the ground is only a shadow, and hides nothing
            end = wp.clamp(wp.length(hits[i, j].point - view.eye) / grid.cell, span[0], span[1])
        if wp.abs(end - known) > 0.25:
            own, known = _gather(grid, start, ray, span[0], end), end
        front = veils[i, j]
        veils[i, j] = wp.vec4(front[0], front[1], front[2], 0.0) + own * front[3]
