"""Where a texture lies in UV space."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from dgsim.graph import Bool, Context, Float, Node, Plug
from dgsim.nodes.maps.varied import Spots, Textured, inputs_of, pair

_MARGIN = 1e-5  # of a tile, so that a UV on its border is inside


class Place2dTexture(Node, type_name="place2dTexture"):
    """Repeats, shifts and turns the textures whose uvCoord it drives, in that order."""

    is_history = True

    out_uv = pair("outUV", "o", {"outU": "ou", "outV": "ov"}, affected_by=[], doc="For a texture's uvCoord.")

    _placement: dict[str, Any] = {"affects": [out_uv], "section": "Placement"}  # noqa: RUF012
    repeat_uv = pair(
        "repeatUV",
        "re",
        {"repeatU": "reu", "repeatV": "rev"},
        1,
        doc="How many tiles fit in the unit square.",
        **_placement,
    )
    offset = pair(
        "offset",
        "of",
        {"offsetU": "ofu", "offsetV": "ofv"},
        doc="Is added to the UVs, in tiles.",
        **_placement,
    )
    rotate_uv = Float(
        "r",
        name="rotateUV",
        type="doubleAngle",
        unit="degrees",
        doc="Turns the pattern clockwise about the middle of its first tile.",
        **_placement,
    )
    wrap_u = Bool("wu", True, doc="Off shows defaultColor beyond the first tile along u.", **_placement)
    wrap_v = Bool("wv", True, doc="Off shows defaultColor beyond the first tile along v.", **_placement)

    def compute(self, plug: Plug, context: Context) -> Any:
        inputs = inputs_of(plug, context)
        origin = Spots(np.zeros((1, 2)))
        return tuple(
            Textured(_placed(inputs, origin)[axis][0], partial(_coordinate, inputs, axis))
            for axis in range(2)
        )


def _placed(inputs: dict[str, Any], spots: Spots) -> tuple[np.ndarray, np.ndarray]:
    u, v = (
        spots.uvs[:, axis] * spots.read(inputs["repeatUV"][axis]) + spots.read(inputs["offset"][axis])
        for axis in range(2)
    )
    if not inputs["rotateUV"]:
        return u, v
    angle = math.radians(inputs["rotateUV"])
    cos, sin = math.cos(angle), math.sin(angle)
    return 0.5 + cos * (u - 0.5) - sin * (v - 0.5), 0.5 + sin * (u - 0.5) + cos * (v - 0.5)


def _coordinate(inputs: dict[str, Any], axis: int, spots: Spots) -> np.ndarray:
    along = _placed(inputs, spots)[axis]
    if inputs[("wrapU", "wrapV")[axis]]:
        return along
    return np.where(np.abs(along - 0.5) <= 0.5 + _MARGIN, along, np.nan)
