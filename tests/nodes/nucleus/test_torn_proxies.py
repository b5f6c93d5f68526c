"""The visible surface of a proxy that tears, which stays whole."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import nucleus, set_all
from nodes.nucleus.tear_scenes import crosses, have_crossings, mesh_of, pulled_sheet
from nodes.nucleus.torn_outputs import shown, stretches

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")


def pulled_proxy(way, kind="grid", cells=30, **values):
    cloth = pulled_sheet(kind, cells=cells, **values)
    if way == "custom":
        cmds.setSimulationMesh(cloth, cmds.createMesh(*mesh_of("irregular", 1.0, 12), name="coarse"))
    else:
        set_all(cloth, simulationResolution="25%")
    return cloth


def solved(frame):
    shown(frame)
    state = nucleus().simulation.timeline.kept[frame - 1]
    return state.mesh(*state.seats)


@pytest.mark.parametrize(("way", "kind"), [("reduced", "irregular"), ("custom", "grid")])
def test_a_ragged_crack_that_is_pulled_open_turns_no_face_over(way, kind):
    pulled_proxy(way, kind)
    assert not any(map(crosses, range(2, 45)))
    assert len(solved(44).points) > len(solved(2).points) + 10


@pytest.mark.parametrize("way", ["reduced", "custom"])
def test_a_band_of_faces_shares_the_gap(way):
    pulled_proxy(way, cells=48, pace=0.04)
    found = stretches(26)
    # The gap is as long as the sheet, so one row of faces would be 49 times its length.
    assert 4 < found.max() < 49 / 3
    assert np.median(found) < 1.1
    assert np.isfinite(shown(25.5).points).all()


@pytest.mark.parametrize("way", ["reduced", "custom"])
def test_pins_hold_exactly_beside_a_gap(way):
    cloth = pulled_proxy(way, pace=0.04, tearThreshold=0.5)
    rest = shown(1).points
    cmds.setMap(cloth, "tearThreshold", np.where(np.abs(rest[:, 0] - 0.15) < 0.06, 0.1, 1))
    lone = np.linalg.norm(rest - (0.07, 0, 0.5), axis=1).argmin()
    cmds.pin(cloth, [lone])
    held = np.append(np.flatnonzero(np.isin(rest[:, 0], (0, 1))), lone)
    assert stretches(26).max() > 4
    assert shown(26).points[held] == pytest.approx(rest[held] * (2, 1, 1), abs=1e-6)


@pytest.mark.parametrize("kind", ["grid", "irregular"])
def test_a_torn_proxy_does_not_cross_itself_as_its_halves_whip_back(kind):
    pulled_proxy("reduced", kind)
    set_all("nucleus1", gravity=9.8)
    meshes = [solved(frame) for frame in range(2, 31)]
    assert len(meshes[-1].points) > len(meshes[0].points) + 10
    for mesh in meshes:
        assert not have_crossings([(mesh.points.astype(float), mesh.topology.indices.reshape(-1, 3))])


def test_a_torn_frame_is_no_stand_in_once_the_input_has_more_vertices():
    cloth = pulled_proxy("reduced", cells=16, pace=0.04)
    assert len(solved(10).points) > len(solved(2).points)
    simulation = nucleus().simulation
    state = simulation.timeline.kept[9]
    points, faces = mesh_of("grid", 1.0, 24)
    finer = cmds.listRelatives(cmds.createMesh(points, faces, name="finer"), shapes=True)[0]
    cmds.connectAttr(f"{finer}.worldMesh", f"{cloth}.inputMesh", force=True)
    cmds.pin(cloth, [len(points) - 1])
    start = shown(2)
    assert len(simulation.meshes_of(state)[0].points) == len(start.points) == len(points)
