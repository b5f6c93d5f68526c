"""sySpring and sySew against closed forms."""

import numpy as np
import pytest
from constraints.seam_scenes import MASS, SIZE, G, free_fall, one_cloth, resolutions_and_qualities, sag
from nodes.nucleus.cloth_scenes import at, key, set_all

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")


@resolutions_and_qualities
@pytest.mark.parametrize("damp", [0, 2e-5])
def test_a_panel_on_springs_has_their_period_and_decay(side, quality, damp):
    rate, decay = 4 * np.pi, 1000 * damp / 2 / MASS
    pairs = one_cloth(side, 0.3, quality=quality, compressionResistance=200)
    cmds.force("sySpring", "sheet", pairs, stiff=MASS * rate**2 / 100 / side, damp=damp / side)
    times, swing = np.arange(19) / 24, np.sqrt(rate**2 - decay**2)
    left = np.exp(-decay * times) * (np.cos(swing * times) + decay / swing * np.sin(swing * times))
    drops = [sag(frame, slice(side)) for frame in range(1, 20)]
    assert drops == pytest.approx(G / rate**2 * (1 - left), abs=0.03 * 2 * G / rate**2)


def test_length_is_absolute_for_one_spring_and_a_factor_once_there_are_more():
    cmds.currentUnit(linear="cm")
    pairs = one_cloth(gap=0.1, unit=0.01)
    spring = cmds.force("sySpring", "sheet", pairs[1], stiff=100)
    assert cmds.getAttr(f"{spring}.length") == pytest.approx(10)
    cmds.setAttr(f"{spring}.length", 15)
    assert -at(12)[1, 1] == pytest.approx(15, rel=0.01)
    cmds.addSpring(spring, pairs[0])
    cmds.select(spring, "sheet.vtx[2]", f"sheet.vtx[{pairs[2, 1]}]")
    cmds.addSpring()
    assert cmds.getAttr(f"{spring}.length") == pytest.approx(1.5)
    assert -at(12)[:3, 1] == pytest.approx(15, rel=0.01)
    cmds.undo()
    assert len(cmds.getAttr(f"{spring}.vertices[0]")) == 4


def test_a_spring_that_comes_on_later_has_its_length_from_the_start():
    spring = cmds.force("sySpring", "sheet", one_cloth(gap=0.1), damp=0.001)
    key(f"{spring}.active", {1: 0, 4: 1}, "step")
    assert sag(3) == free_fall(2)
    assert sag(12) == pytest.approx(0, abs=1e-3)


@resolutions_and_qualities
def test_a_sewn_seam_opens_by_its_load_over_its_stiffness(side, quality):
    cmds.force("sySew", "sheet", one_cloth(side, quality=quality), sewStiff=0.2, damp=0.0005)
    assert sag(16, slice(side)) == pytest.approx(MASS * G / SIZE / 200, rel=0.03)


def test_with_no_vertices_it_sews_all_borders_that_meet_until_it_is_turned_off():
    one_cloth(4, selfCollide=True)
    key(cmds.force("sySew", "sheet") + ".active", {1: 1, 5: 0}, "step")
    assert sag(4) == pytest.approx(0, abs=1e-4)
    assert sag(8) == free_fall(4)


def test_springs_and_seams_are_saved_and_go_with_their_cloth(tmp_path):
    pairs = one_cloth(gap=0.01)
    cmds.force("sySew", "sheet", pairs[:2], maxDistance=0.02)
    cmds.force("sySpring", "sheet", pairs[2], length=0.03)
    expected = at(4)
    cmds.file(cmds.file(tmp_path / "sewn.dgs", save=True), open=True)
    assert at(4).tobytes() == expected.tobytes()
    cmds.removeNCloth("sheet")
    assert cmds.ls(type="force") == []


@pytest.mark.parametrize(
    ("kind", "vertices", "message"),
    [
        ("sySpring", None, "sySpring1 has no vertices; give two"),
        ("sySpring", [0, 1, 2], "an odd number of vertices, 3"),
        ("sySpring", [4, 4], "joins the vertex 4 to itself"),
        ("sySpring", [0, 18], "sheet has no vertex 18"),
        ("sySew", [0, 1, 2], "no vertex of nClothShape1 has a partner within"),
        ("sySew", None, "has a partner within a maxDistance of 0.025"),
    ],
)
def test_vertices_with_no_partner_are_refused(kind, vertices, message):
    one_cloth(gap=0.1)
    with pytest.raises(DgsimError, match=message):
        cmds.force(kind, "sheet", vertices)
    assert cmds.ls(type="force") == []


def test_a_spring_that_is_set_to_a_missing_vertex_is_named():
    spring = cmds.force("sySpring", "sheet", one_cloth(gap=0.1))
    set_all(spring, **{"vertices[0]": [0, 40]})
    with pytest.raises(DgsimError, match=r"sySpring1.vertices\[0\] holds 40"):
        at(2)
