import pytest

from dgsim import mel


@pytest.fixture(autouse=True)
def fresh(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mel.reset()
