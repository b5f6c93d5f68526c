"""Attributes and the solver's figures over time."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from dgsim_ui.window import Editor

_TITLE = "Plots"


def install(editor: Editor) -> None:
    """Add the Plots dock, which opens when another panel asks for a plot."""

    def build() -> QWidget:
        from dgsim_ui.plots.panel import PlotsPanel  # pyqtgraph is slow to import

        return PlotsPanel(editor.session, editor.player)

    editor.add_dock(_TITLE, build, "bottom", is_open=False)
    editor.session.plot_requested.connect(lambda plug: editor.show_panel(_TITLE).plot(plug))
