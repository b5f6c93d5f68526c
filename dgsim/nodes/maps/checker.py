"""The checker texture."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.nodes.maps.texture import Inputs, Texture
from dgsim.nodes.maps.varied import Spots, Texturable, color

_MIDDLE = 0.5 - 1e-6  # a vertex on the line is past it, however its UV was rounded
_OWN: dict[str, Any] = {"affects": [Texture.out_color, Texture.out_alpha], "section": "Checker"}


class Checker(Texture, type_name="checker"):
    """Two colours in a tile of two by two cells."""

    color1 = color("color1", "c1", (1, 1, 1), doc="The cell at the origin, and the one opposite.", **_OWN)
    color2 = color("color2", "c2", doc="The other two cells.", **_OWN)
    contrast = Texturable("ct", 1, soft_min=0, soft_max=1, doc="0 blends both colours to their mean.", **_OWN)

    def colors(self, inputs: Inputs, u: np.ndarray, v: np.ndarray, spots: Spots) -> np.ndarray:
        sign = np.where((u > _MIDDLE) == (v > _MIDDLE), -1, 1)
        share = (0.5 + 0.5 * sign * spots.read(inputs["contrast"]))[:, None]
        return (1 - share) * spots.read_color(inputs["color1"]) + share * spots.read_color(inputs["color2"])
