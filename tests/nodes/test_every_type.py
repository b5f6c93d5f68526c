import numpy as np
import pytest

import dgsim
from dgsim import cmds

BUILT_IN = [kind for kind in dgsim.node_types() if kind.__module__.startswith("dgsim.")]


def make(scene, kind):
    return scene.node("time1" if kind.singleton else cmds.createNode(kind.type_name))


@pytest.mark.parametrize("kind", BUILT_IN, ids=lambda kind: kind.type_name)
def test_every_attribute_is_documented_and_starts_at_its_default(scene, kind):
    assert kind.__doc__
    assert [attribute.name for attribute in kind.attributes if not attribute.doc] == []
    node = make(scene, kind)
    for attribute in kind.attributes:
        if not attribute.computed and attribute.root.array:
            assert node[attribute.root.name].get() == {}
        elif not attribute.computed and not node[attribute.name]._driver:
            assert node[attribute.short] is node[attribute.name]
            np.testing.assert_equal(node[attribute.name].get(), attribute.default, attribute.name)


@pytest.mark.parametrize("kind", BUILT_IN, ids=lambda kind: kind.type_name)
def test_every_type_is_copied_saved_and_opened(scene, kind, tmp_path):
    name = make(scene, kind).name
    if not kind.singleton:
        cmds.duplicate(name)
        assert len(cmds.ls(exactType=kind.type_name)) == 2
    cmds.file(cmds.file(tmp_path / "one.dgs", save=True), open=True)
    assert cmds.nodeType(name) == kind.type_name
