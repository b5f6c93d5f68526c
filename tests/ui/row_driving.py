"""Clicking and dragging the rows of the Outliner and the Lists."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

LEFT, PLAIN, CTRL = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ControlModifier,
)


def items(panel, text):
    panel.settle()
    return [item for item in panel.tree.by_key.values() if item.text(0) == text]


def item(panel, text, nth=0):
    return items(panel, text)[nth]


def point_of(panel, text, column=0, nth=0):
    return panel.tree.visualRect(panel.tree.indexFromItem(item(panel, text, nth), column)).center()


def click(panel, text, column=0, modifier=PLAIN, nth=0):
    QTest.mouseClick(panel.tree.viewport(), LEFT, modifier, point_of(panel, text, column, nth))
    panel.settle()


def drag(widget, start, end, button=LEFT):
    QTest.mousePress(widget, button, PLAIN, start)
    QTest.mouseMove(widget, (start + end) / 2 + QPoint(12, 0))
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, button, PLAIN, end)


def children(panel, text, nth=0):
    above = item(panel, text, nth)
    return [above.child(row).text(0) for row in range(above.childCount())]
