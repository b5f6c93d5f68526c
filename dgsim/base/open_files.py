"""Holding, locking and replacing an open file, which Windows does by other rules than the rest."""

from __future__ import annotations

import contextlib
import gc
import os
import secrets
import sys
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _READ, _SHARE_ALL, _EXISTING = 0x80000000, 7, 3
    _LOCKED_BYTE = 2**31 - 2  # no other handle can read it, so it is far out

    def open_held(path: Path) -> BinaryIO:
        create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create.restype = wintypes.HANDLE
        handle = create(str(path), wintypes.DWORD(_READ), _SHARE_ALL, None, _EXISTING, 0, None)
        if handle == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return os.fdopen(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT), "rb")

    def lock(file: BinaryIO) -> bool:
        try:
            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except OSError as error:
            return not isinstance(error, PermissionError)
        return True

else:
    import fcntl

    def open_held(path: Path) -> BinaryIO:
        """For reading. It may be deleted or replaced meanwhile, and still gives the same bytes."""
        return path.open("rb")

    def lock(file: BinaryIO) -> bool:
        """Until it is closed, or the process ends. False only if another has it. Seek before reading."""
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # some network drives have no locks
            return not isinstance(error, BlockingIOError)
        return True


def replace(source: Path, target: Path) -> None:
    """Windows renames nothing over a held file, but lets that be moved aside and deleted."""
    try:
        source.replace(target)
    except PermissionError:
        if sys.platform != "win32" or not (target.is_file() and os.access(target, os.W_OK)):
            raise
        earlier = target.rename(target.with_name(f"{target.stem}.{secrets.token_hex(4)}.old{target.suffix}"))
        try:
            source.rename(target)
        except BaseException:
            earlier.rename(target)
            raise
        gc.collect()  # a file that is mapped to memory cannot be deleted, and its reader may be garbage
        with contextlib.suppress(OSError):
            earlier.unlink()
