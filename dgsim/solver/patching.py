"""The few rows of a whole cloth's tables that its tears change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dgsim.geometry.adjacency import listed_by
from dgsim.gpu.launch.host import run_on_host, view_on_host
from dgsim.gpu.patching import Elements, find_patches

_NONE = np.zeros(0, np.int32)


class Patch(NamedTuple):
    """The elements of one kind that differ from the whole cloth's."""

    rows: np.ndarray
    ids: np.ndarray  # their points, or -1 where they are cut

    def applied(self, whole: np.ndarray) -> np.ndarray:
        ids = whole.copy()
        ids[self.rows] = self.ids
        return ids


class Cornered(NamedTuple):
    """The elements of one kind, by the corners at which they have their points."""

    corners: np.ndarray  # [elements, up to 4], or -1 for a point that an element can do without
    joints: np.ndarray = _NONE  # each of which, if it parts, cuts
    across: np.ndarray = _NONE  # this element


class Patcher:
    """`joints` is as in `Elements`, and `count` is that of the polygons' corners."""

    def __init__(self, kinds: Sequence[Cornered], joints: np.ndarray, count: int) -> None:
        self._widths = [kind.corners.shape[1] for kind in kinds]
        self._bounds = bounds = np.cumsum([0, *(len(kind.corners) for kind in kinds)]).tolist()
        corners = np.full((bounds[-1], 4), -1, np.int32)
        for kind, first, width in zip(kinds, bounds, self._widths, strict=False):
            corners[first:][: len(kind.corners), :width] = kind.corners
        first_user, users = listed_by(corners.ravel() % (count + 1), count + 1)
        first_joint, joints_at = listed_by(joints.ravel(), count)
        first_across, order = listed_by(np.concatenate([kind.joints for kind in kinds]), len(joints))
        across = [kind.across + first for kind, first in zip(kinds, bounds, strict=False)]
        self._ends, self._rows = np.zeros(len(kinds), np.int32), np.zeros(len(corners), np.int32)
        self._ids = np.zeros(corners.shape, np.int32)
        self._elements = view_on_host(
            Elements(),
            bounds=np.array(bounds, np.int32),
            corners=corners,
            first_user=first_user,
            users=users[: first_user[count]] // 4,
            joints=np.ascontiguousarray(joints, np.int32),
            first_joint=first_joint,
            joints_at=joints_at // 4,
            first_across=first_across,
            across=np.concatenate(across, dtype=np.int32)[order],
            is_listed=np.zeros(len(corners), np.int32),
            ends=self._ends,
            rows=self._rows,
            ids=self._ids,
        )

    def patches(self, point_at: np.ndarray, moved: np.ndarray) -> list[Patch]:
        """For each kind. `moved` are the corners that are on copies."""
        run_on_host(find_patches, self._elements, point_at, moved)
        return [
            Patch(self._rows[first:last].copy(), self._ids[first:last, :width].copy())
            for first, last, width in zip(self._bounds, self._ends.tolist(), self._widths, strict=False)
        ]
