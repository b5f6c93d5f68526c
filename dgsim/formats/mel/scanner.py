"""A place in MEL text. What counts as a word depends on the grammar, so the parser asks as it goes."""

from __future__ import annotations

import bisect
import contextlib
import re
from collections.abc import Iterator

from dgsim.base.errors import DgsimError
from dgsim.formats.mel.strings import unescaped

MOST_NESTING = 100
_BLANKS = re.compile(r"(?:[\s\x00\x1a\ufeff]+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_STRING = re.compile(r'"((?:[^"\\\n]+|\\.)*+)"', re.DOTALL)
_SHOWN = re.compile(r"[\w$]{1,40}|.")


class MelError(DgsimError):
    """A fault at a line. `lines` also has the line that each calling script had reached."""

    def __init__(self, source: str, line: int, fault: object) -> None:
        super().__init__(f"{source}, line {line}: {fault}")
        self.lines = {source: line}


class Scanner:
    """`at` is always past any blanks and comments."""

    def __init__(self, text: str, source: str, first_line: int = 1) -> None:
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.source, self._first_line = source, first_line
        self._line_ends = [found.start() for found in re.finditer("\n", self.text)]
        self._depth = self.at = self.last_end = 0
        self.move_to(0)

    @property
    def line(self) -> int:
        return self._line_of(self.at)

    @property
    def is_done(self) -> bool:
        return self.at == len(self.text)

    def move_to(self, end: int) -> None:
        blanks = _BLANKS.match(self.text, end)
        self.last_end, self.at = end, blanks.end() if blanks else end
        if self.sees("/*"):
            raise self.error("this comment never ends; close it with */.")

    def sees(self, mark: str | tuple[str, ...]) -> bool:
        return self.text.startswith(mark, self.at)

    def peek(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        return found[0] if found else ""

    def read(self, pattern: re.Pattern[str]) -> str:
        if found := self.peek(pattern):
            self.move_to(self.at + len(found))
        return found

    def takes(self, mark: str) -> bool:
        if is_there := self.sees(mark):
            self.move_to(self.at + len(mark))
        return is_there

    def expect(self, mark: str) -> None:
        if not self.takes(mark):
            raise self.unexpected(f"'{mark}'")

    def string(self) -> str:
        if not (found := _STRING.match(self.text, self.at)):
            raise self.error('this string does not end on its line; close it with ".')
        self.move_to(found.end())
        return unescaped(found[1])

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise self.error(f"this is nested more than {MOST_NESTING} deep; split it up.")
        yield
        self._depth -= 1

    def error(self, fault: str) -> MelError:
        return MelError(self.source, self._line_of(self.last_end if self.is_done else self.at), fault)

    def unexpected(self, wanted: str) -> MelError:
        if self.is_done:
            return self.error(f"the text ends where MEL needs {wanted}; complete it.")
        return self.error(f"MEL needs {wanted} before {self.peek(_SHOWN)!r}; correct that.")

    def _line_of(self, place: int) -> int:
        return self._first_line + bisect.bisect_left(self._line_ends, place)
