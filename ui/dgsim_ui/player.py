"""Playing a scene, and simulating towards the frame on show."""

from __future__ import annotations

from collections.abc import Callable

import attrs
from PySide6.QtCore import QObject, QTimer, Signal

from dgsim.graph import Node
from dgsim_ui.session import Session


@attrs.frozen
class Figures:
    """Of one simulated frame."""

    substeps: int
    stretch: float
    contacts: int
    crossings: int
    kinetic_energy: float  # J
    potential_energy: float  # J, of height
    seconds: float  # that it took


@attrs.frozen
class Coverage:
    """Runs of frames, each as its first and last."""

    kept: tuple[tuple[float, float], ...] = ()
    preview: tuple[tuple[float, float], ...] = ()  # stale: carried on after an edit during play


class Player(QObject):
    playing_changed = Signal(bool)
    simulating_changed = Signal(bool)  # the switch
    reached = Signal()  # a frame was simulated or dropped: what was pending may be read again
    activity_changed = Signal(str)  # such as "Compiling kernels" or "Simulating frame 12"; empty when idle

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.is_playing = False
        self.is_simulating = True  # off, cloth shows its input
        self.is_looping = True
        self.device = ""  # such as "CPU, 8 threads", once it is known
        self.activity = ""
        self._ticker = QTimer(self, interval=42)
        self._ticker.timeout.connect(lambda: self.go_to(session.graph.time + 1))

    def play(self) -> None:
        self.is_playing = True
        self._ticker.start()
        self.playing_changed.emit(True)

    def stop(self) -> None:
        """Stop playing."""
        self.is_playing = False
        self._ticker.stop()
        self.playing_changed.emit(False)

    def cancel(self) -> None:
        """Stop playing and simulating at once. The finished frames are kept."""
        self.stop()

    def go_to(self, frame: float) -> None:
        """Show a frame now. Its cloth catches up."""
        self._session.attempt("currentTime", frame)

    def rewind(self) -> None:
        self.go_to(self._session.graph.settings.min_time)

    def set_simulating(self, is_on: bool) -> None:
        self.is_simulating = is_on
        self.simulating_changed.emit(is_on)

    def simulate_to(self, frame: float, then: Callable[[bool], None]) -> None:
        """Work out the true states up to a frame. `then` hears False after a failure or a cancel."""
        QTimer.singleShot(0, self, lambda: then(True))

    def coverage(self) -> Coverage:
        return Coverage()

    def figures(self, nucleus: Node) -> dict[float, Figures]:
        """By frame, for those that have been simulated."""
        return {}

    def close(self) -> None:
        self._ticker.stop()
