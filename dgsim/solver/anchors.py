"""The anchors of ties, seen as bodies, so that they can jump with the cloth that they hold."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

import attrs
import numpy as np

from dgsim.geometry.mesh import Topology
from dgsim.solver.inputs import Affected, Body, Identity, Inputs
from dgsim.solver.tie_inputs import Anchor, Side, Tie, Ties

Place = tuple[Identity | None, str, bool]  # whose effect the tie is, its key, and whether on its second side
_Owner = TypeVar("_Owner", bound=Affected)
_NO_FACES = Topology(np.zeros(0, np.int32), np.zeros(0, np.int32))


@attrs.frozen(eq=False)
class Hold:
    """An anchor over one frame."""

    before: Body
    after: Body
    held: Identity | None  # the body on its tie's other side


def holds(before: Inputs, after: Inputs) -> dict[Place, Hold]:
    earlier, found = _anchors(before), {}
    for place, (anchor, held) in _anchors(after).items():
        if place in earlier and len(earlier[place][0].points) == len(anchor.points) > 0:
            found[place] = Hold(_as_body(earlier[place][0]), _as_body(anchor), held)
    return found


def with_anchors(inputs: Inputs, bodies: Mapping[Place, Body]) -> Inputs:
    """The anchors in these places take those bodies' points."""

    def moved(side: Side, place: Place) -> Side:
        if not (place in bodies and isinstance(side.body, Anchor)):
            return side
        return attrs.evolve(side, body=attrs.evolve(side.body, points=bodies[place].points))

    def retied(tie: Tie, identity: Identity | None) -> Tie:
        first, second = (
            moved(tie.first, (identity, tie.key, False)),
            moved(tie.second, (identity, tie.key, True)),
        )
        return attrs.evolve(tie, first=first, second=second)

    def changed(owner: _Owner, identity: Identity | None) -> _Owner:
        effects = (
            Ties(tuple(retied(tie, identity) for tie in effect.ties)) if isinstance(effect, Ties) else effect
            for effect in owner.effects
        )
        return attrs.evolve(owner, effects=tuple(effects))

    return Inputs(
        changed(inputs.world, None), tuple(map(changed, inputs.bodies, inputs.identities)), inputs.identities
    )


def _anchors(inputs: Inputs) -> dict[Place, tuple[Anchor, Identity | None]]:
    owners = [*zip(inputs.identities, inputs.bodies, strict=True), (None, inputs.world)]
    return {
        (identity, tie.key, is_second): (side.body, identity if other.body is None else other.body)
        for identity, owner in owners
        for tie in (owner.effect(Ties) or Ties(())).ties
        for is_second, side, other in ((False, tie.first, tie.second), (True, tie.second, tie.first))
        if isinstance(side.body, Anchor) and not isinstance(other.body, Anchor)
    }


def _as_body(anchor: Anchor) -> Body:
    return Body(name="an anchor", points=anchor.points, topology=_NO_FACES)
