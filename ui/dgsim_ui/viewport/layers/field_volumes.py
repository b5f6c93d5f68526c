"""The shapes to which Maya's fields are confined."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from dgsim.nodes.forces.region import FieldVolume
from dgsim_ui.viewport.layers import shapes
from dgsim_ui.viewport.layers.forces import colour_of
from dgsim_ui.viewport.marks import Lines, Mark
from dgsim_ui.viewport.picture import Layer, Picture

_CUBE, _SPHERE, _CYLINDER, _CONE, _TORUS = range(1, 6)  # of volumeShape
_STEPS = 48  # in a whole turn


class FieldVolumes(Layer):
    switch = "Forces"
    is_exported = False

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for node, _ in picture.contents.locators:
            if isinstance(node, FieldVolume) and (shape := picture.value(node, "volumeShape")):
                names = "placement", "volumeOffset", "volumeSweep", "sectionRadius"
                placement, offset, sweep, section = values = [picture.value(node, name) for name in names]
                if all(value is not None for value in values):
                    points = outline(shape, math.radians(sweep), section) + offset
                    yield Lines(points @ placement[:3, :3] + placement[3, :3], colour_of(picture, node))


def outline(shape: int, sweep: float, section: float) -> np.ndarray:
    """As in `shapes`. A round one is a profile, turned about Y."""
    if shape == _CUBE:
        return shapes.BOX
    profile, rings = _profile(shape, section)
    ribs = [_turned(profile, angle) for angle in np.linspace(0, sweep, math.ceil(sweep / (np.pi / 2)) + 1)]
    arcs = [_turned(point, np.linspace(0, sweep, _STEPS + 1)) for point in profile[rings]]
    if sweep < math.tau and shape != _TORUS:  # the two cut faces meet on the axis
        ribs.append(_turned(profile[[0, -1]], 0.0))
    return np.concatenate([line.repeat(2, axis=0)[1:-1] for line in (*ribs, *arcs)])


def _profile(shape: int, section: float) -> tuple[np.ndarray, list[int]]:
    """[n, 2] distances from the axis and heights; and which of them are drawn all the way round."""
    angles = np.linspace(0, math.tau, _STEPS + 1)
    circle, quarter = np.stack([np.sin(angles), np.cos(angles)], axis=1), _STEPS // 4
    if shape == _SPHERE:
        return circle[: 2 * quarter + 1], [quarter // 2, quarter, 3 * quarter // 2]
    if shape == _CYLINDER:
        return np.array([(0.0, 1), (1, 1), (1, -1), (0, -1)]), [1, 2]
    if shape == _CONE:
        return np.array([(0.0, 1), (1, 0), (0, 0)]), [1]
    tube = circle * section
    return np.column_stack([np.maximum(tube[:, 0] + 1, 0), tube[:, 1]]), list(range(0, _STEPS, quarter))


def _turned(profile: np.ndarray, angles: np.ndarray | float) -> np.ndarray:
    out, up = profile.T
    return np.stack(np.broadcast_arrays(out * np.cos(angles), up, -out * np.sin(angles)), axis=1)
