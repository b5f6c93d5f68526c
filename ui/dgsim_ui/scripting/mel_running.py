"""Running the artist's MEL. It is recorded as a call of `mel.eval`, so that the session stays one script."""

from __future__ import annotations

import contextlib
import io

import dgsim
from dgsim_ui.scripting.interpreter import Outcome
from dgsim_ui.session import Session

_NAME = "MEL"


def run_mel(session: Session, source: str, first_line: int = 1) -> Outcome:
    """The value of a last statement is shown. After an error, what ran before it stands."""
    from dgsim.formats.mel import parse_mel  # the editor starts without MEL

    try:
        script = parse_mel(source, _NAME, first_line)
    except dgsim.mel.MelError as error:
        return _failure(error, "")
    printed, record = io.StringIO(), f"dgsim.mel.eval({_quoted(source.strip())})"
    with session.telling_warnings():
        try:
            with contextlib.redirect_stdout(printed):
                value = dgsim.mel.eval(source, name=_NAME, first_line=first_line)
        except Exception as error:  # a plug-in's command may raise anything
            session.record(f"try:\n    {record}\nexcept Exception:\n    pass")
            return _failure(error, printed.getvalue())
        if script.body or script.procedures:
            session.record(record)
    lines = printed.getvalue().splitlines() + ([] if value is None else [f"Result: {value!r}"])
    return Outcome("\n".join(lines))


def _quoted(source: str) -> str:
    """As it was typed, wherever Python can quote it so."""
    is_plain = all(line.replace("\t", " ").isprintable() for line in source.split("\n"))
    if "\n" in source and is_plain and "'''" not in source:
        return f"r'''\n{source}\n'''"
    return repr(source)


def _failure(error: Exception, output: str) -> Outcome:
    text = str(error) if isinstance(error, dgsim.DgsimError) else f"{type(error).__name__}: {error}"
    line = error.lines.get(_NAME) if isinstance(error, dgsim.mel.MelError) else None
    return Outcome(output, text.removeprefix(f"{_NAME}, "), line)
