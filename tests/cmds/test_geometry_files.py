"""The `file` command on geometry files, as Maya's scripts call it."""

from pathlib import Path

import numpy as np
import pytest

from dgsim import DgsimError, cmds
from dgsim.cmds import mel

OPTIONS = "groups=1;ptgroups=1;materials=0;smoothing=1;normals=1"
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 5 0 0\nv 6 0 0\nv 5 1 0\n"


@pytest.fixture(autouse=True)
def props(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cmds.file(new=True, force=True)
    cmds.polyCube(name="box")
    cmds.polyPlane(name="mat", sx=2, sy=2)
    cmds.polySphere(name="ball", sx=6, sy=4)
    cmds.setKeyframe("mat.translateY", time=1, value=0)
    cmds.setKeyframe("mat.translateY", time=5, value=3)
    cmds.group("box", "mat", name="props")


def meshes():
    return sorted(cmds.listRelatives(cmds.ls(type="mesh"), parent=True))


@pytest.mark.parametrize(
    ("kind", "extension"), [("OBJexport", "obj"), ("USD Export", "usd"), ("Alembic", "abc")]
)
def test_a_selected_group_is_exported_as_it_is_now_and_opens_again(kind, extension):
    cmds.currentTime(5)
    shapes = {name: (cmds.points(name), cmds.faces(name)) for name in ("box", "mat")}
    written = cmds.file("out", force=True, options=OPTIONS, typ=kind, pr=True, es=True)
    assert Path(written) == Path(f"out.{extension}").absolute()
    cmds.file(written, o=True, f=True)
    assert meshes() == ["box", "mat"] and cmds.file(q=True, sn=True) == ""
    for name, (points, faces) in shapes.items():
        assert np.allclose(cmds.points(name), points) and cmds.faces(name) == faces


def test_export_all_writes_cloth_once_and_without_its_input():
    cmds.nCloth("mat")
    cmds.file("all.obj", ea=True)
    lines = Path("all.obj").read_text().splitlines()
    assert sum(line.startswith("v ") for line in lines) == 8 + 9 + 20


def test_export_all_copies_the_scene_and_keeps_its_name():
    cmds.file(rename="shot.dgs")
    cmds.file("copy.dgs", ea=True)
    assert cmds.file(q=True, sn=True, shn=True) == "shot.dgs" and cmds.file(q=True, mf=True)
    cmds.file("copy.dgs", i=True, ra=True, rpr="old")
    assert cmds.getAttr("old_mat.translateY", time=5) == 3


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ({}, ["box1", "mat1"]),
        ({"ns": "a"}, ["a:box", "a:mat"]),
        ({"ns": ":", "ra": True}, ["box1", "mat1"]),
        ({"rpr": "a", "ra": True}, ["a_box", "a_mat"]),
        ({"options": "mo=0"}, ["two"]),
    ],
)
def test_an_import_is_named_as_asked_and_is_one_undo_step(flags, names):
    cmds.file("two.obj", es=True)
    before = cmds.ls()
    new = cmds.file("two.obj", i=True, type="OBJ", rnn=True, **flags)
    assert cmds.ls(new, type="transform") == names and cmds.ls(sl=True) == ["props"]
    assert all(shape.startswith(name.rstrip("1")) for name in names for shape in cmds.listRelatives(name))
    cmds.undo()
    assert cmds.ls() == before


@pytest.mark.parametrize(
    ("faces", "counts"),
    [
        ("f 1 2 3\nf 2 4 3\nf 5 6 7", {"Mesh": 7}),
        ("g top a\nf 1 2 3\nf 2 4 3\ng top b\nf 5 6 7", {"a": 4, "b": 3}),
        ("g arm\nf 1 2 3\ng hand\nf 2 4 3\ng hat\nf 5 6 7", {"Mesh": 4, "hat": 3}),
    ],
)
def test_only_groups_that_are_apart_become_objects(faces, counts):
    Path("some.obj").write_text(f"{CORNERS}{faces}\n")
    cmds.file("some.obj", open=True, force=True)
    assert {name: len(cmds.points(name)) for name in meshes()} == counts


def test_the_lines_that_mayas_menus_echo():
    mel.eval(f'file -force -options "{OPTIONS}" -typ "OBJexport" -pr -es "two.obj";')
    mel.eval(
        'file -import -type "OBJ" -ignoreVersion -ra true -mergeNamespacesOnClash false -rpr "two" '
        '-options "mo=1" -pr -gr -gn "holder" -importTimeRange "combine" "two.obj";'
    )
    assert cmds.listRelatives("holder") == ["two_box", "two_mat"]


@pytest.mark.parametrize(
    ("path", "flags", "message"),
    [
        ("kept.obj", {"es": True}, "exists; give force"),
        ("kept.obj", {"save": True, "type": "OBJexport"}, "use exportAll"),
        ("kept.obj", {"open": True, "force": True}, "kept.obj"),
        ("kept.obj", {"i": True, "type": "IGES"}, "the extension decides"),
        ("out.ma", {"es": True}, "only as geometry"),
        ("out", {"es": True, "type": "FBX export"}, "cannot write a '.fbx' file"),
    ],
)
def test_a_refusal_leaves_the_scene_and_the_files(path, flags, message):
    Path("kept.obj").write_text("f 1 2 3\n")
    with pytest.raises(DgsimError, match=message):
        cmds.file(path, **flags)
    assert meshes() == ["ball", "box", "mat"]
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"kept.obj": "f 1 2 3\n"}


def test_an_empty_selection_is_refused():
    cmds.select(clear=True)
    with pytest.raises(DgsimError, match="none is selected"):
        cmds.file("out.obj", es=True)
