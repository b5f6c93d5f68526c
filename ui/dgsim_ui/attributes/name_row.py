"""The row for the name of a vertex group, a point attribute or a colour set."""

from __future__ import annotations

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter

from dgsim.graph import Attribute
from dgsim.nodes.maps.painted_name import PaintedName, mesh_inputs
from dgsim_ui.attributes.controls import TextField
from dgsim_ui.attributes.row import Row, small_button
from dgsim_ui.attributes.subject import Subject
from dgsim_ui.painted_names import lack_of, shared_names


class NameRow(Row):
    """It offers the names that all the meshes have, and narrows them by what is typed."""

    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        assert isinstance(attribute, PaintedName)
        self._what = attribute.what
        self.field = TextField(self, name)
        self.field.textEdited.connect(self._offer)
        self._names = QStringListModel(self)
        self.completer = QCompleter(self._names, self)
        self.completer.setWidget(self.field)
        self.completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.activated.connect(self._choose)
        self.add(name, self.field)
        self.line.addWidget(small_button("▾", "choose", lambda: self._offer(""), f"Choose a {self._what}."))

    def _offer(self, typed: str) -> None:
        if self.field.isReadOnly():
            return
        inputs = [mesh for plug in self.subject.plugs(self.name) for mesh in mesh_inputs(plug)]
        names = shared_names(self.subject.session, inputs, self._what)
        if not (names or typed):
            self.subject.session.tell(f"There is no {self._what} to choose from.")
        self._names.setStringList(names)
        self.completer.setCompletionPrefix(typed)
        self.completer.complete()

    def _choose(self, name: str) -> None:
        self.field.setText(name)
        self.field.setModified(True)
        self.field.commit()

    def show_values(self) -> str:
        gaps = (lack_of(self.subject.session, plug) for plug in self.subject.plugs(self.name))
        return super().show_values() or next(filter(None, gaps), "")
