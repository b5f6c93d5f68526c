"""The panel: which node is on show, its tabs, and the bar above its attributes."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from dgsim import DgsimError
from dgsim.graph import Node
from dgsim_ui import theme
from dgsim_ui.attributes.controls import TextField
from dgsim_ui.attributes.options import OptionsMenu
from dgsim_ui.attributes.page import Page
from dgsim_ui.attributes.presets import PresetMenu
from dgsim_ui.attributes.related import is_object, main_node, related, with_peers
from dgsim_ui.attributes.row import Row, note_label, small_button
from dgsim_ui.attributes.subject import Subject
from dgsim_ui.messages import menu_text, plain_label, tooltip
from dgsim_ui.session import Changes
from dgsim_ui.window import Editor

_MOST_PAGES = 16
_QUIET = 200  # ms without a change, after which the node's outputs are tried


class AttributeEditor(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._session, self._settings = editor.session, editor.settings
        self.page: Page | None = None
        self.node: Node | None = None
        self._pages: dict[object, Page] = {}  # the latest last
        self._selected: list[Node] = []
        self._root: Node | None = None  # whose relations the tabs are
        self._tabbed: list[Node] = []
        self._favourite_type = ""  # of the tab last clicked
        self._refusal = ""
        self._is_behind = False  # the scene changed while the panel was out of sight
        self._checker = QTimer(self, singleShot=True, interval=_QUIET)
        self._checker.timeout.connect(self._check_outputs)
        self._make_widgets()
        self._lay_out()
        self._session.changed.connect(self._hear)
        editor.player.reached.connect(self._follow_time)

    def _make_widgets(self) -> None:
        self.tabs = QTabBar(expanding=False, drawBase=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.tabs.currentChanged.connect(self._choose_tab)
        self.type_label = plain_label()
        self.type_label.setStyleSheet(f"QLabel {{ color: {theme.DIM_TEXT}; }}")
        self.name = QLineEdit(focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.name.editingFinished.connect(self._rename)
        self.select = small_button("Select", "select", self._select, "Select this node.")
        self.hold = small_button("Hold", "hold", self._catch_up, "Stay on this node, whatever is selected.")
        self.hold.setCheckable(True)
        self.search = QLineEdit(placeholderText="Search attributes", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.search.textChanged.connect(self._refresh)
        self.presets = PresetMenu(self._session, lambda: self.nodes, self._attempt)
        self.presets.setParent(self, self.presets.windowFlags())
        self.options = OptionsMenu(self._settings, self)
        self.options.changed.connect(self._refresh)
        self.options.all_opened.connect(self.set_all_open)
        self.together = note_label(theme.CHANGED)
        self.problem = note_label(theme.LEVELS["error"])
        self._stack = QStackedWidget()
        self._hint = plain_label("Select something to edit its attributes.")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setEnabled(False)
        self._stack.addWidget(self._hint)

    def _lay_out(self) -> None:
        self._bar = QWidget()
        bar = QVBoxLayout(self._bar)
        bar.setContentsMargins(0, 0, 0, 4)
        bar.setSpacing(4)
        bar.addWidget(self.tabs)
        menus = _menu_button("Presets", self.presets), _menu_button("Show", self.options)
        for widgets in ((self.type_label, self.name, self.select, self.hold), (self.search, *menus)):
            line = QHBoxLayout()
            line.setContentsMargins(6, 0, 6, 0)
            bar.addLayout(line)
            for widget in widgets:
                widget.setFixedHeight(22)
                line.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self._bar, self.together, self.problem):
            column.addWidget(part)
            part.hide()
        column.addWidget(self._stack, 1)
        self.setMinimumWidth(330)

    @property
    def nodes(self) -> list[Node]:
        """All that an edit goes to."""
        return self.page.subject.nodes if self.page else []

    def inspect(self, node: Node) -> None:
        """Show this very node, until the selection changes."""
        self._selected = self._selection()
        if not (self._root and self._root.exists and node in self._tabbed):
            self._root = node
        self._show(node)

    def row(self, name: str) -> Row:
        """An attribute's row, brought into view."""
        self._session.announce()
        if not self.page:
            raise DgsimError("The attribute editor shows no node; select one.")
        return self.page.reveal(name)

    def set_all_open(self, is_open: bool) -> None:
        if self.page:
            self.page.set_open(list(self.page.sections), is_open)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _is_seen(self) -> bool:
        # A dock behind another's tab counts as visible, but lies outside the window.
        return self.isVisible() and not self.visibleRegion().isEmpty()

    def _selection(self) -> list[Node]:
        return list(dict.fromkeys(item.node for item in self._session.graph.selection))

    def _hear(self, changes: Changes) -> None:
        if not self._is_seen():
            self._is_behind = True
            if not all(node.exists for node in self.nodes):
                self._show(None)
        elif changes.any_of("selection", "node", "connection", "attributes"):
            self._catch_up()
        elif changes.any_of("set", "flags", "settings"):
            self._refusal = ""
            self._refresh()
        else:
            self._follow_time()

    def _catch_up(self) -> None:
        self._is_behind = False
        selected, node = self._selection(), self.node if self.node and self.node.exists else None
        is_held = self.hold.isChecked() and node
        if not is_held and (selected != self._selected or not node):
            self._selected = selected
            self._root = selected[-1] if selected else None
            node = self._root and self._first_tab(self._root)
        elif not (self._root and self._root.exists):
            self._root = node
        self._show(node)

    def _first_tab(self, root: Node) -> Node:
        """As in Maya, a kind of tab stays in front from one object to the next."""
        alike = (it for it in related(root) if it.type_name == self._favourite_type)
        return next(alike, main_node(root)) if is_object(root) else root

    def _choose_tab(self, index: int) -> None:
        self._favourite_type = self._tabbed[index].type_name
        self._show(self._tabbed[index])

    def _show(self, node: Node | None) -> None:
        nodes = with_peers(node, self._root, self._selected) if node else []
        key = node and (type(node), tuple(node.dynamic_attributes))
        if nodes != self.nodes or self._pages.get(key) is not self.page:
            self._leave_page()
            self.page = self._page_for(key, nodes) if node else None
            self._stack.setCurrentWidget(self.page or self._hint)
        self.node = node
        self._show_tabs()
        self._bar.setVisible(node is not None)
        others = ", ".join(it.name for it in nodes[1:5]) + ", …" * (len(nodes) > 5)
        self.together.setText(f"Editing {len(nodes)} nodes: also {others}")
        self.together.setVisible(len(nodes) > 1)
        if node:
            self.type_label.setText(node.type_name)
            self.type_label.setToolTip(tooltip(" ".join((type(node).__doc__ or "").split())))
            if not self.name.isModified():
                self.name.setText(node.name)
        self._refresh()

    def _leave_page(self) -> None:
        typing = QApplication.focusWidget()
        if typing is self.name or (isinstance(typing, TextField) and self.isAncestorOf(typing)):
            typing.clearFocus()  # what was typed goes to the node for which it was meant
        self._refusal = ""
        self._tell("")
        self.name.setModified(False)
        if self.page:
            self.page.leave()

    def _page_for(self, key: object, nodes: list[Node]) -> Page:
        page = self._pages.pop(key, None)
        if page is None:
            page = Page(Subject(self._session, self._show, nodes), self._settings)
            self._stack.addWidget(page)
        page.subject.nodes = nodes
        self._pages[key] = page
        if len(self._pages) > _MOST_PAGES:
            self._pages.pop(next(iter(self._pages))).deleteLater()
        return page

    def _show_tabs(self) -> None:
        """A node that was reached by a connection gets a last tab, so that the way back stays."""
        tabbed = list(dict.fromkeys([*related(self._root), self.node])) if self._root and self.node else []
        titles = [menu_text(node.name) for node in tabbed]
        self.tabs.blockSignals(True)
        if titles != [self.tabs.tabText(index) for index in range(self.tabs.count())]:
            while self.tabs.count():
                self.tabs.removeTab(0)
            for title in titles:
                self.tabs.addTab(title)
        self._tabbed = tabbed
        if self.node:
            self.tabs.setCurrentIndex(tabbed.index(self.node))
        self.tabs.blockSignals(False)

    def _refresh(self) -> None:
        if self.page and all(node.exists for node in self.nodes):
            self.page.subject.naming = self.options.naming
            self.page.set_filter(self.options.filter(self.search.text()))
            self.page.refresh()
            self._checker.start()

    def _follow_time(self) -> None:
        if not self._is_seen():
            self._is_behind = True
        elif self.page:
            self.page.follow_time()
            self._checker.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_behind:
            QTimer.singleShot(0, self, self._catch_up)

    def _check_outputs(self) -> None:
        """A failed compute is shown at its node."""
        if self.page and self.page.subject.node.exists and self._is_seen():
            self._tell(self._refusal or self.page.subject.failure())

    def _tell(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _attempt(self, edit: Callable[[], object]) -> None:
        try:
            edit()
            self._refusal = ""
        except DgsimError as error:
            self._refusal = str(error)
        self._tell(self._refusal)

    def _rename(self) -> None:
        if (node := self.node) and self.name.isModified():
            self._attempt(lambda: self._session.run("rename", node, self.name.text()))
            self.name.setText(node.name)
        self.name.clearFocus()

    def _select(self) -> None:
        self._attempt(lambda: self._session.run("select", self.nodes[::-1]))


def _menu_button(text: str, menu: QMenu) -> QToolButton:
    button = QToolButton(text=text, objectName=text, focusPolicy=Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))
    return button
