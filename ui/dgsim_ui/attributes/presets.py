"""The Presets menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu

from dgsim import cmds
from dgsim.graph import Node
from dgsim_ui.attributes.wording import nice_name
from dgsim_ui.messages import menu_text
from dgsim_ui.session import Session

_BLENDS = (0.75, 0.5, 0.25)


class PresetMenu(QMenu):
    """`attempt` makes an edit and shows its error; `nodes` gives those being edited."""

    def __init__(
        self,
        session: Session,
        nodes: Callable[[], list[Node]],
        attempt: Callable[[Callable[[], object]], object],
    ) -> None:
        super().__init__()
        self._session, self._nodes, self._attempt = session, nodes, attempt
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        for inner in self.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            inner.deleteLater()
        self.clear()
        type_name = self._nodes()[0].type_name
        self.addAction("Save Preset…", self._ask_for_name)
        self.addAction("Apply from File…", self._ask_for_file)
        self.addSeparator()
        names = cmds.listPresets(type_name)
        if type_name == "nCloth":
            # A name that both kinds have would give the cloth's own preset, so these go to the fabric.
            self._list(self.addMenu("Fabric"), cmds.listPresets("fabric"), self._apply_fabric)
        if names:
            blends = self.addMenu("Blend")
            for blend in _BLENDS:
                self._list(blends.addMenu(f"{blend:.0%}"), names, partial(self._apply, blend=blend))
            self.addSeparator()
        self._list(self, names, self._apply)

    def _list(self, menu: QMenu, names: list[str], apply: Callable[[str], None]) -> None:
        for name in names:
            title = nice_name(name) if name.isascii() and name.isalnum() else name
            menu.addAction(menu_text(title), partial(self._attempt, partial(apply, name)))

    def _apply(self, preset: str, **flags: float) -> None:
        self._session.run("applyPreset", self._nodes(), preset, **flags)

    def _apply_fabric(self, preset: str) -> None:
        with self._session.step():
            for cloth in self._nodes():
                self._session.run("applyPreset", self._session.run("fabric", cloth), preset)

    def _ask_for_name(self) -> None:
        node = self._nodes()[0]

        def save(name: str) -> None:
            self._session.tell(f"Saved the preset as {self._session.run('savePreset', node, name)}.")

        dialog = QInputDialog(self.parentWidget())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Save Preset")
        dialog.setLabelText("Name (a preset of the same name is replaced):")
        dialog.textValueSelected.connect(lambda name: self._attempt(partial(save, name)))
        dialog.open()

    def _ask_for_file(self) -> None:
        dialog = QFileDialog(self.parentWidget(), "Apply Preset", "", "Presets (*.json *.mel)")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda path: self._attempt(partial(self._apply, path)))
        dialog.open()
