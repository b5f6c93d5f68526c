"""The tool bar that holds the time slider, the range and the transport buttons."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QSizePolicy, QToolBar, QToolButton, QWidget

from dgsim.base.units import FRAME_RATES
from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.session import Changes
from dgsim_ui.timeline.icons import icon
from dgsim_ui.timeline.number_field import NumberField
from dgsim_ui.timeline.range_slider import RangeSlider
from dgsim_ui.timeline.slider import TimeSlider
from dgsim_ui.window import Editor

# By the flag of `playbackOptions`: the scene's setting, and what it means.
_RANGE_ENDS = {
    "animationStartTime": ("animation_start", "The start of the animation"),
    "minTime": ("min_time", "The start of the playback range"),
    "maxTime": ("max_time", "The end of the playback range"),
    "animationEndTime": ("animation_end", "The end of the animation"),
}
_TRANSPORT = {
    "Go to Start": "start",
    "Previous Frame": "previous frame",
    "Previous Key": "previous key",
    "Play": "play",
    "Next Key": "next key",
    "Next Frame": "next frame",
    "Go to End": "end",
}
_USUAL_RATES = {*FRAME_RATES.values(), 23.976, 29.97, 120.0}
_SHEET = f"""
QToolButton {{ border: none; border-radius: 3px; padding: 2px 4px; }}
QToolButton:hover {{ background: {theme.RAISED}; }}
QToolButton:pressed {{ background: {theme.FIELD}; }}
QToolButton:checked {{ background: {theme.ACCENT}; color: white; }}
QToolButton#Simulate:!checked {{ background: {theme.RAISED}; color: {theme.DIM_TEXT}; }}
QToolButton#Cancel:enabled {{ background: {theme.RAISED}; color: {theme.LEVELS["error"]}; }}
"""


class TimeBar(QToolBar):
    def __init__(self, editor: Editor) -> None:
        super().__init__("Timeline", editor)
        self._editor, self._session, self._player = editor, editor.session, editor.player
        session, player = self._session, self._player
        self.slider, self.range_slider = TimeSlider(session, player), RangeSlider(session)
        self.frame_field = NumberField(
            session, "currentFrame", "The current frame", lambda at: player.go_to(at)
        )
        self.range_fields = {
            flag: NumberField(session, flag, doc, partial(self._set_end, flag))
            for flag, (_, doc) in _RANGE_ENDS.items()
        }
        self.rate_box = QComboBox(toolTip="Frames a second. Keys stay on their frames.")
        self.rate_box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rate_box.activated.connect(self._set_rate)
        pictures = _TRANSPORT | {"Set Key": "key", "Loop": "loop", "Simulate": "", "Cancel": ""}
        self.buttons = {title: self._button(title, picture) for title, picture in pictures.items()}
        editor.action("Time/Simulate").setToolTip(
            tooltip("Off, cloth shows its input and nothing is simulated.")
        )
        self.slider.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        titles = "Set Key", "Delete Key", "Simulate Playback Range"
        self.slider.addActions([editor.action(f"Time/{title}") for title in titles])

        self.setObjectName("Timeline")
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.addWidget(self._arranged())
        self.frame_field.show_number(session.graph.time)
        self.slider.marked.connect(self.frame_field.show_number)
        session.changed.connect(self._follow)
        player.playing_changed.connect(self._show_playing)
        player.activity_changed.connect(self._show_activity)
        self._follow(Changes(is_new_scene=True))
        self._show_activity(player.activity)

    def _button(self, title: str, picture: str) -> QToolButton:
        action, button = self._editor.action(f"Time/{title}"), QToolButton()
        if picture:
            action.setIcon(icon(picture))
            action.setIconVisibleInMenu(False)
        if shortcut := action.shortcut().toString():
            action.setToolTip(f"{title} ({shortcut})")
        button.setObjectName(title)
        button.setDefaultAction(action)
        button.setIconSize(QSize(16, 16))
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setMinimumHeight(22)
        button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        return button

    def _arranged(self) -> QWidget:
        start, first, last, end = self.range_fields.values()
        rows: list[list[list[QWidget]]] = [
            [[self.slider], [self.frame_field, *(self.buttons[title] for title in _TRANSPORT)]],
            [
                [start, first, self.range_slider, last, end],
                [
                    self.rate_box,
                    *(self.buttons[title] for title in ("Set Key", "Loop", "Simulate", "Cancel")),
                ],
            ],
        ]
        body = QWidget()
        body.setStyleSheet(_SHEET)
        body.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        grid = QGridLayout(body)
        grid.setContentsMargins(3, 2, 3, 0)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        for row, cells in enumerate(rows):
            for column, widgets in enumerate(cells):
                line = QHBoxLayout()
                line.setSpacing(3)
                for widget in widgets:
                    line.addWidget(widget)
                grid.addLayout(line, row, column)
        return body

    def _set_end(self, flag: str, frame: float) -> None:
        self._session.run("playbackOptions", **{flag: frame})

    def _set_rate(self) -> None:
        self._session.attempt("currentUnit", time=f"{self.rate_box.currentData():g}fps")

    def _follow(self, changes: Changes) -> None:
        graph = self._session.graph
        if changes.any_of("settings"):
            for flag, (setting, _) in _RANGE_ENDS.items():
                self.range_fields[flag].show_number(getattr(graph.settings, setting))
            rates = sorted({*_USUAL_RATES, graph.settings.frame_rate})
            self.rate_box.clear()
            for rate in rates:
                self.rate_box.addItem(f"{rate:g} fps", rate)
            self.rate_box.setCurrentIndex(rates.index(graph.settings.frame_rate))
            self.range_slider.update()

    def _show_playing(self, is_playing: bool) -> None:
        action = self._editor.action("Time/Play")
        action.setIcon(icon("stop" if is_playing else "play"))
        action.setToolTip(f"{'Stop' if is_playing else 'Play'} ({action.shortcut().toString()})")

    def _show_activity(self, activity: str) -> None:
        self._editor.action("Time/Cancel").setToolTip(tooltip(f"Cancel (Esc)\n{activity}".strip()))
