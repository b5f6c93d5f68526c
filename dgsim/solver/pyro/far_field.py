"""What the sleeping air of a sparse grid does to the gas that is awake.

The pressure is solved as if sleeping air gave way freely, so gas flows in and out through the rim of the
tiles that are awake. Real air has to carry that flow on, and resists. The difference is a smooth potential
flow, the *drift*, which a grid with one cell for each tile resolves.
"""

from __future__ import annotations

import functools
import itertools

import numpy as np
import scipy

from dgsim.geometry.volume import TILE
from dgsim.solver.pyro.inputs import Grid


def drift(grid: Grid, tiles: np.ndarray, flow: np.ndarray, wind: np.ndarray) -> np.ndarray:
    """[x, y, z, 3] in m/s, at the tiles' corners. `flow` is as in `Contents`, just after the pressure."""
    axes = [_modes(*own) for own in zip(grid.shape, grid.shut_low, grid.shut_high, strict=True)]
    values, modes, slopes = zip(*axes, strict=True)
    stiffness = functools.reduce(np.add.outer, values)
    # A box that is closed all round has a mode with no stiffness, and no slope either.
    amplitudes = _through([own.T for own in modes], _outflow(grid, tiles, flow, wind)) / np.maximum(
        stiffness, 1e-9
    )
    along = ([slopes[k] if k == axis else modes[k] for k in range(3)] for axis in range(3))
    return -np.stack([_through(own, amplitudes) for own in along], axis=-1)


def _outflow(grid: Grid, tiles: np.ndarray, flow: np.ndarray, wind: np.ndarray) -> np.ndarray:
    """From the outermost cells, whose pressure is not solved, shared among the corners of their tiles."""
    counts = grid.tile_counts()
    outflow, sleeps = np.zeros(counts + 1), np.pad(np.ones(counts, bool), 1)
    sleeps[tuple(tiles.T + 1)] = False
    faces = flow.reshape(-1, TILE, TILE, TILE, 4)
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    for (axis, step), side in itertools.product(enumerate(np.eye(3, dtype=int)), (0, 1)):
        way = 2 * side - 1
        rim = np.flatnonzero(sleeps[tuple((tiles + 1 + way * step).T)])
        layer = np.moveaxis(faces[..., axis], axis + 1, 1)[rim, -way]
        flows = way * (layer - wind[axis]).sum((1, 2))
        for corner in corners:
            share = 1 - 0.5 / TILE if corner[axis] == side else 0.5 / TILE
            outflow[tuple((tiles[rim] + corner).T)] += flows * share / 4
    return outflow


@functools.lru_cache(maxsize=6)
def _modes(cells: int, shut_low: bool, shut_high: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of Laplace's equation on one axis: the stiffnesses, and [corners, modes] the values and slopes."""
    places = np.minimum(np.arange(0, cells + TILE, TILE), cells)
    widths, differences = np.diff(places), np.diff(np.eye(len(places)), axis=0)
    free = slice(0 if shut_low else 1, None if shut_high else -1)
    stiffness, mass = differences.T / widths @ differences, np.diag(np.abs(differences.T) @ widths / 2)
    values, shapes = scipy.linalg.eigh(stiffness[free, free], mass[free, free])
    modes = np.zeros((len(places), len(values)))
    modes[free] = shapes
    slopes = np.asarray(np.gradient(modes, places, axis=0))
    slopes[[0, -1]] *= ~np.array([[shut_low], [shut_high]])
    return values, modes, slopes


def _through(matrices: list[np.ndarray], values: np.ndarray) -> np.ndarray:
    """One matrix along each axis. BLAS would round differently with each number of threads."""
    for matrix in matrices:
        values = np.einsum("ai,ijk->jka", matrix, values)
    return values
