import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    "page",
    [
        "scripting.md",
        "graph.md",
        "contact.md",
        "dynamic_colliders.md",
        "events.md",
        "wrap.md",
        "plasticity.md",
        "presets.md",
        "mel.md",
        "air.md",
        "pyro.md",
        "strands.md",
        "maya_constraints.md",
        "simulation_data.md",
        "tearing.md",
        "starting.md",
        "shot_fixes.md",
        "ncache.md",
    ],
)
def test_the_examples_run_and_their_assertions_hold(page, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))
    assert "assert " in script
    exec(script, {"__name__": "example"})
