"""What a soft body is made of, and its conversion to SI. docs/soft_bodies.md lists it."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np

from dgsim.graph import Float, is_off, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.inputs import Varying
from dgsim.solver.solid_inputs import Solid

if TYPE_CHECKING:
    from dgsim.geometry.lattice import Lattice
    from dgsim.geometry.proxy import Proxy

PASCALS_PER_STIFFNESS = 1000.0


class SoftMaterial:
    _material = sent_to(BODY_STATE, "Material")
    shape_stiffness = Float(
        "shst",
        20,
        min=1e-6,
        soft_max=200,
        unit="kPa",
        applies_if=is_off("youngsModulus"),
        doc="How strongly the body returns to its shape: the shear modulus. Fat has about 3, and foam 20.",
        **_material,
    )
    volume_stiffness = Float(
        "vost",
        200,
        min=1e-6,
        soft_max=2000,
        unit="kPa",
        applies_if=is_off("youngsModulus"),
        doc="How strongly the body keeps its volume: the bulk modulus. As low as shapeStiffness it is a "
        "sponge, and from ten times that it bulges where it is squeezed.",
        **_material,
    )
    youngs_modulus = Float(
        "ymod",
        0,
        min=0,
        soft_max=1e6,
        unit="Pa",
        doc="Above 0, this and poissonRatio replace the two stiffnesses. A pull of a hundredth of it makes a "
        "bar 1 % longer.",
        **_material,
    )
    poisson_ratio = Float(
        "pois",
        0.45,
        min=0,
        max=0.49,
        applies_if=is_on("youngsModulus"),
        doc="How much thinner a bar gets for being longer: not at all at 0, and near 0.5 its volume stays.",
        **_material,
    )
    density = Float(
        "dens",
        1000,
        min=1e-3,
        soft_max=3000,
        unit="kg/m^3",
        doc="The body weighs this times its volume. Flesh has about 1000, and foam 50.",
        **_material,
    )
    damping = Float(
        "dmpg",
        0.005,
        min=0,
        soft_max=0.1,
        unit="s",
        doc="Calms the jiggle, and leaves the body free to fall and turn as a whole. A vibration of f Hz has "
        "the damping ratio 3.14 f times this.",
        **_material,
    )
    shape_maps = Maps("shapeStiffness", ("shmp", "shpv", "shmt"), of=shape_stiffness)
    volume_maps = Maps("volumeStiffness", ("vomp", "vopv", "vomt"), of=volume_stiffness)
    youngs_maps = Maps("youngsModulus", ("ymmp", "ympv", "ymmt"), of=youngs_modulus)
    poisson_maps = Maps("poissonRatio", ("pomp", "popv", "pomt"), of=poisson_ratio)
    density_maps = Maps("density", ("demp", "depv", "demt"), of=density)
    damping_maps = Maps("damping", ("dgmp", "dgpv", "dgmt"), of=damping)


def lattice_of(proxy: Proxy | None) -> Lattice:
    assert proxy
    return cast("Lattice", proxy.last)


def material(body: BodyDescription, setting: Setting) -> Solid:
    def mapped(name: str) -> Varying:
        return body.mapped(name, body.values[name])

    young = mapped("youngsModulus")
    if body.values["youngsModulus"] or np.any(young):
        poisson = mapped("poissonRatio")
        shear, bulk = young / (2 + 2 * poisson), young / (3 - 6 * poisson)
    else:
        shear, bulk = (PASCALS_PER_STIFFNESS * mapped(name) for name in ("shapeStiffness", "volumeStiffness"))
    lattice = lattice_of(setting.proxy)
    return Solid(
        tets=lattice.tets,
        density=lattice.fullness * mapped("density"),
        shear_modulus=lattice.fullness * shear,
        bulk_modulus=lattice.fullness * bulk,
        damping=mapped("damping"),
    )
