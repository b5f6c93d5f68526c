from pathlib import Path

import pytest
from nodes.nucleus.conftest import new_scene, steps  # noqa: F401

from dgsim import cmds


@pytest.fixture
def buoyancy():
    cmds.loadPlugin(str(Path(__file__).parents[2] / "examples" / "buoyancy.py"))
    yield
    cmds.unloadPlugin("buoyancy", force=True)
