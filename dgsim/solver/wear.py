"""Strain, stress and damage as a state keeps them, and how damage grows. Nothing here loads torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.solver.inputs import Varying
from dgsim.solver.state import PER_POINT

STRAIN, STRESS, DAMAGE = (f"{PER_POINT}{name}" for name in ("strain", "stress", "damage"))
KEPT = {"strain": STRAIN, "stress": STRESS, "damage": DAMAGE}  # their names in `State.memory`
SCORCH = f"{PER_POINT}scorch"  # the damage of heat, which is kept whether or not the rest is measured


@attrs.frozen(kw_only=True)
class Wear:
    """An effect: the body's strain and stress are measured, and strain damages it."""

    start: float = 0.05  # the strain above which damage grows
    build_up: float = 10.0  # its rate in 1/s, for each unit of strain above that
    recovery: float = 0.0  # the rate in 1/s at which it fades otherwise
    fullness: Varying = 1.0  # the share of a soft body's lattice that is material, and so bears the load
    bending: bool = True  # whether bending and twist count, in cloth and strands
    thickness: Varying = 0.0  # m, through which bending strains a cloth
    is_plate: bool = False  # whether that cloth is solid, and not of fibres that slide over each other

    def after(self, damage: np.ndarray, first: np.ndarray, last: np.ndarray, seconds: float) -> np.ndarray:
        """The damage once the strain has gone evenly from `first` to `last`. It is exact for any step."""
        early, late = (np.maximum(strain.astype(float) - self.start, 0) for strain in (first, last))
        change = np.abs(last.astype(float) - first)
        is_crossing = (early > 0) != (late > 0)
        above = np.divide(early + late, change, out=(late > 0).astype(float), where=is_crossing).clip(0, 1)
        grown = self.build_up * seconds * above * (early + late) / 2
        faded = self.recovery * seconds * (1 - above)
        return np.where(
            late > 0,
            np.minimum(np.maximum(damage - faded, 0) + grown, 1),
            np.maximum(np.minimum(damage + grown, 1) - faded, 0),
        )
