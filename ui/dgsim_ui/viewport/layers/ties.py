"""Asking constraints and forces for their ties, without a solver."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh, Topology
from dgsim.graph import Node, Plug
from dgsim.nodes.forces.sew import SewForce
from dgsim.nodes.forces.spring import Spring
from dgsim.nodes.nucleus.constraining import Moment, Resolver, Stage
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
from dgsim.nodes.nucleus.forces import body_effects
from dgsim.nodes.nucleus.gathering import body_slots
from dgsim.nodes.nucleus.places import ACTIVE, Slot
from dgsim.nodes.nucleus.roles import Career
from dgsim.solver.tie_inputs import Anchor, Side, Tie, Ties
from dgsim_ui.session import Session

_LINKING_FORCES = Spring, SewForce
_NO_FACES = Topology(np.zeros(0), np.zeros(0))


def _sources(node: Node, array: str) -> list[Node]:
    plugs = node[array]
    return [source.node for index in plugs.indices if (source := plugs[index].source)]


def constraints_of(nucleus: Node) -> list[Node]:
    """With the forces on its cloths that are made of links, and strands that have a target."""
    forces = (
        force
        for cloth in _sources(nucleus, ACTIVE)
        if "forces" in cloth
        for force in _sources(cloth, "forces")
    )
    linking = dict.fromkeys(force for force in forces if isinstance(force, _LINKING_FORCES))
    attached = (body for body in _sources(nucleus, ACTIVE) if "attachTo" in body and body["attachTo"].source)
    return [*attached, *_sources(nucleus, "inputCurrent"), *linking]


class Staging:
    """A nucleus's bodies as they start, with none reduced. It holds until the scene is edited."""

    def __init__(self, session: Session, nucleus: Node) -> None:
        self._session = session
        self._last: dict[tuple[Node, float | None], tuple[list[Any], list[Tie]]] = {}
        self.start_frame: float = session.read(nucleus["startFrame"]).value or 0
        self.space_scale: float = session.read(nucleus["spaceScale"], self.start_frame).value or 1
        slots = body_slots(nucleus)
        self.bodies: dict[Any, Node] = {slot: handle.node for handle, slot in slots.items()}
        starts = {slot: session.read(body["startState"]).value for slot, body in self.bodies.items()}
        self._starts: dict[Any, BodyDescription] = {slot: start for slot, start in starts.items() if start}
        self._stage = Stage(
            name=str(nucleus),
            space_scale=self.space_scale,
            frame_rate=session.graph.settings.frame_rate,
            slots=slots,
            careers={slot: self._career(slot) for slot in self._starts},
        )

    def ties(self, node: Node, time: float | None = None) -> list[Tie]:
        """Now, or at another time. Each side's body is one of `bodies`, or an anchor."""
        is_force = isinstance(node, _LINKING_FORCES)
        name = "ownConstraint" if "ownConstraint" in node else "description"
        plugs = [node["outForce"][k] for k in node["outForce"].indices] if is_force else [node[name]]
        values = [self._session.read(plug, time).value for plug in plugs]
        last = self._last.get((node, time))
        if not (last and all(map(operator.is_, last[0], values))):
            convert = self._ties_of_force if is_force else self._ties_of_constraint
            ties = [
                tie
                for plug, value in zip(plugs, values, strict=True)
                if value
                for tie in convert(plug, value)
            ]
            last = self._last[node, time] = values, ties
        return last[1]

    def start_mesh(self, side: Side) -> Mesh:
        if isinstance(side.body, Anchor):
            return Mesh(side.body.points / self.space_scale, side.body.topology or _NO_FACES)
        return self._starts[side.body].mesh

    def is_cloth(self, side: Side) -> bool:
        return self.cloth_number(side) is not None

    def cloth_number(self, side: Side) -> int | None:
        return side.body.element if isinstance(side.body, Slot) and side.body.array == ACTIVE else None

    def _ties_of_constraint(self, plug: Plug, description: Any) -> Iterator[Tie]:
        if first := self._session.read(plug, self.start_frame).value:
            yield from description.ties(
                Resolver(self._stage, Moment(self.start_frame, {}, {}), str(plug.node), first)
            )

    def _ties_of_force(self, plug: Plug, force: Any) -> Iterator[Tie]:
        cloths = [end.node for end in plug.destinations]
        for slot in (slot for slot in self._starts if self.bodies[slot] in cloths):
            start, setting = self._starts[slot], self._setting(slot)
            alone = attrs.evolve(start, links={**start.links, "forces": {0: force}})
            for effect in body_effects(alone, setting):
                for tie in effect.ties if isinstance(effect, Ties) else ():
                    first, second = (attrs.evolve(side, body=slot) for side in (tie.first, tie.second))
                    yield attrs.evolve(tie, key=str(slot), first=first, second=second)

    def _career(self, slot: Slot) -> Career:
        start = self._starts[slot]
        return Career(slot, start, self.start_frame, partial(self._setting, slot), lambda _step: start, list)

    def _setting(self, slot: Slot) -> Setting:
        return Setting(
            name=str(self.bodies[slot]),
            space_scale=self.space_scale,
            frame_rate=self._session.graph.settings.frame_rate,
            start=self._starts[slot],
        )
