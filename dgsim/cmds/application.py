"""Commands with which a script speaks to its user, and asks about the program that runs it."""

from __future__ import annotations

import sys
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.flags import command, one_flag

_MAYA_VERSION = 2024  # whose commands these follow


@command(edits=False, n="noContext", sl="showLineNumber")
def warning(*words: Any, noContext: bool = False, showLineNumber: bool = False) -> None:
    """Give a `DgsimWarning`. Python's own settings choose whether its place is shown."""
    warn(" ".join(map(str, words)))


@command(edits=False, n="noContext", sl="showLineNumber")
def error(*words: Any, noContext: bool = False, showLineNumber: bool = False) -> None:
    """Raise a `DgsimError`, which is a RuntimeError."""
    raise DgsimError(" ".join(map(str, words)))


@command(edits=False, q="query", f="force", cv="currentView", su="suspend")
def refresh(
    *, query: bool = False, force: bool = False, currentView: bool = False, suspend: bool | None = None
) -> bool | None:
    """Nothing is drawn while a script runs, so there is nothing to redraw or to `suspend`."""
    return False if query else None


@command(
    edits=False, q="query", v="version", api="apiVersion", mjv="majorVersion", p="product", a="application",
    b="batch", os="operatingSystem", li="linux", l64="linux64", win="windows", nt="windows", ntOS="windows",
    w64="windows", win64="windows", mac="macOS", x64="is64",
)  # fmt: skip
def about(
    *,
    query: bool = False,
    version: bool = False,
    apiVersion: bool = False,
    majorVersion: bool = False,
    product: bool = False,
    application: bool = False,
    batch: bool = False,
    operatingSystem: bool = False,
    linux: bool = False,
    linux64: bool = False,
    windows: bool = False,
    macOS: bool = False,
    is64: bool = False,
) -> Any:
    """One fact about the program. The version is that of the Maya whose commands these follow.

    `batch` is always true, since a script can make no windows.
    """
    system = {"win32": "win64", "darwin": "mac"}.get(sys.platform, "linux64")
    facts = {
        "version": (version, str(_MAYA_VERSION)),
        "apiVersion": (apiVersion, _MAYA_VERSION * 10_000),
        "majorVersion": (majorVersion, str(_MAYA_VERSION)),
        "product": (product, "dgsim"),
        "application": (application, "dgsim"),
        "batch": (batch, True),
        "operatingSystem": (operatingSystem, system),
        "linux": (linux or linux64, system == "linux64"),
        "windows": (windows, system == "win64"),
        "macOS": (macOS, system == "mac"),
        "is64": (is64, sys.maxsize > 2**32),
    }
    return facts[one_flag("about", **{flag: asked for flag, (asked, _) in facts.items()})][1]


@command(edits=False, q="query", ax="axis", rv="rotateView")
def upAxis(*, query: bool = False, axis: Any = None, rotateView: bool = False) -> str | None:
    """Query the axis that is up, which is always y."""
    if not query and axis != "y":
        raise FlagError(f"upAxis: 'axis' cannot be {axis!r}; keep y, or turn the nucleus's gravityDirection.")
    return "y" if query else None
