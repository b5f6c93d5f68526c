"""Reading a nucleus's inputs frame by frame, and turning them into what the solver takes."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Context, Node
from dgsim.nodes.nucleus import conversion
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values
from dgsim.nodes.nucleus.places import ACTIVE, PASSIVE, Place, Slot
from dgsim.nodes.nucleus.reductions import Reductions
from dgsim.solver.inputs import Body, Inputs, World


@attrs.frozen(eq=False, slots=False)
class _Converted:
    description: BodyDescription
    body: Body

    @cached_property
    def key(self) -> bytes:
        # The scene's points stand in for those in metres: they are half the size, and a cache's samples
        # outlive an edit, so each is hashed only once.
        return content_key(attrs.evolve(self.body, points=self.description.mesh.points))


class Sample:
    """A nucleus's inputs at one frame."""

    def __init__(self, world: World, bodies: list[_Converted], space_scale: float) -> None:
        self.inputs = Inputs(world, tuple(converted.body for converted in bodies))
        self._bodies, self._space_scale = bodies, space_scale

    def key_after(self, earlier_key: bytes | None) -> bytes:
        bodies = [converted.key for converted in self._bodies]
        return content_key(earlier_key, self.inputs.world, self._space_scale, bodies)


class Sampler:
    """Holds until the scene is edited. Whatever is the same object as in the last sample is not converted."""

    def __init__(
        self, nucleus: Node, context: Context, start_frame: float, frame_rate: float, reductions: Reductions
    ) -> None:
        self.revision = context.revision
        self.start_frame = start_frame
        self._nucleus = nucleus
        self._frame_rate = frame_rate
        self._at_start = context.at(start_frame)
        environment = self._at_start["environment"]
        self.space_scale: float = environment["spaceScale"]
        described = _taking_part(self._described(self._at_start) | self._described(self._at_start, "Start"))
        self.start_meshes = {slot: described[slot].mesh for slot in sorted(described)}
        self._names = {slot: slot.body_name(nucleus) for slot in described}
        self._reductions = {slot: reductions.of(slot, body) for slot, body in described.items()}
        self._settings = {
            slot: Setting(
                name=self._names[slot],
                space_scale=self.space_scale,
                frame_rate=frame_rate,
                start=body,
                reduction=self._reductions[slot],
            )
            for slot, body in described.items()
        }
        self._last_world = environment, self._new_world(environment)
        self._last_bodies: dict[Slot, _Converted] = {}
        self._first = self._convert(environment, described, start_frame)
        self._last = 0, self._first
        self.start = self._first.inputs

    def sample(self, step: int) -> Sample:
        """The inputs this many frames after the start."""
        if step == 0:
            return self._first
        if step != self._last[0]:
            frame = self.start_frame + step
            then = self._at_start.at(frame)
            self._last = step, self._convert(then["environment"], _taking_part(self._described(then)), frame)
        return self._last[1]

    def places(self, rows: np.ndarray) -> tuple[Place, ...]:
        """From the solver's [n, 2] bodies and points to the scene's."""
        places = []
        for body, slot in enumerate(self.start_meshes):
            points, reduction = np.unique(rows[rows[:, 0] == body, 1]), self._reductions[slot]
            if len(points):
                places.append(Place(slot, tuple((reduction.kept[points] if reduction else points).tolist())))
        return tuple(places)

    def _described(self, context: Context, ending: str = "") -> dict[Slot, BodyDescription]:
        found = {}
        for array in (ACTIVE, PASSIVE):
            for element, description in context[array + ending].items():
                if description is None:
                    continue
                if description.is_cloth != (array == ACTIVE):
                    kind = "an nCloth" if array == ACTIVE else "an nRigid"
                    raise DgsimError(
                        f"{self._nucleus}.{array}{ending}[{element}] has the wrong source; "
                        f"connect the {'startState' if ending else 'currentState'} of {kind}."
                    )
                found[Slot(array, element)] = description
        return found

    def _convert(self, environment: Values, described: dict[Slot, BodyDescription], frame: float) -> Sample:
        if changed := described.keys() ^ self.start_meshes.keys():
            slot = min(changed)
            name = slot.body_name(self._nucleus)
            remedy = "key a pin's strength" if slot.array == ACTIVE else "key collide"
            raise DgsimError(
                f"{name}.isDynamic is not the same at frame {frame:g} as at the start, and a "
                f"body cannot join or leave a running simulation; leave it on and {remedy} instead."
            )
        if environment is not self._last_world[0]:
            self._last_world = environment, self._new_world(environment)
        bodies = [self._body(slot, described[slot], frame) for slot in self.start_meshes]
        return Sample(self._last_world[1], bodies, self.space_scale)

    def _new_world(self, environment: Values) -> World:
        return conversion.world(environment, self.space_scale, self._frame_rate, str(self._nucleus))

    def _body(self, slot: Slot, description: BodyDescription, frame: float) -> _Converted:
        last = self._last_bodies.get(slot)
        if last and description is last.description:
            return last
        name, mesh, start_mesh = self._names[slot], description.mesh, self.start_meshes[slot]
        if not _same_polygons(mesh, start_mesh):
            raise DgsimError(
                f"{name}.inputMesh has other points or faces at frame {frame:g} than at the start; "
                "give it a mesh whose topology stays the same."
            )
        reduction = self._reductions[slot]
        if last and mesh.points is last.description.mesh.points:
            points = last.body.points
        else:
            points = conversion.metres(
                mesh.points[reduction.kept] if reduction else mesh.points, self.space_scale
            )
        body = conversion.body(description, self._settings[slot], points)
        self._last_bodies[slot] = _Converted(description, body)
        return self._last_bodies[slot]


def _taking_part(described: dict[Slot, BodyDescription]) -> dict[Slot, BodyDescription]:
    return {slot: body for slot, body in described.items() if body.values["isDynamic"]}


def _same_polygons(a: Mesh, b: Mesh) -> bool:
    return len(a.points) == len(b.points) and (
        a.topology is b.topology
        or (
            np.array_equal(a.topology.counts, b.topology.counts)
            and np.array_equal(a.topology.indices, b.topology.indices)
        )
    )
