"""Filling a closed surface with tetrahedra: cover it with cells, peel off what is empty, and fit the rest."""

from __future__ import annotations

import attrs
import numpy as np
from scipy import ndimage

from dgsim.base.errors import DgsimError
from dgsim.geometry.cells import FINENESS, TETS_PER_CELL, Cover, cover
from dgsim.geometry.enclosure import Enclosure
from dgsim.geometry.lumps import Lump, lumps_of
from dgsim.geometry.peeling import peel
from dgsim.geometry.snugging import Target, snug
from dgsim.geometry.surface import vertex_normals
from dgsim.geometry.tets import outer_faces, volumes
from dgsim.geometry.uncrossing import uncrossed
from dgsim.geometry.vectors import unit_rows
from dgsim.geometry.voxels import spread, winding_numbers

__all__ = ["MOST_TETS", "Filling", "cells_for", "fill", "plan"]

MOST_TETS = 500_000
_MOST_CELLS = 1_000_000  # in the lumps' boxes, filled or not
_ROUND_FROM = 0.6  # cells across, from which a lump that is no box gets two, so that it can be round
_FULL_ENOUGH = 0.25  # the share of a tet that must be inside, or it is peeled off before the fit
_TRIES = 3
_PEELINGS = 2  # during the fit
_ONE_SIDE = 0.6  # the length of the mean of four normals, from which they are on one side of the solid
_FLATTENED = 0.3  # of a tet's volume
_NEAR = np.ones((3, 3, 3), bool)
_VOXELS_OF_TETS = np.array([24, 10, 10, 10, 10])


@attrs.frozen(eq=False)
class Filling:
    points: np.ndarray  # [m, 3]
    tets: np.ndarray  # [t, 4] with positive volumes
    lumps: np.ndarray  # [m] a number from 0 for each separate solid
    lump_of_shell: np.ndarray  # for each shell of the surface
    fullness: np.ndarray  # [lumps] the surface's volume over that of the tets
    cell: float  # the length of a side


def plan(solid: Enclosure, resolution: int) -> tuple[float, list[tuple[Lump, np.ndarray]]]:
    """The size of a cell, and each lump with its cells along each side. Too many are refused."""
    lumps = lumps_of(solid)
    cell = max(lump.size.max() for lump in lumps) / resolution
    counts = [_counts(lump, cell) for lump in lumps]
    boxed = filled = 0.0
    for lump, own in zip(lumps, counts, strict=True):
        corners = lump.corners * own / lump.size
        spans = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        boxed += own.prod(dtype=float)
        filled += min(_volume(corners) + np.abs(spans).sum() / 4, own.prod(dtype=float))
    if max(TETS_PER_CELL * filled / MOST_TETS, boxed / _MOST_CELLS) > 1:
        raise DgsimError(
            f"its volume is too complex at a volumeResolution of {resolution}, with about "
            f"{TETS_PER_CELL * filled:,.0f} tetrahedra in a grid of {boxed:,.0f} cells, where the most are "
            f"{MOST_TETS:,} in {_MOST_CELLS:,}; lower volumeResolution, which is best kept under 40."
        )
    return float(cell), list(zip(lumps, counts, strict=True))


def cells_for(lumps: list[Lump], tets: int) -> float:
    """The resolution that gives about so many tets; or 0 for boxes, which any resolution fits."""
    if all(lump.is_box for lump in lumps):
        return 0.0
    cell = (TETS_PER_CELL * sum(_volume(lump.corners) for lump in lumps) / tets) ** (1 / 3)
    return float(max(lump.size.max() for lump in lumps) / cell)


def _volume(corners: np.ndarray) -> float:
    return float((np.cross(corners[:, 0], corners[:, 1]) * corners[:, 2]).sum() / 6)


def _counts(lump: Lump, cell: float) -> np.ndarray:
    cells = lump.size / cell
    fewest = 1 if lump.is_box else 1 + (cells > _ROUND_FROM)
    return np.maximum(np.floor(cells + 0.501).astype(int), fewest)


def fill(solid: Enclosure, resolution: int) -> Filling:
    """`resolution` is the number of cells along the longest side of any lump."""
    cell, lumps = plan(solid, resolution)
    points, tets, labels, fullness, first = [], [], [], [], 0
    lump_of_shell = np.zeros(len(solid.volumes), int)
    for label, (lump, counts) in enumerate(lumps):
        sides = lump.size / counts
        if lump.is_box:
            found = cover(np.ones(counts * FINENESS, bool))
            own, own_tets, share = found.points, found.tets, 1.0
        else:
            own, own_tets, counted = _fitted(lump.corners / sides, counts)
            share = (lump.volume / sides.prod() if lump.volume else counted) / volumes(own, own_tets).sum()
        points.append(lump.origin + np.einsum("mi,ic->mc", own * sides, lump.axes))
        tets.append(own_tets + first)
        labels.append(np.full(len(own), label))
        fullness.append(share)
        lump_of_shell[lump.shells], first = label, first + len(own)
    return Filling(
        np.concatenate(points),
        np.concatenate(tets),
        np.concatenate(labels),
        lump_of_shell,
        np.array(fullness),
        cell,
    )


