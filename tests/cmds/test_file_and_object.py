import pytest

from dgsim.cmds.maya_files import file_and_object


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r"C:\shots\hero.abc", (r"C:\shots\hero.abc", None)),
        ("C:/shots/hero.abc:rig:body", ("C:/shots/hero.abc", "rig:body")),
        (r"\\farm\shots\hero.abc:body", (r"\\farm\shots\hero.abc", "body")),
    ],
)
def test_a_drive_and_a_namespace_do_not_part_the_file_from_its_object(text, parts):
    assert file_and_object(text) == parts
