from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real files. They are other people's, so they stay outside the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED / "data"


@pytest.fixture
def scene():
    """A new current scene, as its graph."""
    from dgsim import cmds, current_scene

    cmds.file(new=True, force=True)
    return current_scene()
