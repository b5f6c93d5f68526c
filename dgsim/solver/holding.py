"""The feature that holds a cloth's shape as a whole: rigidity, resistance to denting, and damping."""

from __future__ import annotations

import functools

import numpy as np
import warp as wp

from dgsim.geometry.adjacency import islands
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.turns import nearest_rotations
from dgsim.gpu import fitting
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.solver.features import Bench, Feature, Frame
from dgsim.solver.guide_inputs import Holding
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Rest
from dgsim.solver.rest import rest_points
from dgsim.solver.state import Memory, State

_LAYERS = ("damping", "firmness", "rigidity")  # fields of `Holding`
_DENTS = "point dent vectors"  # in `State.memory`: from each point to the shape that it keeps
_GIVE = 0.005  # m, beyond which a dent stays
_SPRING_DAMPING = 0.3  # a ratio
_SPARE_GROUPS = 16  # for pieces that tear off
_PIN_WEIGHT = 100.0  # of a group's hard pins, over that of its other points


def _rates(holding: Holding | None, layer: str) -> np.ndarray:
    if holding is None:
        return np.zeros(())
    springs = np.hypot(holding.rigidity, holding.firmness) if layer == "damping" else 0
    return np.asarray(getattr(holding, layer) + 2 * _SPRING_DAMPING * springs)


def _acts_last(holding: Holding, layer: str) -> np.ndarray:
    rigidity, firmness = holding.last_above
    return _rates(holding, layer) > {"rigidity": rigidity, "firmness": firmness, "damping": np.inf}[layer]


