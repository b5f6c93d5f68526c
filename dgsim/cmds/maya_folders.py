"""The commands from which Maya's scripts build their paths."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from dgsim.cmds.current import document
from dgsim.cmds.flags import command, one_flag


def install_folder() -> str:
    """Maya's, if it is known, or else dgsim's own."""
    return Path(os.environ.get("MAYA_LOCATION") or Path(__file__).parents[1]).as_posix()


@command(edits=False, mid="mayaInstallDir", utd="userTmpDir", uwd="userWorkspaceDir")
def internalVar(
    *, mayaInstallDir: bool = False, userTmpDir: bool = False, userWorkspaceDir: bool = False
) -> str:
    """One folder. As in Maya, all but the first end in a slash."""
    flags = {"mayaInstallDir": mayaInstallDir, "userTmpDir": userTmpDir, "userWorkspaceDir": userWorkspaceDir}
    match one_flag("internalVar", **flags):
        case "mayaInstallDir":
            return install_folder()
        case "userTmpDir":
            return _with_slash(Path(tempfile.gettempdir()))
    return _with_slash(Path.cwd())


@command(edits=False, q="query", rd="rootDirectory", dir="directory", fn="fullName", en="expandName")
def workspace(
    *,
    query: bool = False,
    rootDirectory: bool = False,
    directory: bool = False,
    fullName: bool = False,
    expandName: str | None = None,
) -> str:
    """Ask for the project's folder, or a path in it. It is the scene's folder, or else the working one."""
    path = document().path
    root = path.parent if path else Path.cwd()
    if expandName is not None:
        return (root / expandName).as_posix()
    flag = one_flag("workspace", rootDirectory=rootDirectory, directory=directory, fullName=fullName)
    return root.as_posix() if flag == "fullName" else _with_slash(root)


def _with_slash(folder: Path) -> str:
    return folder.as_posix().rstrip("/") + "/"
