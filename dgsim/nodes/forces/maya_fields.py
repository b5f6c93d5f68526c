"""Maya's gravity, air, drag, turbulence and vortex fields. They are in scene units and seconds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import attrs

from dgsim.graph import Bool, Condition, Enum, Float, Float3, Int, is_on
from dgsim.nodes.forces.base import OUT_FORCE
from dgsim.nodes.forces.placed import PlacedForce
from dgsim.nodes.forces.quantities import (
    LARGEST,
    centre,
    number,
    pointing,
)
from dgsim.nodes.forces.region import FieldVolume, region_of
from dgsim.nodes.nucleus import falloff
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Units, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    Drag,
    Fade,
    Load,
    Noise,
    Swirl,
)

_FIELD = sent_to(OUT_FORCE, "Field")


def _direction(doc: str, *applies_if: Condition) -> Float3:
    return Float3("d", applies_if=applies_if, doc=f"{doc} Its length does not matter.", **_FIELD)


class Field(FieldVolume, PlacedForce, type_name="field", abstract=True):
    """Acts on cloth from its own position, times the cloth's dynamicsWeight and a share f.

    At the distance d, f = 1 / max(d, 1) ^ attenuation. With useMaxDistance it is
    (1 - d / maxDistance) ^ attenuation times falloffCurve, and 0 further out. With a volumeShape it is 0
    outside that.
    """

    is_history = False
    moves_particles = True

    magnitude = Float("mag", 1, doc="The strength, in the unit that the type of field gives.", **_FIELD)
    attenuation = Float(
        "att", 0, min=0, soft_max=5, doc="The power with which it fades with distance. 0 is even.", **_FIELD
    )
    use_max_distance = Bool("umd", doc="It ends at maxDistance.", **_FIELD)
    max_distance = Float(
        "max",
        -1,
        min=-1,
        type="doubleLinear",
        unit="scene units",
        applies_if=is_on("useMaxDistance"),
        doc="How far it then reaches.",
        **_FIELD,
    )
    falloff_curve = falloff.falloff_ramp(
        "falloffCurve",
        "fc",
        applies_if=is_on("useMaxDistance"),
        doc="With useMaxDistance, scales it from the centre out to there.",
        when_empty="it is 1 throughout",
        section="Field",
        affects=[OUT_FORCE],
    )

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        values, fade = force.values, Fade(power=number(force, "attenuation", 1), unit=setting.space_scale)
        if values["useMaxDistance"]:
            curve = falloff.sampled(values["falloffCurve"]) if values["falloffCurve"] else None
            fade = attrs.evolve(fade, reach=values["maxDistance"] * setting.space_scale, curve=curve)
        if fade.reach > 1 / LARGEST and (parts := cls.parts(force, setting)):
            parts |= {"centre": centre(force, setting), "region": region_of(force, setting)}
            yield Load(key=force.key, vertices=force.vertices, is_field=True, fade=fade, **parts)

    @classmethod
    def parts(cls, force: ForceDescription, units: Units) -> dict[str, Any]:
        """Those of its `Load`, or none if it does nothing."""
        raise NotImplementedError


class GravityField(Field, type_name="gravityField"):
    """A field whose acceleration is f magnitude along direction, in scene units/s^2."""

    direction = _direction("Which way it pulls, along the world's axes.")

    @classmethod
    def parts(cls, force: ForceDescription, units: Units) -> dict[str, Any]:
        pull = pointing(force, "direction", number(force, "magnitude", units.space_scale))
        return {"vector": pull} if any(pull) else {}


class AirField(Field, type_name="airField"):
    """A field of air that moves at w, magnitude scene units/s along direction.

    Its acceleration is f speed (w - v) in each frame.
    """

    direction = _direction("Which way it blows.")
    speed = Float(
        "spd", 0, min=0, soft_max=1, unit="1/frame", doc="How quickly cloth takes on its velocity.", **_FIELD
    )
    inherit_velocity = Float(
        "iv", 0, min=0, max=1, doc="The share of the field's own velocity that is added to w.", **_FIELD
    )
    inherit_rotation = Bool("ir", doc="direction turns with the field.", **_FIELD)
    component_only = Bool("co", doc="It acts only along w, and never slows cloth that is faster.", **_FIELD)
    enable_spread = Bool("es", doc="It blows outwards from the field, and only within a cone.", **_FIELD)
    spread = Float(
        "spr",
        0,
        min=0,
        max=1,
        applies_if=is_on("enableSpread"),
        doc="The cone's angle from direction to its side: 1 is 90 degrees.",
        **_FIELD,
    )

    @classmethod
    def parts(cls, force: ForceDescription, units: Units) -> dict[str, Any]:
        values, rate = force.values, number(force, "speed", units.frame_rate)
        speed = number(force, "magnitude", units.space_scale)
        parts = {
            "vector": pointing(force, "direction", speed, turned=values["inheritRotation"]),
            "cone": values["spread"] * math.pi / 2 if values["enableSpread"] else None,
            "carried": values["inheritVelocity"],
            "drag": Drag(along=rate) if values["componentOnly"] else Drag(everywhere=rate),
        }
        return parts if rate else {}


class DragField(Field, type_name="dragField"):
    """A field whose acceleration is -f magnitude v, with time in seconds. Below 0 it does nothing."""

    direction = _direction("The line along which it drags, with useDirection.", is_on("useDirection"))
    use_direction = Bool("ud", doc="It slows only the part of the motion that is along direction.", **_FIELD)

    @classmethod
    def parts(cls, force: ForceDescription, units: Units) -> dict[str, Any]:
        rate = number(force, "magnitude", 1)
        along = Drag(along=rate, direction=pointing(force, "direction"))
        return {"drag": along if force.values["useDirection"] else Drag(everywhere=rate)} if rate > 0 else {}


class TurbulenceField(Field, type_name="turbulenceField"):
    """A field whose acceleration is f magnitude N(frequency x + phase), in scene units/s^2.

    N blends random vectors at whole coordinates, with parts from -1 to 1. x is measured from the field.
    """

    frequency = Float("frq", 1, min=0, max=1e4, soft_max=100, doc="Cells in one scene unit.", **_FIELD)
    phase_x = Float("phx", 0, doc="Slides the pattern along X, in cells. Key it to make it change.", **_FIELD)
    phase_y = Float("phy", 0, doc="The same along Y.", **_FIELD)
    phase_z = Float("phz", 0, doc="The same along Z.", **_FIELD)
    interpolation_type = Enum(
        "intr",
        labels=("Linear", "Quadratic"),
        doc="Quadratic blends with no creases between cells.",
        **_FIELD,
    )
    noise_level = Int("nslv", 0, min=0, max=8, doc="Adds patterns, each twice as fine as the last.", **_FIELD)
    noise_ratio = Float(
        "nsrt", 0.707, min=0, max=4, soft_max=1, doc="The strength of each of those over the last.", **_FIELD
    )

    @classmethod
    def parts(cls, force: ForceDescription, units: Units) -> dict[str, Any]:
        values = force.values
        cell = units.space_scale / max(values["frequency"], 1 / LARGEST)
        places = zip("XYZ", centre(force, units), strict=True)
        x, y, z = (number(force, f"phase{axis}", 1) - place / cell for axis, place in places)
        noise = Noise(
            kind="smooth" if values["interpolationType"] else "linear",
            amplitude=number(force, "magnitude", units.space_scale),
            cell=cell,
            shift=(x, y, z),
            octaves=values["noiseLevel"] + 1,
            ratio=values["noiseRatio"],
        )
        return {"noise": noise} if noise.amplitude else {}


class VortexField(Field, type_name="vortexField"):
    """A field whose acceleration is f magnitude, anticlockwise about axis, in scene units/s^2."""

    axis = Float3("ax", doc="Passes through the field's position, and turns with it.", **_FIELD)

    @classmethod
    def parts(cls, force: ForceDescription, units: Units) -> dict[str, Any]:
        axis, strength = pointing(force, "axis", turned=True), number(force, "magnitude", units.space_scale)
        return {"swirl": Swirl(axis=axis, strength=strength)} if strength and any(axis) else {}
