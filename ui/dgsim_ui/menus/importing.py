"""Importing geometry, with its size in metres on show while its units are chosen."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer

from dgsim import DgsimError
from dgsim.base.units import METRES_PER_UNIT
from dgsim.cmds.exchange import animation_range
from dgsim.cmds.file_names import picked
from dgsim.cmds.resolve import file_path
from dgsim.formats import GeometryFile
from dgsim.formats.extensions import CACHE_EXTENSIONS, GEOMETRY_EXTENSIONS
from dgsim.nodes.point_cache import read_shared
from dgsim_ui import theme
from dgsim_ui.menus.dialog import OptionsDialog, paragraph
from dgsim_ui.menus.item import Flags, Option
from dgsim_ui.menus.object_list import ObjectList
from dgsim_ui.menus.waiting import busy
from dgsim_ui.messages import plain_label
from dgsim_ui.window import Editor

GEOMETRY_FILES = f"Geometry (*{' *'.join(GEOMETRY_EXTENSIONS)})"
_CACHE_FILES = f"Point caches (*{' *'.join(CACHE_EXTENSIONS)})"
_DOC = "Check the size: cloth only moves rightly at its real scale. A point cache animates the mesh."
_USUAL_METRES = (0.05, 20)  # the longest side of a garment, a body or a set
_OPTIONS = [
    Option("path", "open", files=GEOMETRY_FILES, label="File", is_required=True),
    Option("cache", "open", files=_CACHE_FILES, label="Point Cache", hint="none"),
    Option("take", "choice", choices=[""], hint="the file's own choice"),
    Option("step", "number", label="Pose Every", unit="frames", hint="1", doc="Give 0.25 for fast limbs."),
    Option("units", "choice", choices=list(METRES_PER_UNIT), hint="as declared, or else the scene's"),
    Option("upAxis", "choice", choices=["y", "z"], hint="as declared, or else y"),
    Option("fps", "number", label="Frame Rate", hint="as declared, or else the scene's"),
    Option("fitRange", "switch", True, label="Fit Playback", doc="Play the frames that the animation has."),
]
_readers = ThreadPoolExecutor(1, "dgsim-import")


def _read(path: str, cache: str, take: str | None, fps: float) -> tuple[GeometryFile, Any]:
    """While the result is held, importing does not read the files again."""
    contents = read_shared(str(file_path(path)), as_geometry=True, take=take, fps=fps)
    return contents, read_shared(str(file_path(cache)), as_geometry=False, fps=fps) if cache else None


class ImportDialog(OptionsDialog):
    def __init__(self, editor: Editor, path: Path, cache: Path | None = None) -> None:
        super().__init__(editor, "Import", _DOC, _OPTIONS, self._import)
        self._editor = editor
        self.size_label, self.contents_label = plain_label(), paragraph("", theme.DIM_TEXT)
        self.objects = ObjectList()
        self.objects.edited.connect(self._show_contents)
        self.form.insertRow(1, "Objects", self.objects)
        self._offer(None)
        self.form.addRow("Contents", self.contents_label)
        self.form.addRow("Size", self.size_label)
        self.advice = paragraph("", theme.LEVELS["warning"])
        self.form.addRow(self.advice)
        self.reset_button.hide()
        self._contents: GeometryFile | None = None
        self._poller = QTimer(self, interval=15)
        self._poller.timeout.connect(self._take_reading)
        self.show_values({"path": path, "cache": cache})
        self._reading: Future[tuple[GeometryFile, Any]] = Future()
        self._start_reading()
        self.fields["path"].edited.connect(lambda: self._offer(None))
        for name in ("path", "cache", "take"):
            self.fields[name].edited.connect(self._start_reading)
        for name in ("units", "upAxis"):
            self.fields[name].edited.connect(self._show_size)
        self.fields["units"].setFocus()
        self.show_error("")

    def _start_reading(self) -> None:
        self._reading.cancel()
        self._contents = None
        self.ok_button.setEnabled(False)
        self.contents_label.setText("Reading…")
        self._show_size()
        path, cache = (self.fields[name].input.text().strip() for name in ("path", "cache"))
        previous = self._reading  # holds the mesh, so that choosing a cache does not read it again
        take, fps = self.fields["take"].value(), self._editor.session.graph.settings.frame_rate
        self._reading = _readers.submit(lambda: (previous, _read(path, cache, take, fps))[1])
        self._poller.start()

    def _take_reading(self) -> None:
        if not self._reading.done():
            return
        self._poller.stop()
        try:
            self._contents, _ = self._reading.result()
        except DgsimError as error:
            self.contents_label.clear()
            self.show_error(str(error))
            return
        self._offer(self._contents)
        self._show_contents()

    def _offer(self, file: GeometryFile | None) -> None:
        """Its objects and takes, where there is a choice."""
        items, takes, box = file.meshes if file else [], file.takes if file else (), self.fields["take"].input
        self.objects.show_objects(
            [item.path for item in items], set(picked(file, None, Path())) if file else ()
        )
        if takes != tuple(map(box.itemData, range(1, box.count()))):
            with QSignalBlocker(box):
                box.clear()
                for text, take in ((self.fields["take"].option.hint, None), *zip(takes, takes, strict=True)):
                    box.addItem(text, take)
        self.form.setRowVisible(self.objects, len(items) > 1)
        self.form.setRowVisible(self.fields["take"], len(takes) > 1)
        self.form.setRowVisible(self.fields["step"], any(item.skin for item in items))

    def _show_contents(self) -> None:
        if not self._contents:
            return
        meshes = [self._contents.meshes[index] for index in self.objects.checked()]
        self.ok_button.setEnabled(bool(meshes))
        if not meshes:
            self.contents_label.setText("Check an object to import.")
            return
        cache = self._reading.result()[1]
        self._extent = np.ptp(np.concatenate([item.mesh.points for item in meshes]), axis=0)
        polygonal = sum(not item.mesh.is_curves for item in meshes)
        counts = {
            "mesh" if polygonal == 1 else "meshes": polygonal,
            "points": sum(len(item.mesh.points) for item in meshes),
            "faces": sum(len(item.mesh.topology.counts) for item in meshes),
            "curves": sum(len(item.mesh.topology.curve_counts) for item in meshes),
            "frames": max(
                (len(c.samples) for c in (cache, *(item.cache for item in meshes)) if c), default=0
            ),
        }
        self.contents_label.setText(", ".join(f"{n:,} {noun}" for noun, n in counts.items() if n))
        self._show_size()
        self.show_error("")

    def _show_size(self) -> None:
        self.advice.clear()
        if not self._contents:
            self.size_label.clear()
            return
        units, up_axis = (self.fields[name].value() for name in ("units", "upAxis"))
        usual = self._contents.metres_per_unit or self._editor.session.graph.settings.metres_per_unit
        wide, high, deep = size = self._extent * (METRES_PER_UNIT[units] if units else usual)
        if (up_axis or self._contents.up_axis) == "z":
            high, deep = deep, high
        self.size_label.setText(f"{wide:.4g} m wide, {high:.4g} m high, {deep:.4g} m deep")
        if not _USUAL_METRES[0] <= size.max() <= _USUAL_METRES[1]:
            self.advice.setText(f"That is very {'large' if size.max() > 1 else 'small'}; check the units.")

    def _import(self, flags: Flags) -> None:
        session, fits_range = self._editor.session, flags.pop("fitRange")
        path = file_path(flags.pop("path")).absolute()
        if "cache" in flags:
            flags["cache"] = file_path(flags["cache"]).absolute()
        if self._contents and (checked := self.objects.checked()) != picked(self._contents, None, path):
            flags["meshes"] = [f"/{self._contents.meshes[index].path}" for index in checked]
        with busy(self._editor, done=f"Imported {path.name}: {self.size_label.text()}."), session.step():
            transforms = session.run("importGeometry", path, **flags)
            spans = np.array([span for span in map(animation_range, transforms) if span]).round(3)
            if fits_range and len(spans) and spans.max() > spans.min():
                session.run("playbackOptions", minTime=np.floor(spans.min()), maxTime=np.ceil(spans.max()))
        if not session.graph.settings.min_time <= session.graph.time <= session.graph.settings.max_time:
            self._editor.player.rewind()
