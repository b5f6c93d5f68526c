"""One row for the three attributes of a map."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import attrs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu

from dgsim.geometry.painted import Painted
from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus.maps import MAP_TYPES, NO_MAP, PER_VERTEX, TEXTURE, MappedBody, Maps
from dgsim_ui.attributes import plug_menu, wording
from dgsim_ui.attributes.controls import Menu, narrow, tint
from dgsim_ui.attributes.row import Row, small_button, wide_button
from dgsim_ui.attributes.subject import Subject
from dgsim_ui.messages import menu_text
from dgsim_ui.painted_names import shared_names

_TEXTURES = ("checker", "noise", "ramp")


class MapRow(Row):
    def __init__(self, subject: Subject, declared: Maps) -> None:
        super().__init__(subject, declared.texture.name, declared.texture)
        self._declared, self._status = declared, ""
        self._is_body = isinstance(subject.node, MappedBody)  # the map commands take only bodies
        self.kind = Menu(declared.kind.name, {label: number for number, label in enumerate(MAP_TYPES)})
        narrow(self.kind)
        self.kind.activated.connect(self._choose)
        self.source = wide_button("source", self._open_sources)
        self.paint = small_button("Paint", "paint", self._ask_to_paint, "Paint this map in the viewport.")
        self.line.addWidget(self.kind)
        self.line.addWidget(self.source, 1)
        self.line.addWidget(self.paint)
        self.paint.setVisible(self._is_body)

    def plug_names(self) -> list[str]:
        return [attribute.name for attribute in self._declared.attributes]

    def help_text(self) -> str:
        declared = self._declared
        names = ", ".join(self.plug_names())
        lines = [f"Varies {declared.of.name} over the mesh.", declared.of.doc, names, self.idle_reason]
        return "\n".join(filter(None, lines))

    def _kind_on(self, node: Node) -> int:
        """Maya's default type is Texture, which with nothing connected means no map."""
        kind = self.subject.session.read(node[self._declared.kind.name]).value
        return NO_MAP if kind == TEXTURE and not self._declared.driver(node) else kind

    def has_changes(self, plugs: list[Plug]) -> bool:
        return any(self._kind_on(node) != NO_MAP for node in self.subject.nodes)

    def show_values(self) -> str:
        subject = self.subject
        kind, *others = map(self._kind_on, subject.nodes)
        shown = subject.shown(self._declared.kind.name)
        self.kind.present(attrs.evolve(shown, value=kind, is_mixed=any(it != kind for it in others)))
        driver = self._declared.driver(subject.node) if kind == TEXTURE else None
        reading = subject.session.read(driver or subject.plug(self._declared.per_vertex.name))
        if driver:
            text = driver.node.name
        elif kind == PER_VERTEX and reading.has_value:
            values = reading.value
            text = f"{values.min():.2g} to {values.max():.2g}" if len(values) else "unpainted"
        else:
            text = "Assign…"
        self.source.setText(menu_text(text))
        self.paint.setEnabled(shown.is_editable)
        if (status := subject.status(subject.plug(self.name)) if driver else "") != self._status:
            self._status = status
            tint(self.source, status)
        return shown.error or reading.error

    def _choose(self, kind: int) -> None:
        if kind == TEXTURE and not self.subject.plug(self.name).source:
            self._open_sources()
        else:
            self.attempt(lambda: self.subject.set(self._declared.kind.name, kind))
        self.refresh()

    def _ask_to_paint(self) -> None:
        self.subject.session.paint_requested.emit(self.subject.node, self._declared.stem)

    def _open_sources(self) -> None:
        menu = plug_menu.new_menu(self)
        self.fill_menu(menu, self.name)
        menu.popup(self.source.mapToGlobal(self.source.rect().bottomLeft()))

    def fill_menu(self, menu: QMenu, name: str) -> None:
        subject, add = self.subject, partial(plug_menu.add_item, menu, self)
        plug_menu.add_connection_items(menu, self, subject.plugs(self.name))
        menu.addSeparator()
        if self._is_body:
            add("Image File…", self._browse)
        for kind in _TEXTURES:
            add(f"New {wording.nice_name(kind)}", partial(self._assign_new, kind))
        plugs = [plug for name in self.plug_names() for plug in subject.plugs(name)]
        if self._is_body:
            self._list_painted(menu, "Vertex Group", "vertex group", "vertexGroup")
            self._list_painted(menu, "Colour Set", "colour set", "colorSet")
            menu.addSeparator()
            add(
                "Convert to Per-vertex", self._on_bodies("convertMap"), self._kind_on(subject.node) == TEXTURE
            )
            add("Remove Map", self._on_bodies("removeMap"))
        else:
            add("Reset to Default", lambda: subject.reset(plugs))
        plug_menu.add_lock_item(menu, self, plugs)

    def _list_painted(self, menu: QMenu, title: str, what: Painted, flag: str) -> None:
        if names := shared_names(self.subject.session, self.subject.plugs("inputMesh"), what):
            listed = menu.addMenu(title)
            for name in names:
                plug_menu.add_item(listed, self, name, self._on_bodies("setMap", **{flag: name}))

    def _on_bodies(self, command: str, **flags: object) -> Callable[[], None]:
        def run() -> None:
            with self.subject.session.step():
                for body in self.subject.nodes:
                    self.subject.session.run(command, body, self._declared.stem, **flags)

        return run

    def _assign_new(self, kind: str) -> None:
        session = self.subject.session
        with session.step():
            texture = session.run("createNode", kind, skipSelect=True)
            if self._is_body:
                self._on_bodies("setMap", texture=texture)()
                return
            for plug in self.subject.plugs(self.name):
                session.run("connectAttr", f"{texture}.outAlpha", plug, force=True)
            self.subject.set(self._declared.kind.name, TEXTURE)

    def _browse(self) -> None:
        dialog = QFileDialog(
            self, self.label, "", "Images (*.png *.jpg *.jpeg *.tif *.tiff *.exr);;All files (*)"
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda path: self.attempt(self._on_bodies("setMap", file=path)))
        dialog.open()
