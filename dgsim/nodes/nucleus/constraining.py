"""How a constraint node reaches the solver: its outputs, its description, and what that may ask of bodies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Topology
from dgsim.graph import Context, Generic, Plug
from dgsim.nodes.nucleus import conversion, lifecycle
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.carried_ties import region
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim.nodes.nucleus.links import ConstraintLink, Section
from dgsim.nodes.nucleus.places import Slot
from dgsim.nodes.nucleus.resampling import Resampler
from dgsim.nodes.nucleus.roles import Career
from dgsim.solver.inputs import Body, Material
from dgsim.solver.tie_inputs import Anchor, Side, Tie


class ConstraintDescription:
    """A constraint at one instant, in the scene's units. A subclass is immutable."""

    def ties(self, scene: Resolver) -> Iterable[Tie]:
        """In SI, each with a key that this constraint's others lack. Nothing while it is inactive."""
        raise NotImplementedError

    def parting(self, scene: Resolver) -> Iterable[tuple[BodyHandle, np.ndarray]]:
        """Vertices that the solver must not weld. It is asked at the start, and may read only starts."""
        return ()

    def weak_spots(self, scene: Resolver) -> Iterable[Side]:
        """Vertices of cloth that split under tension. Their `glue` is their strength in N/m."""
        return ()


class Constraining(Section):
    """What every constraint node has. Its attributes are `sent_to(Constraining.description, ...)`."""

    description = Generic(
        "cnds", affected_by=[], connectable=False, hidden=True, doc="The constraint's settings at one time."
    )
    eval_current = ConstraintLink(
        "evc", type="data", per_instance=True, affected_by=[description], doc="For nucleus.inputCurrent."
    )
    eval_start = ConstraintLink(
        "evs",
        type="data",
        per_instance=True,
        affected_by=[description],
        doc="For nucleus.inputStart, which reads it at the start frame.",
    )

    def describe(self, plug: Plug, context: Context) -> ConstraintDescription | None:
        raise NotImplementedError

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "description":
                return self.describe(plug, context)
            case "evalCurrent" | "evalStart":
                return context[self.description]
        return super().compute(plug, context)


@attrs.frozen(eq=False, kw_only=True)
class Stage:
    """What a nucleus knows of its bodies for a whole simulation."""

    name: str
    space_scale: float
    frame_rate: float
    slots: Mapping[BodyHandle, Slot]
    careers: Mapping[Slot, Career]


@attrs.frozen(eq=False)
class Moment:
    """Its bodies at one frame."""

    frame: float
    described: Mapping[Slot, BodyDescription]
    converted: Mapping[Slot, Body]  # those that take part


