"""Opening an input file, with the same plain errors for every format."""

from __future__ import annotations

from pathlib import Path

from dgsim.base.errors import DgsimError

_LFS_POINTER = b"version https://git-lfs"


def read_bytes(path: Path, limit: int = -1) -> bytes:
    """The file's content, or its first `limit` bytes. It is never empty."""
    try:
        if path.is_dir():
            raise DgsimError(f"{path}: this is a folder; give a file in it.")
        with path.open("rb") as file:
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
