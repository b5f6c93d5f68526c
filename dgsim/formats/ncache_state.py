"""Named arrays in an nCache's internalState channel: a mark, then a zip, two bytes to each number."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Mapping

import numpy as np

from dgsim.formats.zipped import DAMAGE, member_array

_MARK = b"dgsim state 1\0"
_PAIR = np.dtype("<u2")  # which a channel of floats holds exactly


def as_channel(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in sorted(arrays.items()):
            with archive.open(name, "w") as member:
                np.lib.format.write_array(member, np.array(values, order="C"), (1, 0), allow_pickle=False)
    content = _MARK + stream.getvalue()
    return np.frombuffer(content + bytes(len(content) % 2), _PAIR).astype(np.float32)


def is_ours(channel: object) -> bool:
    """What Maya writes there is its own solver's, and is not published."""
    mark = np.frombuffer(_MARK, _PAIR)
    return (
        isinstance(channel, np.ndarray) and channel.ndim == 1 and np.array_equal(channel[: len(mark)], mark)
    )


def from_channel(channel: np.ndarray) -> dict[str, np.ndarray] | None:
    """None if it is damaged."""
    with np.errstate(invalid="ignore"):
        content = channel.astype(_PAIR).tobytes()[len(_MARK) :]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {name: member_array(archive, name, "biufV") for name in archive.namelist()}
    except DAMAGE:
        return None
