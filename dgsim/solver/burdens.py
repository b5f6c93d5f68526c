"""Mass that a load lends to the points at which it hangs from strands.

Ties act after a strand is solved, and pull its point out of line by the load over that point's mass. With a
share of the load's mass there, that is bounded however light the strand is. The load is lighter by as much.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.geometry.adjacency import islands
from dgsim.gpu.links import FRAMED
from dgsim.solver.features import NO_LINKS
from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.placing import Placed
from dgsim.solver.strands import Strands

_SHARE = 0.02  # of the load
_FIRM = 200.0  # rad/s, at which links must carry the lent mass: its weight then opens them by 0.25 mm


def lent_masses(
    layout: Layout, inputs: Inputs, ties: Sequence[Placed], pinned: np.ndarray
) -> np.ndarray | None:
    """[cloth_count] in kilograms, summing to 0. A load has no pin, and no tie to anything that is led."""
    strands = {part.index: (part, own) for part, own in layout.solved if isinstance(own, Strands)}
    if not strands:
        return None
    held = {part.index for part, _ in layout.solved if pinned[part.rows].any()}
    pairs = [(tie, [end.index for end in tie.bond.ends]) for tie in ties if tie.bond.is_whole.any()]
    held |= {index for _, both in pairs if None in both for index in both if index is not None}
    grips: dict[int, np.ndarray] = {}  # by the load
    for tie, both in pairs:
        for carrier, load in (both, both[::-1]):
            if carrier in strands and carrier in held and load is not None and load not in held:
                grip = _grip(tie, *strands[carrier], inputs.world.duration, layout.cloth_count)
                grips[load] = grips.get(load, 0) + grip * ~pinned
    for load, grip in grips.items():
        others = [tie.ids[tie.bond.is_whole] for tie, both in pairs if load not in both]
        for part, own in strands.values():
            if part.broken is not None:
                grip[part.rows] *= _is_still_held(part, own, pinned, np.concatenate([NO_LINKS, *others]))
    if not grips:
        return None
    masses, lent = layout.masses(inputs.bodies), np.zeros(layout.cloth_count)
    for load, grip in grips.items():
        rows, hooks = layout.part_of(load).rows, np.flatnonzero(grip)
        whole = masses[rows].sum()
        taken = np.clip(_SHARE * whole / max(len(hooks), 1) - masses[hooks], 0, grip[hooks] / _FIRM**2)
        lent[hooks] += taken
        lent[rows] -= masses[rows] * (taken.sum() / whole)
    return lent


def _is_still_held(part: Part, strands: Strands, pinned: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """[points] false on the pieces that have broken off, and have neither a pin nor one of these ties."""
    count = len(part.shape.points)
    pieces, has_hold = islands(count, part.shape.edges), np.isin(part.first + np.arange(count), tied)
    is_held = np.isin(pieces, pieces[has_hold | pinned[part.rows]])
    has_broken = strands.whole_lengths(part.broken) < strands.lengths
    is_held[strands.points[~np.isin(strands.strand, strands.strand[has_broken])]] = True
    return is_held


def _grip(tie: Placed, carrier: Part, strands: Strands, duration: float, count: int) -> np.ndarray:
    """[count] the N/m with which each of the carrier's points is held in its place on the load."""
    columns = tie.bond.columns(duration)
    kinds, springs = columns["kinds"], columns["springs"]
    # On a long link a point can swing or go slack, and the lent weight would drag it down.
    is_close = springs[:, 3] <= np.median(strands.spacing)
    stiffness = np.where(is_close, springs[:, 0], springs[:, :2].min(1) * (kinds & FRAMED > 0))
    stiffness = stiffness * (kinds > 0) * columns["yielding"][:, :2].min(1)
    shares = np.column_stack([np.ones(len(kinds)), columns["weights"][:, :3].clip(0)]) * stiffness[:, None]
    is_own = (tie.ids >= carrier.rows.start) & (tie.ids < carrier.rows.stop)
    return np.bincount(tie.ids[is_own], shares[is_own], count)
