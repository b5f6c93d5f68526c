"""The sections and rows of one node type. A row is built when it is first to be seen."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from functools import partial

import attrs
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QVBoxLayout

from dgsim.graph import Attribute
from dgsim.nodes.nucleus.maps import Maps
from dgsim_ui import theme
from dgsim_ui.attributes.entries import (
    Entry,
    attribute_of,
    attributes_in,
    found_by,
    open_at_first,
    sections_of,
)
from dgsim_ui.attributes.row import Row, RowHolder, note_label
from dgsim_ui.attributes.section import Section
from dgsim_ui.attributes.subject import Subject, connected_ends, is_changed
from dgsim_ui.attributes.wording import why_idle

_SLICE = 0.01  # s of building, after which the interface gets its turn
_PAINTING_MS = 25  # left free after the first rows, so that they are seen before more are built


@attrs.frozen
class Filter:
    search: str = ""
    only_changed: bool = False
    hides_idle: bool = False
    shows_inert: bool = False

    @property
    def opens_all(self) -> bool:
        return bool(self.search.strip()) or self.only_changed


class Page(QScrollArea):
    def __init__(self, subject: Subject, settings: QSettings) -> None:
        super().__init__()
        self.subject, self._settings = subject, settings
        self._filter = Filter()
        self._entries = sections_of(subject.node)
        self._key = f"attributes/open/{subject.node.type_name}"
        usual = open_at_first(self._entries)
        self._open = {
            title for title in self._entries if settings.value(f"{self._key}/{title}", title in usual, bool)
        }
        self._closed_in_search: set[str] = set()
        self._found: set[Entry] | None = None
        self._shown_rows: list[Row] = []
        self._builder = QTimer(self, singleShot=True)
        self._builder.timeout.connect(self._build_more)
        self._pending: list[tuple[Section, Entry]] = []

        content = RowHolder()
        column = self._column = QVBoxLayout(content)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetMinimumSize)  # or new rows squeeze the rest
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        self.sections = {title: Section(title, entries, column) for title, entries in self._entries.items()}
        for title, section in self.sections.items():
            section.header.clicked.connect(partial(self._toggle, title))
        self.nothing = note_label(theme.DIM_TEXT)
        column.addWidget(self.nothing)
        column.addStretch(1)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(content)
        self.verticalScrollBar().valueChanged.connect(self.follow_time)
        self.verticalScrollBar().rangeChanged.connect(self.follow_time)

    @property
    def is_built(self) -> bool:
        return not self._pending

    @property
    def rows(self) -> list[Row]:
        """Those in the open sections that are up to date."""
        return list(self._shown_rows)

    def set_open(self, titles: list[str], is_open: bool) -> None:
        if self._filter.opens_all:
            self._closed_in_search = (
                self._closed_in_search - {*titles} if is_open else self._closed_in_search | {*titles}
            )
        else:
            self._open = self._open | {*titles} if is_open else self._open - {*titles}
            for title in titles:
                self._settings.setValue(f"{self._key}/{title}", is_open)
        self.refresh()

    def _toggle(self, title: str) -> None:
        self.set_open([title], self.sections[title].header.isChecked())

    def set_filter(self, chosen: Filter) -> None:
        """It takes effect at the next `refresh`."""
        if chosen != self._filter:
            self._filter, self._closed_in_search = chosen, set()
            self._found = found_by(chosen.search, self._entries) if chosen.search.strip() else None

    def leave(self) -> None:
        """Before the subject changes, or the page is put away."""
        self._builder.stop()
        self._pending, self._shown_rows = [], []
        for section in self.sections.values():
            for row in section.rows.values():
                row.forget()
        self.subject.nodes = []

    def refresh(self) -> None:
        with self._laying_out_once():
            self._arrange()
            self._fill(_SLICE)
        if self._pending:
            self._builder.start(_PAINTING_MS)

    def _build_more(self, seconds: float = _SLICE) -> None:
        with self._laying_out_once():
            self._fill(seconds)

    @contextlib.contextmanager
    def _laying_out_once(self) -> Iterator[None]:
        """Qt would otherwise place every row again for each one that is shown."""
        layouts = [*(section.lines for section in self.sections.values()), self._column]
        for layout in layouts:
            layout.setEnabled(False)
        try:
            yield
        finally:
            for layout in layouts:
                layout.setEnabled(True)
                layout.activate()

    def _arrange(self) -> None:
        changed = self._changed_attributes()
        self._pending, self._shown_rows, has_any = [], [], False
        for title, section in self.sections.items():
            marked = {entry for entry in section.entries if not changed.isdisjoint(_roots(entry))}
            wanted = [
                it
                for it in section.entries
                if self._passes(it) and (it in marked or not self._filter.only_changed)
            ]
            is_open = title not in self._closed_in_search if self._filter.opens_all else title in self._open
            has_any = has_any or bool(wanted)
            if bool(marked) != section.header.has_changes:
                section.header.has_changes = bool(marked)
                section.header.update()
            section.header.setChecked(is_open)
            section.header.setVisible(bool(wanted))
            section.body.setVisible(is_open and bool(wanted))
            if is_open:
                self._pending += [(section, entry) for entry in wanted]
                for entry in section.rows.keys() - set(wanted):
                    section.rows[entry].hide()
        self.nothing.setText("No attribute matches." if self._entries else "This node has no attributes.")
        self.nothing.setVisible(not has_any)
        self._pending.sort(key=lambda item: not self._is_in_view(item[0].rows.get(item[1])))

    def _is_alive(self, attribute: Attribute) -> bool:
        """The panel hears of a deletion only in the next turn of the event loop."""
        return all(node.exists for node in self.subject.nodes) and self.subject.node.owns(attribute)

    def _is_in_view(self, row: Row | None) -> bool:
        if row is None or not row.isVisible():
            return False
        return -row.height() < row.mapTo(self, QPoint()).y() < self.height()

    def _fill(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self._pending:
            section, entry = self._pending.pop(0)
            if not self._is_alive(attribute_of(entry)):
                continue
            row = section.rows.get(entry) or section.build(entry, self.subject)
            row.refresh()
            row.show()
            self._shown_rows.append(row)
            if time.perf_counter() > deadline:
                self._builder.start(0)
                break

    def follow_time(self) -> None:
        """Only what may have changed, and can be seen."""
        for row in self._shown_rows:
            if row.follows_time and self._is_in_view(row) and self._is_alive(row.attribute):
                row.follow_time()

    def reveal(self, name: str) -> Row:
        """Open an attribute's section and scroll to its row."""
        root = self.subject.plug(name).attribute.root
        title, entry = next(
            (title, entry)
            for title, entries in self._entries.items()
            for entry in entries
            if root.name in _roots(entry)
        )
        self.set_open([title], True)
        self._build_more(float("inf"))
        row = self.sections[title].rows[entry]
        self.ensureWidgetVisible(row)
        return row

    def _changed_attributes(self) -> set[str]:
        """By name: those that are set to another value than the default, keyed, or mapped."""
        return {
            plug.attribute.name
            for node in self.subject.nodes
            for plug in node.touched_plugs()
            if plug.parent is None and (is_changed(plug) or (plug.attribute.section and connected_ends(plug)))
        }

    def _passes(self, entry: Entry) -> bool:
        attribute, chosen = attribute_of(entry), self._filter
        if self._found is not None and entry not in self._found:
            return False
        if attribute.inert:
            return chosen.shows_inert
        return not (chosen.hides_idle and all(why_idle(attribute, node) for node in self.subject.nodes))


def _roots(entry: Entry) -> list[str]:
    return [attribute.name for attribute in attributes_in(entry)] if isinstance(entry, Maps) else [entry.name]
