"""Reading a zip of JSON and .npy arrays, as scenes and map files are, without trusting its sizes."""

from __future__ import annotations

import contextlib
import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dgsim.formats.limits import MOST, check_limit
from dgsim.formats.source import read_bytes

# What the standard library's and numpy's parsers raise on bytes that are not what they expect.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, OSError, NotImplementedError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError, RuntimeError),
    MemoryError,
)
# The others unpack without a bound on their output.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextlib.contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """This and the functions below raise one of `DAMAGE`, which the caller puts in its format's words."""
    read_bytes(path, 32)
    size = path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if sum(member.compress_size for member in members) > size:
            raise ValueError("the members claim more than the file holds")
        if any(member.compress_type not in _METHODS for member in members):
            raise ValueError("an unusual compression")
        unpacked = sum(member.file_size for member in members)
        if unpacked > MOST["bytes of JSON"]:
            check_limit(unpacked / size, "unpacked bytes for each packed one", path)
        yield archive


def member_bytes(archive: zipfile.ZipFile, name: str, limit: str = "bytes") -> bytes:
    size = archive.getinfo(name).file_size
    check_limit(size, limit, archive.filename)
    with archive.open(name) as member:
        return member.read(size)  # with no size, all would be unpacked before the surplus is dropped


def member_array(archive: zipfile.ZipFile, name: str, kinds: str = "biuf") -> np.ndarray:
    """A read-only view of the bytes, so a header that promises more than they hold allocates nothing."""
    content = member_bytes(archive, name)
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in kinds or is_fortran or not all(0 <= side <= MOST["corners"] for side in shape):
        raise ValueError("not a plain array")
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape)
