"""The state of a changing set of bodies. It loads no torch."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from dgsim.geometry.breaks import opening_at
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import Opening
from dgsim.solver.anchors import Place
from dgsim.solver.inputs import Body, Identity
from dgsim.solver.jumps import Jump, Stride
from dgsim.solver.members import Role
from dgsim.solver.pyro.state import Smoke
from dgsim.solver.rod_inputs import BROKEN
from dgsim.solver.state import State
from dgsim.solver.torn import Torn
from dgsim.solver.wear import KEPT, SCORCH

_NOTHING = State(np.zeros((0, 3)), np.zeros((0, 3), np.float32))


@attrs.frozen(eq=False)
class Seat:
    """Where a body lies in a state. The order of its points is the same in any company."""

    role: Role
    start: Body
    index: int  # among the simulator's bodies
    rows: slice
    of_input: np.ndarray
    room: int = 0  # among its rows, for the points that tears add

    @property
    def is_solved(self) -> bool:
        return self.start.material is not None

    @property
    def mesh(self) -> Mesh:
        """As it started."""
        return Mesh(self.start.points, self.start.topology)


Seats = Mapping[Identity, Seat]  # in the order of the simulator's bodies


@attrs.frozen(eq=False)
class CastState:
    """All that one frame hands to the next. While no body is solved, it has no seats."""

    seats: Seats = attrs.Factory(dict)
    solved: State = _NOTHING
    strides: Mapping[Identity | Place, Stride] = attrs.Factory(dict)  # also of the anchors of ties
    jumps: Mapping[Identity, Jump] = attrs.Factory(dict)  # that led here
    overlaps: Mapping[Role, np.ndarray] = attrs.Factory(dict)  # as in `parting`, while they last
    least_substeps: float = 0.0  # that an entrance asked for, fading
    # [samples, n, 3] where each solved body was at even times since the frame before, with the vertices that
    # it had then. Empty if the inputs were read only at the frames.
    waypoints: Mapping[Identity, np.ndarray] = attrs.Factory(dict)
    smoke: Smoke | None = None  # from the first step of a pyro

    @property
    def arrays(self) -> list[np.ndarray]:
        moves = (stride.moves for stride in self.strides.values())
        gas = self.smoke.arrays if self.smoke else ()
        return [*self.solved.arrays, *self.overlaps.values(), *moves, *self.waypoints.values(), *gas]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    def solves(self, identity: Identity) -> bool:
        return identity in self.seats and self.seats[identity].is_solved

    def points(self, identity: Identity) -> np.ndarray:
        """[n, 3] of a solved body, in the order of its input, or of its opening if it has one."""
        return self.at_vertices(identity, self.solved.positions[self.seats[identity].rows])

    def mesh(self, identity: Identity) -> Mesh:
        """A solved body, with its tears."""
        whole, opening = self.seats[identity].start.topology, self.opening(identity)
        return Mesh(self.points(identity), opening.applied(whole) if opening else whole)

    def velocities(self, identity: Identity) -> np.ndarray:
        return self.at_vertices(identity, self.solved.velocities[self.seats[identity].rows])

    def measures(self, identity: Identity) -> dict[str, np.ndarray]:
        """Its strain, stress and damage, if they were measured."""
        index, memory = self.seats[identity].index, self.solved.memory
        found = {name: memory[index, kept] for name, kept in KEPT.items() if (index, kept) in memory}
        if found and (index, SCORCH) in memory:
            found["damage"] = np.minimum(found["damage"] + memory[index, SCORCH], 1)
        return {name: self.at_vertices(identity, values) for name, values in found.items()}

    def at_vertices(self, identity: Identity, values: np.ndarray) -> np.ndarray:
        """Values of a solved body's rows, in that same order."""
        seat = self.seats[identity]
        if (seat.index, BROKEN) in self.solved.memory and (opening := self.opening(identity)):
            return values.take(seat.of_input[opening.sources], axis=0)
        torn = Torn.recalled(self.solved.memory, seat.index)
        return values.take(torn.of_output(seat.of_input) if torn else seat.of_input, axis=0)

    def opening(self, identity: Identity) -> Opening | None:
        """None while the body is whole."""
        seat = self.seats[identity]
        if (broken := self.solved.memory.get((seat.index, BROKEN))) is not None:
            return opening_at(seat.start.topology, broken)
        torn = Torn.recalled(self.solved.memory, seat.index)
        return torn.opening(len(seat.of_input)) if torn else None
