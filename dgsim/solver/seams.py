"""What a tie does besides its links: bending across borders that it joins, and sparing them from contact."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np
from scipy.spatial import cKDTree

from dgsim.base.errors import SimulationError
from dgsim.geometry.adjacency import islands
from dgsim.gpu.points import EVERYTHING, THIN_SEAM
from dgsim.solver.bonds import Bond
from dgsim.solver.pairing import End, both_ends, openings

_MOST_EXCLUSIONS = 15  # each takes two bits


@attrs.frozen(eq=False)
class SeamHinges:
    ids: np.ndarray  # [h, 4] a border edge, its wing, and the wing of the border that it is joined to
    weights: np.ndarray  # [h] stiffness per unit of bending modulus; 0 while the seam is open there
    links: np.ndarray  # [h, 2] one at each end of the edge


def seam_hinges(bond: Bond, ids: np.ndarray, firsts: tuple[int, int]) -> SeamHinges:
    """`ids` are the links' points among all, and `firsts` the first of each end's points."""
    links, found = bond.links, []
    is_closed = np.linalg.norm(openings(links, *bond.ends), axis=1) < links["span"] * 2 + 1e-9
    nearest = ids[np.arange(len(ids)), 1 + links["weights"].argmax(1)]
    feet = np.einsum("kc,kcx->kx", links["weights"], both_ends(links, *(end.points for end in bond.ends))[1])
    starts = both_ends(links, *(end.points for end in bond.ends))[0]
    # Each link seen from both its ends: the point there, and where the other end is.
    seen, others = np.append(ids[:, 0], nearest), np.concatenate([feet, starts])
    pairs = [(0, 1), (1, 0)]
    if firsts[0] == firsts[1] and np.array_equal(bond.ends[0].is_chosen, bond.ends[1].is_chosen):
        pairs.pop()
    for own, other in pairs:
        near, far = bond.ends[own], bond.ends[other]
        if not (len(near.borders) and len(far.borders)):
            continue
        link_at = np.full(len(near.points), -1)
        inside = np.flatnonzero((seen >= firsts[own]) & (seen < firsts[own] + len(near.points)))[::-1]
        link_at[seen[inside] - firsts[own]] = inside
        borders = near.borders[(link_at[near.borders[:, :2]] >= 0).all(1)]
        at = link_at[borders[:, :2]]
        partners = _partners(far, borders + firsts[own] - firsts[other], others[at].mean(1))
        (length, height), (_, far_height) = _sizes(near, borders), _sizes(far, partners)
        at %= len(links)
        weights = length / np.maximum(height + far_height, 1e-12) * (is_closed & bond.is_whole)[at].all(1)
        hinges = np.column_stack([borders + firsts[own], partners[:, 2] + firsts[other]])
        is_sound = (hinges[:, 3:] != hinges[:, :3]).all(1)
        found.append((hinges[is_sound], weights[is_sound], at[is_sound]))
    if not found:
        return SeamHinges(np.zeros((0, 4), int), np.zeros(0), np.zeros((0, 2), int))
    return SeamHinges(*map(np.concatenate, zip(*found, strict=True)))


def _partners(far: End, own: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The border of `far` that is nearest each place, other than those that touch the `own` border."""
    count = min(6, len(far.borders))
    tried = far.borders[cKDTree(far.points[far.borders[:, :2]].mean(1)).query(places, range(1, count + 1))[1]]
    touches = (tried[:, :, :2, None] == own[:, None, None, :2]).any((2, 3))
    return tried[np.arange(len(tried)), touches.argmin(1)] if len(tried) else tried.reshape(0, 3)


def _sizes(end: End, borders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each border's length, and its wing's height over it."""
    start, stop, wing = end.points[borders.T]
    length = np.linalg.norm(stop - start, axis=1)
    return length, np.linalg.norm(np.cross(stop - start, wing - start), axis=1) / np.maximum(length, 1e-12)


def overlaps(
    ids: np.ndarray, shares: np.ndarray, mobilities: np.ndarray, order: np.ndarray, springs: np.ndarray
) -> np.ndarray:
    """[k, 2] the stiffness and damping, per mass, with which earlier links have acted on each one's points.

    A seam's links lie side by side and share points. Solved in turn, each would close a part of what the last
    had left, and together they would be too stiff, the more so the longer the substep. Dividing each by
    1 + dt^2 stiffness + dt damping makes them add up as springs do: exactly, where they join the same points.
    `ids`, `shares` and `mobilities` are [k, 4] of the links' points, and `springs` is [k, 2].
    """
    entries = np.lexsort((order.repeat(4), ids.ravel()))
    acting = (shares[..., None] * springs[:, None]).reshape(-1, 2)[entries]
    before, is_first = acting.cumsum(0) - acting, np.diff(ids.ravel()[entries], prepend=-1) != 0
    found = np.empty_like(acting)
    found[entries] = before - before[is_first][is_first.cumsum() - 1]
    return np.einsum("kc,kcx->kx", shares * mobilities, found.reshape(-1, 4, 2))


def contact_marks(
    bonds: Sequence[Bond], ids: Sequence[np.ndarray], sides: Sequence[Sequence[np.ndarray]], count: int
) -> np.ndarray:
    """[count, 4] as `dgsim.gpu.points.Points.marks`. `sides` holds each tie's vertices among those points."""
    marks, joined, bit = np.zeros((count, 4), np.int32), [np.zeros((0, 2), int)], 1
    for bond, own, (first, second) in zip(bonds, ids, sides, strict=True):
        if bond.tie.excludes == "everything":
            marks[np.append(first, second), 2] = EVERYTHING
        elif bond.tie.excludes:
            if bit >> 2 * _MOST_EXCLUSIONS:
                raise SimulationError(
                    f"{bond.tie.name} is one too many: at most {_MOST_EXCLUSIONS} constraints may exclude "
                    f"contact. Merge some, or use collision groups."
                )
            for side, member, shunned in (first, bit, 2 * bit), (second, 2 * bit, bit):
                marks[side, 1] |= member
                marks[side, 2] |= shunned
            bit *= 4
        if bond.tie.is_seam:
            pairs = np.stack([own[:, :1].repeat(3, 1), own[:, 1:]], axis=2)
            counts = (bond.links["weights"] > 0) & bond.is_whole[:, None] & (pairs < count).all(2)
            marks[pairs[counts], 0] = THIN_SEAM
            joined.append(pairs[counts & bond.began_closed[:, None]])
    if len(pairs := np.concatenate(joined)):
        points, ends = np.unique(pairs, return_inverse=True)
        marks[points, 0] = 1 + islands(len(points), ends.reshape(-1, 2))
    return marks
