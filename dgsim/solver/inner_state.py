"""What a body remembers besides its motion, such as creases, gas and links, for a cache to keep."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.solver.inputs import Body
from dgsim.solver.material_inputs import Rest
from dgsim.solver.provenance import solver_version
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.state import Pace, State
from dgsim.solver.tie_inputs import Unwelded
from dgsim.solver.wear import STRAIN, STRESS

if TYPE_CHECKING:
    from dgsim.solver.cast_state import Seat

InnerState = Mapping[str, np.ndarray]  # by the names in `State.memory`, and these two:
_BUILD, _PACE = "build", "pace"
_LEFT_OUT = STRAIN, STRESS  # which are measured afresh in each frame


def _build_of(start: Body) -> np.ndarray:
    """A key of all that decides how many elements the body has, and in which order."""
    topology, material = start.topology, start.material
    key = content_key(
        *(solver_version(), type(material).__name__, start.points),
        *(topology.counts, topology.indices, topology.segments, start.effect(Unwelded)),
        (start.effect(Rest) or Rest()).pattern_scale,
        material.tets if isinstance(material, Solid) else None,
    )
    return np.frombuffer(key, np.uint8)


def inner_state(state: State, seat: Seat) -> InnerState:
    own = {
        name: kept
        for (index, name), kept in state.memory.items()
        if index == seat.index and name not in _LEFT_OUT
    }
    return own | {_BUILD: _build_of(seat.start), _PACE: np.array(attrs.astuple(state.pace), float)}


def fits(inner: InnerState, start: Body) -> bool:
    return _PACE in inner and np.array_equal(inner.get(_BUILD, ()), _build_of(start))


def recalled(state: State, body: int, inner: InnerState) -> State:
    """With the inner state of a body that comes in. The pace with more substeps counts."""
    memory = {(body, name): kept for name, kept in inner.items() if name not in (_BUILD, _PACE)}
    pace = max(Pace(*inner[_PACE].tolist()), state.pace, key=lambda own: own.factor)
    return attrs.evolve(state, memory={**state.memory, **memory}, pace=pace)
