"""A pyro's settings and sources, as the numbers that its kernels read in one step."""

from __future__ import annotations

import math

import numpy as np

from dgsim.gpu.pyro import burning
from dgsim.gpu.pyro import cells as k
from dgsim.solver.inputs import Vector
from dgsim.solver.pyro.inputs import Grid, Pyro, Source

_EDDY_LIFE = 0.4  # s
_THINNEST = 1e-3  # cells, of a source


def values_of(pyro: Pyro, gravity: Vector, dt: float, elapsed: float) -> np.ndarray:
    values = np.zeros(k.VALUES_SIZE)
    values[[k.REACH, k.LIFT, k.WEIGHT, k.SWIRL]] = dt * np.array(
        [1 / pyro.grid.cell, pyro.buoyancy, pyro.weight, pyro.vorticity]
    )
    values[[k.DENSITY_KEPT, k.HEAT_KEPT]] = math.exp(-pyro.dissipation * dt), math.exp(-pyro.cooling * dt)
    if fire := pyro.fire:
        values[k.FLAME_KEPT] = max(math.exp(-dt / fire.flame_life), 1e-9)
        values[k.BURNT] = -math.expm1(-fire.rate * dt)
        values[[k.IGNITION, k.HEAT_YIELD, k.SMOKE_YIELD]] = fire.ignition, fire.heat, fire.smoke
    values[[k.DETAIL, k.PHASE]] = pyro.detail, elapsed / _EDDY_LIFE
    values[k.UP : k.UP + 3], values[k.SOOT : k.SOOT + 3] = np.negative(gravity), pyro.colour
    return values


def in_cells(grid: Grid, places: np.ndarray | Vector) -> np.ndarray:
    return np.subtract(places, grid.corner) / grid.cell


def box_of(grid: Grid, source: Source) -> np.ndarray:
    """[2, 3] in cells."""
    half = np.abs(source.axes).sum(0) if source.is_box else np.linalg.norm(source.axes, axis=0)
    return in_cells(grid, source.centre + np.array([-half, half]))


def source_rows(pyro: Pyro, dt: float) -> np.ndarray:
    rows = np.zeros((len(pyro.sources), burning.SOURCE_ROWS, 4))
    for own, source in zip(rows, pyro.sources, strict=True):
        halves = np.linalg.norm(source.axes, axis=1)
        own[:3, :3], own[:3, 3] = (
            source.axes / halves[:, None],
            np.maximum(halves / pyro.grid.cell, _THINNEST),
        )
        own[burning.CENTRE] = *in_cells(pyro.grid, source.centre), source.is_box
        reach = math.hypot(*own[:3, 3]) + 1
        own[burning.GIVEN] = source.density * dt, source.temperature, source.fuel * dt, reach**2
        own[burning.PUSH] = *source.velocity, -math.expm1(-source.pull * dt)
        own[burning.COLOUR, :3] = source.colour
    return rows
