import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["zip", "curtain", "bursting_seam"])
def test_an_example_holds_its_own_assertions(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")
