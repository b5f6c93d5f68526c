import shutil
from pathlib import Path

import numpy as np
import pytest
from formats.ncache_files import samples_in
from nodes.nucleus.cloth_scenes import at, grid, key, set_all, sheet

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.cmds import mel
from dgsim.nodes.nucleus.timeline import Timeline

BODY = "nClothShape1"


@pytest.fixture(autouse=True)
def _shot(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cmds.playbackOptions(minTime=1, maxTime=5)
    sheet(side=3)


def create(*changes, version=5):
    args = ["2", "1", "10", "OneFile", "1", "out", "0", "", "0", "add", "1", "1", "1", "0", "1", "mcx"]
    for index, text in changes:
        args[index] = text
    return mel.eval(
        f"doCreateNclothCache {version} {{{', '.join(f'{it!r}' for it in args)}}};".replace("'", '"')
    )


@pytest.fixture
def ramp(monkeypatch):
    """A node that plays frames 1 to 5 of a sheet whose height is the frame. Nothing may be simulated."""
    source = cmds.createMesh(*grid(3), name="source")
    key("source.translateY", {1: 1, 5: 5})
    cmds.exportGeometry(source, "ramp.xml")
    monkeypatch.setattr(Timeline, "state", None)
    return cmds.attachNCache("ramp.xml", "sheet")


def heights(*frames):
    return pytest.approx([at(frame)[0, 1] for frame in frames], abs=1e-5)


def test_a_cache_is_wired_as_in_maya_and_is_not_simulated(ramp):
    assert ramp == "nClothShape1Cache1"
    assert cmds.listConnections(f"{BODY}.positions", plugs=True) == [f"{ramp}.outCacheData[0]"]
    assert cmds.listConnections(f"{BODY}.playFromCache", plugs=True) == [f"{ramp}.inRange"]
    assert heights(5, 1, 2.25) == [5, 1, 2.25]


@pytest.mark.parametrize(
    ("values", "start", "expected"),
    [
        ({"startFrame": 11}, 11, [1, 2, 3, 4, 5]),
        ({"sourceStart": 2, "sourceEnd": 4}, 1, [2, 3, 4]),
        ({"sourceStart": 0, "sourceEnd": 0, "startFrame": 0}, 1, [1, 2, 3, 4, 5]),
        ({"scale": 0.5}, 1, [1, 3, 5]),
        ({"hold": 2}, 1, [1, 2, 3, 4, 5, 5, 5]),
        ({"reverse": True}, 1, [5, 4, 3, 2, 1]),
        ({"postCycle": 1.5, "hold": 1}, 1, [1, 2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 3]),
        ({"preCycle": 0.5}, -1, [3, 4, 1, 2, 3, 4, 5]),
        ({"preCycle": 0.5, "postCycle": 1, "oscillate": True}, -1, [3, 2, 1, 2, 3, 4, 5, 4, 3, 2, 1]),
    ],
)
def test_timing(ramp, values, start, expected):
    set_all(ramp, **values)
    end = start + len(expected) - 1
    assert heights(*range(start, end + 1)) == expected
    assert (cmds.getAttr(f"{ramp}.start"), cmds.getAttr(f"{ramp}.end")) == (start, end)
    assert not any(cmds.getAttr(f"{ramp}.inRange", time=frame) for frame in (start - 1, end + 1))


@pytest.mark.parametrize(
    "stop",
    [cmds.delete, cmds.deleteNCache, lambda node: cmds.setAttr(f"{node}.enable", 0)],
    ids=["delete", "deleteNCache", "enable"],
)
def test_without_its_cache_a_cloth_is_simulated_again(stop):
    cmds.createNCache("a.xml", "sheet")
    cmds.setAttr("nucleus1.gravity", -9.8)
    assert at(4)[0, 1] < 0
    stop(*cmds.ls(type="cacheFile"))
    assert at(4)[0, 1] > 0
    cmds.undo()
    assert at(4)[0, 1] < 0


def test_the_scene_and_its_cache_move_together_and_a_missing_one_is_told(ramp):
    cmds.file("shot.dgs", save=True)
    Path("moved").mkdir()
    for name in "shot.dgs", "ramp.xml", "ramp.mcx":
        shutil.move(name, "moved")
    cmds.file("moved/shot.dgs", open=True, force=True)
    assert heights(3) == [3]
    cmds.setAttr(f"{ramp}.cacheName", "gone", type="string")
    with pytest.warns(DgsimWarning, match=f"{ramp} cannot find .*gone.xml"):
        assert not cmds.getAttr(f"{BODY}.playFromCache")
    assert "gone.xml" in str(cmds.checkScene())


def test_another_meshs_cache_or_channel_is_refused(ramp):
    sheet("big", side=4)
    with pytest.raises(DgsimError, match="9 points, but nClothShape2 has 16 vertices"):
        cmds.attachNCache("ramp.xml", "big")
    cmds.setAttr(f"{ramp}.channel[0]", "other", type="string")
    with pytest.raises(DgsimError, match=r"channel\[0\]: .*no channel 'other'; pick from sourceShape"):
        at(2)


@pytest.mark.parametrize("play", [cmds.attachNCache, cmds.playCache])
def test_a_cache_is_in_the_bodys_space_and_unit(play):
    cmds.setAttr("sheet.scale", 2, 2, 2)
    key("sheet.translateX", {1: 1, 5: 3})
    set_all(BODY, localSpaceOutput=True, cacheUnit=0.01)
    world = at(3)
    cmds.exportGeometry("sheet", "a.xml")
    assert samples_in(Path("a.mcx"))[750][BODY] == pytest.approx((world - (2, 0, 0)) * 50, abs=1e-4)
    cmds.setAttr("nucleus1.gravity", 0)
    play("a.xml", "sheet")
    assert at(3) == pytest.approx(world, abs=1e-6)


def test_with_velocities_the_cloth_goes_on_as_if_it_had_not_been_cached():
    set_all(BODY, cacheableAttributes=2, drag=0, lift=0, damp=0)
    unbroken = at(8)
    create()
    last = samples_in(Path(f"out/{BODY}.mcx"))[1250]
    assert list(last) == [f"{BODY}_{name}" for name in ("positions", "velocities", "internalState")]
    assert last[f"{BODY}_velocities"][:, 1] == pytest.approx(-9.8 * 4 / 24, rel=0.01)
    assert at(8) == pytest.approx(unbroken, abs=1e-4)


def test_the_procedure_names_its_files_and_overwrites_only_if_told():
    sheet("other", side=4, height=1)
    cmds.select("sheet", "other", "nucleus1")
    (path,) = create((0, "0"), (1, "2"), (2, "3"), (7, "both"), (11, "0.25"), (12, "2"))
    assert path == str(Path("out/both.xml").absolute())
    samples = samples_in(Path("out/both.mcx"))
    assert list(samples) == [500, 625, 750] and list(samples[500]) == [BODY, "nClothShape2"]
    made = create((3, "OneFilePerFrame"), (6, "1"), (7, "v1_"), (8, "1"), (9, "replace"), version=4)
    assert [Path(path).stem for path in made] == [f"v1_{BODY}", "v1_nClothShape2"]
    assert Path(f"out/v1_{BODY}Frame5.mc").exists()
    with pytest.warns(DgsimWarning, match="so the cache is called both_1"):
        create((7, "both"), (10, "0"), (9, "mergeDelete"))
    assert not list(Path("out").glob("v1_*"))
    mel.eval('deleteCacheFile 2 { "delete", "" };')
    assert sorted(path.name for path in Path("out").iterdir()) == ["both.mcx", "both.xml"]
    assert not cmds.ls(type="cacheFile")


def test_caching_again_simulates_again():
    create()
    cmds.setAttr("nucleus1.gravity", -9.8)
    create()
    assert at(4)[0, 1] > 0 and cmds.getAttr(f"{BODY}.playFromCache")


@pytest.mark.parametrize("change", [(3, "Many"), (15, "abc"), (11, "fast"), (12, "0")])
def test_a_bad_argument_changes_nothing(change):
    create()
    with pytest.raises(DgsimError, match=f"cannot be '?{change[1]}"):
        create(change)
    assert cmds.getAttr(f"{BODY}.playFromCache")


def test_the_command_as_scripts_use_it():
    cmds.setAttr(f"{BODY}.cacheableAttributes", 1)
    assert cmds.cacheFile(dir="out", f="a", cnd=BODY, st=2, et=4, fm="OneFile", ci="a <note>") == ["a"]
    expected = at(3)
    assert samples_in(Path("out/a.mcx"))[750][f"{BODY}_positions"].dtype == ">f8"
    node = cmds.cacheFile(
        dir="out", f="a", ccn=True, cnm=BODY, ia=[f"{BODY}.positions", f"{BODY}.velocities"]
    )
    cmds.connectAttr(f"{node}.inRange", f"{BODY}.playFromCache")
    cmds.setAttr("nucleus1.gravity", 0)
    assert np.array_equal(at(3), expected)
    channels = [f"{BODY}_positions", f"{BODY}_velocities"]
    answers = {"cnm": channels, "gm": [BODY], "pc": 9, "st": 2, "et": 4, "fm": "OneFile", "ci": ["a <note>"]}
    answers["f"] = [str(Path(name).absolute()) for name in ("out/a.xml", "out/a.mcx")]
    assert {flag: cmds.cacheFile(node, q=True, **{flag: True}) for flag in answers} == answers
    assert cmds.cacheFile(q=True, fileName="out/a.xml", channelName=True) == channels
    assert mel.eval('cacheFile -q -dir "out" -f "a" -channelName') == channels
    with pytest.raises(TypeError, match="appendFrame"):
        cmds.cacheFile(appendFrame=True, cnd=BODY)


def test_points_of_a_mesh_move_an_imported_one():
    cmds.setAttr(f"{cmds.polyCube(name='box')[0]}.translateY", 2)
    cmds.exportGeometry("box", "box.obj", 1, 1)
    assert cmds.cacheFile(points="box") == ["boxShape"]
    (copy,) = cmds.importGeometry("box.obj", cache="cache/nCache/untitled/boxShape.xml")
    assert cmds.points(copy) == pytest.approx(cmds.points("box") - (0, 2, 0))


def test_particles_are_written_as_they_come():
    emitter, system = cmds.emitter(rate=48), cmds.nParticle()
    cmds.connectDynamic(system, emitters=emitter)
    cmds.exportGeometry(system[0], "a.xml")
    samples = samples_in(Path("a.mcx"))
    assert [len(sample["nParticleShape1_id"]) for sample in samples.values()] == [0, 2, 4, 6, 8]
    assert np.array_equal(samples[1250]["nParticleShape1_position"], at(5, system[0]))


MAYA_SCENE = """//Maya ASCII 2020 scene
currentUnit -l meter -a degree -t film;
createNode transform -n "sheet";
createNode mesh -n "sheetShape" -p "sheet";
    setAttr ".io" yes;
createNode mesh -n "outputCloth1" -p "sheet";
createNode polyPlane -n "polyPlane1";
    setAttr ".sw" 2;
    setAttr ".sh" 2;
createNode transform -n "nCloth1";
createNode nCloth -n "nClothShape1" -p "nCloth1";
    setAttr ".scfl" 4;
createNode cacheFile -n "nClothShape1Cache1";
    setAttr ".cn" -type "string" "ramp";
    setAttr ".cp" -type "string" "C:/elsewhere/";
    setAttr ".ch[0]" -type "string" "sourceShape";
    setAttr ".os" 1;
    setAttr ".oe" 5;
    setAttr ".ss" 1;
    setAttr ".se" 5;
    setAttr ".sf" 11;
connectAttr "polyPlane1.out" "sheetShape.i";
connectAttr "sheetShape.w" "nClothShape1.imsh";
connectAttr "nClothShape1.omsh" "outputCloth1.i";
connectAttr ":time1.o" "nClothShape1Cache1.tim";
connectAttr "nClothShape1Cache1.ocd[0]" "nClothShape1.poss";
connectAttr "nClothShape1Cache1.ir" "nClothShape1.pfc";
"""


def test_a_maya_scene_in_metres_plays_and_writes_centimetres(ramp):
    Path("shot.ma").write_text(MAYA_SCENE)
    cmds.file("shot.ma", open=True, force=True)
    assert heights(11, 13) == [0.01, 0.03]
    cmds.exportGeometry("sheet", "again.xml", 13, 13)
    assert samples_in(Path("again.mcx"))[3250][BODY][:, 1] == pytest.approx(3)


def test_a_body_finds_its_channel_whatever_its_namespace():
    sheet("other", side=3, height=1)
    cmds.exportGeometry(["sheet", "other"], "both.xml")
    cmds.namespace(add="hero")
    body = cmds.rename("nClothShape2", "hero:nClothShape2")
    player = cmds.attachNCache("both.xml", body)
    assert cmds.getAttr(f"{player}.channel[0]") == "nClothShape2"
