"""What cloth, soft bodies and strands have in common: a nucleus moves them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import attrs
import numpy as np

from dgsim.graph import Bool, Context, Enum, Float, Plug, String, is_off, is_on
from dgsim.nodes.nucleus.air import ClothAir
from dgsim.nodes.nucleus.attraction import TargetAttraction, check_target
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ClothForces
from dgsim.nodes.nucleus.lifecycle import ClothLifecycle
from dgsim.nodes.nucleus.links import PinLink
from dgsim.nodes.nucleus.pin import ClothPinning, painted_pins
from dgsim.nodes.nucleus.playback import ClothPlayback
from dgsim.nodes.nucleus.pyro import BodyPyro
from dgsim.nodes.nucleus.simulation_data import SimulationData
from dgsim.solver.inputs import QUALITIES

if TYPE_CHECKING:
    from dgsim.geometry.proxy import Proxy
    from dgsim.solver.inputs import AnyMaterial, Pin, Quality, Surface


class Deformable(
    BodyPyro,
    SimulationData,
    TargetAttraction,
    ClothPlayback,
    ClothLifecycle,
    ClothPinning,
    ClothForces,
    ClothAir,
    NBase,
    type_name="nDeformable",
    abstract=True,
):
    """Its class methods convert a description to SI. Under a proxy, that description is the proxy's."""

    proxy_attributes: ClassVar[tuple[str, ...]] = ()  # the values and links that `proxy` reads

    pins = PinLink("pns", array=True, affects=[NBase.current_state], doc="From each pin node.")

    solver_quality = Enum(
        "sq",
        "nucleus",
        labels={"nucleus": -1} | {label: number for number, label in enumerate(QUALITIES)},
        doc="The body's own quality, in place of the nucleus's. All bodies take the substeps of the one that "
        "needs most, and each one's stretch is judged by its own tolerance.",
        **sent_to(NBase.current_state, "Quality Settings"),
    )

    display = Enum(
        "dspl",
        labels=("Geometry", "GPU Preview"),
        section="Display",
        doc="What the editor draws. Geometry is the output shape, with any shot fixes. GPU Preview is the "
        "solver's result alone, and evaluates no fix. Files and scripts always get the geometry.",
    )
    hide_source_during_simulation = Bool(
        "hsds",
        True,
        section="Display",
        doc="Off, the editor draws the input too, in wires, where it would be if it were not simulated.",
    )

    deformable_interaction = Bool(
        "dfi",
        True,
        doc="Whether it meets other cloth, soft bodies and strands, which must have this on too. Colliders "
        "are met either way.",
        **sent_to(NBase.current_state, "Collision Filters"),
    )
    deformable_group = String(
        "dfg",
        applies_if=[is_on("filterCollisionGroups"), is_on("deformableInteraction")],
        doc="The groups of cloth, soft bodies and strands that it meets while filterCollisionGroups is on. "
        "Empty is all. Unlike acceptedGroups, it leaves out no collider.",
        **sent_to(NBase.current_state, "Collision Filters", keyable=False),
    )
    particle_interaction = Bool(
        "pti",
        True,
        doc="Whether it meets particles, which push it as it pushes them.",
        **sent_to(NBase.current_state, "Collision Filters"),
    )
    particle_group = String(
        "ptg",
        applies_if=[is_on("filterCollisionGroups"), is_on("particleInteraction")],
        doc="The groups of particles that it meets while filterCollisionGroups is on, separated by spaces or "
        "commas. Empty is all. acceptedGroups does not count for particles.",
        **sent_to(NBase.current_state, "Collision Filters", keyable=False),
    )
    self_collide_width_scale = Float(
        "scws",
        1,
        type="float",
        min=0,
        soft_max=5,
        applies_if=[is_on("selfCollide"), is_off("ballSelfCollide")],
        doc="Scales the thickness that the body keeps from itself.",
        **sent_to(NBase.current_state, "Collisions"),
    )

    _untangling = sent_to(NBase.current_state, "Untangling")
    self_trapped_check = Bool(
        "stpc",
        doc="Contact lets go where the body has crossed itself, so that it can come free.",
        **_untangling,
    )
    self_crossover_push = Float(
        "scpu",
        0,
        type="float",
        min=0,
        soft_max=1,
        doc="How quickly the body is drawn out of itself where it has crossed. With selfCollide off, it "
        "acts only if selfTrappedCheck is off too. Below Full Surface it leaves new crossings alone.",
        **_untangling,
    )

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        body = super().describe(plug, context)
        check_target(body, self)
        pins = [*painted_pins(body)]
        for index, choice in context[self.pins].items():
            if choice and (source := self["pins"][index].source):
                pins += choice.pins(body.mesh, source.node, self)
        return attrs.evolve(body, kind=type(self), pins=tuple(pins))

    @classmethod
    def proxy(cls, start: BodyDescription, name: str) -> Proxy | None:
        """What is solved in place of the input, if anything. It is kept until that or its settings change."""
        return None

    @classmethod
    def as_solved(cls, body: BodyDescription, setting: Setting) -> BodyDescription:
        """With whatever leads the points of its proxy themselves."""
        return body

    @classmethod
    def material(cls, body: BodyDescription, setting: Setting) -> AnyMaterial:
        raise NotImplementedError

    @classmethod
    def quality(cls, body: BodyDescription) -> Quality | None:
        number = body.values["solverQuality"]
        return QUALITIES[number] if number >= 0 else None

    @classmethod
    def own_surface(cls, usual: Surface, body: BodyDescription, setting: Setting) -> Surface:
        return usual

    @classmethod
    def own_velocities(cls, body: BodyDescription, points: np.ndarray, name: str) -> np.ndarray | None:
        """[n, 3] besides initialVelocity, for a body that starts at these points. In the scene's units."""
        return None

    @classmethod
    def own_pins(cls, body: BodyDescription) -> tuple[Pin, ...]:
        """Besides the description's."""
        return ()

    @classmethod
    def own_effects(cls, body: BodyDescription, setting: Setting) -> Iterator[object]:
        """Besides those of the air, fields, forces and teleports."""
        yield from ()
