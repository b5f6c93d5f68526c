"""A cloth's material."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.graph import Float
from dgsim.nodes.nucleus import air
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.solver.inputs import Material

DENSITY_PER_POINT_MASS = 0.2  # kg/m^2
STRETCH_PER_RESISTANCE = 100.0  # N/m
COMPRESSION_PER_RESISTANCE = 2.0  # N/m
SHEAR_PER_RESISTANCE = 100.0  # N/m
SHEAR_OF_THE_WEAVE = 100.0  # N/m: Maya's cross links resist shear even where shearResistance is 0
BEND_PER_RESISTANCE = 2e-4  # N m
DAMPING_TIME = 0.01  # s


class BodyMaterial:
    _dynamics = sent_to(BODY_STATE, "Dynamic Properties")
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


class ClothMaterial:
    _dynamics = sent_to(BODY_STATE, "Dynamic Properties", type="float", min=0)
    stretch_resistance = Float(
        "stch", 20, soft_max=200, doc="Stiffness when pulled, in steps of 100 N/m.", **_dynamics
    )
    compression_resistance = Float(
        "comr",
        10,
        soft_max=200,
        doc="Stiffness when pushed together, in steps of 2 N/m. Higher folds where lower would shrink.",
        **_dynamics,
    )
    shear_resistance = Float(
        "shr",
        0,
        soft_max=200,
        doc="Stiffness against skewing: 100 N/m, and 100 more for each step.",
        **_dynamics,
    )
    bend_resistance = Float(
        "bnd", 0.1, soft_max=200, doc="Stiffness against folding, in steps of 2e-4 N m.", **_dynamics
    )
    stretch_damp = Float(
        "sdmp",
        0.1,
        soft_max=10,
        doc="Stops the cloth from bouncing as it stretches. It adds to damp.",
        **_dynamics,
    )


def material(cloth: BodyDescription, setting: Setting) -> Material:
    values = cloth.values
    fabric = cloth.fabric or _equivalent_fabric(values)
    damping = DAMPING_TIME * (values["stretchDamp"] + values["damp"])
    return Material(
        density=fabric["density"],
        stretch_warp=fabric["stretchWarp"],
        stretch_weft=fabric["stretchWeft"],
        compression=fabric.get("compression"),
        shear=fabric["shear"],
        bend=fabric["bend"],
        stretch_limit=fabric["stretchLimit"],
        stretch_damping=damping,
        bend_damping=damping,
        drag=air.linear_drag(cloth),
    )


def _equivalent_fabric(values: Values) -> Values:
    stretch = STRETCH_PER_RESISTANCE * values["stretchResistance"]
    return {
        "density": DENSITY_PER_POINT_MASS * values["pointMass"],
        "stretchWarp": stretch,
        "stretchWeft": stretch,
        "compression": COMPRESSION_PER_RESISTANCE * values["compressionResistance"],
        "shear": SHEAR_OF_THE_WEAVE + SHEAR_PER_RESISTANCE * values["shearResistance"],
        "bend": BEND_PER_RESISTANCE * values["bendResistance"],
        "stretchLimit": 1.0,
    }


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    yield from ()
