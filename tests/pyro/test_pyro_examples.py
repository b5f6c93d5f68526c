import runpy
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("scene")]


@pytest.mark.parametrize("name", ["plume", "burning_curtain"])
def test_an_example_holds_its_own_assertions(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(Path(__file__).parents[2] / f"examples/{name}.py"), run_name="__main__")


def test_the_benchmark_prints_its_three_rows(capsys):
    from benchmarks.smoke import main

    main(["--sizes", "12", "40", "--frames", "3"])
    assert [line.count(" %") for line in capsys.readouterr().out.splitlines() if "plume" in line] == [1] * 3
