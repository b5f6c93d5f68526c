"""Maya's tearable surface."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, set_all
from nodes.nucleus.tear_scenes import STRENGTH, first_torn_frame, hanging_strip, pieces, surface
from nodes.nucleus.weak_cloth import replays_alike

from dgsim import DgsimError, cmds

GLUE = STRENGTH / 200  # that gives this strength
MIDDLE = "sheet.vtx[40:44]"  # a row that bears half of the load


def strip(load, side="sheet", **values):
    cloth = hanging_strip(cells=4, loads={1: 0, 8: load}, tearing=False)
    return cloth, cmds.constrain("tearableSurface", side, **{"glueStrength": GLUE} | values)


@pytest.mark.parametrize("stiffness", [2000, 8000])
@pytest.mark.parametrize(("load", "tears"), [(0.8, False), (1.25, True)])
def test_it_tears_at_200_newtons_a_metre_times_the_glue(stiffness, load, tears):
    strip(load)
    set_all("fabric1", stretchWarp=stiffness, stretchWeft=stiffness)
    assert (first_torn_frame(12) is not None) == tears


def test_glue_is_scaled_and_at_1_holds():
    _, node = strip(1.25, glueStrengthScale=1.5)
    assert first_torn_frame(10) is None
    set_all("nComponent1", glueStrength=0.5)
    assert first_torn_frame(10)
    set_all("nComponent1", glueStrength=1)
    set_all(node, glueStrength=1, glueStrengthScale=0.01)
    assert first_torn_frame(10) is None


@pytest.mark.parametrize("way", ["vertices", "edges", "map"])
def test_only_the_chosen_vertices_split(way):
    is_weak = np.isin(np.arange(85), range(40, 45))
    edges = [f"sheet.e[{k}]" for k in (72, 74, 76, 78)]
    strip(
        3, {"vertices": MIDDLE, "edges": edges, "map": "sheet"}[way], glueStrength=1 if way == "map" else GLUE
    )
    if way == "map":
        set_all(
            "nComponent1", glueStrengthPerVertex=np.where(is_weak, GLUE, 1).tolist(), glueStrengthMapType=1
        )
    assert at(1)[is_weak, 1] == pytest.approx(-0.5)
    assert pieces(9) == [64, 64]
    assert len(at(9)) == 90
    assert replays_alike(9, 7)


def test_it_can_be_keyed_and_its_tears_stay():
    _, node = strip(1, MIDDLE, glueStrength=0)
    key(f"{node}.enable", {4: 0, 5: 1, 7: 0}, "step")
    assert first_torn_frame(10) == 5
    assert pieces(9) == [64, 64]
    assert replays_alike(9, 6)


def test_with_the_cloths_own_tearing_the_weaker_counts_and_its_pace_holds():
    cloth, _ = strip(0.5, MIDDLE, glueStrength=0.01)
    set_all(cloth, tearing=True, tearsPerFrame=1)
    assert len(at(first_torn_frame(10))) == 86
    assert pieces(9) == [64, 64]
    cmds.file(new=True, force=True)
    set_all(strip(1.3, MIDDLE)[0], tearing=True)
    assert pieces(12)[1] <= 16


def test_under_a_proxy_the_lower_part_falls():
    cloth = hanging_strip(loads={1: 0, 3: 0.2}, tearing=False)
    set_all(cloth, simulationResolution="50%")
    cmds.constrain("tearableSurface", "sheet.vtx[135:161]", glueStrength=0.01)
    drops, heights = (at(1) - surface(9)[0])[:, 1], at(1)[:, 1]
    assert drops[heights > -0.35].max() < 0.02
    assert drops[heights < -0.65].min() > 0.03


def test_it_is_saved_with_the_scene(tmp_path):
    strip(3, MIDDLE)
    wanted = at(9)
    cmds.file(rename=str(tmp_path / "torn.dgs"))
    cmds.file(cmds.file(save=True), open=True, force=True)
    assert np.array_equal(at(9), wanted)


def test_what_is_not_cloth_is_refused():
    cube = cmds.polyCube()[0]
    for _ in range(2):
        with pytest.raises(DgsimError, match=f"only cloth, and {cube} is none; call nCloth"):
            cmds.constrain("tearableSurface", cube)
        assert not cmds.ls(type="dynamicConstraint")
        cmds.ls(type="nSoftBody") or cmds.nSoftBody(cube)
