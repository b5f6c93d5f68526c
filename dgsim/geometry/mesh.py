"""An immutable polygon mesh. Frames of one animation share a `Topology`."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import ArrayLike

from dgsim.base.content import frozen_array


def _floats(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, np.float32)


def _ints(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, np.int32)


def _named_floats(arrays: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    return {name: _floats(values) for name, values in arrays.items()}


@attrs.frozen(eq=False)
class Topology:
    """All of a mesh but its positions. It is not checked here: whoever reads user input does that."""

    counts: np.ndarray = attrs.field(converter=_ints)  # [faces] corners of each polygon, 3 or more
    indices: np.ndarray = attrs.field(converter=_ints)  # [corners] the point at each corner
    uvs: np.ndarray | None = attrs.field(default=None, converter=attrs.converters.optional(_floats))  # [m, 2]
    # [corners] a row of `uvs`, or -1 on a face that has none. Given exactly when `uvs` is.
    uv_indices: np.ndarray | None = attrs.field(default=None, converter=attrs.converters.optional(_ints))
    attributes: dict[str, np.ndarray] = attrs.field(factory=dict, converter=_named_floats)  # [n] or [n, k]
    color_sets: dict[str, np.ndarray] = attrs.field(factory=dict, converter=_named_floats)  # [n, 3 or 4]

    @property
    def face_starts(self) -> np.ndarray:
        """[faces] the first corner of each polygon."""
        return np.cumsum(self.counts, dtype=np.int64) - self.counts

    @property
    def sides(self) -> np.ndarray:
        """[corners, 2] the point at each corner, and the one at the next corner of its polygon."""
        starts, following = self.face_starts, np.roll(self.indices, -1)
        following[starts + self.counts - 1] = self.indices[starts]
        return np.stack([self.indices, following], axis=1)


@attrs.frozen(eq=False)
class Mesh:
    points: np.ndarray = attrs.field(converter=_floats)  # [n, 3]
    topology: Topology

    def with_points(self, points: ArrayLike) -> Mesh:
        return Mesh(points, self.topology)
