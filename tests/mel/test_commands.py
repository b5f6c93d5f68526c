import pytest

from dgsim import cmds, mel


def test_flags_take_as_many_words_as_they_need():
    mel.eval("""
        string $made[] = `polyPlane -w 2 -h 1 -sx 4 -sy 2 -ax 0 1 0 -cuv 2 -ch 1 -n sheet`;
        xform -ws -t 1 -2 .5 -ro 0 90deg 0 $made[0];
        vector $size = <<1, 2, 3>>;
        setAttr ($made[0] + ".s") -type "double3" $size;
        setAttr -l on -k 0 sheet.v 0;
        playbackOptions -e-min -10 -max "2sec";
    """)
    assert cmds.getAttr("sheet.t") == [(1, -2, 0.5)] and cmds.getAttr("sheet.s") == [(1, 2, 3)]
    assert cmds.getAttr("sheet.ry") == pytest.approx(90) and len(cmds.points("sheet")) == 15
    assert [cmds.getAttr("sheet.v", **flag) for flag in ({}, {"l": 1}, {"k": 1})] == [False, True, False]
    assert mel.eval("playbackOptions -q -min") == -10 and mel.eval("playbackOptions -max -query") == 48
    assert mel.eval("xform -q -ws -t sheet") == mel.eval('getAttr("sheet.t")') == [1, -2, 0.5]
    assert mel.eval("polyPlane -q -w sheet") == 2
    assert mel.eval("matrix $m[4][4] = `getAttr sheet.worldMatrix[0]`; $m[3][1]") == -2


def test_a_number_after_a_switch_is_its_value_unless_the_command_takes_numbers():
    mel.eval("polyCube -n a; polyCube -n b; connectAttr -f a.tx b.tx; currentTime -e 1; setAttr a.ty -c 1")
    assert cmds.getAttr("a.ty") == 1
    assert mel.eval("listConnections -s 0 -d 1 -p true a.tx") == ["b.translateX"]
    assert mel.eval("string $none[] = `listConnections -s yes -d off a.tx`") == []
    assert mel.eval("currentTime -update false 0") == 0


def test_repeated_flags_arrays_and_components():
    mel.eval("""
        polyPlane -n sheet;
        setKeyframe -t 1 -t 5 -at tx -at "ty" -v 2 sheet;
        setKeyframe -t 9 { "sheet.tx" };
        $i = 3;
        select -r sheet.vtx[0] sheet.vtx[$i:$i + 1] ("sheet.vtx[" + 9 + "]");
    """)
    assert mel.eval("keyframe -t 2:9 -at tx -q -tc sheet") == [5, 9]
    assert mel.eval('ls("-sl", "-fl")') == [f"sheet.vtx[{i}]" for i in (0, 3, 4, 9)]
    assert mel.eval('ls -type mesh -type polyPlane "*"') == cmds.ls(type=["mesh", "polyPlane"])
    assert mel.eval("$n = 0; for ($c in `listRelatives -p |sheet`) $n++; $n + size(`ls none*`)") == 0


def test_text_stays_text_and_quoted_numbers_are_numbers():
    mel.eval('createNode transform -n a; addAttr -ln note -dt "string" a; setAttr "a.tx" "2.5"')
    for text in "-x", "007", "on":
        mel.eval(f'setAttr -type "string" a.note "{text}"')
        assert mel.eval("getAttr a.note") == text
    assert cmds.getAttr("a.tx") == 2.5
    assert mel.eval("attributeQuery -n a -ex note") == mel.eval("attributeExists note a") == 1


def test_dgsims_own_commands_need_no_table():
    mel.eval(
        "polyPlane -n sheet; $cloth = `nCloth sheet`; fabric -p denim -bend 1e-4 $cloth; pin sheet {0, 1}"
    )
    assert cmds.getAttr("fabric1.bend") == pytest.approx(1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ls -slection", "ls: invalid flag 'slection'. Did you mean 'selection'"),
        ('ls "-bogus"', "invalid flag 'bogus'"),
        ("polyPlane -bogus 1", "invalid flag 'bogus'"),
        ("createNode transform -n", "-n has no value"),
        ("playbackOptions -min soon", "'minTime' cannot be 'soon'"),
        ("\nsetAttr absent.tx 1", "line 2: .*absent"),
    ],
)
def test_a_bad_flag_is_named(text, message):
    with pytest.raises(mel.MelError, match=message):
        mel.eval(text)
    assert cmds.ls(transforms=True) == []


def test_what_mayas_script_editor_echoes():
    mel.eval("""
        polyPlane -w 1 -h 1 -sx 2 -sy 2 -ax 0 1 0 -cuv 2 -ch 1;
        move -r -os -wd 0 1 0 ;
        scale -r -p 0cm 0cm 0cm 2 1 1 ;
        addAttr -ln "wet"  -at double  -min 0 -dv 0 |pPlane1;
        setAttr -e-keyable true |pPlane1.wet;
        duplicate -rr;
        doDelete;
        select -r pPlane1.f[0] ;
        ConvertSelectionToVertices;
    """)
    assert mel.eval("int $n[] = `polyEvaluate -vc`") == [4] and cmds.ls(transforms=True) == ["pPlane1"]
    assert cmds.points("pPlane1").max(0).tolist() == [1, 1, 0.5] and cmds.getAttr("pPlane1.wet", keyable=True)
    mel.eval("namespace -add old; namespace -rename old new; ConvertSelectionToFaces")
    assert cmds.namespace(exists="new") and mel.eval("polyEvaluate -fc") == [4]


def test_paths_are_built_from_mayas_folders(tmp_path):
    assert mel.eval("workspace -q -rd") == f"{tmp_path.as_posix()}/"
    cmds.file(rename="shots/a.dgs")
    assert mel.eval('workspace -en "cache"') == (tmp_path / "shots/cache").as_posix()
    mel.eval('polyPlane; $preset = `internalVar -mid` + "/presets/attrPresets/nCloth/silk.mel";')
    mel.eval('string $cloth = `createNCloth 0`; applyPresetToNode $cloth "" "" $preset 1')
    assert cmds.getAttr("nClothShape1.pointMass") == pytest.approx(0.2)
