"""A chart of one kind of the solver's figures."""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.player import Figures, Player
from dgsim_ui.plots.chart import Chart
from dgsim_ui.session import Session

_STRIDE = 20  # frames


@attrs.frozen
class _Series:
    name: str
    colour: str
    value: Callable[[Figures], float]
    from_first: bool = False  # its zero is arbitrary, so that of the first frame is taken
    has_spikes: bool = False  # such as a frame that compiled kernels, which would flatten the rest


PLOTS = {
    "Stretch, %": (
        "The strain that 95 % of the cloth's edges stay under.",
        [_Series("stretch", "#56c8d8", lambda figures: 100 * figures.stretch)],
    ),
    "Energy, J": (
        "Of motion (green), and of height since the first frame (violet).",
        [
            _Series("kinetic", "#7fd06b", lambda figures: figures.kinetic_energy),
            _Series("potential", "#c792ea", lambda figures: figures.potential_energy, from_first=True),
        ],
    ),
    "Contacts": (
        "Contacts (blue), and edges that pass through a face (red).",
        [
            _Series("contacts", "#7fb2f7", lambda figures: figures.contacts),
            _Series("crossings", theme.LEVELS["error"], lambda figures: figures.crossings),
        ],
    ),
    "Substeps": (
        "The steps that a frame took.",
        [_Series("substeps", "#d8d27a", lambda figures: figures.substeps)],
    ),
    "Time, ms": (
        "The time that a frame took to simulate.",
        [_Series("time", "#f29fc5", lambda figures: 1000 * figures.seconds, has_spikes=True)],
    ),
}


class _Heading(QWidget):
    """A title, and numbers in their lines' colours. Labels would lay the page out again in every frame."""

    def __init__(self, title: str, colours: list[str]) -> None:
        super().__init__()
        self.numbers = [""] * len(colours)
        self._title, self._colours = title, colours
        self.setFixedHeight(19)

    def show_numbers(self, values: list[float | None]) -> None:
        numbers = ["" if v is None else f"{v:.0f}" if abs(v) >= 100 else f"{round(v, 3):.3g}" for v in values]
        if numbers != self.numbers:
            self.numbers = numbers
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room, middle = self.rect().adjusted(4, 0, -4, 0), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            metrics = painter.fontMetrics()
            for text, colour in reversed(list(zip(self.numbers, self._colours, strict=True))):
                painter.setPen(QColor(colour))
                painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, text)
                room.adjust(0, 0, -metrics.horizontalAdvance(text) - 6, 0)
            painter.setPen(QColor(theme.TEXT))
            painter.drawText(
                room, middle, metrics.elidedText(self._title, Qt.TextElideMode.ElideRight, room.width())
            )


class FigurePlot(QWidget):
    """A chart under its title and its values at the present frame."""

    def __init__(self, title: str, session: Session, player: Player) -> None:
        super().__init__()
        doc, self._series = PLOTS[title]
        self.chart = Chart(session, player)
        self.lines = {series.name: self.chart.add_line(series.colour) for series in self._series}
        self._values: dict[str, dict[float, float]] = {series.name: {} for series in self._series}
        self.heading = _Heading(title, [series.colour for series in self._series])
        self.heading.setToolTip(tooltip(doc))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.heading)
        column.addWidget(self.chart, 1)
        self.chart.installEventFilter(self)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)

    def show_figures(self, figures: dict[float, Figures]) -> None:
        frames = sorted(figures)
        is_joined = np.diff(frames, append=np.inf) <= 1 + 1e-6
        for series in self._series:
            values = np.array([series.value(figures[frame]) for frame in frames], float)
            if series.from_first:
                values = values - values[:1]
            by_frame = dict(zip(frames, values.tolist(), strict=True))
            if by_frame != self._values[series.name]:
                self._values[series.name] = by_frame
                self.lines[series.name].setData(np.array(frames, float), values, connect=is_joined)
        if self.chart.is_following:
            self._fit()

    def _fit(self) -> None:
        settings = self.chart.session.graph.settings
        frames, values = [settings.min_time], []
        for series in self._series:
            frames += self._values[series.name]
            found = np.fromiter(self._values[series.name].values(), float)
            values.append(
                np.minimum(found, 10 * np.median(found)) if series.has_spikes and len(found) else found
            )
        # The view widens in strides, so that the axes stand still for most frames.
        last = min(_STRIDE * (max(frames) // _STRIDE + 1), settings.max_time)
        self.chart.fit([settings.min_time, last], values, floor=0)
        self.chart.is_following = True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.key() in (Qt.Key.Key_A, Qt.Key.Key_F)
            and not event.modifiers()
        ):
            self._fit()
            event.accept()
            return True
        return False

    def show_time(self) -> None:
        self.chart.show_time()
        self.heading.show_numbers(
            [by_frame.get(self.chart.cursor_frame) for by_frame in self._values.values()]
        )
