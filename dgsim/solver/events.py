"""What happened in a step: impacts, tears and breaks. Nothing here loads torch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, get_args

import attrs
import numpy as np

from dgsim.solver.inputs import Identity, Inputs

if TYPE_CHECKING:
    from dgsim.solver.cast_state import CastState

EventKind = Literal["contact", "tear", "break"]
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)


@attrs.frozen
class ReportsContact:
    """An effect: the body's impacts are events. Tears and breaks always are."""

    least_speed: float = 0.2  # m/s at which the two sides close


@attrs.frozen(eq=False)
class Events:
    """Of one kind, on the same bodies."""

    kind: EventKind
    bodies: tuple[Identity, ...]  # a contact with only one is with the ground
    places: np.ndarray  # [n, 3] float64, in metres
    speeds: np.ndarray | None = None  # [n] in m/s, at which a contact's two sides closed


@attrs.frozen
class Trigger:
    kind: EventKind
    body: Identity | None = None  # None is any

    def matches(self, events: Events) -> bool:
        return events.kind == self.kind and (self.body is None or self.body in events.bodies)


def triggered(state: CastState, trigger: Trigger) -> np.ndarray:
    """[n, 3] in metres, the places of the matching events in the step that led to this state."""
    return np.concatenate([np.zeros((0, 3)), *(e.places for e in state.solved.events if trigger.matches(e))])


def burst_places(state: CastState, trigger: Trigger, width: float) -> np.ndarray:
    """The same, but those in one cube of this width count as one, so that a finer mesh releases no more."""
    places = triggered(state, trigger)
    _, groups = np.unique((places - places.min(0, initial=np.inf)) // width, axis=0, return_inverse=True)
    sums = np.column_stack([np.bincount(groups.ravel(), own) for own in places.T])
    return sums / np.bincount(groups.ravel())[:, None]


def identities_of(inputs: Inputs, *indices: int) -> tuple[Identity, ...]:
    """Each once. Bodies that were given none go by their indices."""
    return tuple(inputs.identities[k] if inputs.identities else ("", k) for k in sorted(set(indices)))
