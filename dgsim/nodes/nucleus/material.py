"""A cloth's weight and stiffness, and their one conversion to SI. docs/cloth.md lists it.

Maya gives these attributes no units. The factors are chosen so that its defaults make an ordinary shirt
cloth of a square metre in 40 by 40 quads: 0.2 kg/m^2, 2,000 N/m in stretch, 100 in shear and 2e-5 N m in
bend.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.graph import Bool, Enum, Float, Int, is_among, is_unconnected
from dgsim.nodes.nucleus import plasticity, vertex_properties
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.nodes.nucleus.rest_shape import BodyRestShape
from dgsim.nodes.nucleus.scaling import braced_share, scales_of
from dgsim.solver.inputs import Material, Varying
from dgsim.solver.material_inputs import (
    MODES,
    Bending,
    Coarseness,
    Hierarchy,
    Order,
    SelfPasses,
    Solving,
    Tracking,
    Yielding,
)

DENSITY_PER_POINT_MASS = 0.2  # kg/m^2
STRETCH_PER_RESISTANCE = 100.0  # N/m
# In N/m, between two values of bendResistance. Limp cloth shortens by wrinkles finer than its mesh, and a
# stiff sheet cannot.
COMPRESSION_PER_RESISTANCE, LIMP_AND_STIFF = (2.0, 100.0), (1.0, 20.0)
SHEAR_PER_RESISTANCE = 100.0  # N/m
SHEAR_OF_CROSS_LINKS = 100.0  # N/m
BEND_PER_RESISTANCE = 2e-4  # N m, times pointMass: only so do Maya's presets fold as their names say
DAMPING_TIME = 0.01  # s
LIGHTEST = 1e-4  # kg/m^2
_LEVEL_PERCENTS, _MOST_LEVELS, _LONGEST_SPAN = (5, 50), 8, 256  # the last in edges
_TRACKING: dict[str, Tracking] = {"Simple": "never", "High Quality": "frame", "Flip Tracking": "always"}


class BodyMaterial(BodyRestShape):
    _dynamics = sent_to(BODY_STATE, "Dynamic Properties", type="float")
    point_mass = Float(
        "pmss",
        1,
        min=1e-3,
        soft_max=10,
        applies_if=is_unconnected("fabric"),
        doc="A cloth's weight, in steps of 0.2 kg/m^2 at any resolution. A fabric replaces it.",
        **_dynamics,
    )
    damp = Float(
        "adng",
        0,
        min=0,
        soft_max=10,
        doc="Calms the motion of a cloth's parts against each other, without slowing it as a whole.",
        **_dynamics,
    )
    max_self_collision_iterations = Int(
        "msci",
        4,
        min=1,
        soft_max=20,
        doc="The most passes over a cloth's contacts with itself in a substep. More keep its layers further "
        "apart under load.",
        **sent_to(BODY_STATE, "Quality Settings"),
    )
    mass_maps = Maps("mass", ("mamp", "mpv", "mmt"), of=point_mass, default=1.0, outlasts=["fabric"])
    damp_maps = Maps("damp", ("admp", "dpv", "dmt"), of=damp, default=0.0)


class ClothMaterial:
    _dynamics = sent_to(BODY_STATE, "Dynamic Properties", type="float", min=0)
    stretch_resistance = Float(
        "stch",
        20,
        soft_max=200,
        applies_if=is_unconnected("fabric"),
        doc="Stiffness when pulled, in steps of 100 N/m.",
        **_dynamics,
    )
    compression_resistance = Float(
        "comr",
        10,
        soft_max=200,
        applies_if=is_unconnected("fabric"),
        doc="Stiffness when pushed together, in steps of 2 N/m, or up to 100 where bendResistance is above "
        "1 or the mesh is coarse. Higher folds where lower would shrink.",
        **_dynamics,
    )
    shear_resistance = Float(
        "shr",
        0,
        soft_max=200,
        applies_if=is_unconnected("fabric"),
        doc="Stiffness against skewing, in steps of 100 N/m. Cross links add one step.",
        **_dynamics,
    )
    bend_resistance = Float(
        "bnd",
        0.1,
        soft_max=200,
        applies_if=is_unconnected("fabric"),
        doc="Stiffness against folding, in steps of 2e-4 N m times pointMass.",
        **_dynamics,
    )
    bend_angle_dropoff = Float(
        "bnad",
        0,
        soft_max=1,
        doc="The share of its bend stiffness that the cloth lacks while flat. It has all of it where an "
        "edge is folded by 90 degrees, and more beyond.",
        **_dynamics,
    )
    restitution_angle = Float(
        "reae",
        360,
        soft_max=360,
        unit="degrees",
        doc="An edge that is folded further than this keeps a crease, and springs back only by this angle.",
        **sent_to(BODY_STATE, "Dynamic Properties", type="floatAngle", min=0),
    )
    restitution_tension = Float(
        "retn",
        1000,
        soft_max=1000,
        doc="Cloth that is pulled harder than this grows for good. It is in the steps of stretchResistance, "
        "so a tenth of that value gives way at 10 % stretch. From 1000 it never does.",
        **_dynamics,
    )
    stretch_damp = Float(
        "sdmp",
        0.1,
        soft_max=10,
        doc="Stops stretchy cloth from bouncing. It has little or no effect on stiff cloth.",
        **_dynamics,
    )
    scaling_relation = Enum(
        "srl",
        "Link",
        labels=("Link", "Object Space", "World Space"),
        applies_if=is_unconnected("fabric"),
        doc="What the resistances are measured against. Link: a finer mesh is stretchier and limper. Object "
        "Space: any size and resolution look alike. World Space: one material, so a larger piece flops more.",
        **sent_to(BODY_STATE, "Dynamic Properties", keyable=False),
    )

    stretch_maps = Maps(
        "stretch", ("stmp", "spv", "smt"), of=stretch_resistance, default=1.0, outlasts=["fabric"]
    )
    compression_maps = Maps("compression", ("cmmp", "cmpv", "cmmt"), of=compression_resistance, default=1.0)
    shear_maps = Maps(
        "shear", ("shmp", "shpv", "shmt"), of=shear_resistance, default=1.0, outlasts=["fabric"]
    )
    bend_maps = Maps("bend", ("bemp", "bdpv", "bdmt"), of=bend_resistance, default=0.0, outlasts=["fabric"])
    dropoff_maps = Maps("bendAngleDropoff", ("badm", "badv", "bamt"), of=bend_angle_dropoff, default=0.0)
    restitution_maps = Maps("restitutionAngle", ("ranm", "rapv", "ramt"), of=restitution_angle, default=0.0)

    _quality = sent_to(BODY_STATE, "Quality Settings")
    _fixed = sent_to(BODY_STATE, "Quality Settings", keyable=False)
    add_cross_links = Bool(
        "aclk",
        True,
        applies_if=is_unconnected("fabric"),
        doc="Braces faces of more than three corners. Off, they fold freely from corner to corner, and "
        "skew freely but for shearResistance.",
        **_quality,
    )
    bend_solver = Enum(
        "bnsl",
        "High Quality",
        labels=tuple(_TRACKING),
        doc="For how long an edge that has folded past 180 degrees knows its way back: never, until the "
        "frame ends, or always.",
        **_fixed,
    )
    solver_mode = Enum(
        "slvm",
        labels=MODES,
        doc="How stretch and bend are solved. multigrid takes fewer but dearer substeps, which pays on "
        "fine or stiff cloth; it cannot tear. automatic picks whichever should be quicker.",
        **_fixed,
    )
    evaluation_order = Enum(
        "evo",
        "Sequential",
        labels=("Sequential", "Parallel"),
        doc="Parallel lets no link act before its neighbours. It has no bias, but stretches more in a "
        "substep and so takes more of them.",
        **_fixed,
    )
    sort_links = Bool(
        "stlk",
        applies_if=is_among("evaluationOrder", "Sequential"),
        doc="In the sequential order, solves links outwards from where the cloth is pinned, constrained or "
        "touches another body. That lessens false stretch as a whole, but each substep is slower.",
        **_quality,
    )
    _levels = sent_to(
        BODY_STATE,
        "Quality Settings",
        keyable=False,
        storable=False,
        hidden=True,
        applies_if=is_among("solverMode", "automatic", "local"),
    )
    stretch_hierarchy_levels = Int(
        "shlv",
        min=0,
        soft_max=4,
        doc="How many sets of ever longer links carry the tension along the yarns. 0 gives the usual two, "
        "over 4 and 16 edges. More stretch less on a fine mesh. As in Maya, a scene does not save it.",
        **_levels,
    )
    stretch_hierarchy_percent = Float(
        "shpe",
        25,
        type="float",
        soft_max=50,
        doc="With stretchHierarchyLevels above 0, the length of each set's links as a share of the next's, "
        "beginning with the edges. It counts as at least 5 and at most 50, and is not saved either.",
        **_levels,
    )


def material(cloth: BodyDescription, setting: Setting) -> Material:
    values = cloth.values
    own = _of_fabric(cloth, cloth.fabric, setting) if cloth.fabric else _of_resistances(cloth, setting)
    heavier = setting.proxy.weight_scale if setting.proxy else 1.0
    own["density"] = np.maximum(own["density"] * heavier * vertex_properties.mass_scale(cloth), LIGHTEST)
    damping = DAMPING_TIME * (values["stretchDamp"] + cloth.mapped("damp", values["damp"]))
    return Material(**own, stretch_damping=damping, bend_damping=damping)


def _of_resistances(cloth: BodyDescription, setting: Setting) -> dict[str, Varying]:
    values, (in_plane, bending, limp_compression) = cloth.values, scales_of(cloth, setting)
    limp, stiff = COMPRESSION_PER_RESISTANCE
    per_resistance = min(limp * limp_compression, stiff), stiff
    stretch = in_plane * STRETCH_PER_RESISTANCE * cloth.mapped("stretch", values["stretchResistance"])
    compression = cloth.mapped("compression", values["compressionResistance"])
    if "stretch" in cloth.maps and not cloth.maps["stretch"].replaces and "compression" not in cloth.maps:
        compression = cloth.mapped("stretch", values["compressionResistance"])
    bend = cloth.mapped("bend", values["bendResistance"])
    braced = 1.0 if values["addCrossLinks"] else braced_share(setting)
    shear = SHEAR_PER_RESISTANCE * cloth.mapped("shear", values["shearResistance"])
    return {
        "density": DENSITY_PER_POINT_MASS * cloth.mapped("mass", values["pointMass"]),
        "stretch_warp": stretch,
        "stretch_weft": stretch,
        "compression": in_plane * np.interp(bend, LIMP_AND_STIFF, per_resistance) * compression,
        "shear": in_plane * (shear + SHEAR_OF_CROSS_LINKS * braced * _share(cloth, "shear")),
        "bend": bending * BEND_PER_RESISTANCE * values["pointMass"] * bend,
    }


def _share(cloth: BodyDescription, stem: str) -> Varying:
    """What a map multiplies by; 1 if it replaces."""
    found = cloth.maps.get(stem)
    return 1.0 if found is None or found.replaces else cloth.mapped(stem, 1.0)


def _of_fabric(cloth: BodyDescription, fabric: Values, setting: Setting) -> dict[str, Varying]:
    thickness = (
        fabric["thickness"] or cloth.mapped("thickness", cloth.values["thickness"]) * setting.space_scale
    )

    def per_area(stem: str, own: str, per_volume: str, section: Varying = thickness) -> Varying:
        if fabric[per_volume]:
            return cloth.mapped(stem, fabric[per_volume]) * section
        return cloth.mapped(stem, fabric[own])

    return {
        "density": per_area("mass", "density", "volumeDensity"),
        "stretch_warp": per_area("stretch", "stretchWarp", "modulus"),
        "stretch_weft": per_area("stretch", "stretchWeft", "modulus"),
        "shear": per_area("shear", "shear", "shearModulus"),
        "bend": per_area("bend", "bend", "bendModulus", thickness**3 / 12),
        "stretch_limit": fabric["stretchLimit"],
    }


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    bending = Bending(
        dropoff=np.minimum(body.mapped("bendAngleDropoff", values["bendAngleDropoff"]), 1.0),
        tracking=list(_TRACKING.values())[values["bendSolver"]],
        within_faces=bool(values["addCrossLinks"] or body.fabric),
    )
    if np.any(bending.dropoff) or bending.tracking != "frame" or not bending.within_faces:
        yield bending
    if setting.proxy:
        yield Coarseness(setting.proxy.coarseness)
    yield SelfPasses(values["maxSelfCollisionIterations"])
    if values["solverMode"]:
        yield Solving(MODES[values["solverMode"]])
    if values["evaluationOrder"] or values["sortLinks"]:
        yield Order("parallel" if values["evaluationOrder"] else "sorted")
    if values["stretchHierarchyLevels"]:
        yield _hierarchy(values["stretchHierarchyLevels"], values["stretchHierarchyPercent"])
    if law := _yielding(body, setting):
        yield law


def _hierarchy(levels: int, percent: float) -> Hierarchy:
    spans = (100 / np.clip(percent, *_LEVEL_PERCENTS)) ** np.arange(1, min(levels, _MOST_LEVELS) + 1)
    return Hierarchy(tuple(spans[spans <= _LONGEST_SPAN].tolist()))


def _yielding(body: BodyDescription, setting: Setting) -> Yielding | None:
    """Maya's restitution gives two more yields, to the same law."""
    values, law = body.values, plasticity.yielding(body)
    if law:
        law = attrs.evolve(law, thickness=plate_thickness(body, setting))
    if np.min(angle := body.mapped("restitutionAngle", values["restitutionAngle"])) < 360:
        law = attrs.evolve(law or Yielding(), angle=np.radians(angle))
    if values["restitutionTension"] < ClothMaterial.restitution_tension.default:
        own = material(body, setting)
        tension = STRETCH_PER_RESISTANCE * scales_of(body, setting).in_plane * values["restitutionTension"]
        # No yarn grows to twice its length, so a yield beyond that is never reached.
        if tension < max(np.max(own.stretch_warp), np.max(own.stretch_weft)):
            law = attrs.evolve(law or Yielding(), tension=tension)
    return law


def plate_thickness(cloth: BodyDescription, setting: Setting) -> Varying:
    """The fabric's, or that of a solid plate as stiff. The thickness for contact goes with the mesh."""
    if cloth.fabric and cloth.fabric["thickness"]:
        return float(cloth.fabric["thickness"])
    own = material(cloth, setting)
    return np.sqrt(24 * own.bend / np.maximum(own.stretch_warp + own.stretch_weft, 1e-9))
