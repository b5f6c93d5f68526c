"""Where a cloth's braces lie, and how they share its shear stiffness with the triangles.

Triangles that are asked for more than one pass can deliver throw each other's points about, which shows as
false stretch in their yarns. So where there are braces, the triangles keep only what they bear calmly.
"""

from __future__ import annotations

import functools

import attrs
import numpy as np
import scipy

from dgsim.geometry.lengths import lengths_of
from dgsim.gpu.spring import LIMP
from dgsim.solver.cord_paths import CordPaths
from dgsim.solver.cords import Cords, PathMeans, trace
from dgsim.solver.family import Column
from dgsim.solver.inputs import Body, Material, Varying
from dgsim.solver.material_inputs import Order
from dgsim.solver.patching import Cornered
from dgsim.solver.rest import Change, Resting
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet

_REACH = np.array([2 * np.sqrt(2)])  # in edges, from a brace's middle to each of its ends
_CALM = 0.2  # the most of the triangles' shear modulus, over density * (spacing / dt)^2
_SHARERS = 6  # the triangles among which a point's mass is split, when they are solved in parallel
# Of the stretch modulus, since a brace stiffens the yarns too: a little on an uneven mesh, where its arms are
# not quite on the bias, and fully where it has one arm.
_STIFFEST, _STIFFEST_ALONE = 0.5, 0.05
_TO_BIAS = np.array([[1, -1], [1, 1]]) / np.sqrt(2)
_HALVES = np.array([2, 0, 3, 1])  # the directions of `trace` that lead to a brace's four points


@attrs.frozen
class Sharing:
    """Of a cloth's shear modulus, between its braces and its triangles."""

    shear: np.ndarray  # [points]
    middles: np.ndarray
    most: np.ndarray  # [b] that each brace may take
    calm: np.ndarray  # [b] how much of that the triangles keep, times dt^2

    def left_to_triangles(self, dt: float, cut: np.ndarray) -> np.ndarray:
        """[points] when these braces are cut."""
        left, taken = self.shear.copy(), np.maximum(self.most - self.calm / np.float32(dt**2), 0)
        taken[cut] = 0
        left[self.middles] -= taken
        return left


