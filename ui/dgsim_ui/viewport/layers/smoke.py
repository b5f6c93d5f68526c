"""Smoke and flame, as slices that face the eye, and the box that holds them."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.geometry.fog import Fog, fog_of
from dgsim.geometry.volume import Volume
from dgsim.nodes.pyro import PyroShape, PyroSource
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.layers import shapes
from dgsim_ui.viewport.layers.meshes import LAST_SELECTED
from dgsim_ui.viewport.marks import Lines, Mark, Slices, rgb
from dgsim_ui.viewport.picture import WIRE, Layer, Picture

BOX, SOURCE = rgb("#8fa3c0"), rgb("#f08a5a")

_MOST_CELLS, _MOST_HURRIED_CELLS = 100**3, 50**3
_HURRIED_SLICES, _FEWEST_SLICES = 32, 56
_EDGES = (shapes.BOX.reshape(-1, 2, 3) + 1) / 2


class SmokeBoxes(Layer):
    switch = "Smoke Boxes"
    is_exported = False

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for shape, volume in picture.contents.volumes.items():
            ends = volume.corner + _EDGES.reshape(-1, 3) * volume.shape * volume.cell
            yield Lines(ends, LAST_SELECTED if picture.is_selected(shape) else BOX, opacity=0.8)
        for node in (own for marked, _ in picture.contents.locators for own in (marked, *marked.children)):
            if isinstance(node, PyroSource):
                outline, colour = shapes.BOX if picture.value(node, "volumeShape") else shapes.BALL, SOURCE
            elif isinstance(node, PyroShape) and node not in picture.contents.volumes:
                outline, colour = shapes.BOX * (picture.value(node, "size") or 0), BOX
            else:
                continue
            if (matrix := picture.value(node, "placement")) is not None:
                ends = outline / 2 @ matrix[:3, :3] + matrix[3, :3]
                yield Lines(ends, LAST_SELECTED if picture.is_selected(node) else colour, is_on_top=True)


@attrs.frozen(eq=False)
class _Lit:
    corner: np.ndarray
    size: np.ndarray
    cell: float
    texture: np.ndarray


class Smoke(Layer):
    switch = "Smoke"
    follows_camera = True

    def __init__(self) -> None:
        self._known: dict[tuple[Volume, float, int], _Lit | None] = {}

    def marks(self, picture: Picture) -> Iterator[Mark]:
        camera, metres = picture.camera, picture.session.graph.settings.metres_per_unit
        most = _MOST_HURRIED_CELLS if picture.is_hurried and picture.is_playing else _MOST_CELLS
        keys = [(volume, metres, most) for volume in picture.contents.volumes.values()]
        self._known = {
            key: self._known[key] if key in self._known else _lit(fog_of(*key))
            for key in (keys if picture.shading != WIRE else ())
        }
        fogs = filter(None, self._known.values())
        for fog in sorted(fogs, key=lambda fog: camera.axes[2] @ (fog.corner + fog.size / 2)):
            depth = float(np.abs(camera.axes[2]) @ fog.size)
            count = _HURRIED_SLICES if picture.is_hurried else max(int(depth / fog.cell), _FEWEST_SLICES)
            picture.is_unfinished |= picture.is_hurried and not picture.is_playing
            yield Slices(
                _slices(camera, fog.corner, fog.size, count),
                (1.0, 1.0, 1.0),
                texture=fog.texture,
                corner=tuple(fog.corner),
                size=tuple(fog.size),
                spacing=depth / count / fog.cell,
            )


def _lit(fog: Fog | None) -> _Lit | None:
    """From above, and a little from the side, which sums along the grid's own axes can give."""
    if fog is None:
        return None
    smoke = fog.smoke[..., 3]
    above = np.cumsum(smoke[:, ::-1], axis=1)[:, ::-1] - smoke / 2
    beside = np.cumsum(smoke, axis=0) - smoke / 2
    light = 0.3 + 0.55 * np.exp(-0.5 * above) + 0.4 * np.exp(-0.5 * beside)
    depth = smoke + fog.flame[..., 3]
    colour = (fog.smoke[..., :3] * light[..., None] + fog.flame[..., :3]) / (depth + 1e-12)[..., None]
    texture = np.empty(fog.smoke.shape, np.uint16)
    texture[..., 3] = opacity = -np.expm1(-depth) * 65535
    texture[..., :3] = np.minimum(colour, 1) ** np.float32(1 / 2.2) * opacity[..., None]
    return _Lit(fog.corner, fog.size, fog.cell, texture)


def _slices(camera: Camera, corner: np.ndarray, size: np.ndarray, count: int) -> np.ndarray:
    """The triangles in which evenly spaced planes cut a box, the furthest first."""
    right, up, back = camera.axes
    edges = corner + _EDGES * size
    starts, ends = (edges @ back).T
    levels = min(starts.min(), ends.min()) + (np.arange(count)[:, None] + 0.5) * (np.abs(back) @ size) / count
    is_cut = (starts <= levels) != (ends <= levels)
    shares = (levels - starts) / np.where(is_cut, ends - starts, 1)
    cuts = edges[:, 0] + shares[..., None] * (edges[:, 1] - edges[:, 0])
    out = cuts - (cuts * is_cut[..., None]).sum(1, keepdims=True) / is_cut.sum(1)[:, None, None]
    order = np.where(is_cut, np.arctan2(out @ up, out @ right), np.inf).argsort(1)
    # A polygon of under six corners repeats its last.
    corners = np.take_along_axis(order, np.minimum(np.arange(6), is_cut.sum(1, keepdims=True) - 1), 1)
    fans = corners[:, [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5]]
    return np.take_along_axis(cuts, fans[..., None], 1).reshape(-1, 3)
