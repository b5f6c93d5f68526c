"""How force nodes reach a cloth. The nodes themselves are in `dgsim.nodes.forces`."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.graph import Context, Graph, Int, Plug
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Units, Values
from dgsim.nodes.nucleus.links import BODY_STATE, ENVIRONMENT, Link, Section
from dgsim.solver.air_inputs import OwnMotion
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


class SolverForces(Section):
    forces = ForceLink(
        "frcs", array=True, affects=[ENVIRONMENT], doc="From each flowField that is aimed at all its bodies."
    )
    chosen_run_seed = Int(
        "crsd",
        min=0,
        storable=False,
        hidden=True,
        section="Solver",
        doc="Takes the place of the run seed that was drawn as the scene opened, unless it is 0.",
    )
    run_seed = Int(
        "rsd",
        affected_by=[chosen_run_seed],
        affects=[ENVIRONMENT],
        hidden=True,
        section="Solver",
        doc="Stands in for a force's seed of 0. It is drawn as the scene opens, and by resetSimulation.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._drawn_seed = new_seed()

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.run_seed:
            return context[self.chosen_run_seed] or self._drawn_seed
        return super().compute(plug, context)


def new_seed() -> int:
    return 1 + secrets.randbelow(2**31 - 1)


def world_effects(values: Values, units: Units) -> Iterator[object]:
    for index, force in values["forces"].items():
        if force and force.values["active"]:
            yield from force.node.world_effects(attrs.evolve(force, key=f"nucleus.forces[{index}]"), units)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    if not body.is_deformable:
        return
    for index, force in body.links["forces"].items():
        if force is None:
            continue
        force = attrs.evolve(force, key=f"forces[{index}]")
        if force.vertices is not None:
            place = f"vertices[{force.element}]"
            force.check_vertices(force.vertices, place, len(body.mesh.points), setting.name)
        yield from force.node.standing_effects(force, body, setting)
        if force.values["active"] and (force.vertices is None or len(force.vertices)):
            yield from force.node.effects(force, body, setting)


def merged(effects: Iterable[object]) -> tuple[object, ...]:
    """With at most one `OwnMotion`, `Ties` and `Unwelded`, since the solver looks for one of each."""
    effects = tuple(effects)
    rest = [effect for effect in effects if not isinstance(effect, OwnMotion | Ties | Unwelded)]
    if motions := [effect for effect in effects if isinstance(effect, OwnMotion)]:
        x, y, z = np.sum([motion.acceleration for motion in motions], axis=0).tolist()
        rest.append(attrs.evolve(motions[0], acceleration=(x, y, z)))  # the cloth's own comes first
    if ties := tuple(tie for effect in effects if isinstance(effect, Ties) for tie in effect.ties):
        rest.append(Ties(ties))
    if apart := [effect.vertices for effect in effects if isinstance(effect, Unwelded)]:
        rest.append(Unwelded(frozen_array(np.unique(np.concatenate(apart)), np.int32)))
    return tuple(rest)
