"""What the Outliner and the Lists share: a tree that selects and renames, and a message under it."""

from __future__ import annotations

from collections.abc import Hashable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from dgsim import DgsimError
from dgsim.graph import Node
from dgsim_ui import theme
from dgsim_ui.messages import Message, plain_label, tooltip
from dgsim_ui.outliner.following import FollowingPanel
from dgsim_ui.outliner.row_input import InputTree
from dgsim_ui.outliner.rows import Row
from dgsim_ui.window import Editor

_LONGEST_NOTE = 260


class RowPanel(FollowingPanel):
    def __init__(self, editor: Editor, title: str, *, drops_between: bool) -> None:
        super().__init__(editor, title)
        self.tree = InputTree(self.can_drop, drops_between=drops_between)
        self.tree.setObjectName(f"{title} tree")
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.note = plain_label()
        self.note.setWordWrap(True)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.note.hide()
        self.column.addWidget(self.tree, 1)
        self.column.addWidget(self.note)
        self._marks: dict[Hashable, Message] = {}
        self._refusal: Message | None = None
        self.tree.picked.connect(self._pick)
        self.tree.renamed.connect(self._rename)
        self.tree.itemExpanded.connect(self.settle_soon)
        self.tree.itemCollapsed.connect(self.settle_soon)

    def can_drop(self, rows: list[Row], target: Row | None) -> bool:
        raise NotImplementedError

    def hint(self) -> str:
        """What the note says when nothing is wrong."""
        return ""

    def inspect(self) -> None:
        if (row := self.tree.current_row()) and row.node:
            self.session.inspect_requested.emit(row.node)

    def show_marks(self, marks: dict[Hashable, Message]) -> None:
        self._marks = marks
        self.tree.show_marks(marks)
        self.show_note()

    def show_note(self) -> None:
        """Why an edit was refused, or else the mark of a selected row, or else the first."""
        keys = [row.key for row in self.tree.selected_rows()]
        marks = (self._marks[key] for key in (*keys, *self._marks) if key in self._marks)
        message = self._refusal or next(marks, None) or Message("note", self.hint())
        colour = theme.DIM_TEXT if message.level == "note" else theme.LEVELS[message.level]
        text = message.text
        if self.note.toolTip() != tooltip(text):
            self.note.setStyleSheet(
                f"QLabel {{ color: {colour}; background: {theme.WINDOW}; padding: 5px; }}"
            )
            self.note.setText(text if len(text) <= _LONGEST_NOTE else f"{text[:_LONGEST_NOTE]}…")
            self.note.setToolTip(tooltip(text))
            self.note.setVisible(bool(text))

    def refresh(self) -> None:
        self._refusal = None
        super().refresh()

    def _pick(self, is_adding: bool) -> None:
        """Adding leaves the order of the selection, and any selected vertices, as they are."""
        self._refusal = None
        wanted = list(dict.fromkeys(row.node for row in self.tree.selected_rows() if row.node))
        before = {node: self.stands_for(node) for node in self.selected_nodes()}
        with self.session.telling_errors(), self.session.step():
            if is_adding:
                if dropped := [node for node, shown in before.items() if shown and shown not in wanted]:
                    self.session.run("select", dropped, deselect=True)
                if added := [node for node in wanted if node not in before.values()]:
                    self.session.run("select", added, add=True)
            else:
                self.select(wanted)
        self.show_note()

    def stands_for(self, node: Node) -> Node | None:
        """The node of the row that is highlighted when this one is selected."""
        raise NotImplementedError

    def _rename(self, row: Row, name: str) -> None:
        try:
            self.session.run("rename", row.node, name)
        except DgsimError as error:
            self._refusal = Message("error", str(error))
            self.session.tell(str(error), "error")
            self.show_note()
