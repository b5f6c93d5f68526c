"""How force nodes reach a cloth. The nodes themselves are in `dgsim.nodes.forces`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values
from dgsim.nodes.nucleus.links import BODY_STATE, Link
from dgsim.solver.tie_inputs import Ties, Unwelded

if TYPE_CHECKING:
    from dgsim.nodes.forces.base import Force


class ForceLink(Link):
    """A `ForceDescription`."""


@attrs.frozen(eq=False, kw_only=True)
class ForceDescription:
    """One force on one body at one instant, in the scene's units."""

    node: Force  # for its name and its type's conversion; its plugs are not to be read
    element: int  # of the node's outForce, and of its other arrays that have an element for each body
    values: Values
    links: Values
    vertices: np.ndarray | None  # None is the whole body
    key: str = ""  # the same at every frame, and no other force's on this body

    def check_vertices(self, vertices: np.ndarray, attribute: str, count: int, body_name: str) -> None:
        if len(outside := vertices[(vertices < 0) | (vertices >= count)]):
            raise DgsimError(
                f"{self.node}.{attribute} holds {outside[0]}, but {body_name} has only the vertices 0 to "
                f"{count - 1}; set it to vertices that the mesh has."
            )


class ClothForces:
    forces = ForceLink("frcs", array=True, affects=[BODY_STATE], doc="From the outForce of each force node.")


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    if not body.is_cloth:
        return
    for index, force in body.links["forces"].items():
        if force is None:
            continue
        force = attrs.evolve(force, key=f"forces[{index}]")
        if force.vertices is not None:
            place = f"vertices[{force.element}]"
            force.check_vertices(force.vertices, place, len(body.mesh.points), setting.name)
        yield from force.node.standing_effects(force, body, setting)
        if force.values["active"]:
            yield from force.node.effects(force, body, setting)


def merged(effects: Iterable[object]) -> tuple[object, ...]:
    """With at most one `Ties` and one `Unwelded`, since the solver looks for one of each."""
    effects = tuple(effects)
    rest = [effect for effect in effects if not isinstance(effect, Ties | Unwelded)]
    if ties := tuple(tie for effect in effects if isinstance(effect, Ties) for tie in effect.ties):
        rest.append(Ties(ties))
    if apart := [effect.vertices for effect in effects if isinstance(effect, Unwelded)]:
        rest.append(Unwelded(frozen_array(np.unique(np.concatenate(apart)), np.int32)))
    return tuple(rest)
