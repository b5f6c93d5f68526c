import pytest

import dgsim
from dgsim import cmds


@pytest.fixture(autouse=True)
def new_scene():
    cmds.file(new=True, force=True)
    yield
    dgsim.configure()


@pytest.fixture
def steps(monkeypatch):
    """The (before, after) inputs of every step that the solver takes."""
    from dgsim.solver.simulator import Simulator

    taken, step = [], Simulator.step

    def counted(self, state, before, after):
        taken.append((before, after))
        return step(self, state, before, after)

    monkeypatch.setattr(Simulator, "step", counted)
    return taken
