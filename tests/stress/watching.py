"""Running cases in a child process, so that a crash, a hang or a flood of memory is a result like another."""

import multiprocessing
import os
import resource
import time
import traceback
import warnings

from dgsim import DgsimError, DgsimWarning

MOST_BYTES = 3 * 2**30


def resident_bytes(process="self"):
    with open(f"/proc/{process}/statm") as file:
        return int(file.read().split()[1]) * resource.getpagesize()


def outcome(case):
    """Gives "ok", "refused" or "FAULT", and what was said."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            warnings.simplefilter("ignore", DgsimWarning)
            return "ok", case() or ""
    except DgsimError as error:
        if error.__cause__ is None or isinstance(error.__cause__, DgsimError):
            return "refused", str(error)
        return _fault(error.__cause__)
    except Exception as error:
        return _fault(error)


def _fault(error):
    places = [one for one in traceback.extract_tb(error.__traceback__) if "site-packages" not in one.filename]
    where = " < ".join(f"{os.path.basename(one.filename)}:{one.lineno}" for one in places[:-4:-1])
    return "FAULT", f"{type(error).__name__}: {error} at {where}"


def _serve(cases, pipe):
    for case in cases:
        pipe.send(outcome(case))


def watched(cases, most_seconds):
    """Yields each name of `cases` with its outcome and its seconds."""
    names, context = list(cases), multiprocessing.get_context("fork")
    while names:
        ours, theirs = context.Pipe()
        child = context.Process(target=_serve, args=([cases[name] for name in names], theirs))
        child.start()
        try:
            end = None
            while names and not end:
                began = time.monotonic()
                while not end and not ours.poll(0.05):
                    end = _end_of(child, time.monotonic() - began > most_seconds)
                yield names.pop(0), *(("FAULT", end) if end else ours.recv()), time.monotonic() - began
        finally:
            child.kill()
            child.join()


def _end_of(child, is_late):
    if child.exitcode:
        return f"it crashed with code {child.exitcode}"
    if child.is_alive() and resident_bytes(child.pid) > MOST_BYTES:
        return "it took too much memory"
    return "it took too long" if is_late else None
