"""Exporting geometry and volumes, from true states only."""

from __future__ import annotations

from pathlib import Path

from dgsim import DgsimError, cmds
from dgsim.cmds.exporting import planned_export
from dgsim.cmds.resolve import file_path, find_geometry
from dgsim.cmds.volume_files import volume_shapes
from dgsim.graph import Node
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.particles import NParticle
from dgsim_ui.menus import operands as on
from dgsim_ui.menus.dialog import OptionsDialog
from dgsim_ui.menus.item import Flags, Option
from dgsim_ui.menus.waiting import after_simulating, busy
from dgsim_ui.window import Editor

SIMULATED, SELECTION = "all that is simulated", "the selection"
_FILES = "USD (*.usdc *.usda *.usd);;Alembic (*.abc);;Point cache (*.pc2);;OBJ (*.obj);;nCache (*.xml)"
_DOC = (
    "Write the meshes frame by frame, as USD, Alembic, PC2, OBJ or nCache by the file's extension. "
    "Frames that are missing or only a preview are simulated first."
)
_VOLUME_DOC = (
    "Write the selected smoke, or else all of it, as an OpenVDB file for each frame. "
    "The frame's number replaces ####, or else goes before the extension."
)


class ExportDialog(OptionsDialog):
    def __init__(self, editor: Editor) -> None:
        graph = editor.session.graph
        has_cloth = any(isinstance(node, Deformable | NParticle) for node in graph.nodes)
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
        if cloths := [node for node in session.graph.nodes if isinstance(node, Deformable | NParticle)]:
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


class VolumeDialog(OptionsDialog):
    def __init__(self, editor: Editor) -> None:
        if not volume_shapes():
            raise DgsimError("The scene has no smoke; make some with Smoke > Create Pyro.")
        settings = editor.session.graph.settings
        options = [
            Option("path", "save", files="OpenVDB (*.vdb)", label="Files", is_required=True),
            Option("start", "number", _tidy(settings.min_time), label="First Frame"),
            Option("end", "number", _tidy(settings.max_time), label="Last Frame"),
        ]
        super().__init__(editor, "Export Volumes", _VOLUME_DOC, options, self._export)
        self._editor, self._may_replace = editor, Path()
        if scene := cmds.file(query=True, sceneName=True):
            self.show_values({"path": Path(scene).with_suffix(".####.vdb")})

    def _export(self, flags: Flags) -> None:
        editor, selected = self._editor, set(on.selected_nodes(self._editor.session))
        shapes = [shape for shape in volume_shapes() if selected & set(shape.lineage())] or volume_shapes()
        if not shapes:
            raise DgsimError("The scene no longer has any smoke.")
        path, start, end = file_path(flags["path"]).absolute(), flags["start"], flags["end"]
        files = planned_export([], path, start, end, volumes=(shapes, path)).volumes
        taken = next((file.path for file in files if file.path.exists()), None)
        if taken and path != self._may_replace:
            self._may_replace = path
            raise DgsimError(f"{taken} exists; press Export Volumes again to replace it.")

        def write() -> None:
            with busy(
                editor, f"Writing {path.name}", done=f"Exported frames {start:g} to {end:g} to {path}."
            ):
                editor.session.run("exportVolume", shapes, path, start=start, end=end)

        after_simulating(editor, "Export Volumes", end, write)


def _tidy(frame: float) -> float:
    return int(frame) if frame.is_integer() else frame
