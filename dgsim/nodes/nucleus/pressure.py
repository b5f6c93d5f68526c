"""Pressure inside a cloth."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from dgsim.graph import Bool, Enum, Float, is_among, is_on
from dgsim.nodes.nucleus.air import scaled_map
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.air_inputs import Gas, Pressure

MODULUS_PER_INCOMPRESSIBILITY = 200.0  # Pa
DAMPING_TIME = 0.01  # s
PUMP_PER_RATE = 0.25  # 1/s
MOST_POROSITY = 0.005  # the share of the area that is open at an airTightness of 0
_IS_ON = is_on("balloon")
_IS_TRACKED = _IS_ON, is_among("pressureMethod", "Volume Tracking Model")


class ClothPressure:
    balloon = Bool(
        "blon",
        True,
        doc="Off takes all pressure away, and keeps its settings. When it comes on again, trapped gas starts "
        "afresh at startPressure.",
        **sent_to(BODY_STATE, "Pressure"),
    )
    pressure_method = Enum(
        "pmth",
        "Manual Pressure Setting",
        labels=("Manual Pressure Setting", "Volume Tracking Model"),
        applies_if=_IS_ON,
        doc="Manual applies pressure as it is set. Volume tracking traps gas in each shell of the mesh.",
        **sent_to(BODY_STATE, "Pressure", keyable=False),
    )
    pressure_unit = Float(
        "prun",
        9,
        min=0,
        unit="Pa",
        applies_if=_IS_ON,
        doc="One step of pressure and of startPressure. Set it to 1 to give them in pascals.",
        **sent_to(BODY_STATE, "Pressure", keyable=False),
    )

    _pressure = sent_to(BODY_STATE, "Pressure", type="float")
    pressure = Float(
        "pres",
        0,
        soft_min=-5,
        soft_max=5,
        applies_if=[_IS_ON, is_among("pressureMethod", "Manual Pressure Setting")],
        doc="With the manual method, pushes a closed mesh outwards and an open one along its normals.",
        **_pressure,
    )
    pressure_maps = Maps(
        "pressure", ("prmp", "prpv", "prmt"), of=pressure, default=1.0, outlasts=["pressureMethod"]
    )
    start_pressure = Float(
        "stpe",
        0,
        soft_min=-5,
        soft_max=20,
        applies_if=_IS_TRACKED,
        doc="With volume tracking, the gas's pressure at the start, above that of the air outside.",
        **_pressure,
    )
    incompressibility = Float(
        "incm",
        5,
        min=0,
        soft_max=200,
        applies_if=_IS_TRACKED,
        doc="With volume tracking, how hard the gas is to squeeze, in steps of 200 Pa. Real air has 500.",
        **_pressure,
    )
    pressure_damping = Float(
        "prdg",
        0,
        min=0,
        soft_max=2,
        applies_if=_IS_TRACKED,
        doc="With volume tracking, calms changes of the volume.",
        **_pressure,
    )
    pump_rate = Float(
        "pure",
        0,
        soft_min=-5,
        soft_max=5,
        applies_if=_IS_TRACKED,
        doc="With volume tracking, adds gas: at 1, enough in 4 s to fill a ball made of the cloth.",
        **_pressure,
    )
    air_tightness = Float(
        "aits",
        1,
        min=0,
        soft_max=1,
        applies_if=_IS_TRACKED,
        doc="With volume tracking, less than 1 lets gas seep through the cloth itself.",
        **_pressure,
    )
    seal_holes = Bool(
        "shol",
        True,
        applies_if=_IS_TRACKED,
        doc="With volume tracking, caps the mesh's holes. Open ones let gas jet out, and oncoming air in.",
        **sent_to(BODY_STATE, "Pressure"),
    )
    leak_on_tear = Bool(
        "lkot",
        applies_if=_IS_ON,
        doc="Lets the pressure out through tears, the faster the wider they gape. Off, a tear holds it.",
        **sent_to(BODY_STATE, "Pressure"),
    )


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    if not values["balloon"]:
        return
    if values["pressureMethod"] == 0:
        pascals = scaled_map(body, "pressure", values["pressure"], values["pressureUnit"], -math.inf)
        if np.any(pascals):
            yield Pressure(pascals=pascals, leaks=values["leakOnTear"])
    elif values["incompressibility"]:
        yield Gas(
            modulus=MODULUS_PER_INCOMPRESSIBILITY * values["incompressibility"],
            start_pressure=values["pressureUnit"] * values["startPressure"],
            damping=DAMPING_TIME * values["pressureDamping"],
            pump=PUMP_PER_RATE * values["pumpRate"],
            porosity=MOST_POROSITY * max(1 - values["airTightness"], 0),
            is_sealed=values["sealHoles"],
            leaks=values["leakOnTear"],
            scale=scaled_map(body, "pressure", 1.0, 1.0),
        )
