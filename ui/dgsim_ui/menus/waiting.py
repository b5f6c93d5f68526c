"""Showing that the editor is at work."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressBar, QProgressDialog

from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.messages import plain_label
from dgsim_ui.session import Session
from dgsim_ui.window import Editor

_QUIET_MS = 150  # a wait that ends sooner shows nothing


@contextlib.contextmanager
def busy(editor: Editor, text: str = "", *, done: str = "") -> Iterator[None]:
    """For work that holds the interface thread. `done` is told after it, unless it would hide a warning."""
    session, levels = editor.session, set[str]()
    listening = session.told.connect(lambda message: levels.add(message.level))
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        if text:
            session.tell(f"{text}…")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        yield
    finally:
        QApplication.restoreOverrideCursor()
        QObject.disconnect(listening)
    if done and levels <= {"note"}:
        session.tell(done)


def after_simulating(editor: Editor, title: str, frame: float, then: Callable[[], object]) -> None:
    """Call `then` once the true states up to `frame` are known, unless that fails or is cancelled."""
    editor.player.stop()
    if any(isinstance(node, Nucleus) for node in editor.session.graph.nodes):
        editor.player.simulate_to(frame, SimulationProgress(editor, title, frame, then).finish)
    else:
        then()


def when_known(editor: Editor, title: str, plugs: Iterable[Plug], then: Callable[[], object]) -> None:
    """For an edit that keeps the present values of these plugs, which may have yet to be simulated."""
    session = editor.session
    if needs_simulating(session, [plug for plug in plugs if plug.attribute.storable]):
        after_simulating(editor, title, session.graph.time, then)
    else:
        then()


def delete_when_known(editor: Editor, nodes: list[Node]) -> None:
    when_known(editor, "Delete", driven_by(nodes), lambda: editor.session.attempt("delete", nodes))


def driven_by(nodes: Iterable[Node]) -> list[Plug]:
    """The plugs that keep their values when these nodes are deleted."""
    doomed = {below for node in nodes for below in node.walk()}
    ends = (end for node in doomed for _, end in node.outgoing())
    return [end for end in ends if end.node not in doomed and end.attribute.storable]


def needs_simulating(session: Session, plugs: Iterable[Plug]) -> bool:
    return any(reading.is_pending for reading in map(session.read, plugs))


class SimulationProgress(QProgressDialog):
    def __init__(self, editor: Editor, title: str, frame: float, then: Callable[[], object]) -> None:
        super().__init__(editor)
        self._editor, self._frame, self._then = editor, frame, then
        self._graph, self._is_over = editor.session.graph, False
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setLabel(plain_label())
        self.setAutoReset(False)
        self.setAutoClose(False)
        self.setMinimumWidth(360)
        self.canceled.connect(self._give_up)
        editor.player.reached.connect(self._refresh)
        editor.player.activity_changed.connect(self._refresh)
        QTimer.singleShot(_QUIET_MS, self, self._appear)

    def _appear(self) -> None:
        if not self._is_over:
            self.show()
            self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        player = self._editor.player
        self.setLabelText(f"{player.activity or 'Simulating'} (up to frame {self._frame:g})")
        kept = player.coverage().kept
        first, last = (kept[0][0], kept[-1][1]) if kept else (self._frame, self._frame)
        # A modal progress dialog's own setValue runs the event loop, from inside the player's signal.
        bar = self.findChild(QProgressBar)
        assert bar
        bar.setRange(0, max(math.ceil(self._frame - first), 0))
        bar.setValue(min(int(last - first), bar.maximum()))

    def _give_up(self) -> None:
        if not self._is_over:
            self.finish(False)
            self._editor.player.cancel()

    def finish(self, is_reached: bool) -> None:
        if self._is_over:
            return
        self._is_over, session = True, self._editor.session
        self.hide()
        self.deleteLater()
        if is_reached and session.graph is self._graph:
            with session.telling_errors():
                self._then()
        else:
            stopped = f"the simulation did not reach frame {self._frame:g}"
            session.tell(f"{self.windowTitle()} was not done: {stopped}.", "warning")
