"""The Script Editor: every edit as its `cmds` call, and Python or MEL to run."""

from __future__ import annotations

from dgsim_ui.scripting.log import Log
from dgsim_ui.scripting.panel import ScriptEditor, choose_and_save
from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    log = Log(editor.session)
    editor.add_dock("Script Editor", lambda: ScriptEditor(editor, log), "bottom", is_open=False)
    editor.add_action("File/Save Script", lambda: choose_and_save(editor)).setText("Save Script…")
