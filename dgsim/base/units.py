"""Units of length and of time, under Maya's names."""

from __future__ import annotations

import math
import re

from dgsim.base.errors import MissingNameError

METRES_PER_UNIT = {"mm": 0.001, "cm": 0.01, "m": 1.0, "km": 1000.0, "in": 0.0254, "ft": 0.3048, "yd": 0.9144}
FRAME_RATES = {
    "game": 15.0,
    "film": 24.0,
    "pal": 25.0,
    "ntsc": 30.0,
    "show": 48.0,
    "palf": 50.0,
    "ntscf": 60.0,
}
_LONG_NAMES = {
    "millimeter": "mm",
    "centimeter": "cm",
    "meter": "m",
    "kilometer": "km",
    "inch": "in",
    "inches": "in",
    "foot": "ft",
    "feet": "ft",
    "yard": "yd",
}


def length_unit(name: str) -> str:
    """The short name ("cm") of a unit given by any usual spelling ("centimetres")."""
    word = str(name).strip().lower().replace("metre", "meter")
    short = _LONG_NAMES.get(word) or _LONG_NAMES.get(word.removesuffix("s"), word)
    if short not in METRES_PER_UNIT:
        raise MissingNameError(f"'{name}' is not a unit of length; use one of {', '.join(METRES_PER_UNIT)}.")
    return short


def metres_per_unit(name: str) -> float:
    return METRES_PER_UNIT[length_unit(name)]


def frame_rate(name: str | float) -> float:
    """Frames a second, from a number, "30fps" or a name such as "film"."""
    word = str(name).strip().lower()
    number = re.fullmatch(r"(\d+\.?\d*)\s*(fps)?", word)
    rate = float(number[1]) if number else FRAME_RATES.get(word, 0.0)
    if not 0 < rate < math.inf:
        raise MissingNameError(
            f"'{name}' is not a frame rate; use '30fps' or one of {', '.join(FRAME_RATES)}."
        )
    return rate
