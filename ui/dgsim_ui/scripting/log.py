"""What the history shows. It is gathered from the start, whether or not the panel is open."""

from __future__ import annotations

from typing import Literal

import attrs
from PySide6.QtCore import QObject, Signal

from dgsim_ui.messages import Message
from dgsim_ui.session import Session

Kind = Literal["code", "output", "note", "warning", "error"]


@attrs.frozen
class Line:
    kind: Kind
    text: str


class Log(QObject):
    grew = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lines: list[Line] = []
        self._time: Line | None = None
        session.echoed.connect(self._hear_echo)
        session.told.connect(self._hear_message)

    def add(self, kind: Kind, text: str) -> None:
        """All but code is written as comments, so that any part of the history can be run."""
        if self._time:
            self.lines.append(self._time)
            self._time = None
        label = f"{kind.title()}: " if kind in ("warning", "error") else ""
        lines = text.splitlines() if kind == "code" else [f"# {line}" for line in (label + text).splitlines()]
        self.lines += [Line(kind, line) for line in lines]
        self.grew.emit()

    def _hear_echo(self, source: str) -> None:
        # Play and scrubbing would flood the history, so a time is shown when something else follows it.
        if source.startswith("cmds.currentTime(") and "\n" not in source:
            self._time = Line("code", source)
        else:
            self.add("code", source)

    def _hear_message(self, message: Message) -> None:
        self.add(message.level, message.text)
