"""What the solver is told about air, outside and inside cloth, in SI. Nothing here loads torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.solver.inputs import Body, Varying, Vector, World

STILL: Vector = (0.0, 0.0, 0.0)


@attrs.frozen(kw_only=True)
class Wind:
    """An effect of the world."""

    velocity: Vector
    gusts: float = 0.0  # their root mean square speed, over the wind's


@attrs.frozen(kw_only=True)
class OwnWind:
    """A cloth that has this does not feel just the world's wind."""

    velocity: Vector = STILL  # added to it
    ignores_world: bool = False


@attrs.frozen(kw_only=True)
class Aerodynamics:
    drag: Varying = 1.2  # the coefficient along the airflow
    lift: Varying = 1.2  # and across it; where the two are equal, the force is along the normal
    tangential: Varying = 0.0  # the drag edge-on, over the drag face-on


@attrs.frozen(kw_only=True)
class WindShadow:
    distance: float  # m, behind the body, at which the world's wind has recovered
    diffusion: float = 0.0  # the tangent of the angle at which wind closes in from the sides
    on_itself: bool = False


@attrs.frozen(kw_only=True)
class AirPush:
    distance: float  # m, within which the body's motion carries air along
    vorticity: float = 0.0


@attrs.frozen(kw_only=True)
class OwnMotion:
    acceleration: Vector = STILL
    ignores_gravity: bool = False
    conserve: float = 1.0  # the share of its velocity that the cloth takes into each frame


@attrs.frozen(kw_only=True)
class Pressure:
    pascals: Varying
    leaks: bool = False  # through tears


@attrs.frozen(kw_only=True)
class Gas:
    """Trapped in each shell of a cloth. Its pressure is `modulus` * (its free volume / the shell's - 1)."""

    modulus: float = 101_325.0  # Pa
    start_pressure: float = 0.0  # Pa
    damping: float = 0.0  # s
    pump: float = 0.0  # 1/s: free volume added, over that of a ball with the shell's area
    porosity: float = 0.0  # the share of the cloth's area that is open
    is_sealed: bool = True  # holes are capped
    leaks: bool = False  # through tears, which are otherwise capped
    scale: Varying = 1.0  # of the force on each point


def steady_wind(body: Body, world: World) -> np.ndarray:
    """[3] at a cloth, without gusts and wakes."""
    own, wind = body.effect(OwnWind) or OwnWind(), world.effect(Wind)
    return np.add(own.velocity, wind.velocity if wind and not own.ignores_world else STILL)


def steady_acceleration(body: Body, world: World) -> np.ndarray:
    """[3] of a cloth that falls freely."""
    own = body.effect(OwnMotion) or OwnMotion()
    return np.add(own.acceleration, STILL if own.ignores_gravity else world.gravity)
