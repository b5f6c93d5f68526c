from ui.menu_driving import confirm, pick

from dgsim import cmds
from dgsim_ui import menus


def test_a_cache_is_made_deleted_and_attached(editor_with, qtbot, tmp_path):
    editor, path = editor_with(menus), str(tmp_path / "sheet.xml")
    editor.session.run("nCloth", editor.session.run("polyPlane", name="sheet", sx=2, sy=2)[0])
    confirm(pick(editor, "nCloth/nCache/Create"), path=path, end=1)
    qtbot.waitUntil(lambda: bool(cmds.ls(type="cacheFile")), timeout=60_000)
    pick(editor, "nCloth/nCache/Delete")
    assert not cmds.getAttr("nClothShape1.playFromCache")
    confirm(pick(editor, "nCloth/nCache/Attach"), path=path)
    assert cmds.getAttr("nClothShape1.playFromCache")
