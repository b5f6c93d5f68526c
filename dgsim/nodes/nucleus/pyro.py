"""What bodies and their nucleus have to do with smoke and fire. The nodes are in `dgsim.nodes.pyro`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.errors import DgsimError
from dgsim.graph import Bool, Float, Float3, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, Units, Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, ENVIRONMENT, Link
from dgsim.solver.inputs import Vector, World
from dgsim.solver.members import Member
from dgsim.solver.pyro.inputs import Coupling, Emission, Permeable, Pyro, Scorching

if TYPE_CHECKING:
    from dgsim.nodes.pyro.container import PyroShape

LARGEST = 1e4  # of any rate, amount or speed
_SAME_PACE = 1e-5


class PyroLink(Link):
    """A `PyroDescription`."""


class VolumeLink(Link):
    """A `Volume` in world space, or None while nothing is simulated."""


@attrs.frozen(eq=False, kw_only=True)
class PyroDescription:
    """A pyro at one instant, in the scene's units."""

    node: PyroShape  # for its name and its conversion; its plugs are not to be read
    values: Values
    sources: Sequence[tuple[str, Values]]  # each with its name


def colour_attribute(short: str, default: float, doc: str, **options: Any) -> Float3:
    return Float3(short, (default,) * 3, type="float3", axes=("R", "G", "B"), doc=doc, **options)


def colour_of(parts: Sequence[float]) -> Vector:
    red, green, blue = (min(max(float(part), 0.0), 1.0) + 0.0 for part in parts)
    return red, green, blue


class SolverPyro:
    pyro = PyroLink("pyro", affects=[ENVIRONMENT], doc="From the outPyro of the pyro that it solves, if any.")


class ColliderPyro:
    pyro_interaction = Bool(
        "pyin",
        True,
        doc="It stops and stirs the gas of the nucleus's pyro. A closed mesh also keeps smoke out.",
        **sent_to(BODY_STATE, "Pyro"),
    )


class BodyPyro:
    pyro_interaction = Bool(
        "pyin",
        doc="It and the gas of the nucleus's pyro push each other. Within the pyro's box, that takes the "
        "place of drag and lift.",
        **sent_to(BODY_STATE, "Pyro"),
    )
    _amount = sent_to(BODY_STATE, "Pyro", min=0, max=LARGEST)
    heat_damage_rate = Float(
        "htdr",
        0,
        soft_max=10,
        unit="1/s",
        doc="In a second, damage grows by this times the flame and the temperature over heatThreshold.",
        **_amount,
    )
    heat_threshold = Float(
        "htth",
        0.3,
        soft_max=3,
        applies_if=is_on("heatDamageRate"),
        doc="The temperature up to which the gas does no damage.",
        **_amount,
    )
    heat_softening = Float(
        "htsf",
        0.5,
        min=0,
        max=1,
        applies_if=is_on("heatDamageRate"),
        doc="The share of its stiffness that it has lost at a damage of 1. The strains at which it yields, "
        "tears or breaks fall by the same share.",
        **sent_to(BODY_STATE, "Pyro"),
    )
    smoke_rate = Float(
        "smkr",
        0,
        soft_max=1,
        unit="m/s",
        doc="The cubic metres of smoke, at a density of 1, that a square metre of it gives off in a second.",
        **_amount,
    )
    fuel_rate = Float(
        "fulr",
        0,
        soft_max=1,
        unit="m/s",
        doc="The same for fuel, which needs the pyro's fire. It falls to nothing as heat damages the body.",
        **_amount,
    )
    color_influence = Float(
        "clif",
        0,
        soft_max=50,
        unit="1/s",
        doc="How quickly the smoke beside it takes on emissionColor. It needs the pyro's useColor.",
        **_amount,
    )
    emission_color = colour_attribute(
        "emcl",
        1,
        "The colour that it gives to the smoke beside it.",
        applies_if=is_on("colorInfluence"),
        **sent_to(BODY_STATE, "Pyro"),
    )


class SurfacePyro:
    pyro_tangential_drag = Float(
        "pytd",
        0.05,
        min=0,
        max=LARGEST,
        soft_max=2,
        unit="m/s",
        applies_if=is_on("pyroInteraction"),
        doc="Gas that slides along it drags with this times the air's density and the speed of sliding.",
        **sent_to(BODY_STATE, "Pyro"),
    )


class StrandPyro:
    pyro_influence = Float(
        "pyif",
        5,
        min=0,
        max=LARGEST,
        soft_max=50,
        unit="1/s",
        applies_if=is_on("pyroInteraction"),
        doc="How quickly the strands take on the velocity of the gas. They slow it in turn.",
        **sent_to(BODY_STATE, "Pyro"),
    )


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    if "heatDamageRate" not in values:
        if not values.get("pyroInteraction", True):
            yield Permeable()
        return
    if values["pyroInteraction"]:
        yield Coupling(drag=values.get("pyroTangentialDrag", 0.0), influence=values.get("pyroInfluence", 0.0))
    if rate := values["heatDamageRate"]:
        yield Scorching(rate=rate, threshold=values["heatThreshold"], softening=values["heatSoftening"])
    smoke, fuel, tinting = (values[name] for name in ("smokeRate", "fuelRate", "colorInfluence"))
    if smoke or fuel or tinting:
        yield Emission(smoke=smoke, fuel=fuel, colour=colour_of(values["emissionColor"]), tinting=tinting)


def with_pyro(world: World, environment: Values, first: Values, units: Units) -> World:
    """`first` is the nucleus's environment at its start, which gives the grid."""
    pyro, start = environment["pyro"], first["pyro"]
    if not (pyro and start and pyro.values["enable"]):
        return world
    effect = pyro.node.effect(pyro, start, units, environment["timeScale"])
    return attrs.evolve(world, effects=(*world.effects, effect))


def least_samples(environment: Values) -> int:
    """In a frame: the gas takes one step for each."""
    pyro = environment["pyro"]
    return pyro.values["subSteps"] if pyro and pyro.values["enable"] else 1


def check_paces(world: World, members: Sequence[Member]) -> None:
    pyro = world.effect(Pyro)
    if not pyro or abs(pyro.pace - 1) < _SAME_PACE:
        return
    for body in (member.body for member in members if member.is_solved):
        if (body.effect(Coupling) and pyro.air_density) or body.effect(Scorching) or body.effect(Emission):
            raise DgsimError(
                f"{pyro.name}.timeScale is {pyro.pace:.3g} times {world.name}.timeScale, but {body.name} and "
                "the gas act on each other; make the two equal."
            )
