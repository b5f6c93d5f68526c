"""MEL's text files, paths and environment."""

from __future__ import annotations

import contextlib
import itertools
import os
import posixpath
from collections.abc import Callable, Iterator
from typing import IO, Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.mel.functions import Value
from dgsim.cmds.mel.values import text_of

_open: dict[int, IO[bytes]] = {}
_ended: set[int] = set()  # as in C, a file has ended only once a read has found that
_numbers = itertools.count(1)
_TESTS: dict[str, Callable[[str], bool]] = {"-e": os.path.exists, "-f": os.path.isfile, "-d": os.path.isdir}
_TESTS |= {"-r": lambda path: os.access(path, os.R_OK), "-w": lambda path: os.access(path, os.W_OK)}
_TESTS |= {"-s": lambda path: os.path.getsize(path) > 0}


@contextlib.contextmanager
def _using(number: int) -> Iterator[IO[bytes]]:
    if number not in _open:
        raise DgsimError(f"no file is open as {number}; check that fopen did not give 0.")
    try:
        yield _open[number]
    except OSError as error:
        raise DgsimError(f"{_open[number].name}: cannot use it so ({error}); check fopen's mode.") from None


def fopen(path: str, mode: str = "w") -> int:
    """0 if it cannot be opened."""
    if mode.replace("b", "") not in ("r", "w", "a", "r+", "w+", "a+"):
        raise FlagError(f"fopen: the mode cannot be '{mode}'; give r, w or a.")
    try:
        _open[number := next(_numbers)] = open(path, mode.replace("b", "") + "b")  # noqa: SIM115
    except (OSError, ValueError):
        return 0
    return number


def fclose(number: int) -> None:
    with _using(number) as file:
        file.close()
    del _open[number]


def fprint(number: int, value: Value) -> None:
    with _using(number) as file:
        file.write(text_of(value).encode(errors="replace"))
        file.flush()


def fflush(number: int) -> None:
    fprint(number, "")


def fgetline(number: int) -> str:
    with _using(number) as file:
        line = file.readline()
    if not line.endswith(b"\n"):
        _ended.add(number)
    return line.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def feof(number: int) -> bool:
    with _using(number):
        return number in _ended


def filetest(test: str, path: str) -> bool:
    if test not in _TESTS:
        raise FlagError(f"filetest: invalid flag '{test}'. It takes: {', '.join(_TESTS)}.")
    return os.path.exists(path) and _TESTS[test](path)


def sysFile(action: str, path: str) -> bool:
    if action not in ("-md", "-makeDir"):
        raise FlagError(f"sysFile: invalid flag '{action}'. It takes: makeDir.")
    with contextlib.suppress(OSError, ValueError):
        os.makedirs(path, exist_ok=True)
    return os.path.isdir(path)


def getenv(name: str) -> str:
    return os.environ.get(name, "")


def putenv(name: str, value: str) -> None:
    try:
        os.environ[name] = value
    except (OSError, ValueError):
        raise DgsimError(f"putenv: '{name}' cannot be set so; check the name.") from None


def pwd() -> str:
    return fromNativePath(os.getcwd())


def fromNativePath(path: str) -> str:
    return path.replace("\\", "/")


def toNativePath(path: str) -> str:
    return path.replace("/", os.sep)


def dirname(path: str) -> str:
    return posixpath.dirname(fromNativePath(path))


def basename(path: str, extension: str) -> str:
    return posixpath.basename(fromNativePath(path)).removesuffix(extension)


def basenameEx(path: str) -> str:
    return posixpath.splitext(basename(path, ""))[0]


def fileExtension(path: str) -> str:
    return posixpath.splitext(basename(path, ""))[1][1:]


FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        *(fopen, fclose, fprint, fflush, fgetline, feof, filetest, sysFile, getenv, putenv, pwd),
        *(fromNativePath, toNativePath, dirname, basename, basenameEx, fileExtension),
    )
}
