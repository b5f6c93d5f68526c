"""Asking what to record, and showing how far it has come."""

from __future__ import annotations

import importlib
import os
import threading
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from dgsim import DgsimError, cmds
from dgsim.cmds.playblast import View
from dgsim_ui import theme, viewport
from dgsim_ui.messages import plain_label
from dgsim_ui.playblast.recordings import DRAWING, Order, Recording, RenderedRecording, ViewportRecording
from dgsim_ui.window import Editor

_FARTHEST_FRAME = 10**8
_FILTERS = "Movie (*.mp4 *.mov);;Numbered pictures (*.png *.jpg)"


class PlayblastDialog(QDialog):
    """It stays up while it records, which keeps the scene from being edited meanwhile."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setObjectName("playblast")
        self.setWindowTitle("Playblast")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._editor = editor
        self._recording: Recording | None = None
        self._replacing: Order | None = None  # what the artist has been asked about
        self._is_cancelled = False
        self._fields = self._make_fields()
        self.message = plain_label()
        self.message.setWordWrap(True)
        self.progress = QProgressBar()
        self.progress.hide()
        buttons = QDialogButtonBox()
        self.start_button = buttons.addButton("Playblast", QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel_button = buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.start_button.setDefault(True)
        buttons.accepted.connect(self._start)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        for widget in (self._fields, self.message, self.progress, buttons):
            layout.addWidget(widget)
        self.path.textChanged.connect(self._forget_question)
        self._forget_question()
        editor.closed.connect(self._abandon)
        # The writers are slow to import, so that is done while the artist reads the fields.
        threading.Thread(target=importlib.import_module, args=["dgsim.formats.footage"]).start()

    def _make_fields(self) -> QWidget:
        graph, remembered, usual = self._editor.session.graph, self._editor.settings, View()
        scene = Path(cmds.file(query=True, sceneName=True) or "playblast").absolute()
        self.path = QLineEdit(str(scene.with_suffix(".mp4")), minimumWidth=320)
        self.path.setToolTip("A movie such as shot.mp4, or pictures such as frames/shot.####.png")
        browse = QPushButton("Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        self.first = _number(graph.settings.min_time, -_FARTHEST_FRAME, _FARTHEST_FRAME)
        self.last = _number(graph.settings.max_time, -_FARTHEST_FRAME, _FARTHEST_FRAME)
        self.picture_width, self.picture_height = (
            _number(int(str(remembered.value(f"playblast/{side}", pixels))), 16, 9999, " px")
            for side, pixels in zip(("width", "height"), usual.size, strict=True)
        )
        self.source = QComboBox()
        if viewport.of(self._editor).canvas:
            self.source.addItem("The viewport, as it is shown", ViewportRecording)
        self.source.addItem("A render with shadows (slower; needs no OpenGL)", RenderedRecording)
        self.azimuth = _number(usual.azimuth, -360, 360, "° round")
        self.elevation = _number(usual.elevation, -90, 90, "° up")
        self.numbered = QCheckBox("Burn in the frame number", checked=True)

        fields = QWidget()
        form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 0, 0)
        form.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        camera = _row(self.azimuth, "and", self.elevation)
        form.addRow("File", _row(self.path, browse))
        form.addRow("Frames", _row(self.first, "to", self.last))
        form.addRow("Size", _row(self.picture_width, "×", self.picture_height))
        form.addRow("Draw from", self.source)
        form.addRow("Camera", camera)
        form.addRow("", self.numbered)

        def show_camera() -> None:
            form.setRowVisible(camera, self.source.currentData() is RenderedRecording)

        self.source.currentIndexChanged.connect(show_camera)
        show_camera()
        return fields

    def _browse(self) -> None:
        chooser = QFileDialog(self, "Playblast", self.path.text(), _FILTERS)
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setOption(QFileDialog.Option.DontConfirmOverwrite)
        chooser.setDefaultSuffix("mp4")
        chooser.filterSelected.connect(
            lambda kind: chooser.setDefaultSuffix("png" if "png" in kind else "mp4")
        )
        chooser.fileSelected.connect(self.path.setText)
        chooser.open()

    def _order(self) -> Order:
        from dgsim.formats.footage import check_footage_path, numbered_name

        if not self.path.text().strip():
            raise DgsimError("Give a file, such as shot.mp4 or frames/shot.####.png.")
        frames = range(self.first.value(), self.last.value() + 1)
        if not frames:
            raise DgsimError("The last frame is before the first; swap them.")
        path = Path(os.path.abspath(os.path.expanduser(self.path.text().strip())))
        check_footage_path(path)
        size = self.picture_width.value(), self.picture_height.value()
        view = View(size, self.azimuth.value(), self.elevation.value())
        view.check()
        return Order(numbered_name(path), frames, view, self.numbered.isChecked())

    def _start(self) -> None:
        from dgsim.formats.footage import first_taken

        try:
            order = self._order()
            if order != self._replacing and (taken := first_taken(order.path, order.frames)):
                self._replacing = order
                self.start_button.setText("Replace")
                self._say(f"{taken.name} exists already.", theme.LEVELS["warning"])
                return
            recording = self.source.currentData()(self, self._editor, order)
        except DgsimError as error:
            self._say(str(error), theme.LEVELS["error"])
            return
        for side, pixels in zip(("width", "height"), order.view.size, strict=True):
            self._editor.settings.setValue(f"playblast/{side}", pixels)
        self._forget_question()
        self._set_recording(recording)
        self._say("Starting the solver…")
        self.progress.reset()
        recording.advanced.connect(lambda stage, frame: self._advance(order, stage, frame))
        recording.ended.connect(lambda is_whole, words: self._finish(order, is_whole, words))

    def _advance(self, order: Order, stage: str, frame: int) -> None:
        frames = order.frames
        self._say(f"{stage} frame {min(frame, frames[-1])} of {frames[0]} to {frames[-1]}")
        self.progress.setRange(0, 2 * len(frames))
        done = min(max(frame - frames[0] + 1, 0), len(frames))
        self.progress.setValue(done + len(frames) * (stage == DRAWING))

    def _finish(self, order: Order, is_whole: bool, words: str) -> None:
        self._set_recording(None)
        if is_whole:
            self._editor.session.tell(
                f"Wrote frames {order.frames[0]} to {order.frames[-1]} to {order.path}."
            )
            self.accept()
        elif self._is_cancelled:
            self._editor.session.tell(words)
            self.reject()
        else:
            self._say(words, theme.LEVELS["error"])

    def reject(self) -> None:
        if self._recording is None:
            super().reject()
        elif not self._is_cancelled:
            self._is_cancelled = True
            self.cancel_button.setEnabled(False)
            self._recording.cancel()

    def _abandon(self) -> None:
        if self._recording:
            self._recording.abandon()
            self._recording = None
        self.reject()

    def _set_recording(self, recording: Recording | None) -> None:
        self._recording = recording
        self._fields.setEnabled(recording is None)
        self.start_button.setEnabled(recording is None)
        self.progress.setVisible(recording is not None)

    def _forget_question(self) -> None:
        self._replacing = None
        self.start_button.setText("Playblast")
        self._say("")

    def _say(self, text: str, colour: str = theme.TEXT) -> None:
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {colour}")
        self.message.setVisible(bool(text))


def _number(value: float, least: int, most: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, suffix=suffix)
    box.setValue(round(min(max(value, least), most)))
    box.setFixedWidth(104)
    return box


def _row(*parts: QWidget | str) -> QHBoxLayout:
    row = QHBoxLayout()
    for part in parts:
        if isinstance(part, str):
            part = plain_label(part)
            part.setFixedWidth(26)
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        row.addWidget(part)
    if isinstance(parts[-1], QSpinBox):
        row.addStretch()
    return row
