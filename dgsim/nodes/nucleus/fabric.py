"""A cloth's material in real units."""

from __future__ import annotations

from dgsim.graph import Context, Float, Node, Plug, is_off
from dgsim.nodes.nucleus.descriptions import Values, sent_to, values_behind
from dgsim.nodes.nucleus.links import FabricLink


class Fabric(Node, type_name="fabric"):
    """Gives the cloth that it is connected to its weight and stiffness, as a laboratory measures them."""

    is_history = True

    out_fabric = FabricLink("ofb", affected_by=[], doc="The material, for nCloth.fabric.")

    _material = sent_to(out_fabric, "Material")
    density = Float(
        "den",
        0.2,
        min=1e-4,
        soft_max=1,
        unit="kg/m^2",
        applies_if=is_off("volumeDensity"),
        doc="Mass per area.",
        **_material,
    )
    stretch_warp = Float(
        "swp",
        2000,
        min=0.01,
        soft_max=10000,
        unit="N/m",
        applies_if=is_off("modulus"),
        doc="Tension per unit of strain along the warp, which follows the UVs' u.",
        **_material,
    )
    stretch_weft = Float(
        "swf",
        2000,
        min=0.01,
        soft_max=10000,
        unit="N/m",
        applies_if=is_off("modulus"),
        doc="Tension per unit of strain across the warp.",
        **_material,
    )
    shear = Float(
        "shr",
        100,
        min=0,
        soft_max=1000,
        unit="N/m",
        applies_if=is_off("shearModulus"),
        doc="Resistance to skewing the weave. Low values let the cloth give on the bias and cling to curves.",
        **_material,
    )
    bend = Float(
        "bnd",
        2e-5,
        min=0,
        soft_max=1e-3,
        unit="N m",
        applies_if=is_off("bendModulus"),
        doc="Bending rigidity. Higher gives fewer, wider folds.",
        **_material,
    )
    stretch_limit = Float(
        "slm",
        1,
        min=0,
        soft_max=1,
        doc="The strain that no yarn exceeds, unless it is about to tear: 0.05 lets it grow by 5 %.",
        **_material,
    )

    _volume = sent_to(out_fabric, "By Volume", min=0)
    volume_density = Float(
        "vden",
        0,
        soft_max=2000,
        unit="kg/m^3",
        doc="Above 0, this times the thickness replaces density.",
        **_volume,
    )
    modulus = Float(
        "mod",
        0,
        soft_max=1e7,
        unit="Pa",
        doc="Young's modulus. Above 0, this times the thickness replaces stretchWarp and stretchWeft.",
        **_volume,
    )
    shear_modulus = Float(
        "smod",
        0,
        soft_max=1e7,
        unit="Pa",
        doc="Above 0, this times the thickness replaces shear. A solid sheet has about a third of modulus.",
        **_volume,
    )
    bend_modulus = Float(
        "bmod",
        0,
        soft_max=1e7,
        unit="Pa",
        doc="Above 0, this times the thickness cubed, over 12, replaces bend. A solid sheet has about its "
        "modulus, and a weave far less.",
        **_volume,
    )
    thickness = Float(
        "thk",
        0,
        soft_max=0.005,
        unit="m",
        doc="The material's own, for the values above. 0 takes the cloth's thickness, with its map.",
        **_volume,
    )

    def compute(self, plug: Plug, context: Context) -> Values:
        return values_behind(plug, context)
