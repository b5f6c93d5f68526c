"""The dependency graph as boxes and wires: creating, wiring, and what is dirty and what each node cost."""

from dgsim_ui.node_graph.panel import NodeEditor
from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    editor.add_dock("Node Editor", lambda: NodeEditor(editor), "bottom", is_open=False)
