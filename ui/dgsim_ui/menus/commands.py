"""Putting items in the menus, and running them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from dgsim import DgsimError
from dgsim_ui.menus.dialog import OptionsDialog
from dgsim_ui.menus.item import Flags, Item, Operands
from dgsim_ui.menus.option_boxes import OptionBox
from dgsim_ui.menus.registered import force_items
from dgsim_ui.menus.waiting import after_simulating, busy
from dgsim_ui.messages import menu_text, tooltip
from dgsim_ui.window import Editor

# Their node is shown, as it is not selected.
_NODE_MAKERS = ("force", "constrain", "pin", "fabric", "wrap", "blendShape", "smooth", "pushOut")


class Commands(QObject):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.items: dict[str, Item] = {}
        self._editor = editor
        self._chosen: dict[str, Flags] = {}  # as in Maya, an item goes on using its last options
        self._last: tuple[Item, Flags] | None = None
        self._forces: set[str] = set()

    def add(self, entries: Iterable[Item | str]) -> None:
        for entry in entries:
            if isinstance(entry, str):
                self._editor.menu(entry.removesuffix("/")).addSeparator()
            else:
                self._add_item(entry)

    def _add_item(self, item: Item) -> QAction:
        editor, path = self._editor, item.path
        self.items[path] = item
        action = editor.add_action(path, partial(self.trigger, path), item.shortcut)
        action.setToolTip(tooltip(item.description.partition("\n")[0]))
        menu = editor.menu(path.rpartition("/")[0])
        menu.setToolTipsVisible(True)
        if item.asks:
            action.setText(f"{menu_text(item.title)}…")
        elif item.all_options():
            OptionBox(menu, action, partial(self._open_from_box, path)).setObjectName(f"{path}/options")
        return action

    def list_forces(self) -> None:
        """Again whenever the menu opens, since plug-ins come and go."""
        items, menu = {item.path: item for item in force_items()}, self._editor.menu("Forces")
        end = next((action for action in menu.actions() if action.isSeparator()), None)
        for path, item in items.items():
            if path not in self._forces:
                action = self._add_item(item)
                if end:
                    menu.insertAction(end, action)
        self._forces |= set(items)
        for path in self._forces:
            self._editor.action(path).setVisible(path in items)

    def trigger(self, path: str) -> None:
        item = self.items[path]
        with _named(item):
            if item.asks:
                item.operands(self._editor.session)  # refuses a selection that does not suit
                self.open_options(path)
            else:
                self.run(item, self._chosen.get(path, {}))

    def repeat(self) -> None:
        if self._last is None:
            raise DgsimError("There is no menu command to repeat yet.")
        with _named(self._last[0]):
            self.run(*self._last)

    def _open_from_box(self, path: str) -> None:
        with self._editor.session.telling_errors():
            self.open_options(path)

    def open_options(self, path: str) -> OptionsDialog:
        item = self.items[path]
        options = item.all_options()
        for other in self._editor.findChildren(OptionsDialog, item.title):
            other.close()
        dialog = OptionsDialog(self._editor, item.title, item.description, options, partial(self.run, item))
        if not item.asks:
            dialog.ok_button.setText("Apply")
        dialog.show_values(self._chosen.get(path, {}))
        dialog.show()
        return dialog

    def run(self, item: Item, chosen: Flags) -> None:
        """On the present selection."""
        session, options = self._editor.session, item.all_options()
        operands = (*item.leading, *item.operands(session))
        flags = {option.name: option.default for option in options} | dict(item.flags) | chosen
        flags = {name: value for name, value in flags.items() if value is not None}

        def perform() -> None:
            self._perform(item, operands, item.without_defaults(flags))
            self._last = item, chosen
            if not item.asks:
                self._chosen[item.path] = {name: value for name, value in chosen.items() if name != "name"}

        if (frame := item.frame_read(session, flags)) is None:
            perform()
        else:
            after_simulating(self._editor, item.title, frame, perform)

    def _perform(self, item: Item, operands: Operands, flags: Flags) -> None:
        session = self._editor.session
        selection = session.graph.selection
        with busy(self._editor, item.busy, done=item.busy and f"{item.title} is done."), session.step():
            if item.perform:
                result = item.perform(session, operands, flags)
            else:
                result = session.run(item.command, *operands, **flags)
        if item.command in _NODE_MAKERS and isinstance(result, str) and session.graph.selection == selection:
            session.inspect_requested.emit(session.graph.node(result))


@contextlib.contextmanager
def _named(item: Item) -> Iterator[None]:
    """In the status bar, an error needs the name of the item that it came from."""
    try:
        yield
    except DgsimError as error:
        raise DgsimError(f"{item.title}: {str(error).removeprefix(f'{item.command}: ')}") from None
