"""A nucleus's constraints as the solver's ties, in the order of their connections."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.graph import Context, Node
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.constraining import ConstraintDescription, Moment, Resolver, Stage
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim.nodes.nucleus.places import ACTIVE, PASSIVE, Slot
from dgsim.solver.tie_inputs import Side, Tie

# By their connections' indices, or for a body's own by its slot.
Constraints = Mapping[int | Slot, ConstraintDescription]


@attrs.frozen(eq=False, slots=False)
class Tied:
    """One constraint, converted."""

    description: ConstraintDescription
    resolver: Resolver
    ties: tuple[Tie, ...]
    weak_spots: tuple[Side, ...]

    @cached_property
    def key(self) -> bytes:
        return content_key(self.ties, self.weak_spots)


def read_constraints(context: Context, array: str = "inputCurrent") -> Constraints:
    return {index: found for index, found in context[array].items() if found is not None}


def own_constraints(described: Mapping[Slot, BodyDescription]) -> Constraints:
    return {slot: own for slot, body in described.items() if (own := body.links.get("ownConstraint"))}


def body_slots(nucleus: Node) -> dict[BodyHandle, Slot]:
    plugs = {Slot(array, k): nucleus[array][k] for array in (ACTIVE, PASSIVE) for k in nucleus[array].indices}
    return {BodyHandle(plug.source.node): slot for slot, plug in plugs.items() if plug.source}


class Gatherer:
    """A constraint is converted again only when it, or what it asked about, has changed."""

    def __init__(self, nucleus: Node, stage: Stage, starts: Constraints, start_frame: float) -> None:
        self._nucleus, self._stage, self._starts, self._start_frame = nucleus, stage, starts, start_frame
        self._last: dict[int | Slot, Tied] = {}

    def gather(self, constraints: Constraints, moment: Moment) -> tuple[Tied, ...]:
        self._last = {index: self._tied(index, found, moment) for index, found in constraints.items()}
        return tuple(tied for tied in self._last.values() if tied.ties or tied.weak_spots)

    def unwelded(self, slot: Slot) -> list[np.ndarray]:
        return self._parting.get(slot, [])

    @cached_property
    def _parting(self) -> dict[Slot, list[np.ndarray]]:
        found, moment = defaultdict(list), Moment(self._start_frame, {}, {})
        for index, description in self._starts.items():
            resolver = self._resolver(index, description, moment)
            for body, vertices in description.parting(resolver):
                vertices = resolver.checked(body, vertices)
                found[self._stage.slots[body]].append(vertices)
        return found

    def _tied(self, index: int | Slot, description: ConstraintDescription, moment: Moment) -> Tied:
        last = self._last.get(index)
        if last and last.description is description and last.resolver.holds_at(moment):
            return last
        resolver = self._resolver(index, description, moment)
        ties = (
            resolver.carried(attrs.evolve(tie, name=resolver.name, key=f"constraint {index} {tie.key}"))
            for tie in description.ties(resolver)
        )
        spots = map(resolver.carried_side, description.weak_spots(resolver))
        return Tied(description, resolver, tuple(ties), tuple(spots))

    def _resolver(self, index: int | Slot, description: ConstraintDescription, moment: Moment) -> Resolver:
        return Resolver(self._stage, moment, self._name(index), self._starts.get(index, description))

    def _name(self, index: int | Slot) -> str:
        if isinstance(index, Slot):
            return index.body_name(self._nucleus)
        source = self._nucleus["inputCurrent"][index].source or self._nucleus["inputStart"][index].source
        return str(source.node if source else self._nucleus)
