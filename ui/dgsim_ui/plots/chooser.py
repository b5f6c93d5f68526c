"""A field that finds any numeric attribute of the scene by a part of its name."""

from __future__ import annotations

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from dgsim.graph import Graph
from dgsim.graph.numbers import Number
from dgsim_ui.session import Session


class Chooser(QLineEdit):
    def __init__(self, session: Session) -> None:
        super().__init__(placeholderText="Plot an attribute…")
        self._session = session
        self._names = QStringListModel(self)
        self.setObjectName("plotChooser")
        self.setToolTip("Type a part of a name, such as wind, or a whole one, such as nucleus1.windSpeed")
        self.suggestions = QCompleter(self._names, self)
        self.suggestions.setFilterMode(Qt.MatchFlag.MatchContains)
        self.suggestions.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.suggestions.setMaxVisibleItems(14)
        self.setCompleter(self.suggestions)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._names.setStringList(_numeric_names(self._session.graph))
            if popup := self.suggestions.popup():
                popup.setMinimumWidth(320)
        super().focusInEvent(event)


def _numeric_names(graph: Graph) -> list[str]:
    return [
        f"{name}.{attribute.name}"
        for node, name in ((node, str(node)) for node in graph.nodes)
        for root in dict.fromkeys([*node.schema.roots, *(added.root for added in node.dynamic_attributes)])
        if not (root.array or root.hidden or root.inert)
        for attribute in root.walk()
        if isinstance(attribute, Number) and not attribute.array
    ]
