"""The attributes of Maya's dynamicConstraint."""

from __future__ import annotations

from typing import Any

from dgsim.graph import Bool, Compound, Context, Enum, Float, Generic, Int, Plug, Shape, Time, is_among, is_on
from dgsim.nodes.maya_constraints.component import ComponentLink
from dgsim.nodes.maya_constraints.conversion import MayaConstraint
from dgsim.nodes.maya_only import maya_only
from dgsim.nodes.nucleus.constraining import Constraining
from dgsim.nodes.nucleus.descriptions import sent_to, values_behind
from dgsim.nodes.nucleus.falloff import STRONGEST, falloff_ramp


def _sent(section: str, **options: Any) -> dict[str, Any]:
    return sent_to(Constraining.description, section, **options)


def _ramp(name: str, short: str, section: str, doc: str) -> Compound:
    ramp = falloff_ramp(name, short, doc=doc, **_sent(section, keyable=False))
    ramp.doc = f"{doc} With no entries, it is 1 throughout."
    return ramp


_OWN_SOLVER = maya_only("It steers only Maya's own solver; here solverQuality sets the effort.", keyable=True)
_OBSOLETE = maya_only("Maya itself no longer uses it.")
_LENGTH: dict[str, Any] = {"min": 0, "unit": "scene units"}


