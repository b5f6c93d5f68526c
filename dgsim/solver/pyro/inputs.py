"""What the solver is told about smoke and fire, in SI. Nothing here loads torch."""

from __future__ import annotations

import math

import attrs
import numpy as np

from dgsim.geometry.volume import TILE
from dgsim.solver.events import Trigger
from dgsim.solver.inputs import Vector

Sides = tuple[bool, bool, bool]
_BYTES_A_CELL, _BYTES_A_FINE_CELL = 400, 200  # on the device, and in the two states of a step


@attrs.frozen(kw_only=True)
class Grid:
    corner: Vector
    cell: float
    shape: tuple[int, int, int]
    shut_low: Sides = (False, False, False)
    shut_high: Sides = (False, False, False)
    is_sparse: bool = False
    upres: int = 1  # cells of the output to one of these, along each axis
    has_colour: bool = False

    def tile_counts(self, fineness: int = 1) -> np.ndarray:
        return -(-np.multiply(self.shape, fineness) // TILE)

    def most_cells(self, capacity: int) -> int:
        cells = math.prod(self.tile_counts().tolist()) * TILE**3
        return min(cells, capacity) if self.is_sparse else cells

    def bytes_needed(self, capacity: int) -> float:
        tiles, cells = math.prod(self.tile_counts().tolist()), self.most_cells(capacity)
        fine = self.upres**3 if self.upres > 1 else 0
        return cells * (_BYTES_A_CELL + fine * _BYTES_A_FINE_CELL) + 16 * tiles * (1 + fine)


@attrs.frozen(kw_only=True)
class Source:
    centre: Vector
    axes: tuple[Vector, Vector, Vector]  # each reaches from the centre to the surface
    is_box: bool = False
    density: float = 0.0  # added in a second
    temperature: float = 0.0  # that the gas has at least
    fuel: float = 0.0  # added in a second
    velocity: Vector = (0.0, 0.0, 0.0)
    pull: float = 0.0  # 1/s, at which the gas takes on that velocity
    colour: Vector = (0.5, 0.5, 0.5)
    trigger: Trigger | None = None  # it then acts only where such events were, for a frame


@attrs.frozen(kw_only=True)
class Fire:
    ignition: float  # the temperature above which fuel burns
    rate: float  # 1/s
    heat: float  # temperature for each unit of fuel
    smoke: float  # and density
    flame_life: float  # s


@attrs.frozen(kw_only=True)
class Pyro:
    """An effect of the world."""

    name: str = attrs.field(default="the pyro", eq=False)  # for messages
    grid: Grid
    capacity: int = 2**22  # cells, of a sparse grid
    pace: float = 1.0  # its seconds in one of the world's
    air_density: float = 1.2  # kg/m^3, against the bodies
    buoyancy: float = 0.0  # the share of gravity by which a unit of temperature rises
    weight: float = 0.0  # and a unit of density sinks
    vorticity: float = 0.0
    dissipation: float = 0.0  # 1/s, of density
    cooling: float = 0.0  # 1/s
    fire: Fire | None = None
    colour: Vector = (0.5, 0.5, 0.5)  # of the smoke that fire and surfaces give
    detail: float = 0.0  # of the eddies that an upres adds
    iterations: int = 40  # the most, of the pressure
    sources: tuple[Source, ...] = ()


@attrs.frozen
class Permeable:
    """An effect of a collider: the gas ignores it."""


@attrs.frozen(kw_only=True)
class Coupling:
    """An effect of a solved body: it and the gas push each other."""

    drag: float = 0.0  # m/s: the stress along a surface is this times the air's density and the slip
    influence: float = 0.0  # 1/s, at which strands take on the gas's velocity


@attrs.frozen(kw_only=True)
class Scorching:
    rate: float  # damage in a second, for each unit of flame, and of temperature over the threshold
    threshold: float = 0.0
    softening: float = 0.0  # the share of its stiffness and of its limits that it has lost at a damage of 1


@attrs.frozen(kw_only=True)
class Emission:
    smoke: float = 0.0  # m/s: cubic metres at a density of 1, from a square metre in a second
    fuel: float = 0.0
    colour: Vector = (0.5, 0.5, 0.5)
    tinting: float = 0.0  # 1/s, at which the smoke beside it takes on that colour


@attrs.frozen(eq=False)
class Buffet:
    """What the gas does to a body in one step."""

    newtons: np.ndarray  # [points, 3] in the solver's order
    kilograms: np.ndarray  # [points] of air that moves with it
