"""What force nodes tell the solver, in SI. Nothing here loads torch."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import attrs
import numpy as np

from dgsim.solver.air_inputs import STILL
from dgsim.solver.inputs import Vector

if TYPE_CHECKING:
    import torch

CORE = 0.05  # of its reach, within which a pull to the centre fades, since it has no direction there


@attrs.frozen(kw_only=True)
class Noise:
    """Random vectors at the nodes of a lattice in space and time, with parts from -1 to 1, blended."""

    # "gust" is the same everywhere, and scales `direction`. "curl" is the lattice's curl, of mean square 1.
    kind: Literal["gust", "linear", "smooth", "curl"]
    amplitude: float = 1.0
    direction: Vector = STILL
    cell: float = 1.0  # m
    shift: Vector = STILL  # in cells
    period: float = math.inf  # s from one set of vectors to the next
    seed: int = 1
    octaves: int = 1  # each has half the cell of the last,
    ratio: float = 0.5  # and this share of its amplitude


@attrs.frozen(kw_only=True)
class Swirl:
    """Anticlockwise about an axis through the centre."""

    axis: Vector  # of unit length
    strength: float
    core: float = 0.0  # m. It is strongest here, and falls as in Rankine's vortex; at 0 it is even.


@attrs.frozen(kw_only=True)
class Grid:
    """Blended between its nodes. Outside them the load does nothing."""

    vectors: np.ndarray  # [x, y, z, 3] frozen, along the world's axes
    to_box: np.ndarray  # [4, 3] takes (x, y, z, 1) in the world to 0 to 1 across the grid


RegionShape = Literal["cube", "sphere", "cylinder", "cone", "torus"]


@attrs.frozen(kw_only=True)
class Region:
    """A shape that goes along with the load's centre. `dgsim.gpu.regions` gives its measures."""

    shape: RegionShape
    to_shape: np.ndarray  # [4, 3] frozen; takes (x, y, z, 1), from the centre, to the shape's own space
    is_excluded: bool = False  # the load then acts outside it
    sweep: float = math.tau  # radians
    section: float = 0.5  # the radius of a torus's tube

    @property
    def width(self) -> float:
        """About its least, in m."""
        own = 2 * max(self.section, 1e-3) if self.shape == "torus" else 2
        return own / float(np.linalg.norm(self.to_shape[:3], axis=0).max())


@attrs.frozen(kw_only=True)
class Fade:
    """With a reach, (1 - d / reach) ^ `power` times `curve`; with none, 1 / max(d / `unit`, 1) ^ `power`."""

    reach: float = math.inf
    power: float = 0.0
    unit: float = 1.0
    curve: np.ndarray | None = None  # [FALLOFF_SAMPLES]


@attrs.frozen(kw_only=True)
class Drag:
    """Rates in 1/s, at which parts of the cloth's velocity take on those of a flow."""

    everywhere: float = 0.0
    normal: float = 0.0
    along: float = 0.0
    direction: Vector | None = None  # of `along`; None is the flow's own, and then it never slows the cloth
    side: int = 0  # 1 acts only where the flow meets the front of the faces, and -1 the back
    is_wind: bool = False  # the rates are then for each m/s of the flow, and for cloth of 1 kg/m^2


@attrs.frozen(kw_only=True)
class Load:
    """An effect of a body, or of the world for all bodies: a field of vectors, the sum of its parts.

    With `drag` it is a flow in m/s, and without it an acceleration in m/s^2.
    """

    key: str  # the same at every frame, and no other load's on that body
    vertices: np.ndarray | None = None  # frozen indices into the input; None is all
    groups: tuple[str, ...] = ()  # a body must be in one of them, if there are any
    kinds: tuple[str, ...] = ()  # of body that it acts on: cloth, softBody or strands. Empty is all.
    is_field: bool = False  # a body's `FieldWeight` scales it

    vector: Vector = STILL
    centre: Vector = STILL
    cone: float | None = None  # radians about `vector`, within which that points away from the centre instead
    carried: float = 0.0  # the share of the centre's own velocity that is added
    inward: float = 0.0  # towards the centre
    swirl: Swirl | None = None
    noise: Noise | None = None
    grid: Grid | None = None

    fade: Fade = Fade()
    region: Region | None = None
    drag: Drag | None = None


@attrs.frozen(kw_only=True)
class KeptVolume:
    """In each shell, with its holes capped, the pressure is `modulus` * (`ratio` V0 - V) / V0."""

    key: str
    vertices: np.ndarray | None = None  # only faces that have all their corners among these count
    ratio: float = 1.0
    modulus: float  # Pa
    damping: float = 0.0  # s for which the rate of V is added to V


@attrs.frozen(eq=False, kw_only=True)
class BodyTensors:
    """A body as a frame begins, in SI and world space, in the order of its vertices, on the device."""

    positions: torch.Tensor  # [n, 3] float64
    velocities: torch.Tensor  # [n, 3] float64
    masses: torch.Tensor  # [n] float64
    time: float  # s since the simulation began
    duration: float  # s of this frame
    metres_per_unit: float


@attrs.frozen(kw_only=True)
class ScriptedForce:
    """`function` gives newtons, which are held through a frame. `content` stands for it in keys."""

    name: str = attrs.field(eq=False)
    function: Callable[[BodyTensors], object] = attrs.field(eq=False)
    content: object
    vertices: np.ndarray | None = None
    metres_per_unit: float = 1.0
