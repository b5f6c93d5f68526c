"""Colours for Python."""

from __future__ import annotations

import keyword
import re

from PySide6.QtGui import QColor, QSyntaxHighlighter

from dgsim_ui import theme

_COLOURS = {
    "comment": theme.DIM_TEXT,
    "string": theme.CONNECTED,
    "keyword": theme.KEYED,
    "call": theme.CHANGED,
    "number": theme.STALE,
}
_LONG_QUOTES = ['"""', "'''"]
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<long>\"\"\"|''')"
    r"|(?P<string>\"(?:\\.|[^\"\\])*\"?|'(?:\\.|[^'\\])*'?)"
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)"
    r"|(?P<call>\b[A-Za-z_]\w*(?=\())"
    r"|(?P<number>\b\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?)"
)
_MESSAGE = re.compile(r"# (Warning|Error): ")


class PythonHighlighter(QSyntaxHighlighter):
    """A block's state is the index of the long quote that it leaves open, or -1."""

    def highlightBlock(self, text: str) -> None:
        place, state = 0, self.previousBlockState()
        while True:
            if state >= 0:
                end = text.find(_LONG_QUOTES[state], place)
                self._colour(place, len(text) if end < 0 else end + 3, _COLOURS["string"])
                if end < 0:
                    break
                place, state = end + 3, -1
            if not (token := _TOKEN.search(text, place)):
                break
            if token.lastgroup == "long":
                state = _LONG_QUOTES.index(token[0])
            message = _MESSAGE.match(token[0])
            usual = _COLOURS.get(token.lastgroup or "", _COLOURS["string"])
            self._colour(*token.span(), theme.LEVELS[message[1].lower()] if message else usual)
            place = token.end()
        self.setCurrentBlockState(state)

    def _colour(self, start: int, end: int, colour: str) -> None:
        self.setFormat(start, end - start, QColor(colour))
