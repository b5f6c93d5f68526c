"""What the solver is told about particles, in SI. Nothing here loads torch."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar, Literal

import attrs
import numpy as np

if TYPE_CHECKING:
    from dgsim.solver.events import Trigger

EmitterKind = Literal["directional", "omni", "surface", "volume"]
VolumeShape = Literal["cube", "sphere", "cylinder"]
MOST_GRAINS = 4_000_000  # in one system; each takes a little over a kilobyte
_USUAL_COUNT = 5000


@attrs.frozen(kw_only=True)
class Grains:
    """The material of a particle system. To the layout it is one pinned point that meets nothing."""

    density: ClassVar[float] = 1.0  # of that point
    drag: ClassVar[float] = 0.0

    radius: float  # m
    mass: float  # kg, of each
    friction: float = 0.5
    bounce: float = 0.0
    stickiness: float = 0.0  # as a `Surface` has it
    event_speed: float = math.inf  # m/s, above which its impacts on bodies and the ground are events
    air_drag: float = 0.0  # the coefficient
    collide: bool = True  # with the ground, other bodies and other systems
    self_collide: bool = True
    accepts: tuple[str, ...] = ()  # the groups that it meets; empty is all
    lifespan: float = math.inf  # s
    lifespan_range: float = 0.0  # s, about that
    most: int | None = None  # that live at once
    first_positions: np.ndarray  # [n, 3] frozen float64
    first_velocities: np.ndarray  # [n, 3]

    @property
    def expected(self) -> int:
        """About how many there will be, for choosing the threads. One that starts empty is to be filled."""
        return len(self.first_positions) or self.most or _USUAL_COUNT


@attrs.frozen
class Burst:
    trigger: Trigger
    count: int  # of grains at each place
    spacing: float  # m, within which events count as one
    places: np.ndarray | None = None  # [n, 3] frozen, in the step that releases them


@attrs.frozen(kw_only=True)
class Emitter:
    """An effect of a particle system."""

    key: int  # the same at every frame, and no other emitter's on that system
    name: str = attrs.field(eq=False)  # for messages
    kind: EmitterKind
    rate: float  # 1/s
    seed: int
    placement: np.ndarray  # [4, 3] frozen; takes (x, y, z, 1) from its own space to metres
    speed: float  # m/s; in a volume, away from its centre
    speed_range: float  # m/s, about that
    direction: tuple[float, float, float]  # in the world; of unit length, or 0
    spread: float = 0.0  # radians about that
    distances: tuple[float, float] = (0.0, 0.0)  # m from a point or a surface, the least and the most
    shape: VolumeShape = "cube"
    directed_speed: float = 0.0  # m/s, in a volume
    corners: np.ndarray | None = None  # [t, 3, 3] frozen, of a surface's triangles
    burst: Burst | None = None  # it then emits only where such events were, and not at its rate
