"""What every body on a nucleus has."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Enum, Float, Plug, Shape, String, Time, is_off, is_on
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.air import BodyAir
from dgsim.nodes.nucleus.bookkeeping import BodyBookkeeping
from dgsim.nodes.nucleus.descriptions import BodyDescription, links_behind, sent_to, values_behind
from dgsim.nodes.nucleus.events import BodyEvents
from dgsim.nodes.nucleus.fields import BodyFields
from dgsim.nodes.nucleus.lifecycle import BodyLifecycle
from dgsim.nodes.nucleus.links import BODY_STATE, BodyLink, ResultLink
from dgsim.nodes.nucleus.maps import MappedBody, Maps
from dgsim.nodes.nucleus.material import BodyMaterial
from dgsim.nodes.nucleus.surface import ELEMENT_LABELS
from dgsim.nodes.unknown import missing_history


class NBase(
    BodyBookkeeping,
    BodyEvents,
    BodyLifecycle,
    BodyFields,
    BodyAir,
    BodyMaterial,
    MappedBody,
    Shape,
    type_name="nBase",
    abstract=True,
):
    """Describes a mesh and its surface to a nucleus. It holds no simulated state."""

    input_mesh = MeshData(
        "imsh", type="generic", storable=False, doc="The geometry, from a mesh's worldMesh."
    )
    current_time = Time(
        "cti", 0, inert="The nucleus samples the body at the times that it needs.", doc="From time1.outTime."
    )
    start_frame = Float(
        "stf",
        1,
        unit="frames",
        affects=[BODY_STATE],
        section="Start",
        doc="The frame at which the body comes in, and whose input is its rest shape. It follows "
        "nucleus.startFrame until setStartFrame gives it its own.",
    )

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
    _response = sent_to(current_state, "Collisions", type="float", min=0)
    static_friction = Float(
        "sfrc",
        0,
        soft_max=2,
        doc="The coefficient before sliding starts. It counts only where it is above friction.",
        **_response,
    )
    bounce = Float(
        "boce",
        0,
        soft_max=1,
        doc="The share of its speed with which cloth comes back, averaged between two surfaces.",
        **_response,
    )
    stickiness = Float(
        "stck",
        0,
        soft_max=2,
        doc="Holds against pulling off and sliding: 1 bears twice the cloth's weight. Two surfaces' add up.",
        **_response,
    )
    adhesion = Float(
        "adhs", 0, soft_max=2, doc="Holds as stickiness does, but lets the cloth slide.", **_response
    )
    collide_strength = Float(
        "clst",
        1,
        max=1,
        doc="1 is firm contact, less is a spring that cloth can be pressed through, and 0 is none.",
        **_response,
    )
    thickness_maps = Maps("thickness", ("thmp", "thpv", "tmt"), of=thickness, default=0.1)
    friction_maps = Maps("friction", ("frmp", "fpv", "fmt"), of=friction, default=0.0)
    bounce_maps = Maps("bounce", ("bomp", "bpv", "bmt"), of=bounce, default=0.0)
    stickiness_maps = Maps("stickiness", ("skmp", "skpv", "skmt"), of=stickiness, default=0.0)
    adhesion_maps = Maps("adhesion", ("ahmp", "ahpv", "ahmt"), of=adhesion)
    collide_strength_maps = Maps(
        "collideStrength", ("csmp", "cspv", "csmt"), of=collide_strength, default=0.0
    )
    collision_flag = Enum(
        "cofl",
        "Face",
        labels=ELEMENT_LABELS,
        doc="What it meets other bodies with; each includes those before it. Below Face, they may cross.",
        **_collisions,
    )
    self_collision_flag = Enum(
        "scfl",
        "Vertex",
        labels={"Vertex": 1, "VertexEdge": 2, "VertexFace": 3, "Full Surface": 4},
        applies_if=[is_on("selfCollide"), is_off("ballSelfCollide")],
        doc="What a cloth meets itself with. Below Full Surface it is cheaper, and may cross itself.",
        **_collisions,
    )

    _filters = sent_to(current_state, "Collision Filters")
    _groups = sent_to(current_state, "Collision Filters", keyable=False)
    collision_layer = Float(
        "cll",
        0,
        type="float",
        soft_min=0,
        soft_max=10,
        doc="A lower layer pushes a higher one, and from a difference of 1 does not yield. A collider meets "
        "only its own and higher layers.",
        **_filters,
    )
    collision_group = String(
        "cgrp",
        doc="The groups that it belongs to: names separated by spaces or commas.",
        **_groups,
    )
    filter_collision_groups = Bool(
        "fcg",
        doc="Meet only what is in one of the groups that are listed below. Each must accept the other.",
        **_filters,
    )
    accepted_groups = String(
        "agrp",
        applies_if=is_on("filterCollisionGroups"),
        doc="The groups that it meets while filterCollisionGroups is on, separated by spaces or commas. "
        "Empty is all.",
        **_groups,
    )

    _untangling = sent_to(current_state, "Untangling")
    trapped_check = Bool(
        "tpc",
        doc="Contact lets go of cloth that has crossed this body. A collider also sends it to its outside.",
        **_untangling,
    )
    crossover_push = Float(
        "cop",
        0,
        type="float",
        min=0,
        soft_max=1,
        doc="How quickly cloth that crosses this body is drawn back out.",
        **_untangling,
    )
    push_out = Float(
        "pou",
        0,
        type="float",
        soft_min=-1,
        soft_max=1,
        doc="Lifts cloth from behind this surface to the side of its normals: 1 at once, less gradually. "
        "A negative value moves it the other way.",
        **_untangling,
    )
    push_out_radius = Float(
        "por",
        10,
        type="float",
        min=0,
        unit="scene units",
        doc="The depth within which pushOut acts. Keep it under half the width of the body's thinnest part.",
        **_untangling,
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "currentState":
                if len(context[self.input_mesh].points):
                    return self.describe(plug, context)
                if (lack := missing_history(self["inputMesh"])) and context[self.is_dynamic]:
                    raise self._lacks_mesh(lack)
                return None
            case "mapSources":
                return self.find_sources(context)
            case "startState":
                return context.at(context[self.start_frame])[self.current_state]
        return super().compute(plug, context)

    def _lacks_mesh(self, history: str) -> DgsimError:
        source = self["inputMesh"].source
        mesh = source.node if source else self
        return DgsimError(
            f"{self} needs {mesh}, which lies behind history that dgsim lacks ({history}); export the mesh "
            f"from Maya, and supply it with --replace {mesh}=FILE:OBJECT or with replaceMesh."
        )

    def described_mesh(self, context: Context) -> Mesh:
        return context[self.input_mesh].detached()

    def describe(self, plug: Plug, context: Context) -> BodyDescription:
        mesh = self.described_mesh(context)
        return BodyDescription(
            mesh=mesh,
            values=values_behind(plug, context),
            maps=self.read_maps(context[self.map_sources], mesh),
            links=links_behind(plug, context),
        )
