"""Keeping Python's collector from searching, again and again, many new objects that are no garbage.

Loading torch and Warp makes a million of them, and so does reading a large scene.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
from collections.abc import Callable, Iterator

_MANY_OBJECTS = 100_000
_RARELY = 200  # partial searches to a full one


def search_rarely() -> None:
    """For a process that is ours alone. A search as it ends would take another second."""
    gc.set_threshold(*gc.get_threshold()[:2], _RARELY)
    atexit.register(gc.freeze)


def age_all() -> None:
    """Make every object old, with no search.

    It restarts Python's count towards a full search, so done often it would keep all garbage for ever.
    """
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()


def _settle() -> None:
    """The next full search is soon due, unless they are rare. It is better now than in some later frame."""
    if gc.get_threshold()[2] >= _RARELY:
        age_all()
    else:
        gc.collect()


@contextlib.contextmanager
def collector_paused(after_many: Callable[[], None] = _settle) -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if gc.get_count()[0] > _MANY_OBJECTS:
                after_many()
            gc.enable()
