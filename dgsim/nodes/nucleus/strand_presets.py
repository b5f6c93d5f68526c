"""Kinds of strand by name, in metres. docs/strands.md says how far to trust each figure."""

from __future__ import annotations

from typing import NamedTuple


class StrandPreset(NamedTuple):
    """The fields are the nStrands node's attributes."""

    radius: float  # m
    density: float  # kg/m^3
    stretchStiffness: float  # N
    bendingStiffness: float  # N m^2
    twistStiffness: float  # N m^2
    damping: float  # s
    friction: float
    clampEnds: bool = False
    pinPoints: str = "None"


STRAND_PRESETS = {
    # A wisp of some forty fibres with air between them, each of 40 micrometres and 4 GPa.
    "Hair": StrandPreset(0.0005, 300, 200, 5e-7, 4e-7, 0.02, 0.2, clampEnds=True, pinPoints="Roots"),
    # Fibres that slide over each other bend far more easily than a solid rod of their strength.
    "Rope": StrandPreset(0.005, 700, 2e4, 2e-4, 4e-4, 0.01, 0.6),
    "Cable": StrandPreset(0.004, 2500, 1e5, 2e-2, 1.5e-2, 0.01, 0.4, clampEnds=True),
    "String": StrandPreset(0.001, 600, 1000, 2e-7, 3e-7, 0.005, 0.4),
}
