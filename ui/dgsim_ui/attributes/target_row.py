"""The row for a mesh that something is attached to."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QMenu

from dgsim.cmds.cloth_constraints import target_surface
from dgsim.cmds.resolve import find_geometry
from dgsim.graph import Attribute, Node
from dgsim.nodes.mesh import MeshShape
from dgsim_ui.attributes import plug_menu
from dgsim_ui.attributes.data_rows import LinkRow
from dgsim_ui.attributes.row import small_button
from dgsim_ui.attributes.subject import Subject


class TargetRow(LinkRow):
    """It offers the scene's meshes."""

    def __init__(self, subject: Subject, name: str, attribute: Attribute) -> None:
        super().__init__(subject, name, attribute)
        self.chooser = small_button("▾", "choose", self._offer, "Choose a mesh.")
        self.line.addWidget(self.chooser)

    def choices(self) -> QMenu:
        menu, subject = plug_menu.new_menu(self), self.subject
        plug_menu.add_item(menu, self, "None", lambda: subject.disconnect(subject.plugs(self.name)))
        for shape in subject.session.graph.nodes:
            if shape.type_name == MeshShape.type_name and not shape["intermediateObject"].stored_value:
                plug_menu.add_item(menu, self, str(shape.parent or shape), partial(self._connect, shape))
        return menu

    def _offer(self) -> None:
        self.choices().popup(self.chooser.mapToGlobal(self.chooser.rect().bottomLeft()))

    def _connect(self, shape: Node) -> None:
        session = self.subject.session
        with session.step():
            for plug in self.subject.plugs(self.name):
                held = plug.node["body"].source if "body" in plug.node else plug
                source = target_surface(find_geometry(shape), (held or plug).node)
                if plug.source is not source:
                    session.run("connectAttr", source, plug, force=True)
