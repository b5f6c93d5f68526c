"""What makes large Maya scenes quick to open must not show."""

import math

import pytest

from benchmarks import maya_forms
from dgsim import DgsimError, cmds

pytestmark = [pytest.mark.usefixtures("scene"), pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")]

CURVE = """currentUnit -a radian; createNode transform -n "arm"; createNode animCurveTA -n "turn";
    setAttr ".tan" 2; setAttr -s 4 ".ktv"; setAttr ".ktv[0:1]" 1 0 3 1; setAttr ".ktv[1:3]" 3 2 5 0 7 1;
    setAttr ".kot[2:3]" 5 5; connectAttr "turn.o" "arm.rx";"""


@pytest.fixture
def opened(tmp_path):
    def open_text(text, **flags):
        (tmp_path / "a.ma").write_text(text)
        cmds.file(tmp_path / "a.ma", **(flags or {"open": True, "force": True}))
        return cmds.file(query=True, report=True)

    return open_text


def turn(frame):
    return math.radians(cmds.getAttr("arm.rx", time=frame))


def test_later_runs_of_keys_and_single_keys_replace_earlier_ones(opened):
    opened(CURVE + 'setAttr "turn.ktv[3].kv" 3;')
    assert [turn(frame) for frame in (2, 4, 6, 7)] == pytest.approx([1, 1, 0, 3])


def test_keys_that_nothing_has_read_are_listed_saved_edited_and_restored(opened, tmp_path):
    opened(CURVE)
    assert cmds.getAttr("turn.ktv", multiIndices=True) == [0, 1, 2, 3]
    opened(CURVE)
    cmds.file(rename=tmp_path / "a.dgs")
    cmds.file(save=True)
    cmds.file(tmp_path / "a.dgs", open=True)
    assert turn(3) == pytest.approx(2)
    opened(CURVE)
    cmds.setKeyframe("arm.rx", time=2, value=0)
    assert [turn(2), turn(3)] == pytest.approx([0, 2])
    cmds.file(new=True, force=True)
    opened(CURVE, i=True)
    cmds.undo()
    cmds.redo()
    assert turn(3) == pytest.approx(2)


def test_nodes_with_the_same_added_attributes_stay_apart(opened):
    opened(maya_forms.control(0) + maya_forms.control(1))
    first, second = "hero:finger_control0", "hero:finger_control1"
    cmds.setAttr(f"{first}.curl", 4, keyable=False)
    assert cmds.getAttr(f"{second}.curl") == 0 and cmds.getAttr(f"{second}.curl", keyable=True)
    assert cmds.getAttr(f"{second}.sx", lock=True) and not cmds.getAttr(f"{second}.sx", keyable=True)
    with pytest.raises(DgsimError, match="-10 to 10"):
        cmds.setAttr(f"{second}.curl", 11)


@pytest.mark.parametrize("written", ["nan", "1_0", "inf", "1e999"])
def test_what_only_python_takes_for_a_number_is_not_used(opened, written):
    report = opened(f'createNode transform -n "arm"; setAttr ".tx" {written};')
    assert cmds.getAttr("arm.tx") == 0 and "not used" in report["notes"][0]


@pytest.mark.parametrize("name", maya_forms.FORMS)
def test_the_scenes_of_the_benchmark_are_read_in_full(opened, name):
    text = maya_forms.scene(maya_forms.FORMS[name], 5000).decode()
    assert not opened(text)["notes"]
    made = [line.split('"')[1] for line in text.splitlines() if line.startswith("createNode")]
    assert sorted(cmds.ls(made)) == sorted(made)


def test_only_the_connection_that_closes_a_cycle_is_left_out(opened):
    nodes = "".join(f'createNode transform -n "{name}";' for name in "abcd") + 'setAttr "a.ty" 2;'
    links = [("a.t", "b.t"), ("c.ty", "d.tx"), ("b.ty", "c.ty"), ("c.ty", "a.ty"), ("c.ty", "a.tx")]
    report = opened(nodes + "".join(f'connectAttr "{source}" "{end}";' for source, end in links))
    (note,) = report["notes"]
    assert note.startswith("c.ty does not drive a.ty") and "cycle" in note
    assert cmds.getAttr("d.tx") == cmds.getAttr("b.tx") == 2


def test_a_compound_s_connection_to_an_unknown_node_survives_saving(opened, tmp_path):
    opened('createNode transform -n "a"; createNode lambert -n "b"; connectAttr "a.t" "b.c";')
    cmds.file(rename=tmp_path / "a.dgs")
    cmds.file(save=True)
    cmds.file(tmp_path / "a.dgs", open=True)
    assert cmds.isConnected("a.t", "b.c")


def test_parts_of_two_attributes_may_drive_each_other_where_they_make_no_cycle(opened):
    nodes = 'createNode transform -n "a"; setAttr ".tx" 2; createNode transform -n "b";'
    links = [("a.tx", "b.ty"), ("b.ty", "a.tz"), ("b.wm", "a.opm"), ("a.wm", "b.opm")]
    (note,) = opened(nodes + "".join(f'connectAttr "{source}" "{end}";' for source, end in links))["notes"]
    assert note.startswith("a.wm does not drive b.opm") and cmds.getAttr("a.tz") == 2


def test_the_benchmark_s_reference_edits_are_applied(opened):
    opened(maya_forms.reference_edits(0))
    assert cmds.getAttr("hero:control0_0.scale")[0] == pytest.approx([0.618034, 0.236068, 0.854102])
