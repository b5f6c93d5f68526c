"""Using the viewport and its tools as an artist would, and reading what it draws."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDoubleSpinBox, QPushButton
from ui.menu_driving import replay

import dgsim
from dgsim_ui import tools, viewport


class Artist:
    """Points at places in the world."""

    def __init__(self, editor):
        self.editor, self.session, self.toolbox = editor, editor.session, tools.of(editor)
        self.view = viewport.of(editor)
        self.view.camera.look("Front")
        self.view.camera.centre, self.view.camera.distance = (0.0, 0.0, 0.0), 5.0

    def pixel(self, place):
        return QPoint(*self.view.camera.project([*place, 0][:3])[0, :2].round().astype(int).tolist())

    def drag(self, *places, keys=Qt.NoModifier, release=True):
        pixels = [place if isinstance(place, QPoint) else self.pixel(place) for place in places]
        QTest.mousePress(self.view.canvas, Qt.LeftButton, keys, pixels[0])
        for pixel in pixels[1:]:
            QTest.mouseMove(self.view.canvas, pixel)
        if release:
            QTest.mouseRelease(self.view.canvas, Qt.LeftButton, keys, pixels[-1])
        self.session.announce()

    def key(self, key, keys=Qt.NoModifier):
        QTest.keyClick(self.view.canvas, key, keys)
        self.session.announce()

    def menu(self, path, item):
        menu = self.editor.menu(path)
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == item).trigger()
        self.session.announce()

    def click(self, name):
        QTest.mouseClick(self.editor.panel("Tool Settings").findChild(QPushButton, name), Qt.LeftButton)
        self.session.announce()

    def type(self, name, value):
        field = self.editor.panel("Tool Settings").findChild(QDoubleSpinBox, name)
        field.selectAll()
        QTest.keyClicks(field, f"{value}\r")

    def replay(self):
        replay(self.editor)


def chosen(count=121):
    return np.isin(np.arange(count), [it for item in dgsim.current_scene().selection for it in item.vertices])


def marks(view, kind, colour=None):
    """Those that a playblast would draw."""
    found = [mark for mark in view.display.exported_marks(view.camera) if type(mark) is kind]
    return [mark for mark in found if colour is None or np.array_equal(mark.colour, colour)]


def frame_of(view):
    return view.grab_frame(view.camera.width, view.camera.height) / 255


def colour_at(view, point):
    x, y, _ = view.camera.project(point)[0]
    return frame_of(view)[int(y), int(x)]
