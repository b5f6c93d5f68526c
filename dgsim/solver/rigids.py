"""The feature that moves rigid bodies. docs/architecture.md explains it."""

from __future__ import annotations

import functools
import math

import numpy as np
import warp as wp
from scipy.spatial.transform import Rotation

from dgsim.base.errors import SimulationError
from dgsim.gpu import rigid, rigid_pushes
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.solver.features import Bench, Feature, Frame
from dgsim.solver.hard_contacts import HardContacts
from dgsim.solver.hull import Hull
from dgsim.solver.inputs import Inputs
from dgsim.solver.state import Memory, State

# The points give a body's pose and motion. But their velocities are chords of its turn, so this keeps what
# the angular momentum for a kilogram has beyond theirs.
_SURPLUS = "rigid momentum vectors"
_STRIDE = 2.0  # thicknesses, that a point moves in a substep
_WIDEST_TURN = 0.2  # radians in a substep
_SHORTEST_STEP = 1 / 6000  # s


class RigidMotion(Feature):
    """It comes last among the features, to gather what the others have done to its points."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        solved = enumerate(bench.layout.solved)
        self._hulls = [(number, part, own) for number, (part, own) in solved if isinstance(own, Hull)]
        if self._hulls:
            self._build()

    def _build(self) -> None:
        bench, hulls = self.bench, self._hulls
        device, self._bodies = bench.device, len(bench.layout.parts) + 1
        members = np.concatenate([np.r_[part.rows] for _, part, _ in hulls]).astype(np.int32)
        arms = np.concatenate([np.column_stack([hull.arms, hull.leverages]) for *_, hull in hulls])
        shares = np.concatenate([hull.shares for *_, hull in hulls])
        self._members = len(members)
        self._rows = Buffer.zeros((self._bodies, rigid.BODY_ROWS, 4), np.float32, device, wp.vec4)
        self._placed = Buffer.zeros((len(members), 4), np.float32, device, wp.vec4)
        self._rigids = bundle(
            rigid.Rigids,
            points=bench.points,
            bodies=self._rows,
            members=Buffer.of(members, device),
            arms=Buffer.of(arms.astype(np.float32), device, wp.vec4),
            shares=Buffer.of(shares.astype(np.float32), device),
            placed=self._placed,
            sums=new_tally(2 * self._bodies, bench.workers, device),
        )
        self._loads = new_tally(self._bodies, bench.workers, device)
        self._hard = HardContacts(bench, self._rigids, len(members))

    def follow_tears(self) -> bool:
        return True

    def begin(self, before: Inputs) -> None:
        self._before = before

    def prepare(self, inputs: Inputs, state: State) -> object:
        if not self._hulls:
            return None
        for _, part, _ in self._hulls:
            if (body := inputs.bodies[part.index]).pins:
                raise SimulationError(f"{body.name} is rigid, and cannot be pinned; remove its pins.")
        self._inputs, self._state = inputs, state
        return True

    def longest_substep(self) -> float:
        inputs, state, rate = self._inputs, self._state, 1e-9
        world, is_alone = inputs.world, len(inputs.bodies) == 1
        pairs = zip(self._before.bodies, inputs.bodies, strict=True)
        travel = max((_longest(b.points - a.points) for a, b in pairs if not b.material), default=0.0)
        added = travel / world.duration + math.hypot(*world.gravity) * world.duration
        for _, part, hull in self._hulls:
            velocities, surface = state.velocities[part.rows], inputs.bodies[part.index].surface
            rate = max(rate, _longest(velocities - velocities.mean(0)) / (_WIDEST_TURN * _longest(hull.arms)))
            if surface.collide and not is_alone:
                stride = _STRIDE * max(float(np.mean(surface.thickness)), 1e-9)
                rate = max(rate, (_longest(velocities) + added) / stride)
        return max(1 / rate, _SHORTEST_STEP)

    def load(self, frame: Frame) -> None:
        state, rows = frame.state, np.zeros((self._bodies, rigid.BODY_ROWS, 4))
        # A body that hangs from strands lends them some of its mass.
        lightness = self.bench.points.base.numpy()[:, 3] if len(frame.tied) else None
        for number, part, hull in self._hulls:
            own, body = rows[number], frame.after.bodies[part.index]
            centre, rotation = hull.pose(state.positions[part.rows])
            velocity, swing = hull.motion(rotation, state.velocities[part.rows])
            mass = (
                part.masses(body).sum() if lightness is None else (1 / lightness[part.rows]).sum(dtype=float)
            )
            own[rigid.CENTRE] = *(centre - frame.origin), 1 / mass
            own[rigid.EASE] = *(1 / hull.moments), body.surface.collide and np.max(body.surface.strength) > 0
            own[rigid.POSE] = Rotation.from_matrix(rotation).as_quat()
            own[rigid.MOVE, :3] = velocity * frame.dt
            own[rigid.SWING, :3] = (swing + state.memory.get((part.index, _SURPLUS), 0.0)) * frame.dt
        self._rows.write(rows)
        self._contact = frame.contact
        self._hard.load(frame)

    def remember(self, frame: Frame) -> Memory:
        assert frame.ended is not None
        rows, steps = self._rows.read(), self._placed.read()[:, :3]
        ends, memory = np.cumsum([len(hull.arms) for *_, hull in self._hulls]), {}
        for (number, part, hull), own in zip(self._hulls, np.split(steps, ends[:-1]), strict=True):
            swing = hull.motion(hull.pose(frame.ended[part.rows])[1], own)[1]
            memory[part.index, _SURPLUS] = (rows[number, rigid.SWING, None, :3] - swing) / frame.dt
        return memory

    def record_prediction(self, do: Recorder) -> None:
        do.each(rigid.PREDICT_BODIES, self._rigids, self._bodies)
        do.each(rigid.PLACE_MEMBERS, self._rigids, self._members)

    def record_solve(self, do: Recorder) -> None:
        self._gather(do, rigid.TAKE_FORCES)

    def record_constraints(self, do: Recorder) -> None:
        self._gather(do, rigid.TAKE_TIES)

    def record_weighing(self, do: Recorder) -> None:
        for work in (rigid_pushes.LOAD_BODIES, rigid_pushes.WEIGH_MEMBERS):
            do.each(work, self._bearing(), self._members)

    def record_pushes(self, do: Recorder) -> None:
        do.each(rigid_pushes.PASS_PUSHES_ON, self._bearing(), self._members)
        do.each(rigid_pushes.TAKE_PUSHES, self._bearing(), self._bodies)
        self._follow(do)

    def record_last(self, do: Recorder) -> None:
        self._gather(do, rigid.TAKE_TIES)
        self._hard.record(do, functools.partial(self._follow, do))
        if self._contact:
            do.each(rigid_pushes.STAND_FIRM, self._bearing(), self._members)

    def _gather(self, do: Recorder, take: Pass) -> None:
        do.each(rigid.GATHER_MOVES, self._rigids, self._members)
        do.each(take, self._rigids, self._bodies)
        self._follow(do)

    def _follow(self, do: Recorder) -> None:
        do.each(rigid.FOLLOW_BODIES, self._rigids, self._members)

    def _bearing(self) -> object:
        assert self._contact
        contact = self._contact.arguments()
        return bundle(rigid_pushes.Bearing, rigids=self._rigids, contact=contact, loads=self._loads)


def _longest(vectors: np.ndarray) -> float:
    return math.sqrt(np.einsum("nc,nc->n", vectors, vectors).max())
