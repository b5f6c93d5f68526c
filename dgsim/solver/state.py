"""All that one frame hands to the next."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from dgsim.solver.events import Events

# By a body's index in the inputs and a name. An array depends on that body alone, and on no place or turn of
# it, unless its name ends in "places" or "vectors": it is then [n, 3] in world space.
Memory = Mapping[tuple[int, str], np.ndarray]
PER_POINT = "point "  # begins the name of one with a row for each of the body's points, which a tear copies
NO_CROSSINGS = np.zeros((0, 2), np.int32)


@attrs.frozen
class Pace:
    """What one frame tells the next about its count of substeps."""

    factor: float = 1.0  # over the least count
    stretch: float = 0.0  # the false stretch that it ended with
    forced: float = 0.0  # stretch that the most substeps did not cure: pins or colliders force it
    failed: float = 0.0  # the factor at which a frame last had to be done again, and
    relapses: float = (
        0.0  # how often that has happened after coming back down to such a factor. Both fade with slack.
    )
    vigilance: float = 0.0  # searches for contact, for each cell that the quickest of the cloth sweeps past


@attrs.frozen
class State:
    """Arrays are over the cloth's points in the solver's order, and are never written to again."""

    positions: np.ndarray  # [m, 3] float64, so that a scene far from the origin moves as one at it
    velocities: np.ndarray  # [m, 3] float32
    pace: Pace = attrs.Factory(Pace)
    elapsed: float = 0.0  # s since the start
    substeps: int = 0  # that led here from the frame before
    # [n, 2] for each edge that passes through a face that it should meet: its slot in the trees, and marks
    crossed: np.ndarray = NO_CROSSINGS

    traces: np.ndarray | None = None  # ballast and fatigue, as in `dgsim.gpu.points.Points`; None if all 0
    memory: Memory = attrs.Factory(dict)  # of the features
    events: tuple[Events, ...] = ()  # of the step that led here

    @property
    def crossings(self) -> int:
        return len(self.crossed)

    @property
    def pinched(self) -> np.ndarray:
        """The points whose shifts have opposed each other."""
        return np.flatnonzero([] if self.traces is None else np.square(self.traces[:, 1:4]).sum(1) > 2)

    @property
    def arrays(self) -> list[np.ndarray]:
        arrays = self.positions, self.velocities, self.crossed, self.traces, *self.memory.values()
        happened = (array for own in self.events for array in (own.places, own.speeds))
        return [array for array in (*arrays, *happened) if array is not None]
