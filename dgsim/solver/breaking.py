"""Breaking one body's strands: their strengths, and what they remember of their loads."""

from __future__ import annotations

import numpy as np
import warp as wp

from dgsim.gpu import breaking
from dgsim.gpu.breaking import BREAK_STRANDS, SMOOTHING
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.features import Bench, Changes, Frame
from dgsim.solver.layout import Part
from dgsim.solver.rod_inputs import Breakage, Rod
from dgsim.solver.strands import Strands

WEAR = "rod wear"  # in `State.memory`, as `gpu.breaking.Breaking.wear`
_WEAKEST = 1e-6  # the least break strain, where it is given as 0
_CROSSINGS = 3  # of a strand by a wave, after which all of it has felt a break
_LONGEST_RESPITE = 1.0  # s


class Breaker:
    """`table` and `kept` are those of `gpu.rod.Rods`."""

    def __init__(self, bench: Bench, part: Part, strands: Strands, table: Buffer, kept: Buffer) -> None:
        self._part, self._strands, self._changed = part, strands, Changes()
        self._cloth_count, sizes = bench.layout.cloth_count, np.bincount(strands.strand)
        self._firsts = firsts = np.cumsum(sizes) - sizes
        self._limits = np.zeros((len(strands.strand), 4), np.float32)
        self._given, self._wear = (Buffer.of(self._limits, bench.device, wp.vec4) for _ in range(2))
        self._delay = Buffer.zeros((1,), np.float32, bench.device)
        # In the order of the tables, so that neighbours share cache lines.
        listed = np.column_stack([firsts, sizes, strands.slots[firsts]])[strands.slots[firsts].argsort()]
        self._arguments = bundle(
            breaking.Breaking,
            table=table,
            kept=kept,
            strands=Buffer.of(listed.astype(np.int32), bench.device),
            limits=self._given,
            wear=self._wear,
            delay=self._delay,
            rate=bench.points.rate,
        )

    def load(self, frame: Frame, breakage: Breakage, lengths: np.ndarray, pinned: np.ndarray) -> None:
        """`lengths` are the rows' at rest, with 0 where they are broken. `pinned` marks the hard pins."""
        part, strands, limits = self._part, self._strands, self._limits
        body, is_pinned = frame.after.bodies[part.index], pinned[strands.points]
        assert isinstance(body.material, Rod)
        with self._changed:
            if self._changed("strengths", body.material, breakage.strain, pinned):
                self._weigh(body.material, breakage, is_pinned & is_pinned[strands.ahead])
        ties, ids = frame.tied, part.first + strands.points
        limits[:, breaking.IS_HELD] = is_pinned | np.isin(ids, ties)
        limits[:, breaking.FORCED] = 0
        if frame.state.pace.forced:
            is_led = is_pinned | np.isin(ids, ties[(ties >= self._cloth_count).any(1)])
            limits[:, breaking.FORCED] = self._forced(frame.state.positions[part.rows], lengths, is_led)
        self._given.write(limits)
        self._wear.write(frame.state.memory.get((part.index, WEAR), 0.0))
        self._delay.write(breakage.delay)

    def _weigh(self, rod: Rod, breakage: Breakage, is_rigid: np.ndarray) -> None:
        shape, strands = self._part.shape, self._strands
        stiffnesses, densities = (strands.means(shape.values(own)) for own in (rod.stretch, rod.density))
        strains = np.broadcast_to(breakage.strain, len(shape.of_input))[strands.vertices]
        self._stiffnesses = stiffnesses = np.maximum(stiffnesses, 1e-30)
        strengths = np.maximum(np.maximum(strains, _WEAKEST) * stiffnesses, 1e-20)
        self._limits[:, breaking.WEAKNESS] = ((strands.lengths > 0) & ~is_rigid) / strengths
        crossings = np.bincount(strands.strand, strands.lengths * np.sqrt(densities / stiffnesses))
        respites = np.minimum(_CROSSINGS * crossings, _LONGEST_RESPITE) + 4 * SMOOTHING
        self._limits[self._firsts, breaking.UNLOADING] = respites

    def _forced(self, points: np.ndarray, lengths: np.ndarray, is_led: np.ndarray) -> np.ndarray:
        """[rows] the tension that the length of each span between two led points asks for.

        A collider that forces a span aside stretches it only where they touch, since the strand's own solve
        does not know of contact. Its tension there is far less than a real strand's would be.
        """
        strands, is_gap = self._strands, lengths == 0
        opens = is_led | is_gap | is_gap[strands.behind]
        opens[self._firsts] = True
        span = np.cumsum(opens) - 1
        # Round a loop, its last span goes on into its first.
        joins = self._firsts[strands.closed & ~(is_led | is_gap | is_gap[strands.behind])[self._firsts]]
        joined = np.arange(span[-1] + 1)
        joined[span[joins]] = span[strands.behind[joins]]
        span = joined[span]
        is_loose = (is_gap[strands.behind] & ~is_led) | (is_gap & ~is_led)[strands.ahead] | is_gap
        chords = np.linalg.norm(points[strands.points[strands.ahead]] - points[strands.points], axis=1)
        extensions = np.bincount(span, chords - lengths).clip(0) * (np.bincount(span, is_loose) == 0)
        tensions = extensions / np.maximum(np.bincount(span, lengths / self._stiffnesses), 1e-30)
        # Of segments that are equally strong, the one that is stretched most goes first.
        return tensions[span] * (1 + 0.01 * np.tanh(chords / np.maximum(lengths, 1e-30) - 1))

    def record(self, do: Recorder) -> None:
        do.each(BREAK_STRANDS, self._arguments, len(self._firsts))

    def has_broken(self) -> bool:
        return bool(self._wear.read(np.s_[:, breaking.IS_BROKEN]).any())

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        """The wear to remember, and the segments that have just broken, as `BROKEN` names them."""
        wear = self._wear.read()
        broken = self._strands.vertices[wear[:, breaking.IS_BROKEN] > 0]
        wear[:, breaking.IS_BROKEN] = 0
        return wear, broken
