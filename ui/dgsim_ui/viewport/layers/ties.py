"""Asking constraints and forces for their ties, without a solver."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh, Topology
from dgsim.graph import Node
from dgsim.nodes.forces.sew import SewForce
from dgsim.nodes.forces.spring import Spring
from dgsim.nodes.nucleus.constraining import Moment, Resolver, Stage
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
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
    """With the forces on its cloths that are made of links."""
    forces = (
        force
        for cloth in _sources(nucleus, ACTIVE)
        if "forces" in cloth
        for force in _sources(cloth, "forces")
    )
    linking = dict.fromkeys(force for force in forces if isinstance(force, _LINKING_FORCES))
    return [*_sources(nucleus, "inputCurrent"), *linking]


class Staging:
    """A nucleus's bodies as they start, with none reduced. It holds until the scene is edited."""

    def __init__(self, session: Session, nucleus: Node) -> None:
        self._session = session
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
        if isinstance(node, _LINKING_FORCES):
            return list(self._ties_of_force(node, time))
        read = self._session.read
        now = read(node["description"], time).value
        first = now and read(node["description"], self.start_frame).value
        if not first:
            return []
        return list(now.ties(Resolver(self._stage, Moment(self.start_frame, {}, {}), str(node), first)))

    def start_mesh(self, side: Side) -> Mesh:
        if isinstance(side.body, Anchor):
            return Mesh(side.body.points / self.space_scale, side.body.topology or _NO_FACES)
        return self._starts[side.body].mesh

    def is_cloth(self, side: Side) -> bool:
        return self.cloth_number(side) is not None

    def cloth_number(self, side: Side) -> int | None:
        return side.body.element if isinstance(side.body, Slot) and side.body.array == ACTIVE else None

    def _ties_of_force(self, node: Spring | SewForce, time: float | None) -> Iterator[Tie]:
        for index in node["outForce"].indices:
            plug = node["outForce"][index]
            force, cloths = self._session.read(plug, time).value, [end.node for end in plug.destinations]
            for slot, start in self._starts.items():
                if not force or self.bodies[slot] not in cloths:
                    continue
                if force.vertices is not None:
                    force.check_vertices(force.vertices, "vertices", len(start.mesh.points), str(node))
                given = force, start, self._setting(slot)
                for effect in (*node.effects(*given), *node.standing_effects(*given)):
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
