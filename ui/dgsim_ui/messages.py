"""What the editor tells the artist, and showing any text as it is written."""

from __future__ import annotations

import html
from typing import Literal

import attrs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

Level = Literal["note", "warning", "error"]


@attrs.frozen
class Message:
    level: Level
    text: str


def plain_label(text: str = "", parent: QWidget | None = None) -> QLabel:
    """Qt would otherwise take a name such as `<b>` for markup."""
    label = QLabel(parent)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    return label


def tooltip(text: str) -> str:
    """Plain text for `setToolTip`, which has no plain mode. It is wrapped to a readable width."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """For a menu, a tab or a button, where `&` would mark a shortcut."""
    return text.replace("&", "&&")
