"""Which bodies take part in one frame, and how each comes in. It is in SI, and loads no torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.solver.inputs import Body, Identity, Inputs, Vector, World

Role = tuple[Identity, bytes]


@attrs.frozen
class Teleport:
    """An effect: where what leads the body moves further than this in one frame, that is a jump."""

    distance: float  # m


@attrs.frozen
class Past:
    """Of a body that goes on from a cache, as if it had been solved all along."""

    body: Body  # in the frame before, as it would have been solved
    elapsed: float  # s since its start
    first_positions: np.ndarray | None  # as in the entrance that it made then


@attrs.frozen
class Entrance:
    """The state in which a body begins to be solved. Arrays are frozen, [n, 3] in the order of its input."""

    positions: np.ndarray | None = None  # None for the body's own points
    velocities: np.ndarray | Vector = (0.0, 0.0, 0.0)
    substeps: int = 0  # with which the positions were reached: with far fewer, the cloth would sag and bounce
    past: Past | None = None
    inner: dict[str, np.ndarray] | None = None  # an `InnerState` from a cache


@attrs.frozen(eq=False, kw_only=True)
class Member:
    identity: Identity
    start: Body  # at its own start, which gives the rest shape
    start_key: bytes  # the content of `start`
    body: Body
    entrance: Entrance | None = None  # given if it is solved, and was not in the frame before

    @property
    def is_solved(self) -> bool:
        return self.body.material is not None

    @property
    def past(self) -> Past | None:
        return self.entrance.past if self.entrance else None

    @property
    def role(self) -> Role:
        """A body keeps its state for as long as this stays the same."""
        return self.identity, self.start_key

    def first_motion(self) -> tuple[np.ndarray, np.ndarray]:
        """[n, 3] the positions and the velocities with which it comes in."""
        entrance = self.entrance or Entrance()
        positions = self.body.points if entrance.positions is None else entrance.positions
        return positions, np.broadcast_to(entrance.velocities, positions.shape)


@attrs.frozen(eq=False)
class Roll:
    """All that takes part in one frame."""

    world: World
    members: tuple[Member, ...]
    on_the_way: tuple[Roll, ...] = ()  # the same members at even times since the frame before
    first: Roll | None = None  # the frame in which its members with a past began

    @property
    def inputs(self) -> Inputs:
        return Inputs(
            self.world,
            tuple(member.body for member in self.members),
            tuple(member.identity for member in self.members),
        )
