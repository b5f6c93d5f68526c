"""A body's strain, stress and damage, and their heat maps. docs/simulation_data.md defines them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from dgsim.geometry.heat import HeatScale
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import Opening, first_copies
from dgsim.geometry.proxy import Proxy
from dgsim.graph import Bool, Context, Enum, Float, FloatArray, Generic, Plug, is_among, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, Section, own
from dgsim.nodes.nucleus.material import plate_thickness
from dgsim.solver.wear import KEPT, Wear

Measures = dict[str, np.ndarray]
PREVIEW_COLORS = ("Material", "Strain", "Stress", "Damage")
_SECTION, _IS_ON = "Simulation Data", is_on("simulationData")


def _measure(short: str, doc: str, unit: str = "") -> FloatArray:
    return FloatArray(
        short,
        affected_by=[own("simulationData")],
        sampled=[own("outputMesh")],
        section=_SECTION,
        applies_if=_IS_ON,
        unit=unit,
        doc=f"At each vertex of the output, {doc}",
    )


def stress_attributes(unit: str, top: float, doc: str) -> tuple[FloatArray, Float]:
    """`stress` and `stressMax`, whose unit depends on the kind of body."""
    return _measure("osts", doc, unit), Float(
        "stsx",
        top,
        min=1e-9,
        soft_max=10 * top,
        unit=unit,
        section="Display",
        applies_if=[_IS_ON, is_among("previewColor", "Stress")],
        doc="The stress that the heat map shows as red.",
    )


class SimulationData(Section):
    """Its stress is a cloth's. The other kinds declare their own."""

    simulation_data = Bool(
        "sdat",
        doc="Measures strain, stress and damage at each vertex, for these plugs, USD files and heat maps. It "
        "does not change the motion.",
        **sent_to(BODY_STATE, _SECTION, keyable=False),
    )
    measure_bending = Bool(
        "msbd",
        True,
        doc="Strain, stress and damage include bending, twist and compression. Off, they show only the load "
        "along the material, by which it tears or breaks.",
        **sent_to(BODY_STATE, _SECTION, applies_if=_IS_ON, keyable=False),
    )
    _wear = sent_to(BODY_STATE, _SECTION, applies_if=_IS_ON, min=0)
    damage_start = Float("dmst", 0.05, soft_max=0.5, doc="The strain above which damage grows.", **_wear)
    damage_build_up = Float(
        "dmbu",
        10,
        soft_max=100,
        unit="1/s",
        doc="In a second, damage grows by this times the strain above damageStart.",
        **_wear,
    )
    damage_recovery = Float(
        "dmrc",
        0,
        soft_max=2,
        unit="1/s",
        doc="The damage that fades in a second while the strain is not above damageStart. At 0 it stays.",
        **_wear,
    )
    preview_color = Enum(
        "pvcl",
        labels=PREVIEW_COLORS,
        section="Display",
        applies_if=_IS_ON,
        doc="Shows a heat map from blue to red, in the editor and in playblasts. It simulates nothing again.",
    )
    strain_max = Float(
        "stnx",
        0.1,
        min=1e-9,
        soft_max=0.5,
        section="Display",
        applies_if=[_IS_ON, is_among("previewColor", "Strain")],
        doc="The strain that the heat map shows as red.",
    )
    strain = _measure(
        "ostn", "the greatest elastic change of length, at the material's surface: 0.02 is 2 %."
    )
    stress, stress_max = stress_attributes(
        "N/m", 20, "the greatest tension or compression, with that of bending."
    )
    damage = _measure("odmg", "the wear so far, from 0 to 1.")
    heat_scale = Generic(
        "htsc",
        affected_by=[simulation_data, preview_color, strain_max, stress_max],
        connectable=False,
        hidden=True,
        section="Display",
        doc="The heat map that is chosen, if any.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        name = plug.attribute.name
        if name in KEPT:
            return context["outputMesh"].measures[name] if context["simulationData"] else np.zeros(0)
        if name != "heatScale":
            return super().compute(plug, context)
        scales = (
            None,
            HeatScale("strain", "", context["strainMax"]),
            HeatScale("stress", self.stress_max.unit, context["stressMax"]),
            HeatScale("damage", "", 1.0),
        )
        return scales[context["previewColor"]] if context["simulationData"] else None


def blended(first: Measures, last: Measures, share: float) -> Measures:
    """Nothing has been measured in a body's first frame."""
    return {name: (1 - share) * first.get(name, 0.0) + share * values for name, values in last.items()}


def with_measures(visible: Mesh, solved: Measures, proxy: Proxy | None, opening: Opening | None) -> Mesh:
    """`solved` is at the points that the solver gives, which have this opening."""
    if not solved:
        return visible
    if proxy:
        whole = first_copies(opening.sources) if opening else np.s_[:]
        shown = parted.sources if (parted := proxy.visible_opening(opening)) else np.s_[:]
        solved = {name: proxy.spread(values[whole])[shown] for name, values in solved.items()}
    return attrs.evolve(visible, measures=solved)


def as_measured(mesh: Mesh, is_on: bool) -> Mesh:
    """A body that is not being solved has zeros."""
    if is_on == bool(mesh.measures):
        return mesh
    return attrs.evolve(mesh, measures=dict.fromkeys(KEPT, np.zeros(len(mesh.points))) if is_on else {})


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    if body.kind and values["simulationData"]:
        yield Wear(
            start=values["damageStart"],
            build_up=values["damageBuildUp"],
            recovery=values["damageRecovery"],
            fullness=setting.proxy.last.fullness if setting.proxy else 1.0,
            bending=values["measureBending"],
            thickness=plate_thickness(body, setting) if "stretchResistance" in values else 0.0,
            is_plate=bool(values.get("plasticity") or (body.fabric and body.fabric["thickness"])),
        )
