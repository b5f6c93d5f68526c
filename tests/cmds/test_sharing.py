import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning, cmds, node


@pytest.fixture
def panels(scene):
    for name, cells in (("front", 2), ("back", 3)):
        cmds.polyPlane(name=name, subdivisionsX=cells, subdivisionsY=cells)
    cmds.setVertexGroup("front", "hem", [0, 1])
    cmds.fabric(cmds.nCloth("front"), "denim")


def described(body):
    return node(body)["currentState"].get()


def test_a_follower_has_the_leaders_settings_and_reads_groups_on_its_own_mesh(panels, tmp_path):
    cmds.setVertexGroup("back", "hem", [5])
    (back,) = cmds.shareSettings("front", "back")
    assert not described(back).maps
    cmds.setAttr("nClothShape1.friction", 0.75)
    cmds.setAttr("nClothShape1.pinGroup", "hem", type="string")
    cmds.setMap("front", "bend", vertexGroup="hem", black=1, white=7)
    cmds.fabric("front", density=0.9)
    cmds.file(cmds.file(tmp_path / "shot.dgs", save=True), open=True)
    own = described(back)
    assert (own.values["friction"], own.fabric["density"]) == (0.75, 0.9)
    assert np.array_equal(own.maps["bend"].values, np.where(np.arange(16) == 5, 7, 1))
    assert [pin.vertices.tolist() for pin in own.pins] == [[5]]

    cmds.setMap("back", "mass", np.full(16, 2.0))
    cmds.shareSettings("back", remove=True)
    cmds.setAttr("nClothShape1.friction", 0.25)
    own = described(back)
    assert own.values["friction"] == 0.75 and own.fabric["density"] == 0.9
    assert set(own.maps) == {"bend", "mass", "pinGroup"} and "mass" not in described("nClothShape1").maps


def test_a_group_that_one_mesh_lacks_is_flagged(panels):
    cmds.setMap("front", "bend", vertexGroup="hem")
    with pytest.warns(DgsimWarning, match=r"nClothShape2\.bendMap.*'hem'"):
        cmds.shareSettings("front", "back")
    findings = cmds.checkScene(timedFrames=0)["findings"]
    assert any("'hem'" in str(finding) and "nClothShape2" in str(finding) for finding in findings)


def test_only_a_body_of_the_same_kind_can_follow(panels):
    cmds.nRigid("back")
    with pytest.raises(DgsimError, match="nRigidShape1 cannot follow nClothShape1"):
        cmds.shareSettings("front", "back")
