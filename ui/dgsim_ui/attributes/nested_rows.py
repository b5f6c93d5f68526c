"""Choosing the row for an attribute, and the rows that hold others: compounds and arrays."""

from __future__ import annotations

from functools import partial

from dgsim.cmds.bodies import TARGETS
from dgsim.graph import Attribute, Compound, FloatArray, Matrix, Plug, String
from dgsim.graph.numbers import Number
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim_ui.attributes.data_rows import LinkRow, NumbersRow
from dgsim_ui.attributes.name_row import NameRow
from dgsim_ui.attributes.ramp_picture import RampPicture, is_ramp
from dgsim_ui.attributes.row import Row, small_button, wide_button
from dgsim_ui.attributes.subject import Subject
from dgsim_ui.attributes.target_row import TargetRow
from dgsim_ui.attributes.value_rows import ColourRow, ValueRow, VectorRow, child_name, is_vector

_ELEMENTS_ON_A_PAGE = 8


def make_row(subject: Subject, name: str) -> Row:
    plug = subject.plug(name)
    attribute = plug.attribute
    if plug.is_array and attribute.per_instance:
        name = f"{name}[0]"
    elif plug.is_array:
        return ArrayRow(subject, name, attribute)
    kind: type[Row] = LinkRow
    if isinstance(attribute, PaintedName):
        kind = NameRow
    elif attribute.name in TARGETS and attribute.family == "mesh":
        kind = TargetRow
    elif isinstance(attribute, Number | String):
        kind = ValueRow
    elif isinstance(attribute, FloatArray | Matrix):
        kind = NumbersRow
    elif is_vector(attribute):
        kind = ColourRow if [child.name[-1] for child in attribute.children] == list("RGB") else VectorRow
    elif isinstance(attribute, Compound):
        kind = CompoundRow
    return kind(subject, name, attribute)


def _holds_values(attribute: Attribute) -> bool:
    kinds = Number | String | FloatArray | Matrix | Compound
    return attribute.input and all(isinstance(part, kinds) for part in attribute.walk())


class CompoundRow(Row):
    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.line.addStretch(1)
        for child in attribute.children:
            if not child.hidden:
                self.add_row(make_row(subject, child_name(name, child)))


class ArrayRow(Row):
    """The elements in use, a few at a time, since a curve may have thousands of keys."""

    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self._first = 0
        self._indices: list[int] = []  # of the rows that are built
        self.count = wide_button("count", lambda: self._turn(1))
        self.count.setAutoRaise(True)
        self.earlier = small_button("‹", "earlier", lambda: self._turn(-1), "Earlier elements.")
        self.later = small_button("›", "later", lambda: self._turn(1), "Later elements.")
        self.line.addWidget(self.count, 1)
        self.line.addWidget(self.earlier)
        self.line.addWidget(self.later)
        self.picture = RampPicture() if is_ramp(attribute) else None
        if self.picture:
            self.lines.addWidget(self.picture)
        if _holds_values(attribute):
            self.line.addWidget(
                small_button("Add", "add", lambda: self.attempt(self._add), "Add an element.")
            )

    def forget(self) -> None:
        self._first = 0
        super().forget()

    def show_values(self) -> str:
        used = self.subject.plug(self.name).indices
        pages = range(0, max(len(used), 1), _ELEMENTS_ON_A_PAGE)
        self._first = min(self._first, pages[-1])
        indices = used[self._first : self._first + _ELEMENTS_ON_A_PAGE]
        if indices != self._indices:
            self._build(indices)
        whole = f"{len(used):,} element{'s' * (len(used) != 1)}" if used else "empty"
        part = f"{self._first + 1}–{self._first + len(indices)} of {len(used):,}"
        self.count.setText(part if len(pages) > 1 else whole)
        self.count.setEnabled(len(pages) > 1)
        for button, end in ((self.earlier, 0), (self.later, pages[-1])):
            button.setVisible(len(pages) > 1)
            button.setEnabled(self._first != end)
        if self.picture:
            self.picture.present(self.subject.session.read(self.subject.plug(self.name)).value or {})
        return ""

    def _build(self, indices: list[int]) -> None:
        for row in self.inner_rows:
            row.forget()
            row.hide()
            self.lines.removeWidget(row)
            row.deleteLater()
        self._indices, self.inner_rows = indices, []
        for index in indices:
            row = make_row(self.subject, f"{self.name}[{index}]")
            if self.attribute.input:
                row.line.addWidget(small_button("×", "remove", partial(self._remove, row), "Remove it."))
            self.add_row(row)

    def _turn(self, pages: int) -> None:
        self._first = max(self._first + pages * _ELEMENTS_ON_A_PAGE, 0)
        self.refresh()

    def _remove(self, row: Row) -> None:
        self.attempt(lambda: self.subject.run_on(self.subject.plugs(row.name), "removeMultiInstance", b=True))

    def _add(self) -> None:
        session, arrays = self.subject.session, self.subject.plugs(self.name)
        index = 1 + max((index for array in arrays for index in array.indices), default=-1)
        with session.step():
            for array in arrays:
                for leaf in _leaves(array[index]):
                    session.run("setAttr", leaf, leaf.attribute.default)
        self._first = len(arrays[0].indices)  # the last page


def _leaves(plug: Plug) -> list[Plug]:
    return [part for part in plug.walk() if not part.children and not part.is_array]
