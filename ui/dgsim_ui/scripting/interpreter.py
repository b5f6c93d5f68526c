"""Running the artist's Python, and recording it so that a replay gives the same scene."""

from __future__ import annotations
import __future__

import ast
import contextlib
import io
import itertools
import re
import sys
import textwrap
import traceback
from collections.abc import Iterator
from types import CodeType
from typing import Any

import attrs

import dgsim
from dgsim import cmds
from dgsim.cmds.deferring import deferring
from dgsim_ui.session import Session

_FUTURE = re.compile(r"^from __future__ import \w+$", re.MULTILINE)  # an error anywhere but at a script's top


@attrs.frozen
class Outcome:
    output: str = ""
    error: str = ""
    line: int | None = None  # of the error, counted from 1 in the input


class Interpreter:
    def __init__(self, session: Session) -> None:
        self.namespace: dict[str, Any] = {"__name__": "__main__", "cmds": cmds, "dgsim": dgsim}
        self._session = session
        self._runs = itertools.count(1)
        self._has_maya = False

    def run(self, source: str, first_line: int = 1) -> Outcome:
        """The value of a last expression is shown. After an error, what ran before it stands."""
        name = f"<script {next(self._runs)}>"
        # Dedenting would also change a long string that lies in text which needs none.
        source = "\n" * (first_line - 1) + (textwrap.dedent(source) if source[:1].isspace() else source)
        try:
            statements = ast.parse(source, name).body
            codes = _compiled(statements, name)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = getattr(error, "lineno", None)
            return Outcome(error=_described(getattr(error, "msg", error), error, line), line=line)
        if _imports_maya(statements) and not self._has_maya:
            self._has_maya = not (outcome := self.run("dgsim.install_maya_modules()")).error
            if outcome.error:
                return attrs.evolve(outcome, line=None)
        printed, outcome, record = io.StringIO(), Outcome(), source.strip("\n")
        with self._session.telling_warnings(), _console(printed), deferring(self.namespace) as run_deferred:
            for done, code in enumerate(codes):
                before = self._state()
                try:
                    if (value := eval(code, self.namespace)) is not None:
                        print(f"Result: {value!r}")
                    if code is codes[-1]:
                        run_deferred()
                except BaseException as error:  # even sys.exit must not end the editor
                    outcome = _failure(error, name)
                    record = _partial(statements, done, has_edited=before != self._state())
                    break
            if statements and record:
                record = _FUTURE.sub("", record)
                # The session drops a lone line that starts with a change of time once another follows it.
                self._session.record(record + "\n" if record.startswith("cmds.currentTime(") else record)
        return attrs.evolve(outcome, output=printed.getvalue())

    def _state(self) -> object:
        """Differs once a statement has left any mark that a later one could depend on."""
        graph = self._session.graph
        names = {name: id(value) for name, value in self.namespace.items() if name != "__builtins__"}
        return graph, id(graph.last_edit), graph.time, graph.selection, names


def _imports_maya(statements: list[ast.stmt]) -> bool:
    parts = [part for statement in statements for part in ast.walk(statement)]
    modules = [alias.name for part in parts if isinstance(part, ast.Import) for alias in part.names]
    modules += [part.module or "" for part in parts if isinstance(part, ast.ImportFrom)]
    return any(module.partition(".")[0] == "maya" for module in modules)


def _compiled(statements: list[ast.stmt], name: str) -> list[CodeType]:
    """One by one, so that it is known how far a script came."""
    codes, features = [], 0
    for statement in statements:
        tree: Any = ast.Module([statement], [])
        mode = "eval" if statement is statements[-1] and isinstance(statement, ast.Expr) else "exec"
        if mode == "eval":
            tree = ast.Expression(tree.body[0].value)
        codes.append(compile(tree, name, mode, features, dont_inherit=True))
        features |= codes[-1].co_flags & __future__.annotations.compiler_flag
    return codes


def _partial(statements: list[ast.stmt], done: int, *, has_edited: bool) -> str:
    """What ran before a failure. A statement that failed halfway will fail at the same place again."""
    kept = statements[:done]
    if has_edited:
        guard: Any = ast.parse("try: pass\nexcept BaseException: pass").body[0]
        guard.body = [statements[done]]
        kept.append(guard)
    return "\n".join(map(ast.unparse, kept))


def _failure(error: BaseException, name: str) -> Outcome:
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in reversed(frames) if frame.filename == name), None)
    if isinstance(error, SystemExit):
        return Outcome(
            error=_described("the script ended here; the editor stays open", error, line), line=line
        )
    text = _described(error, error, line)
    if not isinstance(error, dgsim.DgsimError) and len(frames) > 2 and frames[-1].filename != name:
        text += f" (in {frames[-1].name}, {frames[-1].filename}, line {frames[-1].lineno})"
    return Outcome(error=text, line=line)


def _described(detail: object, error: BaseException, line: int | None) -> str:
    return f"{f'line {line}: ' if line else ''}{type(error).__name__}: {detail}".removesuffix(": ")


@contextlib.contextmanager
def _console(printed: io.StringIO) -> Iterator[None]:
    """`input()` would otherwise wait on a terminal that nobody sees, and `exit()` would close it."""
    stdin, sys.stdin = sys.stdin, io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            yield
    finally:
        sys.stdin = stdin
