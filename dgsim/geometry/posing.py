"""A character's way from its rest pose into a shot that is already under way. Y is up.

Times are in frames before the shot's first. Matrices act on row vectors.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache

import attrs
import numpy as np

from dgsim.geometry.binding import Binding, triangles_with_area
from dgsim.geometry.joint_blend import JointBlend, has_bind_pose
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.pieces import diameter
from dgsim.geometry.shape_blend import ShapeBlend
from dgsim.geometry.skin import Skin
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.turns import least_best_turn

__all__ = ["Approach", "Part", "Timing"]

_SAME_SIZE = 0.03  # posing alone changes the median edge by less
_ON_BODY = 0.1  # of its size
_SMOOTHNESS, _RIGID_SIZE = 2, 0.1  # of a follower's binding
_moved = ShapeBlend.moved


@attrs.frozen
class Timing:
    blend: float
    settle: float
    run_up: float
    limb_run_up: float

    @property
    def length(self) -> float:
        return self.blend + self.settle

    def share(self, early: float) -> float:
        """How much of the blend is done. It starts and ends with no speed and no acceleration."""
        done = min(max((self.length - early) / (self.blend or self.settle / 2), 0), 1)
        return done**3 * (10 + done * (6 * done - 15))

    def lag(self, early: float, run_up: float) -> float:
        """How many frames' worth of the shot's speed lie ahead. The last frame is taken at full speed."""
        ramp = min(run_up, self.length) - 1
        if early <= 1 or ramp <= 0:
            return min(early, 1)
        left = min((early - 1) / ramp, 1)
        return 1 + ramp * (left - left**3 + left**4 / 2)


@attrs.frozen(eq=False)
class Part:
    """One moving mesh, in the world."""

    topology: Topology
    first: np.ndarray  # float64 [n, 3] at the shot's first frame
    second: np.ndarray  # a frame later
    is_body: bool
    rest: np.ndarray | None = None
    skin: Skin | None = None  # whose two samples are those frames


class Approach:
    """The parts that have joints or a rest shape lead, and the others follow their surface.

    The way is a blend from the rest pose, a run-up of the limbs, and a level run-up of the whole. Each
    run-up is the shot's first step, traced backwards.
    """

    def __init__(self, parts: Mapping[int, Part], timing: Timing, rest_matrix: np.ndarray | None) -> None:
        """`rest_matrix` places the rest pose among the garments. With None they fit the first frame."""
        self.parts, self.timing, self._rest_matrix = parts, timing, rest_matrix
        bodies = [key for key, part in parts.items() if part.is_body]
        shaped = [key for key in bodies if parts[key].rest is not None and rest_matrix is not None]
        skinned = [] if shaped else _skinned(parts, bodies)
        self._leaders, self.has_joints = shaped or skinned or bodies, bool(skinned)
        self.has_rest = bool(shaped or skinned) and rest_matrix is not None
        leaders = [parts[key] for key in self._leaders]
        ends = np.cumsum([0, *(len(part.first) for part in leaders)])
        self._rows = dict(zip(self._leaders, map(slice, ends, ends[1:]), strict=True))
        self._lines = np.vstack([part.topology.lines + at for part, at in zip(leaders, ends, strict=False)])
        self.first = np.vstack([part.first for part in leaders])
        self.second = np.vstack([part.second for part in leaders])
        areas = np.bincount(
            self._lines.ravel(), lengths_of(self.first, self._lines).repeat(2) ** 2, len(self.first)
        )
        areas *= np.repeat([part.is_body for part in leaders], np.diff(ends))
        self._shares = areas / areas.sum()
        self._blend_to = lru_cache(1)(self._blend_to_lag)
        self._led = lru_cache(2)(self._led_points)
        self._following = lru_cache(None)(self._follower)

    @cached_property
    def rest(self) -> np.ndarray:
        """The leaders' points where the garments were modelled."""
        if not self.has_rest:
            return self.first
        return self._joints.points(self._rest_pose, 0) if self.has_joints else self._rest_pose

    @cached_property
    def triangles(self) -> np.ndarray:
        """Of the body, among the leaders' points."""
        own = [_triangles(self.parts[key]) + rows.start for key, rows in self._rows.items()]
        return np.vstack(
            [found for found, key in zip(own, self._rows, strict=True) if self.parts[key].is_body]
        )

    @cached_property
    def growth(self) -> float:
        """How much larger the character is in the shot than at rest."""
        before, after = lengths_of(self.rest, self._lines), lengths_of(self.first, self._lines)
        growth = float(np.median(after[before > 0] / before[before > 0]))
        return 1.0 if abs(growth - 1) < _SAME_SIZE else growth

    @cached_property
    def carriage(self) -> np.ndarray:
        """From where the garments were modelled to where they start."""
        return self._placement @ self._travel(-self.timing.lag(self.timing.length, self.timing.run_up))

    @property
    def jumps(self) -> bool:
        """Whether the first step is longer than the character, as when a file begins with a rest pose."""
        start, end = (self._about_centre(points)[0] for points in (self.first, self.second))
        return bool(np.linalg.norm(end - start) > diameter(self.first))

    def other_spaces(self) -> list[np.ndarray]:
        """Other likely matrices for a bind pose: its top node at the origin, and the size of the shot."""
        if not self.has_joints:
            return []
        spaces = [np.eye(4), self._joints.to_origin()]
        return [*spaces[1:], *(space * np.array([*[self.growth] * 3, 1]) for space in spaces)]

    def points(self, key: int, early: float) -> np.ndarray:
        timing = self.timing
        early = min(early, timing.length)
        share, lag = timing.share(early), timing.lag(early, timing.limb_run_up)
        led = self._led(share, lag)
        points = led[self._rows[key]] if key in self._rows else self._following(key)(led, share, lag)
        return _moved(points, self._travel(-timing.lag(early, timing.run_up)))

    @cached_property
    def _joints(self) -> JointBlend:
        return JointBlend([skin for key in self._leaders if (skin := self.parts[key].skin)])

    @cached_property
    def _rest_pose(self) -> np.ndarray:
        if self._rest_matrix is None or not self.has_rest:
            return self._joints.first if self.has_joints else self.first
        if self.has_joints:
            return self._joints.rest @ self._rest_matrix
        rests = [rest for key in self._leaders if (rest := self.parts[key].rest) is not None]
        return _moved(np.vstack(rests), self._rest_matrix)

    @cached_property
    def _placement(self) -> np.ndarray:
        """The best fit of the rest pose to the first, raised if its feet would be lower."""
        matrix = np.eye(4)
        if self.has_rest:
            (start, before), (end, after) = self._about_centre(self.rest), self._about_centre(self.first)
            turn = least_best_turn(np.einsum("n,ni,nj->ij", self._shares, before, after))
            matrix[:3, :3] = self.growth * turn
            matrix[3, :3] = end - start @ matrix[:3, :3]
            is_body = self._shares > 0
            matrix[3, 1] += max(
                self.first[is_body, 1].min() - _moved(self.rest[is_body], matrix)[:, 1].min(), 0
            )
        return matrix

    def _about_centre(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centre = np.einsum("n,nc->c", self._shares, points)
        return centre, points - centre

    @cached_property
    def _stride(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The body's centre, and its level move and its turn about the vertical in the first step."""
        (start, before), (end, after) = self._about_centre(self.first), self._about_centre(self.second)
        moments = np.einsum("n,ni,nj->ij", self._shares, before, after)
        angle = math.atan2(moments[2, 0] - moments[0, 2], moments[0, 0] + moments[2, 2])
        return start, (end - start) * (1, 0, 1), angle

    def _travel(self, frames: float) -> np.ndarray:
        centre, move, angle = self._stride
        cosine, sine, matrix = math.cos(frames * angle), math.sin(frames * angle), np.eye(4)
        matrix[:3, :3] = np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]])
        matrix[3, :3] = centre + frames * move - centre @ matrix[:3, :3]
        return matrix

    def _on_the_spot(self, second: np.ndarray) -> np.ndarray:
        return _moved(second, self._travel(-1))

    @cached_property
    def _blender(self) -> JointBlend | ShapeBlend:
        return self._joints if self.has_joints else ShapeBlend([self.rest, self.first], self._lines)

    @cached_property
    def _step(self) -> Callable[[float], np.ndarray]:
        """The limbs' poses through the shot's first step."""
        ends = self._joints if self.has_joints else self
        return self._blender.path(ends.first, self._blender.moved(ends.second, self._travel(-1)))

    def _blend_to_lag(self, lag: float) -> Callable[[float], np.ndarray]:
        return self._blender.path(self._blender.moved(self._rest_pose, self._placement), self._step(-lag))

    def _led_points(self, share: float, lag: float) -> np.ndarray:
        pose = self._step(-lag) if share == 1 else self._blend_to(lag)(share)
        if not self.has_joints:
            return pose
        first, step = self._unskinned
        if not self.has_rest:
            return self._joints.points(pose) + first - share * lag * step
        return self._joints.points(pose, share) + share * (first - lag * step)

    @cached_property
    def _unskinned(self) -> tuple[np.ndarray, np.ndarray]:
        """What the joints do not explain of the first frame, and of the first step."""
        first = self.first - self._joints.points(self._step(0))
        return first, self._on_the_spot(self.second) - self._joints.points(self._step(1)) - first

    def _follower(self, key: int) -> Callable[[np.ndarray, float, float], np.ndarray]:
        part = self.parts[key]
        from_first = self._bound(part, part.first, self.first)
        step = self._on_the_spot(part.second) - from_first(self._on_the_spot(self.second))
        from_rest, known = None, part.skin.points if part.rest is None and part.skin else part.rest
        if known is not None and self.has_rest and self._rest_matrix is not None:
            body = _moved(self.rest, self._placement)
            rest = _moved(known, self._rest_matrix @ self._placement)
            # A skin may have been bound somewhere else than the rest body stands.
            if np.linalg.norm(rest - from_first(body), axis=1).mean() < _ON_BODY * diameter(body):
                from_rest = self._bound(part, rest, body)

        def follow(led: np.ndarray, share: float, lag: float) -> np.ndarray:
            points = from_first(led) - share * lag * step
            return points + (1 - share) * (from_rest(led) - points) if from_rest and share < 1 else points

        return follow

    def _bound(self, part: Part, points: np.ndarray, led: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        ground = triangles_with_area(led, self.triangles)
        binding = Binding(
            points, _triangles(part), led, ground, smoothness=_SMOOTHNESS, rigid_size=_RIGID_SIZE
        )
        return lambda pose: binding.follow(pose, points)


def _skinned(parts: Mapping[int, Part], bodies: list[int]) -> list[int]:
    """The bodies that have a bind pose, and then whatever hangs on their joints."""
    skins = {key: part.skin for key, part in parts.items() if part.skin}
    main = [key for key in bodies if has_bind_pose(skins.get(key))]
    skeletons = [skins[key] for key in main]
    others = [key for key in skins if key not in main and JointBlend.joined(skins[key], skeletons)]
    return main + sorted(others, key=lambda key: not has_bind_pose(skins[key]))


def _triangles(part: Part) -> np.ndarray:
    return triangles_of(Mesh(part.first, part.topology))
