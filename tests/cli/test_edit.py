import os
import subprocess
import sys

import pytest

from dgsim.cli import main


def test_a_missing_scene_is_named_before_qt_loads(tmp_path, capsys):
    assert main(["edit", str(tmp_path / "shot.dgs")]) == 1
    assert "shot.dgs: there is no such file" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_where_qt_would_abort(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main(["edit"]) == 1
    assert "needs a display" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt's wheel has all that it needs")
def test_a_system_library_that_does_not_load_is_named_where_qt_would_abort(tmp_path):
    (tmp_path / "libxcb-cursor.so.0").touch()
    variables = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    ended = subprocess.run([sys.executable, "-m", "dgsim", "edit"], env=variables, capture_output=True)
    assert ended.returncode == 1
    assert ended.stderr.startswith(b"Error: Qt could not be loaded") and b"libxcb-cursor" in ended.stderr
