"""The menu that a right click on an attribute opens."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from dgsim.graph import Plug
from dgsim.graph.numbers import Number
from dgsim.nodes.anim_curve import driving_curve
from dgsim_ui.attributes.controls import Owner
from dgsim_ui.attributes.subject import connected_ends, is_changed
from dgsim_ui.messages import menu_text
from dgsim_ui.session import Session

_MOST_LISTED = 12


def new_menu(beside: QWidget) -> QMenu:
    menu = QMenu(beside)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_item(menu: QMenu, row: Owner, text: str, edit: Callable[[], object], is_enabled: bool = True) -> None:
    action = menu.addAction(menu_text(text))
    action.setEnabled(is_enabled)
    action.triggered.connect(lambda: row.attempt(edit))


def fill(menu: QMenu, row: Owner, name: str) -> None:
    subject = row.subject
    plugs = subject.plugs(name)
    plug, session = plugs[0], subject.session
    numbers = _numbers(plug)
    if numbers and plug.attribute.input and plug.attribute.connectable:
        add_item(menu, row, "Set Key", lambda: subject.run_on(plugs, "setKeyframe"), plug.settable)
    keyed = [part for each in plugs for part in _numbers(each) if driving_curve(part)]
    if keyed:
        now, here = session.graph.time, [part for part in keyed if subject.status(part) == "keyed now"]
        add_item(menu, row, "Delete Key", lambda: subject.run_on(here, "cutKey", time=(now, now)), bool(here))
    if numbers:
        add_item(menu, row, "Plot", lambda: _plot(session, numbers))
    menu.addSeparator()
    add_connection_items(menu, row, plugs)
    menu.addSeparator()
    if plug.attribute.input:
        add_item(menu, row, "Reset to Default", lambda: subject.reset(plugs), any(map(is_changed, plugs)))
        add_lock_item(menu, row, plugs)
    add_item(menu, row, "Copy Name", lambda: QApplication.clipboard().setText(str(plug)))


def add_connection_items(menu: QMenu, row: Owner, plugs: list[Plug]) -> None:
    subject = row.subject
    sources = [end.source for end in connected_ends(plugs[0]) if end.source]
    destinations = [end for part in plugs[0].walk() for end in part.destinations]
    for words, others in (("Go to Source", sources), ("Go to Destination", destinations)):
        for other in list(dict.fromkeys(others))[:_MOST_LISTED]:
            add_item(menu, row, f"{words}: {other}", partial(subject.go_to, other.node))
    if plugs[0].attribute.input:
        add_item(
            menu, row, "Break Connection", lambda: subject.disconnect(plugs), any(map(connected_ends, plugs))
        )


def add_lock_item(menu: QMenu, row: Owner, plugs: list[Plug]) -> None:
    holders = [part for plug in plugs for part in (*plug.lineage()[1:], *plug.walk()) if part.has_own_lock]
    if holders:
        add_item(menu, row, "Unlock", lambda: row.subject.run_on(holders, "setAttr", lock=False))
    else:
        add_item(menu, row, "Lock", lambda: row.subject.run_on(plugs, "setAttr", lock=True))


def _plot(session: Session, plugs: list[Plug]) -> None:
    for plug in plugs:
        session.plot_requested.emit(plug)


def _numbers(plug: Plug) -> list[Plug]:
    if plug.is_array:
        return []
    if plug.children:
        return [number for child in plug.children for number in _numbers(child)]
    return [plug] if isinstance(plug.attribute, Number) else []
