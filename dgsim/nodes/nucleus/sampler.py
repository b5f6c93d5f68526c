"""Reading a nucleus's inputs frame by frame, and turning them into what the solver takes."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.graph import Context, Node
from dgsim.nodes.nucleus import conversion, pyro
from dgsim.nodes.nucleus.constraining import Moment, Stage
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Surroundings, Units, Values
from dgsim.nodes.nucleus.gathering import (
    Constraints,
    Gatherer,
    Tied,
    body_slots,
    own_constraints,
    read_constraints,
)
from dgsim.nodes.nucleus.places import ACTIVE, PASSIVE, Place, Slot
from dgsim.nodes.nucleus.reductions import Reductions
from dgsim.nodes.nucleus.resampling import joining_effects
from dgsim.nodes.nucleus.resolution import is_reduced
from dgsim.nodes.nucleus.roles import Career, Converted, changed_topology
from dgsim.nodes.nucleus.weakening import weakened
from dgsim.solver.inputs import World
from dgsim.solver.members import Member, Roll
from dgsim.solver.tie_inputs import Ties, Unwelded

_FRAMES_KEPT = 3  # a body that comes in takes its velocity from the two before
_MOST_FOLLOWED = 8  # samples in a frame, unless more are asked for

Described = dict[Slot, BodyDescription]


class Sample:
    """A nucleus's inputs at one frame."""

    def __init__(
        self,
        world: World,
        bodies: Sequence[tuple[Member, Converted]],
        space_scale: float,
        tied: Sequence[Tied],
        on_the_way: Sequence[Sample] = (),
    ) -> None:
        self._world, self._tied, self._on_the_way = world, tied, on_the_way
        if ties := tuple(tie for constraint in tied for tie in constraint.ties):
            world = attrs.evolve(world, effects=(*world.effects, Ties(ties)))
        spots = [spot for constraint in tied for spot in constraint.weak_spots]
        members = tuple(weakened(member, spots) for member, _ in bodies)
        self.roll: Roll = Roll(world, members, tuple(sample.roll for sample in on_the_way))
        self._bodies, self._space_scale = bodies, space_scale

    def key_after(self, earlier_key: bytes | None) -> bytes:
        bodies = [(member.role, member.entrance, converted.key) for member, converted in self._bodies]
        ties = (constraint.key for constraint in self._tied)
        passed = (sample.key_after(None) for sample in self._on_the_way)
        return content_key(earlier_key, self._world, self._space_scale, bodies, *ties, *passed)


