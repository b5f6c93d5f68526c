"""The Display menu, and the tool bar above the view."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QToolButton

from dgsim_ui import theme
from dgsim_ui.messages import menu_text
from dgsim_ui.viewport.camera import VIEWS
from dgsim_ui.viewport.colouring import Colouring, choices
from dgsim_ui.viewport.icons import icon
from dgsim_ui.viewport.layers import LAYERS
from dgsim_ui.viewport.picture import SHADED, SHADINGS
from dgsim_ui.viewport.view import Viewport
from dgsim_ui.window import Editor

_SHEET = f"""
QToolBar {{ spacing: 1px; padding: 1px 3px; }}
QToolBar::separator {{ background: {theme.RAISED}; width: 1px; margin: 4px; }}
QToolButton {{ border: none; border-radius: 3px; padding: 1px; }}
QToolButton:hover {{ background: {theme.RAISED}; }}
QToolButton:checked {{ background: #3d566e; }}
QToolButton[popupMode="2"] {{ padding: 3px 12px 3px 3px; }}
QToolButton::menu-indicator {{ subcontrol-position: right center; right: 2px; }}
"""


class Controls(QObject):
    """The shading and the overlays are remembered from one run to the next."""

    def __init__(self, editor: Editor, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._editor, self._viewport, self._display = editor, viewport, viewport.display
        viewport.tool_bar.setStyleSheet(_SHEET)
        for add_section in (self._add_camera, self._add_shading, self._add_overlays, self._add_colouring):
            if viewport.tool_bar.actions():
                editor.menu("Display").addSeparator()
                viewport.tool_bar.addSeparator()
            add_section()

    def _add_camera(self) -> None:
        editor, viewport = self._editor, self._viewport
        for view in VIEWS:
            editor.add_action(f"Display/View/{view}", partial(self._look, view))
        self._add_menu_button("View", editor.menu("Display/View"))
        editor.add_action("Display/Frame Selection", viewport.frame_selection, "F")
        editor.add_action("Display/Frame All", viewport.frame, "A")

    def _add_shading(self) -> None:
        kept, group = self._editor.settings.value("viewport/shading"), QActionGroup(self)
        self._display.shading = kept if kept in SHADINGS else SHADED
        for shading, key in zip(SHADINGS, ("4", "5", "6"), strict=True):
            is_on = shading == self._display.shading
            action = self._editor.add_action(
                f"Display/{shading}", partial(self._shade, shading), key, checked=is_on
            )
            self._add_button(group.addAction(action))

    def _add_overlays(self) -> None:
        for layer in {layer.switch: layer for layer in LAYERS if layer.switch}.values():
            is_on = bool(self._editor.settings.value(f"viewport/{layer.switch}", layer.is_on_at_first, bool))
            (self._display.overlays.add if is_on else self._display.overlays.discard)(layer.switch)
            switch = partial(self._switch, layer.switch)
            self._add_button(self._editor.add_action(f"Display/{layer.switch}", switch, checked=is_on))

    def _add_colouring(self) -> None:
        self._colour_menu = self._editor.menu("Display/Colour By")
        self._colour_menu.aboutToShow.connect(self._list_colourings)
        self._add_menu_button("Colour", self._colour_menu)
        self._list_plain_colouring()

    def _add_button(self, action: QAction) -> None:
        if picture := icon(action.text()):
            action.setIcon(picture)
            action.setIconVisibleInMenu(False)
            key = action.shortcut().toString()
            action.setToolTip(f"{action.text()} ({key})" if key else action.text())
            self._viewport.tool_bar.addAction(action)

    def _add_menu_button(self, title: str, menu: QMenu) -> None:
        button = QToolButton(text=title, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setObjectName(f"{title.lower()}_button")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setMenu(menu)
        self._viewport.tool_bar.addWidget(button)

    def _look(self, view: str) -> None:
        self._viewport.camera.look(view)
        self._viewport.redraw()

    def _shade(self, shading: str, _is_on: bool) -> None:
        self._display.shading = shading
        self._editor.settings.setValue("viewport/shading", shading)
        self._viewport.redraw()

    def _switch(self, overlay: str, is_on: bool) -> None:
        (self._display.overlays.add if is_on else self._display.overlays.discard)(overlay)
        self._editor.settings.setValue(f"viewport/{overlay}", is_on)
        self._viewport.redraw()

    def _list_plain_colouring(self) -> None:
        self._colour_menu.clear()
        self._add_choice("None", None)

    def _list_colourings(self) -> None:
        self._list_plain_colouring()
        kind = ""
        for choice in choices(self._display.picture(self._viewport.shows_vertices)):
            if choice.name and choice.kind != kind:
                self._colour_menu.addSeparator()
                self._colour_menu.addAction(kind := choice.kind).setEnabled(False)
            self._add_choice(choice.name or choice.kind, choice)

    def _add_choice(self, title: str, choice: Colouring | None) -> None:
        action = self._colour_menu.addAction(menu_text(title))
        action.setCheckable(True)
        action.setChecked(choice == self._display.colouring)
        action.triggered.connect(lambda: self._colour_by(choice))

    def _colour_by(self, choice: Colouring | None) -> None:
        self._display.colouring = choice
        self._viewport.redraw()
