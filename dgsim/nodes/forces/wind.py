"""Wind that changes with time, and wind that also changes from place to place."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.graph import Bool, Float, Float3
from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.forces.quantities import (
    number,
    seed_attribute,
    seed_of,
    vector,
)
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    Drag,
    Load,
    Noise,
)

_PLATE = 0.72  # kg/m^3: half the density of air, times the drag coefficient of a plate
_EDGE_ON = 0.1  # of the force face-on
_SHORTEST = 0.01  # frames between two changes


def _blowing(force: ForceDescription, setting: Setting, noise: Noise | None, side: int = 0) -> Load:
    return Load(
        key=force.key,
        vertices=force.vertices,
        vector=vector(force, "wind", setting.space_scale * setting.frame_rate),
        noise=noise,
        drag=Drag(everywhere=_PLATE * _EDGE_ON, normal=_PLATE * (1 - _EDGE_ON), side=side, is_wind=True),
    )


def _wind() -> Float3:
    return Float3(
        "wnd",
        unit="scene units/frame",
        doc="The air's mean velocity, along the world's axes. 5 m/s is 20.8 in centimetres at 24 frames/s.",
        **sent_to(OUT_FORCE, "Wind"),
    )


class SyWind(Force, type_name="syWind"):
    """Blows at w = wind + K deltaWind, the same everywhere, where K wanders between -1 and 1.

    In SI, with u = w - v, the force per area is 0.72 |w| (0.1 u + 0.9 (u . n) n), whatever airDensity is.
    """

    _section = sent_to(OUT_FORCE, "Wind")
    wind = _wind()
    delta_wind = Float3(
        "dwn", unit="scene units/frame", doc="The most that gusts add to wind, or take from it.", **_section
    )
    delta_time = Float(
        "dtm",
        12,
        min=_SHORTEST,
        soft_max=100,
        unit="frames",
        doc="The time from one random K to the next. It eases between them.",
        **_section,
    )
    one_side = Bool(
        "osd", doc="It pushes only where it meets the side that the normals point to.", **_section
    )
    seed = seed_attribute("Wind")

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        gust = Noise(
            kind="gust",
            direction=vector(force, "deltaWind", setting.space_scale * setting.frame_rate),
            period=force.values["deltaTime"] / setting.frame_rate,
            seed=seed_of(force, setting),
        )
        load = _blowing(force, setting, gust if any(gust.direction) else None, int(force.values["oneSide"]))
        if load.noise or any(load.vector):
            yield load


class SyTurbulence(Force, type_name="syTurbulence"):
    """Blows at w = wind + intensity N, where N eases between random vectors at the nodes of a grid.

    Each part of N lies between -1 and 1. In SI, with u = w - v, the force per area is
    0.72 |w| (0.1 u + 0.9 (u . n) n), whatever airDensity is.
    """

    _section = sent_to(OUT_FORCE, "Wind")
    wind = _wind()
    intensity = Float(
        "int",
        1 / 24,
        min=0,
        unit="scene units/frame",
        doc="The most that the wind differs from its mean along each axis. Commands start it at 1 m/s.",
        **_section,
    )
    grid_size = Float(
        "gsz",
        0.5,
        min=1e-4,
        unit="scene units",
        doc="The side of a cell of the grid. Commands start it at half a metre.",
        **_section,
    )
    frequency = Float(
        "frq",
        12,
        min=_SHORTEST,
        soft_max=100,
        unit="frames",
        doc="The time from one set of random vectors to the next, so that more is slower.",
        **_section,
    )
    seed = seed_attribute("Wind")

    def suit_scene(self, metres_per_unit: float, frame_rate: float) -> None:
        self["intensity"] = 1 / metres_per_unit / frame_rate
        self["gridSize"] = max(0.5 / metres_per_unit, 1e-4)

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        noise = Noise(
            kind="smooth",
            amplitude=number(force, "intensity", setting.space_scale * setting.frame_rate),
            cell=number(force, "gridSize", setting.space_scale),
            period=force.values["frequency"] / setting.frame_rate,
            seed=seed_of(force, setting),
        )
        load = _blowing(force, setting, noise if noise.amplitude else None)
        if load.noise or any(load.vector):
            yield load
