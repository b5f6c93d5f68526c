"""The two pages of the Plots dock."""

from __future__ import annotations

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from dgsim.graph import Plug
from dgsim_ui.player import Player
from dgsim_ui.plots.attribute_page import AttributePage
from dgsim_ui.plots.solver_page import SolverPage
from dgsim_ui.session import Session


class PlotsPanel(QTabWidget):
    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session = session
        self.attributes, self.solver = AttributePage(session, player), SolverPage(session, player)
        # Each page's controls share the row of the tabs, as height is scarce under the viewport.
        controls = QStackedWidget()
        pages: dict[str, tuple[QWidget, QWidget]] = {
            "Attributes": (self.attributes, self.attributes.key_bar),
            "Solver": (self.solver, self.solver.controls),
        }
        for title, (page, bar) in pages.items():
            self.addTab(page, title)
            controls.addWidget(bar)
        self.setCornerWidget(controls)
        self.setMinimumHeight(190)  # a dock that is filled late opens at its least height
        self.currentChanged.connect(controls.setCurrentIndex)

    def plot(self, plug: Plug) -> None:
        self.setCurrentWidget(self.attributes)
        with self._session.telling_errors():
            self.attributes.pin(plug)

    def sizeHint(self) -> QSize:
        return QSize(700, 220)
