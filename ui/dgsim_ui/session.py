"""The editor's one way to the scene: running commands, reading without waiting, and hearing of changes."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import attrs
from PySide6.QtCore import QObject, QTimer, Signal

import dgsim
from dgsim import DgsimError, cmds
from dgsim.cmds.current import scene
from dgsim.graph import Event, Graph, Plug
from dgsim_ui import echo
from dgsim_ui.messages import Level, Message
from dgsim_ui.reading import Reader, Reading

__all__ = ["Changes", "Gesture", "Reading", "Session"]


@attrs.frozen
class Changes:
    """All that happened since the panels last heard."""

    events: frozenset[Event] = frozenset()
    is_new_scene: bool = False  # every node that a panel holds is gone
    _kinds: frozenset[str] = attrs.field(
        init=False,
        default=attrs.Factory(lambda self: frozenset(it.kind for it in self.events), takes_self=True),
    )

    @property
    def is_only_time(self) -> bool:
        return not self.is_new_scene and self._kinds <= {"time", "dirty"}

    def any_of(self, *kinds: str) -> bool:
        return self.is_new_scene or not self._kinds.isdisjoint(kinds)


class Session(QObject):
    """Panels hold this, and not the graph, which is replaced when a scene is opened."""

    changed = Signal(Changes)  # at most once in a turn of the event loop
    echoed = Signal(str)  # the Python of an edit that was made
    told = Signal(Message)
    # What one panel asks of another.
    inspect_requested = Signal(object)  # a node, for the attribute editor
    paint_requested = Signal(object, str)  # a body, and the name that `cmds.setMap` has for one of its maps
    plot_requested = Signal(object)  # a plug, to draw over time

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.script = [echo.PREAMBLE]  # run in a new process, it makes the same scene
        self.reader = Reader()
        self._shown_time: float | None = None  # not yet in the script
        self._graph = scene()
        self._graph.subscribe(self._hear)
        self._events: set[Event] = set()
        self._is_new_scene = self._is_telling = False
        self._held_lines: list[str] | None = None
        self._dragged: Gesture | None = None  # the last to be updated
        self._announcer = QTimer(self, singleShot=True, interval=0)
        self._announcer.timeout.connect(self.announce)

    @property
    def graph(self) -> Graph:
        graph = scene()
        if graph is not self._graph:
            self._graph.unsubscribe(self._hear)
            self._graph, self._events, self._is_new_scene = graph, set(), True
            graph.subscribe(self._hear)
            self._announcer.start()
        return graph

    def close(self) -> None:
        self._announcer.stop()
        self._graph.unsubscribe(self._hear)

    def run(self, command: str, /, *arguments: Any, **flags: Any) -> Any:
        """Call `cmds.<command>` and echo it. Nodes, plugs, paths and arrays may be given as they are.

        A `DgsimError` is for the caller to show. Queries need no echo: call `cmds` itself for them.
        """
        arguments, flags = echo.literal(arguments), echo.literal(flags)
        with self.telling_warnings():
            result = getattr(cmds, command)(*arguments, **flags)
        self.record(echo.call_text(command, arguments, flags))
        return result

    def attempt(self, command: str, /, *arguments: Any, **flags: Any) -> Any:
        """As `run`, but an error is told in the status bar and gives None."""
        with self.telling_errors():
            return self.run(command, *arguments, **flags)
        return None

    @contextlib.contextmanager
    def step(self) -> Iterator[None]:
        """The commands run inside are one undo step. After an error none of them stands, or is echoed."""
        with self._holding_lines() as lines, self.graph.edit():
            yield
        self._record_step(lines)

    def gesture(self) -> Gesture:
        return Gesture(self)

    def show_time(self, frame: float) -> None:
        """For play: the time is echoed only when play stops, or something is done at it."""
        cmds.currentTime(frame)
        self._shown_time = frame

    def record_time(self) -> None:
        frame, self._shown_time = self._shown_time, None
        if frame is not None:
            self._add_to_script(echo.call_text("currentTime", [frame], {}))

    def record(self, source: str) -> None:
        """Add Python that has been run to the script."""
        self.record_time()
        if self._held_lines is None:
            if self._dragged and self._dragged.is_overtaken:
                self._dragged.finish()
            self._add_to_script(source)
        else:
            self._held_lines.append(source)

    def _add_to_script(self, source: str) -> None:
        # Scrubbing would fill the script with times at which nothing was done.
        if all(
            line.startswith("cmds.currentTime(") and "\n" not in line for line in (source, self.script[-1])
        ):
            self.script.pop()
        self.script.append(source)
        self.graph  # noqa: B018 - notices a new scene
        self.echoed.emit(source)

    def read(self, plug: Plug, time: float | None = None) -> Reading:
        """A value for display, at the scene's time or another. It never simulates, and never raises."""
        with self.telling_warnings():
            return self.reader.read(plug, time)

    def read_nearest(self, plug: Plug) -> Reading:
        """As `read`, but while the present frame is pending it gives the last that has been simulated."""
        with self.telling_warnings():
            return self.reader.read_nearest(plug)

    def tell(self, text: str, level: Level = "note") -> None:
        self.told.emit(Message(level, text))

    @contextlib.contextmanager
    def telling_errors(self) -> Iterator[None]:
        try:
            yield
        except DgsimError as error:
            self.tell(str(error), "error")

    @contextlib.contextmanager
    def telling_warnings(self) -> Iterator[None]:
        if self._is_telling:
            yield
            return
        caught: list[warnings.WarningMessage] = []
        self._is_telling = True
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", dgsim.DgsimWarning)
                yield
        finally:
            self._is_telling = False
            for warning in caught:
                self.tell(str(warning.message), "warning")

    def announce(self) -> None:
        """Tell the panels now, instead of in the next turn of the event loop."""
        self.graph  # noqa: B018 - notices a new scene
        self._announcer.stop()
        changes = Changes(frozenset(self._events), self._is_new_scene)
        self._events, self._is_new_scene = set(), False
        if changes.events or changes.is_new_scene:
            self.changed.emit(changes)

    def _hear(self, event: Event) -> None:
        if not self._events:
            self._announcer.start()
        self._events.add(event)

    @contextlib.contextmanager
    def _holding_lines(self) -> Iterator[list[str]]:
        outer, lines = self._held_lines, list[str]()
        self._held_lines = lines
        try:
            yield lines
        finally:
            self._held_lines = outer

    def _record_step(self, lines: list[str]) -> None:
        if len(lines) > 1:
            self.record("\n    ".join([echo.ONE_STEP, *"\n".join(lines).split("\n")]))
        elif lines:
            self.record(lines[0])


class Gesture:
    """A drag. The scene follows it live, and it ends as one undo step with one echo."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lines: list[str] = []
        self._edit: object = None

    def update(self, commands: Callable[[], object]) -> None:
        """Take back the last update, and call `commands`, which use `Session.run`."""
        self.cancel()
        graph = self._session.graph
        before = graph.last_edit
        with self._session._holding_lines() as lines, graph.edit():
            commands()
        self._lines, self._edit = lines, None if graph.last_edit is before else graph.last_edit
        self._session._dragged = self

    @property
    def is_overtaken(self) -> bool:
        """By an undo or another edit in mid-drag, which must come after it in the script."""
        return self._edit is not None and self._edit is not self._session.graph.last_edit

    def finish(self) -> None:
        lines, self._lines, self._edit = self._lines, [], None
        self._session._record_step(lines)

    def cancel(self) -> None:
        if self._edit is self._session.graph.last_edit:
            cmds.undo()
        self._lines, self._edit = [], None
