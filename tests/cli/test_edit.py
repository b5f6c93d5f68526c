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