class Braces:
    """Of one whole cloth: one round each point that has room and is not among `stops`, where arms end.

    Along a border on the bias there is room for one arm. The other then begins and ends at the middle, and
    has the first one's paths.
    """

    def __init__(self, shape: Shape, sheet: Sheet, stops: np.ndarray) -> None:
        self._shape, self._sheet, self._stops = shape, sheet, stops
        traced = trace(self._on_the_bias(), _REACH, stops)
        reached = traced.ends[:, _HALVES, 0]
        has_arm = np.minimum(reached[:, ::2], reached[:, 1::2]) >= 0
        # On a narrow tube the arms meet at the back, and one element must not move a point twice.
        ordered = np.sort(reached)
        is_sound = ~((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(1)
        self._middles = np.flatnonzero(has_arm.any(1) & is_sound).astype(np.int32)
        self._has_arm = has_arm[self._middles]
        has_half, places = self._has_arm.repeat(2, axis=1), self._places
        self.ends = np.where(has_half, traced.ends.take(places), self._middles[:, None])
        """[b, 4] of one arm, and of the other."""
        self._halves, asides = traced.lengths.take(places), traced.asides.take(places)
        along = np.sqrt(np.maximum(self._halves**2 - asides**2, 0))
        self._lengths = np.hypot(_by_arm(along), _by_arm(asides))
        if not sheet.pattern:
            self._lengths = self._at_least_as_in(shape.points, self._lengths)

    def _on_the_bias(self) -> Sheet:
        return attrs.evolve(self._sheet, layouts=self._sheet.layouts @ _TO_BIAS)

    @property
    def _places(self) -> np.ndarray:
        """[b, 4] of each half of an arm, among all paths that are traced."""
        halves = np.where(self._has_arm.repeat(2, axis=1), _HALVES, np.roll(_HALVES, 2))
        return 4 * self._middles[:, None] + halves

    @functools.cached_property
    def _paths(self) -> CordPaths:
        """Of the halves of the arms, each from its middle."""
        ends = np.where(self._has_arm.repeat(2, axis=1), self.ends, np.roll(self.ends, 2, axis=1))
        pairs, places = np.stack([self._middles.repeat(4), ends.ravel()], axis=1), self._places.ravel()
        unused = np.zeros(len(pairs))
        halves = Cords(pairs, self._halves.ravel(), places % 2 == 1, unused, unused, places)
        return CordPaths(self._on_the_bias(), _REACH, self._stops, [halves])

    def cornered(self) -> Cornered:
        """As `CordPaths.cornered`. A brace goes whole when any part of it is cut."""
        ((halves, sides, across),) = self._paths.cornered()
        ends = np.where(self._has_arm.repeat(2, axis=1), halves[:, 1].reshape(-1, 4), -1)
        return Cornered(ends, sides, across // 4)

    @property
    def reach(self) -> scipy.sparse.csr_array:
        """As `CordPaths.reach`, for all first arms and then all second ones, in shares of their lengths."""
        count = len(self.ends)
        arms = (np.arange(count)[:, None] + count * np.array([0, 0, 1, 1])).ravel()
        shares = 1 / _by_arm(self._halves).repeat(2)
        return (
            scipy.sparse.csr_array((shares, (arms, np.arange(4 * count))), (2 * count, 4 * count))
            @ self._paths.reach
        )

    def columns(self, body: Body, change: Change) -> list[Column]:
        """Those of `dgsim.gpu.changing`."""
        moduli = self._moduli(body.fabric)
        weights = 4 * self._sheet.point_areas[self._middles]  # an arm's strain is half the shear
        earlier, lengths = (self._rest_lengths(rest) for rest in change or (None, None))
        return [
            *(self._has_arm / lengths**2).T,
            weights * moduli,
            self._shape.values(body.fabric.stretch_damping)[self._middles],
            weights * self._calm(body),
            *(earlier / lengths - 1).T,
        ]

    def sharing(self, body: Body) -> Sharing:
        shear = self._shape.values(body.fabric.shear).astype(np.float32)
        most = np.minimum(self._moduli(body.fabric), shear[self._middles])
        return Sharing(shear, self._middles, most.astype(np.float32), self._calm(body).astype(np.float32))

    def _moduli(self, material: Material) -> np.ndarray:
        """[b] the most of the shear modulus that each may take."""
        shear, warp, weft = map(
            self._under_arms, (material.shear, material.stretch_warp, material.stretch_weft)
        )
        is_whole = self._has_arm[:, 0] & self._has_arm[:, 1]
        return np.minimum(shear, np.where(is_whole, _STIFFEST, _STIFFEST_ALONE) * np.minimum(warp, weft))

    def _under_arms(self, modulus: Varying) -> Column:
        """A brace gives where the cloth under it does."""
        if not isinstance(modulus, np.ndarray):
            return modulus
        gives = 1 / np.maximum(self._shape.values(modulus)[self._sheet.triangles].mean(1), LIMP)
        return 1 / self._along_arms(np.stack([gives, gives], axis=1)).mean(1)

    def _calm(self, body: Body) -> np.ndarray:
        """[b] how much of that the triangles keep, times dt^2."""
        calm = _CALM / (_SHARERS if body.effect(Order) == Order("parallel") else 1)
        return calm * (self._shape.values(body.fabric.density) * self._sheet.spacing**2)[self._middles]

    @functools.cached_property
    def _along_paths(self) -> PathMeans:
        return PathMeans(self._on_the_bias(), _REACH, self._stops)

    def _along_arms(self, values: np.ndarray) -> np.ndarray:
        """[b, arm] the means of [triangles, each bias]."""
        return _by_arm(self._along_paths(values)[self._places] * self._halves) / _by_arm(self._halves)

    def _rest_lengths(self, rest: Resting | None) -> np.ndarray:
        if rest is None or not len(self.ends):
            return self._lengths
        if rest.blend:
            first, last = (self._rest_lengths(end) for end in rest.blend[:2])
            return first + rest.blend[2] * (last - first)
        lengths = self._lengths * self._along_arms(rest.biases)
        return lengths if rest.points is None else self._at_least_as_in(rest.points, lengths)

    def _at_least_as_in(self, points: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return np.maximum(lengths, lengths_of(points, self.ends.reshape(-1, 2)).reshape(-1, 2))


def _by_arm(halves: np.ndarray) -> np.ndarray:
    return halves[:, ::2] + halves[:, 1::2]
