"""What every body on a nucleus has, and the collider, which has no more."""

from __future__ import annotations

from typing import Any

from dgsim.graph import Bool, Context, Float, Plug, Shape, Time
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import BodyDescription, sent_to, values_behind
from dgsim.nodes.nucleus.links import BodyLink, ResultLink


class NBase(Shape, type_name="nBase", abstract=True):
    """Describes a mesh and its surface to a nucleus. It holds no simulated state."""

    input_mesh = MeshData(
        "imsh", type="generic", storable=False, doc="The geometry, from a mesh's worldMesh."
    )
    current_time = Time(
        "cti", 0, inert="The nucleus samples the body at the times that it needs.", doc="From time1.outTime."
    )
    start_frame = Float("stf", 1, unit="frames", doc="The frame of startState, from nucleus.startFrame.")

    current_state = BodyLink(
        "cust", affected_by=[input_mesh], doc="The geometry and settings now, for the nucleus."
    )
    start_state = BodyLink(
        "stst", affected_by=[start_frame], sampled=[current_state], doc="The same at the start frame."
    )
    next_state = ResultLink("nxst", output=False, doc="The result, from an element of nucleus.outputObjects.")

    is_dynamic = Bool(
        "isd", True, doc="Off takes the body out of the simulation.", **sent_to(current_state, "Body")
    )

    _collisions = sent_to(current_state, "Collisions")
    collide = Bool("cold", True, doc="Whether it meets other bodies and the ground.", **_collisions)
    self_collide = Bool("scld", True, doc="Whether a cloth meets itself.", **_collisions)
    thickness = Float(
        "thss",
        0.1,
        type="float",
        min=0,
        unit="scene units",
        doc="The distance kept free on each side, so two surfaces stay the sum of theirs apart.",
        **_collisions,
    )
    friction = Float(
        "fron",
        0.1,
        type="float",
        min=0,
        soft_max=2,
        doc="Coulomb's coefficient, averaged between two surfaces that touch.",
        **_collisions,
    )

    _dynamics = sent_to(current_state, "Dynamic Properties")
    point_mass = Float(
        "pmss",
        1,
        type="float",
        min=1e-3,
        soft_max=10,
        doc="A cloth's weight, in steps of 0.2 kg/m^2 at any resolution. A fabric replaces it.",
        **_dynamics,
    )
    damp = Float(
        "adng",
        0,
        type="float",
        min=0,
        soft_max=10,
        doc="Calms a cloth's stretching and bending, without slowing it as a whole.",
        **_dynamics,
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "currentState":
                return self.describe(plug, context) if len(context[self.input_mesh].points) else None
            case "startState":
                return context.at(context[self.start_frame])[self.current_state]
        return super().compute(plug, context)

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        return BodyDescription(mesh=context[self.input_mesh], values=values_behind(plug, context))


class NRigid(NBase, type_name="nRigid"):
    """A collider. It follows its input mesh, however that moves or deforms, and nothing pushes it back."""

    default_name = "nRigidShape"
