"""The Select menu, the Maps menu's painting, and the viewport's tool buttons."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QMenu

from dgsim import DgsimError
from dgsim.cmds.resolve import Geometry
from dgsim.geometry.regions import Regions
from dgsim_ui.messages import menu_text
from dgsim_ui.tools.icons import icon
from dgsim_ui.tools.toolbox import Toolbox
from dgsim_ui.window import Editor

TOOLS = {"select": "Select/Select Tool", "move": "Select/Move Tool", "paint": "Maps/Paint Tool"}
_NO_LOOP = "No edge is selected; select both ends of one, or double-click it."
_NO_BORDER = "The selected surface is closed, so it has no border."


def add_actions(editor: Editor, toolbox: Toolbox) -> None:
    _add_switches(editor, toolbox)
    selection, menu = toolbox.selection, editor.menu("Select")
    menu.addSeparator()
    editor.add_action("Select/All", selection.select_all, "Ctrl+Shift+A")
    editor.add_action("Select/Deselect All", selection.clear, "Alt+D")
    editor.add_action("Select/Inverse", selection.invert, "Ctrl+Shift+I")
    menu.addSeparator()
    editor.add_action("Select/Grow", partial(selection.extend, Regions.grown), ">")
    editor.add_action("Select/Shrink", partial(selection.extend, Regions.shrunk), "<")
    editor.add_action("Select/Edge Loop", partial(selection.extend, Regions.loops, _NO_LOOP))
    editor.add_action("Select/Border", partial(selection.extend, Regions.borders, _NO_BORDER))
    editor.add_action("Select/Shell", partial(selection.extend, Regions.shells))
    menu.addSeparator()
    editor.add_action("Select/Save as Vertex Group…", partial(_ask_group_name, editor, toolbox))
    groups = editor.menu("Select/Vertex Group")
    groups.aboutToShow.connect(partial(_list_groups, groups, toolbox))
    maps = editor.menu("Maps/Paint")
    maps.aboutToShow.connect(partial(_list_maps, maps, toolbox))
    editor.add_action("Maps/Flood", toolbox.map.flood)
    editor.add_action("Maps/Mirror + to -", partial(toolbox.map.mirror, "+"))
    editor.add_action("Maps/Mirror - to +", partial(toolbox.map.mirror, "-"))


def _add_switches(editor: Editor, toolbox: Toolbox) -> None:
    selection, options, bar = toolbox.selection, toolbox.options, toolbox.viewport.tool_bar
    actions: dict[str, QAction] = {}
    for (tool, path), shortcut in zip(TOOLS.items(), "QWY", strict=True):
        actions[tool] = editor.add_action(path, lambda _, it=tool: toolbox.use(it), shortcut, checked=False)
    editor.menu("Select").addSeparator()
    # As in Maya, F8 also leads back to the vertices.
    actions["object"] = editor.add_action(
        "Select/Object Mode", lambda is_on: selection.set_vertex_mode(not is_on), "F8", checked=True
    )
    actions["vertex"] = editor.add_action(
        "Select/Vertex Mode", lambda _: selection.set_vertex_mode(True), "F9", checked=False
    )
    actions["through"] = editor.add_action(
        "Select/Select Through", partial(options.set, "selects_through"), checked=False
    )
    others = bar.actions()
    for name, action in actions.items():
        keys = action.shortcut().toString()
        action.setIcon(icon(name))
        action.setIconVisibleInMenu(False)
        action.setToolTip(f"{action.text()} ({keys})" if keys else action.text())
        bar.addAction(action)
        if name in ("paint", "through"):
            bar.addSeparator()
    for action in others:  # the tools come first
        bar.removeAction(action)
        bar.addAction(action)

    def show() -> None:
        on = {toolbox.current, "vertex" if selection.is_vertex_mode else "object"}
        for name, action in actions.items():
            action.setChecked(options.now.selects_through if name == "through" else name in on)

    for signal in (toolbox.tool_changed, selection.mode_changed, options.changed):
        signal.connect(show)
    show()


def _ask_group_name(editor: Editor, toolbox: Toolbox) -> None:
    selection = toolbox.selection
    if not selection.vertices:
        raise DgsimError("No vertices are selected; press F9 and select some to save as a group.")
    taken = {name for geometry in selection.geometries() for name in selection.group_names(geometry)}
    dialog = QInputDialog(editor)
    dialog.setObjectName("groupName")
    dialog.setWindowTitle("Save as Vertex Group")
    dialog.setLabelText("Name (a group of this name is replaced):")
    dialog.setTextValue(next(name for n in range(len(taken) + 1) if (name := f"group{n + 1}") not in taken))

    def save(name: str) -> None:
        with editor.session.telling_errors():
            selection.save_group(name.strip())

    dialog.textValueSelected.connect(save)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _list_groups(menu: QMenu, toolbox: Toolbox) -> None:
    menu.clear()
    selection = toolbox.selection
    geometries = selection.geometries()

    def select(geometry: Geometry, name: str) -> None:
        with toolbox.session.telling_errors():
            selection.select_group(geometry, name)

    for geometry in geometries:
        for name in selection.group_names(geometry):
            label = name if len(geometries) == 1 else f"{geometry.transform}: {name}"
            menu.addAction(menu_text(label), partial(select, geometry, name))
    if menu.isEmpty():
        menu.addAction("Select a mesh that has groups").setEnabled(False)


def _list_maps(menu: QMenu, toolbox: Toolbox) -> None:
    menu.clear()
    choices = toolbox.choices()
    for index, (label, node, name) in enumerate(choices):
        if index and node is not choices[index - 1][1]:
            menu.addSeparator()
        menu.addAction(menu_text(label), partial(toolbox.paint, node, name))
    if not choices:
        menu.addAction("Select a cloth or a collider").setEnabled(False)
