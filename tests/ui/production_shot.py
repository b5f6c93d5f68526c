"""The job of examples/production_shot, done with the mouse and the keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDoubleSpinBox
from ui.first_shot import Shot, type_in, wait_until
from ui.menu_driving import CTRL, LEFT, confirm, drop, pick, shown
from ui.row_driving import click

LAYERS = ("skirt", "tunic")


class ProductionShot(Shot):
    def __init__(self, editor, character, picture=lambda *_: None):
        super().__init__(editor, character.parent, 100, picture)
        self.character = character
        self.takes = [self.folder / f"editor_{character.suffix[1:]}_take{n}.abc" for n in (1, 2)]

    def do(self):
        self.bring_in()
        self.make_cloth()
        self.pre_roll()
        self.write(self.takes[0])
        self.fix()
        self.write(self.takes[1])

    def bring_in(self):
        self.menu("Edit/Scene Units", linear="cm")
        for path in (self.character, *(self.folder / f"{name}.obj" for name in LAYERS)):
            drop(self.editor, path)
            dialog = shown(self.editor)
            wait_until(dialog.ok_button.isEnabled)
            self.picture(f"import_{path.stem}", dialog)
            confirm(dialog)
            self.settle()

    def make_cloth(self):
        self.select("body")
        self.menu("nCloth/Make Collider")
        for layer, name in enumerate(LAYERS):
            self.select(name)
            self.menu("nCloth/Make Cloth")
            self.set(f"nClothShape{layer + 1}", collisionLayer=0.5 * layer, inputMeshAttract=1)
            self.paint_top(name)

    def paint_top(self, name):
        self.key(Qt.Key_F)
        QTest.mouseClick(self.editor.show_panel("Attribute Editor").row("inputAttractMap").paint, LEFT)
        self.settle()
        settings = self.editor.panel("Tool Settings")
        type_in(settings.findChild(QDoubleSpinBox, "value"), 0)
        self.menu("Maps/Flood")
        type_in(settings.findChild(QDoubleSpinBox, "value"), 1)
        type_in(settings.findChild(QDoubleSpinBox, "radius"), 8)
        if not (through := settings.findChild(QAbstractButton, "paints_through")).isChecked():
            QTest.keyClick(through, Qt.Key_Space)
        (garment,) = (drawn for drawn in self.view.drawn if drawn.shape.parent.name == name)
        for _ in "front", "back":
            ring = self.view.camera.project(garment.mesh.points[-64:-32])[:, :2]
            places = [QPoint(round(x), round(y)) for x, y in ring]
            QTest.mousePress(self.view.canvas, LEFT, pos=places[0])
            for place in places[1:]:
                QTest.mouseMove(self.view.canvas, place)
            QTest.mouseRelease(self.view.canvas, LEFT, pos=places[-1])
            self.view.camera.yaw += 180
            self.settle()
        self.picture(f"paint_{name}")
        self.key(Qt.Key_Q)

    def pre_roll(self):
        self.select("body")
        rest = {"restBody": self.folder / "rest.obj"} if self.character.suffix == ".abc" else {}
        self.menu("nCloth/Pre-roll", **rest)
        self.select(*LAYERS, "body")
        self.menu("Create/Wrap")
        self.key(Qt.Key_F)  # the garments have gone to the shot's place

    def fix(self):
        self.select(*LAYERS)
        self.menu("Fixes/New Take From Cache", path=self.takes[0], frame=1059)
        self.select("nucleus1")
        self.set("nucleus1", windSpeed=1)

    def write(self, path):
        self.menu("File/Export", path=path)
        wait_until(path.exists)
        self.settle()
        self.picture(path.stem)

    def select(self, first, *others):
        click(self.outliner, first)
        for name in others:
            click(self.outliner, name, modifier=CTRL)
        self.settle()

    def menu(self, item, **texts):
        if dialog := pick(self.editor, item):
            confirm(dialog, **texts)
            assert not dialog.error.text()
        if item != "File/Export":  # whose progress is on show
            self.settle()

    def set(self, node, **values):
        panel = self.editor.show_panel("Attribute Editor")
        wait_until(lambda: panel.node.name == node)
        for name, value in values.items():
            type_in(panel.row(name).field, value)
