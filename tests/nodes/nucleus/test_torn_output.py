"""The output of cloth that tears: its data, the times between frames, and what reads it."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import nucleus, set_all
from nodes.nucleus.tear_scenes import mesh_of, pieces, pulled_sheet
from nodes.nucleus.torn_outputs import APART, painted_sheet, shown, stretches, tearing_frame

from dgsim import DgsimError, cmds
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.opening import Opening, counterparts


def corners(mesh):
    return mesh.points[mesh.topology.indices]


def test_each_corner_keeps_its_uv_and_its_values():
    painted_sheet()
    whole, torn = shown(1).topology, shown(APART).topology
    assert len(pieces(APART)) > 1
    assert shown(APART).is_sound
    assert np.array_equal(torn.uvs[torn.uv_indices], whole.uvs[whole.uv_indices])
    for read in (
        lambda own: own.attributes["wear"],
        lambda own: own.color_sets["dye"],
        lambda own: own.groups["hem"].dense(),
    ):
        assert np.array_equal(read(torn)[torn.indices], read(whole)[whole.indices])
    assert np.array_equal(torn.sources[torn.indices], whole.indices)
    assert np.array_equal(torn.sources[:81], np.arange(81))


def test_frames_with_the_same_tears_share_a_topology_and_its_memory():
    cloth = painted_sheet()
    cmds.setKeyframe(f"{cloth}.tearsPerFrame", time=APART - 1, value=64, outTangentType="step")
    cmds.setKeyframe(f"{cloth}.tearsPerFrame", time=APART, value=0)
    topology, kept = shown(APART).topology, nucleus().simulation.timeline.kept
    before = kept.nbytes
    assert shown(APART + 1).topology is shown(APART + 0.5).topology is topology
    assert kept.nbytes - before <= kept[APART].nbytes - 2 * topology.indices.nbytes
    kept.drop_from(0)
    assert kept.nbytes == 0


def test_motion_between_frames_is_smooth_across_a_tear():
    painted_sheet()
    first = tearing_frame()
    for frame in (first, first + 1):
        before, halfway, after = (shown(frame - back) for back in (1, 0.5, 0))
        assert halfway.topology is before.topology
        # Lips part by less than the thickness as they tear.
        middles, thickness = (corners(before) + corners(after)) / 2, cmds.getAttr("nClothShape1.thickness")
        assert np.abs(corners(halfway) - middles).max() < thickness / 2 + 1e-6
        assert np.abs(corners(halfway) - corners(before)).max() > thickness / 2


def test_a_stand_in_for_a_frame_is_that_frame():
    painted_sheet()
    wanted, simulation = shown(APART), nucleus().simulation
    found = simulation.meshes_of(simulation.timeline.kept[APART - 1])[0]
    assert found.topology is wanted.topology
    assert np.array_equal(found.points, wanted.points)


def test_a_wrapped_surface_stays_on_the_pieces_that_carry_it():
    """Only the faces that bridge the tear stretch, so hardly a vertex is left in the gap."""
    pulled_sheet(cells=8, pace=0.04)
    seen = cmds.createMesh(*mesh_of("grid", 1.0, 24), name="fine")
    cmds.wrap(seen, "sheet")
    found = stretches(26, seen)
    assert found.max() > 8
    assert (found > 1.5).mean() < 0.06
    assert np.isfinite(shown(25.5, seen).points).all()


def curves(counts, cyclic, sources=None):
    whole = Topology((), (), curve_counts=counts, cyclic=cyclic)
    topology = whole if sources is None else Opening(np.array(sources), (), counts, cyclic).applied(whole)
    return Mesh(np.zeros((sum(counts), 3)), topology)


def test_the_ends_of_broken_curves_are_matched_from_frame_to_frame():
    loop, cut = curves([4], [True]), curves([5], [False], [2, 3, 0, 1, 2])
    twice = curves([3, 3], [False, False], [0, 1, 2, 2, 3, 0])
    assert counterparts(loop, cut).tolist() == [2, 3, 0, 1]
    assert counterparts(cut, twice).tolist() == [3, 4, 0, 1, 2]
    assert counterparts(twice, cut).tolist() == [2, 3, 4, 0, 1, 2]
    assert counterparts(loop, curves([5], [False])) is None


def test_an_initial_state_is_refused_once_the_cloth_has_torn():
    cloth = painted_sheet()
    with pytest.raises(DgsimError, match=f"{cloth} has torn by frame {APART}.*earlier frame"):
        cmds.setInitialState(cloth, time=APART)
    assert not cmds.getAttr(f"{cloth}.startPositions")
    cmds.setInitialState(cloth, time=2)
    set_all("nucleus1", gravity=500)
    set_all(cloth, tearThreshold=0.01)
    with pytest.raises(DgsimError, match=f"{cloth} tore while it was relaxed"):
        cmds.relaxInitialState(cloth, frames=5)
