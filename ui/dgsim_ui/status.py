"""The status bar: the last message, what the solver is doing, and on which device."""

from __future__ import annotations

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy

from dgsim_ui import theme
from dgsim_ui.messages import Message, plain_label, tooltip
from dgsim_ui.window import Editor

_SHOWN_MS = {"note": 6000, "warning": 30_000, "error": 30_000}


def install(editor: Editor) -> None:
    bar, player = editor.statusBar(), editor.player
    message, activity, device = plain_label(), plain_label(), plain_label()
    for name, label in (("message", message), ("activity", activity), ("device", device)):
        label.setObjectName(name)
        label.setContentsMargins(6, 0, 6, 0)
    message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    device.setStyleSheet(f"color: {theme.DIM_TEXT}")
    # No moving bar: with software OpenGL, each of its steps would take a core from the solver.
    activity.setStyleSheet(f"color: {theme.CHANGED}")
    bar.addWidget(message, 1)
    for widget in (activity, device):
        bar.addPermanentWidget(widget)
    bar.setSizeGripEnabled(False)
    fading = QTimer(bar, singleShot=True)

    def show(told: Message) -> None:
        message.setText(told.text.replace("\n", " "))
        message.setToolTip(tooltip(told.text))
        message.setStyleSheet(f"color: {theme.LEVELS[told.level]}")
        if told.text:
            fading.start(_SHOWN_MS[told.level])

    def show_solver() -> None:
        activity.setText(player.activity)
        device.setText(player.device if player.is_simulating else "Simulation is off")

    fading.timeout.connect(lambda: show(Message("note", "")))
    editor.session.told.connect(show)
    for signal in (player.activity_changed, player.simulating_changed, player.reached):
        signal.connect(lambda *_: show_solver())
    show_solver()
