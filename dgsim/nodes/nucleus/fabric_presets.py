"""Real fabrics by name. docs/cloth.md gives the sources in full, and how far to trust each figure."""

from __future__ import annotations

from typing import NamedTuple

from dgsim.base.errors import MissingNameError, suggestion


class Preset(NamedTuple):
    """The fields are the fabric node's attributes."""

    density: float  # kg/m^2
    stretchWarp: float  # N/m
    stretchWeft: float  # N/m
    shear: float  # N/m
    bend: float  # N m
    stretchLimit: float = 1.0


PRESETS = {
    # The bends of cotton and denim are tuned to the Cusick drape that is usual for them.
    # Estimates throughout.
    "silk": Preset(0.06, 500, 500, 10, 1e-6),
    "leather": Preset(0.8, 8000, 8000, 3000, 5e-4),
    # The density is from Penava, Simic-Penava and Knezic 2014; the rest are estimates.
    "cotton": Preset(0.150, 10000, 4000, 67, 2.4e-5),
    # The small-strain fits of Wang, O'Brien and Ramamoorthi 2011.
    "polyester": Preset(0.113, 86, 340, 14, 4.7e-6),
    "tablecloth": Preset(0.128, 4000, 4060, 19, 1e-5),
    "trouser": Preset(0.220, 4030, 4070, 105, 3e-5),
    "blanket": Preset(0.228, 300, 490, 30, 2.2e-5),
    "denim": Preset(0.324, 410, 2030, 53, 9e-5),
    # The same source. A knit stiffens as its loops close, which an estimated limit stands in for.
    "tshirt": Preset(0.187, 33, 69, 37, 5.2e-6, 0.4),
    "ribKnit": Preset(0.276, 86, 130, 83, 9e-6, 0.5),
    "swimwear": Preset(0.204, 96, 210, 61, 1.4e-5, 0.6),
}
_BY_VOLUME = ("volumeDensity", "modulus", "shearModulus", "bendModulus")


def preset_values(name: str) -> dict[str, float]:
    """A preset's values by attribute. Case, spaces and hyphens in the name do not matter."""
    wanted = "".join(filter(str.isalnum, str(name))).lower()
    for known, preset in PRESETS.items():
        if known.lower() == wanted:
            return preset._asdict() | dict.fromkeys(_BY_VOLUME, 0)
    raise MissingNameError(
        f"There is no fabric preset '{name}'.{suggestion(str(name), PRESETS)} "
        f"The presets are {', '.join(sorted(PRESETS))}."
    )