class Resolver:
    """Answers one constraint's questions. It notes those about the present, to tell when its ties change.

    `name` is the constraint's, and `first` its description at the nucleus's start.
    """

    def __init__(self, stage: Stage, moment: Moment, name: str, first: Any) -> None:
        self.name, self.first, self.frame = name, first, moment.frame  # `frame` is only for messages
        self.space_scale, self.frame_rate = stage.space_scale, stage.frame_rate
        self._stage, self._moment = stage, moment
        self._answers: list[tuple[Callable[[Moment], object], object]] = []

    def holds_at(self, moment: Moment) -> bool:
        """Whether every answer would be the same then."""
        return all(question(moment) == answer for question, answer in self._answers)

    def has(self, body: BodyHandle | None) -> bool:
        """Whether a body is given and has a mesh. Only such a one may be asked about."""
        return body is not None and self._slot(body) in self._stage.careers

    def body_fed_by(self, mesh: Plug) -> BodyHandle | None:
        """The body on this nucleus, if any, whose input comes from this plug."""
        fed = (BodyHandle(end.node) for end in mesh.destinations if end.attribute.name == "inputMesh")
        return next((body for body in fed if body in self._stage.slots), None)

    def start(self, body: BodyHandle) -> BodyDescription:
        return self._career(body).start

    def now(self, body: BodyHandle) -> BodyDescription:
        """Having read it, the ties are made again in every frame in which the body's input moves."""
        slot, start = self._slot(body), self.start(body)
        return self._ask(lambda moment: moment.described.get(slot, start))

    def bend(self, body: BodyHandle) -> float:
        """A cloth's mean stiffness [N m]; 0 for other bodies, and while it is not solved."""
        return self._figure(
            body, lambda own: np.mean(own.fabric.bend) if isinstance(own.material, Material) else 0
        )

    def thickness(self, body: BodyHandle) -> float:
        """The greatest [m]; 0 while it meets no other body."""
        return self._figure(body, lambda own: np.max(own.surface.thickness) if own.surface.collide else 0)

    def side(self, body: BodyHandle, vertices: np.ndarray, **values: Any) -> Side:
        """Some vertices of a body's input. `values` are a `Side`'s other fields."""
        career, vertices = self._career(body), self.checked(body, vertices)
        if not (career.start.is_deformable or career.setting.reduction is None):
            slot = self._slot(body)
            if self._ask(lambda moment: slot in moment.converted):
                mesh = lifecycle.given_mesh(self.now(body))
                return Side(body=self.anchor(mesh.points, mesh.topology), vertices=vertices, **values)
            vertices = vertices[:0]
        return Side(body=self._slot(body), vertices=vertices, **values)

    def contact_side(self, body: BodyHandle, vertices: np.ndarray) -> Side:
        """The same for a tie that only excludes contact: of a reduced collider, those that remain."""
        career, vertices = self._career(body), self.checked(body, vertices)
        if not career.start.is_deformable and (reduction := career.setting.reduction):
            vertices = frozen_array(np.flatnonzero(np.isin(reduction.kept, vertices)), np.int32)
        return Side(body=self._slot(body), vertices=vertices)

    def carried(self, tie: Tie) -> Tie:
        """The tie between the points of the bodies' proxies, while these are solved."""
        first, second = self._resampler(tie.first), self._resampler(tie.second)
        return resampler.tie(tie, first, second) if (resampler := first or second) else tie

    def carried_side(self, side: Side) -> Side:
        """The same for vertices that are linked to nothing."""
        return region(side, resampler.stand) if (resampler := self._resampler(side)) else side

    def anchor(self, points: np.ndarray, topology: Topology | None = None) -> Anchor:
        """From world space in the scene's units."""
        return Anchor(conversion.metres(points, self.space_scale), topology)

    def checked(self, body: BodyHandle, vertices: np.ndarray, attribute: str = "") -> np.ndarray:
        """Frozen int32, or an error that names the constraint's `attribute`."""
        place = f"{self.name}.{attribute}" if attribute else self.name
        return within_mesh(vertices, len(self.start(body).mesh.points), place, body.node)

    def _slot(self, body: BodyHandle) -> Slot:
        if not isinstance(body, BodyHandle):
            raise DgsimError(f"{self.name} is given something that is no body; connect a body's nucleusId.")
        if body not in self._stage.slots:
            raise DgsimError(
                f"{self.name} is on {self._stage.name}, but {body.node} is not; put both on one nucleus."
            )
        return self._stage.slots[body]

    def _career(self, body: BodyHandle) -> Career:
        return self._stage.careers[self._slot(body)]

    def _resampler(self, side: Side) -> Resampler | None:
        slot = side.body
        if not (isinstance(slot, Slot) and (resampler := self._stage.careers[slot].resampler)):
            return None
        is_followed = self._ask(lambda moment: bool((own := moment.converted.get(slot)) and not own.material))
        return None if is_followed else resampler

    def _figure(self, body: BodyHandle, of: Callable[[Body], Any]) -> float:
        slot = self._slot(body)
        return self._ask(lambda moment: float(of(own)) if (own := moment.converted.get(slot)) else 0.0)

    def _ask(self, question: Callable[[Moment], Any]) -> Any:
        self._answers.append((question, answer := question(self._moment)))
        return answer


def within_mesh(vertices: np.ndarray, count: int, place: str, owner: object) -> np.ndarray:
    """Frozen int32."""
    vertices = frozen_array(vertices, np.int32)
    if len(outside := vertices[(vertices < 0) | (vertices >= count)]):
        raise DgsimError(
            f"{place} holds the vertex {outside[0]}, but {owner} has only 0 to {count - 1}; "
            "give vertices that the mesh has."
        )
    return vertices
