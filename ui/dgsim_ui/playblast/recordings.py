"""The two ways to make a playblast: from the viewport, and with the ray caster in another process."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import attrs
from PySide6.QtCore import QObject, QTimer, Signal

from dgsim import DgsimError
from dgsim.cmds.playblast import View
from dgsim_ui import viewport
from dgsim_ui.child_command import ChildCommand
from dgsim_ui.messages import Message
from dgsim_ui.window import Editor

SIMULATING, DRAWING = "Simulating", "Drawing"
_TURN_MS = 5


@attrs.frozen
class Order:
    path: Path
    frames: range
    view: View  # of which the viewport takes only the size
    numbered: bool


class Recording(QObject):
    advanced = Signal(str, int)  # a stage, and the frame that it has finished
    ended = Signal(bool, str)  # whether all was written, and if not what to say

    def cancel(self) -> None:
        """Keep the finished frames. `ended` follows."""
        raise NotImplementedError

    def abandon(self) -> None:
        """The same at once, as the window closes."""
        raise NotImplementedError


class ViewportRecording(Recording):
    """One frame in a turn of the event loop. A thread encodes each while the interface goes on."""

    def __init__(self, parent: QObject, editor: Editor, order: Order) -> None:
        from dgsim.formats.footage import Footage

        super().__init__(parent)
        self._session, self._player, self._viewport = editor.session, editor.player, viewport.of(editor)
        self._order, self._left = order, list(order.frames)
        graph = self._session.graph
        self._footage = Footage(order.path, graph.settings.frame_rate, numbered=order.numbered)
        self._time_before = graph.time
        self._encoder = ThreadPoolExecutor(1)
        self._encoding: Future[None] | None = None
        self._stop_reason: str | None = None  # empty once all frames are drawn
        self._is_waiting = False  # for the player
        self._last_error = ""
        self._turns = QTimer(self, interval=_TURN_MS)
        self._turns.timeout.connect(self._turn)
        self._turns.start()
        self._player.reached.connect(self._tell_simulated)
        self._session.told.connect(self._note_error)
        if self._player.is_simulating:
            self._simulate_to(order.frames[-1], is_needed=False)  # the frames before a failure are drawn

    def cancel(self) -> None:
        self._stop("Cancelled.")
        self._player.cancel()

    def abandon(self) -> None:
        self._turns.stop()
        self._encoder.submit(self._footage.close)
        self._encoder.shutdown()

    def _simulate_to(self, frame: int, *, is_needed: bool = True) -> None:
        def resume(is_reached: bool) -> None:
            self._is_waiting = False
            if is_needed and not is_reached:
                self._stop(self._last_error or f"The simulation did not reach frame {frame}.")

        self._is_waiting = True
        self._player.simulate_to(frame, resume)

    def _note_error(self, message: Message) -> None:
        if message.level == "error":
            self._last_error = message.text

    def _tell_simulated(self) -> None:
        if self._is_waiting and not self._footage.frames and (kept := self._player.coverage().kept):
            self.advanced.emit(SIMULATING, int(max(last for _, last in kept)))

    def _turn(self) -> None:
        if self._encoding:
            if not self._encoding.done():
                return
            encoded, self._encoding = self._encoding, None
            if error := encoded.exception():
                self._stop_reason = str(error)
        if self._stop_reason is None:
            if not self._is_waiting:
                self._draw_next()
        elif self._left:
            self._left = []
            self._encode(self._footage.close)
        else:
            self._end()

    def _draw_next(self) -> None:
        from dgsim.formats.legend import with_legends

        frame = self._left[0]
        if self._session.graph.time != frame:
            self._player.go_to(frame)
        readings = [self._session.read(drawn.shape["worldMesh"][0]) for drawn in self._viewport.drawn]
        if any(reading.is_pending or reading.is_preview for reading in readings):
            self._simulate_to(frame)  # it was thinned out of memory, or is not the true one
            return
        try:
            if failed := next((reading for reading in readings if reading.error), None):
                raise DgsimError(failed.error)
            pixels = self._viewport.grab_frame(*self._order.view.size)[..., :3]
        except DgsimError as error:
            self._stop(str(error))
            return
        if scales := self._viewport.display.picture(self._viewport.shows_vertices).heat_scales:
            pixels = with_legends(pixels, scales.values())
        self._encode(self._footage.write, frame, pixels)
        self.advanced.emit(DRAWING, frame)
        if len(self._left) > 1:
            del self._left[0]
        else:
            self._stop("")

    def _encode(self, work: Callable[..., None], *arguments: Any) -> None:
        self._encoding = self._encoder.submit(work, *arguments)

    def _stop(self, reason: str) -> None:
        if self._stop_reason is None:
            self._stop_reason = reason

    def _end(self) -> None:
        self._turns.stop()
        self._encoder.shutdown()
        self._player.reached.disconnect(self._tell_simulated)
        self._session.told.disconnect(self._note_error)
        if self._session.graph.time != self._time_before:
            self._player.go_to(self._time_before)
        self.ended.emit(not self._stop_reason, f"{self._stop_reason} {self._footage.outcome}")


class RenderedRecording(Recording):
    """`dgsim playblast`, which simulates the shot for itself."""

    def __init__(self, parent: QObject, editor: Editor, order: Order) -> None:
        super().__init__(parent)
        view, frames = order.view, order.frames
        options = [
            f"--output={order.path}",
            f"--frames={frames[0]}:{frames[-1]}",
            f"--size={view.size[0]}x{view.size[1]}",
            f"--azimuth={view.azimuth}",
            f"--elevation={view.elevation}",
            "--number" if order.numbered else "--no-number",
            "--log-frames",
        ]
        self._is_cancelled = False
        self._child = ChildCommand(self, editor.session.graph, "playblast", options)
        self._child.said.connect(self._hear)
        self._child.ended.connect(self._end)

    def cancel(self) -> None:
        self._is_cancelled = True
        self._child.stop()

    def abandon(self) -> None:
        self._child.abandon(grace_ms=3000)

    def _hear(self, line: str) -> None:
        verb, _, frame = line.partition(" ")
        if verb in ("simulated", "drew") and frame.removeprefix("-").isdecimal():
            self.advanced.emit(DRAWING if verb == "drew" else SIMULATING, int(frame))

    def _end(self) -> None:
        words = self._child.last_words
        if self._is_cancelled:
            words = (
                words.replace("Stopped.", "Cancelled.", 1) if words.startswith("Stopped.") else "Cancelled."
            )
        self.ended.emit(self._child.status == 0, words)
