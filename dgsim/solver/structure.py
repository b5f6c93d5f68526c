"""What the step needs to know of any solved body: cloth, a soft body or strands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from dgsim.solver.easing import Easing
    from dgsim.solver.inputs import Body
    from dgsim.solver.state import State

EFFORT = {"draft": 0.6, "normal": 1.0, "high": 2.0, "reference": 8.0}  # times the least count of substeps
LONGEST_STEP = 1 / 384  # s, at normal quality
EARTH = 9.81  # m/s^2: even with no gravity, cloth meets accelerations of this order
FINE = 20  # the percentile of points that sets the step, so that a few slivers do not


class Structure(Protocol):
    """A body's rest state. Arrays are over its points, in the order of its `Shape`."""

    @property
    def bulk(self) -> np.ndarray:
        """What the material's density multiplies to give a mass: an area, a volume or a length."""

    @property
    def point_areas(self) -> np.ndarray:
        """In m^2, on which the air and other loads act. None of them is 0."""

    @property
    def spacing(self) -> np.ndarray:
        """In metres, between a point and its neighbours."""

    @property
    def diagonals(self) -> np.ndarray:
        """[d, 2] neighbours that no edge of the shape joins."""


class Gauge(Protocol):
    """The steps that one body needs, in seconds at normal quality, and its false stretch."""

    remedy: str  # what to use instead, if it needs too many
    spacing: float  # m between its points, where they are close
    sag_step: float  # under Earth's gravity. A frame that stretches too far is done again with shorter ones.
    bend_step: float  # that its stiffness needs, whatever the load

    def set_material(self, body: Body) -> None: ...

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        """The strain that is the solver's error, and not the material's. `tension` is in N/m."""
