"""`dgsim script`: a script that was written for Maya, run as mayapy would run it."""

from __future__ import annotations

import contextlib
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

import dgsim
from dgsim.base.errors import DgsimError
from dgsim.cli.terminal import tell


def script(
    file: Annotated[Path, typer.Argument(help="A .py file that imports maya.cmds, or a .mel file.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(help="For the script: its sys.argv, or MEL's $argv.")
    ] = None,
    scene: Annotated[Path | None, typer.Option("--open", help="A scene to open first.")] = None,
    then: Annotated[
        str | None, typer.Option(help="MEL to run afterwards, such as a procedure's call.")
    ] = None,
) -> None:
    """Run a Python or MEL script that was written for Maya. Options go before the file."""
    if not file.is_file():
        raise DgsimError(f"{file}: there is no such file; check the path.")
    if file.suffix.lower() not in (".py", ".mel"):
        raise DgsimError(f"{file}: a script ends in .py or .mel; give one, or use 'dgsim run' for a scene.")
    from dgsim import cmds, mel
    from dgsim.cmds.mel.builtins.strings import encoded

    dgsim.install_maya_modules()
    if scene:
        cmds.file(scene, open=True, force=True)
    if file.suffix.lower() == ".py":
        _run_python(file, arguments or [])
    else:
        quoted = ", ".join(f'"{encoded(argument)}"' for argument in arguments or [])
        mel.eval(f"global string $argv[] = {{{quoted}}};")
        mel.source(file)
    if then:
        mel.eval(then, name="--then")


def _run_python(file: Path, arguments: list[str]) -> None:
    from dgsim.cmds.deferring import deferring

    argv, path = sys.argv, sys.path[:]
    sys.argv = [str(file), *arguments]
    sys.path.insert(0, str(file.absolute().parent))
    try:
        with deferring() as run_deferred:
            runpy.run_path(str(file), run_name="__main__")
            run_deferred()
    except SyntaxError as error:
        place = f"{error.filename or file}, line {error.lineno or 1}"
        raise DgsimError(f"{place}: {error.msg.rstrip('.')}; correct it, as Python 3.") from None
    except DgsimError as error:
        last = _users_frames(error)[-1]
        raise DgsimError(f"{last.filename}, line {last.lineno}: {error}") from None
    except Exception as error:  # a fault of the script's own, which its author will want in full
        lines = [*traceback.format_list(_users_frames(error)), *traceback.format_exception_only(error)]
        tell("".join(["Traceback (most recent call last):\n", *lines]).rstrip())
        raise typer.Exit(1) from None
    finally:
        sys.argv, sys.path[:] = argv, path


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    others = (os.path.join(Path(dgsim.__file__).parent, ""), "<frozen", contextlib.__file__)
    return [frame for frame in frames if not frame.filename.startswith(others)] or frames[-1:]
