"""The tetrahedra round each point of a soft body, over which strain and pressure are averaged."""

from __future__ import annotations

import attrs
import numpy as np
from scipy.sparse import csr_array


@attrs.frozen
class Patches:
    """A link leads from a point to each corner of its tetrahedra, itself included."""

    starts: np.ndarray  # [m + 1] each point's first link
    ends: np.ndarray  # [l] the point that each link leads to
    back: np.ndarray  # [l] the link that leads the other way
    gradients: np.ndarray  # [l, 3] of the end's weight, as a mean over the patch
    shares: np.ndarray  # [l] the mean of that weight

    def smoothing(self) -> csr_array:
        return csr_array((self.shares, self.ends, self.starts), (len(self.starts) - 1,) * 2)


def build_patches(tets: np.ndarray, volumes: np.ndarray, gradients: np.ndarray, bulk: np.ndarray) -> Patches:
    count = len(bulk)
    keys, links = np.unique(tets[:, :, None] * np.int64(count) + tets[:, None], return_inverse=True)
    origins, ends = np.divmod(keys, count)
    parts = volumes[:, None] / (4 * bulk[tets])

    def mean(of_corners: np.ndarray) -> np.ndarray:
        return np.bincount(links.ravel(), (parts[:, :, None] * of_corners[:, None]).ravel())

    return Patches(
        starts=np.searchsorted(origins, np.arange(count + 1)),
        ends=ends,
        back=np.searchsorted(keys, ends * count + origins),
        gradients=np.column_stack([mean(gradients[..., axis]) for axis in range(3)]),
        shares=mean(np.full(tets.shape, 0.25)),
    )
