"""What the user reads. Results go to standard output; progress, warnings and errors to standard error."""

from __future__ import annotations

import contextlib
import json
import logging
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from dgsim.base.errors import DgsimWarning


def tell(line: str) -> None:
    # While a progress bar is shown, `sys.stderr` is rich's stand-in, which prints above the bar.
    print(line, file=sys.stderr, flush=True)


def print_rows(rows: Mapping[str, str]) -> None:
    width = max(map(len, rows))
    print("\n".join(f"{label:{width}}  {text}" for label, text in rows.items()))


def print_json(values: Mapping[str, Any]) -> None:
    print(json.dumps(values, indent=2))


@contextlib.contextmanager
def plain_notices() -> Iterator[list[str]]:
    """Show each of dgsim's warnings once, and its log's, as plain lines. Yields the warnings so far."""
    warned: list[str] = []
    told: set[str] = set()
    show_other = warnings.showwarning

    def tell_once(line: str) -> None:
        if line not in told:
            told.add(line)
            tell(line)

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, DgsimWarning):
            if str(message) not in warned:
                warned.append(str(message))
            tell_once(f"Warning: {message}")
        else:
            show_other(message, category, *place)

    class Lines(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell_once(record.getMessage())

    log, handler = logging.getLogger("dgsim"), Lines()
    with warnings.catch_warnings():
        warnings.simplefilter("always", DgsimWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        log.addHandler(handler)
        try:
            yield warned
        finally:
            log.removeHandler(handler)
