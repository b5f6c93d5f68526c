"""The controls for the picked keys."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QToolButton, QWidget

from dgsim import DgsimError
from dgsim.cmds.keys import can_be_keyed
from dgsim.nodes.keyframes import Tangent
from dgsim_ui.messages import plain_label, tooltip
from dgsim_ui.plots import key_edits
from dgsim_ui.plots.key_chart import KeyChart
from dgsim_ui.plots.key_edits import KeyPoint
from dgsim_ui.timeline.number_field import NumberField

_TANGENTS = (Tangent.AUTO, Tangent.SPLINE, Tangent.CLAMPED, Tangent.LINEAR, Tangent.FLAT, Tangent.STEP)


class KeyBar(QWidget):
    def __init__(self, chart: KeyChart) -> None:
        super().__init__()
        self._chart, self._session = chart, chart.session
        self.frame_field = NumberField(self._session, "keyFrame", "The picked keys' frame", self._set_frame)
        self.value_field = NumberField(self._session, "keyValue", "The picked keys' value", self._set_value)
        self.value_field.setFixedWidth(72)
        self.tangent_box = QComboBox(
            placeholderText="Tangent", toolTip="How the curve passes through the keys"
        )
        self.tangent_box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tangent_box.addItems([tangent.name.title() for tangent in _TANGENTS])
        self.tangent_box.activated.connect(self._set_tangents)
        doc = "Key the plotted attributes at the present frame. A double click on a curve keys it there."
        self.add_button = self._button("Add Key", doc, self.add_keys)
        self.delete_button = self._button("Delete Key", "Delete the picked keys (Del)", self.delete_keys)
        self.fit_button = self._button(
            "Fit", "Show everything (A), or only the picked keys (F)", chart.frame_all
        )
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 2, 0)
        row.setSpacing(4)
        fields = plain_label("Frame"), self.frame_field, plain_label("Value"), self.value_field
        for widget in (*fields, self.tangent_box, self.add_button, self.delete_button, self.fit_button):
            row.addWidget(widget)
        chart.picked_changed.connect(self._show_picked)
        self._show_picked()

    def _button(self, text: str, doc: str, act: Callable[[], None]) -> QToolButton:
        button = QToolButton()
        button.setText(text)
        button.setToolTip(tooltip(doc))
        button.setAutoRaise(True)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(act)
        return button

    def add_keys(self) -> None:
        plugs = [trace.plug for trace in self._chart.traces]
        with self._session.telling_errors():
            # If none can be keyed, the first says why.
            plugs = [plug for plug in plugs if can_be_keyed(plug)] or plugs
            self._chart.pick_after_edit(key_edits.add(self._session, plugs, self._session.graph.time))

    def delete_keys(self) -> None:
        with self._session.telling_errors():
            key_edits.delete(self._session, self._chart.picked)

    def _set_frame(self, frame: float) -> None:
        picked = self._chart.picked
        frames = {key.frame for key in picked}
        if len(frames) != 1:
            raise DgsimError("The picked keys are on different frames; drag them, or pick one.")
        shift = frame - frames.pop()
        with self._session.step():
            key_edits.move(self._session, picked, shift, 0)
        self._chart.pick_after_edit(picked, shift)

    def _set_value(self, value: float) -> None:
        key_edits.set_value(self._session, self._chart.picked, value)

    def _set_tangents(self) -> None:
        with self._session.telling_errors():
            key_edits.set_tangents(self._session, self._chart.picked, self.tangent_box.currentText().lower())
        self._session.announce()
        self._show_picked()

    def _show_picked(self) -> None:
        picked = self._chart.picked
        for widget in (self.frame_field, self.value_field, self.tangent_box, self.delete_button):
            widget.setEnabled(bool(picked))
        self.add_button.setEnabled(bool(self._chart.traces))
        self.frame_field.show_number(_common({key.frame for key in picked}))
        self.value_field.show_number(_common({key.value for key in picked}))
        tangent = _common(
            {
                key.leaving.tangent
                for trace in self._chart.traces
                for key in trace.keys
                if KeyPoint(trace.plug, key.time, key.value) in picked
            }
        )
        self.tangent_box.setCurrentIndex(_TANGENTS.index(tangent) if tangent in _TANGENTS else -1)


def _common(numbers: set[float]) -> float | None:
    return numbers.pop() if len(numbers) == 1 else None