class DynamicConstraint(Constraining, Shape, type_name="dynamicConstraint"):
    """Links the elements of its nComponents to each other, or to its own transform."""

    description = Generic(
        "cnds",
        affected_by=[Shape.placement],
        connectable=False,
        hidden=True,
        doc=Constraining.description.doc,
    )
    component_ids = ComponentLink(
        "cid",
        type="data",
        array=True,
        affects=[Constraining.description],
        doc="The sides, each from an nComponent's outComponent.",
    )
    is_dynamic = Bool("isd", True, doc="Off takes the constraint out of the simulation.", **_sent("Links"))
    enable = Bool(
        "ena", True, doc="Keyed on, it makes its links where things are at that moment.", **_sent("Links")
    )
    constraint_method = Enum(
        "cm",
        "Spring",
        labels=("Weld", "Spring", "Rubber Band"),
        doc="A weld is rigid, or if it can break a spring of strength 20. A spring resists both ways, and a "
        "rubber band only pulls.",
        **_sent("Links"),
    )
    constraint_relation = Enum(
        "crr",
        "Object to Object",
        labels=("Object to Constraint", "Object to Object"),
        doc="Whether the vertices are carried by this node's transform, or linked to each other.",
        **_sent("Links"),
    )
    component_relation = Enum(
        "cmr",
        labels=("All to First", "All to All", "Chain"),
        doc="Which components are linked: each to the first, every two, or each to the next.",
        **_sent("Links"),
    )
    connection_method = Enum(
        "cnm",
        labels=("Component Order", "Within Max Distance", "Nearest Pairs"),
        doc="Which elements are linked: in the order listed, all that are within maxDistance, or each to its "
        "nearest.",
        **_sent("Links"),
    )
    max_distance = Float(
        "mds",
        0.1,
        applies_if=is_among("connectionMethod", "Within Max Distance"),
        doc="The reach of Within Max Distance.",
        **_LENGTH,
        **_sent("Links"),
    )
    connection_update = Enum(
        "cu",
        labels=("At Start", "Per Frame"),
        doc="Per Frame makes the links anew in each frame, and on a surface lets them slide.",
        **_sent("Links"),
    )
    connect_within_component = Bool("cwc", doc="Also links each component to itself.", **_sent("Links"))
    connection_density = Float(
        "cdn", 1, min=0, max=1, doc="The share of the links that are made.", **_sent("Links")
    )
    connection_density_range = _ramp(
        "connectionDensityRange",
        "cdnr",
        "Links",
        "With Within Max Distance, scales connectionDensity by a link's length over maxDistance.",
    )

    strength = Float(
        "str",
        20,
        min=0,
        soft_max=200,
        applies_if=is_among("constraintMethod", "Spring", "Rubber Band"),
        doc="Stiffness along the links: together they have 2,000 N/m times this for each kg of the linked "
        "vertices, which count as at least 0.1 kg.",
        **_sent("Strength"),
    )
    tangent_strength = Float(
        "tst",
        10,
        min=0,
        soft_max=200,
        doc="Stiffness against moving across a surface, on the scale of strength. It acts only on links to a "
        "surface that do not slide.",
        **_sent("Strength"),
    )
    rest_length_method = Enum(
        "rlm",
        labels=("From Start Distance", "Constant"),
        doc="Whether a link rests at the length that it was made with, or at restLength.",
        **_sent("Strength"),
    )
    rest_length = Float(
        "rl",
        applies_if=is_among("restLengthMethod", "Constant"),
        doc="Every link's length, with Constant.",
        **_LENGTH,
        **_sent("Strength"),
    )
    rest_length_scale = Float(
        "rls",
        1,
        min=0,
        soft_max=2,
        doc="Multiplies the rest lengths, which change by at most 3 m/s.",
        **_sent("Strength"),
    )
    damp = Float(
        "dmp", min=0, soft_max=1, doc="The links' damping ratio: 1 stops a bounce.", **_sent("Strength")
    )
    motion_drag = Float(
        "mdg",
        min=0,
        soft_max=1,
        doc="The two ends take on one velocity at the rate 24 x / (1 - x) a second, so 1 locks them.",
        **_sent("Strength"),
    )
    bend = Bool("bnd", doc="Linked border edges also resist folding.", **_sent("Strength"))
    bend_strength = Float(
        "bns",
        20,
        min=0,
        soft_max=200,
        applies_if=is_on("bend"),
        doc="How much, on the scale of bendResistance: 0.0002 N m times this.",
        **_sent("Strength"),
    )

    tearable = Bool(
        "tble",
        doc="Makes a tearable surface instead of links: the components' vertices split at a tension of "
        "200 N/m times glueStrength and glueStrengthScale. The links' other attributes then do nothing.",
        **_sent("Breaking", keyable=False),
    )
    glue_strength = Float(
        "gls",
        1,
        min=0,
        soft_max=1,
        doc="1 never breaks, and 0 lets go at once. Between, a link breaks at a stretch of 5 cm times this. "
        "Keyed back to 1, broken links are made again.",
        **_sent("Breaking"),
    )
    glue_strength_scale = Float(
        "glss", 1, min=0, soft_max=10, doc="Multiplies the stretch that breaks a link.", **_sent("Breaking")
    )
    bend_break_angle = Float(
        "bba",
        360,
        min=0,
        unit="degrees",
        applies_if=is_on("bend"),
        doc="With bend on, the fold that breaks a link.",
        **_sent("Breaking"),
    )

    force = Float(
        "for",
        min=-STRONGEST,
        max=STRONGEST,
        soft_min=-10,
        soft_max=10,
        doc="Pushes linked points apart, or away from the transform's centre, at 9.8 m/s^2 times this. "
        "A negative value draws them in.",
        **_sent("Force and Dropoff"),
    )
    dropoff_distance = Float(
        "ddd",
        50,
        doc="A link that is longer does nothing. As the radius of a force, it is scaled by the transform.",
        **_LENGTH,
        **_sent("Force and Dropoff"),
    )
    strength_dropoff = _ramp(
        "strengthDropoff",
        "sdp",
        "Force and Dropoff",
        "Scales strength and force by a link's present length over dropoffDistance.",
    )
    dropoff = Float(
        "drp",
        1,
        min=0,
        soft_max=1,
        doc="How much strengthDropoff counts: the scale is 1 - dropoff (1 - ramp).",
        **_sent("Force and Dropoff"),
    )

    friction = Float(
        "frc",
        min=0,
        soft_max=1,
        doc="Sliding over a surface dies at the rate 24 x / (1 - x) a second, so 1 locks it.",
        **_sent("Contact"),
    )
    local_collide = Bool(
        "lcl",
        doc="Keeps each point the two bodies' thicknesses from the face that it is linked to.",
        **_sent("Contact"),
    )
    collide_width_scale = Float(
        "cws",
        1,
        min=0,
        soft_max=2,
        applies_if=is_on("localCollide"),
        doc="Multiplies that distance.",
        **_sent("Contact"),
    )
    single_sided = Bool(
        "ssd", True, doc="Keeps each point on the side of its face where it began.", **_sent("Contact")
    )
    exclude_collisions = Bool(
        "excs",
        doc="Linked components pass through each other. With Object to Constraint, they meet nothing at all.",
        **_sent("Contact"),
    )

    current_time = Time(
        "cti", 0, inert="The nucleus samples the node at the times that it needs.", doc="From time1.outTime."
    )
    display_connections = Bool(
        "dcn", True, keyable=True, section="Display", doc="Whether the viewport draws the links."
    )
    max_iterations = Int("mitr", 5000, doc="Maya's most passes over the links.", **_OWN_SOLVER)
    min_iterations = Int("mini", doc="Maya's fewest passes over the links.", **_OWN_SOLVER)
    iterations = Int("itr", 20, doc="An earlier count of passes.", **_OBSOLETE)
    collide = Bool("cld", True, doc="An earlier switch for contact.", **_OBSOLETE)

    def describe(self, plug: Plug, context: Context) -> MayaConstraint:
        return MayaConstraint(values_behind(plug, context))
