"""The grid, and the ground that a nucleus may have."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from dgsim import DgsimError
from dgsim.nodes.nucleus.conversion import ground
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.layers.shapes import across
from dgsim_ui.viewport.marks import Film, Lines, Mark, rgb
from dgsim_ui.viewport.picture import Layer, Picture

AXIS_COLOURS = "#e0605c", "#7fc65a", "#5a8fe8"

_REACH = 1.1  # of the camera's distance
_SUNK = -0.01  # so that a mesh which lies on the floor covers it
_LINE, _GROUND = rgb("#aab2c0"), rgb("#8a7f6c")


def grid_spacing(camera: Camera) -> float:
    """A power of ten that suits the distance, in any unit."""
    return 10.0 ** math.floor(math.log10(camera.distance / 8))


class Grid(Layer):
    switch = "Grid"
    follows_camera = True

    def marks(self, picture: Picture) -> Iterator[Mark]:
        camera = picture.camera
        facing = int(np.abs(camera.axes[2]).argmax()) if camera.is_orthographic else 1
        plane = [axis for axis in range(3) if axis != facing]
        centre, reach = np.array(camera.centre), camera.distance * _REACH
        # In a flat view it lies behind everything.
        centre[facing] = -camera.distance * 50 if camera.is_orthographic else 0
        spacing, fading = grid_spacing(camera), (*centre, reach)
        fine = float(np.interp(camera.distance / spacing, (8, 80), (0.2, 0.04)))
        for along, other in (plane, plane[::-1]):
            for step, opacity in ((spacing, fine), (spacing * 10, 0.22)):
                first, last = (round((centre[other] + side) / step) for side in (-reach, reach))
                lines = _lines(centre, reach, along, other, np.arange(first, last + 1) * step)
                yield Lines(lines, _LINE, opacity=opacity, fading=fading, lift=_SUNK)
            axis = _lines(centre, reach, along, other, np.zeros(1))
            yield Lines(axis, rgb(AXIS_COLOURS[along]), opacity=0.6, fading=fading, lift=_SUNK)


def _lines(centre: np.ndarray, reach: float, along: int, other: int, places: np.ndarray) -> np.ndarray:
    ends = np.tile(centre, (len(places), 2, 1))
    ends[:, :, along] += -reach, reach
    ends[:, :, other] = places[:, None]
    return ends.reshape(-1, 3)


class GroundPlane(Layer):
    """It is endless, so it fades away around whatever the camera looks at."""

    switch = "Ground Plane"
    follows_camera = True

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for nucleus in picture.nuclei:
            if not (picture.value(nucleus, "usePlane") and (values := picture.value(nucleus, "environment"))):
                continue
            try:
                plane = ground(values, values["placement"] if values["useTransform"] else np.eye(4), 1, "")
            except DgsimError:  # which the cloth shows
                continue
            normal, centre = np.array(plane.normal), np.array(picture.camera.centre)
            centre -= normal * ((centre - plane.origin) @ normal)
            reach = picture.camera.distance * 0.7
            corners = centre + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ across(normal) * reach
            yield Film(
                corners, _GROUND, [0, 1, 2, 0, 2, 3], opacity=0.55, fading=(*centre, reach), lift=_SUNK
            )
            if picture.camera.is_orthographic and abs(normal @ picture.camera.axes[2]) < 0.01:  # edge on
                yield Lines(corners[[0, 1, 1, 2, 2, 3, 3, 0]], _GROUND, width=2)
