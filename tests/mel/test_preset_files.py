from pathlib import Path

import pytest

from dgsim import DgsimError, DgsimWarning, cmds, mel

SAMPLE = Path(__file__).parent / "samples/oilcloth.mel"


@pytest.fixture
def cloth():
    return cmds.nCloth(cmds.polyPlane(sx=1, sy=1)[0])


def written(*lines, kind="nCloth", path="a.mel"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join([f'startAttrPreset( "{kind}" );', *lines, "endAttrPreset();"]))
    return path


def test_a_preset_sets_values_and_leaves_the_time(cloth):
    cmds.fabric(cloth, "denim")
    mel.eval(f'applyPresetToNode " {cloth} " "" "" "{SAMPLE.as_posix()}" 1')
    names = "friction", "stretchResistance", "selfCollide", "localForceY", "startFrame"
    assert [cmds.getAttr(f"{cloth}.{name}") for name in names] == pytest.approx([0.4, 60, 0, -0.25, 1])
    assert not cmds.ls(type="fabric")
    cmds.undo()
    cmds.applyPreset(cloth, SAMPLE, blend=0.25)
    assert cmds.getAttr(f"{cloth}.stretchResistance") == 30


def test_attributes_that_dgsim_lacks_are_named(cloth):
    with pytest.warns(DgsimWarning, match="lacks here: glitter"):
        cmds.applyPreset(cloth, written('blendAttr "glitter" 1;', 'blendAttr("damp", 2);'))
    assert cmds.getAttr(f"{cloth}.damp") == 2


def test_a_ramp_keeps_only_the_presets_points():
    ramp = cmds.createNode("ramp")
    cmds.setAttr(f"{ramp}.colorEntryList[5].position", 0.5)
    lines = (
        'removeMultiInstancesNotInList "colorEntryList" {1};',
        'blendAttr "colorEntryList[1].position" 0.25;',
    )
    cmds.applyPreset(ramp, written(*lines, kind="ramp"))
    assert cmds.getAttr(f"{ramp}.colorEntryList", multiIndices=True) == [1]


@pytest.mark.parametrize(
    "folder", ["/usr/autodesk/maya/presets/attrPresets/nCloth/", "C:\\Maya\\attrPresets\\nCloth\\"]
)
def test_a_preset_that_ships_with_maya_is_built_in(cloth, folder):
    other = cmds.applyPreset(cmds.nCloth(cmds.polyPlane()[0]), "heavyDenim")
    cmds.applyPreset(cloth, f"{folder}heavyDenim.mel")
    assert cmds.getAttr(f"{cloth}.pointMass") == cmds.getAttr(f"{other}.pointMass") != 1
    for path in f"{folder}mine.mel", "heavyDenim.mel":
        with pytest.raises(DgsimError, match="no such file"):
            cmds.applyPreset(cloth, path)


def test_a_folder_of_mayas_presets_is_listed_and_comes_first(cloth, monkeypatch):
    path = written('blendAttr "damp" 3;', path="attrPresets/nCloth/silk.mel")
    written('blendAttr "damp" 4;', path="attrPresets/nCloth/wax.mel")
    assert cmds.getAttr(f"{cmds.applyPreset(cloth, path)}.damp") == 3
    monkeypatch.setenv("DGSIM_PRESET_PATH", "attrPresets")
    assert cmds.listPresets()[-1] == "wax"
    mel.eval(f"applyAttrPreset {cloth} wax 1")
    assert cmds.getAttr(f"{cloth}.damp") == 4


@pytest.mark.parametrize(
    "line",
    [
        "polyCube;",
        'blendAttr "damp" `polyCube`;',
        "proc a() {}",
        "$a = 1;",
        'blendAttr "damp";',
        'blendAttr "scalingRelation" 9;',
    ],
)
def test_code_and_bad_values_are_refused_with_their_line(cloth, line):
    with pytest.raises(DgsimError, match=r"a.mel. line 3: "):
        cmds.applyPreset(cloth, written('blendAttr "damp" 2;', line))
    assert cmds.getAttr(f"{cloth}.damp") == 0 and not cmds.ls(type="polyCube")


def test_a_cut_preset_is_refused(cloth):
    Path("a.mel").write_text(SAMPLE.read_text().partition('0; \n\tblendAttr "localForceY')[0])
    with pytest.raises(DgsimError, match="cut short"):
        cmds.applyPreset(cloth, "a.mel")
