"""The feature that stretches, bends and twists strands."""

from __future__ import annotations

import functools

import numpy as np
from scipy.spatial.transform import Rotation

from dgsim.geometry import quaternions
from dgsim.gpu import rod_columns as columns
from dgsim.gpu.device import is_gpu
from dgsim.gpu.launch.banded import MATRIX_COLUMNS, SCRATCH_COLUMNS
from dgsim.gpu.launch.chains import MARGIN
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import LANES
from dgsim.gpu.rod import SOLVE_RODS, Rods
from dgsim.solver.breaking import WEAR, Breaker
from dgsim.solver.clamps import Clamps
from dgsim.solver.events import Events, identities_of
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.inputs import Inputs, Varying
from dgsim.solver.layout import Part
from dgsim.solver.rod_inputs import BROKEN, Breakage, Rod
from dgsim.solver.state import Memory, State
from dgsim.solver.strands import Strands

# Names in `State.memory`. The kept frames are measured from the axes, which a teleport turns.
KEPT, _AXES, HELD, _CURLED = "rod columns", "rod axis vectors", "rod clamps", "rod curl"
# Seconds that the rest shape takes to change between drawn and straight; less for loops, which have no ends
# to fling.
_STRAIGHTENING = 1.0, 0.25
# Over a point's mass, in 1/s^2. Anything stiffer is rigid to the eye, and would swamp the mass in rounding.
_STIFFEST = 1e16
_FRAME = columns.FRAME + np.arange(4)


class RodElasticity(Feature):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        solved = bench.layout.solved
        self._bodies = [_Body(bench, part, own) for part, own in solved if isinstance(own, Strands)]

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        return [body.prepare(inputs) for body in self._bodies] or None

    def load(self, frame: Frame) -> None:
        for body in self._bodies:
            body.load(frame)

    def record_constraints(self, do: Recorder) -> None:
        for body in self._bodies:
            do.over_blocks(SOLVE_RODS, body.arguments, range(len(body.strands.blocks)))
            if body.breakage:
                body.breaker.record(do)

    def remember(self, frame: Frame) -> Memory:
        return {key: kept for body in self._bodies for key, kept in body.remember().items()}

    def events(self, frame: Frame) -> list[Events]:
        return [body.breaks(frame) for body in self._bodies if body.breakage and len(body.newly_broken)]


