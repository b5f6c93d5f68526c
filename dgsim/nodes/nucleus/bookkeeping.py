"""Maya's attributes that steer nothing in the simulation. Each that has no effect says why."""

from __future__ import annotations

from typing import Any

import attrs

from dgsim.graph import Bool, Context, Enum, Float, Float3, Generic, Int, Node, Plug, Time, VectorArray
from dgsim.nodes.maya_only import maya_only
from dgsim.nodes.nucleus.links import Section, overridable, own
from dgsim.nodes.nucleus.playback import BodyPlayback, Vectors

_HISTORY = maya_only("A frame follows from the inputs alone, so no node notes which time it last saw.")
_CACHE = maya_only("Of an nCache, only positions, velocities and internalState are played.")
_OWN_SOLVER = "It steers only Maya's own solver; here solverQuality sets the effort."
NEVER_SOLVED = "A collider follows its input and is never solved."
_NOT_SOLVED = maya_only(NEVER_SOLVED)


@attrs.frozen
class BodyHandle:
    """Stands for one body, whatever it is called and however it moves."""

    node: Node


class BodyBookkeeping(BodyPlayback):
    next_id = overridable(
        Int("nid", name="nextId", affected_by=[own("inputMesh")], section="Report", doc="The vertex count.")
    )
    nucleus_id = Generic("nuid", affected_by=[], doc="Identifies the body to nodes that refer to it.")

    max_iterations = Int(
        "mxit", 10000, doc="Maya's cap on the passes over a material.", **maya_only(_OWN_SOLVER, keyable=True)
    )
    display_color = Float3(
        "dcl",
        (1, 0.8, 0),
        type="float3",
        axes="RGB",
        child_shorts=("dcr", "dcg", "dcb"),
        keyable=True,
        section="Display",
        doc="The colour in which the viewport draws the thickness, and whatever else solverDisplay shows.",
    )
    current_time_save = Time("cts", doc="The time at which Maya saved the scene.", **_HISTORY)
    last_n_base_time = Time("lnbt", hidden=True, doc="The time at which Maya last evaluated it.", **_HISTORY)
    cache_width = Int("chw", 1, doc="How many frames Maya's particle cache spans.", **_CACHE)
    cache_array_data = Generic(
        "chad", type="genericArray", hidden=True, doc="A cache's other channels.", **_CACHE
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "nextId":
                return len(context["inputMesh"].points)
            case "nucleusId":
                return BodyHandle(self)
        return super().compute(plug, context)


class ClothBookkeeping:
    num_subdivisions = Int(
        "nsub",
        2,
        doc="A count of subdivisions between the input and the output.",
        **maya_only(
            "The output has the input's polygons, as Maya's has at this default; subdivide the input."
        ),
    )

    _trial = maya_only(
        "It picks between two of Maya's algorithms. Here each substep always takes one pass.",
        storable=False,
        hidden=True,
    )
    minimal_stretch = Bool("msso", keyable=True, doc="Has Maya solve stretch in one pass.", **_trial)
    minimal_bend = Bool("mbso", keyable=True, doc="Has Maya solve bend in one pass.", **_trial)
    minimal_shear = Bool("mshs", keyable=True, doc="Has Maya solve shear in one pass.", **_trial)
    self_collision_softness = Float(
        "scsf",
        type="float",
        min=0,
        max=1,
        doc="Once softened self-collision.",
        **maya_only("It is obsolete in Maya too.", keyable=True, hidden=True),
    )
    solver_display = Enum(
        "svds",
        labels={
            "Off": 0,
            "Collision Thickness": 1,
            "Self Collision Thickness": 2,
            "Stretch Links": 5,
            "Bend Links": 6,
            "Weighting": 7,
        },
        section="Display",
        doc="What the viewport draws over the cloth: the distance that it keeps from others or from itself, "
        "the edges that resist stretch, the pairs of vertices that resist bending, or its mass map.",
    )
    cache_usage = Enum(
        "cu",
        labels=("None", "Cache/Simulation", "Cache File Info"),
        section="Display",
        doc="The viewport labels the cloth as cached or simulated, and with Cache File Info also names the "
        "file and its frame. `dgsim run` prints the same for each frame.",
    )


class RigidBookkeeping:
    solver_display = Enum(
        "svds",
        labels=("Off", "Collision Thickness"),
        section="Display",
        doc="Whether the viewport draws the thickness.",
    )
    active = Bool("actv", True, doc="Whether the body is solved.", **_NOT_SOLVED)
    dynamics_weight = Float("dw", 1, min=0, max=1, doc="How much a solved body feels fields.", **_NOT_SOLVED)
    self_attract = Float(
        "sfat", type="float", keyable=True, doc="The pull among a solved body's points.", **_NOT_SOLVED
    )
    start_positions = VectorArray("spns", doc="Where a solved body starts.", **_NOT_SOLVED)
    start_velocities = VectorArray("sves", doc="How a solved body moves at the start.", **_NOT_SOLVED)
    velocities = Vectors("vels", doc="How a solved body goes on where its cache ends.", **_NOT_SOLVED)
    internal_state = Generic("inst", doc="What else a solved body keeps from its cache.", **_NOT_SOLVED)


class SolverBookkeeping(Section):
    start_time = overridable(
        Time(
            "sti",
            name="startTime",
            affected_by=[own("startFrame")],
            section="Time",
            doc="startFrame as a time.",
        )
    )

    frame_jump_limit = Int(
        "fjlt",
        1,
        min=1,
        doc="The longest jump in time that Maya solves.",
        **maya_only("Every frame up to the one asked for is solved, however far away that is.", keyable=True),
    )
    _elements = {"None": 0, "Vertex": 1, "VertexEdge": 2, "VertexFace": 3, "EdgeEdge": 4, "EdgeFace": 5}  # noqa: RUF012
    _per_body = maya_only("Each body's attribute of the same name decides.")
    collision_flag = Enum(
        "cofl",
        "EdgeEdge",
        labels=_elements | {"AllCombinations": 8},
        doc="The kinds of contact between bodies that Maya's solver looks for.",
        **_per_body,
    )
    self_collision_flag = Enum("scfl", "Vertex", labels=_elements, doc="The same within a body.", **_per_body)
    timing_output = Enum(
        "to",
        labels=("None", "Frame", "Subframe"),
        doc="How often Maya prints the time that solving took.",
        **maya_only("It is a diagnostic of Maya's own solver."),
    )
    force_dynamics = Bool(
        "fdn",
        doc="Maya reads it to make the solver run.",
        **maya_only("The solver runs whenever a result is read.", storable=False, hidden=True),
    )
    last_time = Time("lti", hidden=True, doc="The time that Maya last solved.", **_HISTORY)

    def compute(self, plug: Plug, context: Context) -> Any:
        return context["startFrame"] if plug.attribute is self.start_time else super().compute(plug, context)
