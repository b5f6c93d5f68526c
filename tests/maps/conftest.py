import pytest

from dgsim import cmds


@pytest.fixture(autouse=True)
def new_scene():
    cmds.file(new=True, force=True)


@pytest.fixture
def sent():
    """The body that the solver would be given at a frame, with nothing simulated."""
    from dgsim import node
    from dgsim.nodes.nucleus import conversion
    from dgsim.nodes.nucleus.descriptions import Setting

    def convert(body, frame=1):
        now, start = node(body)["currentState"].get(frame), node(body)["startState"].get()
        scale = cmds.getAttr("nucleus1.spaceScale")
        setting = Setting(name=body, space_scale=scale, frame_rate=24, start=start)
        return conversion.body(now, setting, conversion.metres(now.mesh.points, scale))

    return convert
