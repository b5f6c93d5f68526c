"""The rest state of a body of strands, in the rows that `dgsim.gpu.rod` works on."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry import quaternions
from dgsim.geometry.ordering import spatial_order
from dgsim.gpu.launch.tables import LANES
from dgsim.solver.inputs import Body
from dgsim.solver.shape import Shape

_Z = np.array([0.0, 0.0, 1.0])
_LEAST_RADIUS = 1e-6  # m, for the air
_SPECK = 1e-3  # m of strand that a curve of no length weighs as


@attrs.frozen
class Strands:
    """The first four are as in `Structure`. The rest are over rows, strand after strand.

    An open strand's last two segments have no length: they are the clamps of its tip and of its root.
    """

    bulk: np.ndarray
    point_areas: np.ndarray
    spacing: np.ndarray
    diagonals: np.ndarray

    strand: np.ndarray
    points: np.ndarray  # where the row's segment starts; the root, for its clamp
    vertices: np.ndarray  # the input's that the segment leaves; of several in one place, the last
    behind: np.ndarray  # rows, round the strand
    ahead: np.ndarray
    lengths: np.ndarray
    frames: np.ndarray  # [rows, 4]
    curls: np.ndarray  # [rows, 3] as `rod_columns.CURL`
    slots: np.ndarray  # in the tables: the row there times `LANES`, and the lane
    closed: np.ndarray  # [strands]
    blocks: np.ndarray  # [blocks, 4] as `chains.Chain`

    @property
    def is_root_clamp(self) -> np.ndarray:
        return (self.ahead < np.arange(len(self.ahead))) & ~self.closed[self.strand]

    @property
    def joint_lengths(self) -> np.ndarray:
        """Of the stretch of strand whose bend each joint stands for."""
        return (self.lengths + self.lengths[self.behind]) / 2

    def means(self, values: np.ndarray) -> np.ndarray:
        """[rows] at the segments, of values at the points."""
        return (values[self.points] + values[self.points[self.ahead]]) / 2

    def whole_lengths(self, broken: np.ndarray | None) -> np.ndarray:
        """`lengths`, with 0 for the segments that leave these vertices."""
        return self.lengths if broken is None else self.lengths * ~np.isin(self.vertices, broken)

    def cells(self, rows: np.ndarray, columns: int | np.ndarray) -> tuple[np.ndarray, ...]:
        """An index into a table, which gives [rows, columns]."""
        slots = self.slots[rows, None]
        return slots // LANES, np.atleast_1d(columns), slots % LANES


def build_strands(shape: Shape, body: Body) -> Strands:
    topology, kept = body.topology, np.sort(shape.source)
    counts = np.diff(np.searchsorted(kept, topology.curve_starts), append=len(kept))
    closed = topology.cyclic & (counts > 2)
    sizes = counts + ~closed
    strand, firsts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    first, size = firsts[strand], sizes[strand]
    along = np.arange(len(strand)) - first
    behind, ahead = first + (along - 1) % size, first + (along + 1) % size
    points = shape.of_input[kept[(np.cumsum(counts) - counts)[strand] + along % counts[strand]]]
    is_real = closed[strand] | (along < size - 2)

    chords = shape.points[points[ahead]] - shape.points[points]
    lengths = np.linalg.norm(chords, axis=1) * is_real
    tangents = np.where(lengths[:, None] > 0, chords / np.maximum(lengths, 1e-30)[:, None], _Z)
    frames = _transported(tangents, along)
    tips = (firsts + counts - 1)[~closed & (counts > 1)]
    frames[tips], frames[tips + 1] = frames[tips - 1], frames[first[tips]]
    turns = quaternions.short_product(quaternions.inverse(frames[behind]), frames)

    bulk = np.bincount(points, (lengths + lengths[behind]) / 2, len(shape.points))
    sides = np.bincount(points, (lengths > 0) * 0.5 + (lengths[behind] > 0) * 0.5, len(shape.points))
    bulk[bulk == 0] = _SPECK
    vertices, (tails, heads) = shape.source.copy(), shape.of_input[topology.segments.T]
    vertices[tails[tails != heads]] = topology.segments[tails != heads, 0]
    slots, blocks = _blocks(sizes, closed, shape.points[points[firsts + counts // 2]])
    return Strands(
        bulk=bulk,
        point_areas=2 * np.maximum(shape.values(body.surface.thickness), _LEAST_RADIUS) * bulk,
        spacing=bulk / np.where(sides > 0, sides, 1),
        diagonals=np.zeros((0, 2), int),
        strand=strand,
        points=points,
        vertices=vertices[points],
        behind=behind,
        ahead=ahead,
        lengths=lengths,
        frames=frames,
        curls=turns[:, :3] / (1 + turns[:, 3:]),
        slots=slots[strand] + along * LANES,
        closed=closed,
        blocks=blocks,
    )


def _transported(tangents: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Frames with no twist between them: a running product of least turns, taken by doubling."""
    frames = quaternions.least_turn(np.where(along[:, None] > 0, np.roll(tangents, 1, axis=0), _Z), tangents)
    for power in range(int(along.max()).bit_length()):
        rows = np.flatnonzero(along >= 2**power)
        frames[rows] = quaternions.product(frames[rows], frames[rows - 2**power])
    return frames


def _blocks(sizes: np.ndarray, closed: np.ndarray, middles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each strand's first slot, and the blocks.

    Strands that share one are alike in size and kind, and near each other, so that they share cache lines.
    """
    kinds = 2 * sizes + closed
    order = spatial_order(middles, LANES)
    order = order[np.argsort(kinds[order], kind="stable")]
    lanes = (np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])) % LANES
    block, leaders = np.cumsum(lanes == 0) - 1, order[lanes == 0]
    firsts = np.cumsum(sizes[leaders]) - sizes[leaders]
    slots = np.empty_like(order)
    slots[order] = firsts[block] * LANES + lanes
    return slots, np.column_stack([firsts, sizes[leaders], closed[leaders], np.bincount(block)])
