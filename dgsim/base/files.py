"""Writing a file so that a failure never damages what was there before."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

from dgsim.base.errors import DgsimError
from dgsim.base.open_files import replace


@contextlib.contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a new path, with the same extension, that replaces `path` when the block ends well."""
    target = Path(path)
    check_writable(target)
    scratch = target.with_name(f".{target.stem}.{secrets.token_hex(4)}.part{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        replace(scratch, target)
    except OSError as error:
        remedy = "close any program that has it open," if isinstance(error, PermissionError) else "free space"
        raise DgsimError(
            f"{target}: cannot write it ({error.strerror}); {remedy} or use another path."
        ) from None
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink(missing_ok=True)


def remove_leftovers(folder: Path, stem: str, suffix: str) -> None:
    """The scratch files that a killed process left of the files whose stems match the expression `stem`."""
    leftover = re.compile(rf"\.{stem}\.[0-9a-f]{{8}}\.part{re.escape(suffix)}(\.\w+)?")
    for path in folder.iterdir():
        if leftover.fullmatch(path.name):
            with contextlib.suppress(OSError):
                path.unlink()


def check_writable(path: Path) -> None:
    """Refuse an output path before any work is spent on it."""
    # After a colon, Windows would quietly write to a hidden stream of another file.
    if sys.platform == "win32" and (found := re.search(r'[<>:"|?*]', path.name)):
        raise DgsimError(f"{path}: on Windows, a file's name cannot hold {found[0]}; use another name.")
    if path.is_dir():
        raise DgsimError(f"{path}: this is a folder; give a file name.")
    if not path.parent.is_dir():
        raise DgsimError(f"{path}: the folder {path.parent} does not exist; create it or use another path.")
    if not os.access(path.parent, os.W_OK):
        raise DgsimError(f"{path}: the folder {path.parent} is read-only; use another path.")
