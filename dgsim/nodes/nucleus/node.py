"""The nucleus's attributes, and its outputs at a time."""

from __future__ import annotations

from typing import Any

from dgsim.graph import Bool, Context, Enum, Float, Float3, Generic, Graph, Int, Plug, Time, is_on
from dgsim.nodes.nucleus.air import SolverAir
from dgsim.nodes.nucleus.bookkeeping import SolverBookkeeping
from dgsim.nodes.nucleus.descriptions import sent_to, values_behind
from dgsim.nodes.nucleus.forces import SolverForces
from dgsim.nodes.nucleus.links import BodyLink, ConstraintLink, ResultLink, overridable
from dgsim.nodes.nucleus.pyro import SolverPyro, VolumeLink
from dgsim.nodes.nucleus.simulation import Simulation
from dgsim.nodes.transform import Transform
from dgsim.solver.inputs import QUALITIES


class Nucleus(SolverBookkeeping, SolverForces, SolverPyro, SolverAir, Transform, type_name="nucleus"):
    """Simulates the bodies connected to it. Any frame may be asked for, in any order."""

    environment = Generic(
        "env",
        affected_by=[Transform.placement],
        connectable=False,
        hidden=True,
        doc="The node's own settings at one time, as it samples them for each frame.",
    )

    _air = sent_to(environment, "Gravity and Wind")
    gravity = Float("grty", 9.8, type="float", unit="m/s^2", doc="The pull on all cloth.", **_air)
    gravity_direction = Float3(
        "grdi",
        (0, -1, 0),
        type="float3",
        child_shorts=("grdx", "grdy", "grdz"),
        doc="Which way gravity pulls. Its length does not matter.",
        **_air,
    )

    _ground = sent_to(environment, "Ground Plane")
    use_plane = Bool("nupl", doc="Adds an endless ground for the cloth to land on.", **_ground)
    plane_origin = Float3(
        "npor",
        type="float3",
        child_shorts=("npox", "npoy", "npoz"),
        applies_if=is_on("usePlane"),
        doc="A point on the ground.",
        **_ground,
    )
    plane_normal = Float3(
        "npun",
        (0, 1, 0),
        type="float3",
        child_shorts=("npnx", "npny", "npnz"),
        applies_if=is_on("usePlane"),
        doc="Points to the side of the ground on which the cloth stays.",
        **_ground,
    )
    plane_friction = Float(
        "npfr",
        0.1,
        type="float",
        min=0,
        applies_if=is_on("usePlane"),
        doc="The ground's friction, averaged with the cloth's.",
        **_ground,
    )
    plane_bounce = Float(
        "npbc",
        0,
        type="float",
        min=0,
        soft_max=1,
        applies_if=is_on("usePlane"),
        doc="The ground's bounce, averaged with the cloth's.",
        **_ground,
    )
    plane_stickiness = Float(
        "npst",
        0,
        type="float",
        min=0,
        soft_max=2,
        applies_if=is_on("usePlane"),
        doc="The ground's stickiness, added to the cloth's.",
        **_ground,
    )

    _solver = sent_to(environment, "Solver")
    use_transform = Bool(
        "ustf", True, doc="Lets the node's own transform move the ground and turn gravity.", **_solver
    )
    solver_quality = Enum(
        "sq",
        "normal",
        labels=QUALITIES,
        doc="Chooses the substeps from the mesh and the material. Higher is slower and stretches less.",
        **_solver,
    )
    sub_steps = Int("sstp", 3, min=1, soft_max=100, doc="The fewest substeps in a frame.", **_solver)
    max_sub_steps = Int(
        "mxss",
        0,
        min=0,
        soft_max=500,
        doc="The most substeps in a frame; 0 leaves it to solverQuality.",
        **_solver,
    )
    samples_per_frame = Int(
        "smpf",
        0,
        min=0,
        max=32,
        soft_max=8,
        doc="How often in a frame the inputs are read, for limbs that swerve between frames. 0 follows the "
        "finest cache that moves a body, up to 8.",
        **_solver,
    )
    error_limit = Float(
        "erl",
        0,
        min=0,
        soft_max=0.1,
        doc="The false stretch that sets the substeps: 0.02 is 2 %. 0 leaves it to solverQuality.",
        **_solver,
    )
    max_collision_iterations = Int(
        "mcit",
        4,
        min=1,
        soft_max=20,
        doc="The most passes over the contacts between bodies in a substep.",
        **_solver,
    )
    collision_softness = Float(
        "clso",
        0,
        type="float",
        min=0,
        max=1,
        doc="How far loaded contacts may sink into their thickness. They still never cross.",
        **_solver,
    )
    collision_layer_range = Float(
        "clra",
        4,
        type="float",
        min=0,
        soft_max=10,
        doc="Two bodies meet only if their collisionLayer values differ by less than this.",
        **_solver,
    )
    time_scale = Float(
        "tisc", 1, type="float", min=1e-4, doc="Speeds up the physics: 0.5 is slow motion.", **_solver
    )
    space_scale = Float(
        "spsc",
        1,
        type="float",
        min=1e-6,
        doc="Metres in one scene unit, such as 0.01 for centimetres. It is read at the start frame.",
        **_solver,
    )

    enable = Bool("ena", True, keyable=True, section="Solver", doc="While off, each cloth shows its input.")
    start_frame = Float(
        "stf", 1, keyable=True, unit="frames", section="Time", doc="The frame at which the cloth is at rest."
    )
    current_time = Time("cti", 0, keyable=True, section="Time", doc="The frame to show, from time1.outTime.")

    input_active = BodyLink("niao", array=True, doc="Each cloth's currentState.")
    input_active_start = BodyLink("nias", array=True, doc="Each cloth's startState, at the same index.")
    input_passive = BodyLink("nipo", array=True, doc="Each collider's currentState.")
    input_passive_start = BodyLink("nips", array=True, doc="Each collider's startState, at the same index.")
    input_current = ConstraintLink(
        "ic", type="data", array=True, doc="Each constraint's evalCurrent. They are solved in this order."
    )
    input_start = ConstraintLink(
        "is", type="data", array=True, doc="Each constraint's evalStart, at the same index."
    )

    _result: dict[str, Any] = {  # noqa: RUF012
        "affected_by": [enable, start_frame, current_time],
        "sampled": [
            environment,
            input_active,
            input_active_start,
            input_passive,
            input_passive_start,
            input_current,
            input_start,
        ],
    }
    output_objects = overridable(
        ResultLink(
            "noao",
            name="outputObjects",
            array=True,
            doc="For the nextState of the cloth at the same index of inputActive.",
            **_result,
        )
    )
    output_volume = VolumeLink("ovol", doc="For the nextState of its pyro.", **_result)
    substeps_taken = Int("sstk", section="Report", doc="The substeps that led to this frame.", **_result)
    stretch = Float(
        "stre", section="Report", doc="The strain that 95 % of the cloth's edges stay under.", **_result
    )
    crossings = Int("crs", section="Report", doc="How many edges pass through a face.", **_result)
    crossing_places = Generic(
        "crpl",
        connectable=False,
        hidden=True,
        doc="Where those edges are, for the crossings command.",
        **_result,
    )
    events = Generic(
        "evts",
        connectable=False,
        hidden=True,
        doc="The contacts, tears and breaks on the way to this frame, for the events command.",
        **_result,
    )
    snapshot = Generic(
        "snap",
        connectable=False,
        hidden=True,
        doc="The inputs and the motion of all bodies, for the commands that set an initial state.",
        **_result,
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.simulation = Simulation(self)

    def release(self) -> None:
        self.simulation = Simulation(self)

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "environment":
                return {
                    **values_behind(plug, context),
                    "forces": context[self.forces],
                    "pyro": context[self.pyro],
                }
            case "outputVolume":
                return self.simulation.volume(context) if context[self.enable] else None
            case "outputObjects":
                assert plug.index is not None
                return self.simulation.mesh(context, plug.index) if context[self.enable] else None
            case "substepsTaken" | "stretch" | "crossings" as measure:
                return self.simulation.measure(context, measure) if context[self.enable] else 0
            case "crossingPlaces":
                return self.simulation.crossing_places(context) if context[self.enable] else ()
            case "events":
                return self.simulation.events(context) if context[self.enable] else ()
            case "snapshot":
                return self.simulation.snapshot(context) if context[self.enable] else None
        return super().compute(plug, context)