def _means(values: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[groups, k] of [m, k], with weights that add up to 1 in each group."""
    return np.stack([np.bincount(groups, column * weights) for column in values.T], axis=1)


def _best_fit(rest: np.ndarray, now: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`rest` with each group moved and turned as close to `now` as it goes."""
    centres = _means(now, groups, weights)[groups]
    arms = rest - _means(rest, groups, weights)[groups]
    products = ((now - centres)[:, :, None] * arms[:, None]).reshape(-1, 9)
    turns = nearest_rotations(_means(products, groups, weights).reshape(-1, 3, 3))
    return centres + np.einsum("mij,mj->mi", turns[groups], arms)


class _Pieces:
    """Two ways to group a body's points."""

    def __init__(self, part: Part) -> None:
        self.shells = np.pad(islands(part.used, part.shape.edges), (0, len(part.shape.points) - part.used))
        # Those that have torn off, and as 0 all the rest: the largest piece of each shell that was whole.
        self.shreds = np.zeros_like(self.shells)
        if part.torn and part.sheet:
            whole, first = part.whole.shape, np.unique(self.shells, return_index=True)[1]
            wholes = islands(len(whole.points), whole.edges)[part.origins[first]]
            order = np.lexsort((-np.bincount(self.shells, part.sheet.point_areas), wholes))
            is_shred = np.ones(len(first), bool)
            is_shred[order[np.diff(wholes[order], prepend=-1) != 0]] = False
            self.shreds = (np.cumsum(is_shred) * is_shred)[self.shells]


class _Layer:
    """The buffers for one field of `Holding`."""

    def __init__(self, bench: Bench, groups: int, damps: bool) -> None:
        count, self._count, self._groups = bench.layout.cloth_count, bench.layout.cloth_count, groups
        sizes = {"shares": count, "goals": count, "moves": count, "frames": groups, "motions": 3 * groups}
        self.buffers = {
            name: Buffer.zeros((size, 4), np.float32, bench.device, wp.vec4) for name, size in sizes.items()
        }
        self.buffers["group"] = Buffer.zeros((count,), np.int32, bench.device)
        sums = new_tally(4 * groups, bench.workers, bench.device)
        self.arguments = [
            bundle(
                fitting.Fitting,
                points=bench.points,
                sums=sums,
                damps=int(damps),
                is_last=last,
                **self.buffers,
            )
            for last in (0, 1)
        ]

    def record(self, do: Recorder, is_last: bool) -> None:
        arguments = self.arguments[is_last]
        do.each(fitting.ADD_TO_FIT, arguments, self._count)
        do.each(fitting.FIT_GROUPS, arguments, self._groups)
        do.each(fitting.FOLLOW_FIT, arguments, self._count)


class ShapeHolding(Feature):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._layers: dict[str, _Layer] = {}
        self._room = 0  # for groups

    def prepare(self, inputs: Inputs, state: State) -> object:
        held = [found for body in inputs.bodies if (found := body.effect(Holding))]
        self._used = [layer for layer in _LAYERS if any(_rates(own, layer).any() for own in held)]
        self._used_last = [
            layer for layer in _LAYERS[1:] if any(_acts_last(own, layer).any() for own in held)
        ]
        if not self._used:
            return None
        if (needed := sum(pieces.shells.max() + 1 for pieces in self._pieces)) > self._room:
            can_tear = any(part.room for part, _ in self.bench.layout.solved)
            self._room, self._layers = int(2 * needed + _SPARE_GROUPS if can_tear else needed), {}
        return self._used, self._used_last, self._room

    def follow_tears(self) -> bool:
        vars(self).pop("_pieces", None)
        return True

    @functools.cached_property
    def _pieces(self) -> list[_Pieces]:
        return [_Pieces(part) for part, _ in self.bench.layout.solved]

    def load(self, frame: Frame) -> None:
        layout = self.bench.layout
        firsts = np.cumsum([0, *(pieces.shells.max() + 1 for pieces in self._pieces)])
        pinned = layout.pin_strengths(frame.after.bodies) >= 1
        for name in self._used:
            if name not in self._layers:
                self._layers[name] = _Layer(self.bench, self._room, damps=name == "damping")
            for (part, _), pieces, first in zip(layout.solved, self._pieces, firsts, strict=False):
                self._load_cloth(name, frame, part, pieces, first, pinned[part.rows])

    def _load_cloth(
        self,
        name: str,
        frame: Frame,
        part: Part,
        pieces: _Pieces,
        first: int,
        pinned: np.ndarray,
    ) -> None:
        buffers, body, values = self._layers[name].buffers, frame.after.bodies[part.index], part.shape.values
        holding = body.effect(Holding)
        if not (holding and body.material and _rates(holding, name).any()):
            buffers["group"].write(-1, part.rows)
            return
        has_springs = bool(np.any(holding.rigidity) or np.any(holding.firmness))
        # Damping alone must not tie together pieces that nothing else joins.
        groups = pieces.shells if holding.by_shell or not has_springs else pieces.shreds
        rates = values(np.broadcast_to(_rates(holding, name), len(body.points)))
        steps = (rates * frame.dt) ** (1 if name == "damping" else 2)
        shares = steps / (1 + steps)
        shares[part.used :] = 0
        weights = _normalised(part.masses(body) * shares, groups)
        weights = _normalised(weights + _PIN_WEIGHT * _normalised(weights * pinned, groups), groups)
        now = frame.state.positions[part.rows]
        centres = _means(now, groups, weights)
        size = float(np.ptp(now, axis=0).max()) or 1.0
        is_last = values(np.broadcast_to(_acts_last(holding, name), len(body.points)))
        give = np.full(len(now), _GIVE if name == "firmness" else 1e10)
        buffers["shares"].write(np.stack([shares * ~pinned, weights, give, is_last], 1), part.rows)
        buffers["group"].write(np.where(shares > 0, first + groups, -1).astype(np.int32), part.rows)
        frames = np.column_stack([centres - frame.origin, np.full(len(centres), 1 / size)])
        buffers["frames"].write(frames, slice(first, first + len(frames)))
        if name == "rigidity":
            goals = _best_fit(_rest_shape(part.whole, body, frame)[part.origins], now, groups, weights) - now
        else:
            goals = frame.state.memory.get((part.index, _DENTS), np.zeros_like(now))
        buffers["goals"].write(goals, np.s_[part.rows, :3])

    def record_constraints(self, do: Recorder) -> None:
        for name in self._used:
            self._layers[name].record(do, is_last=False)
        for name in self._used_last:
            do.each(fitting.NOTE_MOVES, self._layers[name].arguments[0], self.bench.layout.cloth_count)

    def record_last(self, do: Recorder) -> None:
        for name in self._used_last:
            self._layers[name].record(do, is_last=True)

    def remember(self, frame: Frame) -> Memory:
        if "firmness" not in self._used:
            return {}
        points, buffers = self.bench.points, self._layers["firmness"].buffers
        moved = (points.offset.numpy() + points.s.numpy())[: self.bench.layout.cloth_count]
        dents = ((buffers["goals"].read() - moved) * (buffers["group"].read() >= 0)[:, None])[:, :3]
        return {(part.index, _DENTS): dents[part.rows] for part, _ in self.bench.layout.solved}


def _normalised(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return weights / np.maximum(np.bincount(groups, weights), 1e-300)[groups]


def _rest_shape(part: Part, body: Body, frame: Frame) -> np.ndarray:
    """As large as the yarns want it in this frame, or the two would fight."""
    shape, rest, lengths = part.shape, body.effect(Rest), frame.rest_lengths.get(part.index)
    points = rest_points(shape, rest) if rest else shape.points
    if lengths is None:
        return points
    return points * (lengths.sum() / max(lengths_of(points, shape.edges).sum(), 1e-30))
