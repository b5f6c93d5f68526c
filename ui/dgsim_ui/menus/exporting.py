"""Exporting geometry, from true states only."""

from __future__ import annotations

from pathlib import Path

from dgsim import DgsimError, cmds
from dgsim.cmds.exchange import file_path, planned_export
from dgsim.cmds.resolve import find_geometry
from dgsim.graph import Node
from dgsim.nodes.nucleus import Deformable
from dgsim_ui.menus import operands as on
from dgsim_ui.menus.dialog import OptionsDialog
from dgsim_ui.menus.item import Flags, Option
from dgsim_ui.menus.waiting import after_simulating, busy
from dgsim_ui.window import Editor

SIMULATED, SELECTION = "all that is simulated", "the selection"
_FILES = "USD (*.usdc *.usda *.usd);;Alembic (*.abc);;Point cache (*.pc2);;OBJ (*.obj)"
_DOC = (
    "Write the meshes frame by frame, as USD, Alembic, PC2 or OBJ by the file's extension. "
    "Frames that are missing or only a preview are simulated first."
)


class ExportDialog(OptionsDialog):
    def __init__(self, editor: Editor) -> None:
        graph = editor.session.graph
        has_cloth = any(isinstance(node, Deformable) for node in graph.nodes)
        options = [
            Option("path", "save", files=_FILES, label="File", is_required=True),
            Option("what", "choice", SIMULATED if has_cloth else SELECTION, [SIMULATED, SELECTION]),
            Option("start", "number", _tidy(graph.settings.min_time), label="First Frame"),
            Option("end", "number", _tidy(graph.settings.max_time), label="Last Frame"),
            Option("step", "number", 1, label="Step"),
        ]
        super().__init__(editor, "Export", _DOC, options, self._export)
        self._editor, self._may_replace = editor, Path()
        self.fields["path"].browsed.connect(self._allow_replacing)  # the file dialog has asked
        if scene := cmds.file(query=True, sceneName=True):
            self.show_values({"path": Path(scene).with_suffix(".usdc")})

    def _allow_replacing(self, path: Path) -> None:
        self._may_replace = path

    def _meshes(self, what: str) -> list[Node]:
        session = self._editor.session
        if what == SELECTION:
            on.meshes(session)
            return [geometry.transform for geometry in on.selected_geometry(session)]
        if cloths := [node for node in session.graph.nodes if isinstance(node, Deformable)]:
            return [find_geometry(cloth).transform for cloth in cloths]
        raise DgsimError("The scene has no cloth, soft body or strands; make some, or export the selection.")

    def _export(self, flags: Flags) -> None:
        editor, meshes = self._editor, self._meshes(flags["what"])
        path, start, end = file_path(flags["path"]).absolute(), flags["start"], flags["end"]
        if end < start:
            raise DgsimError(f"The frames cannot run from {start:g} back to {end:g}; swap them.")
        planned_export(meshes, path, start, end, flags["step"])  # before any time is spent on simulating
        if path.exists() and path != self._may_replace:
            self._allow_replacing(path)
            raise DgsimError(f"{path} exists; press Export again to replace it.")

        def write() -> None:
            with busy(
                editor, f"Writing {path.name}", done=f"Exported frames {start:g} to {end:g} to {path}."
            ):
                editor.session.run("exportGeometry", meshes, path, start=start, end=end, step=flags["step"])

        after_simulating(editor, "Export", end, write)


def _tidy(frame: float) -> float:
    return int(frame) if frame.is_integer() else frame
