import av
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from dgsim import cmds
from dgsim_ui import playblast, viewport

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def editor(editor_with):
    """With a box that moves to the right over frames 1 to 3."""
    box = cmds.polyCube()[0]
    cmds.setKeyframe(box, attribute="tx", time=1, value=-1)
    cmds.setKeyframe(box, attribute="tx", time=3, value=1)
    cmds.playbackOptions(max=3)
    cmds.currentTime(2)
    editor = editor_with(viewport, playblast)
    viewport.of(editor).frame()
    return editor


def ask(editor, qtbot, path):
    editor.action("File/Playblast").trigger()
    dialog = next(it for it in editor.findChildren(QDialog, "playblast") if it.isVisible())
    dialog.path.selectAll()
    qtbot.keyClicks(dialog.path, str(path))
    dialog.picture_width.setValue(64)
    dialog.picture_height.setValue(48)
    return dialog


def test_the_pictures_are_the_viewports_and_the_time_is_put_back(editor, qtbot, tmp_path):
    dialog = ask(editor, qtbot, tmp_path / "frames" / "shot.png")
    dialog.numbered.setChecked(False)
    with qtbot.waitSignal(dialog.accepted, timeout=30000):
        qtbot.mouseClick(dialog.start_button, LEFT)
    assert cmds.currentTime(query=True) == 2
    pictures = [np.array(Image.open(tmp_path / "frames" / f"shot.000{frame}.png")) for frame in (1, 2, 3)]
    assert (pictures[0] != pictures[2]).any()
    for frame, picture in enumerate(pictures, 1):
        editor.player.go_to(frame)
        assert (picture == viewport.of(editor).grab_frame(64, 48)[..., :3]).all()


def test_cancelling_keeps_the_finished_frames(editor, qtbot, tmp_path):
    dialog = ask(editor, qtbot, tmp_path / "shot.mp4")
    dialog.last.setValue(50)
    dialog.progress.valueChanged.connect(
        lambda done: done == 52 and qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    )
    with qtbot.waitSignal(dialog.rejected, timeout=30000):
        qtbot.mouseClick(dialog.start_button, LEFT)
    with av.open(tmp_path / "shot.mp4") as movie:
        assert len(list(movie.decode(video=0))) == 2
    assert editor.messages[-1].text.endswith("keeps frames 1 to 2.")


def test_a_bad_path_is_told_in_the_dialog_and_a_file_is_replaced_only_on_request(editor, qtbot, tmp_path):
    dialog = ask(editor, qtbot, tmp_path / "<b>.gif")
    qtbot.mouseClick(dialog.start_button, LEFT)
    assert "<b>.gif: cannot write" in dialog.message.text()
    assert dialog.message.textFormat() == Qt.TextFormat.PlainText
    path = tmp_path / "shot.mp4"
    path.write_bytes(b"earlier")
    dialog.path.setText(str(path))
    qtbot.mouseClick(dialog.start_button, LEFT)
    assert dialog.start_button.text() == "Replace" and path.read_bytes() == b"earlier"
    with qtbot.waitSignal(dialog.accepted, timeout=30000):
        qtbot.mouseClick(dialog.start_button, LEFT)
    assert path.read_bytes() != b"earlier"


def test_without_opengl_another_process_renders_it(editor, qtbot, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(viewport.of(editor), "canvas", None)
        dialog = ask(editor, qtbot, tmp_path / "shot.mp4")
    with qtbot.waitSignal(dialog.accepted, timeout=120000):
        qtbot.mouseClick(dialog.start_button, LEFT)
    with av.open(tmp_path / "shot.mp4") as movie:
        assert [frame.width for frame in movie.decode(video=0)] == [64] * 3
