"""Particles, as balls or, where they are many or small, as dots."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.geometry.particles import balls
from dgsim_ui.viewport.layers.meshes import highlight
from dgsim_ui.viewport.marks import Dots, Mark, Surface, rgb
from dgsim_ui.viewport.picture import Layer, Picture

SAND = rgb("#dcc08a")
_MOST_BALLS = 2000
_SMALLEST_BALL, _SMALLEST_DOT = 6.0, 2.0  # pixels across
_SHADES = np.linspace(0.62, 1, 7, dtype=np.float32)[:, None]  # or a heap of dots would be one flat patch


class Particles(Layer):
    follows_camera = True

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for drawn in picture.contents.drawn:
            if (ids := drawn.mesh.topology.ids) is None:
                continue
            glow = highlight(picture, drawn)
            colour = tuple((0.6 * np.array(SAND) + 0.4 * np.array(glow)).tolist()) if glow else SAND
            size = 2 * drawn.widest / picture.camera.pixel_size(drawn.middle)
            if len(ids) <= _MOST_BALLS and size >= _SMALLEST_BALL:
                made, normals = balls(drawn.mesh)
                yield Surface(made.points, colour, made.topology.indices.reshape(-1, 3), normals=normals)
            else:
                shades = (_SHADES * colour).take(ids % len(_SHADES), axis=0)
                yield Dots(drawn.mesh.points, shades, size=max(size, _SMALLEST_DOT), lift=0.0)
