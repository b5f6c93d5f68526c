import logging
import subprocess
import sys
from types import SimpleNamespace

import pytest

from dgsim.base.errors import warn
from dgsim.base.wording import duration
from dgsim.cli import progress
from dgsim.cli.terminal import plain_notices


@pytest.mark.parametrize("words", [[], ["--help"], ["drape", "-h"], ["--version"]])
def test_help_loads_nothing_slow(words):
    command = [sys.executable, "-X", "importtime", "-m", "dgsim", *words]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.startswith(("Usage: dgsim", "dgsim "))
    loaded = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "scipy", "torch", "warp", "pxr", "PIL", "dask", "distributed"}


def test_warnings_and_the_compilers_notice_are_plain_lines_told_once(capsys):
    with plain_notices():
        for _ in range(2):
            warn("Mind [the] gap.")
            logging.getLogger("dgsim.compile").warning("Compiling kernels.")
    assert capsys.readouterr() == ("", "Warning: Mind [the] gap.\nCompiling kernels.\n")


def test_a_log_gets_the_time_left_every_ten_seconds(capsys, monkeypatch):
    frame = 0
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: 4 * frame))
    with progress.frame_progress(1, 100) as finished:
        for frame in range(1, 8):
            finished(frame)
    assert capsys.readouterr().err.splitlines() == [
        "Frame 3 of 1 to 100, 4.00 s a frame, 6 min 28 s left",
        "Frame 6 of 1 to 100, 4.00 s a frame, 6 min 16 s left",
    ]


def test_durations():
    assert list(map(duration, [0.34, 42.4, 59.7, 3725])) == ["0.3 s", "42 s", "1 min 0 s", "1 h 2 min"]