class _Body:
    def __init__(self, bench: Bench, part: Part, strands: Strands) -> None:
        self._layout, self._part, self.strands, self._changed = bench.layout, part, strands, Changes()
        self._bench = bench
        device, points, sizes = bench.device, bench.points, strands.blocks[:, 1]
        self._rows, longest = int(sizes.sum()), int(sizes.max()) + MARGIN
        room = self._rows + MARGIN * len(sizes) if is_gpu(device) else bench.workers * longest
        self._table = Buffer.zeros((self._rows, columns.TABLE_COLUMNS, LANES), np.float32, device)
        self._kept = Buffer.zeros((self._rows, columns.KEPT_COLUMNS, LANES), np.float32, device)
        self.arguments = bundle(
            Rods,
            **{name: getattr(points, name) for name in ("x", "s", "world", "rate", "remaining")},
            blocks=Buffer.of(strands.blocks.astype(np.int32), device),
            table=self._table,
            kept=self._kept,
            scratch=Buffer.zeros((room, SCRATCH_COLUMNS, LANES), np.float32, device),
            matrix=Buffer.zeros((room, MATRIX_COLUMNS, LANES), np.float64, device),
            longest=longest,
        )
        ids = np.where(strands.is_root_clamp, -1, part.first + strands.points)
        self._write(columns.ID, ids)
        self._write(columns.CURL, *strands.curls.T)

    @functools.cached_property
    def breaker(self) -> Breaker:
        return Breaker(self._bench, self._part, self.strands, self._table, self._kept)

    def prepare(self, inputs: Inputs) -> bool:
        """Whether it may break."""
        self.breakage = inputs.bodies[self._part.index].effect(Breakage)
        return self.breakage is not None

    def _write(self, column: int, *values: np.ndarray, rows: np.ndarray | slice = np.s_[:]) -> None:
        """Fill columns from this one on, with 0 outside `rows`."""
        for at, own in enumerate(values, column):
            spread = np.zeros(self._rows * LANES, np.float32)
            spread[self.strands.slots[rows]] = own
            self._table.write(spread.reshape(-1, LANES), np.s_[:, at])

    def load(self, frame: Frame) -> None:
        part, body = self._part, frame.after.bodies[self._part.index]
        rod = body.material
        assert isinstance(rod, Rod)
        memory = {name: kept for (index, name), kept in frame.state.memory.items() if index == part.index}
        self._broken = memory.get(BROKEN)
        if "breaker" in vars(self) and self.breaker.has_broken():  # in the last attempt, and in the table
            self._changed.forget("material")
        with self._changed:
            if self._changed("clamps", body.pins, rod.clamps_ends):
                self._pinned = self._layout.pin_strengths(frame.after.bodies)[part.rows] >= 1
                self._clamps = Clamps(part.shape, self.strands, self._pinned, rod.clamps_ends)
                self._write(columns.HELD, np.ones(1), rows=self._clamps.rows)
            curled, was_wound = memory.get(_CURLED, (1.0, 0.0))
            self._ease(curled, bool(was_wound), rod, frame.after.world.duration)
            if self._changed("material", self._changed.keys["clamps"], rod, self._is_wound, self._broken):
                self._write_material(rod, part.masses(body))
            if self._changed("drag", self._changed.keys["material"], air := frame.after.world.air_density):
                drags = air * part.shape.values(rod.drag) * self.strands.point_areas / part.masses(body)
                self._write(columns.DRAG, drags[self.strands.points])
            if self._changed("tied", frame.tied):
                is_tied = np.isin(part.first + self.strands.points, frame.tied)
                self._write(columns.TIED, is_tied | is_tied[self.strands.ahead])
        if self.breakage:
            self.breaker.load(frame, self.breakage, self._lengths, self._pinned)
        kept = self._recalled(memory)
        self._kept.write(kept)
        self._turn_clamps(kept, frame)

    def _write_material(self, rod: Rod, masses: np.ndarray) -> None:
        strands, joints = self.strands, self.strands.joint_lengths

        def at_rows(varying: Varying) -> np.ndarray:
            return self._part.shape.values(varying)[strands.points]

        self._lengths = strands.whole_lengths(self._broken)
        self._write(columns.LENGTH, self._lengths)
        is_real, limit = self._lengths > 0, _STIFFEST * masses[strands.points]
        is_firm = is_real.copy()
        is_firm[self._clamps.rows] = is_real[self._clamps.segments]
        per_joint = (is_firm & is_firm[strands.behind] & (joints > 0)) / np.maximum(joints, 1e-30)
        stretch = (
            strands.means(self._part.shape.values(rod.stretch)) * is_real / np.maximum(strands.lengths, 1e-30)
        )
        loops = strands.closed / np.maximum(np.bincount(strands.strand, strands.lengths), 1e-30)
        self._write(
            columns.STRETCH,
            np.minimum(stretch, limit),
            *(np.minimum(at_rows(own) * per_joint, limit * joints**2) for own in (rod.bend, rod.twist)),
            at_rows(rod.damping),
            self._is_wound * rod.loop_twist * loops[strands.strand] * joints,
        )

    def _ease(self, curled: float, was_wound: bool, rod: Rod, duration: float) -> None:
        """Move the rest shape towards drawn, which is 1, or straight.

        A loop's twist waits for that, since a ring that is curved at rest buckles under far less.
        """
        goal, seconds = float(not rod.is_straight), _STRAIGHTENING[bool(self.strands.closed.all())]
        self._curled = curled + np.clip(goal - curled, -duration / seconds, duration / seconds)
        self._is_wound = bool(was_wound or abs(curled - goal) < 1e-9)
        first, last = (t * t * (3 - 2 * t) for t in (float(curled), float(self._curled)))
        if self._changed("curl", first, last):
            self._write(columns.CURLING, np.array(last), np.array(last - first))

    def _recalled(self, memory: dict[str, np.ndarray]) -> np.ndarray:
        strands, clamps, everywhere = self.strands, self._clamps, np.arange(len(self.strands.slots))
        if KEPT not in memory:
            kept = np.zeros((self._rows, columns.KEPT_COLUMNS, LANES), np.float32)
            kept[strands.cells(everywhere, _FRAME)] = strands.frames
            # The twist was there before the start, so damping does not resist it.
            kept[:, columns.STRAIN + 2] = self._table.read(np.s_[:, columns.PRETWIST])
            return kept
        kept = memory[KEPT]
        if not np.array_equal(memory[_AXES], np.eye(3)):
            kept, cells = kept.copy(), strands.cells(everywhere, _FRAME)
            kept[cells] = quaternions.product(Rotation.from_matrix(memory[_AXES].T).as_quat(), kept[cells])
        if not np.array_equal(memory[HELD], clamps.rows):  # a new clamp takes hold of its strand as it lies
            kept, is_new = kept.copy(), ~np.isin(clamps.rows, memory[HELD])
            rows, segments = clamps.rows[is_new], clamps.segments[is_new]
            kept[strands.cells(rows, _FRAME)] = kept[strands.cells(segments, _FRAME)]
            joints = np.where(strands.is_root_clamp[rows], segments, rows)[rows != segments]
            kept[strands.cells(joints, columns.STRAIN + np.arange(3))] = 0
        return kept

    def _turn_clamps(self, kept: np.ndarray, frame: Frame) -> None:
        rows = self._clamps.rows
        frames = kept[self.strands.cells(rows, _FRAME)].astype(float)
        frames /= np.linalg.norm(frames, axis=1, keepdims=True)
        before, after = (inputs.bodies[self._part.index].points for inputs in (frame.before, frame.after))
        turns = quaternions.short_product(
            self._clamps.turned(frames, before, after), quaternions.inverse(frames)
        )
        sines = np.linalg.norm(turns[:, :3], axis=1)
        shares = np.tan(np.arctan2(sines, turns[:, 3]) / frame.substeps) / np.maximum(sines, 1e-30)
        self._write(columns.SPIN, *(turns[:, :3].T * shares), rows=rows)

    def breaks(self, frame: Frame) -> Events:
        """Each lies half way between its two new ends."""
        assert frame.ended is not None
        strands = self.strands
        rows = np.flatnonzero(strands.whole_lengths(self.newly_broken) < strands.lengths)
        places = frame.ended[self._part.rows][strands.points[[rows, strands.ahead[rows]]]].mean(0)
        return Events("break", identities_of(frame.after, self._part.index), places)

    def remember(self) -> Memory:
        memory = {
            KEPT: self._kept.read(),
            _AXES: np.eye(3),
            HELD: self._clamps.rows,
            _CURLED: np.array([self._curled, self._is_wound]),
        }
        if self._broken is not None:
            memory[BROKEN] = self._broken
        if self.breakage:
            memory[WEAR], broken = self.breaker.result()
            self.newly_broken = broken
            if len(broken):
                memory[BROKEN] = np.union1d(memory.get(BROKEN, broken), broken)
        return {(self._part.index, name): kept for name, kept in memory.items()}
