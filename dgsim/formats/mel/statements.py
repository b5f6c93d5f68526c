"""Parsing a MEL script."""

from __future__ import annotations

import re
from pathlib import Path

from dgsim.formats.mel import tree
from dgsim.formats.mel.expressions import NAME, TRUTHS, TYPES, VARIABLE, command, expression, listed
from dgsim.formats.mel.scanner import Scanner
from dgsim.formats.mel.tree import Expression, Statement
from dgsim.formats.plain_text import without_mark
from dgsim.formats.source import read_bytes

_EACH = re.compile(rf"(?:(?:{'|'.join(TYPES)})\s+)?\$\w+\s+in\b")
_OPERATING = re.compile(r"[-+*/%^<>?]\s|[=!<>]=|&&|\|\||\+")
_MISPLACED = ("else", "case", "default", "in")


def read_mel(path: Path) -> tree.Script:
    """Text that is not UTF-8 is read as Latin-1."""
    if path.is_file() and not path.stat().st_size:
        return parse_mel("", str(path))
    content = without_mark(read_bytes(path, most="bytes of MEL"))
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = content.decode("latin-1")
    return parse_mel(text, str(path))


def parse_mel(text: str, source: str = "MEL", first_line: int = 1) -> tree.Script:
    """`source` names the text in messages. The last statement needs no semicolon."""
    scanner = Scanner(text, source, first_line)
    try:
        return _Parser(scanner).script()
    except RecursionError:
        raise scanner.error("this is nested too deeply; split it up.") from None


