"""What MEL remembers between scripts, and how it finds what a name calls."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs

from dgsim import cmds
from dgsim.base.errors import DgsimError, FlagError, MissingNameError
from dgsim.cmds import procedures
from dgsim.cmds.flags import misspelling
from dgsim.cmds.mel.builtins import BUILTINS
from dgsim.cmds.mel.commands import call_command
from dgsim.cmds.mel.functions import call_function
from dgsim.cmds.mel.runner import Runner
from dgsim.cmds.mel.values import Array, converted, text_of, type_of
from dgsim.cmds.mel.variables import Scopes, Slot
from dgsim.formats.mel import parse_mel, read_mel, tree

MOST_CALLS = 500  # inside each other
_FRAMES_PER_CALL = 30  # of Python's, with room for a few blocks
_OUTSIDE = ("system", "exec", "popen", "pwrite", "python", "callPython", "launch", "commandPort")
_MAYAS_FILES = (
    "presetMenuForDir",
    "dynamicConstraintMenu",
    "channelBoxCommand",
)  # sourced for what we supply


@attrs.frozen
class _Defined:
    procedure: tree.Procedure
    source: str
    neighbours: dict[str, _Defined]  # the local procedures of its file


class Interpreter:
    def __init__(self) -> None:
        self._globals: dict[str, Slot] = {}  # the top level's variables are among them
        self._procedures: dict[str, _Defined] = {}
        self._running: list[tuple[Runner, dict[str, _Defined]]] = []
        self._deferred: list[tree.Script] = []
        self._own: dict[str, Callable[..., Any]] = {
            "eval": self._eval,
            "evalEcho": self._eval,
            "evalDeferred": self._defer,
            "source": self.source,
            "exists": self._exists,
            "whatIs": self._what_is,
        }

    def run(self, script: tree.Script, *, is_file: bool = False) -> Any:
        """Procedures are defined first. Only a file keeps its local ones to itself."""
        neighbours = self._running[-1][1] if self._running and not is_file else {}
        for procedure in script.procedures:
            known = neighbours if is_file and not procedure.is_global else self._procedures
            known[procedure.name] = _Defined(procedure, script.source, neighbours)
        try:
            with self._entering(script.source, Scopes(self._globals), neighbours) as runner:
                runner.run(script.body)
            while self._deferred and not self._running:
                with self._entering(self._deferred[0].source, Scopes(self._globals), {}):
                    self.run(self._deferred.pop(0))
        finally:
            if not self._running:
                self._deferred.clear()
        return runner.result

    def source(self, name: str) -> None:
        places = [Path(os.path.expanduser(name)), *(folder / name for folder in self._folders())]
        choices = [f"{place}{ending}" for place in places for ending in ("", ".mel")]
        if path := next(filter(os.path.isfile, choices), None):
            self.run(read_mel(Path(path)), is_file=True)
        elif name.removesuffix(".mel") not in (*procedures.__all__, *BUILTINS, *_MAYAS_FILES):
            raise DgsimError(f"there is no script '{name}'; check the path, or add to MAYA_SCRIPT_PATH.")

    def call(self, name: str, arguments: list[Any]) -> Any:
        if defined := self._defined(name):
            return self._call_defined(defined, arguments)
        if function := self._function(name):
            return call_function(name, function, arguments)
        if name in cmds.__all__:
            return call_command(name, getattr(cmds, name), arguments)
        if name in _OUTSIDE:
            raise DgsimError(f"'{name}' is left out: MEL here starts no other program; do that from Python.")
        if defined := self._loaded(name):
            return self._call_defined(defined, arguments)
        known = [*self._procedures, *self._own, *BUILTINS, *procedures.__all__, *cmds.__all__]
        raise MissingNameError(
            f"dgsim has no command or procedure '{name}'; remove the call, or source the script that "
            f"defines it.{misspelling(name, known)}"
        )

    @contextlib.contextmanager
    def _entering(self, source: str, scopes: Scopes, neighbours: dict[str, _Defined]) -> Iterator[Runner]:
        if len(self._running) >= MOST_CALLS:
            raise DgsimError(f"calls are nested more than {MOST_CALLS} deep; check that the recursion ends.")
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + _FRAMES_PER_CALL)
        self._running.append((Runner(source, scopes, self._globals, self.call), neighbours))
        try:
            yield self._running[-1][0]
        finally:
            self._running.pop()
            sys.setrecursionlimit(limit)

    def _defined(self, name: str) -> _Defined | None:
        return (self._running[-1][1].get(name) if self._running else None) or self._procedures.get(name)

    def _function(self, name: str) -> Callable[..., Any] | None:
        supplied = getattr(procedures, name) if name in procedures.__all__ else None
        return self._own.get(name) or BUILTINS.get(name) or supplied

    def _folders(self) -> list[Path]:
        """Those of the running files, then Maya's script path."""
        files = dict.fromkeys(runner.source for runner, _ in reversed(self._running))
        listed = filter(None, os.environ.get("MAYA_SCRIPT_PATH", "").split(os.pathsep))
        return [*(Path(file).parent for file in files if os.path.isfile(file)), *map(Path, listed)]

    def _file_of(self, name: str) -> Path | None:
        return next(filter(os.path.isfile, (folder / f"{name}.mel" for folder in self._folders())), None)

    def _loaded(self, name: str) -> _Defined | None:
        """As in Maya, a procedure that is not known yet is looked for in the file of its name."""
        path = self._file_of(name)
        if path and all(Path(runner.source) != path for runner, _ in self._running):
            self.run(read_mel(path), is_file=True)
        return self._procedures.get(name)

    def _call_defined(self, defined: _Defined, arguments: list[Any]) -> Any:
        procedure, slots = defined.procedure, {}
        if len(arguments) != len(procedure.parameters):
            wanted = ", ".join(f"{it.type} {it.name}" for it in procedure.parameters)
            raise FlagError(f"{procedure.name}({wanted}) is given {len(arguments)} arguments; give each one.")
        for parameter, value in zip(procedure.parameters, arguments, strict=True):
            is_shared = isinstance(value, Array) and f"{value.kind}[]" == parameter.type
            slots[parameter.name] = Slot(value if is_shared else converted(value, parameter.type))
        with self._entering(defined.source, Scopes(slots), defined.neighbours) as runner:
            has_returned = runner.run(procedure.body.body)
        return (
            converted(runner.result if has_returned else None, procedure.returns)
            if procedure.returns
            else None
        )

    def _parsed(self, words: tuple[Any, ...]) -> tree.Script:
        runner = self._running[-1][0]
        return parse_mel(" ".join(map(text_of, words)), runner.source, runner.line)

    def _eval(self, *words: Any) -> Any:
        return self.run(self._parsed(words))

    def _defer(self, *words: Any) -> None:
        """Until the outermost script has ended."""
        flags = ("-lp", "-lowestPriority", "-low", "-lowPriority", "-en", "-evaluateNext")
        self._deferred.append(self._parsed(tuple(word for word in words if word not in flags)))

    def _exists(self, name: str) -> bool:
        return not name.startswith("$") and self._what_is(name) != "Unknown"

    def _what_is(self, name: str) -> str:
        if defined := self._defined(name):
            return f"Mel procedure found in: {defined.source}"
        if self._function(name) or name in cmds.__all__:
            return "Command"
        if name in self._globals:
            return f"{type_of(self._globals[name].value)} variable"
        return f"Script found in: {path}" if (path := self._file_of(name)) else "Unknown"
