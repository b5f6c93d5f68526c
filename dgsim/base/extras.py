"""The optional parts, and the command that installs one that is missing."""

from __future__ import annotations

import importlib.util
import shlex
import shutil
import sys
from pathlib import Path

from dgsim.base.errors import DgsimError

# What each of pyproject.toml's extras makes importable.
MODULES = {
    "alembic": ("alembic3d",),
    "editor": ("PySide6", "pyqtgraph", "OpenGL"),
    "fbx": ("ufbx",),
    "movie": ("av",),
    "wedge": ("distributed",),
}
_PROJECT = Path(__file__).parents[2] / "pyproject.toml"  # which is there only in a clone


def require_extra(extra: str, purpose: str, *, otherwise: str = "") -> None:
    """`purpose` begins the message, and `otherwise` is how to do without. Nothing is imported."""
    if all(map(importlib.util.find_spec, MODULES[extra])):
        return
    needs = f"{purpose} needs dgsim's extra '{extra}'"
    if not (wanted := requirements(extra)):
        remedy = otherwise or "use another"
        raise DgsimError(f"{needs}, which is not built for this machine or this Python; {remedy}.")
    # The command comes last, so that it can be copied whole.
    remedy = f"Either {otherwise}, or install" if otherwise else "Install"
    raise DgsimError(f"{needs}. {remedy} it with: {_install_command(wanted)}")


def requirements(extra: str) -> list[str]:
    """Those that apply to this machine and this Python."""
    from packaging.requirements import Requirement

    return [
        f"{one.name}{one.specifier}"
        for one in map(Requirement, _declared(extra))
        if not one.marker or one.marker.evaluate({"extra": extra})
    ]


def _declared(extra: str) -> list[str]:
    import tomllib
    from importlib import metadata

    project = tomllib.loads(_PROJECT.read_text("utf-8")).get("project", {}) if _PROJECT.is_file() else {}
    if project.get("name") == "dgsim":
        return project["optional-dependencies"][extra]
    return [line for line in metadata.requires("dgsim") or () if "extra ==" in line]


def _install_command(wanted: list[str]) -> str:
    """It names the packages and not dgsim, which is in no index. Every shell takes double quotes."""
    python = sys.executable
    if sys.platform != "win32":
        python = shlex.quote(python)
    elif " " in python:
        python = f'"{python}"'
    packages = " ".join(f'"{one}"' for one in wanted)
    if importlib.util.find_spec("pip"):
        return f"{python} -m pip install {packages}"
    if shutil.which("uv"):
        return f"uv pip install --python {python} {packages}"
    return f"{python} -m ensurepip && {python} -m pip install {packages}"