class Sampler:
    """Holds until the scene is edited. Whatever is the same object as in the last sample is not converted."""

    def __init__(
        self, nucleus: Node, context: Context, start_frame: float, frame_rate: float, reductions: Reductions
    ) -> None:
        self.revision = context.revision
        self.start_frame = start_frame
        self._nucleus, self._frame_rate, self._reductions = nucleus, frame_rate, reductions
        self._at_start = context.at(start_frame)
        environment = self._first_environment = self._at_start["environment"]
        self.space_scale: float = environment["spaceScale"]
        self._frames = {0: self._read(self._at_start)}
        starts = self._frames[0][1] | self._described(self._at_start, "Start")
        own = weakref.proxy(self)  # a cycle would keep a replaced sampler's frames until a collection
        self.careers = {
            slot: Career(
                slot,
                start,
                start_frame,
                partial(Sampler._setting, own, slot, start),
                partial(Sampler._description, own, slot),
                partial(Sampler._unwelded, own, slot),
            )
            for slot, start in sorted(starts.items())
        }
        stage = Stage(
            name=str(nucleus),
            space_scale=self.space_scale,
            frame_rate=frame_rate,
            slots=body_slots(nucleus),
            careers=self.careers,
        )
        first = {**self._frames[0][2], **read_constraints(self._at_start, "inputStart")}
        self._gatherer = Gatherer(nucleus, stage, first, start_frame)
        self._last_world = environment, self._new_world(environment)
        self._first = self._convert(0)
        self._last = 0, self._first

    def sample(self, step: int) -> Sample:
        """The inputs this many frames after the start."""
        if step == 0:
            return self._first
        if step != self._last[0]:
            self._last = step, self._convert(step)
        return self._last[1]

    def places(self, roll: Roll, rows: np.ndarray) -> tuple[Place, ...]:
        """From the solver's [n, 2] bodies and points to the scene's."""
        places = []
        for body, slot in enumerate(Slot(*member.identity) for member in roll.members):
            points, setting = np.unique(rows[rows[:, 0] == body, 1]), self.careers[slot].setting
            if setting.reduction:
                points = setting.reduction.kept[points]
            elif setting.proxy and roll.members[body].is_solved:
                points = np.unique(setting.proxy.nearest[points])
            if len(points):
                places.append(Place(slot, tuple(points.tolist())))
        return tuple(places)

    def _setting(self, slot: Slot, start: BodyDescription) -> Setting:
        setting = Setting(
            name=slot.body_name(self._nucleus),
            space_scale=self.space_scale,
            frame_rate=self._frame_rate,
            run_seed=self._at_start["environment"]["runSeed"],
            start=start,
            reduction=self._reductions.of(slot, start),
        )
        if is_reduced(start.values):
            start = attrs.evolve(start, surroundings=self._surroundings(slot, setting))
        return attrs.evolve(setting, proxy=self._reductions.proxy_of(slot, start, setting.name))

    def _surroundings(self, slot: Slot, setting: Setting) -> Surroundings:
        start = setting.start
        effects = joining_effects(start, setting)
        apart = [*self._unwelded(slot), *(own.vertices for own in effects if isinstance(own, Unwelded))]
        others = (career.start for other, career in self.careers.items() if other != slot)
        return Surroundings(
            tuple(other.mesh for other in others if _may_meet(start, other)),
            tuple(np.unique(np.concatenate(apart)).tolist()) if apart else (),
        )

    def _unwelded(self, slot: Slot) -> list[np.ndarray]:
        return self._gatherer.unwelded(slot)

    def _read(self, context: Context) -> tuple[Values, Described, Constraints]:
        environment, described = context["environment"], self._described(context)
        return environment, described, {**own_constraints(described), **read_constraints(context)}

    def _frame(self, step: int) -> tuple[Values, Described, Constraints]:
        if step not in self._frames:
            read = self._read(self._at_start.at(self.start_frame + step))
            nearest = sorted(self._frames, key=lambda kept: abs(kept - step))[: _FRAMES_KEPT - 1]
            self._frames = {kept: self._frames[kept] for kept in nearest} | {step: read}
        return self._frames[step]

    def _description(self, slot: Slot, step: int) -> BodyDescription:
        if body := self._frame(step)[1].get(slot):
            return body
        raise changed_topology(slot.body_name(self._nucleus), self.start_frame + step)

    def _described(self, context: Context, ending: str = "") -> Described:
        found = {}
        for array in (ACTIVE, PASSIVE):
            for element, description in context[array + ending].items():
                if description is None:
                    continue
                if description.is_deformable != (array == ACTIVE):
                    kind = "an nCloth, nSoftBody or nStrands" if array == ACTIVE else "an nRigid"
                    raise DgsimError(
                        f"{self._nucleus}.{array}{ending}[{element}] has the wrong source; "
                        f"connect the {'startState' if ending else 'currentState'} of {kind}."
                    )
                found[Slot(array, element)] = description
        return found

    def _convert(self, step: int) -> Sample:
        environment, described, constraints = self._frame(step)
        for slot in described.keys() - self.careers.keys():
            if described[slot].values["isDynamic"]:
                raise changed_topology(slot.body_name(self._nucleus), self.start_frame + step)
        world = self._world(environment)
        bodies = [body for career in self.careers.values() if (body := career.member(step, world.duration))]
        count = max(
            environment["samplesPerFrame"] or _finest_sampling(described), pyro.least_samples(environment)
        )
        members = [member for member, _ in bodies]
        pyro.check_paces(world, members)
        passed = [self._passing(step - 1 + k / count, members) for k in range(1, count if step else 0)]
        on_the_way = [sample for sample in passed if sample] if all(passed) else []
        tied = self._tied(step, described, constraints, bodies)
        sample = Sample(world, bodies, self.space_scale, tied, on_the_way)
        if starts := [self.careers[Slot(*own.identity)].first_step for own in members if own.past]:
            first = self._convert(max(starts)) if 0 < max(starts) < step else self._first
            sample.roll = attrs.evolve(sample.roll, first=first.roll)
        return sample

    def _passing(self, steps: float, members: Sequence[Member]) -> Sample | None:
        """These members at a time between two frames, or None unless they all take part then."""
        environment, described, constraints = self._read(self._at_start.at(self.start_frame + steps))
        slots = [Slot(*member.identity) for member in members]
        found = (
            self.careers[s].passing(own, described.get(s)) for s, own in zip(slots, members, strict=True)
        )
        bodies = [body for body in found if body]
        if len(bodies) < len(members):
            return None
        tied = self._tied(steps, described, constraints, bodies)
        return Sample(self._world(environment), bodies, self.space_scale, tied)

    def _tied(
        self,
        steps: float,
        described: Described,
        constraints: Constraints,
        bodies: Sequence[tuple[Member, Converted]],
    ) -> tuple[Tied, ...]:
        converted = {Slot(*member.identity): member.body for member, _ in bodies}
        return self._gatherer.gather(constraints, Moment(self.start_frame + steps, described, converted))

    def _world(self, environment: Values) -> World:
        if environment is not self._last_world[0]:
            self._last_world = environment, self._new_world(environment)
        return self._last_world[1]

    def _new_world(self, environment: Values) -> World:
        world = conversion.world(environment, self.space_scale, self._frame_rate, str(self._nucleus))
        units = Units(space_scale=self.space_scale, frame_rate=self._frame_rate)
        return pyro.with_pyro(world, environment, self._first_environment, units)


def _finest_sampling(described: Described) -> int:
    finest = min((body.mesh.sample_step for body in described.values()), default=1.0)
    return min(max(round(1 / finest), 1), _MOST_FOLLOWED)


def _may_meet(body: BodyDescription, other: BodyDescription) -> bool:
    """At their starts. Moving a body that is well away then makes no proxy again."""
    a, b = body.mesh.points, other.mesh.points
    is_near = (a.min(0) <= b.max(0)).all() and (b.min(0) <= a.max(0)).all()
    return bool(
        is_near and len(other.mesh.topology.counts) and body.values["collide"] and other.values["collide"]
    )
