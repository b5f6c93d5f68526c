"""How a cloth has torn so far. It is part of the state, and loads no torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.opening import Opening
from dgsim.solver.inputs import Body
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.members import Member
from dgsim.solver.state import Memory

_LEAST_ROOM, _POINTS_PER_SPARE = 64, 12
_GROWTH = 3


def _ints(values: np.ndarray) -> np.ndarray:
    return frozen_array(values, np.int32)


@attrs.frozen
class Torn:
    """Tears run along the sides of polygons, and give the corners on one side a copy of their point."""

    parents: np.ndarray = attrs.field(converter=_ints)  # for each new point, the whole cloth's that it copies
    point_at: np.ndarray = attrs.field(converter=_ints)  # [corners] the solver's point
    copied: np.ndarray = attrs.field(converter=_ints)  # for each new vertex, the input's that it copies
    vertex_at: np.ndarray = attrs.field(converter=_ints)  # [corners] the output's vertex

    @classmethod
    def recalled(cls, memory: Memory, body: int) -> Torn | None:
        if (body, "torn parents") not in memory:
            return None
        return cls(*(memory[body, f"torn {field.name}"] for field in attrs.fields(cls)))

    def remembered(self, body: int) -> Memory:
        return {(body, f"torn {name}"): kept for name, kept in attrs.asdict(self, recurse=False).items()}

    def of_output(self, of_input: np.ndarray) -> np.ndarray:
        """The solver's point for each vertex of the output."""
        points = np.append(of_input, of_input[self.copied])
        points[self.vertex_at] = self.point_at
        return points

    def opening(self, vertices: int) -> Opening:
        """Of an input with this many vertices."""
        return Opening(np.append(np.arange(vertices, dtype=np.int32), self.copied), self.vertex_at)


def first_room(member: Member) -> int:
    """How many spare points a body gets once it may tear."""
    return room_for(member.start, 1) if member.body.effect(Tearing) else 0


def room_for(start: Body, new_points: int) -> int:
    """More room needs a new simulator, so it comes in large steps."""
    room = max(_LEAST_ROOM, len(start.points) // _POINTS_PER_SPARE)
    while room < new_points:
        room *= _GROWTH
    return room
