"""The tutorial's shot, done with the mouse and the keys. The tutorial's pictures are taken along the way."""

import time

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QToolBar
from ui.menu_driving import CTRL, LEFT, confirm, drop, name_file, pick, shown
from ui.row_driving import click, drag

from dgsim.cli.demo import write_inputs
from dgsim_ui import viewport

_PATIENCE = 600  # s, since the first frame may have to compile


def wait(milliseconds):
    """`QTest.qWait` keeps Python's lock, which the thread that talks to the solver needs."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(is_done):
    end = time.monotonic() + _PATIENCE
    while not is_done():
        assert time.monotonic() < end
        wait(5)
    wait(1)


def type_in(field, text):
    QTest.mouseClick(field, LEFT)
    field.selectAll()
    QTest.keyClicks(field, f"{text}\r")
    QApplication.processEvents()


class Shot:
    """`picture` is called with a name, and a widget if that is not the whole window."""

    def __init__(self, editor, folder, frames, picture=lambda *_: None):
        self.editor, self.folder, self.frames, self.picture = editor, folder, frames, picture
        self.view, self.bar = viewport.of(editor), editor.findChild(QToolBar, "Timeline")
        self.outliner = editor.panel("Outliner")

    def do(self):
        for step in (
            self.bring_in,
            self.make_cloth,
            self.paint,
            self.attach,
            self.play,
            self.tune,
            self.export,
        ):
            step()

    def bring_in(self):
        dress, body, motion = (self.folder / name for name in ("sundress.obj", "mannequin.obj", "dance.pc2"))
        write_inputs(dress, body, motion)
        for files in ((body, motion), (dress,)):
            drop(self.editor, *files)
            dialog = shown(self.editor)
            wait_until(dialog.ok_button.isEnabled)
            if motion in files:
                self.picture("import", dialog)
            confirm(dialog)
            self.settle()

    def make_cloth(self):
        click(self.outliner, "mannequin")
        pick(self.editor, "nCloth/Make Collider")
        click(self.outliner, "sundress")
        confirm(pick(self.editor, "nCloth/Make Cloth"))
        self.settle()
        self.picture("cloth")

    def paint(self):
        QTest.mouseClick(self.editor.show_panel("Attribute Editor").row("bendMap").paint, LEFT)
        self.settle()
        type_in(self.editor.panel("Tool Settings").findChild(QDoubleSpinBox, "value"), 20)
        hem = [self.on_dress(across, 0.1) for across in (0.2, 0.35, 0.5, 0.65, 0.8)]
        QTest.mousePress(self.view.canvas, LEFT, pos=hem[0])
        for place in hem[1:]:
            QTest.mouseMove(self.view.canvas, place)
        QTest.mouseRelease(self.view.canvas, LEFT, pos=hem[-1])
        self.settle()
        self.picture("paint")

    def attach(self):
        self.key(Qt.Key_Q)
        self.key(Qt.Key_F9)
        drag(self.view.canvas, self.on_dress(-0.1, 1.05), self.on_dress(1.1, 0.96))
        click(self.outliner, "mannequin", modifier=CTRL)
        pick(self.editor, "Constraints/Attach")
        self.key(Qt.Key_F8)
        self.editor.show_panel("Attribute Editor")
        self.picture("attach")

    def play(self):
        type_in(self.bar.range_fields["maxTime"], self.frames)
        QTest.mouseClick(self.bar.buttons["Loop"], LEFT)
        self.key(Qt.Key_V, Qt.AltModifier)
        wait_until(lambda: not self.editor.player.is_playing)

    def tune(self):
        click(self.outliner, "sundress")
        self.settle()
        type_in(self.editor.show_panel("Attribute Editor").row("friction").field, 0.7)
        self.key(Qt.Key_V, Qt.AltModifier | Qt.ShiftModifier)
        self.key(Qt.Key_V, Qt.AltModifier)
        wait_until(lambda: not self.editor.player.is_playing)
        self.picture("play")

    def export(self):
        self.key(Qt.Key_S, CTRL)
        name_file(self.editor, self.folder / "shot.dgs")
        self.settle()
        confirm(pick(self.editor, "File/Export"), path=self.folder / "shot.pc2")
        wait_until((self.folder / "shot.pc2").exists)

    def settle(self):
        self.editor.activateWindow()
        wait_until(self.editor.isActiveWindow)

    def key(self, key, modifiers=Qt.NoModifier):
        self.view.canvas.setFocus()
        QTest.keyClick(self.view.canvas, key, modifiers)
        self.settle()

    def on_dress(self, across, up):
        """A place on the screen, as shares of the dress's width and height there."""
        (dress,) = (drawn for drawn in self.view.drawn if drawn.shape.parent.name == "sundress")
        pixels = self.view.camera.project(dress.mesh.points)[:, :2]
        (left, top), (right, bottom) = pixels.min(0), pixels.max(0)
        return QPoint(round(left + across * (right - left)), round(bottom + up * (top - bottom)))
