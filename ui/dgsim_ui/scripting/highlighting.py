"""Colours for Python and MEL."""

from __future__ import annotations

import keyword
import re

from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextDocument

from dgsim_ui import theme

_COLOURS = {
    "comment": theme.DIM_TEXT,
    "string": theme.CONNECTED,
    "keyword": theme.KEYED,
    "call": theme.CHANGED,
    "number": theme.STALE,
    "variable": theme.ACCENT,
    "flag": theme.STALE,
    "command": theme.CHANGED,
}
# What may span lines: how each starts, how it ends, and its kind.
_SPANS = [('"""', '"""', "string"), ("'''", "'''", "string"), ("/*", "*/", "comment")]
_MEL_WORDS = "break case continue default do else false float for global if in int matrix no off on proc"
_MEL_WORDS += " return string switch true vector while yes"
_MEL = re.compile(
    r"(?P<comment>//.*)"
    r"|(?P<long>/\*)"
    r"|(?P<string>\"(?:\\.|[^\"\\])*\"?)"
    r"|(?P<variable>\$\w+)"
    r"|(?P<flag>(?<=\s)-[A-Za-z]\w*)"
    rf"|(?:^|(?<=[;`{{]))\s*(?!(?:{'|'.join(_MEL_WORDS.split())})\b)(?P<command>[A-Za-z_]\w*)"
    rf"|(?P<keyword>\b(?:{'|'.join(_MEL_WORDS.split())})\b)"
    r"|(?P<call>\b[A-Za-z_]\w*(?=\())"
    r"|(?P<number>\b\d+\.?\d*(?:[eE][-+]?\d+)?)"
)
_PYTHON = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<long>\"\"\"|''')"
    r"|(?P<string>\"(?:\\.|[^\"\\])*\"?|'(?:\\.|[^'\\])*'?)"
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)"
    r"|(?P<call>\b[A-Za-z_]\w*(?=\())"
    r"|(?P<number>\b\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?)"
)
_MESSAGE = re.compile(r"# (Warning|Error): ")


class Highlighter(QSyntaxHighlighter):
    """A block's state is the index of the span that it leaves open, or -1."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._tokens = _PYTHON

    def set_language(self, language: str) -> None:
        self._tokens = _MEL if language == "MEL" else _PYTHON
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        place, state = 0, self.previousBlockState()
        while True:
            if state >= 0:
                _, closing, kind = _SPANS[state]
                end = text.find(closing, place)
                self._colour(place, len(text) if end < 0 else end + len(closing), _COLOURS[kind])
                if end < 0:
                    break
                place, state = end + len(closing), -1
            if not (token := self._tokens.search(text, place)):
                break
            kind = token.lastgroup or ""
            if kind == "long":
                state = [span[0] for span in _SPANS].index(token[0])
                kind = _SPANS[state][2]
            message = _MESSAGE.match(token[0])
            self._colour(*token.span(), theme.LEVELS[message[1].lower()] if message else _COLOURS[kind])
            place = token.end()
        self.setCurrentBlockState(state)

    def _colour(self, start: int, end: int, colour: str) -> None:
        self.setFormat(start, end - start, QColor(colour))
