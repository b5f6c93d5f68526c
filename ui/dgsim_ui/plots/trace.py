"""One plug's values over time, read a few at a time so that the interface never waits."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from dgsim.graph import Plug
from dgsim.nodes.anim_curve import AnimCurve
from dgsim.nodes.keyframes import Curve, Key
from dgsim_ui.player import Player
from dgsim_ui.session import Session

_MOST_FRAMES = 2000  # of a longer range, only every so many are read
_CURVE_SAMPLES = 200
_SLICE_SECONDS = 0.004
_REDRAW_SECONDS = 0.25


def curve_node(plug: Plug) -> AnimCurve | None:
    """The curve whose keys give this plug's value at their own frames."""
    output = plug.source or plug
    node = output.node
    if isinstance(node, AnimCurve) and output is node["output"] and not node["input"].source:
        return node
    return None


class Trace:
    """A value is NaN where it is pending or failed."""

    def __init__(self, plug: Plug, colour: str) -> None:
        self.plug, self.colour = plug, colour
        self.frames, self.values = np.empty(0), np.empty(0)
        self.error = ""
        self.work: Iterator[None] | None = None  # each turn of it takes one sample
        self.may_be_behind = False  # frames have been simulated since it last looked
        self._curve: Curve | None = None
        self._range = (0.0, 0.0)
        self._is_pending = np.empty(0, bool)

    @property
    def keys(self) -> Sequence[Key]:
        return self._curve.keys if self._curve else ()

    def restart(self, session: Session) -> None:
        """After an edit. What is drawn stays until it is replaced."""
        node, settings = curve_node(self.plug), session.graph.settings
        curve, span = (
            session.read(node["curve"]).value if node else None,
            (settings.min_time, settings.max_time),
        )
        if curve is not None and (curve, span) == (self._curve, self._range):
            return
        self._curve, self._range, self.error = curve, span, ""
        if curve is not None:
            self.work = self._follow(curve)
            return
        frames = np.arange(span[0], span[1] + 1e-6, math.ceil((span[1] - span[0] + 1) / _MOST_FRAMES))
        if not np.array_equal(frames, self.frames):
            self.frames, self.values = frames, np.full(len(frames), np.nan)
        self._is_pending = np.zeros(len(frames), bool)
        self.work = self._read_all(session)

    def catch_up(self, session: Session, player: Player) -> None:
        self.may_be_behind = False
        if self._curve is None and self._is_pending.any():
            self.work = self._read_pending(session, player)

    def _follow(self, curve: Curve) -> Iterator[None]:
        times = np.array([key.time for key in curve.keys])
        ends = [*self._range, *times]
        # Each span between keys gets its share however short it is, and a step gets both its corners.
        between = np.linspace(times[:-1], times[1:], max(_CURVE_SAMPLES // max(len(times), 1), 2)).ravel()
        throughout = np.linspace(min(ends), max(ends), _CURVE_SAMPLES)
        frames = np.unique(np.concatenate([throughout, between, times - 1e-3, times + 1e-3]))
        values = []
        for frame in frames.tolist():
            value = curve.value(frame)
            values.append(
                self.plug.attribute.received(value, self.plug) if math.isfinite(value) else math.nan
            )
            yield
        self.frames, self.values = frames, np.array(values, float)

    def _read_all(self, session: Session) -> Iterator[None]:
        for index in range(len(self.frames)):
            self._read(session, index)
            yield
        self.may_be_behind = True  # a kept frame is pending too, while it is checked against the edit

    def _read_pending(self, session: Session, player: Player) -> Iterator[None]:
        first, last = np.reshape(player.coverage().kept, (-1, 2, 1)).swapaxes(0, 1)
        is_kept = ((first <= self.frames) & (self.frames <= last)).any(axis=0)
        pending, has_met_pending = np.flatnonzero(self._is_pending), False
        for index in pending.tolist():
            # Frames arrive in order: past one that is still pending, read only those that the player has.
            if is_kept[index] or not has_met_pending:
                self._read(session, index)
                has_met_pending |= bool(self._is_pending[index])
                yield
        if self._is_pending.sum() < len(pending) and (self._is_pending & is_kept).any():
            self.may_be_behind = True

    def _read(self, session: Session, index: int) -> None:
        frame = float(self.frames[index])
        reading = session.read(self.plug, frame)
        self.values[index] = reading.value if reading.has_value else np.nan
        self._is_pending[index] = reading.is_pending
        if reading.error and not self.error:
            self.error = f"Frame {frame:g}: {reading.error}"


class Sampler(QObject):
    """Works on the traces for a few milliseconds in each turn of the event loop."""

    advanced = Signal(list)  # the traces that have more to draw

    def __init__(self, session: Session, player: Player, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._player = session, player
        self._traces: list[Trace] = []
        self._undrawn: dict[Trace, None] = {}
        self._drawn_at = 0.0
        self._graph, self._revision = session.graph, -1
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._work)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive()

    def sample(self, traces: list[Trace]) -> None:
        self._traces, self._graph, self._revision = traces, self._session.graph, self._session.graph.revision
        self._undrawn = {}
        for trace in traces:
            trace.restart(self._session)
        self._timer.start(0)

    def catch_up(self) -> None:
        for trace in self._traces:
            trace.may_be_behind = True
        if not self.is_busy:
            self._timer.start(0)

    def pause(self) -> None:
        self._traces, self._undrawn = [], {}
        self._timer.stop()

    def _work(self) -> None:
        if self._session.graph is not self._graph or self._graph.revision != self._revision:
            return  # the plugs may be gone, and `sample` is about to be called again
        deadline = time.perf_counter() + _SLICE_SECONDS
        for trace in self._traces:
            if trace.work is None and trace.may_be_behind:
                trace.catch_up(self._session, self._player)
            while trace.work is not None and time.perf_counter() < deadline:
                self._undrawn[trace] = None
                if next(trace.work, True):
                    trace.work = None
        has_work = any(trace.work is not None or trace.may_be_behind for trace in self._traces)
        is_hurried = has_work or self._player.is_playing
        if self._undrawn and (not is_hurried or deadline - self._drawn_at > _REDRAW_SECONDS):
            traces, self._undrawn, self._drawn_at = list(self._undrawn), {}, deadline
            self.advanced.emit(traces)
        if has_work or self._undrawn:
            self._timer.start(40 if self._player.is_playing else 0)
