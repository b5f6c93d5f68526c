"""Running the ray caster on the configured device."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.gpu import render_fog
from dgsim.gpu import render_kernels as kernels
from dgsim.gpu.device import warp_device

__all__ = ["cast_picture"]

# Towards the lights, as amounts of the camera's right, the world's up and the level direction to the camera.
_KEY = (-0.75, 0.85, 0.55)
_FILL = (0.85, 0.1, 0.5)


def cast_picture(
    points: np.ndarray,
    triangles: np.ndarray,
    surfaces: np.ndarray,
    colors: np.ndarray,
    *,
    eye: np.ndarray,
    axes: np.ndarray,
    focal_length: float,
    ground: float,
    size: tuple[int, int],
    fogs: Sequence[tuple[np.ndarray, float, np.ndarray, np.ndarray]] = (),
) -> np.ndarray:
    """Linear RGB [height, width, 3] of triangles within about 1 of the origin, with Y up.

    `surfaces` gives each triangle's mesh, and `colors` each point's colour. The rows of `axes` are the
    camera's right, up and backward directions. `size` is width and height, in pixels as `focal_length` is.
    `fogs` has the corner, cell, smoke and flame of each `Fog`, the nearest first.
    """
    right, up, back = axes
    level = np.array([right, [0, 1, 0], np.cross(right, [0, 1, 0])])
    width, height = size
    samples = (2 * height, 2 * width)
    corners = triangles.ravel()
    fan_starts = np.concatenate([[0], np.cumsum(np.bincount(corners, minlength=len(points)))])

    with wp.ScopedDevice(warp_device()):
        view = kernels.View()
        view.eye, view.forward, view.ground = wp.vec3(*eye), wp.vec3(*-back), ground
        view.right, view.down = wp.vec3(*right / (2 * focal_length)), wp.vec3(*-up / (2 * focal_length))
        view.key, view.fill = (wp.vec3(*light @ level / np.linalg.norm(light)) for light in (_KEY, _FILL))
        mesh = wp.Mesh(wp.array(points.astype(np.float32), dtype=wp.vec3), _integers(corners))
        normals = wp.empty(len(corners), dtype=wp.vec3)
        fans = _integers(np.argsort(corners, kind="stable") // 3)
        wp.launch(kernels.corner_normals, len(corners), [mesh.id, _integers(fan_starts), fans, normals])

        hits = wp.empty(samples, dtype=kernels.Hit)
        light, scratch = wp.empty(samples, dtype=wp.vec2), wp.empty(samples, dtype=wp.vec2)
        tints = wp.array(colors.astype(np.float32), dtype=wp.vec3)
        wp.launch(kernels.trace, samples, [view, mesh.id, normals, _integers(surfaces), tints, hits, light])
        wp.launch(kernels.blur, samples, [view, hits, 0, 1, light, scratch])
        wp.launch(kernels.blur, samples, [view, hits, 1, 0, scratch, light])

        veils = wp.full(samples if fogs else (0, 0), wp.vec4(0, 0, 0, 1), dtype=wp.vec4)
        for corner, cell, smoke, flame in fogs:
            grid = render_fog.Grid()
            grid.corner, grid.cell = wp.vec3(*corner), cell
            grid.smoke, grid.flame = wp.array(smoke, dtype=wp.vec4), wp.array(flame, dtype=wp.vec4)
            grid.lit = wp.empty_like(grid.smoke)
            wp.launch(render_fog.light_cells, smoke.shape[:3], [view, mesh.id, grid])
            wp.launch(render_fog.cast_shadow, samples, [view, grid, hits, light])
            wp.launch(render_fog.veil_pixels, (height, width), [view, grid, hits, veils])

        pixels = wp.empty((height, width), dtype=wp.vec3)
        wp.launch(kernels.shade, (height, width), [view, hits, light, veils, pixels])
        return pixels.numpy().copy()


def _integers(values: np.ndarray) -> wp.array:
    return wp.array(values.astype(np.int32), dtype=int)
