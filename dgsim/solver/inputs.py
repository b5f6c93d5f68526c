"""What the solver is told about one instant, in metres, kilograms and seconds. Nothing here loads torch."""

from __future__ import annotations

from typing import Literal

import attrs
import numpy as np

from dgsim.geometry.mesh import Topology

Quality = Literal["draft", "normal", "high", "reference"]
Vector = tuple[float, float, float]
Varying = float | np.ndarray  # one value, or a frozen array with one for each point of the input mesh


@attrs.frozen(kw_only=True)
class Material:
    density: Varying = 0.2  # kg/m^2
    stretch_warp: Varying = 2000.0  # N/m
    stretch_weft: Varying = 2000.0  # N/m
    compression: Varying | None = None  # N/m; None lets the cloth buckle at a scale that its mesh cannot show
    shear: Varying = 100.0  # N/m
    bend: Varying = 2e-5  # N m
    stretch_limit: Varying = 1.0  # the strain that no yarn exceeds
    stretch_damping: Varying = 0.0  # s: a mode of angular frequency w has the damping ratio w / 2 times this
    bend_damping: Varying = 0.0  # s
    drag: Varying = 0.0  # m/s: the air's force per area is this times its density and the cloth's speed


@attrs.frozen(kw_only=True)
class Surface:
    thickness: Varying = 0.002  # m, kept free on each side
    friction: Varying = 0.3
    collide: bool = True  # with other bodies and the ground
    self_collide: bool = True


@attrs.frozen
class Pin:
    vertices: np.ndarray  # frozen indices into the input mesh
    strength: float = 1.0  # 1 holds exactly, less holds softly, and 0 not at all


@attrs.frozen(kw_only=True)
class Body:
    """Cloth, or with no material a collider. Cloth rests in the shape that it has at the start."""

    name: str = attrs.field(eq=False)  # for messages
    points: np.ndarray  # [n, 3] frozen float64, in world space: where a collider and the pins are
    topology: Topology
    material: Material | None = None
    surface: Surface = Surface()
    pins: tuple[Pin, ...] = ()


@attrs.frozen(kw_only=True)
class Ground:
    origin: Vector = (0.0, 0.0, 0.0)
    normal: Vector = (0.0, 1.0, 0.0)  # of unit length
    friction: float = 0.3


@attrs.frozen(kw_only=True)
class World:
    name: str = attrs.field(default="the solver", eq=False)  # for messages
    duration: float = 1 / 24  # s, from the frame before to this one
    gravity: Vector = (0.0, -9.81, 0.0)
    air_density: float = 0.0  # kg/m^3
    ground: Ground | None = None
    quality: Quality = "normal"
    least_substeps: int = 1


@attrs.frozen
class Inputs:
    world: World
    bodies: tuple[Body, ...]
