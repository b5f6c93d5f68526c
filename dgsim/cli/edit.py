"""`dgsim edit`: the desktop editor, which is found through an entry point."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.errors import DgsimError
from dgsim.base.extras import require_extra
from dgsim.cli import options


def edit(
    scene: Annotated[Path | None, typer.Argument(help="A .dgs file or a Maya ASCII scene to open.")] = None,
    replace: options.ReplaceOption = None,
    remap: options.RemapOption = None,
) -> None:
    """Open the desktop editor."""
    from importlib.metadata import entry_points

    if scene and not scene.is_file():
        raise DgsimError(f"{scene}: there is no such file; check the path, or leave it out for a new scene.")
    require_extra("editor", "The editor")
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise DgsimError(
            "The editor needs a display, and DISPLAY is not set; run it on a desktop. "
            "'dgsim run' and 'dgsim playblast' need none."
        )
    entry = next(iter(entry_points(group="dgsim.editors")), None)
    if entry is None:
        raise DgsimError("dgsim is not installed, so its editor cannot be found; run `python start.py edit`.")
    try:
        main = entry.load()
        _load_x11_plugin()
    except (ImportError, OSError) as error:
        raise DgsimError(
            f"Qt could not be loaded ({error}); install that with the system's package manager. "
            "docs/installing.md lists what Qt needs."
        ) from None
    reading = {flag: given for flag, given in (("replace", replace), ("remap", remap)) if given}
    raise typer.Exit(main(scene, **reading))


def _load_x11_plugin() -> None:
    """If Qt is going to. Where a system library is missing, Qt would abort the process without naming it."""
    platform = os.getenv("QT_QPA_PLATFORM") or ("wayland" if os.getenv("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and (qt := importlib.util.find_spec("PySide6")) and qt.origin:
        plugin = Path(qt.origin).parent / "Qt/plugins/platforms/libqxcb.so"
        if plugin.is_file():
            ctypes.CDLL(str(plugin))
