import importlib.util
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """start.py in an empty clone. It lists its commands in `ran`, and fails those that hold `failing`."""
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran, module.failing = [], {"show"}

    def call(command, folder=None):
        module.ran.append(" ".join(map(str, command[1:])))
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()
        return int(bool(module.failing & set(command)))

    monkeypatch.setattr(module, "call", call)
    monkeypatch.setattr(module, "python_succeeds", lambda arguments, silent=False: not call(["", *arguments]))
    return module


def installs(start):
    return [line.split()[-1] for line in start.ran if "--editable" in line]


def test_it_installs_only_what_is_missing(start):
    for command in ("demo", "demo", "test", "demo", "test"):
        assert start.main([command]) == 0
    assert installs(start) == [".[alembic,fbx]", ".[test]"]
    assert start.ran[0].startswith("-m venv")
    assert start.ran[-2:] == ["-m dgsim demo", "-m pytest -n auto"]


def test_it_installs_again_when_the_dependencies_change(start, tmp_path):
    start.main(["demo"])
    (tmp_path / "pyproject.toml").write_text("[project]")
    start.main(["demo"])
    assert installs(start) == [".[alembic,fbx]"] * 2


def test_a_failed_install_is_tried_again(start):
    start.failing.add("--editable")
    with pytest.raises(SystemExit, match="could not install"):
        start.main(["demo"])
    start.failing.remove("--editable")
    start.main(["demo"])
    assert installs(start) == [".[alembic,fbx]"] * 2


def test_a_python_that_is_too_new_is_blamed_for_a_failed_install(start):
    start.NEWEST_PYTHON = (3, 10)
    start.failing.add("--editable")
    with pytest.raises(SystemExit, match=r"too new, so delete \.venv and use 3\.10"):
        start.main(["demo"])


def test_an_intel_mac_is_told_before_anything_is_fetched(start, monkeypatch):
    monkeypatch.setattr(start.sys, "platform", "darwin")
    monkeypatch.setattr(start.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        start.main(["demo"])
    assert start.ran == []


def test_it_passes_on_arguments_and_failure(start):
    start.failing.add("-x")
    assert start.main(["test", "-x"]) == 1


def test_linux_without_a_gpu_asks_for_no_cuda(start):
    assert all("cpu" in choice[-1] for choice in start.torch_choices("linux", has_gpu=False))
    assert start.torch_choices("linux", has_gpu=True) == [[start.TORCH]]
