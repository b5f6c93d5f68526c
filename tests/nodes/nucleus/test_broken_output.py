"""The output of strands that break: under a proxy, with measures, and in files."""

import numpy as np
import pytest
from nodes.nucleus.break_scenes import (
    breaking_frame,
    hanging,
    ring,
    shown,
    strands,
    weak_at,
)
from nodes.nucleus.cloth_scenes import key, nucleus, set_all

from dgsim import cmds
from dgsim.geometry.curve_groups import segment_lengths

pytestmark = pytest.mark.usefixtures("scene")
LAST = 6


@pytest.mark.parametrize("guides", ["full", "25%"])
@pytest.mark.parametrize("segments", ["full", "25%"])
@pytest.mark.parametrize("cyclic", [False, True])
def test_visible_strands_part_where_their_guides_have(cyclic, segments, guides):
    t = np.linspace(0, 1, 32)
    line = ring(32) if cyclic else np.c_[0.004 * np.sin(20 * t), -0.5 * t, 0.004 * np.cos(20 * t)]
    body = strands([np.add(line, (0, 0, 0.02 * k)) for k in range(8)], cyclic=cyclic, pinPoints="Roots")
    set_all(body, stretchStiffness=200, breakStrain=0.05, segmentResolution=segments, guideDensity=guides)
    weak = [6, 26] if cyclic else [14]
    weak_at(body, np.add.outer(32 * np.arange(8), weak), 256)
    rest, parted = shown(1), shown(10)
    order, topology = parted.topology.sources, parted.topology
    assert len(topology.curve_counts) == 16 and not topology.cyclic.any()
    assert set(order[topology.curve_starts] % 32) <= {0, *np.add.outer(weak, [-1, 0, 1]).ravel()}
    lengths = segment_lengths(parted)
    assert lengths[lengths > 0] == pytest.approx(segment_lengths(rest)[order][lengths > 0], rel=0.15)
    drops = rest.points[order, 1] - parted.points[:, 1]
    is_held = np.logical_or.reduceat(order % 32 == 0, topology.curve_starts).repeat(topology.curve_counts)
    assert drops[is_held].max() < 0.15 and drops[~is_held].min() > 0.35
    frame = breaking_frame(10)
    first = shown(frame)
    assert np.abs(shown(frame - 0.001).points[first.topology.sources] - first.points).max() < 0.01


def line_and_loops(**values):
    """The line and the first loop break in the third frame. No two points are as wide as each other."""
    lines = [hanging(15, 0.5), np.add(ring(), (0.3, 1, 0)), np.add(ring(), (0.6, 1, 0))]
    body = strands(lines, cyclic=[False, True, True], pinPoints="Roots", stretchStiffness=200, **values)
    cmds.setMap(body, "radius", np.linspace(1, 1.5, 48))
    weak_at(body, [8, 21], 48, 1e-4)
    key(f"{body}.breakage", {1: 0, 3: 1}, "step")
    return body


def polylines(mesh):
    """The rows of each curve, with a loop's first again at its end."""
    topology = mesh.topology
    rows = np.split(np.arange(len(mesh.points)), topology.curve_starts[1:])
    return [np.append(own, own[: int(is_loop)]) for own, is_loop in zip(rows, topology.cyclic, strict=True)]


@pytest.mark.parametrize("segments", ["full", "50%"])
def test_widths_and_measures_stay_with_their_points(segments):
    line_and_loops(simulationData=True, measureBending=False, segmentResolution=segments)
    parted, simulation = shown(LAST), nucleus().simulation
    order, widths = parted.topology.sources, shown(1).topology.attributes["width"]
    assert parted.topology.cyclic.tolist() == [False, False, False, True]
    assert np.array_equal(parted.topology.attributes["width"], widths[order])
    # Each root bears what hangs from it, and a piece in free fall bears nothing.
    stress = parted.measures["stress"][order.argsort()]
    assert stress[16] > 0.5 * stress[16:32].max() > 0
    assert stress[11:16].max() < 0.05 * stress[0]
    assert parted.measures["strain"].max() < 0.02
    stand_in = simulation.meshes_of(simulation.timeline.kept[LAST - 1])[0]
    assert np.array_equal(stand_in.measures["stress"], parted.measures["stress"])


def test_usd_holds_the_curves_of_every_frame(tmp_path):
    from pxr import Usd, UsdGeom

    line_and_loops()
    stage = Usd.Stage.Open(cmds.exportGeometry("rope", tmp_path / "rope.usdc", start=1, end=LAST))
    prim = UsdGeom.BasisCurves(stage.GetPrimAtPath("/Root/rope"))
    assert [len(prim.GetCurveVertexCountsAttr().Get(frame)) for frame in (1, 2, 3, LAST)] == [3, 3, 4, 4]
    for frame in range(1, LAST + 1):
        mesh = shown(frame)
        lines = polylines(mesh)
        rows = np.concatenate(lines)
        assert list(prim.GetCurveVertexCountsAttr().Get(frame)) == list(map(len, lines))
        assert np.array_equal(prim.GetPointsAttr().Get(frame), mesh.points[rows])
        assert np.array_equal(prim.GetWidthsAttr().Get(frame), mesh.topology.attributes["width"][rows])
    # A renderer blurs towards the break from the frame before it.
    blurred = prim.ComputePointsAtTime(2.5, 2)
    assert np.array(blurred) == pytest.approx(
        shown(2.5).points[np.concatenate(polylines(shown(2)))], abs=1e-5
    )


def test_a_loop_that_only_opens_is_a_change_of_topology(tmp_path):
    from pxr import Usd, UsdGeom

    body = strands([ring()], cyclic=True, pinPoints="Roots", stretchStiffness=200)
    weak_at(body, [5], 16, 1e-4)
    stage = Usd.Stage.Open(cmds.exportGeometry("rope", tmp_path / "loop.usdc", start=1, end=3))
    prim = UsdGeom.BasisCurves(stage.GetPrimAtPath("/Root/rope"))
    assert [list(prim.GetCurveVertexCountsAttr().Get(frame)) for frame in (1, 3)] == [[17], [16]]
    assert np.abs(prim.GetVelocitiesAttr().Get(1)).max() < 0.5


def test_an_obj_sequence_holds_the_curves_of_every_frame(tmp_path):
    line_and_loops()
    cmds.exportGeometry("rope", tmp_path / "rope.obj", start=1, end=LAST)
    paths = sorted(tmp_path.glob("rope*.obj"))
    assert len(paths) == LAST
    for frame, path in enumerate(paths, 1):
        records = [line.split() for line in path.read_text().splitlines() if line]
        points = np.array([record[1:4] for record in records if record[0] == "v"], float)
        lines = [[int(word) - 1 for word in record[1:]] for record in records if record[0] == "l"]
        assert points == pytest.approx(shown(frame).points, abs=1e-5)
        assert lines == [own.tolist() for own in polylines(shown(frame))]
