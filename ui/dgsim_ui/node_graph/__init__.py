"""The dependency graph as boxes and wires: creating, wiring, and what is dirty and what each node cost."""

from PySide6.QtWidgets import QWidget

from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    def build() -> QWidget:
        from dgsim_ui.node_graph.panel import NodeEditor

        return NodeEditor(editor)

    editor.add_dock("Node Editor", build, "bottom", is_open=False)
