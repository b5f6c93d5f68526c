"""Opening an input file, with the same plain errors for every format."""

from __future__ import annotations

import os
from pathlib import Path

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit

_LFS_POINTER = b"version https://git-lfs"


def read_bytes(path: Path, limit: int = -1, *, most: str = "bytes") -> bytes:
    """The file's first `limit` bytes, or all of them if they are within the limit `most`. Never empty."""
    try:
        if path.is_dir():
            raise DgsimError(f"{path}: this is a folder; give a file in it.")
        with path.open("rb") as file:
            if limit < 0:
                check_limit(os.fstat(file.fileno()).st_size, most, path)
            content = file.read(limit)
    except FileNotFoundError:
        raise DgsimError(f"{path}: there is no such file; check the path.") from None
    except OSError as error:
        raise DgsimError(
            f"{path}: cannot read it ({error.strerror}); check the path and its rights."
        ) from None
    if not content:
        raise DgsimError(f"{path}: the file is empty; export or copy it again.")
    if content.startswith(_LFS_POINTER):
        raise DgsimError(f"{path}: this is only a Git LFS pointer; fetch the file with 'git lfs pull'.")
    return content


def file_stamp(file: Path) -> tuple[int, int] | None:
    """Changes when the file does. None if it is missing."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
