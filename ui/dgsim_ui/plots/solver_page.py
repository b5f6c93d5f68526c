"""What the solver did in each frame."""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from dgsim.graph import Node
from dgsim_ui import theme
from dgsim_ui.messages import plain_label, tooltip
from dgsim_ui.player import Figures, Player
from dgsim_ui.plots.chart import Chart
from dgsim_ui.session import Changes, Session

_TURN_MS = 50  # one chart is drawn in a turn, so that play never pays for all five in one frame


@attrs.frozen
class _Series:
    name: str
    colour: str
    value: Callable[[Figures], float]
    from_first: bool = False  # its zero is arbitrary, so that of the first frame is taken


_PLOTS = {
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
        [_Series("time", "#f29fc5", lambda figures: 1000 * figures.seconds)],
    ),
}


class FigurePlot(QWidget):
    """A chart under its title and its values at the present frame."""

    def __init__(self, title: str, session: Session, player: Player) -> None:
        super().__init__()
        doc, self._series = _PLOTS[title]
        self.chart = Chart(session, player)
        self.lines = {series.name: self.chart.add_line(series.colour) for series in self._series}
        self.readouts = {series.name: plain_label() for series in self._series}
        self._values: dict[str, dict[float, float]] = {series.name: {} for series in self._series}
        heading = QWidget(toolTip=tooltip(doc))
        # Its width must not follow its numbers, or the charts would shake in play.
        heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row = QHBoxLayout(heading)
        row.setContentsMargins(4, 2, 4, 2)
        row.addWidget(plain_label(title), 1)
        for series in self._series:
            self.readouts[series.name].setStyleSheet(f"QLabel {{ color: {series.colour} }}")
            row.addWidget(self.readouts[series.name])
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(heading)
        column.addWidget(self.chart, 1)
        self.chart.installEventFilter(self)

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
        values = [np.fromiter(by_frame.values(), float) for by_frame in self._values.values()]
        self.chart.fit([settings.min_time, settings.max_time], values, floor=0)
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
        for name, label in self.readouts.items():
            value = self._values[name].get(self.chart.session.graph.time)
            label.setText("" if value is None else f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}")


class SolverPage(QWidget):
    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self._nuclei: list[Node] = []
        self._figures: dict[float, Figures] = {}
        self._has_news = False
        self._undrawn: list[FigurePlot] = []
        self.plots: dict[str, FigurePlot] = {}  # built when first seen, one in a turn
        self.summary, self.nucleus_box, self.controls = plain_label(), QComboBox(), QWidget()
        self.summary.setStyleSheet(f"QLabel {{ color: {theme.DIM_TEXT} }}")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.nucleus_box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.nucleus_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.nucleus_box.activated.connect(self._hear_news)
        row = QHBoxLayout(self.controls)
        row.setContentsMargins(0, 0, 2, 0)
        row.addWidget(self.summary, 1)
        row.addWidget(self.nucleus_box)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(3)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._take_turn)
        session.changed.connect(self._follow)
        player.reached.connect(self._hear_news)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow(Changes(is_new_scene=True))
        for plot in self.plots.values():
            plot.chart.is_following = True

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _follow(self, changes: Changes) -> None:
        if not self.isVisible():
            return
        if changes.any_of("node"):
            chosen = self._nucleus()
            self._nuclei = [node for node in self._session.graph.nodes if node.type_name == "nucleus"]
            self.nucleus_box.clear()
            self.nucleus_box.addItems([str(node) for node in self._nuclei])
            self.nucleus_box.setCurrentIndex(self._nuclei.index(chosen) if chosen in self._nuclei else 0)
            self.nucleus_box.setVisible(bool(self._nuclei))
        if changes.any_of("node", "settings"):
            self._hear_news()
        for plot in self.plots.values():
            plot.show_time()

    def _nucleus(self) -> Node | None:
        return self._nuclei[self.nucleus_box.currentIndex()] if self._nuclei else None

    def _hear_news(self) -> None:
        self._has_news = True
        if self.isVisible() and not self.is_busy:
            self._timer.start(_TURN_MS if self.plots else 0)

    def _take_turn(self) -> None:
        if len(self.plots) < len(_PLOTS):
            title = list(_PLOTS)[len(self.plots)]
            self.plots[title] = FigurePlot(title, self._session, self._player)
            self._row.addWidget(self.plots[title], 1)
            self._timer.start(0)
            return
        if not self._undrawn:
            self._fetch()
        plot = self._undrawn.pop(0)
        plot.show_figures(self._figures)
        plot.show_time()
        if self._undrawn or self._has_news:
            self._timer.start(_TURN_MS if self._player.is_playing or not self._undrawn else 0)

    def _fetch(self) -> None:
        nucleus = self._nucleus()
        self._figures = dict(self._player.figures(nucleus)) if nucleus and nucleus.exists else {}
        self._has_news, self._undrawn = False, list(self.plots.values())
        count, seconds = len(self._figures), sum(figures.seconds for figures in self._figures.values())
        if count:
            self.summary.setText(f"{count} frame{'s' * (count > 1)} in {seconds:.1f} s")
        else:
            self.summary.setText("Play to simulate." if nucleus else "The scene has no cloth.")
