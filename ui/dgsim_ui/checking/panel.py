"""The findings as a list, and the expected time and memory."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from dgsim.nodes.nucleus import Nucleus
from dgsim.scene.checks.cost import expected_seconds
from dgsim.scene.checks.wording import cost_rows, tally
from dgsim_ui import theme
from dgsim_ui.checking.checker import Checker
from dgsim_ui.messages import plain_label
from dgsim_ui.window import Editor

_COLUMNS = ("Level", "Node", "Problem", "Remedy")


class CheckPanel(QWidget):
    def __init__(self, editor: Editor, checker: Checker) -> None:
        super().__init__()
        self._session, self._player, self._checker = editor.session, editor.player, checker
        self._findings: list[dict[str, Any]] = []
        self.summary, self.cost = plain_label(), plain_label()
        self.summary.setWordWrap(True)
        self.cost.setWordWrap(True)
        self.cost.setStyleSheet(f"color: {theme.DIM_TEXT}; padding: 0 8px 4px 4px")
        self.button = QPushButton("Check Scene")
        self.button.clicked.connect(lambda: checker.start())
        self.table = self._make_table()

        top = QHBoxLayout()
        top.setContentsMargins(8, 4, 6, 0)
        top.addWidget(self.summary, 1)
        top.addWidget(self.button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.cost)

        checker.changed.connect(self._show_report)
        self._cost_timer = QTimer(self, singleShot=True, interval=500)
        self._cost_timer.timeout.connect(self._show_cost)
        editor.player.reached.connect(self._show_cost_soon)
        self._show_report()

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, len(_COLUMNS))
        table.setHorizontalHeaderLabels(_COLUMNS)
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        table.setShowGrid(False)
        table.setAlternatingRowColors(True)
        table.setTextElideMode(Qt.TextElideMode.ElideNone)
        table.verticalHeader().hide()
        table.verticalHeader().setMinimumSectionSize(table.fontMetrics().height() + 8)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        for column in range(len(_COLUMNS)):
            mode = QHeaderView.ResizeMode.ResizeToContents if column < 2 else QHeaderView.ResizeMode.Stretch
            header.setSectionResizeMode(column, mode)
        header.sectionResized.connect(table.resizeRowsToContents)
        table.cellClicked.connect(self._select)
        table.cellActivated.connect(self._select)
        return table

    def showEvent(self, event: QShowEvent) -> None:
        self._show_cost()

    def _show_report(self) -> None:
        checker, report = self._checker, self._checker.report
        self._findings = report["findings"] if report else []
        self.button.setEnabled(not checker.is_running)
        if report:
            text = f"Found {tally(self._findings)}."
            text += " The scene has changed since." * checker.is_stale
            text += " Click one to select it." * bool(self._findings)
        else:
            text = "Checking the scene…" if checker.is_running else checker.failure or "Not checked yet."
        self.summary.setText(text)
        self.table.setRowCount(len(self._findings))
        for row, finding in enumerate(self._findings):
            texts = finding["level"].title(), finding["node"], finding["fault"], finding["remedy"]
            items = list(map(QTableWidgetItem, texts))
            items[0].setForeground(QColor(theme.LEVELS[finding["level"]]))
            for column, item in enumerate(items):
                self.table.setItem(row, column, item)
        self._show_cost()

    def _show_cost_soon(self) -> None:
        if self.isVisible() and not self._cost_timer.isActive():
            self._cost_timer.start()

    def _show_cost(self) -> None:
        report = self._checker.report
        cost = report and report["cost"] and report["cost"] | self._played_time(report["cost"])
        rows = cost_rows(cost) if report else {}
        self.cost.setText("\n".join(f"{label}: {text}." for label, text in rows.items()))
        self.cost.setVisible(bool(rows))

    def _played_time(self, cost: dict[str, Any]) -> dict[str, Any]:
        """From the frames that have been played, once they are more than the check has timed."""
        graph, seconds, counts = self._session.graph, 0.0, []
        for nucleus in (node for node in graph.nodes if isinstance(node, Nucleus)):
            start = self._session.read(nucleus["startFrame"]).value or 0
            figures = sorted(self._player.figures(nucleus).items())
            # The first frame after the start holds the set-up.
            if timed := [figure.seconds for frame, figure in figures if frame > start + 1]:
                seconds += expected_seconds(timed, cost["frames"])
                counts.append(len(timed))
        is_better = counts and min(counts) > cost["timed_frames"]
        return {"seconds": seconds, "timed_frames": min(counts)} if is_better else {}

    def _select(self, row: int) -> None:
        finding, nodes = self._findings[row], self._checker.nodes
        named = {nodes.get(name): vertices for name, vertices in finding["vertices"].items()}
        named = named or {nodes.get(finding["node"]): None}
        items = []
        for node, vertices in named.items():
            if node is None or not node.exists:
                self._session.tell("That node is no longer in the scene; check it again.", "warning")
                return
            items += [f"{node}.vtx[{run}]" for run in _runs(vertices)] if vertices else [str(node)]
        self._session.attempt("select", items)


def _runs(vertices: list[int]) -> list[str]:
    """Rising indices as `3:7` and `9`."""
    indices = np.array(vertices)
    breaks = np.flatnonzero(np.diff(indices) > 1)
    ends = zip(indices[np.append(0, breaks + 1)], indices[np.append(breaks, -1)], strict=True)
    return [f"{first}:{last}" if last > first else str(first) for first, last in ends]
