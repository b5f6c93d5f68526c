"""Telling a jump from ordinary motion, and finding the rigid move that carries a body across it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.turns import least_best_turn
from dgsim.solver.inputs import Body
from dgsim.solver.members import Teleport

_SAMPLES = 32  # of a body's pins, and as many of its other points
_TIE_BREAK = 1e-3  # the say of those others in a turn, which counts where the pins lie on one line
_MISFIT = 0.25  # of a jump and of the body's size: within it, two bodies make the same jump


@attrs.frozen(eq=False)
class Jump:
    turn: np.ndarray  # [3, 3] for row vectors
    source: np.ndarray  # [3] a place, and
    target: np.ndarray  # where that lands

    def vectors(self, vectors: np.ndarray) -> np.ndarray:
        # Not a matrix product, which may round differently with the number of threads.
        return np.einsum("ni,ij->nj", vectors, self.turn).astype(vectors.dtype)

    def places(self, places: np.ndarray) -> np.ndarray:
        return (self.vectors(places - self.source) + self.target).astype(places.dtype)

    def reversed(self) -> Jump:
        return Jump(self.turn.T, self.target, self.source)


@attrs.frozen(eq=False)
class Stride:
    """How far a few of a body's input points moved in one frame, apart from any jump."""

    pinned: int  # how many of the first are pins
    vertices: np.ndarray
    moves: np.ndarray

    @classmethod
    def between(cls, before: Body, after: Body) -> Stride:
        held = [pin.vertices[np.broadcast_to(pin.strength, len(pin.vertices)) > 0] for pin in after.pins]
        pins = np.concatenate([np.zeros(0, int), *held])
        is_free = np.ones(len(after.points), bool)
        is_free[pins] = False
        vertices = np.append(_few(pins), _few(np.flatnonzero(is_free)))
        return cls(len(_few(pins)), vertices, after.points[vertices] - before.points[vertices])


def _few(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _SAMPLES + 1]


class _Move:
    """What a body's input does in this frame."""

    def __init__(self, before: Body, after: Body, last: Stride | None) -> None:
        self._stride = stride = Stride.between(before, after)
        self._start, self._end = before.points[stride.vertices], after.points[stride.vertices]
        self._leaders = slice(stride.pinned or None)
        # A body that walks through a cut keeps walking: only what it did not do a frame ago is the jump.
        if last and np.array_equal(last.vertices, stride.vertices):
            self._start = self._start + last.moves
        self.has_pins = stride.pinned > 0
        self.distance = _longest(stride.moves)
        self.size = float(np.linalg.norm(np.ptp(self._end, axis=0)))

    def misfit(self, jump: Jump | None) -> float:
        """How far from its end the input lands if it makes this jump, or none."""
        start = self._start[self._leaders]
        return _longest((jump.places(start) if jump else start) - self._end[self._leaders])

    def fitted(self) -> Jump:
        start, end, rest = self._start, self._end, slice(self._stride.pinned, None)
        moments = _moments(start[self._leaders], end[self._leaders])
        if len(start[rest]):
            moments += _TIE_BREAK * _moments(start[rest], end[rest])
        return Jump(least_best_turn(moments), start[self._leaders].mean(0), end[self._leaders].mean(0))


def _moments(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return np.einsum("ni,nj->ij", start - start.mean(0), end - end.mean(0)) / len(start)


def _longest(vectors: np.ndarray) -> float:
    return float(np.linalg.norm(vectors, axis=1).max())


def find_jumps(
    before: Sequence[Body],
    after: Sequence[Body],
    strides: Sequence[Stride | None],
    places: Mapping[int, np.ndarray],
    held: Sequence[int | None] = (),
) -> tuple[dict[int, Jump], list[Body]]:
    """The jump of each body that makes one, by its index, and the bodies of `before` once they have landed.

    `strides` are those of the last frame, and `places` has the points of each solved body. The last
    bodies stand for the anchors of ties, and `held` has the index of what each of those holds.
    """
    asked = {index: teleport for index, body in enumerate(after) if (teleport := body.effect(Teleport))}
    if not asked:
        return {}, list(before)
    moves = [_Move(*three) for three in zip(before, after, strides, strict=True)]
    anchors = dict(enumerate(held, len(after) - len(held)))
    colliders = [index for index in range(len(after) - len(held)) if index not in places]
    jumps: dict[int, Jump] = {}
    for index in sorted(asked.keys() & places.keys()):
        leader = moves[index]
        if not (leader.has_pins or leader.distance > asked[index].distance):
            holding = (moves[anchor] for anchor, body in anchors.items() if body == index)
            leader = next((move for move in holding if move.distance > asked[index].distance), leader)
        if not (leader.has_pins or leader.distance > asked[index].distance) and colliders:
            leader = moves[min(colliders, key=lambda other: _gap(places[index], before[other].points))]
        if leader.distance > asked[index].distance:
            # Layers that jump together get the very same move, or they would land inside each other.
            near = _MISFIT * min(leader.misfit(None), leader.size)
            jumps[index] = next((j for j in jumps.values() if leader.misfit(j) < near), leader.fitted())
    landed = [_landed(body, after[index], jumps.get(index)) for index, body in enumerate(before)]
    made, room = list(jumps.values()), max((moves[index].size for index in jumps), default=0.0)
    for index in (*colliders, *anchors):
        move = moves[index]
        best = min(made, key=move.misfit, default=None)
        goes_along = best is not None and move.misfit(best) < move.misfit(None) / 2 and move.distance > 0
        if best and goes_along and move.misfit(best) < room:
            jumps[index] = best
            landed[index] = _landed(before[index], after[index], best)
        elif goes_along or (index in asked and move.distance > asked[index].distance):
            landed[index] = attrs.evolve(before[index], points=after[index].points)
    return jumps, landed


def _landed(before: Body, after: Body, jump: Jump | None) -> Body:
    """An input that stands still stays, as when it is a collider that takes the cloth along."""
    if jump is None or np.array_equal(before.points, after.points):
        return before
    return attrs.evolve(before, points=frozen_array(jump.places(before.points), np.float64))


def _gap(cloth: np.ndarray, collider: np.ndarray) -> float:
    """The cloth's mean distance from the box around a collider."""
    samples = _few(cloth)
    return float(np.linalg.norm(samples - samples.clip(collider.min(0), collider.max(0)), axis=1).mean())
