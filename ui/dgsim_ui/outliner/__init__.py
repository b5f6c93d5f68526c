"""The scene's hierarchy, with renaming, hiding and isolating. Its rows and icons also serve the Lists."""

from dgsim_ui.outliner.panel import Outliner
from dgsim_ui.outliner.showing import Showing
from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    showing = Showing(editor)
    editor.add_dock("Outliner", lambda: Outliner(editor, showing), "left")