def _fitted(corners: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Points and tets, and the volume by counting voxels. Lengths are in cells."""
    shape = tuple(counts * FINENESS)
    windings = winding_numbers(corners * FINENESS, shape)
    is_inside = windings > 0
    spans = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    places, owners = spread(corners, 0.6 / FINENESS)
    normals = unit_rows(spans)[owners]

    def voxels_at(places: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(np.floor(places * FINENESS).astype(int).clip(0, np.subtract(shape, 1)).T)

    # What is thinner than a voxel is found by its surface.
    is_filled, touched = is_inside.copy(), voxels_at(places - 1e-3 * normals)
    is_filled[touched] = True

    # One sample will do for each voxel and way of facing. None is taken where shells bury each other.
    is_bare = ~ndimage.binary_erosion(is_inside, _NEAR)[touched]
    is_bare &= (windings[touched] < 2) & ~(
        (windings[touched] > 0) & (windings[voxels_at(places - normals / FINENESS)] > 1)
    )
    keys = np.ravel_multi_index(touched, shape) * 27 + np.rint(normals * 1.2 + 1).astype(int) @ (9, 3, 1)
    chosen = np.flatnonzero(is_bare)[np.unique(keys[is_bare], return_index=True)[1]]
    area = np.linalg.norm(spans, axis=1).sum() / 2 * is_bare.mean() / len(chosen)
    target = Target(places[chosen], normals[chosen], area, np.unique(corners.reshape(-1, 3), axis=0))

    volume = max(is_inside.sum(), 1) / FINENESS**3
    for _ in range(_TRIES):
        points, tets, crossed = _carved(cover(_bridged(is_filled)), is_inside, target)
        if not len(crossed):
            break
        # A crease whose sides cannot be parted is filled in.
        is_crease = np.zeros(shape, bool)
        is_crease[voxels_at(points[crossed].mean(1))] = True
        is_filled |= ndimage.maximum_filter(is_crease, 2 * FINENESS - 1)
        is_inside |= ndimage.maximum_filter(is_crease, FINENESS + 1)
    used, tets = np.unique(tets, return_inverse=True)
    return points[used], tets.reshape(-1, 4), volume


def _carved(found: Cover, is_inside: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points, tets, and any outer faces that cross."""
    shares, is_thin = _shares(found, is_inside)
    tets = found.tets[peel(found.tets, np.where(is_thin, 1, shares / _FULL_ENOUGH))]
    points = grid = found.points
    for _ in range(_PEELINGS):
        points = snug(grid, points, tets, target, 2)
        tets = tets[peel(tets, _bulk(grid, points, tets, target))]
    points, crossed = uncrossed(grid, snug(grid, points, tets, target, 3), tets)
    return points, tets, crossed


def _bulk(grid: np.ndarray, points: np.ndarray, tets: np.ndarray, target: Target) -> np.ndarray:
    """Under 1 for a tet whose corners all belong on one side of the solid, and would make it flat there."""
    faces = outer_faces(tets)
    outer, normals, drawn = np.unique(faces), np.full(points.shape, np.nan), points.copy()
    samples = target.facing(points[outer], vertex_normals(points, faces)[outer])
    own = normals[outer] = target.normals[samples]
    drawn[outer] += own * ((target.places[samples] - points[outer]) * own).sum(1, keepdims=True)
    is_cap = np.linalg.norm(normals[tets].mean(1), axis=1) > _ONE_SIDE
    return np.where(is_cap, volumes(drawn, tets) / volumes(grid, tets) / _FLATTENED, 1)


def _bridged(is_filled: np.ndarray) -> np.ndarray:
    """Voxels that touch only at an edge or a corner, as along a wire, are joined by their faces."""
    labels, count = ndimage.label(is_filled)
    if count == 1:
        return is_filled
    lowest = ndimage.minimum_filter(np.where(is_filled, labels, count), 3)
    return is_filled | (ndimage.maximum_filter(labels, 3) > lowest)


def _shares(found: Cover, is_inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each tet, how full it is, and whether it is needed for a part that is too thin to fill any."""
    voxels, count = tuple(found.voxels.T), len(found.tets)
    shares = np.bincount(found.homes, is_inside[voxels], count) / np.resize(_VOXELS_OF_TETS, count)
    is_core, is_far = np.zeros((2, *is_inside.shape), bool)
    is_core[voxels] = shares[found.homes] >= 0.5
    is_far[voxels] = ~ndimage.maximum_filter(is_core, FINENESS + 1)[voxels]
    is_needed = ndimage.maximum_filter(is_far, FINENESS + 1)[voxels]
    cells = np.bincount(found.homes // TETS_PER_CELL, is_needed, count // TETS_PER_CELL) > 0
    return shares, cells.repeat(TETS_PER_CELL)
