import io
import json
import random
import zipfile

import numpy as np
import pytest
import sample_nodes  # noqa: F401  (registers its types)

import dgsim
from dgsim import DgsimError, cmds
from dgsim.base.content import content_key
from dgsim.graph import Float
from dgsim.scene.declarations import declare, describe

pytestmark = pytest.mark.usefixtures("scene")
POINTS = np.float32([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]])


@pytest.fixture
def saved(scene, tmp_path):
    cmds.currentUnit(linear="cm", time="ntsc")
    cmds.playbackOptions(min=1001, max=1010)
    cmds.createMesh(POINTS, [[0, 1, 2]], POINTS[:, ::2], "sheet", {"$path": [1, 2, 3, 4]}, {"paint": POINTS})
    cmds.animatePoints("sheet", [POINTS, POINTS + 1], start=1001)
    cmds.polyCube(w=3, name="box")
    cmds.parent("sheet", "box")
    cmds.createNode("transform", name="sheet")
    cmds.setKeyframe("box.ty", t=1001, v=0.1)
    cmds.setKeyframe("box.ty", t=1005, v=1 / 3, itt="linear")
    cmds.createNode("testSum", name="sum")
    cmds.connectAttr("box.ty", "sum.terms[4]")
    cmds.setAttr("sum.terms[4]", lock=True)
    cmds.addAttr("box", ln="mood", at="enum", en="calm:wild=5", dv=5)
    cmds.addAttr("box", ln="aim", dt="double3")
    cmds.addAttr("box", ln="weights", dt="doubleArray")
    cmds.addAttr("box", ln="note", dt="string")
    cmds.setAttr("box.weights", [0.5, 2])
    cmds.setAttr("box.note", 'é "quoted"', lock=True)
    cmds.setAttr("box.t", keyable=False)
    cmds.setAttr("box.tx", keyable=True)
    cmds.currentTime(1001.5)
    cmds.file(rename=tmp_path / "shot")
    cmds.file(save=True)
    return tmp_path / "shot.dgs"


def snapshot():
    graph = dgsim.current_scene()
    plugs = [
        plug
        for node in graph.nodes
        for root in node.root_plugs()
        for plug in root.walk()
        if plug.attribute.input
    ]
    state = [
        (str(p), str(p.source), p.locked, p.keyable, content_key(p.get())) for p in plugs if p.index is None
    ]
    return graph.settings, graph.time, state, cmds.points("box|sheet").tobytes()


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["scene.json"])
    change(document, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"scene.json": json.dumps(document)}).items():
            archive.writestr(name, content)


def test_a_scene_opens_as_it_was_saved_and_saves_the_same_bytes(saved):
    before, content = snapshot(), saved.read_bytes()
    cmds.file(new=True)
    assert cmds.file(saved, open=True) == cmds.file(q=True, sceneName=True) == str(saved)
    assert snapshot() == before
    assert cmds.getAttr("sum.terms[4]", lock=True)
    assert not cmds.file(q=True, modified=True)
    assert not dgsim.current_scene().undo()
    cmds.file(save=True)
    assert saved.read_bytes() == content


def test_saving_computes_nothing(saved):
    assert dgsim.node("sum").computes == 0
    assert cmds.isDirty("pointAnimation1.outputGeometry")


def test_a_scene_moves_with_its_caches(tmp_path):
    old = tmp_path / "old"
    (old / "cache").mkdir(parents=True)
    cmds.animatePoints(cmds.createMesh(POINTS, [[0, 1, 2]]), [POINTS, POINTS + 1])
    for name, end in (("a.obj", 1), ("a.pc2", 2)):
        cmds.exportGeometry("polySurface1", old / "cache" / name, 1, end)
    cmds.importGeometry(old / "cache/a.obj", cache=old / "cache/a.pc2")
    cmds.file(old / "shot.dgs", save=True)
    cmds.file(old.rename(tmp_path / "new") / "shot.dgs", open=True)
    cmds.currentTime(2)
    assert np.array_equal(cmds.points("a"), POINTS + 1)


def test_importing_adds_nodes_as_one_undo_step_and_keeps_the_scenes_settings(saved):
    cmds.currentUnit(linear="m")
    names = cmds.ls()
    assert "|box1|sheet" in cmds.file(saved, i=True, returnNewNodes=True)
    assert np.array_equal(cmds.points("box1|sheet"), cmds.points("box|sheet"))
    assert cmds.currentUnit(q=True) == "m"
    cmds.undo()
    assert cmds.ls() == names
    cmds.file(saved, i=True, namespace="b")
    assert cmds.listConnections("b:sum") == ["b:box"]


def test_unsaved_changes_need_force(saved):
    cmds.currentTime(3)
    cmds.select("box")
    cmds.setAttr("box.sy", 2)
    cmds.undo()
    with pytest.raises(DgsimError, match="finite"):
        cmds.setAttr("box.s", 2, 2, np.inf)
    cmds.file(saved, open=True)
    cmds.setAttr("box.sx", 2)
    for flags in ({"new": True}, {"open": True}):
        with pytest.raises(DgsimError, match="unsaved changes"):
            cmds.file(saved, **flags)
    old = dgsim.node("box")
    cmds.file(new=True, force=True)
    assert (cmds.ls(), old.exists, cmds.file(q=True, sn=True)) == (["time1"], False, "")


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    content = saved.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(DgsimError, match="No space left"):
        cmds.file(save=True)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (content, [saved])


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def changing(change):
    return lambda path: rewritten(path, change)


@pytest.mark.parametrize("flag", ["open", "i"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "no such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("v 0 0 0"), "no dgsim scene"),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "cut short"),
        (changing(lambda scene, _: scene.update(version=99)), "version 99 .* upgrade dgsim"),
        (changing(lambda scene, _: scene.pop("connections")), "damaged"),
        (changing(lambda scene, _: scene["nodes"][-1].update(type=7)), "damaged"),
        (changing(lambda scene, _: scene["nodes"][1].update(values={"stf": "far"})), "startFrame cannot be"),
        (changing(lambda _, members: members.pop("arrays/0.npy")), "damaged"),
        (changing(lambda _, members: members.update({"arrays/1.npy": npy(np.array([{}]))})), "damaged"),
        (changing(lambda _, members: members.update({"arrays/1.npy": npy(POINTS)[:-4]})), "damaged"),
        (changing(lambda _, members: members.update({"arrays/2.npy": npy(POINTS[:1])})), "damaged"),
    ],
)
def test_a_bad_file_gives_one_plain_error_and_leaves_the_scene(saved, flag, spoil, message):
    before = snapshot()
    spoil(saved)
    with pytest.raises(DgsimError, match=rf"shot\.dgs: .*{message}"):
        cmds.file(saved, **{flag: True})
    assert snapshot() == before


def test_a_flipped_byte_is_an_error_or_harmless(saved):
    before, content, generator = snapshot(), saved.read_bytes(), random.Random(1)
    errors = 0
    for position in generator.sample(range(len(content)), 150):
        spoilt = bytearray(content)
        spoilt[position] ^= generator.randrange(1, 256)
        saved.write_bytes(spoilt)
        try:
            cmds.file(saved, open=True)
        except DgsimError:
            errors += 1
        else:
            assert snapshot() == before
    assert errors > 75


def test_an_added_attribute_neither_saves_nor_takes_a_setter():
    described = describe(Float("am", name="amount"))
    assert "setter" not in described
    with pytest.raises(DgsimError, match="has no setter"):
        declare(described | {"setter": "print"}, "node")
