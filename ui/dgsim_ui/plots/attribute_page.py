"""Attributes over time: those that were asked for, and the selection's keyed ones."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QHideEvent, QIcon, QKeyEvent, QPixmap, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSplitter, QVBoxLayout, QWidget

from dgsim import DgsimError
from dgsim.cmds.keys import numbers_in
from dgsim.cmds.resolve import find_plug
from dgsim.graph import Plug
from dgsim_ui import theme
from dgsim_ui.messages import plain_label, tooltip
from dgsim_ui.player import Player
from dgsim_ui.plots.chooser import Chooser
from dgsim_ui.plots.key_bar import KeyBar
from dgsim_ui.plots.key_chart import KeyChart
from dgsim_ui.plots.trace import Sampler, Trace
from dgsim_ui.session import Changes, Session
from dgsim_ui.timeline.keys import selected_curves

_AXIS_COLOURS = {"X": "#f0655d", "Y": "#7fd06b", "Z": "#5f9df7"}  # as in Maya
_COLOURS = ("#56c8d8", "#c792ea", "#d8d27a", "#f29fc5", "#8fe0b8", "#c9ced6")
_HINT = "Select a keyed object, or type an attribute's name above."


class AttributePage(QSplitter):
    """As in Maya's Graph Editor, highlighting rows of the list shows only those."""

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session = session
        self._pinned: dict[Plug, None] = {}
        self._revision = -1
        self._refusal = ""  # of what was last typed
        self.traces: dict[Plug, Trace] = {}
        self.chooser, self.list, self.note = Chooser(session), QListWidget(), plain_label()
        self.chart, self.sampler = KeyChart(session, player), Sampler(session, player, self)
        self.key_bar = KeyBar(self.chart)
        self._arrange()
        self.remove_action = QAction("Remove from Plot", self.list)
        self.remove_action.triggered.connect(self._unpin)
        self.list.addAction(self.remove_action)
        self.list.itemSelectionChanged.connect(self._show_chosen)
        self.chooser.returnPressed.connect(self._pin_typed)
        # The completer writes its choice into the field after it has told of it.
        self.chooser.suggestions.activated.connect(lambda: QTimer.singleShot(0, self, self._pin_typed))
        self.sampler.advanced.connect(self._draw)
        for widget in (self.chart, self.list):
            widget.installEventFilter(self)
        session.changed.connect(self._follow)
        player.reached.connect(self.sampler.catch_up)
        player.simulating_changed.connect(self._refresh)

    def _arrange(self) -> None:
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setIconSize(QSize(10, 10))
        self.list.setMinimumHeight(30)
        self.note.setWordWrap(True)
        self.note.setMargin(3)
        self.note.setMinimumWidth(60)
        self.note.setMaximumHeight(80)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        side = QWidget()
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 2, 0, 0)
        column.setSpacing(2)
        for widget in (self.chooser, self.note, self.list):
            column.addWidget(widget)
        self.addWidget(side)
        self.addWidget(self.chart)
        self.setHandleWidth(2)
        self.setCollapsible(1, False)
        self.setStretchFactor(1, 1)
        self.setSizes([220, 600])

    def pin(self, plug: Plug) -> None:
        """Plot it whatever is selected. A vector gives a curve for each of its numbers."""
        self._session.announce()  # news of a new scene would unpin it
        plugs = numbers_in(plug.single)
        if not plugs:
            raise DgsimError(f"{plug} holds no number, so it cannot be plotted.")
        self._pinned |= dict.fromkeys(plugs)
        self._refusal = ""
        self.list.clearSelection()
        self._refresh()

    def _pin_typed(self) -> None:
        if name := self.chooser.text().strip():
            try:
                self.pin(find_plug(name))
                self.chooser.clear()
            except DgsimError as error:
                self._refusal = str(error)
        else:
            self._refusal = ""
        self._show_note()

    def _unpin(self) -> None:
        for trace in self._highlighted():
            self._pinned.pop(trace.plug, None)
        self._refresh()

    def _highlighted(self) -> list[Trace]:
        return [trace for row, trace in enumerate(self.traces.values()) if self.list.item(row).isSelected()]

    def _follow(self, changes: Changes) -> None:
        if changes.is_new_scene:
            self._pinned, self._refusal = {}, ""
        if changes.any_of("selection") or self._session.graph.revision != self._revision:
            self._refresh()
        elif self.isVisible():
            self.chart.show_time()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.sampler.pause()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        graph, highlighted = self._session.graph, self._highlighted()
        self._revision = graph.revision
        outputs = [curve["output"] for curve in selected_curves(graph)]
        keyed = [plug for output in outputs for plug in output.destinations or [output]]
        old, self.traces = self.traces, {}
        plugs = [plug for plug in dict.fromkeys([*self._pinned, *keyed]) if _exists(plug)]
        used = [old[plug].colour for plug in plugs if plug in old]
        for plug in plugs:
            if plug not in old:
                used.append(_colour(plug, used))
            self.traces[plug] = old.get(plug) or Trace(plug, used[-1])
        self.list.blockSignals(True)
        if list(old) != plugs:
            self.list.clear()
            for trace in self.traces.values():
                item = QListWidgetItem(_swatch(trace.colour), "", self.list)
                item.setSelected(trace in highlighted)
        self.list.blockSignals(False)
        self._show_chosen()
        self.chart.show_time()

    def _show_chosen(self) -> None:
        highlighted = self._highlighted()
        self.remove_action.setEnabled(any(trace.plug in self._pinned for trace in highlighted))
        traces = highlighted or list(self.traces.values())
        self.sampler.sample(traces)
        self.chart.show_traces(traces)
        self._show_note()

    def _draw(self, traces: list[Trace]) -> None:
        self.chart.draw(traces)
        self._show_note()

    def _show_note(self) -> None:
        errors = [self._refusal] if self._refusal else []
        for row, trace in enumerate(self.traces.values()):
            item, unit = self.list.item(row), trace.plug.attribute.unit
            item.setText(str(trace.plug))
            title = f"{item.text()} ({unit})" if unit else item.text()
            item.setToolTip(tooltip(f"{title}\n{trace.error or trace.plug.attribute.doc}"))
            item.setForeground(QColor(theme.LEVELS["error"] if trace.error else theme.TEXT))
            errors += [trace.error] if trace.error else []
        text = errors[0] if errors else "" if self.traces else _HINT
        if text != self.note.text():
            self.note.setText(text)
            self.note.setToolTip(tooltip(text))
            self.note.setStyleSheet(
                f"QLabel {{ color: {theme.LEVELS['error'] if errors else theme.DIM_TEXT} }}"
            )
        self.note.setVisible(bool(text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """These keys are the window's shortcuts elsewhere: Delete must not reach the selected object."""
        if not isinstance(event, QKeyEvent) or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        remove = self._unpin if watched is self.list else self.key_bar.delete_keys
        acts: dict[int, Callable[[], None]] = {Qt.Key.Key_Delete: remove, Qt.Key.Key_Backspace: remove}
        acts |= {Qt.Key.Key_A: self.chart.frame_all, Qt.Key.Key_F: self.chart.frame_picked}
        if self.chart.is_dragging:
            acts = {event.key(): self.chart.cancel_drag if event.key() == Qt.Key.Key_Escape else lambda: None}
        if event.key() not in acts:
            return False
        if event.type() == QEvent.Type.KeyPress:
            acts[event.key()]()
        event.accept()
        return True


def _exists(plug: Plug) -> bool:
    with contextlib.suppress(DgsimError):
        plug.check_alive()
        return True
    return False


def _colour(plug: Plug, used: list[str]) -> str:
    by_axis = _AXIS_COLOURS.get(plug.name[-1]) if plug.parent else None
    return by_axis or min(_COLOURS, key=used.count)


def _swatch(colour: str) -> QIcon:
    pixmap = QPixmap(20, 20)
    pixmap.fill(QColor(colour))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
