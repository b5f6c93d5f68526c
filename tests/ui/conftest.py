import os
import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def qapp_args():
    """Before Qt starts, a virtual screen of the tests' own, so that no window takes a person's focus."""
    if sys.platform == "linux":
        if not shutil.which("Xvfb"):
            pytest.skip("the editor's tests need Xvfb; .ci/run lists the packages")
        # Qt aborts if its screen goes first, so the server is told to end when its last client does.
        command = [
            "Xvfb",
            "-displayfd",
            "1",
            "-terminate",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            "2800x1800x24",
        ]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
    return ["dgsim"]


@pytest.fixture(scope="session")
def themed(qapp):
    from dgsim_ui import theme

    theme.apply(qapp)


@pytest.fixture
def settings(tmp_path):
    from PySide6.QtCore import QSettings

    return QSettings(str(tmp_path / "settings" / "editor.ini"), QSettings.Format.IniFormat)


@pytest.fixture
def editor_with(themed, qtbot, scene, settings):
    """Opens a window with only the given parts, or with none given the whole editor."""
    from dgsim_ui.viewport import Viewport
    from dgsim_ui.window import Editor

    opened = []

    def open_editor(*parts):
        if parts:
            editor = Editor(settings)
            for part in parts:
                part.install(editor)
            editor.restore_layout()
        else:
            from dgsim_ui.app import build_editor

            editor = build_editor(settings)
        opened.append(editor)
        editor.messages = []
        editor.session.told.connect(editor.messages.append)
        with qtbot.waitExposed(editor):
            editor.show()
        if isinstance(editor.centralWidget(), Viewport):
            editor.centralWidget().open_canvas()
            qtbot.wait(1)
        editor.activateWindow()
        qtbot.waitUntil(editor.isActiveWindow)
        return editor

    yield open_editor
    for editor in opened:
        editor.close_guards.clear()
        editor.close()
        editor.deleteLater()
    qtbot.wait(1)


@pytest.fixture
def artist(editor_with, monkeypatch):
    """Its scene is solved in this process, and only when a test goes to a frame."""
    from ui.view_driving import Artist

    from dgsim.nodes.nucleus.waiting import patience
    from dgsim_ui import menus, tools, viewport
    from dgsim_ui.player import Player

    monkeypatch.setattr(Player, "_advance", lambda self: None)
    editor = editor_with(viewport, tools, menus)
    patience.worker = None
    return Artist(editor)
