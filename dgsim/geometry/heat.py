"""Heat maps: a measure at each point as a colour from blue to red."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh

HEAT = "#1f3fd6", "#18b4e8", "#3ccf52", "#f6df26", "#e5261c"


def ramp_colors(ramp: Sequence[str], shares: np.ndarray) -> np.ndarray:
    """[n, 3] sRGB from 0 to 1, at these shares of the way along evenly spaced colours."""
    stops = np.array([list(bytes.fromhex(color[1:])) for color in ramp]) / 255
    places = np.linspace(0, 1, len(ramp))
    return np.stack([np.interp(shares, places, part) for part in stops.T], axis=1, dtype=np.float32)


@attrs.frozen
class HeatScale:
    measure: str  # its name in `Mesh.measures`
    unit: str
    top: float  # the value that is red

    @property
    def title(self) -> str:
        return self.measure.capitalize() + (f" ({self.unit})" if self.unit else "")

    def colors(self, mesh: Mesh) -> np.ndarray:
        """[n, 3] sRGB. A mesh that has not been measured yet is blue."""
        return ramp_colors(HEAT, mesh.measures.get(self.measure, np.zeros(len(mesh.points))) / self.top)