class _Parser:
    def __init__(self, text: Scanner) -> None:
        self._text = text
        self._procedures: list[tree.Procedure] = []
        self._jumps: tuple[str, ...] = ("return",)  # those that are allowed here

    def script(self) -> tree.Script:
        body = []
        while not self._text.is_done:
            if self._text.takes(";"):
                continue
            if not isinstance(statement := self._statement(), tree.Procedure):
                body.append(statement)
        return tree.Script(self._text.source, tuple(body), tuple(self._procedures))

    def _statement(self) -> Statement:
        text, line = self._text, self._text.line
        with text.nested():
            word = text.peek(NAME)
            if text.sees("{"):
                return self._block()
            if text.takes(";"):
                return tree.Block(line, ())
            if word in ("global", "proc", *TYPES):
                return self._definition(line)
            if word in ("if", "while", "do", "for", "switch"):
                text.expect(word)
                return getattr(self, f"_{word}")(line)
            if word in ("break", "continue", "return"):
                return self._jump(line, word)
            if word in _MISPLACED:
                raise text.error(f"'{word}' cannot stand here; check the braces and semicolons before it.")
            value = self._command() if word and word not in TRUTHS else expression(text)
            self._end()
            return tree.Evaluation(line, value)

    def _command(self) -> Expression:
        """`size($a) + 1` starts as a command does, and is none."""
        text, start = self._text, self._text.at
        text.read(NAME)
        is_operand = text.at == text.last_end and text.takes("(")
        if is_operand:
            listed(text, ")")
            is_operand = bool(text.peek(_OPERATING))
        text.move_to(start)
        return expression(text) if is_operand else command(text)

    def _end(self) -> None:
        if not (self._text.is_done or self._text.sees("}")):
            self._text.expect(";")

    def _keyword(self, word: str) -> bool:
        return self._text.peek(NAME) == word and self._text.takes(word)

    def _block(self) -> tree.Block:
        line, body = self._text.line, []
        self._text.expect("{")
        while not self._closes(line):
            body.append(self._statement())
        return tree.Block(line, tuple(body))

    def _closes(self, line: int) -> bool:
        if self._text.is_done:
            raise self._text.unexpected(f"a '}}' for the '{{' of line {line}")
        return self._text.takes("}")

    def _allowing(self, *jumps: str) -> Statement:
        outer, self._jumps = self._jumps, (*self._jumps, *jumps)
        statement = self._statement()
        self._jumps = outer
        return statement

    def _condition(self) -> Expression:
        self._text.expect("(")
        condition = expression(self._text)
        self._text.expect(")")
        return condition

    def _if(self, line: int) -> Statement:
        tests = [(tree.Evaluation(line, self._condition()), self._statement())]
        while self._keyword("else"):
            if not self._keyword("if"):
                return tree.Branches(line, tuple(tests), self._statement())
            tests.append((tree.Evaluation(self._text.line, self._condition()), self._statement()))
        return tree.Branches(line, tuple(tests), None)

    def _while(self, line: int) -> Statement:
        condition = self._condition()
        return tree.Loop(line, self._allowing("break", "continue"), condition)

    def _do(self, line: int) -> Statement:
        body = self._allowing("break", "continue")
        self._text.expect("while")
        condition = self._condition()
        self._end()
        return tree.Loop(line, body, condition, tests_first=False)

    def _for(self, line: int) -> Statement:
        text = self._text
        text.expect("(")
        if text.peek(_EACH):
            text.read(NAME)
            name = text.read(VARIABLE)
            text.expect("in")
            array = expression(text)
            text.expect(")")
            return tree.Each(line, name, array, self._allowing("break", "continue"))
        declaration = self._definition(line) if text.peek(NAME) in TYPES else None
        start = () if declaration else listed(text, ";")
        condition = None if text.sees(";") else expression(text)
        text.expect(";")
        step = listed(text, ")")
        loop = tree.Loop(line, self._allowing("break", "continue"), condition, start, step)
        return tree.Block(line, (declaration, loop)) if declaration else loop

    def _switch(self, line: int) -> Statement:
        value = self._condition()
        labels: list[tuple[Expression | None, int]] = []
        body: list[Statement] = []
        self._text.expect("{")
        while not self._closes(line):
            if (is_case := self._keyword("case")) or self._keyword("default"):
                labels.append((expression(self._text) if is_case else None, len(body)))
                self._text.expect(":")
            else:
                body.append(self._allowing("break"))
        return tree.Switch(line, value, tuple(labels), tuple(body))

    def _jump(self, line: int, word: str) -> Statement:
        text = self._text
        if word not in self._jumps:
            raise text.error(f"'{word}' is outside any loop; remove it.")
        text.expect(word)
        has_value = word == "return" and not (text.is_done or text.sees((";", "}")))
        jump = tree.Jump(line, word, expression(text) if has_value else None)
        self._end()
        return jump

    def _definition(self, line: int) -> Statement:
        is_global = self._keyword("global")
        if self._keyword("proc"):
            return self._procedure(line, is_global)
        kind = self._type()
        variables = [self._declared(kind)]
        while self._text.takes(","):
            variables.append(self._declared(kind))
        self._end()
        return tree.Declaration(line, tuple(variables), is_global)

    def _type(self) -> str:
        if self._text.peek(NAME) not in TYPES:
            raise self._text.unexpected(f"a type ({', '.join(TYPES)})")
        kind = self._text.read(NAME)
        return self._shaped(kind)[0]

    def _shaped(self, kind: str) -> tuple[str, tuple[Expression, ...]]:
        """The type that any square brackets here make of `kind`, and the sizes in them."""
        sizes: list[Expression] = []
        while self._text.takes("["):
            if kind.endswith("[]"):
                raise self._text.error("MEL has no arrays of arrays; use a matrix.")
            sizes += listed(self._text, "]")
            kind += "" if kind == "matrix" else "[]"
        return kind, tuple(sizes)

    def _declared(self, kind: str) -> tree.Declared:
        if not (name := self._text.read(VARIABLE)):
            raise self._text.unexpected("a variable, such as $name,")
        kind, sizes = self._shaped(kind)
        return tree.Declared(name, kind, sizes, expression(self._text) if self._text.takes("=") else None)

    def _procedure(self, line: int, is_global: bool) -> Statement:
        text = self._text
        returns = self._type() if text.peek(NAME) in TYPES else ""
        if not (name := text.read(NAME)):
            raise text.unexpected("the procedure's name")
        text.expect("(")
        parameters = [] if text.sees(")") else [self._declared(self._type())]
        while text.takes(","):
            parameters.append(self._declared(self._type()))
        text.expect(")")
        outer, self._jumps = self._jumps, ("return",)
        self._procedures.append(
            tree.Procedure(line, name, returns, tuple(parameters), self._block(), is_global)
        )
        self._jumps = outer
        return self._procedures[-1]
