"""Making and breaking connections from the Node Editor, and saying at the port why one is refused."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QPoint, Signal

from dgsim import DgsimError
from dgsim.graph import Plug
from dgsim_ui import theme
from dgsim_ui.menus.waiting import when_known
from dgsim_ui.messages import plain_label
from dgsim_ui.node_graph.canvas import Canvas
from dgsim_ui.node_graph.items import Port
from dgsim_ui.node_graph.picker import Choice, Picker, move_within
from dgsim_ui.node_graph.plugs import offered_plugs
from dgsim_ui.window import Editor


class Wiring(QObject):
    revealed = Signal()

    def __init__(self, editor: Editor, canvas: Canvas, picker: Picker) -> None:
        super().__init__(canvas)
        self._editor, self._session, self._canvas, self._picker = editor, editor.session, canvas, picker
        self.refusal = plain_label(parent=canvas)
        self.refusal.setWordWrap(True)
        self.refusal.setFixedWidth(320)
        red = theme.LEVELS["error"]
        self.refusal.setStyleSheet(
            f"color: {red}; background: {theme.WINDOW}; border: 1px solid {red}; padding: 4px;"
        )
        self.refusal.hide()
        canvas.touched.connect(self.refusal.hide)
        canvas.port_clicked.connect(self.reveal)
        canvas.wire_dropped.connect(self._drop)

    def reveal(self, port: Port) -> None:
        def show(plug: Plug) -> None:
            self._canvas.board.revealed[plug, port.is_output] = None
            self.revealed.emit()

        if port.plug is None:
            self._with_plug(port, None, show)

    def cut(self, destinations: list[Plug]) -> None:
        def disconnect() -> None:
            with self._editing(Port(destinations[0].node, destinations[0], False)):
                for plug in destinations:
                    self._disconnect(plug)

        when_known(self._editor, "Disconnect", destinations, disconnect)

    def _disconnect(self, destination: Plug) -> None:
        """Both ends stay on show, to be wired again."""
        if source := destination.source:
            self._session.run("disconnectAttr", source, destination)
            self._canvas.board.revealed |= {(source, True): None, (destination, False): None}

    def _drop(self, start: Port, target: Port | None, pulled: Plug | None) -> None:
        if target is None:
            if pulled:
                self.cut([pulled])
            return

        def finish(first: Plug, second: Plug) -> None:
            source, end = (first, second) if start.is_output else (second, first)
            if end.source is not source:
                when_known(self._editor, "Connect", [pulled] if pulled else [], lambda: connect(source, end))

        def connect(source: Plug, end: Plug) -> None:
            with self._editing(target):
                if pulled:
                    self._disconnect(pulled)
                self._session.run("connectAttr", source, end, **({"force": True} if end.source else {}))

        self._with_plug(
            start,
            target.plug,
            lambda first: self._with_plug(target, first, lambda second: finish(first, second)),
        )

    def _with_plug(self, port: Port, other_end: Plug | None, then: Callable[[Plug], None]) -> None:
        """The port's plug, or for a heading's port the one that the artist picks."""
        if port.plug:
            then(port.plug)
            return
        if port.node not in self._canvas.board.boxes:
            return
        side = "output" if port.is_output else "input"
        plugs = offered_plugs(port.node, outputs=port.is_output, other_end=other_end)
        if not plugs:
            partner = f" that goes with {other_end} ({other_end.attribute.type})" if other_end else ""
            self._refuse(port, f"{port.node} has no {side}{partner}.")
            return
        choices = [Choice(it.name, it, it.attribute.doc, alias=it.attribute.short) for it in plugs]
        self._picker.ask(f"An {side} of {port.node}", choices, self._canvas.point_of(port), then)

    @contextlib.contextmanager
    def _editing(self, port: Port) -> Iterator[None]:
        self._canvas.board.is_automatic = False
        try:
            with self._session.step():
                yield
        except DgsimError as error:
            self._refuse(port, str(error))

    def _refuse(self, port: Port, text: str) -> None:
        self._session.tell(text, "error")
        if port.node in self._canvas.board.boxes:
            self.refusal.setText(text)
            self.refusal.setFixedHeight(self.refusal.heightForWidth(self.refusal.width()))
            move_within(self.refusal, self._canvas.point_of(port) + QPoint(0, 8))
            self.refusal.show()
