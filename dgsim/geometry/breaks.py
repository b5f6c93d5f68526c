"""Curves from which some segments are gone. Each is named by the point that it leaves."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.curve_groups import curve_of_points
from dgsim.geometry.mesh import Topology
from dgsim.geometry.opening import Opening

__all__ = ["opening_at"]


def opening_at(whole: Topology, broken: np.ndarray) -> Opening:
    """Points keep their numbers, but for those of a loop: that now begins after the last of its breaks."""
    curves, starts, counts = curve_of_points(whole), whole.curve_starts, whole.curve_counts
    shifts = np.zeros(len(counts), np.int64)
    np.maximum.at(shifts, curves[broken], broken + 1 - starts[curves[broken]])
    turned = np.arange(len(curves)) + (shifts * whole.cyclic - starts)[curves]
    sources = starts[curves] + turned % counts[curves]
    lasts = np.union1d(np.flatnonzero(np.isin(sources, broken)), starts + counts - 1)
    cyclic = (whole.cyclic & (shifts == 0))[curves[lasts]]
    return Opening(sources, whole.indices, np.diff(lasts, prepend=-1).astype(np.int32), cyclic)
