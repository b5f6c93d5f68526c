"""What the solver did in each frame."""

from __future__ import annotations

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from dgsim.graph import Node
from dgsim_ui import theme
from dgsim_ui.messages import plain_label
from dgsim_ui.player import Figures, Player
from dgsim_ui.plots.figure_plot import PLOTS, FigurePlot
from dgsim_ui.session import Changes, Session

_TURN_MS = 160  # one chart is drawn in a turn, so that play never pays for all five in one frame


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
        if len(self.plots) < len(PLOTS):
            title = list(PLOTS)[len(self.plots)]
            self.plots[title] = FigurePlot(title, self._session, self._player)
            self._row.addWidget(self.plots[title], 1)
            self.plots[title].hide()  # until it has its figures
            self._timer.start(0)
            return
        if not self._undrawn:
            self._fetch()
        plot = self._undrawn.pop(0)
        plot.show_figures(self._figures)
        plot.show_time()
        plot.show()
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
