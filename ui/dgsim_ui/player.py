"""Playing a scene, and simulating towards the frame on show."""

from __future__ import annotations

import time
from collections.abc import Callable

import attrs
import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from dgsim import DgsimError
from dgsim.graph import Node
from dgsim.nodes.nucleus.node import Nucleus
from dgsim.nodes.nucleus.waiting import Pending, patience
from dgsim.solver.tasks import Figures
from dgsim_ui.driver import Driver, shared_worker
from dgsim_ui.reading import nuclei
from dgsim_ui.session import Changes, Session

__all__ = ["Coverage", "Figures", "Player"]

_EDITS = ("set", "connection", "node", "attributes", "settings")
_SETTLING_MS = 400  # after an edit, since the next often follows and would waste the work
# After a slow frame the drawing has the cores to itself, which hardly delays the next.
_SLOW_FRAME, _DRAWING_MS = 0.25, 40
_GRACE_MS = 1500  # that a cancelled frame is given to finish, since a new child takes longer to start


@attrs.frozen
class Coverage:
    """Runs of frames, each as its first and last."""

    kept: tuple[tuple[float, float], ...] = ()
    preview: tuple[tuple[float, float], ...] = ()  # stale: carried on after an edit during play


class Player(QObject):
    """Plays every frame, and no faster than the scene's rate."""

    playing_changed = Signal(bool)
    simulating_changed = Signal(bool)  # the switch
    reached = Signal()  # a frame was simulated or dropped: what was pending may be read again
    activity_changed = Signal(str)  # such as "Compiling kernels" or "Simulating frame 12"; empty when idle
    _worker_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.is_playing = False
        self.is_looping = True
        self.activity = ""
        self._session, self._driver = session, Driver(session.reader)
        self._requests: list[tuple[float, Callable[[bool], None]]] = []
        self._is_halted = False  # by a cancel or a failure, until the artist does something
        self._last_error = ""
        self._announced: object = None
        self._due = 0.0  # when the next frame may be shown
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._work)
        self._worker = patience.worker = shared_worker()
        self._worker.on_change = self._worker_changed.emit
        self._worker_changed.connect(self._work, Qt.ConnectionType.QueuedConnection)
        session.changed.connect(self._on_changed)

    @property
    def is_simulating(self) -> bool:
        """Off, cloth shows its input."""
        return self._session.reader.is_simulating

    @property
    def device(self) -> str:
        """Such as "CPU, 8 threads", once it is known."""
        return self._worker.device

    def warm_up(self) -> None:
        """Start the solver's process ahead of the first play."""
        self._worker.submit(self, None)

    def play(self) -> None:
        if self.is_playing:
            return
        graph = self._session.graph
        if not graph.settings.min_time <= graph.time < graph.settings.max_time:
            self.rewind()
        self.is_playing, self._due = True, time.perf_counter() + 1 / graph.settings.frame_rate
        self.playing_changed.emit(True)
        self._resume()

    def stop(self) -> None:
        """Stop playing."""
        if self.is_playing:
            self.is_playing = False
            self._driver.forget_played()
            self._session.record_time()
            self.playing_changed.emit(False)
            self._timer.start(0)

    def cancel(self) -> None:
        """Stop playing and simulating at once. The finished frames are kept."""
        self._halt()
        if job := self._worker.running:
            QTimer.singleShot(_GRACE_MS, self, lambda: self._interrupt(job))

    def go_to(self, frame: float) -> None:
        """Show a frame now. Its cloth catches up."""
        self._driver.end_previews()
        self._session.attempt("currentTime", frame)
        self._resume()

    def rewind(self) -> None:
        self.go_to(self._session.graph.settings.min_time)

    def set_simulating(self, is_on: bool) -> None:
        self._session.reader.is_simulating = is_on
        self._driver.end_previews()
        self.simulating_changed.emit(is_on)
        self.reached.emit()
        self._resume()

    def simulate_to(self, frame: float, then: Callable[[bool], None]) -> None:
        """Work out the true states up to a frame. `then` hears False after a failure or a cancel."""
        self.stop()
        self._driver.end_previews()
        self._requests.append((frame, then))
        self._resume()

    def coverage(self) -> Coverage:
        """A frame counts as kept if every nucleus has it."""
        graph, kept, previews = self._session.graph, None, self._session.reader.previews
        for simulation in (nucleus.simulation for nucleus in nuclei(graph)):
            if sampler := simulation.sampler:
                frames = sampler.start_frame + np.array([0, *simulation.timeline.kept.steps])
                kept = frames if kept is None else np.intersect1d(kept, frames)
        runs = (
            [] if kept is None or len(kept) < 2 else np.split(kept, np.flatnonzero(np.diff(kept) > 1.5) + 1)
        )
        stale = [
            (sampler.start_frame + preview.first_step, sampler.start_frame + preview.step)
            for nucleus, preview in previews.items()
            if nucleus.exists and (sampler := nucleus.simulation.sampler)
        ]
        return Coverage(tuple((float(run[0]), float(run[-1])) for run in runs), tuple(stale))

    def figures(self, nucleus: Node) -> dict[float, Figures]:
        """By frame, for those that have been simulated."""
        if not isinstance(nucleus, Nucleus) or not (sampler := nucleus.simulation.sampler):
            return {}
        reports = sorted(nucleus.simulation.timeline.reports.items())
        return {sampler.start_frame + step: report.figures for step, report in reports}

    def close(self) -> None:
        self._halt()
        self._timer.stop()
        self._session.changed.disconnect(self._on_changed)
        self._worker.on_change, patience.worker = lambda: None, None

    def _on_changed(self, changes: Changes) -> None:
        if changes.is_new_scene:
            self.cancel()
            self._driver.end_previews()
            self._session.reader.awaited.clear()
        if changes.any_of(*_EDITS):
            self._is_halted = False
            self._timer.start(0 if self.is_playing else _SETTLING_MS)
        elif changes.any_of("time") and not self.is_playing:
            self._resume()

    def _resume(self) -> None:
        self._is_halted, self._last_error = False, ""
        self._timer.start(0)

    def _halt(self) -> None:
        self.stop()
        self._session.announce()  # or news of the last frame would start it again
        self._is_halted, requests, self._requests = True, self._requests, []
        self._set_activity("")
        for _, then in requests:
            then(False)

    def _interrupt(self, job: object) -> None:
        if self._is_halted and self._worker.running is job:
            self._worker.interrupt()

    def _work(self) -> None:
        if self._is_halted:
            return
        try:
            with self._session.telling_warnings():
                self._advance()
            self._set_activity(self._worker.notice.split(".")[0])
        except Pending as pending:
            if pending.is_checking:
                self._timer.start(0)
            else:
                self._set_activity(self._worker.notice.split(".")[0] or self._simulating(pending.nucleus))
        except DgsimError as error:
            self._halt()
            if str(error) != self._last_error:
                self._last_error = str(error)
                self._session.tell(str(error), "error")
            self.reached.emit()
        self._announce_progress()

    def _advance(self) -> None:
        graph = self._session.graph
        if self._requests:
            self._driver.reach(graph, self._requests[0][0])
            then = self._requests.pop(0)[1]
            QTimer.singleShot(0, self, lambda: then(True))
            self._timer.start(0)
        elif self.is_playing:
            self._play_on()
        elif self.is_simulating:
            self._driver.reach_shown(graph)
            self._driver.check_kept(graph)

    def _play_on(self) -> None:
        graph = self._session.graph
        settings, following = graph.settings, graph.time + 1
        if following > settings.max_time and not self.is_looping:
            self.stop()
            return
        if following <= settings.max_time and self.is_simulating:
            self._driver.play_to(graph, following)
        now = time.perf_counter()
        if now < self._due - 0.001:
            self._timer.start(round(1000 * (self._due - now)))
            return
        # A frame that was a little late is made up for; a slow one is not.
        is_slow, self._due = now - self._due > _SLOW_FRAME, max(self._due + 1 / settings.frame_rate, now)
        if following > settings.max_time:
            following = settings.min_time
            self._driver.end_previews()
        self._session.show_time(following)
        self._driver.note_played(graph)
        self._timer.start(_DRAWING_MS if is_slow else max(round(1000 * (self._due - time.perf_counter())), 0))
        if following < settings.max_time and self.is_simulating and not is_slow:
            self._driver.play_to(graph, following + 1)  # so that the worker is busy while this one is drawn

    def _simulating(self, nucleus: Node) -> str:
        assert isinstance(nucleus, Nucleus)
        simulation, preview = nucleus.simulation, self._session.reader.previews.get(nucleus)
        step = preview.step + 1 if preview else simulation.timeline.awaited
        if not (step and simulation.sampler):
            return "Setting up the solver"
        return f"{'Previewing' if preview else 'Simulating'} frame {simulation.sampler.start_frame + step:g}"

    def _set_activity(self, activity: str) -> None:
        if activity != self.activity:
            self.activity = activity
            self.activity_changed.emit(activity)

    def _announce_progress(self) -> None:
        reader = self._session.reader
        progress = (
            [nucleus.simulation.timeline.changes for nucleus in nuclei(self._session.graph)],
            [preview.step for preview in reader.previews.values()],
            len(reader.awaited),
            self.device,
            self._timer.isActive() and not self.is_playing,  # a check in slices has ended
        )
        if progress != self._announced:
            self._announced = progress
            self.reached.emit()
