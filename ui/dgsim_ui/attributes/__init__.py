"""The attribute editor: a panel for any node, made from its schema."""

from __future__ import annotations

from dgsim_ui.attributes.panel import AttributeEditor
from dgsim_ui.window import Editor

TITLE = "Attribute Editor"


def install(editor: Editor) -> None:
    editor.add_dock(TITLE, lambda: AttributeEditor(editor), "right", shortcut="Ctrl+A")
    editor.session.inspect_requested.connect(lambda node: editor.show_panel(TITLE).inspect(node))
