"""Widgets that each show and set one of the tools' options."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QWidget,
)

from dgsim_ui import theme
from dgsim_ui.tools.options import Options

_SLIDER_STEPS = 100
_BUTTONS = f"""
QPushButton {{ background: {theme.RAISED}; border: none; border-radius: 2px; padding: 3px 2px; }}
QPushButton:hover {{ background: {theme.LOCKED}; }}
QPushButton:checked, QPushButton:pressed {{ background: {theme.ACCENT}; color: white; }}
"""


def row(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    holder.setStyleSheet(_BUTTONS)
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(2)
    for widget in widgets:
        layout.addWidget(widget, 1)
    return holder


def button(text: str, name: str) -> QPushButton:
    made = QPushButton(text)
    made.setObjectName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return made


def switch(options: Options, name: str, text: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setObjectName(name)
    box.setChecked(getattr(options.now, name))
    box.toggled.connect(partial(options.set, name))
    options.changed.connect(lambda: box.setChecked(getattr(options.now, name)))
    return box


def choice(options: Options, name: str, values: Iterable[str]) -> QWidget:
    """A button for each value, which is also its object name."""
    buttons = {value: button(value.title(), value) for value in values}
    holder = row(*buttons.values())
    group = QButtonGroup(holder)
    for each in buttons.values():
        each.setCheckable(True)
        group.addButton(each)
    group.buttonClicked.connect(lambda clicked: options.set(name, clicked.objectName()))
    buttons[getattr(options.now, name)].setChecked(True)
    options.changed.connect(lambda: buttons[getattr(options.now, name)].setChecked(True))
    return holder


class Number(QWidget):
    """A field with the option's name, and a slider from 0 to a soft maximum."""

    def __init__(self, options: Options, name: str, least: float, most: float) -> None:
        super().__init__()
        self._options, self._name, self._soft_max = options, name, 1.0
        self.field, self._slider = QDoubleSpinBox(), QSlider(Qt.Orientation.Horizontal)
        self.field.setObjectName(name)
        self.field.setLocale(QLocale.c())
        self.field.setDecimals(4)
        self.field.setRange(least, most)
        self.field.setSingleStep(0.05)
        self.field.setKeyboardTracking(False)
        self.field.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.field.setFixedWidth(72)
        self._slider.setRange(0, _SLIDER_STEPS)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.field)
        layout.addWidget(self._slider, 1)
        self.field.valueChanged.connect(partial(options.set, name))
        self._slider.valueChanged.connect(lambda at: self.field.setValue(at / _SLIDER_STEPS * self._soft_max))
        options.changed.connect(self._show)
        self._show()

    def set_soft_max(self, value: float) -> None:
        self._soft_max = value
        self._show()

    def _show(self) -> None:
        value = getattr(self._options.now, self._name)
        with QSignalBlocker(self.field), QSignalBlocker(self._slider):
            self.field.setValue(value)
            self._slider.setValue(round(min(max(value / self._soft_max, 0), 1) * _SLIDER_STEPS))
