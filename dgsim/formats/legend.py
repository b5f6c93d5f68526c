"""The legends of heat maps, burnt into a picture."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dgsim.geometry.heat import HEAT, HeatScale, ramp_colors

_PLATE, _TEXT = (32, 34, 37), (235, 235, 235)


def with_legends(picture: np.ndarray, scales: Iterable[HeatScale]) -> np.ndarray:
    """One for each distinct scale, from the lower left corner upwards."""
    image = Image.fromarray(picture)
    pen, size = ImageDraw.Draw(image), max(10, image.height // 40)
    font, margin, width = ImageFont.load_default(size), size // 2, 13 * size
    bar = np.round(255 * ramp_colors(HEAT, np.linspace(0, 1, width))).astype(np.uint8)
    left, top = 2 * margin, image.height
    for scale in dict.fromkeys(scales):
        top -= 4 * size + 2 * margin
        pen.rectangle((margin, top, left + width + margin, top + 4 * size + margin), fill=_PLATE)
        pen.text((left, top + margin), scale.title, _TEXT, font)
        image.paste(Image.fromarray(np.tile(bar, (size * 3 // 4, 1, 1))), (left, top + 2 * size))
        for share, anchor in ((0, "la"), (0.5, "ma"), (1, "ra")):
            pen.text((left + share * width, top + 3 * size), f"{share * scale.top:g}", _TEXT, font, anchor)
    return np.array(image)
