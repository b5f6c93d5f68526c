"""What every force node has."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Generic, IntArray, Node, Plug
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Units, links_behind, values_behind
from dgsim.nodes.nucleus.forces import ForceDescription, ForceLink

# An attribute declared with `**sent_to(OUT_FORCE, "Section")` arrives in `ForceDescription.values`.
OUT_FORCE = Generic("ofc", name="outForce")


class Force(Node, type_name="force", abstract=True):
    """Acts on the cloths that its outForce is connected to, one for each element."""

    is_history = True
    creation_flags: ClassVar[tuple[str, ...]] = ()  # that `cmds.force` hands to `aim`, and does not set
    joins_vertices: ClassVar[bool] = False  # its effects are ties, which a proxy takes over as they are
    moves_particles: ClassVar[bool] = False  # its effects are loads, which need no mesh

    active = Bool("act", True, keyable=True, section="Force", doc="The force acts only while this is on.")
    vertices = IntArray(
        "vts",
        array=True,
        section="Force",
        doc="The vertices that it acts on, for the body at the same index of outForce. Where that element "
        "is not in use, it acts on the whole body.",
    )
    out_force = ForceLink(
        "ofc",
        array=True,
        affected_by=[active, vertices],
        doc="An element for each body, connected to an element of nCloth.forces.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute.name != "outForce":
            return super().compute(plug, context)
        assert plug.index is not None
        return ForceDescription(
            node=self,
            element=plug.index,
            values=values_behind(plug, context),
            links=links_behind(plug, context),
            vertices=context[self.vertices].get(plug.index),
        )

    def suit_scene(self, metres_per_unit: float, frame_rate: float) -> None:
        """Commands call this on a new node, whose defaults are for metres at 24 frames/s."""

    def aim(self, element: int, cloth: Node, mesh: Mesh, vertices: np.ndarray | None, **flags: Any) -> None:
        """`cmds.force` calls this for each body that it connects, before it sets the attributes given.

        `mesh` is the cloth's input at its start, `vertices` are checked and in the order given, and `flags`
        are those of `creation_flags` that were given.
        """
        if vertices is None:
            return
        if not len(vertices):
            raise DgsimError(f"force: no vertices of {cloth} are given; give some, or None for all.")
        self["vertices"][element] = np.unique(vertices)

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        """What the solver is told while the force is active, in SI."""
        raise NotImplementedError

    @classmethod
    def standing_effects(
        cls, force: ForceDescription, body: BodyDescription, setting: Setting
    ) -> Iterator[object]:
        """The same, whether it is active or not."""
        return iter(())

    @classmethod
    def world_effects(cls, force: ForceDescription, units: Units) -> Iterator[object]:
        """The same, when it is connected to a nucleus."""
        raise DgsimError(f"{force.node} cannot act on a whole nucleus; connect it to each cloth instead.")
