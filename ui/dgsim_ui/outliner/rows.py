"""A tree of rows, each with an icon, a name, a detail, a mark and a switch."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable

import attrs
from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from dgsim.graph import Node
from dgsim_ui import theme
from dgsim_ui.messages import Message, tooltip
from dgsim_ui.outliner.following import ANYTHING
from dgsim_ui.outliner.kinds import icon

NAME, MARK, SWITCH = range(3)
_HEIGHT = 20
Index = QModelIndex | QPersistentModelIndex


@attrs.frozen(kw_only=True)
class Row:
    key: Hashable
    above: Hashable = None  # the key of an earlier row
    node: Node | None = None  # what a click selects
    text: str
    icon: str = ""
    tip: str = ""
    switch: str = ""  # an icon
    is_dim: bool = False
    can_rename: bool = False
    starts_open: bool = True


class Item(QTreeWidgetItem):
    row: Row
    mark: Message | None = None
    detail = ""  # drawn at the right of the name

    def show(self, row: Row) -> None:
        self.row = row
        self.setText(NAME, row.text)
        self.setToolTip(NAME, tooltip(row.tip))
        self.setForeground(NAME, QColor(theme.DIM_TEXT if row.is_dim else theme.TEXT))
        self.setIcon(NAME, icon(row.icon) if row.icon else QIcon())
        self.setIcon(SWITCH, icon(row.switch) if row.switch else QIcon())
        editable = Qt.ItemFlag.ItemIsEditable
        self.setFlags(self.flags() | editable if row.can_rename else self.flags() & ~editable)

    def show_detail(self, text: str, tip: str = "") -> None:
        self.setToolTip(NAME, tooltip(f"{self.row.tip}\n{tip}".strip()))
        if text != self.detail:
            self.detail = text
            self.emitDataChanged()

    def show_mark(self, mark: Message | None) -> None:
        if mark != self.mark:
            self.mark = mark
            self.setIcon(MARK, icon(mark.level) if mark else QIcon())
            self.setToolTip(MARK, tooltip(mark.text if mark else ""))


class RowTree(QTreeWidget):
    renamed = Signal(ANYTHING, str)  # a row, and the name that was typed

    def __init__(self) -> None:
        super().__init__()
        self.by_key: dict[Hashable, Item] = {}
        self._outline: list[tuple[Hashable, Hashable]] = []
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setIndentation(13)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setAllColumnsShowFocus(True)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setItemDelegate(_Delegate(self))
        header = self.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(0)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(MARK, 0)
        header.resizeSection(SWITCH, 22)

    def show_rows(self, rows: list[Row]) -> None:
        """Items last for as long as the outline does, and so does whatever is being done to them."""
        outline = [(row.key, row.above) for row in rows]
        if outline != self._outline:
            self._outline = outline
            self._rebuild(rows)
        for row in rows:
            if (item := self.by_key[row.key]).row != row:
                item.show(row)

    def _rebuild(self, rows: list[Row]) -> None:
        was_open = {key: item.isExpanded() for key, item in self.by_key.items() if item.childCount()}
        current, scrolled = self.current_row(), self.verticalScrollBar().value()
        self.by_key, tops = {}, list[QTreeWidgetItem]()
        self.clear()
        for row in rows:
            item = self.by_key[row.key] = Item()
            item.show(row)
            if row.above is None:
                tops.append(item)
            else:
                self.by_key[row.above].addChild(item)
        self.addTopLevelItems(tops)
        for key, item in self.by_key.items():
            if item.childCount():
                item.setExpanded(was_open.get(key, item.row.starts_open))
        if current and current.key in self.by_key:
            self.make_current(self.by_key[current.key])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def make_current(self, item: Item) -> None:
        self.setCurrentItem(item, NAME, self.selectionModel().SelectionFlag.NoUpdate)

    def current_row(self) -> Row | None:
        item = self.currentItem()
        return item.row if isinstance(item, Item) else None

    def selected_rows(self) -> list[Row]:
        return [item.row for item in self.selectedItems() if isinstance(item, Item)]

    def highlight(self, keys: Iterable[Hashable]) -> None:
        wanted = [self.by_key[key] for key in dict.fromkeys(keys) if key in self.by_key]
        if {item.row.key for item in wanted} == {row.key for row in self.selected_rows()}:
            return
        self.clearSelection()
        for item in wanted:
            item.setSelected(True)
        if wanted:
            self.make_current(wanted[-1])
            self.scrollToItem(wanted[-1])  # which also opens the rows above it

    def show_marks(self, marks: dict[Hashable, Message]) -> None:
        """A closed row bears the marks of those inside it."""
        shown = dict(marks)
        for key, mark in marks.items():
            while (key := self.by_key[key].row.above) is not None:
                if not self.by_key[key].isExpanded():
                    shown.setdefault(key, mark)
        for key, item in self.by_key.items():
            item.show_mark(shown.get(key))
        self.header().resizeSection(MARK, 20 if marks else 0)

    def show_only(self, keys: Collection[Hashable] | None) -> None:
        """These rows and those above them, or with None all."""
        kept = set[Hashable]()
        for key in keys or ():
            kept.add(key)
            while (key := self.by_key[key].row.above) is not None:
                kept.add(key)
                self.by_key[key].setExpanded(True)
        for key, item in self.by_key.items():
            if item.isHidden() != (is_hidden := keys is not None and key not in kept):
                item.setHidden(is_hidden)

    def items_in_sight(self) -> list[Item]:
        found, item = [], self.itemAt(1, 1)
        while isinstance(item, Item) and self.visualItemRect(item).top() < self.viewport().height():
            found.append(item)
            item = self.itemBelow(item)
        return found

    def start_renaming(self) -> None:
        item = self.currentItem()
        if isinstance(item, Item) and item.row.can_rename:
            self.editItem(item, NAME)


class _Delegate(QStyledItemDelegate):
    """A typed name goes to the scene, from which the row then takes it."""

    def __init__(self, tree: RowTree) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(super().sizeHint(option, index).width(), _HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """The name has whatever room its own row's detail leaves."""
        item = self._tree.itemFromIndex(index)
        if not (index.column() == NAME and isinstance(item, Item) and item.detail):
            super().paint(painter, option, index)
            return
        box, rest = QRect(option.rect), QStyleOptionViewItem(option)
        box.setLeft(
            box.right() - min(option.fontMetrics.horizontalAdvance(item.detail) + 6, box.width() * 2 // 3)
        )
        rest.rect = option.rect.adjusted(0, 0, -box.width(), 0)
        super().paint(painter, rest, index)
        rest.rect = box
        self._tree.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, rest, painter, self._tree
        )
        painter.setPen(QColor(theme.TEXT if item.isSelected() else theme.DIM_TEXT))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(box.adjusted(0, 0, -2, 0), right, item.detail)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        item = self._tree.itemFromIndex(index)
        if isinstance(item, Item) and isinstance(editor, QLineEdit) and editor.text() != item.row.text:
            self._tree.renamed.emit(item.row, editor.text())
