"""Working the editor's menus and dialogs with the mouse and the keys."""

import warnings

from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

LEFT, CTRL, SHIFT = Qt.LeftButton, Qt.ControlModifier, Qt.ShiftModifier


def pick(editor, path, *, options=False):
    """Click a menu item, or its option box."""
    menu = editor.menu(path.rpartition("/")[0])
    menu.popup(editor.mapToGlobal(QPoint(300, 20)))
    if options:
        QTest.mouseClick(menu.findChild(QAbstractButton, f"{path}/options"), LEFT)
    else:
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(editor.action(path)).center())
    return shown(editor)


def shown(editor, kind=QDialog):
    return next((dialog for dialog in reversed(editor.findChildren(kind)) if dialog.isVisible()), None)


def fill(dialog, **texts):
    for name, text in texts.items():
        widget = dialog.fields[name].input
        if isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, str(text))
        else:
            QTest.keyClick(widget, Qt.Key_Home)
            for _ in range(widget.findText(text, Qt.MatchStartsWith)):
                QTest.keyClick(widget, Qt.Key_Down)
            assert widget.currentText().startswith(text)


def confirm(dialog, **texts):
    fill(dialog, **texts)
    QTest.mouseClick(dialog.ok_button, LEFT)


def answer(editor, label):
    QTest.mouseClick(shown(editor).findChild(QAbstractButton, label), LEFT)


def name_file(editor, path):
    line = shown(editor, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    line.setText(str(path))
    QTest.keyClick(line, Qt.Key_Return)


def drop(editor, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # older releases of Qt take no other point
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(editor, kind(QPoint(600, 300), Qt.CopyAction, data, LEFT, Qt.NoModifier))
    QApplication.processEvents()


def replay(editor):
    """Make the scene again from the echoed script."""
    from dgsim import cmds

    script = "\n".join(editor.session.script)
    cmds.file(new=True, force=True)
    exec(script, {})
