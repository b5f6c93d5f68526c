"""Small scenes for the tests of particles."""

import numpy as np
from nodes.nucleus.cloth_scenes import at, set_all
from typer.testing import CliRunner

from dgsim import cmds
from dgsim.cli.app import app

RADIUS, SHAPE = 0.01, "sandShape"


def block(counts=(4, 4, 4), bottom=0.05, pitch=2.4 * RADIUS):
    """A shaken grid about the Y axis."""
    cells = np.argwhere(np.ones(counts)) - (np.array(counts) - 1) * (0.5, 0, 0.5)
    return pitch * (cells + np.random.default_rng(1).uniform(-0.08, 0.08, cells.shape)) + (0, bottom, 0)


def sand(positions=None, name="sand", **values):
    """In a vacuum."""
    shape = cmds.nParticle(positions, name=name, **values)[1]
    set_all("nucleus1", airDensity=0)
    return shape


def ground(friction=0.5):
    set_all("nucleus1", usePlane=True, planeFriction=friction)


def pour(*objects, **flags):
    """Returns the emitter."""
    emitter = cmds.emitter(*objects, **flags)[-1]
    cmds.connectDynamic("sand", emitters=emitter)
    return emitter


def grains(frame):
    return at(frame, "sand")


def read(attribute, frame):
    return np.array(cmds.getAttr(f"{SHAPE}.{attribute}", time=frame))


def whole_and_resumed(folder, monkeypatch):
    """The bytes that `dgsim run` writes for ten frames: in one go, and when it is stopped after six."""
    from dgsim.solver.cast import Cast

    path, steps, step = cmds.file(folder / "sand.dgs", save=True), [], Cast.step

    def counted(*arguments):
        steps.append(None)
        if len(steps) == 15:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Cast, "step", counted)
    for name, options in (("a", []), ("b", []), ("b", ["--resume"])):
        CliRunner().invoke(
            app, ["run", path, "--frames", "1-10", "-o", str(folder / f"{name}.usda"), *options]
        )
    assert len(steps) == 9 + 9 + 1
    return [(folder / f"{name}.usda").read_bytes() for name in "ab"]
