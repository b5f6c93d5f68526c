import importlib.metadata
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from dgsim import DgsimError, cmds
from dgsim.base import extras
from dgsim.cli import main

PYPROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
DECLARED = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["optional-dependencies"]


@pytest.fixture
def core_only(tmp_path, monkeypatch):
    for modules in extras.MODULES.values():
        for name in modules:
            monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.chdir(tmp_path)
    Path("hero.abc").write_bytes(b"Ogawa\xff".ljust(64, b"\0"))
    Path("hero.fbx").write_text("; FBX 7.4.0 project file")
    cmds.file(new=True, force=True)


def test_all_is_every_extra_that_a_user_can_miss():
    assert [f"dgsim[{','.join(sorted(extras.MODULES))}]"] == DECLARED["all"]


@pytest.mark.parametrize(
    ("line", "extra", "package"),
    [
        ("edit", "editor", "pyqtgraph"),
        ("wedge shot.dgs -o wedge", "wedge", "distributed"),
        ("info hero.abc", "alembic", "alembic3d"),
        ("info hero.fbx", "fbx", "ufbx"),
    ],
)
def test_the_command_line_ends_with_a_command_for_this_python(core_only, capsys, line, extra, package):
    assert main(line.split()) == 1
    said, command = capsys.readouterr().err.split(" it with: ")
    assert f"extra '{extra}'" in said
    assert sys.executable in command
    assert any(word.startswith((f"{package}==", f"{package}>=")) for word in shlex.split(command))


def test_a_script_hears_of_it_before_anything_is_simulated(core_only):
    cmds.nCloth(cmds.polyPlane()[0])
    with pytest.raises(DgsimError, match=r"extra 'movie'. Either write frames.* install \"av>="):
        cmds.playblast(filename="shot.mp4", endTime=100_000)


def test_away_from_a_clone_the_installed_metadata_says_what_to_install(tmp_path, monkeypatch):
    lines = ["numpy>=2", 'av>=14; extra == "movie"', 'ufbx==0.0.5; extra == "fbx"']
    monkeypatch.setattr(extras, "_PROJECT", tmp_path / "pyproject.toml")
    monkeypatch.setattr(importlib.metadata, "requires", {"dgsim": lines}.get)
    assert extras.requirements("movie") == ["av>=14"]


def test_no_command_is_offered_where_there_is_no_wheel(core_only, monkeypatch):
    monkeypatch.setattr(extras, "_declared", lambda extra: ["alembic3d==1; platform_machine == 'vax'"])
    with pytest.raises(DgsimError, match=r"not built for this machine.*export the file as USD"):
        cmds.importGeometry("hero.abc")


@pytest.mark.parametrize(
    ("uv", "wanted"),
    [("uv", "with: uv pip install --python "), (None, "-m ensurepip && ")],
)
def test_an_environment_may_have_no_pip(core_only, monkeypatch, uv, wanted):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr(extras.shutil, "which", {"uv": uv}.get)
    with pytest.raises(DgsimError, match=wanted):
        extras.require_extra("movie", "This")
