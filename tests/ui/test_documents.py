import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("PySide6")
from ui.menu_driving import CTRL, LEFT, answer, drop, name_file, pick, replay, shown

from dgsim import cmds, current_scene
from dgsim.cmds import examples
from dgsim_ui import documents


@pytest.fixture
def editor(editor_with):
    return editor_with(documents)


def test_saving_opening_and_the_recent_list(editor, qtbot, tmp_path):
    editor.session.run("polyCube")
    assert editor.windowTitle().startswith("untitled*")
    qtbot.keyClick(editor, "s", CTRL)
    name_file(editor, tmp_path / "a&b")
    assert (tmp_path / "a&b.dgs").is_file() and editor.windowTitle().startswith("a&b.dgs –")
    pick(editor, "File/New")
    assert not cmds.objExists("pCube1")
    (menu := editor.menu("File/Open Recent")).aboutToShow.emit()
    assert menu.actions()[0].text().endswith("a&&b.dgs")
    menu.actions()[0].trigger()
    assert cmds.objExists("pCube1")

    (bad := tmp_path / "bad.dgs").write_text("not a scene")
    editor.session.run("polySphere")
    drop(editor, bad)
    answer(editor, "Don't Save")
    assert "damaged" in editor.messages[-1].text and cmds.objExists("pSphere1")
    drop(editor, tmp_path / "a&b.dgs")
    answer(editor, "Don't Save")
    assert cmds.objExists("pCube1") and not cmds.objExists("pSphere1")


def test_closing_asks_about_unsaved_work(editor, qtbot, tmp_path):
    editor.session.run("polyCube")
    editor.close()
    answer(editor, "Cancel")
    editor.close()
    answer(editor, "Save")
    shown(editor).reject()
    qtbot.wait(1)
    assert editor.isVisible()
    editor.close()
    answer(editor, "Save")
    name_file(editor, tmp_path / "shot.dgs")
    qtbot.waitUntil(lambda: not editor.isVisible())
    cmds.file(tmp_path / "shot.dgs", open=True)
    assert cmds.objExists("pCube1")


def test_autosave_leaves_the_scene_alone_and_is_only_kept_while_needed(editor, editor_with, tmp_path):
    autosave = documents.autosave_of(editor)
    autosave.timer.timeout.emit()
    assert not autosave.finish()
    editor.session.run("file", tmp_path / "shot.dgs", save=True)
    editor.session.run("polyCube")
    autosave.timer.timeout.emit()
    assert autosave.finish()
    assert cmds.file(query=True, modified=True) and cmds.file(query=True, sceneName=True).endswith("shot.dgs")
    second = editor_with(documents)
    assert not list(documents.autosave_of(second).orphans()), "its editor is alive"
    second.close_guards.clear()
    second.close()
    assert autosave.finish()
    editor.action("File/Save").trigger()
    assert not autosave.finish()


def test_a_failed_autosave_is_told(editor, qtbot):
    autosave = documents.autosave_of(editor)
    autosave.folder.parent.mkdir(exist_ok=True)
    autosave.folder.write_text("a file is in the way")
    editor.session.run("polyCube")
    autosave.save()
    qtbot.waitUntil(lambda: any("Autosave failed" in told.text for told in editor.messages))


def test_an_autosave_on_a_full_disk_keeps_the_earlier_copy(editor, qtbot, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    autosave = documents.autosave_of(editor)
    editor.session.run("polyCube")
    autosave.save()
    assert autosave.finish()
    earlier = autosave.path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    editor.session.run("polySphere")
    autosave.save()
    qtbot.waitUntil(lambda: any("No space left" in told.text for told in editor.messages))
    assert autosave.path.read_bytes() == earlier and not list(autosave.folder.glob(".*"))


_CRASH = """import os, sys
from PySide6.QtCore import QLockFile
lock = QLockFile(sys.argv[1])
os._exit(not lock.tryLock(0))"""


@pytest.mark.parametrize("name", ["", "shot.dgs"])
def test_work_is_recovered_after_a_crash(editor, name, tmp_path):
    autosave = documents.autosave_of(editor)
    if name:
        cmds.file(tmp_path / name, save=True)
    cmds.polyCube()
    autosave.save(), autosave.finish()
    for suffix in (".dgs", ".json"):
        autosave.path.with_suffix(suffix).rename(autosave.folder / f"dead{suffix}")
    subprocess.run([sys.executable, "-c", _CRASH, autosave.folder / "dead.lock"], check=True)
    editor.session.run("file", new=True, force=True)

    documents.welcome(editor, None)
    answer(editor, "Later")
    pick(editor, "File/Recover")
    answer(editor, "Recover")
    assert cmds.objExists("pCube1") and editor.windowTitle().startswith(f"{name or 'untitled'}*")
    assert autosave.finish() and not list(autosave.orphans())
    replay(editor)
    assert cmds.objExists("pCube1")


def test_a_version_1_autosave_is_recovered(editor):
    """Add samples; never save one again."""
    (folder := documents.autosave_of(editor).folder).mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "samples/autosave_v1.json", folder / "dead.json")
    shutil.copy(Path(__file__).parents[1] / "scene/samples/cloth_v1.dgs", folder / "dead.dgs")
    pick(editor, "File/Recover")
    answer(editor, "Recover")
    assert cmds.objExists("fabric1") and editor.windowTitle().startswith("cape.dgs*")


def test_what_a_kill_during_the_first_autosave_leaves_is_removed(editor):
    (folder := (autosave := documents.autosave_of(editor)).folder).mkdir(parents=True)
    subprocess.run([sys.executable, "-c", _CRASH, folder / "dead.lock"], check=True)
    for name in ("dead.json", ".dead.0123abcd.part.dgs"):
        (folder / name).write_text("{")
    assert not list(autosave.orphans()) and not list(folder.iterdir())


def test_the_gallery_shows_on_the_first_start_and_opens_an_unsimulated_scene(editor, qtbot):
    documents.welcome(editor, None)
    gallery = shown(editor)
    assert [name for name, card in gallery.cards.items() if not card.picture.isNull()] == [*examples.EXAMPLES]
    qtbot.mouseClick(gallery.cards["flag"], LEFT)
    assert editor.windowTitle().startswith("untitled –") and not editor.player.coverage().kept
    documents.welcome(editor, None)
    assert not shown(editor)
    editor.session.run("setAttr", "flag.ty", 2)
    points = cmds.getAttr("flagShape.worldMesh").points
    replay(editor)
    assert np.array_equal(cmds.getAttr("flagShape.worldMesh").points, points)


def test_the_dress_is_an_example(scene):
    examples.load("dress")
    assert len(cmds.ls(type=("nCloth", "nRigid", "fabric"))) == 3
    assert current_scene().settings.max_time == cmds.getAttr("pointAnimation1.lastFrame")
